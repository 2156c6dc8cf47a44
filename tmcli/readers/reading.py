"""The way in: paths and options to batches of documents."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, groupby, islice

from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
from tmcli.readers import batches, roles
from tmcli.readers.checks import checked
from tmcli.readers.collecting import FOLDER, Collector
from tmcli.readers.documents import Choices, Documents, Rejected
from tmcli.readers.fields import FieldReader, blank_documents
from tmcli.readers.opening import Opener
from tmcli.readers.options import ReadOptions
from tmcli.readers.parsing import Parser, pieces
from tmcli.readers.records import MalformedError, Rows
from tmcli.readers.registry import FORMATS
from tmcli.readers.source import Account, Source

_Batches = Iterator[tuple[Documents, bool]]


class Reading:
    """One pass over some files. Iterate it once; its attributes fill in on the way.

    `like` holds the columns chosen for an earlier input, which are preferred where no flag is given. Inputs can
    differ, so a field may be None in one batch and present in the next.
    """

    def __init__(
        self,
        paths: Sequence[str],
        options: ReadOptions,
        *,
        like: Choices | None = None,
        need_text: bool = True,
        keep_blank_lines: bool = False,
        jobs: int = 1,
        checkpoints: Checkpoints = NO_CHECKPOINTS,
    ) -> None:
        self.paths = paths
        self._options = options = checked(options)
        self._like, self._need_text, self._jobs, self._checkpoints = like, need_text, jobs, checkpoints
        self._account = Account(options.skip_bad, keep_blank_lines, bool(like and like.tagged))
        self._choices: Choices | None = None
        # The columns of tables that have no rows.
        self.bare_columns: dict[str, None] = {}
        wanted = frozenset(name for given in (options, like) if given for name in _column_names(given))
        by_folder = like is not None and like.label == (FOLDER,)
        self._opener = Opener(paths, options, self._account, wanted, by_folder)
        self._begun: _Batches | None = None

    @property
    def choices(self) -> Choices:
        """How the first input was read; a role that it lacks is taken from the first input that has it."""
        return self._choices or Choices(self._options.format or "lines", None, ())

    @property
    def rejected(self) -> list[Rejected]:
        return self._account.rejected

    @property
    def notes(self) -> list[str]:
        return self._account.notes()

    @property
    def bytes_read(self) -> int:
        return self._opener.bytes_read

    @property
    def bytes_total(self) -> int | None:
        return self._opener.bytes_total

    @contextmanager
    def begun(self) -> Iterator[None]:
        """Reads a little at once, so that any worker processes are busy until the caller iterates, within the block."""
        with closing(self._batches()) as stream:
            self._begun = chain(list(islice(stream, 1)), stream)
            yield

    def __iter__(self) -> Iterator[Documents]:
        for batch in batches.gathered(self._begun or self._batches()):
            self._opener.update_progress()
            yield batch
        self._opener.update_progress()

    def _batches(self) -> Generator[tuple[Documents, bool], None, None]:
        collector = Collector(self._options, self._account, self._like)
        any_table = False
        with Parser(self._options, self._jobs, self._opener.share_done, self._checkpoints) as parser:
            for is_table, sources in groupby(self._opener, key=lambda source: FORMATS[source.format].table):
                if is_table:
                    any_table = True
                    yield from chain.from_iterable(map(self._table, sources))
                else:
                    yield from self._documents(sources, parser, collector)
        if self._choices and not any_table:
            collector.check_flags()

    def _documents(self, sources: Iterable[Source], parser: Parser, collector: Collector) -> _Batches:
        for parsed in parser.parse(chain.from_iterable(map(pieces, sources))):
            if collected := collector.collect(parsed):
                self._remember(collected[1])
                yield collected[0], False

    def _table(self, source: Source) -> _Batches:
        fields = FieldReader(self._options, self._account, dates_optional=self._like is not None)
        choices: Choices | None = None
        seen: set[str] = set()
        try:
            table = self._filled(FORMATS[source.format].load().read(source))
            for rows in table:
                if choices is None and _may_be_annotated(source, rows, like := self._like or self._choices):
                    from tmcli.readers.annotations import annotated, is_annotated

                    if is_annotated(source, rows, like):
                        for documents, reported in annotated(source, chain([rows], table), like):
                            self._remember(reported)
                            yield documents, source.live
                        return
                if choices is None:
                    choices = roles.choose(source, rows, self._like or self._choices, self._need_text)
                elif not seen.issuperset(rows.columns):  # A JSON key can first appear on any line.
                    choices = roles.extend(choices, source, rows, seen)
                elif not choices.multi_label and _holds_list(rows, choices.label):
                    choices = replace(choices, multi_label=True)
                seen.update(rows.columns)
                documents = fields.fill(blank_documents(source.name, rows), choices)
                count, place = len(documents.line), source.place
                reported = replace(choices, encoding=source.encoding)
                if place.label and not (choices.label or choices.target or self._options.label == (roles.NONE,)):
                    documents.labels = [(place.label,)] * count
                    reported = replace(reported, label=(FOLDER,))
                if place.part and not choices.part:
                    documents.part = [place.part] * count
                self._remember(reported)
                yield documents, source.live
        except MalformedError as error:
            raise source.error(error.reason, error.line) from None

    def _filled(self, table: Iterable[Rows]) -> Iterator[Rows]:
        for rows in table:
            if rows.line:
                yield rows
            else:
                self.bare_columns |= dict.fromkeys(rows.columns)

    def _remember(self, new: Choices) -> None:
        old = self._choices or new
        merged = {role: value or getattr(new, role) for role, value in vars(old).items()}
        # A file is taken for UTF-8 until its first letter outside ASCII shows otherwise.
        if old.encoding == "utf-8" and new.encoding and FORMATS[new.format].table:
            merged["encoding"] = new.encoding
        self._choices = Choices(**merged)


def _may_be_annotated(source: Source, rows: Rows, like: Choices | None) -> bool:
    if like and like.tagged and source.format != "lines":
        return True
    return source.format in ("conll", "conllu", "json", "jsonl", "parquet") and any(
        _holds_list(rows, (name,)) for name, cells in rows.columns.items() if not isinstance(cells[0], str)
    )


def _holds_list(rows: Rows, columns: tuple[str, ...]) -> bool:
    return any(list in set(map(type, rows.columns.get(name, ()))) for name in columns)


def _column_names(given: ReadOptions | Choices) -> Iterator[str]:
    return (
        name for name in (*given.text, *given.label, given.target, given.id, given.date) if name and name != roles.NONE
    )
