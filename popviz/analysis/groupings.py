"""The groups of every method and K, numbered and coloured alike, with their scores."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.stats.ancestry.results import AncestryRuns
from popviz.stats.cluster.align import Slots, colour_slots, group_order, one_hot
from popviz.stats.cluster.indices import score_groupings
from popviz.stats.distance import Distances

Labels = Mapping[str, Mapping[int, NDArray[np.int64]]]
"""For each method and K, each sample's group, 1..K."""

_BEST_REFERENCE_FIRST = ("ward", "kmeans", "admixture", "upgma")
_MODEL_SCORES = ["cross_entropy", "ln_p", "delta_k"]


@dataclass(frozen=True, eq=False)
class Grouping:
    """One method's groups at one K."""

    labels: NDArray[np.int64]
    """1..K for each sample."""
    colours: Slots
    """For each label, its place in the palette."""
    silhouettes: NDArray[np.float64]


def ancestry_labels(runs: AncestryRuns) -> dict[int, NDArray[np.int64]]:
    """The group of each sample's largest share, for each K from 2."""
    return {k: runs[k].labels.to_numpy(np.int64) for k in runs.ks if k > 1}


def align_and_score(
    labels: Labels, ancestry: Mapping[str, AncestryRuns], distances: Distances, anchor: int
) -> tuple[dict[str, dict[int, Grouping]], dict[str, AncestryRuns], pd.DataFrame]:
    """Renumber groups and ancestry columns so that methods agree, best at K = `anchor`."""
    keys = [(method, k) for method in labels for k in sorted(labels[method])]
    methods = dict.fromkeys([*(m for m in _BEST_REFERENCE_FIRST if m in labels), *labels])
    slots = colour_slots(
        {m: {k: one_hot(labels[m][k], k) for k in labels[m]} for m in methods}, anchor
    )
    orders = {(method, k): group_order(slots[method][k]) for method, k in keys}
    codes = np.array([np.argsort(orders[m, k])[labels[m][k] - 1] for m, k in keys])

    scores, silhouettes = score_groupings(distances, codes)
    scores.loc[codes.min(axis=1) == codes.max(axis=1)] = np.nan
    scores = pd.DataFrame(keys, columns=["method", "k"]).join(scores)
    if ancestry:
        fitted = pd.concat({m: runs.scores.filter(_MODEL_SCORES) for m, runs in ancestry.items()})
        scores = scores.join(fitted, on=["method", "k"])

    groupings: dict[str, dict[int, Grouping]] = {method: {} for method in labels}
    for (method, k), row, widths in zip(keys, codes, silhouettes, strict=True):
        groupings[method][k] = Grouping(row + 1, slots[method][k][orders[method, k]], widths)
    renumbered = {
        m: _reordered(runs, {k: orders[m, k] for k in labels[m]}) for m, runs in ancestry.items()
    }
    return groupings, renumbered, scores


def _reordered(runs: AncestryRuns, orders: Mapping[int, NDArray[np.intp]]) -> AncestryRuns:
    fits = (
        replace(fit, q=fit.q.iloc[:, orders.get(fit.k, [0])].set_axis(fit.q.columns, axis=1))
        for fit in runs.fits
    )
    return replace(runs, fits=tuple(fits))


def labels_of(groupings: Mapping[str, Mapping[int, Grouping]]) -> Labels:
    """Just the labels."""
    return {m: {k: one.labels for k, one in by_k.items()} for m, by_k in groupings.items()}
