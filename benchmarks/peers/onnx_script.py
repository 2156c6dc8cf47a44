"""A sentence encoder on ONNX Runtime as it is usually run: onnx_script.py FOLDER NETWORK PATH...

Texts are sorted by length, cut off at 256 pieces, and padded in batches of 32.
"""

import gzip
import json
import sys

import numpy as np
import onnxruntime
from tokenizers import Tokenizer


def main(folder, network, *paths):
    texts = []
    for path in paths:
        with gzip.open(path, "rb") as lines:
            texts += [row["text"] for row in map(json.loads, lines)]
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.truncation = tokenizer.padding = None
    pieces = [encoding.ids[:256] for encoding in tokenizer.compile().encode_batch(texts)]
    session, means = onnxruntime.InferenceSession(network), []
    order = np.argsort([len(ids) for ids in pieces])
    for start in range(0, len(order), 32):
        batch = [pieces[row] for row in order[start : start + 32]]
        ids = np.array([own + [0] * (len(batch[-1]) - len(own)) for own in batch])
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        means.append((states * mask[..., None].astype(np.float32)).sum(axis=1))
    vectors = np.concatenate(means)[np.argsort(order)]
    np.save("vectors.npy", vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
