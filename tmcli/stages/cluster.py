"""Groups similar documents. Labels play no part until the result is scored."""

from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np

from tmcli import feedback, lazy
from tmcli.arrays import Array, Ints
from tmcli.clustering import choosing, hierarchy, scores
from tmcli.clustering.model import ClusterModel
from tmcli.clustering.problem import Fit, Problem
from tmcli.clustering.reduction import Encoder, fit_encoder
from tmcli.clustering.registry import DIVISIVE_LEAVES, METHODS, MOST_CLUSTERS, REDUCTIONS
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.project.array_files import write_arrays
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import Json
from tmcli.stages.catalog import STAGES
from tmcli.stages.clusters import summary
from tmcli.stages.clusters.checks import parse_grid
from tmcli.stages.clusters.document_map import keep_sample
from tmcli.stages.clusters.vectors import Vectors, vectors_for
from tmcli.stages.job import Job
from tmcli.stages.options import ClusterOptions
from tmcli.stages.stored.clusters import ARRAYS, MODEL, StoredClusters
from tmcli.stages.stored.pickled import write_pickled

_FEW_TEXTS = 1000


@frozen
class _Found:
    # With its points reduced.
    problem: Problem
    fit: Fit
    model: ClusterModel
    # Each point's.
    prototypes: Ints

    @property
    def is_cut_short(self) -> bool:
        return self.fit.tree is not None and int(self.model.groups.max()) + 1 < (self.problem.k or 0)


def build(job: Job, options: ClusterOptions) -> Json:
    vectors = vectors_for(job, options)
    terms, found = vectors.terms, _found(vectors, options, _earlier_tree(job, options, vectors.reduction))
    # A reduction can put a few texts that share words in one place, where no cut parts them.
    if found.is_cut_short and not (options.reduce or options.dimensions) and len(found.problem.distinct) <= _FEW_TEXTS:
        unreduced = replace(vectors, reduction="none")
        if (again := _found(unreduced, options)).model.groups.max() > found.model.groups.max():
            vectors, found = unreduced, again
    problem, fit, model, prototypes = found.problem, found.fit, found.model, found.prototypes
    labels = model.clusters_of(prototypes)
    if not (k := int(labels.max()) + 1):
        steps = ["lower --min-size"] * (fit.chosen.get("min_size", 0) > 2) + ["raise --eps"] * ("eps" in fit.chosen)
        raise InputError(
            f"{options.method} found no cluster among {counted(len(labels), 'document')}: none has enough close"
            f" neighbours; {', '.join([*steps, 'or ' * bool(steps)])}use --method auto"
        )
    # Any clusters look tighter in fewer dimensions, so all methods are scored on the vectors before reduction.
    cosines, silhouettes = scores.fit_of_points(
        problem.points if vectors.reduction == "standard" else vectors.points, labels, k
    )
    held, spread = labels >= 0, terms.for_all_selected
    arrays = {
        "documents": terms.selection.rows,
        "clusters": spread(labels + 1, 0),
        "prototypes": spread(prototypes, -1),
        "typicality": spread(np.where(held, cosines, np.nan), np.nan),
    }
    if fit.rule.is_soft:
        arrays["weights"] = spread(model.weights(problem.points)[problem.originals], np.nan)
    write_arrays(job.out, ARRAYS, arrays)
    write_pickled(job.out, MODEL, model.state())
    keep_sample(job.out, terms, problem.points, labels)

    described = summary.described(terms, model, labels, cosines, silhouettes)
    if fit.cells is not None:
        described["grid"] = (fit.cells.max(axis=0) + 1).tolist()
        for cluster, cell in zip(model.groups.tolist(), (fit.cells + 1).tolist(), strict=True):
            if cluster >= 0:
                described["details"][cluster]["cell"] = cell
    agreement, table = summary.against_labels(terms.selection.corpus.truth, arrays["documents"], spread(labels, -1), k)
    intrinsic = {
        "silhouette": float(silhouettes[held].mean()) if k > 1 else None,
        "cohesion": float(cosines[held].mean()),
    }
    return {
        "clusters": k,
        "method": options.method,
        "reduction": vectors.reduction,
        "dimensions": problem.points.width,
        **fit.chosen,
        **terms.accounts(),
        "noise": int((~held).sum()),
        "unassigned": int((arrays["clusters"] == 0).sum()),
        "first_stage": fit.first_stage,
        "metrics": {"nmi": None, "purity": None, "adjusted_rand": None, **agreement, **intrinsic},
        "curve": [{"k": tried, "modularity": score} for tried, score in fit.curve.items()],
        **described,
        **table,
        "reading": terms.selection.corpus.facts["choices"],
        "warnings": [*vectors.warnings, *_warnings(options, fit, problem, labels)],
    }


def _found(vectors: Vectors, options: ClusterOptions, earlier: tuple[Encoder, Fit] | None = None) -> _Found:
    problem = _problem(vectors, options)
    encoder, fit = earlier or (None, None)
    if encoder is None:
        encoder = fit_encoder(vectors.reduction, problem, options.dimensions or REDUCTIONS[vectors.reduction])
    problem = replace(problem, points=encoder.applied(problem.points))
    fit = fit or lazy.load(f"tmcli.clustering.methods.{METHODS[options.method].location}")(problem)
    prototypes = fit.rule.nearest(problem.points)[problem.originals]
    fit = _with_groups(fit, problem, prototypes)
    model = ClusterModel(replace(vectors.space, encoder=encoder), fit.rule, _by_size(fit, prototypes), fit.tree)
    return _Found(problem, fit, model, prototypes)


def _problem(vectors: Vectors, options: ClusterOptions) -> Problem:
    height, width = parse_grid(options.grid) if options.grid else (None, None)
    problem = Problem(
        vectors.points,
        vectors.terms.originals,
        height * width if height and width else options.k,
        options.seed,
        euclidean=options.metric == "euclidean",
        linkage=options.linkage or "ward",
        eps=options.eps,
        min_size=options.min_size,
        grid_width=width,
    )
    if (problem.k or 1) > len(problem.distinct):
        raise InputError(
            f"{counted(problem.k or 1, 'cluster')} cannot be made of {counted(len(problem.distinct), 'distinct text')}"
            f" with something to go by; lower {'--grid' if options.grid else '-k'}"
        )
    return problem


def _earlier_tree(job: Job, options: ClusterOptions, reduction: str) -> tuple[Encoder, Fit] | None:
    """The tree of the version that is being replaced, if only the level of its cut is to change."""
    if job.previous is None or "taxonomy" not in job.previous.summary:
        return None
    origin, stage = job.previous.origin, STAGES["clusters"]
    before = stage.options_from(origin.options)
    if (
        origin.revision != stage.revision
        or job.previous.summary["reduction"] != reduction
        or asdict(replace(before, k=options.k)) != asdict(options)
        or {kind: given.hash for kind, given in origin.inputs.items()} != {k: a.hash for k, a in job.inputs.items()}
        or (options.method == "divisive" and max(before.k or 0, options.k or 0) > DIVISIVE_LEAVES)
    ):
        return None
    with suppress(DamagedArtifactError):
        model, first_stage = StoredClusters(job.previous).model, job.previous.summary["first_stage"]
        feedback.note(f"cutting the tree of {job.previous.ref} again, without refitting")
        return model.space.encoder, Fit(model.rule, tree=model.tree, first_stage=first_stage)
    return None


def _with_groups(fit: Fit, problem: Problem, prototypes: Ints) -> Fit:
    if (tree := fit.tree) is None:
        return fit
    sampled = prototypes[problem.sampled]
    curve = {} if problem.k else choosing.curve_of(problem.graph, lambda k: hierarchy.cut(tree, k)[sampled])
    return replace(fit, groups=hierarchy.cut(tree, problem.k or choosing.best_of(curve)), curve=curve)


def _by_size(fit: Fit, prototypes: Ints) -> Ints:
    """Each prototype's cluster, numbered from the largest. A cluster with no document is dropped."""
    groups = np.arange(len(fit.rule.biases)) if fit.groups is None else fit.groups
    of_points = groups[prototypes[prototypes >= 0]]
    sizes = np.bincount(of_points[of_points >= 0], minlength=groups.max() + 1)
    numbers = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.append(np.where((sizes > 0) & (numbers < MOST_CLUSTERS), numbers, -1), -1).astype(np.int32)[groups]


def _warnings(options: ClusterOptions, fit: Fit, problem: Problem, labels: Array) -> list[str]:
    warnings, sizes = [], np.bincount(labels[labels >= 0])
    if fit.first_stage:
        warnings.append(
            f"{options.method} compares every pair of texts, so it ran in two stages: it clustered a sample of"
            f" {fit.first_stage:,}, and each of the other {len(problem.distinct) - fit.first_stage:,} followed the"
            " nearest of those"
        )
    if problem.k and len(sizes) < problem.k:
        warnings.append(f"{problem.k - len(sizes)} of the {problem.k} clusters came out empty, and are left out")
    if len(sizes) == MOST_CLUSTERS and not problem.k:
        warnings.append(f"only the {MOST_CLUSTERS:,} largest clusters are kept; raise --min-size")
    if len(fit.curve) > 1 and max(fit.curve.values()) < choosing.CLEAR_MODULARITY:
        warnings.append(
            f"the documents form no clear groups (no k reaches a modularity of {choosing.CLEAR_MODULARITY}), so another"
            " --seed may give other clusters"
        )
    if len(sizes) > 2 and sizes[0] > 0.9 * len(labels):
        warnings.append(f"one cluster holds {sizes[0] / len(labels):.0%} of the documents; try another --method")
    return warnings
