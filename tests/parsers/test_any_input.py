"""Whatever a parser is given, it returns a result or raises a clear error. fuzz.py searches further, with atheris."""

import random
import re
import tempfile
import zipfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import pytest

from tmcli.cli.main import execute
from tmcli.errors import InputError
from tmcli.learners.rule_syntax import parse_rules
from tmcli.project.manifest import FORMAT
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading
from tmcli.retrieval.syntax import parse
from tmcli.stages.filtering import rows_where
from tmcli.stages.stored.corpus import Corpus

SCRATCH = tempfile.TemporaryDirectory()
ODD = [*"\0\t\r\n \"'\\%#*(){}<>&|,-²٣İß\u2028\ufeff烤😀", "\n\n", "9" * 30, "1e999", "nan"]
WORD = "1\tDo\tdo\tAUX\tVB\t_\t0\troot\t_\tSpaceAfter=No\n"
SAMPLES = {
    "query": ['refund* AND NOT ("my card"~2 OR order) | account', '(a OR "b c") NEAR/3 return NEAR “charged twice”'],
    "rules": [
        'refund* AND NOT ("my ""card" OR x) -> returns # why\n\n(a OR b) AND c => "account"\nOTHERWISE → billing'
    ],
    "where": [
        "label!=billing|returns",
        "minutes >= 7.5",
        "date<2026-01-20",
        "date=2026-01-05 10:00",
        "text~'refund'",
        "id=a",
    ],
    "arff": [
        "% c\n@relation r\n@attribute text string\n@attribute 'n m' numeric\n@attribute class {a,'b c'}\n@data\n"
        "'it\\'s \\u00e9',1,a\n\"two words\",?,'b c',{2}\n{0 'sparse row', 2 a}\n"
    ],
    "conll": [
        "-DOCSTART- -X- O\n\n# id = 1\nMara NNP B-PER\nLind NNP I-PER\nleft VBD O\n\nOslo NNP S-LOC\n# SYM O\n",
        "id\tword\ttag\n1\tThe\tDET\n2\tend\tNOUN\n\n1\tGo\tVERB\n",
    ],
    "conllu": [
        f"# newdoc id = d\n# sent_id = 1\n1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n{WORD}"
        f"2\tn't\tnot\tPART\tRB\t_\t1\tadvmod\t_\t_\n2.1\tgo\tgo\tVERB\t_\t_\t_\t_\t_\t_\n\n{WORD}"
    ],
    "reuters": [
        '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="1">\n'
        "<DATE>26-FEB-1987 15:01:01.79</DATE><TOPICS><D>tea</D></TOPICS>\n"
        "<TEXT>&#2;<TITLE>Tea &lt;UP></TITLE><BODY>Prices rose.&#3;</BODY></TEXT></REUTERS>\n"
    ],
    "trec": [
        "<DOC>\n<DOCNO> a </DOCNO><HL>Tea</HL><!-- c -->\n<TEXT><P>Up &hyph; &#233;</P></TEXT>\n</DOC>\n"
        "<DOC><DOCNO>b</DOCNO><DOCHDR>\nhttp://example.org/\n</DOCHDR>"
        "<html><title>T</title><a href='/x'>page</a></DOC>\n"
    ],
}


@cache
def project():
    with zipfile.ZipFile(Path(__file__).parents[1] / "project" / "formats" / f"{FORMAT}.zip") as archive:
        archive.extractall(SCRATCH.name)
    return Path(SCRATCH.name, "project")


@cache
def corpus():
    return Corpus(Project(project()).find(Ref("corpus"), lease=False))


def written(data):
    (path := Path(SCRATCH.name, "input")).write_bytes(data)
    return str(path)


def read(format, data):
    """Setting bad records aside changes nothing about a file that has none."""

    def texts(skip_bad):
        reading = Reading([path], ReadOptions(format=format, skip_bad=skip_bad))
        return [text for batch in reading for text in batch.text]

    path, lenient = written(data), None
    with suppress(InputError):
        lenient = texts(True)
    assert texts(False) == lenient


def as_text(data):
    return data.decode(errors="replace")


PARSERS = {
    "query": lambda data: parse(as_text(data)),
    "rules": lambda data: parse_rules(as_text(data), "rules.txt"),
    "where": lambda data: rows_where(corpus(), [as_text(data)]),
    **{format: partial(read, format) for format in ("arff", "conll", "conllu", "reuters", "trec")},
}


def is_accepted(name, data):
    try:
        PARSERS[name](data)
    except InputError as error:
        assert len(str(error).split()) > 3
        return False
    return True


def mutants(name, count):
    """Samples with a few pieces dropped, repeated, moved or replaced by odd ones; some are cut at any byte."""
    generator = random.Random(name)
    samples = [re.findall(r"\w+|.", sample, re.DOTALL) for sample in SAMPLES[name]]
    for _ in range(count):
        pieces = list(generator.choice(samples))
        for _ in range(generator.randint(1, 4)):
            at, other = generator.randint(0, len(pieces)), generator.choice(samples)
            start = generator.randrange(len(other))
            new = generator.choice([[], [generator.choice(ODD)], other[start : start + generator.randint(1, 6)]])
            pieces[at : at + generator.choice([0, 1, 1, 3])] = new * generator.choice([1, 1, 1, 1, 2, 80])
        data = "".join(pieces).encode()
        yield data[: generator.randint(0, len(data))] if generator.random() < 0.1 else data


@pytest.mark.parametrize("name", PARSERS)
def test_any_input_gives_a_result_or_a_clear_error(name):
    assert all(is_accepted(name, sample.encode()) for sample in SAMPLES[name])
    count = 2000 if name in ("query", "rules") else 200
    assert {is_accepted(name, data) for data in mutants(name, count)} == {True, False}


@pytest.mark.parametrize("name", PARSERS)
def test_what_a_parser_accepts_the_rest_of_the_command_can_use(tmcli, name):
    for data in [data for data in mutants(name, 60) if is_accepted(name, data)][:8]:
        path = written(data)
        words = {
            "query": ["search", f" {as_text(data)}", "--boolean"],
            "rules": ["train", "--rules", path, "--name", "tried"],
            "where": ["search", "refund", f"--where={as_text(data)}"],
        }.get(name, ["ingest", path, "--format", name, "--name", "tried"])
        assert execute([*words, "--project", str(project())]) in (0, 2), data
