"""Finds an encoder's files: in a folder, in the model hub's cache or, failing that, on the hub."""

import json
import os
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import xxhash

from tmcli import feedback
from tmcli.embeddings.names import DEFAULT_ENCODER
from tmcli.errors import InputError, missing_extra
from tmcli.frozen import frozen

TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
SENTENCE_SETTINGS, TOKENIZER_SETTINGS = "sentence_bert_config.json", "tokenizer_config.json"
_SMALL_FILES = (TOKENIZER, POOLING, SENTENCE_SETTINGS, TOKENIZER_SETTINGS)
_NETWORKS = ("onnx/model.onnx", "model.onnx")
# A network above 2 GB keeps its weights beside it, under its own name with this ending.
_WEIGHTS = "_data"


@frozen
class EncoderFiles:
    folder: Path
    network: Path
    # The hub's commit, where they came from there.
    revision: str | None

    @cached_property
    def fingerprint(self) -> str:
        """Of the content of every file that decides a vector."""
        hasher = xxhash.xxh3_128()
        for path in (*(self.folder / name for name in _SMALL_FILES), self.network, Path(f"{self.network}{_WEIGHTS}")):
            if path.is_file():
                with path.open("rb", buffering=0) as file:
                    while block := file.read(1 << 18):
                        hasher.update(block)
        return hasher.hexdigest()

    def settings(self, name: str) -> dict[str, Any]:
        """Empty where the encoder has no such file."""
        path = self.folder / name
        try:
            return dict(json.loads(path.read_bytes())) if path.is_file() else {}
        except (ValueError, TypeError):
            raise InputError(f"{path} is not a JSON object") from None


def find_files(name: str, revision: str | None = None) -> EncoderFiles:
    """`name` is as `encoder_name` gives it."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise missing_extra("a sentence encoder", "embeddings")
    is_folder = os.path.isabs(name)
    folder = Path(name) if is_folder else _cached(name, revision) or _downloaded(name, revision)
    if not folder.is_dir():
        raise InputError(f"the encoder's folder {name} is not there")
    networks = [folder / network for network in _NETWORKS if (folder / network).is_file()]
    if not networks or not (folder / TOKENIZER).is_file():
        raise InputError(
            f"the encoder {name} has no {TOKENIZER if networks else ' or '.join(_NETWORKS)}; name one that was"
            f" exported to ONNX, such as {DEFAULT_ENCODER}"
        )
    return EncoderFiles(folder, networks[0], None if is_folder else folder.name)


def _cached(name: str, revision: str | None) -> Path | None:
    """By the cache's documented layout. The hub's own look-up first imports its whole HTTP client."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository, revision = Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")])), revision or "main"
    branch = repository / "refs" / revision
    folder = repository / "snapshots" / (branch.read_text().strip() if branch.is_file() else revision)
    is_whole = (folder / TOKENIZER).is_file() and any((folder / network).is_file() for network in _NETWORKS)
    return folder if is_whole else None


def _downloaded(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    feedback.note(f"downloading the encoder {name} from the Hugging Face hub; this happens once")
    disable_progress_bars()
    try:
        # The network comes last, so that a cache which holds it holds all the rest.
        for wanted in ([*_SMALL_FILES, *(network + _WEIGHTS for network in _NETWORKS)], [*_NETWORKS]):
            folder = snapshot_download(name, revision=revision, allow_patterns=wanted)
    except Exception as error:  # The hub's client lets its HTTP library's errors through, which share no other base.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"the encoder {name} is no folder, and could not be downloaded ({cause}); check its name and the network,"
            " or name a folder that holds it"
        ) from None
    return Path(folder)
