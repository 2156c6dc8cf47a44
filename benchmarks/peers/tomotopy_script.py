"""LDA by tomotopy's Gibbs sampler on every core, with scikit-learn's stop list. It prints each topic's ten words."""

import argparse
import gzip
import json
import re

import tomotopy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("k", type=int)
    parser.add_argument("iterations", type=int)
    parser.add_argument("stop_list")
    parser.add_argument("paths", nargs="+")
    arguments = parser.parse_args()
    with open(arguments.stop_list, encoding="utf-8") as file:
        stop_words = set(file.read().split())
    model = tomotopy.LDAModel(k=arguments.k, min_df=5, rm_top=30, seed=0)
    for path in arguments.paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                if words := [w for w in re.findall(r"\b[a-z]{2,}\b", row["text"].lower()) if w not in stop_words]:
                    model.add_doc(words)
    model.train(arguments.iterations)
    topics = [[word for word, _ in model.get_topic_words(topic, top_n=10)] for topic in range(model.k)]
    print(json.dumps({"details": [{"terms": words} for words in topics]}))


if __name__ == "__main__":
    main()
