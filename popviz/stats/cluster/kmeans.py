"""K-means on the Gram matrix, so that its cost does not depend on the number of markers."""

from collections.abc import Iterable
from typing import overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import CollectionLike
from popviz.errors import InputError, check_seed
from popviz.runtime.threads import in_threads
from popviz.stats.cluster.counts import group_counts
from popviz.stats.cluster.hartigan import improve
from popviz.stats.distance import distance
from popviz.stats.distance.geometry import Geometry

STARTS = 10
AXES = 20
"""Starting groups are drawn on at most this many principal axes."""


@overload
def kmeans(collection: CollectionLike, k: int, *, seed: int = 0) -> pd.Series: ...
@overload
def kmeans(collection: CollectionLike, k: Iterable[int], *, seed: int = 0) -> pd.DataFrame: ...
def kmeans(
    collection: CollectionLike, k: int | Iterable[int], *, seed: int = 0
) -> pd.Series | pd.DataFrame:
    """Divide the samples into k groups with the least sum of squares within groups.

    Works on the "euclidean" distance, so missing calls are left out pair by pair. Returns labels
    1..k, largest group first; a range of k gives a DataFrame with a column for each.

    >>> import popviz as pv
    >>> pv.kmeans(pv.Collection.from_dosages([[0, 0], [0, 1], [2, 2]]), k=2).tolist()
    [1, 1, 2]
    """
    distances = distance(collection, "euclidean")
    ks = group_counts(k, len(distances))
    distances.require_defined("K-means")
    if ks[-1] > (distinct := distances.count_distinct()):
        raise InputError(
            f"Cannot make k={ks[-1]} groups: there are only {distinct} distinct genotypes. Lower k."
        )
    labels = kmeans_labels(Geometry.of(distances, AXES), distances.ids, ks, check_seed(seed))
    return labels if isinstance(k, Iterable) else labels[ks[0]].rename("group")


def kmeans_labels(geometry: Geometry, ids: pd.Index, ks: list[int], seed: int) -> pd.DataFrame:
    """The best of several starts for each K. No K's result depends on which others are asked."""

    def solve(k: int) -> NDArray[np.int64]:
        points = geometry.coordinates[:, : min(k, AXES)]
        starts = seeded_groups(points, k, np.random.default_rng([seed, k]))
        best = starts[np.argmax([improve(geometry.gram, labels, k) for labels in starts])]
        by_size = np.argsort(-np.bincount(best, minlength=k), kind="stable")
        return np.argsort(by_size)[best] + 1

    columns = dict(zip(ks, in_threads(solve, ks, "K-means"), strict=True))
    return pd.DataFrame(columns, index=ids).rename_axis(columns="k")


def seeded_groups(
    points: NDArray[np.float64], k: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Starts x samples labels, by greedy k-means++ (Arthur and Vassilvitskii 2007)."""
    n, each = len(points), np.arange(STARTS)
    norms = (points**2).sum(axis=1)
    labels = np.zeros((STARTS, n), np.int64)
    nearest = np.full((STARTS, n), np.inf)
    free = np.ones((STARTS, n), bool)
    for group in range(k):
        weights = np.cumsum((nearest + 1e-12) * free if group else free, axis=1)
        draws = rng.random((STARTS, 2 + int(np.log(k)) if group else 1)) * weights[:, -1:]
        tried = (weights[:, None, :] <= draws[:, :, None]).sum(axis=2)
        squared = (norms[tried][:, :, None] + norms - 2 * points[tried] @ points.T).clip(0)
        best = np.minimum(squared, nearest[:, None]).sum(axis=2).argmin(axis=1)
        centres, squared = tried[each, best], squared[each, best]
        labels[(squared < nearest) & free] = group
        labels[each, centres], free[each, centres] = group, False
        nearest = np.minimum(nearest, squared)
    return labels
