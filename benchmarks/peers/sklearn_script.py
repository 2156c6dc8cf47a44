"""The script that one would write with scikit-learn instead of using tmcli. It stands alone on purpose.

Rows hold `text` and one of `label`, `labels` (multi-label) or `target` (regression).
"""

import argparse
import gzip
import json
import pickle
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

Rows = list[dict[str, Any]]

# Only the bigram form drops rare terms: on small corpora the other two score higher with them.
FORMS: dict[str, dict[str, Any]] = {
    "bigram": {"ngram_range": (1, 2), "min_df": 2},
    "unigram": {"ngram_range": (1, 1)},
    "char_wb": {"analyzer": "char_wb", "ngram_range": (1, 4)},
}


def read(path: str) -> Rows:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def fit(form: str, learner: Any, rows: Rows, answers: Any) -> Pipeline:
    vectorizer = TfidfVectorizer(sublinear_tf=True, **FORMS[form])
    return make_pipeline(vectorizer, learner).fit(column(rows, "text"), answers)


def score(form: str, train: Rows, test: Rows) -> dict[str, float]:
    texts = column(test, "text")
    if "target" in train[0]:
        predicted = fit(form, Ridge(), train, column(train, "target")).predict(texts)
        return {"pearson": np.corrcoef(column(test, "target"), predicted)[0, 1]}
    if "labels" in train[0]:
        binarizer = MultiLabelBinarizer()
        answers = binarizer.fit_transform(column(train, "labels"))
        predicted = fit(form, OneVsRestClassifier(LinearSVC()), train, answers).predict(texts)
        truth = binarizer.transform(column(test, "labels"))
        return {f"{mean}_f1": f1_score(truth, predicted, average=mean, zero_division=0) for mean in ("micro", "macro")}
    predicted = fit(form, LinearSVC(), train, column(train, "label")).predict(texts)
    return {"accuracy": accuracy_score(column(test, "label"), predicted)}


def save(form: str, train: Rows, model_path: str) -> None:
    with open(model_path, "wb") as file:
        pickle.dump(fit(form, LinearSVC(), train, column(train, "label")), file)


def predict(model_path: str, rows: Rows, output_path: str) -> None:
    with open(model_path, "rb") as file:
        labels = pickle.load(file).predict(column(rows, "text"))
    with open(output_path, "w", encoding="utf-8") as file:
        # Every input column is kept, as `tmcli predict -o` keeps it.
        file.writelines(json.dumps(row | {"predicted": label}) + "\n" for row, label in zip(rows, labels, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--form", choices=FORMS, default="bigram")
    actions = parser.add_subparsers(dest="action", required=True)
    for action, paths in {"score": "train test", "save": "train model", "predict": "model input output"}.items():
        subparser = actions.add_parser(action)
        for path in paths.split():
            subparser.add_argument(path)
    arguments = parser.parse_args()
    if arguments.action == "score":
        print(json.dumps({"metrics": score(arguments.form, read(arguments.train), read(arguments.test))}))
    elif arguments.action == "save":
        save(arguments.form, read(arguments.train), arguments.model)
    else:
        predict(arguments.model, read(arguments.input), arguments.output)


if __name__ == "__main__":
    main()
