"""What a reader is told of some clusters: names, typical documents, the taxonomy, and agreement with the labels."""

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs
from tmcli.clustering import hierarchy, naming, scores
from tmcli.clustering.model import ClusterModel
from tmcli.project.manifest import Json
from tmcli.stages.term_counts import TermCounts
from tmcli.truth import Task, Truth

_TYPICAL = 3
_MOST_TABLE_CELLS = 100_000


def described(terms: TermCounts, model: ClusterModel, labels: Ints, cosines: Floats, silhouettes: Floats) -> Json:
    """`labels` count from 0, and people are shown them from 1."""
    k, held = int(labels.max()) + 1, labels >= 0
    namer = naming.Namer(terms.counts, labels, k, terms.words, terms.is_readable, terms.phrases)
    descriptions = [namer.describe([cluster]) for cluster in range(k)]
    names = naming.distinct_names([description.parts for description in descriptions])
    sizes = np.bincount(labels[held], minlength=k)
    cohesions, widths = (np.bincount(labels[held], values[held], k) / sizes for values in (cosines, silhouettes))
    typical = terms.quoted(naming.most_typical(np.where(terms.is_original, labels, -1), k, cosines, _TYPICAL))
    details = [
        {
            "cluster": cluster + 1,
            "name": names[cluster],
            "size": int(sizes[cluster]),
            "cohesion": float(cohesions[cluster]),
            "silhouette": float(widths[cluster]) if k > 1 else None,
            "terms": description.terms,
            "phrases": description.phrases,
            "typical": typical[cluster],
        }
        for cluster, description in enumerate(descriptions)
    ]
    if model.tree is None:
        return {"details": details}

    # A list, since a chain of hundreds of merges would nest too deeply for a reader of JSON.
    branches = hierarchy.branches(model.tree, model.groups)
    numbers = {id(branch): number for number, branch in enumerate(branches, 1)}
    taxonomy = [
        {
            "node": number,
            "name": ", ".join(namer.describe(branch.clusters).parts[: naming.NAME_PARTS]),
            "size": int(sizes[branch.clusters].sum()),
            "height": branch.height,
            "children": [numbers[id(child)] for child in branch.children],
        }
        for number, branch in enumerate(branches[k:], k + 1)
    ]
    return {"details": details, "taxonomy": taxonomy}


def against_labels(truth: Truth, documents: Longs, labels: Array, k: int) -> tuple[Json, Json]:
    """Metrics, and the table behind them, over the documents that have exactly one label."""
    single = np.diff(truth.offsets)[documents] == 1
    if truth.task in (Task.UNLABELLED, Task.REGRESSION) or not single.any():
        return {}, {}
    truth = truth.take(documents[single]).without_unseen_classes()
    if len(truth.classes) < 2:
        return {}, {}
    table = scores.contingency(labels[single], truth.ids, k, len(truth.classes))
    facts: Json = {"scored": len(truth)}
    if table.size <= _MOST_TABLE_CELLS:
        facts["by_class"] = {"classes": truth.classes, "clusters": table[:-1].tolist(), "none": table[-1].tolist()}
    return scores.agreement(table), facts
