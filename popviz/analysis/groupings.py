"""The groups of every method and K, numbered and coloured alike, with their scores."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.stats.ancestry.results import AncestryRuns
from popviz.stats.cluster.align import Slots, colour_slots, group_order, one_hot
from popviz.stats.cluster.indices import MODEL_SCORES, score_groupings
from popviz.stats.cluster.outside import UNASSIGNED, Groups
from popviz.stats.distance import Distances
from popviz.stats.methods import by_preference

Labels = Mapping[str, Mapping[int, NDArray[np.int64]]]
"""For each method and K, each sample's group, 1..K."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """One method's groups at one K."""

    labels: NDArray[np.int64]
    """1..K for each sample."""
    colours: Slots
    """For each label, its place in the palette; -1 for the unassigned."""
    silhouettes: NDArray[np.float64]
    names: tuple[str, ...] = ()
    """For each label the name that it came with, or ""; empty if none has one."""


def ancestry_groups(runs: AncestryRuns) -> dict[int, Groups]:
    """The group of each sample's largest share, for each K from 2."""
    return {k: Groups(runs[k].labels.to_numpy(np.int64)) for k in runs.ks if k > 1}


def align_and_score(
    found: Mapping[str, Mapping[int, Groups | Grouping]],
    ancestry: Mapping[str, AncestryRuns],
    distances: Distances,
    anchor: int,
) -> tuple[dict[str, dict[int, Grouping]], dict[str, AncestryRuns], pd.DataFrame]:
    """Renumber groups and ancestry columns so that methods agree, best at K = `anchor`."""
    labels = labels_of(found)
    keys = [(method, k) for method in labels for k in sorted(labels[method])]
    slots = colour_slots(
        {m: {k: one_hot(labels[m][k], k) for k in labels[m]} for m in by_preference(labels)}, anchor
    )
    orders = {(method, k): group_order(slots[method][k]) for method, k in keys}
    codes = np.array([np.argsort(orders[m, k])[labels[m][k] - 1] for m, k in keys])
    scores, silhouettes = score_groupings(distances, codes)

    groupings: dict[str, dict[int, Grouping]] = {method: {} for method in labels}
    for row, (method, k) in enumerate(keys):
        order, given = orders[method, k], found[method][k].names
        names = tuple((*given, *[""] * k)[i] for i in order) if any(given) else ()
        colours, scored = slots[method][k][order], codes[row]
        if UNASSIGNED in names:  # they are no group, so the rest are scored without them
            colours[names.index(UNASSIGNED)] = -1
            kept = np.flatnonzero(scored != names.index(UNASSIGNED))
            scored, silhouettes[row] = scored[kept], 0
            if len(set(scored)) > 1:
                values, widths = score_groupings(distances.take(kept), scored[None])
                scores.loc[row], silhouettes[row, kept] = values.iloc[0], widths[0]
        if len(set(scored)) < 2:
            scores.loc[row] = np.nan
        groupings[method][k] = Grouping(codes[row] + 1, colours, silhouettes[row], names)

    scores = pd.DataFrame(keys, columns=["method", "k"]).join(scores)
    if ancestry:
        fitted = pd.concat({m: runs.scores.filter([*MODEL_SCORES]) for m, runs in ancestry.items()})
        scores = scores.join(fitted, on=["method", "k"])
    renumbered = {
        m: _reordered(runs, {k: orders[m, k] for k in labels[m]}) for m, runs in ancestry.items()
    }
    return groupings, renumbered, scores


def unassigned_note(method: str, by_k: Mapping[int, Groups]) -> list[str]:
    """A sentence on the samples that a method left out, if there are any."""
    counts = [
        (one.labels == len(one.names)).sum() for one in by_k.values() if UNASSIGNED in one.names
    ]
    if not counts:
        return []
    return [
        f"In {method}, {'up to ' * (len(by_k) > 1)}{max(counts):,} of the samples have no group. "
        f'They are shown as "{UNASSIGNED}", which counts towards K but not towards the scores.'
    ]


def _reordered(runs: AncestryRuns, orders: Mapping[int, NDArray[np.intp]]) -> AncestryRuns:
    fits = (
        replace(fit, q=fit.q.iloc[:, orders.get(fit.k, [0])].set_axis(fit.q.columns, axis=1))
        for fit in runs.fits
    )
    return replace(runs, fits=tuple(fits))


def labels_of(groupings: Mapping[str, Mapping[int, Groups | Grouping]]) -> Labels:
    """Just the labels."""
    return {m: {k: one.labels for k, one in by_k.items()} for m, by_k in groupings.items()}
