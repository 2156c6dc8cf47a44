import gzip
import re
from pathlib import Path

import numpy as np
import pytest

from tmcli.errors import InputError
from tmcli.retrieval.query_files import read_queries
from tmcli.retrieval.run_lines import run_lines
from tmcli.retrieval.trec_files import read_judgements

_TREC_NAMES = {
    "map": "map",
    "ndcg": "ndcg",
    "Rprec": "r_precision",
    "recip_rank": "mrr",
    "set_P": "precision",
    "set_recall": "recall",
    "set_F": "f1",
    "11pt_avg": "11pt_average",
    r"P_(\d+)": r"p@\1",
    r"recall_(\d+)": r"recall@\1",
    r"ndcg_cut_(\d+)": r"ndcg@\1",
    r"iprec_at_recall_(\d\.\d)0": r"precision_at_recall:\1",
}
SCORED = ("search", "--queries", "q.tsv", "--qrels", "qrels.txt")


@pytest.mark.parametrize(
    ("output", "run", "qrels", "level"),
    [
        ("aq", "results.test", "qrels.test", 1),
        ("aqc", "results.trunc", "qrels.test", 1),
        ("aql", "results.test", "qrels.rel_level", 2),
    ],
)
def test_metrics_equal_trec_eval(tmcli, corpora, output, run, qrels, level):
    folder = corpora / "trec_eval_cases"
    command = ["search", "--score", folder / run, "--qrels", folder / qrels, "--relevance-level", level, "--json"]
    command += [f"--cutoff={depth}" for depth in (15, 30, 200, 500)]
    ours = {row["query"]: row for row in tmcli(*command, "--per-query").rows} | {"all": tmcli(*command).json["metrics"]}
    compared = 0
    for name, query, value in map(str.split, (folder / f"out.test.{output}").read_text().splitlines()):
        for pattern, our_name in _TREC_NAMES.items():
            if match := re.fullmatch(pattern, name):
                assert ours[query][match.expand(our_name)] == pytest.approx(float(value), abs=5.1e-5), (name, query)
                compared += 1
    assert compared == 4 * 46


@pytest.fixture
def judged(ingest):
    ingest("big cat", "big dog", "owl")
    Path("q.tsv").write_text("1\tbig\n2\tzebra\n3\towl\n")
    Path("qrels.txt").write_text("1 0 d0 1\n2 0 d2 1\n", encoding="utf-8-sig")


def test_ties_have_one_order_for_display_export_and_scoring(tmcli, judged, found):
    ours = tmcli(*SCORED, "--run", "run.txt", "--json").json
    assert found("big") == [line.split()[2] for line in Path("run.txt").read_text().splitlines()[:2]] == ["d1", "d0"]
    assert tmcli("search", "--score", "run.txt", "--qrels", "qrels.txt", "--json").json["metrics"] == ours["metrics"]


def test_a_judged_query_with_no_hits_scores_zero(tmcli, judged):
    summary = tmcli(*SCORED, "--json").json
    assert (summary["queries"], summary["unjudged"], summary["without_hits"]) == (2, 1, 1)
    assert summary["metrics"]["mrr"] == (0.5 + 0) / 2


def test_a_missed_gate_is_missed_again(tmcli, judged):
    for _ in range(2):
        assert "p@3" in tmcli(*SCORED, "--min", "p@3=0.5", status=1).err
    assert "gate missed" in tmcli("status").out
    assert not Path("tmproject/run/default/HEAD").exists()
    tmcli(*SCORED, "--min", "p@3=0.1", "--junit", "gates.xml")
    assert "p@3" in Path("gates.xml").read_text()
    assert "choose from" in tmcli(*SCORED, "--min", "accuracy=0.1", status=2).err


def test_a_run_is_an_artifact(tmcli, judged):
    tmcli(*SCORED, "--feedback", "--name", "expanded", "--run", "first.txt")
    assert not tmcli(*SCORED, "--feedback", "--name", "expanded", "--run", "again.txt", "--json").json["built"]
    tmcli("export", "run", "expanded", "-o", "exported.trec")
    assert Path("first.txt").read_text() == Path("again.txt").read_text() == Path("exported.trec").read_text()
    assert [row["query"] for row in tmcli("export", "run", "expanded", "--json").rows] == ["1", "2"]
    assert "--feedback --queries q.tsv --qrels qrels.txt" in tmcli("show", "run", "expanded").out
    Path("qrels.txt").write_text("1 0 d1 1\n")
    assert "qrels.txt has changed" in tmcli("status").out


def test_the_lines_of_a_run():
    ids, queries, sizes = ["a", "é" * 9, "exactly8", "x" * 40], ["q", "none", "質問の番号は長い"], [11, 0, 2]
    places, scores = np.arange(13, dtype=np.int32) % 4, np.linspace(3, -3, 13, dtype=np.float32)
    ranks = [(query, rank) for query, size in zip(queries, sizes, strict=True) for rank in range(1, size + 1)]
    expected = [f"{query} Q0 {ids[n % 4]} {rank} {scores[n]} tag\n" for n, (query, rank) in enumerate(ranks)]
    assert bytes(run_lines(queries, sizes, ids, places, scores, "tag")).decode() == "".join(expected)


def test_ids_with_spaces_survive_a_run_file(tmcli, table):
    tmcli("ingest", table([("my cat", "cat"), ("my dog", "dog")], ("id", "text")))
    Path("q.tsv").write_text("first query\tcat\n")
    Path("qrels.gz").write_bytes(gzip.compress(b"query-id\tcorpus-id\tscore\nfirst query\tmy cat\t1\n"))
    assert tmcli("search", "--queries", "q.tsv", "--run", "run.txt", "--json").json["hits"] == 1
    for source in (("--queries", "q.tsv"), ("--score", "run.txt")):
        assert tmcli("search", *source, "--qrels", "qrels.gz", "--json").json["metrics"]["map"] == 1


@pytest.mark.parametrize(
    ("qrels", "message"), [("7 0 d0 1", "no query is judged"), ("1 0 0 1", "no document is judged")]
)
def test_judgements_for_other_ids_are_refused(tmcli, judged, qrels, message):
    Path("qrels.txt").write_text(qrels)
    assert message in tmcli(*SCORED, status=2).err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.jsonl", '{"_id": 1, "text": "a b"}\n\n{"qid": "2", "query": "c"}\n'),
        ("q.json", '[\n{"id": 1, "text": "a b"},\n"c"]'),
        ("q", "1\ta b\r\n2\tc\r\n"),
        ("q.tsv", "query\tqid\na b\t1\nc\t2"),
        ("q.csv", 'id;text\n1;"a b"\n2;c\n'),
        ("q.tsv", '"1"\t"a b"\n"2"\t"c"\n'),
        ("q.tsv", "Report\t\n\nid\ttext\n1\ta b\n2\tc"),
        ("q.csv", "sep=;\nid;text\n1;a b\n2;c"),
        ("q.csv", "id\ttext\n1\ta b\n2\tc"),
        ("q.txt", "a b\nc\n\n"),
        ("t", "<top>\n<num> Number: 001\n<title> Topic: a\nb\n<desc> Description: x\n</top><top><num>2<title>c</top>"),
        ("t.xml", '<topics><topic number="1"><query>a b</query></topic><topic number="2"><query>c</query></topic>'),
    ],
)
def test_query_formats(name, text):
    assert read_queries(name, text) == {"1": "a b", "2": "c"}


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (read_queries, "q.tsv", "1\ta\n1\tb", "line 2: the id '1' is also on line 1"),
        (read_queries, "q.tsv", "1\ta\nb", "line 2: there is one cell"),
        (read_queries, "q.jsonl", '{"text": "a"}\n{"text"', "line 2: this is not JSON"),
        (read_queries, "q.jsonl", '{"words": "a"}', "line 1: a query should"),
        (read_queries, "q.tsv", "1,a\n2,b", "name it .csv"),
        (read_queries, "q.tsv", "1\ta\tb", "line 1: there are 3 cells"),
        (read_queries, "q.tsv", "a b c\t1\nd e f\t2", "ids should come before"),
        (read_queries, "q.txt", "\n", "no queries"),
        (read_judgements, "r", "1 0 a 1\n1 0 b yes", "line 2: a judgement is"),
        (read_judgements, "r", "1 0 a 1\n1 0 a 2", "line 2: 'a' already has"),
        (read_judgements, "r", "1 Q0 a 1 2.5 tag", "line 1"),
    ],
)
def test_a_bad_line_is_named(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


@pytest.mark.parametrize(
    "text", ["q 0 d 2", "q\td\t2", "query-id\tcorpus-id\tscore\nq\td\t2", "grade,doc,note,query\n2,d,,q"]
)
def test_judgement_formats(text):
    assert read_judgements("qrels", text) == {"q": {"d": 2}}


def test_runs_can_be_compared(tmcli, judged):
    tmcli(*SCORED)
    tmcli(*SCORED, "--top", 1, "--name", "short")
    assert [row["name"] for row in tmcli("compare", "short", "default", "--json").json["models"]] == [
        "default",
        "short",
    ]


def test_the_sample_queries_judge_the_sample_corpus(tmcli, sample):
    tmcli("ingest", sample)
    files = ("--queries", sample.with_name("support_queries.jsonl"), "--qrels", sample.with_name("support_qrels.tsv"))
    summary = tmcli("search", *files, "--json").json
    assert (summary["queries"], summary["warnings"]) == (20, [])
    assert 0.5 < summary["metrics"]["ndcg@10"] < 1
