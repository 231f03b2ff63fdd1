"""Run the methods."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.analysis.groupings import align_and_score, ancestry_labels, labels_of
from popviz.analysis.methods_text import software_versions
from popviz.analysis.result import Analysis, Settings
from popviz.analysis.set_aside import fewest_to_set_aside
from popviz.collection import Collection, as_collection
from popviz.errors import InputError, check_choice, name_some
from popviz.runtime.memory import require_memory
from popviz.stats.ancestry import snmf_runs
from popviz.stats.cluster.counts import group_counts
from popviz.stats.cluster.kmeans import AXES, kmeans_labels
from popviz.stats.cluster.tree import Tree, TreeMethod, tree
from popviz.stats.distance import Distances, Metric, distance
from popviz.stats.distance.geometry import Geometry
from popviz.stats.ordination import pcoa
from popviz.verdict import choose_k, judge

TREES: tuple[TreeMethod, ...] = ("upgma", "ward")
METHODS = (*TREES, "kmeans", "admixture")


def analyze(
    collection: Collection,
    k: int | Iterable[int] = range(2, 16),
    *,
    methods: str | Iterable[str] | None = None,
    metric: Metric = "shared_alleles",
    seed: int = 0,
) -> Analysis:
    """Find the groups in a collection, with every method at every K, and score them.

    Parameters
    ----------
    k
        The numbers of groups to try. Those the collection is too small for are left out.
    methods
        Any of "upgma", "ward", "kmeans" and "admixture" (sNMF ancestry); by default, all.
    metric
        The distance behind the trees, the indices and the PCoA; see `popviz.distance`.

    Where some pairs of samples share no typed locus, as few samples as possible are set aside;
    the result names them.
    """
    collection = as_collection(collection)
    chosen = _chosen(methods, collection)
    settings = Settings(tuple(group_counts(k)), chosen, metric, seed)
    n = len(collection)
    require_memory(24 * n * n, f"Analysing {n:,} samples", "Work on a subset, or a larger machine.")
    collection, distances, aside = _comparable(collection, metric)
    notes = []
    if aside:
        notes.append(
            f"Set aside {len(aside):,} of {n:,} samples that share no typed locus with some "
            f"other sample: {name_some(aside)} (all are in set_aside)."
        )
    ks = _possible(settings.k, distances, notes)

    trees: dict[str, Tree] = {name: tree(distances, name) for name in TREES if name in chosen}
    labels = {name: _by_k(one.cuts(ks)) for name, one in trees.items()}
    for name, one in trees.items():
        if tied := [k for k in ks if one.is_tied(k)]:
            notes.append(f"The {name} tree has equally good other cuts at K = {name_some(tied)}.")
    ordination = pcoa(distances)

    ancestry = {"admixture": snmf_runs(collection, [1, *ks], seed)} if "admixture" in chosen else {}

    geometry = Geometry.of(distance(collection, "euclidean"), AXES)
    if "kmeans" in chosen:
        labels["kmeans"] = _by_k(kmeans_labels(geometry, collection.ids, ks, seed))
    for name, runs in ancestry.items():
        labels[name] = ancestry_labels(runs)
        notes += runs.notes

    choice = choose_k(collection, geometry, labels, seed=seed)
    groupings, ancestry, scores = align_and_score(labels, ancestry, distances, choice.k)
    return Analysis(
        collection=collection,
        settings=settings,
        distances=distances,
        trees=trees,
        ordination=ordination,
        groupings=groupings,
        scores=scores,
        verdict=judge(choice, labels_of(groupings), scores),
        ancestry=ancestry,
        software=software_versions(),
        set_aside=aside,
        notes=tuple(notes),
    )


def _chosen(methods: str | Iterable[str] | None, collection: Collection) -> tuple[str, ...]:
    offered = [name for name in METHODS if name != "admixture" or collection.kind != "distances"]
    names = offered if methods is None else [methods] if isinstance(methods, str) else [*methods]
    for name in names or [""]:
        check_choice("methods", name, offered)
    return tuple(name for name in METHODS if name in names)


def _comparable(
    collection: Collection, metric: Metric
) -> tuple[Collection, Distances, tuple[str, ...]]:
    """The samples whose distances are all defined, those distances, and the ids left out."""
    distances = distance(collection, metric)
    if not np.isnan(distances.condensed.sum()):
        return collection, distances, ()
    aside = fewest_to_set_aside(distances, collection.genotypes.typed_per_sample)
    kept = collection.subset(collection.ids[~aside])
    return kept, distances.take(np.flatnonzero(~aside)), tuple(collection.ids[aside])


def _possible(asked: tuple[int, ...], distances: Distances, notes: list[str]) -> list[int]:
    """The K that leave some group with two samples and split no identical genotypes."""
    distinct = distances.count_distinct()
    most = min(distinct, len(distances) - 1)
    size = f"{len(distances):,} comparable samples with {distinct:,} distinct genotypes"
    ks = [k for k in asked if 2 <= k <= most]
    if asked == (1,):
        raise InputError("Give a k of 2 or more. The verdict says so when 1 fits better.")
    if not ks:
        remedy = f"Choose k from 2 to {most}." if most > 1 else "There is nothing to group."
        raise InputError(f"Cannot make k={asked[0]} groups from {size}. {remedy}")
    if asked[-1] > most:
        notes.append(f"K stops at {ks[-1]}: there are only {size}.")
    return ks


def _by_k(labels: pd.DataFrame) -> dict[int, NDArray[np.int64]]:
    return dict(zip(map(int, labels.columns), labels.to_numpy().T, strict=True))
