"""Run the methods."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np

from popviz.analysis.groupings import align_and_score, ancestry_groups, labels_of, unassigned_note
from popviz.analysis.methods_text import software_versions
from popviz.analysis.result import Analysis, Settings
from popviz.analysis.set_aside import fewest_to_set_aside
from popviz.collection import Collection, CollectionLike, as_collection
from popviz.errors import InputError, check_choice, check_seed, name_some
from popviz.runtime.memory import require_memory
from popviz.stats.ancestry.results import AncestryRuns
from popviz.stats.cluster.counts import group_counts
from popviz.stats.cluster.indices import INDICES
from popviz.stats.cluster.outside import UNASSIGNED, Groups, Inputs, adapt, name_of
from popviz.stats.cluster.tree import Tree
from popviz.stats.declared import About, Kind
from popviz.stats.distance import METRICS, Distances, distance
from popviz.stats.methods import METHODS, Method, check_free, is_free
from popviz.stats.ordination import pcoa
from popviz.verdict import choose_k, judge


def analyze(
    collection: CollectionLike,
    k: int | Iterable[int] = range(2, 16),
    *,
    methods: Any = None,
    metric: str = "shared_alleles",
    seed: int = 0,
) -> Analysis:
    """Find the groups in a collection, with every method at every K, and score them.

    Parameters
    ----------
    k
        The numbers of groups to try. Those the collection is too small for are left out.
    methods
        Any of "upgma", "ward", "kmeans" and "admixture" (sNMF ancestry); by default, all.
        Also a scikit-learn clusterer, or a function `f(points, k)` that returns a label for each
        sample; a pair `(name, method)` names one. See the manual's page on extending.
    metric
        The distance behind the trees, the indices and the PCoA; see `popviz.distance`.

    Where some pairs of samples share no typed locus, as few samples as possible are set aside;
    the result names them.
    """
    collection = as_collection(collection)
    chosen = _chosen(methods, collection)
    settings = Settings(tuple(group_counts(k)), tuple(chosen), metric, int(check_seed(seed)))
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

    ordination = pcoa(distances)
    inputs = Inputs(collection, distances, ks, settings.seed)
    trees: dict[str, Tree] = {}
    ancestry: dict[str, AncestryRuns] = {}
    found: dict[str, dict[int, Groups]] = {}
    for name, method in chosen.items():
        result = method.function(inputs)
        if isinstance(result, Tree):
            trees[name], cuts = result, result.cuts(ks)
            found[name] = {k: Groups(cuts[k].to_numpy()) for k in ks}
            if tied := name_some([k for k in ks if result.is_tied(k)]):
                notes.append(f"The {name} tree has equally good other cuts at K = {tied}.")
        elif isinstance(result, AncestryRuns):
            ancestry[name], found[name] = result, ancestry_groups(result)
            notes += result.notes
        else:
            found[name] = result
            notes += unassigned_note(name, result)

    rivals = _rivals(found, ks)
    choice = choose_k(
        collection, inputs.geometry, labels_of({m: found[m] for m in rivals}), seed=settings.seed
    )
    groupings, ancestry, scores = align_and_score(found, ancestry, distances, choice.k)
    described: dict[tuple[Kind, str], About] = {("metric", metric): METRICS[metric].about}
    described |= {("method", name): one.about for name, one in chosen.items()}
    described |= {("index", name): one.about for name, one in INDICES.items()}
    return Analysis(
        collection=collection,
        settings=settings,
        distances=distances,
        trees=trees,
        ordination=ordination,
        groupings=groupings,
        scores=scores,
        verdict=judge(choice, labels_of({m: groupings[m] for m in rivals}), scores),
        ancestry=ancestry,
        software=software_versions(),
        set_aside=aside,
        notes=tuple(notes),
        described=described,
        own_methods={name: one for name, one in chosen.items() if name not in METHODS},
    )


def _chosen(methods: Any, collection: Collection) -> dict[str, Method]:
    """Declared methods in their own order, then the caller's."""
    typed = collection.kind != "distances"
    offered = {name: one for name, one in METHODS.items() if typed or not one.needs_genotypes}
    if methods is None:
        return offered
    if isinstance(methods, Mapping):
        methods = methods.items()
    given = (
        [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else [*methods]
    )
    names, own = [], dict[str, Method]()
    for one in given or [""]:
        if isinstance(one, str):
            check_choice("methods", one, offered)
            names.append(one)
            continue
        if isinstance(one, tuple) and len(one) == 2:
            name, one = one
            check_free(name, own)
        else:
            base = name_of(one)
            numbered = (f"{base}_{i}" if i > 1 else base for i in count(1))
            name = next(name for name in numbered if is_free(name, own))
        if not isinstance(one, Method):
            kind = "clusterer" if hasattr(one, "fit_predict") else "function"
            one = Method(About(name, phrase=f"the user-supplied {kind} {name}"), adapt(one, name))
        own[name] = one
    return {name: one for name, one in offered.items() if name in names} | own


def _rivals(found: Mapping[str, Mapping[int, Groups]], ks: list[int]) -> list[str]:
    """The methods that the verdict may advise: if any do, those that place all samples at all K."""
    whole = [
        name
        for name, by_k in found.items()
        if all(k in by_k and UNASSIGNED not in by_k[k].names for k in ks)
    ]
    return whole or list(found)


def _comparable(
    collection: Collection, metric: str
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
