"""JSON Lines: an object on each line."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from tmcli.readers import limits
from tmcli.readers.blocks import ByteBlocks
from tmcli.readers.objects import as_rows, may_be_rounded, without_surrogates
from tmcli.readers.records import Rows
from tmcli.readers.source import Source


def read(source: Source) -> Iterator[Rows]:
    blocks = ByteBlocks(source)
    line = 1
    for block in blocks:
        values = None
        if blocks.may_be_utf8:
            # orjson checks the UTF-8 as it parses, so a sound block is never decoded as a whole.
            with suppress(orjson.JSONDecodeError):
                values = list(map(orjson.loads, io.BytesIO(block)))
        if values is None or may_be_rounded(values):
            yield _line_by_line(source, blocks.decode(block, line), line)
            line += block.count(b"\n")
        else:
            blocks.found_utf8(block)
            yield as_rows(source, values, list(range(line, line + len(values))))
            line += len(values)


def _line_by_line(source: Source, text: str, first: int) -> Rows:
    values, lines = [], []
    for line, record in enumerate(text.split("\n"), first):
        if not record.strip():
            continue
        try:
            values.append(_parse(record))
            lines.append(line)
        except RecursionError:
            source.reject(line, limits.TOO_DEEP, record)
        except ValueError as error:
            source.reject(line, f"not valid JSON: {error}; for records that span lines, give --format json", record)
    return as_rows(source, values, lines)


def _parse(record: str) -> Any:
    with suppress(orjson.JSONDecodeError):
        if not may_be_rounded([value := orjson.loads(record)]):
            return value
    # Python's own writer emits NaN and half surrogate pairs, which strict JSON refuses. Joined files keep their byte
    # order marks.
    try:
        return without_surrogates(json.loads(record.lstrip("\ufeff")))
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg} (column {error.colno})") from None
