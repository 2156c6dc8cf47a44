"""A linear SVM on a python-crfsuite tagger's tags or spans, or on words and a metadata column.

Usage: pos|entities TAGGER TRAIN TEST, column|category NAME TRAIN TEST, or tagger CONLL TAGGER to train one.
"""

import json
import re
import sys


def tagged(tagger_path, rows):
    """For each document, the tags of each sentence."""
    import pycrfsuite
    from crfsuite_script import features

    tagger = pycrfsuite.Tagger()
    tagger.open(tagger_path)
    for row in rows:
        sentences = (re.findall(r"\w+|[^\w\s]", own) for own in re.split(r"(?<=[.!?])\s+", row["text"]))
        yield [tagger.tag(features([(word, None, None) for word in words])) for words in sentences]


def tag_grams(sentences):
    return [" ".join(tags[at : at + n]) for tags in sentences for n in (1, 2, 3) for at in range(len(tags) - n + 1)]


def span_types(sentences):
    return [tag[2:] for tags in sentences for tag in tags if tag.startswith("B-")]


def main(kind, argument, *paths):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    parts = []
    for path in paths:
        with open(path, encoding="utf-8") as lines:
            parts.append([json.loads(line) for line in lines])
    if kind in ("pos", "entities"):
        encoder = TfidfVectorizer(analyzer=tag_grams if kind == "pos" else span_types, sublinear_tf=True, min_df=2)
        train, test = (tagged(argument, rows) for rows in parts)
    else:
        import numpy as np
        from sklearn.compose import make_column_transformer
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        column = StandardScaler() if kind == "column" else OneHotEncoder(handle_unknown="ignore")
        encoder = make_column_transformer((TfidfVectorizer(sublinear_tf=True, min_df=2), 0), (column, [1]))
        train, test = (np.array([[row["text"], row[argument]] for row in rows], object) for rows in parts)
    answers, truth = ([row["label"] for row in rows] for rows in parts)
    accuracy = make_pipeline(encoder, LinearSVC()).fit(train, answers).score(test, truth)
    print(json.dumps({"metrics": {"accuracy": accuracy}}))


if __name__ == "__main__":
    if sys.argv[1] == "tagger":
        from crfsuite_script import fit

        fit(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
