"""Writes an artifact out for other tools."""

from collections.abc import Iterator
from dataclasses import field
from pathlib import Path

from tmcli import lazy
from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.exports.request import ExportOptions, Request
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.viewing import open_as_is
from tmcli.writers import tables
from tmcli.writers.batches import Columns
from tmcli.writers.files import replacing_packed, suffix_of


@frozen
class Exporter:
    """Functions are named as `module:function`, below tmcli.stages.exports."""

    # From a `Request` to batches of rows, which can be written in every table format.
    rows: str | None = None
    # By format: from a `Request` and a binary file to some facts about what was written.
    files: dict[str, str] = field(default_factory=dict)
    # The one of `files` that is written where nothing names a format.
    usual: str | None = None
    # The `ExportOptions` that it heeds.
    flags: tuple[str, ...] = ()


_MATRICES = {"svmlight": "features:svmlight", "mtx": "features:matrix_market", "npz": "features:npz"}
EXPORTERS = {
    "corpus": Exporter("corpus:rows", {"fasttext": "corpus:fasttext"}, flags=("part", "split", "provenance")),
    "split": Exporter("split:rows", flags=("part",)),
    "tokens": Exporter("tokens:rows", flags=("part", "split")),
    "features": Exporter("features:columns", _MATRICES, "svmlight", ("part",)),
    "clusters": Exporter("clusters:rows"),
    "topics": Exporter("topics:rows"),
    "model": Exporter(None, {"pkl": "model:copy"}, "pkl"),
    "run": Exporter("run:rows", {"trec": "run:trec"}),
}
_ALIASES = {
    **dict.fromkeys(("ft", "txt"), "fasttext"),
    **dict.fromkeys(("svm", "libsvm"), "svmlight"),
    **dict.fromkeys(("mm", "matrixmarket", "matrix-market"), "mtx"),
}
BINARY_FORMATS = ("npz", "pkl", "xlsx", "parquet")


def exporter_of(kind: str) -> Exporter:
    if kind not in EXPORTERS:
        raise InputError(f"export takes {', '.join(EXPORTERS)}; `tmcli show {kind} --json` prints what {kind} records")
    return EXPORTERS[kind]


def format_for(kind: str, path: Path, format: str | None) -> str:
    exporter = exporter_of(kind)
    name = (format or suffix_of(path)).lower()
    name = _ALIASES.get(name, name)
    if name in exporter.files:
        return name
    known = [*exporter.files, *(tables.FORMATS if exporter.rows else ())]
    if exporter.rows and (name or not exporter.usual):
        try:
            return tables.table_format(path, format)
        except InputError:
            if name in known:
                raise
    if format:
        raise unknown(f"{kind} format", format, known)
    if not exporter.rows and name in tables.FORMATS:
        raise InputError(f"a {kind} is no table, so it is not written to {path}; name a .{exporter.usual} file")
    if exporter.usual and (not name or len(known) == 1):
        return exporter.usual
    raise InputError(f"cannot tell the format of {path}; give --format, one of: {', '.join(known)}")


def request_for(project: Project, ref: Ref, options: ExportOptions, workers: Workers) -> Request:
    for flag, value in vars(options).items():
        if value and flag not in exporter_of(ref.kind).flags:
            raise InputError(f"--{flag} does not apply to `export {ref.kind}`")
    artifact = open_as_is(project, ref)
    # A model carries all that it needs, so it can be rescued from a project that has lost the rest.
    lineage = {} if ref.kind == "model" else fixed_lineage(project, artifact)
    return Request(project, artifact, {kind: link.artifact for kind, link in lineage.items()}, options, workers)


def batches_of(request: Request) -> Iterator[Columns]:
    yield from lazy.load(f"tmcli.stages.exports.{EXPORTERS[request.artifact.kind].rows}")(request)


def write(request: Request, path: Path, format: str, verbatim: bool) -> Json:
    if location := EXPORTERS[request.artifact.kind].files.get(format):
        with replacing_packed(path) as file:
            facts = lazy.load(f"tmcli.stages.exports.{location}")(request, file)
    else:
        facts = {"rows": tables.write_table(path, batches_of(request), format, verbatim=verbatim)}
    return {"artifact": request.artifact.ref.short, "file": str(path), "format": format, **facts}
