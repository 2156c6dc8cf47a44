"""The usual python-crfsuite recipe: train on TRAIN, tag TEST, and print the scores as JSON."""

import gzip
import json
import sys

import pycrfsuite


def read(path):
    """Sentences of (word, given part of speech, tag)."""
    sentences = [[]]
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            cells = line.rstrip("\n").split("\t") if ".conllu" in path else line.split()
            if not line.strip():
                sentences.append([])
            elif ".conllu" not in path:
                sentences[-1].append((cells[0], cells[1] if len(cells) > 2 else None, cells[-1]))
            elif cells[0].isdigit():
                sentences[-1].append((cells[1], None, cells[3]))
    return [sentence for sentence in sentences if sentence]


def features(sentence):
    for at, (word, _, _) in enumerate(sentence):
        found = ["bias", f"suffix3={word[-3:]}", f"suffix2={word[-2:]}", f"digit={word.isdigit()}"]
        for step in (-1, 0, 1):
            if not 0 <= at + step < len(sentence):
                found.append(f"{step}:edge")
                continue
            near, part, _ = sentence[at + step]
            found += [f"{step}:word={near.lower()}", f"{step}:upper={near.isupper()}", f"{step}:title={near.istitle()}"]
            if part:
                found += [f"{step}:pos={part}", f"{step}:pos2={part[:2]}"]
        yield found


def spans(sentences):
    found = []
    for number, tags in enumerate(sentences):
        for at, tag in enumerate(tags):
            if tag.startswith("I-") and at and tags[at - 1][1:] == tag[1:]:
                found[-1][2] = at
            elif tag[1:2] == "-":
                found.append([number, at, at, tag[2:]])
    return set(map(tuple, found))


def fit(train, target):
    trainer = pycrfsuite.Trainer(verbose=False)
    for sentence in read(train):
        trainer.append(features(sentence), [tag for _, _, tag in sentence])
    trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True})
    trainer.train(target)


def main(train, test):
    fit(train, "model.crfsuite")
    tagger = pycrfsuite.Tagger()
    tagger.open("model.crfsuite")
    sentences = read(test)
    true = [[tag for _, _, tag in sentence] for sentence in sentences]
    said = [tagger.tag(features(sentence)) for sentence in sentences]
    hits = [a == b for pair in zip(true, said, strict=True) for a, b in zip(*pair, strict=True)]
    metrics = {"token_accuracy": sum(hits) / len(hits)}
    if gold := spans(true):
        metrics["span_f1"] = 2 * len(gold & spans(said)) / (len(gold) + len(spans(said)))
    print(json.dumps({"metrics": metrics}))


if __name__ == "__main__":
    main(*sys.argv[1:])
