"""Parquet. A row's number stands in for its line."""

import io
from collections.abc import Iterator

import polars as pl

from tmcli.readers import limits
from tmcli.readers.objects import flattened
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

_ROWS_AT_A_TIME = 20_000


def read(source: Source) -> Iterator[Rows]:
    on_disk = isinstance(source.stream.raw, io.FileIO) and source.stream.seekable()
    line = 1
    try:
        file = source.name if on_disk else io.BytesIO(source.read_whole())
        table = pl.scan_parquet(file, glob=False, hive_partitioning=False)
        # Some writers store text as plain bytes. Other bytes, such as pictures, are of no use here.
        binary = [name for name, kind in table.collect_schema().items() if kind == pl.Binary]
        for frame in table.collect_batches(chunk_size=_ROWS_AT_A_TIME):
            step = max(1, frame.height * limits.BLOCK_BYTES // max(int(frame.estimated_size()), 1))
            for piece in frame.iter_slices(step):
                columns = piece.to_dict(as_series=False)
                columns |= {name: list(map(_as_text, columns[name])) for name in binary}
                yield Rows(flattened(columns), list(range(line, line + piece.height)))
                line += piece.height
        if line == 1:
            yield Rows({name: [] for name in table.collect_schema()}, [])
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise source.error(f"not a sound Parquet file ({str(error).partition(chr(10))[0]})") from None


def _as_text(data: bytes | None) -> str | None:
    try:
        return data.decode() if data is not None else None
    except UnicodeDecodeError:
        return None
