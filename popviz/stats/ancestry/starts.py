"""First guesses at the groups, as a label from 0 for each sample."""

import numpy as np
from numpy.typing import NDArray

from popviz.stats.ancestry.relationship import Relationship, noise_edge
from popviz.stats.cluster.align import one_hot
from popviz.stats.cluster.kmeans import seeded_groups

Floats = NDArray[np.float64]

_POWER_STEPS = 30


def corner_start(points: Floats, k: int) -> NDArray[np.intp]:
    """Label by the nearest of the corners found by successive projection (Araújo et al. 2001)."""
    lifted = np.column_stack([points, np.full(len(points), np.abs(points).mean())])
    rest, corners = lifted.copy(), list[int]()
    for _ in range(k):
        lengths = np.einsum("ij,ij->i", rest, rest)
        lengths[corners] = -1
        corners.append(int(lengths.argmax()))
        corner = rest[corners[-1]]
        rest -= np.outer(rest @ corner, corner / max(corner @ corner, 1e-30))
    labels: NDArray[np.intp] = (lifted @ np.linalg.pinv(lifted[corners])).argmax(axis=1)
    labels[corners] = np.arange(k)
    return labels


def cluster_starts(points: Floats, k: int, rng: np.random.Generator) -> list[NDArray[np.int64]]:
    """The two tightest of the k-means++ starts, the tightest last."""

    def between_groups(labels: NDArray[np.int64]) -> float:
        sums = one_hot(labels + 1, k).T @ points
        return float(((sums**2).sum(axis=1) / np.bincount(labels, minlength=k)).sum())

    return sorted(seeded_groups(points, k, rng), key=between_groups)[-2:]


def split_start(samples: Relationship, k: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Find the groups on the clear axes, then split those whose own main axis stands out most.

    A small group that is lost in the noise of the whole collection shows beside its neighbour.
    """
    labels = cluster_starts(samples.coordinates[:, : samples.n_clear], samples.n_clear + 1, rng)[-1]
    for new in range(samples.n_clear + 1, k):
        sizes, values = np.bincount(labels, minlength=new), np.empty(new)
        axes = rng.standard_normal((len(labels), new), np.float32)
        for each in range(new):
            own = labels == each
            values[each], axes[own, each] = _main_axis(
                samples.gram[np.ix_(own, own)], axes[own, each]
            )
        edges = noise_edge(sizes, samples.noise, samples.scatter) + 1e-30
        group = np.where(sizes > 1, (values - samples.gram[0, 0]) / edges, -np.inf).argmax()
        inside = np.flatnonzero(labels == group)
        inside = inside[axes[inside, group].argsort()]
        below = np.arange(1, len(inside))
        between = axes[inside[:-1], group].cumsum() ** 2 / (below * below[::-1])
        labels[inside[: between.argmax() + 1]] = new
    return labels


def _main_axis(
    gram: NDArray[np.float32], axis: NDArray[np.float32]
) -> tuple[float, NDArray[np.float32]]:
    """Roughly the top eigenvalue and vector of the centred `gram`, by power steps from `axis`."""
    for step in range(_POWER_STEPS + 1):
        axis = gram @ axis if step else axis
        axis -= axis.mean()
        value = float(np.linalg.norm(axis)) + 1e-30
        axis /= value
    return value, axis
