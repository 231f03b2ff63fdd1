"""Internal validity indices, for many groupings in one pass over the distances."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import as_labels
from popviz.collection.ids import group_codes
from popviz.errors import InputError, check_choice
from popviz.runtime.jit import fast_kernel
from popviz.runtime.memory import require_memory
from popviz.runtime.threads import blas_threads_for, in_threads, spans
from popviz.stats.arguments import as_distances
from popviz.stats.declared import About, Declarations, require_function
from popviz.stats.distance import Distances

NEIGHBOURS = 10
_INFINITY_BITS = 0x7FF0000000000000

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Scan:
    """What one pass over the distances found. The last five are samples x groupings."""

    distances: Distances
    codes: Codes
    """Groupings x samples, from 0."""
    own_size: Floats
    widths: Floats
    inside: Floats
    """The sum of distances to the sample's own group."""
    stray: Floats
    later: Floats
    """The three results of `_later_pairs`."""


@dataclass(frozen=True)
class Index:
    """A way to score groups."""

    about: About
    function: Callable[[Scan], Floats]
    """Gives a value for each grouping."""


def _pbc(scan: Scan) -> Floats:
    distances, pairs_inside = scan.distances, (scan.own_size - 1).sum(axis=0) / 2
    excess = distances.condensed.mean() - scan.inside.sum(axis=0) / 2 / pairs_inside
    odds = pairs_inside / (len(distances.condensed) - pairs_inside)
    return np.asarray(excess * np.sqrt(odds) / (distances.spread or np.nan))


def _calinski_harabasz(scan: Scan) -> Floats:
    pairs, n, ks = scan.distances.condensed, len(scan.distances), scan.codes.max(axis=1) + 1
    total = len(pairs) * (pairs.mean() ** 2 + scan.distances.spread**2) / n
    within = (scan.later[0] / scan.own_size).sum(axis=0)
    return np.asarray((total - within) / (ks - 1) / (within / (n - ks)))


MODEL_SCORES = {
    "cross_entropy": About("Cross-entropy", lowest_is_best=True),
    "ln_p": About("ln P(D)"),
    "delta_k": About("Delta K"),
}
"""Scores that ancestry models give their own fits."""
INDICES = Declarations(
    {
        "silhouette": Index(
            About("Silhouette", "Rousseeuw 1987", "silhouette width", common_noun=True),
            lambda scan: scan.widths.mean(axis=0),
        ),
        "pbc": Index(About("PBC", "as in Odong et al. 2011", "point-biserial correlation"), _pbc),
        "calinski_harabasz": Index(
            About("Calinski-Harabasz", "as in Videla et al. 2021", "the Calinski-Harabasz index"),
            _calinski_harabasz,
        ),
        "dunn": Index(
            About("Dunn", "Dunn 1974", "the Dunn index"),
            lambda scan: scan.later[1].min(axis=0) / scan.later[2].max(axis=0),
        ),
        "connectivity": Index(
            About("Connectivity", "Handl et al. 2005", lowest_is_best=True, common_noun=True),
            lambda scan: scan.stray.sum(axis=0),
        ),
    },
    taken=tuple(MODEL_SCORES),
)


def about_index(name: str) -> About:
    """Of an index or a model's score; one that is not declared goes by its name."""
    return INDICES[name].about if name in INDICES else MODEL_SCORES.get(name, About(name))


def add_index(
    name: str,
    function: Callable[[Floats, Codes], float],
    *,
    title: str = "",
    citation: str = "",
    best: str = "highest",
) -> None:
    """Score all groups by an index of your own too, until Python exits.

    `function(distances, labels)` gets the square matrix and the groups 1..K as arrays, and returns
    a number. `best` is "highest" or "lowest".
    """
    require_function(function)
    check_choice("best", best, ("highest", "lowest"))

    def each(scan: Scan) -> Floats:
        square = np.asarray(scan.distances)
        square.flags.writeable = False
        values = [function(square, row + 1) if row.any() else np.nan for row in scan.codes]
        for value in values:
            if not isinstance(value, Real):
                got = type(value).__name__
                raise InputError(f"The index {name!r} must return one number, but gave {got}.")
        return np.array(values, float)

    INDICES.add(name, Index(About(title or name, citation, "", best == "lowest"), each))


def indices(distances: Distances | Any, labels: Any) -> pd.Series | pd.DataFrame:
    """Score a grouping: silhouette, pbc, calinski_harabasz, dunn, connectivity and any you added.

    Higher is better, except for connectivity. Samples with no label are left out. A DataFrame of
    labels, a column for each grouping, gives a DataFrame with a row for each.

    >>> round(indices([[0, 1, 5], [1, 0, 5], [5, 5, 0]], ["a", "a", "b"])["dunn"].item(), 1)
    5.0
    """
    labels, distances = as_labels(labels, distances), as_distances(distances)
    several = isinstance(labels, pd.DataFrame)
    columns = [column for _, column in labels.items()] if several else [labels]
    codes = np.array([group_codes(column, distances.ids)[0] for column in columns])
    if (codes < 0).any():
        labelled = np.flatnonzero((codes >= 0).all(axis=0))
        distances = distances.take(labelled)
        codes = np.array([pd.factorize(row)[0] for row in codes[:, labelled]])
    if codes.max(axis=1, initial=0).min() < 1:
        raise InputError("The indices compare groups, so the labels need at least 2 of them.")
    distances.require_defined("Scoring groups")
    scores, _ = score_groupings(distances, codes)
    return scores.set_axis(labels.columns) if several else scores.iloc[0].rename(None)


def score_groupings(distances: Distances, codes: Codes) -> tuple[pd.DataFrame, Floats]:
    """The indices, and each sample's silhouette, for groupings x samples codes from 0."""
    n = len(distances)
    codes = np.array([np.unique(row, return_inverse=True)[1] for row in codes])
    ks = codes.max(axis=1) + 1
    first_group = np.cumsum(ks) - ks
    groups = codes + first_group[:, None]  # numbered on from one grouping to the next
    require_memory(8 * n * ks.sum(), f"Scoring {ks.sum():,} groups", "Score fewer at a time.")
    member = np.zeros((n, ks.sum()))
    member[np.arange(n), groups] = 1
    sizes = member.sum(axis=0)

    def scan(span: slice) -> tuple[Floats, ...]:
        samples = np.arange(span.start, span.stop)
        rows, own = distances.rows(samples), groups[:, span].T
        sums = rows @ member
        means = sums / sizes
        np.put_along_axis(means, own, np.inf, axis=1)
        strays = groups[:, _neighbours(rows, samples)] != own.T[:, :, None]
        later = np.empty((3, len(samples), len(groups)))
        _later_pairs(rows, span.start, groups, later)
        return (
            np.take_along_axis(sums, own, axis=1),
            np.minimum.reduceat(means, first_group, axis=1),
            (strays @ (1 / np.arange(1, strays.shape[2] + 1))).T,
            *later,
        )

    with blas_threads_for(0):  # the blocks already take all cores
        parts = list(in_threads(scan, spans(n, 128), "Scoring groups"))
    inside, other, stray, *later = map(np.concatenate, zip(*parts, strict=True))
    own_size = sizes[groups.T]
    with np.errstate(divide="ignore", invalid="ignore"):
        own_mean = inside / (own_size - 1)
        widths = np.nan_to_num((other - own_mean) / np.maximum(other, own_mean))
        found = Scan(distances, codes, own_size, widths, inside, stray, np.array(later))
        return pd.DataFrame({name: one.function(found) for name, one in INDICES.items()}), widths.T


@fast_kernel
def _later_pairs(rows: Floats, first: int, groups: Codes, out: Floats) -> None:
    """For each row and grouping, over later samples: the sum of squared distances within the
    row's group, the least distance out of it and the greatest within it."""
    bits = out.view(np.int64)  # ordered as the distances are, and their extremes vectorise
    for row in range(len(rows)):
        later = rows[row, first + row + 1 :]
        later_bits = later.view(np.int64)
        for grouping in range(len(groups)):
            own, theirs = groups[grouping, first + row], groups[grouping, first + row + 1 :]
            squares, least, most = 0.0, _INFINITY_BITS, 0
            for j in range(len(later)):
                same = theirs[j] == own
                squares += same * later[j] * later[j]
                least = min(least, later_bits[j] * (not same) + _INFINITY_BITS * same)
                most = max(most, later_bits[j] * same)
            out[0, row, grouping] = squares
            bits[1, row, grouping], bits[2, row, grouping] = least, most


def _neighbours(rows: Floats, samples: Codes) -> Codes:
    """Each row's nearest other samples, nearest first; ties go to the earlier sample."""
    count = min(NEIGHBOURS, rows.shape[1] - 1)
    near = rows <= np.partition(rows, count, axis=1)[:, count, None]
    near[np.arange(len(rows)), samples] = False
    row, column = np.nonzero(near)
    ranked = column[np.lexsort((rows[row, column], row))]
    return ranked[np.searchsorted(row, np.arange(len(rows)))[:, None] + np.arange(count)]
