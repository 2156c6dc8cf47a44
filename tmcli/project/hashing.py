"""Content hashes. They detect change and damage; they are not meant to resist forgery."""

import json
from pathlib import Path
from typing import Any

import xxhash

Hasher = xxhash.xxh3_128


def hash_bytes(data: Any) -> str:
    return Hasher(data).hexdigest()


def content_id(text: bytes) -> str:
    """The id of a document that came without one."""
    return xxhash.xxh3_64_hexdigest(text)


def hash_json(value: Any) -> str:
    return hash_bytes(json.dumps(value, sort_keys=True).encode())


def hash_file(path: Path | str) -> str:
    hasher = Hasher()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 18):
            hasher.update(block)
    return hasher.hexdigest()
