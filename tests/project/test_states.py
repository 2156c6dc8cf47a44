"""A stored model with any one part changed is refused, or else predicts without reaching outside an array."""

import io
import json
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from tmcli.clustering.model import ClusterModel
from tmcli.clustering.points import Points
from tmcli.errors import InputError
from tmcli.learners.shapes.shape import SHAPES
from tmcli.model import Model
from tmcli.project import safe_pickle
from tmcli.project.manifest import FORMAT
from tmcli.stages.stored.pickled import restore
from tmcli.tagging.tagger import Tagger

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
KEPT = zipfile.ZipFile(Path(__file__).parent / "formats" / f"{FORMAT}.zip")
TEXTS = ["I want a refund for my order, 2 weeks on.", "", "Mara Lindqvist works for Norvane Logistics in Oslo."]
COLUMNS = {"channel": ["email", "", "chat"], "minutes": [3.5, None, 9]}
# The kernels that are handed a model's own arrays.
KERNELS = {
    "tmcli.sparse": ("_multiply", "_multiply_sparse", "_transpose", "_count_entries", "_add_entries"),
    "tmcli.features.recipe": ("_weigh",),
    "tmcli.learners.shapes.trees": ("_find_leaves",),
    "tmcli.clustering.neighbours": ("_nearest",),
}
# Between them, these have every shape.
LEARNERS = ("svm", "bernoulli", "tree", "boosting", "mlp", "knn", "one-class", "kernel-svm", "rules", "voting", "ridge")


class Bounded:
    """An array as a kernel sees it, except that an index outside it fails."""

    def __init__(self, array):
        self.flat = array.reshape(-1)

    def __getitem__(self, at):
        first, last = (at.start, at.stop - 1) if isinstance(at, slice) else (at, at)
        assert 0 <= first <= last < len(self.flat)
        return self.flat[at]

    def __setitem__(self, at, value):
        assert 0 <= at < len(self.flat)
        self.flat[at] = value


@pytest.fixture
def bounded(monkeypatch):
    """Has each kernel run as plain Python on copies, with its indices checked, before it runs as machine code."""

    def checking(kernel):
        def call(*arguments):
            kernel.__wrapped__(*(Bounded(a.copy()) if isinstance(a, np.ndarray) else a for a in arguments))
            return kernel(*arguments)

        return call

    for module, names in KERNELS.items():
        for name in names:
            monkeypatch.setattr(f"{module}.{name}", checking(getattr(import_module(module), name)))


def stored(name, kind="model"):
    return safe_pickle.loads(KEPT.read(f"project/{kind}/{name}/1/model.pkl"))


def pickled(state):
    safe_pickle.dump(state, file := io.BytesIO())
    return file.getvalue()


def changed_arrays(array, random):
    yield from (array[:-1], np.concatenate([array, array[-1:]]), array[:0], array[::-1], np.zeros_like(array))
    yield from (array[None], array[..., None], array[..., 1:], array.ravel(), array.T, np.array(1))
    yield array.astype(np.int8 if array.dtype.kind == "f" else np.float64)
    yield array.astype(array.dtype.newbyteorder())
    for value in (
        (np.nan, np.inf)
        if array.dtype.kind == "f"
        else (-2, int(array.astype(np.int32).max(initial=0)) + 1, 2**30, 2**62)
    ):
        wrong = array.astype(array.dtype if array.dtype.kind == "f" else np.int64).ravel()
        wrong[random.integers(len(wrong)) if len(wrong) else slice(0)] = value
        yield wrong.reshape(array.shape)


def changes(value, random, path=""):
    """Each way of spoiling the value or one part of it, with the path to that part."""
    yield from ((path, other) for other in (None, "x"))
    if isinstance(value, np.ndarray):
        yield from ((path, other) for other in changed_arrays(value, random))
    elif isinstance(value, int | float):
        yield from ((path, other) for other in (-1, 0, value + 1, 2**40, 2**70, np.inf))
    elif isinstance(value, list):
        yield from ((path, other) for other in (value[1:], value + value[:1], []))
        for at in range(len(value)) if len(value) < 4 else random.integers(len(value), size=1):
            for where, other in changes(value[at], random, f"{path}/{at}"):
                yield where, [*value[:at], other, *value[at + 1 :]]
    elif isinstance(value, dict):
        for key in value if len(value) < 16 else random.choice(list(value), 2).tolist():
            yield f"{path}/{key}", {name: item for name, item in value.items() if name != key}
            yield from ((where, {**value, key: other}) for where, other in changes(value[key], random, f"{path}/{key}"))


def check(state, parts, from_state, use):
    use(restore(pickled(state), from_state))
    faults, refused = {}, 0
    for part in parts:
        for where, other in changes(state[part], np.random.default_rng(0), part):
            try:
                try:
                    model = restore(pickled({**state, part: other}), from_state)
                except ValueError:
                    refused += 1
                    continue
                use(model)
            except InputError:
                continue
            except Exception as error:
                faults[where] = repr(error)[:150]
    assert not faults, json.dumps(faults, indent=0)
    assert refused > 10


def predict(model):
    assert len(model.predict(TEXTS, COLUMNS)) == len(TEXTS)


def test_the_learners_here_have_every_shape():
    assert {stored(name)["shape"]["shape"] for name in LEARNERS} == set(SHAPES)


@pytest.mark.parametrize("name", LEARNERS)
def test_shapes(bounded, name):
    check(stored(name), ["shape"], Model.from_state, predict)


@pytest.mark.parametrize("name", ["default", "several", "ridge"])
def test_the_parts_between_vocabulary_and_shape(bounded, name):
    state = stored(name)
    check(state, [part for part in state if part not in ("shape", "vocabulary")], Model.from_state, predict)


@pytest.mark.parametrize("name", ["types", "given"])
def test_feature_types(name):
    check(stored(name), ["vocabulary", "recipe"], Model.from_state, predict)


def test_clusters(bounded):
    def place(model):
        model.clusters_of(model.rule.nearest(Points.of(model.space.vectors(model.space.vocabulary.count(TEXTS)))))

    state = stored("default", "clusters")
    check(state, [part for part in state if part != "vocabulary"], ClusterModel.from_state, place)


@pytest.mark.parametrize("name", ["spans", "tags"])
def test_taggers(name):
    state = stored(name)
    check(state, list(state), Tagger.from_state, lambda tagger: tagger.predict(TEXTS))


def test_the_refusal_names_the_file(tmcli, kept):
    state = stored("tree")
    Path("bad.pkl").write_bytes(pickled({**state, "shape": {**state["shape"], "roots": np.array([10**6])}}))
    assert "bad.pkl is refused" in tmcli("predict", "new.jsonl", "--model", "bad.pkl", status=2).err


@pytest.mark.parametrize("key", ["tmcli_model", "tmcli_tagger"])
def test_a_newer_format_is_refused_by_name(tmcli, kept, key):
    Path("new.pkl").write_bytes(pickled({key: 99}))
    assert "format 99" in tmcli("predict", "new.jsonl", "--model", "new.pkl", status=2).err
