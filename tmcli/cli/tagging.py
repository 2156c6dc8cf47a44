"""How `predict` shows and writes what a tagger says."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tmcli import feedback
from tmcli.cli.output import Marked, Output
from tmcli.escaping import inert
from tmcli.phrasing import counted
from tmcli.readers.documents import TOKENS, Documents
from tmcli.stages.predict import Beside, ids_of
from tmcli.tagging.tagger import Tagged, Tagger

_COLOURS = ("yellow", "cyan", "green", "magenta", "blue", "red")
_CONLL_SUFFIXES = ("conll", "conllu", "iob", "iob2", "bio", "txt")
Results = Iterable[tuple[Documents, Tagged]]


def deliver_tags(
    tagger: Tagger, results: Results, output: Path | None, as_conll: bool, verbatim: bool, out: Output
) -> None:
    if output or as_conll:
        from tmcli.writers.files import suffix_of

        suffix = suffix_of(output) if output else ""
        if as_conll or suffix in _CONLL_SUFFIXES:
            _write_conll(tagger, results, output, suffix)
            return
    if output:
        from tmcli.writers.tables import write_table

        beside = Beside()
        rows = write_table(output, (beside(*own) for own in _tables(tagger, results)), verbatim=verbatim)
        feedback.note(f"wrote {counted(rows, 'row')} to {output}")
        return
    for batch, tagged in results:
        found = [
            {"id": id_, **row, "text": text}
            for id_, row, text in zip(ids_of(batch), tagged.rows(), batch.text, strict=True)
        ]
        if out.is_terminal:
            _show(found, tagger.classes, out)
        elif out.json:
            out.records(found)
        else:
            columns = ["id", "tokens", "tags", *["spans"] * tagger.has_spans, *["relations"] * bool(tagger.linker)]
            out.rows(map(_as_text, found), columns)


def _tables(tagger: Tagger, results: Results) -> Iterator[tuple[Documents, dict[str, list[Any]]]]:
    names = ["tags", "spans" if tagger.has_spans else "confidences", *["relations"] * bool(tagger.linker)]
    for batch, tagged in results:
        rows = list(tagged.rows())
        is_given = [row[TOKENS] for row in rows] == batch.columns.get(TOKENS)
        yield batch, {name: [row[name] for row in rows] for name in ([] if is_given else [TOKENS]) + names}


def _write_conll(tagger: Tagger, results: Results, output: Path | None, suffix: str) -> None:
    from tmcli.tagging.writing import conll_lines
    from tmcli.writers.files import replacing_packed

    field, sentences = tagger.reading["label"][0] if tagger.reading["format"] == "conllu" else "", 0
    with replacing_packed(output) if output else nullcontext(sys.stdout.buffer) as file:
        for batch, tagged in results:
            as_conllu = suffix == "conllu" or (not output and "upos" in batch.columns)
            blocks = list(conll_lines(tagged, batch.columns, as_conllu, field))
            text, sentences = "".join(blocks), sentences + len(blocks)
            if file.isatty():
                text = "\n".join("\t".join(map(inert, line.split("\t"))) for line in text.split("\n"))
            file.write(text.encode())
            file.flush()
    if output:
        feedback.note(f"wrote {counted(sentences, 'sentence')} to {output}")


def _relations(row: dict[str, Any]) -> list[str]:
    spans = row["spans"]
    return [f"{spans[r['head']]['text']} –{r['label']}→ {spans[r['tail']]['text']}" for r in row["relations"]]


def _as_text(row: dict[str, Any]) -> dict[str, Any]:
    spans = "; ".join(f"{span['start']}:{span['end']} {span['label']} {span['text']}" for span in row["spans"])
    words = {name: " ".join(row[name]) for name in ("tokens", "tags")}
    return {"id": row["id"], **words, "spans": spans, "relations": "; ".join(_relations(row))}


def _show(rows: Sequence[dict[str, Any]], classes: list[str], out: Output) -> None:
    """Each text, with its spans or tokens in colour and their labels after them."""
    from rich.console import Console

    console = Console(highlight=False)
    for row in rows:
        marks = [
            (own["start"], own["end"], own["label"], f" {own['label']} {own['confidence']:.2f}") for own in row["spans"]
        ]
        if "confidences" in row:
            marks = [
                (start, end, tag, f"/{tag}") for (start, end), tag in zip(row["offsets"], row["tags"], strict=True)
            ]
        pieces, stretches, styles, done, added = [], [], [], 0, 0
        for start, end, label, note in marks:
            colour = _COLOURS[classes.index(label) % len(_COLOURS)]
            pieces += [row["text"][done:end], note]
            stretches += [(start + added, end + added), (end + added, end + added + len(note))]
            styles += [f"bold reverse {colour}" if row["spans"] else "none", colour]
            done, added = end, added + len(note)
        console.print(out.styled(Marked("".join([*pieces, row["text"][done:]]), stretches, styles)))
        for line in _relations(row):
            out.line(f"  {line}")
