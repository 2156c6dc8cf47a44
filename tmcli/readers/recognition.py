"""Which format a file has: the one asked for, or what its name says, or what its first bytes show."""

import os
import re

from tmcli.errors import InputError
from tmcli.readers import decoding, names, registry
from tmcli.readers.layout import MAILDIR_FILE
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError
from tmcli.readers.roles import NONE
from tmcli.readers.unpacking import COMPRESSED_SUFFIXES

# What follows a dot is not always a suffix: mail archives name their files `00001.7c53336b…` or `1.M2P3.host:2,S`.
_SUFFIX = re.compile(r"\.(?=.*[a-z])[a-z0-9]{1,8}")
# What CoNLL starts with, so that other files cost no closer look: a short line of cells; in a collection, a span's tag.
_COLUMNS = re.compile(
    rb"(\xef\xbb\xbf)?\s*+(\S{1,80}+\r?\n)?(#|-DOCSTART-|[^\s{]\S{0,200}+([ \t]++\S{1,200}+){1,19}+[ \t]*+[\r\n])"
)
_TAGGED = re.compile(rb"-DOCSTART-|# (newdoc|sent_id)|\S{1,80}+([ \t]\S{1,40}){0,3}[ \t](O|[BIS]-\S+)\r?\n")
_IN_MAILDIR = re.compile(rf"(?:^|[/\\])(?:cur|new)[/\\]{MAILDIR_FILE.pattern}[^/\\]*$")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?(\{\\rtf|<\?xml\s)")


def suffix(name: str) -> str:
    stem, last = os.path.splitext(name.lower())
    if not registry.by_suffix(last) and _IN_MAILDIR.search(name):
        return ""
    if last in COMPRESSED_SUFFIXES:
        last = os.path.splitext(stem)[1]
    return last if _SUFFIX.fullmatch(last) else ""


def is_archive_name(name: str, options: ReadOptions) -> bool:
    """Whether a zip file is an archive, and not a workbook or a document that is zipped inside."""
    return suffix(name) == ".zip" or (not suffix(name) and options.format not in ("excel", "ods", "docx"))


def recognise(
    name: str, head: bytes, options: ReadOptions, wanted: frozenset[str], alone: bool, named: bool, live: bool
) -> str | None:
    """The format's name, or None for a file of unknown type among others."""
    if options.format:
        return options.format
    ending = suffix(name)
    format = registry.by_suffix(ending)
    if format == "jsonl" and head.lstrip().startswith(b"["):
        return "json"
    if format not in (None, "text", "tsv", "csv", "conll"):
        return format
    if decoding.is_wide(head):
        head = _narrowed(head)
    if (_COLUMNS if named or alone else _TAGGED).match(head) and not options.delimiter:
        from tmcli.readers.formats.conll import resembles

        if (tagged := resembles(head[: registry.SNIFFED_BYTES])) and not (format == "csv" and b"," in head[:20]):
            return tagged
    if format not in (None, "text"):
        return format
    if format == "text" and not alone:
        # In a collection a .txt file is one document, whatever it quotes.
        return registry.sniff(head, ("jsonl", "fasttext")) or format
    sniffed = registry.sniff(head)
    if sniffed and (named or not ending or not sniffed.startswith("json")):  # A notebook is no corpus.
        return sniffed
    if _MARKUP.match(head):
        if named:
            raise InputError(f"{name}: RTF and XML are not read; convert it, or give --format text to keep its markup")
        return None
    if head.count(0) > 1 + len(head) // 1000 or head.startswith(b"PK\x03\x04"):
        if named:
            raise InputError(
                f"{name}: this is not text, nor a known format; give --format: {', '.join(registry.FORMATS)}"
            )
        return None
    if alone:
        return _table_or_lines(head, options, wanted, live)
    return "text" if named or not ending else None


def _narrowed(head: bytes) -> bytes:
    """The start of a UTF-16 file as UTF-8. Other bytes with many zeros stay as they are."""
    try:
        return head.decode(decoding.detect(head), "ignore").encode()
    except MalformedError:
        return head


def _table_or_lines(head: bytes, options: ReadOptions, wanted: frozenset[str], live: bool) -> str:
    lines = [line for line in head.decode("utf-8-sig", "replace").split("\n")[:200] if line.strip()]
    if options.delimiter or options.header or options.target or options.text or options.label not in ((), (NONE,)):
        return "tsv" if lines and "\t" in lines[0] else "csv"
    for delimiter in "\t,;|":
        cells = [cell.strip('"\r ') for cell in lines[0].split(delimiter)] if lines else []
        # "Sorry, text, not call" is a sentence: a header has no space after its separators.
        if (
            len(cells) > 1
            and f"{delimiter} " not in lines[0]
            and names.count_known(cells, wanted) >= (len(cells) + 2) // 3
        ):
            return "tsv" if delimiter == "\t" else "csv"
    # What has arrived on a pipe is a matter of timing, and must not decide.
    whole = lines[:-1] if len(lines) > 2 else lines
    if not live and len(whole) > 1 and all("\t" in line.strip() for line in whole):
        return "tsv"
    return "lines"
