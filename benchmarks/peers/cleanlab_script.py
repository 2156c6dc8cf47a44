"""cleanlab's ranking of labels, over TF-IDF and cross-validated logistic regression. It stands alone on purpose."""

import argparse
import json

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("top", type=int)
    parser.add_argument("-c", type=float, default=1.0)
    arguments = parser.parse_args()
    with open(arguments.path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    vectors = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform([row["text"] for row in rows])
    model, folds = LogisticRegression(C=arguments.c, max_iter=300), StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(model, vectors, labels, cv=folds, method="predict_proba")
    rankings = {}
    for method in ("self_confidence", "normalized_margin"):
        worst = np.argsort(get_label_quality_scores(labels, probabilities, method=method))[: arguments.top]
        rankings[method] = [rows[row]["id"] for row in worst]
    print(json.dumps(rankings))


if __name__ == "__main__":
    main()
