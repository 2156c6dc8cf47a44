"""The scikit-learn script for each learner and feature type, at settings like tmcli's. It stands alone on purpose.

Usage: LEARNER FEATURES TRAIN TEST. Each imports only what it needs, and fits once, with no calibration.
"""

import gzip
import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline


def new(location: str, *arguments: Any, **settings: Any) -> Any:
    module, _, name = location.rpartition(".")
    return getattr(import_module(f"sklearn.{module}"), name)(*arguments, **settings)


def tfidf(**settings: Any) -> Any:
    return new("feature_extraction.text.TfidfVectorizer", sublinear_tf=True, **settings)


FEATURES: dict[str, Callable[[], Any]] = {
    "words": lambda: tfidf(ngram_range=(1, 2), min_df=2),
    "hashing": lambda: make_pipeline(
        new("feature_extraction.text.HashingVectorizer", ngram_range=(1, 2), n_features=2**18, alternate_sign=False),
        new("feature_extraction.text.TfidfTransformer", sublinear_tf=True),
    ),
    "lsa": lambda: make_pipeline(
        tfidf(min_df=2, max_features=30_000),
        new("decomposition.TruncatedSVD", 100, random_state=0),
        new("preprocessing.Normalizer"),
    ),
    "function-words": lambda: tfidf(vocabulary=import_module("sklearn.feature_extraction.text").ENGLISH_STOP_WORDS),
}


class Prototypes(BaseEstimator):  # type: ignore[misc]
    """NearestCentroid would make the matrix dense."""

    def fit(self, vectors: Any, labels: list[str]) -> "Prototypes":
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        sums = np.eye(len(self.classes_))[numbers].T @ vectors
        self.means_ = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return self

    def predict(self, vectors: Any) -> Any:
        return self.classes_[(vectors @ self.means_.T).argmax(axis=1)]


def estimator(name: str, documents: int, is_regression: bool) -> Any:
    kind = "Regressor" if is_regression else "Classifier"

    def selecting(count: int, model: Any) -> Any:
        selection = import_module("sklearn.feature_selection")
        return make_pipeline(
            selection.SelectKBest(selection.f_regression if is_regression else selection.chi2, k=count), model
        )

    def members() -> list[tuple[str, Any]]:
        names = ("ridge", "svr", "knn") if is_regression else ("svm", "nb", "knn")
        return [(member, estimator(member, documents, is_regression)) for member in names]

    epochs = max(round((60 if is_regression else 300) / max(-(-documents // 200), 6)), 2)
    makers: dict[str, Callable[[], Any]] = {
        "svm": lambda: new("svm.LinearSVC"),
        "ridge": lambda: new("linear_model.Ridge"),
        "svr": lambda: new("svm.LinearSVR", epsilon=0.05, tol=1e-3),
        "linear": lambda: selecting(documents // 20, new("linear_model.LinearRegression")),
        "kernel-svm": lambda: new("svm.SVC", C=3, gamma=0.5),
        "nb": lambda: new("naive_bayes.MultinomialNB", alpha=0.03),
        "logistic": lambda: new("linear_model.LogisticRegression", C=30, tol=1e-3),
        "sgd": lambda: new("linear_model.SGDClassifier", "log_loss", alpha=0.02 / documents, max_iter=10, n_jobs=-1),
        "rocchio": Prototypes,
        "knn": lambda: new(f"neighbors.KNeighbors{kind}", 30, metric="cosine", weights="distance"),
        "tree": lambda: selecting(10_000, new(f"tree.DecisionTree{kind}", min_samples_leaf=20 if is_regression else 2)),
        "forest": lambda: selecting(
            10_000, new(f"ensemble.RandomForest{kind}", min_samples_leaf=2, max_features="sqrt", n_jobs=-1)
        ),
        "boosting": lambda: selecting(
            2500,
            new(
                f"ensemble.GradientBoosting{kind}", n_estimators=150, max_depth=6, min_samples_leaf=3, max_features=0.1
            ),
        ),
        "mlp": lambda: selecting(
            min(15 * documents, 30_000), new(f"neural_network.MLP{kind}", learning_rate_init=0.003, max_iter=epochs)
        ),
        "bagging": lambda: new(f"ensemble.Bagging{kind}", members()[0][1]),
        "voting": lambda: new(f"ensemble.Voting{kind}", members()),
        "stacking": lambda: new(f"ensemble.Stacking{kind}", members(), cv=4),
    }
    return makers[name]()


def read(path: str) -> tuple[list[str], list[Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], [row["target"] if "target" in row else row["label"] for row in rows]


def main(learner: str, features: str, train: str, test: str) -> None:
    (texts, answers), (new_texts, truth) = read(train), read(test)
    is_regression = not isinstance(answers[0], str)
    np.random.seed(0)
    model = make_pipeline(FEATURES[features](), estimator(learner, len(texts), is_regression))
    said = model.fit(texts, answers).predict(new_texts)
    score = {"pearson": np.corrcoef(truth, said)[0, 1]} if is_regression else {"accuracy": np.mean(said == truth)}
    print(json.dumps({"metrics": score}))


if __name__ == "__main__":
    main(*sys.argv[1:])
