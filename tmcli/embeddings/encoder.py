"""Turns texts into unit vectors. docs/features.md says how long texts are handled."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from operator import call
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tmcli.arrays import Floats, Longs, unit_rows
from tmcli.embeddings import files
from tmcli.embeddings.names import encoder_name
from tmcli.errors import InputError
from tmcli.parallel import SERIAL, Workers

T = TypeVar("T")

# Names the folder that holds a stored model's encoder, where that is no longer in its old place.
FOLDER_VARIABLE = "TMCLI_ENCODER"
# Sentence encoders are trained on short passages, and do worse on the longest that they accept.
_USUAL_WINDOW = 256
# A batch's activations should stay in the processor's cache.
_BATCH_PIECES = 512
_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
_loading = threading.Lock()


class Encoder:
    """Thread-safe. The network is loaded when the first text needs it."""

    def __init__(self, choice: str | None = None, revision: str | None = None) -> None:
        self.name = encoder_name(choice)
        self.files = files.find_files(self.name, revision)

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder.identified_by, (self.identity,)

    @property
    def identity(self) -> dict[str, Any]:
        """What to store, to find the same encoder again."""
        return {"name": self.name, "revision": self.files.revision, "fingerprint": self.files.fingerprint}

    @classmethod
    def identified_by(cls, identity: dict[str, Any]) -> "Encoder":
        name, moved = identity["name"], os.environ.get(FOLDER_VARIABLE)
        if not moved and os.path.isabs(name) and not os.path.isdir(name):
            raise InputError(f"the encoder's folder {name} is gone; set {FOLDER_VARIABLE} to a copy of it")
        encoder = cls(os.path.abspath(moved)) if moved else cls(name, identity["revision"])
        if encoder.files.fingerprint != identity["fingerprint"]:
            raise InputError(
                f"the files in {encoder.files.folder} differ from those of the encoder that the model was trained"
                f" with; set {FOLDER_VARIABLE} to a folder that holds those, or featurize with --force and train again"
            )
        return encoder

    @cached_property
    def width(self) -> int:
        return self._run([self._pieces(["a"])[0]]).shape[1]  # type: ignore[no-any-return]

    def encode(self, texts: Sequence[str], workers: Workers = SERIAL) -> Floats:
        """A unit vector for each text; zeros for one in which the encoder knows nothing."""
        pieces = self.while_loading(lambda: self._pieces(texts), workers)
        windows = [(row, window) for row, ids in enumerate(pieces) for window in self._windows(ids)]
        batches = list(_batches(windows))
        sums = np.zeros((len(texts), self.width), np.float32)
        results = workers.map(lambda batch: self._run([window for _, window in batch]), batches)
        for batch, vectors in zip(batches, results, strict=True):
            np.add.at(sums, [row for row, _ in batch], unit_rows(vectors) * len(batch[0][1]))
        return unit_rows(sums)

    def while_loading(self, work: Callable[[], T], workers: Workers) -> T:
        """Do some work while another thread, if there is one, loads the network."""
        result: T = workers.each(call, [lambda: self._session, work])[1]
        return result

    @property
    def _session(self) -> Any:
        with _loading:
            return _loaded(self.files.network, self.files.fingerprint)

    def _pieces(self, texts: Sequence[str]) -> list[Longs]:
        # A text that holds "[SEP]" means those letters, not the marker.
        encodings = self._tokenizer.encode_batch(list(texts), add_special_tokens=False, encode_special_tokens=True)
        return [np.array(encoding.ids, np.int64) for encoding in encodings]

    def _windows(self, ids: Longs) -> list[Longs]:
        """As few as cover the text, of equal size."""
        if (ids == self._unknown).all():
            return []
        return [ids] if len(ids) <= self._room else np.array_split(ids, -(-len(ids) // self._room))

    def _run(self, windows: list[Longs]) -> Floats:
        before, after = self._markers
        ids = np.array([np.concatenate([before, window, after]) for window in windows], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        session = self._session
        names = [output.name for output in session.get_outputs()]
        wanted = "sentence_embedding" if "sentence_embedding" in names else names[0]
        try:
            (states,) = session.run([wanted], {entry.name: given[entry.name] for entry in session.get_inputs()})
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise InputError(f"{self.files.network} does not run as a sentence encoder: {error}") from None
        if states.ndim == 3:
            states = states[:, 0] if self._pooling == "cls" else states.mean(axis=1)
        return np.asarray(states, np.float32)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(self.files.folder / files.TOKENIZER)
            tokenizer.truncation = tokenizer.padding = None
            return tokenizer.compile()
        except ValueError as error:
            raise InputError(f"{self.files.folder / files.TOKENIZER} is not a tokenizer: {error}") from None

    @cached_property
    def _markers(self) -> tuple[Longs, Longs]:
        """The pieces that the tokenizer puts before and after a text."""
        bare, marked = self._pieces(["a"])[0], np.array(self._tokenizer.encode("a").ids, np.int64)
        start = marked.tolist().index(bare[0])
        return marked[:start], marked[start + len(bare) :]

    @cached_property
    def _unknown(self) -> int:
        found = map(self._tokenizer.token_to_id, ("[UNK]", "<unk>"))
        return next((piece for piece in found if piece is not None), -1)

    @cached_property
    def _room(self) -> int:
        """How many of a text's pieces fit in one window."""
        longest = self.files.settings(files.TOKENIZER_SETTINGS).get("model_max_length") or _USUAL_WINDOW
        window = self.files.settings(files.SENTENCE_SETTINGS).get("max_seq_length") or min(longest, _USUAL_WINDOW)
        return max(int(window) - sum(map(len, self._markers)), 1)

    @cached_property
    def _pooling(self) -> str:
        settings = self.files.settings(files.POOLING)
        modes = [_POOLINGS.get(key, key) for key, on in settings.items() if key.startswith("pooling_mode_") and on]
        pooling = str(settings.get("pooling_mode") or " and ".join(modes) or "mean")
        if pooling not in _POOLINGS.values():
            raise InputError(f"the encoder {self.name} pools by {pooling}; name one that pools by mean or cls")
        return pooling


@lru_cache(1)
def _loaded(network: Path, _fingerprint: str) -> Any:
    """Kept, since a command may encode a corpus and then its queries."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Batches run side by side instead, which scales better and cannot change a sum's order.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise InputError(f"{network} is not a whole ONNX model: {error}") from None


def _batches(windows: list[tuple[int, Longs]]) -> Iterator[list[tuple[int, Longs]]]:
    """Each of one length, so that nothing is padded and a text's vector does not depend on the texts beside it."""
    for length, group in groupby(sorted(windows, key=lambda window: len(window[1])), lambda window: len(window[1])):
        alike, size = list(group), max(_BATCH_PIECES // length, 1)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
