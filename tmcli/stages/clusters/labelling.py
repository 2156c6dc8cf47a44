"""`tmcli label --clusters`: turns clusters, perhaps renamed or merged, into labels."""

from collections.abc import Sequence

import numpy as np

from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.phrasing import counted
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.job import Outcome
from tmcli.stages.label import Assignments, assign
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.stored.clusters import StoredClusters
from tmcli.stages.stored.corpus import Corpus
from tmcli.truth import Task

SOURCE = "clusters "


def label_from_clusters(
    project: Project, ref: Ref, renames: Sequence[str], corpus_ref: Ref | None, name: str | None, overwrite: bool,
    workers: Workers,
) -> Outcome:  # fmt: skip
    stored = StoredClusters(project.open(ref))
    labels = _labels_of_clusters(stored, renames)
    clustered = Corpus(fixed_lineage(project, stored.artifact)["corpus"].artifact)
    corpus_ref = corpus_ref or Ref("corpus", clustered.artifact.name)
    corpus, name = Corpus(project.open(corpus_ref)), name or corpus_ref.name
    if corpus.truth.task is Task.REGRESSION:
        raise InputError(f"{corpus.artifact.ref} has numeric targets, and clusters are classes; ingest it without them")

    everything = np.arange(len(corpus))
    now = zip(corpus.values_at("id", everything), corpus.arrays["fingerprints"].tolist(), strict=True)
    row_of = {identity: row for row, identity in enumerate(now)}
    sources, known = corpus.values_at("label_source", everything), corpus.truth.known.tolist()
    ids, fingerprints = clustered.values_at("id", stored.documents), clustered.arrays["fingerprints"][stored.documents]
    source = SOURCE + stored.artifact.ref.short
    assignments: Assignments = {}
    changed = kept = unnamed = 0
    for id_, fingerprint, cluster in zip(ids, fingerprints.tolist(), stored.clusters.tolist(), strict=True):
        if (row := row_of.get((id_, fingerprint))) is None:
            changed += 1
        elif not (label := labels[cluster]):
            unnamed += 1
        elif known[row] and not (overwrite or name != corpus_ref.name or (sources[row] or "").startswith(SOURCE)):
            kept += 1
        else:
            assignments[id_] = ([label], source)

    ways = "--overwrite replaces them, and --name NEW labels a copy of the corpus"
    warnings = [
        *[f"left {counted(kept, 'document')} with the labels that they had; {ways}"] * bool(kept),
        *[f"left {counted(unnamed, 'document')} as they were: no cluster gives them a label"] * bool(unnamed),
        *[f"passed over {counted(changed, 'document')} whose id or text has changed; cluster again"] * bool(changed),
    ]
    if not assignments:
        raise InputError(f"{stored.artifact.ref} labels nothing: it {warnings[0]}")
    return assign(project, corpus_ref, name, assignments, workers, warnings)


def _labels_of_clusters(stored: StoredClusters, renames: Sequence[str]) -> list[str | None]:
    labels, given = list(stored.names), set()
    for rename in renames:
        left, sign, label = rename.partition("=")
        numbers = [number.strip() for number in left.replace("+", ",").split(",")]
        if not sign or not all(number.isdecimal() and len(number) < 10 for number in numbers):
            raise InputError(f"--rename {rename!r}: write cluster numbers and a label, as in 2=billing or 3,5=delivery")
        for number in map(int, numbers):
            if not 1 <= number < len(labels):
                raise InputError(f"--rename {rename}: {stored.artifact.ref} has the clusters 1 to {len(labels) - 1}")
            if number in given:
                raise InputError(f"--rename names cluster {number} twice")
            labels[number] = label.strip()
            given.add(number)
    return labels
