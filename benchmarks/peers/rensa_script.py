"""Near copies by rensa's MinHash and LSH, each candidate checked exactly. It stands alone on purpose."""

import argparse
import json
import re

from rensa import RMinHash, RMinHashLSH

PERMUTATIONS, BANDS = 128, 32


def shingles(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    return [*map(" ".join, zip(words, words[1:], words[2:], strict=False))] or [" ".join(words)]


def jaccard(first: str, second: str) -> float:
    one, other = set(shingles(first)), set(shingles(second))
    return len(one & other) / len(one | other)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("threshold", type=float)
    arguments = parser.parse_args()
    with open(arguments.path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    index = RMinHashLSH(arguments.threshold, PERMUTATIONS, BANDS)
    for number, row in enumerate(rows):
        signature = RMinHash(PERMUTATIONS, 0)
        signature.update(shingles(row["text"]))
        for other in index.query(signature):
            if jaccard(rows[other]["text"], row["text"]) >= arguments.threshold:
                print(json.dumps({"ids": [rows[other]["id"], row["id"]]}))
        index.insert(number, signature)


if __name__ == "__main__":
    main()
