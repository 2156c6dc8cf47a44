import json
from pathlib import Path

import pytest
from scipy import sparse

from tmcli import load_model
from tmcli.tagging.explaining import explain_tokens, strongest_features

TEXT = "  Café news 👍. Ada Brook works for Pinecrest Tools in Leeds."


def test_spans_and_relations_from_file_to_prediction(tmcli, samples, write):
    summary = tmcli("run", samples / "trade_notes.jsonl", "--json", "--min", "recall:place=0.3").json
    assert summary["task"] == "span-tagging" and summary["metrics"]["span_f1"] > summary["baseline"]["span_f1"]
    assert summary["metrics"]["relation_f1_given_spans"] > 0.7
    assert "based_in" in tmcli("evaluate", "--errors", "--by", "label").out
    tmcli("evaluate", "--min", "span_f1=1", "--min", "exact_match=1", "--cv", status=1)
    row, blank, _ = tmcli("predict", write("new.txt", f"{TEXT}\n\n...\n"), "--json").rows
    found = {TEXT[span["start"] : span["end"]]: span["label"] for span in row["spans"]}
    assert {"Ada Brook": "person", "Pinecrest Tools": "company", "Leeds": "place"}.items() <= found.items()
    assert all(0 < span["confidence"] <= 1 for span in row["spans"]) and len(row["sentences"]) == 2
    (relation,) = (own for own in row["relations"] if own["label"] == "works_for")
    assert [row["spans"][relation[end]]["text"] for end in ("head", "tail")] == ["Ada Brook", "Pinecrest Tools"]
    assert blank["tags"] == blank["spans"] == []

    tmcli("export", "model", "-o", "m.pkl")
    tagger = load_model("m.pkl")
    assert tagger.predict([TEXT])[0]["spans"] == row["spans"]
    assert [own["tag"] for own in explain_tokens(tagger, TEXT)] == row["tags"]
    assert any("word[-1]=in" in own["feature"] for own in strongest_features(tagger) if own["class"] == "place")
    tmcli("export", "corpus", "-o", "again.jsonl")
    assert tmcli("run", "again.jsonl", "-p", "again", "--json").json["metrics"] == summary["metrics"]


def test_written_conll_scores_as_evaluate_does(tmcli, samples, write):
    sentences = (samples / "trade_notes.conll").read_text().strip().split("\n\n")
    train, test = write("train", "\n\n".join(sentences[:50])), write("test", "\n\n".join(sentences[50:]))
    summary = tmcli("run", train, "--test", test, "--json").json
    assert [len(row["tags"]) for row in tmcli("predict", test, "--json").rows] == [
        s.count("\n") + 1 for s in sentences[50:]
    ]
    tmcli("predict", test, "-o", "out.conll")
    rows = [line.split("\t") for line in Path("out.conll").read_text().split("\n") if line]
    assert sum(true == said for _, true, said in rows) / len(rows) == pytest.approx(
        summary["metrics"]["token_accuracy"]
    )
    assert tmcli("predict", test, "--conll").out == Path("out.conll").read_text()
    tmcli("export", "model", "-o", "m.pkl")
    assert tmcli("evaluate", test, "--model", "m.pkl", "--json").json["metrics"] == summary["metrics"]

    # Neither the test sentences nor the number of cores has a say in the weights.
    tmcli("run", train, "--test", write("alien", "Zed B-alien\nran O\n"), "-p", "other", "--jobs", 1)
    tmcli("export", "model", "-o", "other.pkl", "-p", "other")
    assert Path("other.pkl").read_bytes() == Path("m.pkl").read_bytes()

    tmcli("train", "--name", "weak", "--learner", "crf", "--set", "outside_penalty=-20")
    compared = tmcli("compare", "m.pkl", "weak", "--fail-if-worse", "--json", status=1).json
    assert compared["p_value"] < 0.05 and compared["models"][0]["score"] == summary["metrics"]["span_f1"]
    assert tmcli("train", "--name", "tuned", "--set", "epochs=1,9", "--json").json["trials"] == 2
    assert len(tmcli("evaluate", "--curve", "--json").json["curve"]["points"]) > 2
    assert "crf" in tmcli("train", "--learner", "svm", status=2).err


def test_conllu_is_written_back_with_its_other_lines(tmcli, samples):
    path = samples / "parts_of_speech.conllu"
    assert tmcli("run", path, "--json").json["metrics"]["token_accuracy"] > 0.7
    tmcli("predict", path, "-o", "out.conllu")
    before, after = ([line.split("\t") for line in own.read_text().split("\n")] for own in (path, Path("out.conllu")))
    assert [row[:3] + row[4:] for row in before] == [row[:3] + row[4:] for row in after]


def test_a_missing_column_is_refused_or_supplied(tmcli, samples, write):
    lines = [
        line.split("\t") for line in (samples / "parts_of_speech.conllu").read_text().split("\n") if line[:1] != "#"
    ]
    path = write(
        "np.txt", "\n".join(f"{r[1]} {r[3]} {'B-N' if r[3] == 'NOUN' else 'O'}" if r[0] else "" for r in lines)
    )
    tmcli("run", path)
    assert "'column2'" in tmcli("predict", raw := write("raw.txt", "The lid is late."), status=2).err
    assert "'column2'" in tmcli("predict", write("two.conll", "The O\nlid B-N\n"), status=2).err
    tmcli("run", path, "--label", 2, "--name", "pos")
    assert tmcli("predict", raw, "--tagger", "pos", "--json").json["tags"] == ["O", "B-N", "O", "O", "O"]
    tmcli("featurize", "--type", "words")
    tmcli("train")
    assert len(tmcli("predict", raw, "--json").json["tags"]) == 5
    assert "to predict" in tmcli("featurize", "--type", "column:tags", status=2).err


def test_a_gazetteer_finds_names_that_training_never_had(tmcli, write):
    words = [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnr"]
    listed = {word for number, word in enumerate(words) if number * 7 % 11 < 5}
    path = write("a.conll", "".join(f"see O\n{word} {'B-X' if word in listed else 'O'}\n\n" for word in words))
    assert tmcli("run", path, "--json").json["metrics"]["span_f1"] < 0.9
    gazetteer = write("list.txt", "\n".join(sorted(listed)).upper())
    assert tmcli("run", path, "--type", f"lexicon:{gazetteer}", "--json").json["metrics"]["span_f1"] == 1


def test_sentences_of_a_document_stay_in_one_part(tmcli, write):
    documents = ("-DOCSTART- O\n\n" + "".join(f"d{n} B-X\ns{m} O\n\n" for m in range(4)) for n in range(20))
    tmcli("ingest", write("a.conll", "".join(documents)))
    tmcli("split")
    parts = [row["part"] for row in tmcli("export", "split", "--json").rows]
    assert set(parts) == {"train", "test"} and all(len(set(parts[at : at + 4])) == 1 for at in range(0, 80, 4))


def test_taggers_give_features_to_another_corpus(tmcli, samples, table):
    tmcli("run", samples / "parts_of_speech.conllu", "--name", "pos")
    tmcli("run", samples / "trade_notes.conll", "--name", "names")
    notes = [json.loads(line) for line in (samples / "trade_notes.jsonl").read_text().splitlines()]
    data = table([(own["text"], any(e["label"] == "person" for e in own["entities"])) for own in notes])
    assert (
        tmcli("run", data, "--type", "pos:pos", "--type", "entities:names", "--json").json["metrics"]["accuracy"] > 0.8
    )
    grams, types = json.loads(Path("tmproject/features/default/1/vocabulary.json").read_text()).values()
    assert {"NOUN", "DET NOUN", "ADP DET NOUN"} <= set(grams) and types == ["company", "person", "place"]
    tmcli("export", "model", "-o", "m.pkl")
    assert load_model("m.pkl").predict(["Ada Brook joined Swiftmoor."])[0]["label"] == "True"
    assert "tagger of spans" in tmcli("featurize", "--type", "entities:pos", status=2).err
    assert "tagger" in tmcli("compare", "default", "names", status=2).err


def test_runs_of_tags_are_counted_as_the_tagger_says_them(tmcli, samples, table):
    tmcli("run", samples / "parts_of_speech.conllu")
    tmcli("export", "model", "-o", "pos.pkl")
    texts = [json.loads(line)["text"] for line in (samples / "trade_notes.jsonl").read_text().splitlines()[:40]]
    texts = [*map(" ".join, zip(texts[::2], texts[1::2], strict=True)), "Yes", texts[0]]
    train, test = (
        table([(t, n % 2) for n, t in enumerate(own)], name=f"{len(own)}.csv") for own in (texts[:-3], texts[-3:])
    )
    tmcli("ingest", train, "--test", test, "--name", "notes")
    tmcli("featurize", "--corpus", "notes", "--name", "notes", "--type", "pos:pos.pkl", "--min-df", 1)
    folder = Path("tmproject/features/notes/1")
    (names,) = json.loads((folder / "vocabulary.json").read_text()).values()
    counts = sparse.vstack([*map(sparse.load_npz, sorted(folder.glob("shards/*")))]).toarray()
    for row, said in zip(counts, load_model("pos.pkl").predict(texts), strict=True):
        placed = list(zip(said["tags"], said["offsets"], strict=True))
        sentences = ([tag for tag, (at, _) in placed if start <= at < end] for start, end in said["sentences"])
        runs = [" ".join(own[at : at + n]) for own in sentences for n in (1, 2, 3) for at in range(len(own) - n + 1)]
        assert row.tolist() == [*map(runs.count, names)]


def test_mined_pairs_lead_to_new_patterns(tmcli, write):
    sentences = [
        "Acme Corp is based in Boston.", "Bolt Inc is based in Denver.", "Crux Ltd is based in Leeds.",
        "Dyne Inc is based in Turin.", "Crux Ltd opened offices in Leeds.", "Turin is home to Dyne.",
        "Perth is home to Echo Inc.", "Acme Corp sued Bolt Inc.", "Fern Inc exports to Boston.",
    ]  # fmt: skip
    tmcli("ingest", write("news.txt", "\n".join(sentences)))
    seeds = "mine", "relations", "--pair", "acme, Boston", "--seeds", write("seeds.tsv", "Bolt\tDenver\n"), "--json"
    rows = tmcli(*seeds).rows
    assert {(own["first"], own["second"]) for own in rows[:2]} == {("Crux Ltd", "Leeds"), ("Dyne Inc", "Turin")}
    assert all(0 < own["confidence"] < 1 and own["sentence"] in sentences for own in rows)
    assert [(own["first"], own["round"]) for own in rows[2:]] == [("Echo Inc", 2)]
    assert tmcli(*seeds, "--patterns").rows[0]["pattern"] == "FIRST … based in SECOND"
    assert "Nobody" in tmcli("mine", "relations", "--pair", "Nobody,Nowhere", status=2).err
