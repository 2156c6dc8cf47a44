"""scikit-learn's topic models, with its stop list. It prints each topic's ten words."""

import argparse
import gzip
import json

from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

METHODS = {
    "nmf": (TfidfVectorizer, NMF),
    "lda": (CountVectorizer, LatentDirichletAllocation),
    "lsa": (TfidfVectorizer, TruncatedSVD),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=METHODS)
    parser.add_argument("k", type=int)
    parser.add_argument("paths", nargs="+")
    arguments = parser.parse_args()
    texts = []
    for path in arguments.paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [row["text"] for row in map(json.loads, lines)]
    vectorizer_type, model_type = METHODS[arguments.method]
    vectorizer, model = (
        vectorizer_type(max_df=0.5, min_df=5, stop_words="english"),
        model_type(arguments.k, random_state=0),
    )
    model.fit_transform(vectorizer.fit_transform(texts))
    topics = vectorizer.get_feature_names_out()[model.components_.argsort()[:, :-11:-1]]
    print(json.dumps({"details": [{"terms": words} for words in topics.tolist()]}))


if __name__ == "__main__":
    main()
