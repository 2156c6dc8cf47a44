"""A sentence encoder on ONNX Runtime as it is usually run: onnx_script.py FOLDER NETWORK PATH [QUERIES RUN]

Texts are sorted by length, cut off at 256 pieces, and padded in batches of 32. Given queries, it writes the top 10 of
a matrix product as a TREC run.
"""

import gzip
import json
import sys

import numpy as np
import onnxruntime
from tokenizers import Tokenizer


def read(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["id"] for row in rows], [row["text"] for row in rows]


def encode(tokenizer, session, texts):
    pieces, means = [encoding.ids[:256] for encoding in tokenizer.encode_batch(texts)], []
    order = np.argsort([len(ids) for ids in pieces])
    for start in range(0, len(order), 32):
        batch = [pieces[row] for row in order[start : start + 32]]
        ids = np.array([own + [0] * (len(batch[-1]) - len(own)) for own in batch])
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        means.append((states * mask[..., None].astype(np.float32)).sum(axis=1))
    vectors = np.concatenate(means)[np.argsort(order)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main(folder, network, path, queries=None, run=None):
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.truncation = tokenizer.padding = None
    tokenizer, session, (ids, texts) = tokenizer.compile(), onnxruntime.InferenceSession(network), read(path)
    np.save("vectors.npy", vectors := encode(tokenizer, session, texts))
    if not queries:
        return
    query_ids, texts = read(queries)
    cosines = encode(tokenizer, session, texts) @ vectors.T
    with open(run, "w") as file:
        for query, row, best in zip(query_ids, cosines, np.argpartition(-cosines, 10)[:, :10], strict=True):
            for rank, document in enumerate(best[np.argsort(-row[best])].tolist(), 1):
                print(query, "Q0", ids[document], rank, row[document], "onnx", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
