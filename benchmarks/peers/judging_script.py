"""What one would write with scikit-learn to score, compare and explain two saved classifiers, or to cross-validate."""

import json
import pickle
import sys

import numpy as np
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def read(name):
    with open(f"{FOLDER}/{name}.jsonl", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], np.array([row["label"] for row in rows])


def pipeline(learner):
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2), learner)


def load(name):
    with open(f"{FOLDER}/{name}.pkl", "rb") as file:
        return pickle.load(file)


def save():
    for name, learner in ("svm", LinearSVC()), ("nb", MultinomialNB(alpha=0.1)):
        with open(f"{FOLDER}/{name}.pkl", "wb") as file:
            pickle.dump(pipeline(learner).fit(*read("train")), file)


def report(labels, classes, scores):
    said, is_true = classes[scores.argmax(axis=1)], labels[:, None] == classes
    print(metrics.classification_report(labels, said, zero_division=0), metrics.matthews_corrcoef(labels, said))
    print(metrics.roc_auc_score(is_true, scores), metrics.average_precision_score(is_true, scores))


def evaluate():
    (texts, labels), model = read("test"), load("svm")
    report(labels, model.classes_, model.decision_function(texts))


def cv():
    texts, labels = read("train")
    scores = cross_val_predict(pipeline(LinearSVC()), texts, labels, method="decision_function")
    report(labels, np.unique(labels), scores)


def compare():
    from scipy.stats import binomtest

    texts, labels = read("test")
    first, second = (load(name).predict(texts) == labels for name in ("svm", "nb"))
    print(first.mean(), second.mean(), binomtest(int((first & ~second).sum()), int((first != second).sum())).pvalue)


def explain():
    model = load("svm")
    terms = model[0].get_feature_names_out()
    for label, weights in zip(model.classes_, model[1].coef_, strict=True):
        print(label, *terms[np.argpartition(-weights, 10)[:10]])


if __name__ == "__main__":
    ACTION, FOLDER = sys.argv[1:]
    globals()[ACTION]()
