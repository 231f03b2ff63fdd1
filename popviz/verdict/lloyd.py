"""Quick k-means on a few axes, for the hundreds of groupings that support takes."""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import fast_kernel

_MOST_PASSES = 12


@fast_kernel
def lloyd(points: NDArray[np.float32], draws: NDArray[np.float64]) -> NDArray[np.int64]:
    """Groups 0..k - 1, none empty, for axes x samples `points`: the best of several starts.

    `draws` are uniform random numbers, starts x k x candidates, for greedy k-means++.
    """
    (n_axes, n), k = points.shape, draws.shape[1]
    squared, nearest = np.empty(n, np.float32), np.empty(n, np.float32)
    centres = np.empty((k, n_axes), np.float32)
    best, least = np.zeros(n, np.int64), np.inf
    for start in draws:
        seeds = _seeds(points, start, squared, nearest)
        for group in range(k):
            for axis in range(n_axes):
                centres[group, axis] = points[axis, seeds[group]]
        labels, cost = np.zeros(n, np.int64), np.inf
        for _ in range(_MOST_PASSES):
            nearest[:] = np.inf
            for group in range(k):
                _distances(points, centres[group], squared)
                for i in range(n):
                    labels[i] = group if squared[i] < nearest[i] else labels[i]
                    nearest[i] = min(squared[i], nearest[i])
            sizes = np.zeros(k)
            for i in range(n):
                sizes[labels[i]] += 1
            before, cost = cost, float(nearest.sum())
            if sizes.min() == 0:
                for group in range(k):
                    labels[seeds[group]] = group
                break
            if cost >= before:
                break
            centres[:] = 0
            for axis in range(n_axes):
                for i in range(n):
                    centres[labels[i], axis] += points[axis, i] / sizes[labels[i]]
        if cost < least:
            best, least = labels, cost
    return best


@fast_kernel
def _seeds(
    points: NDArray[np.float32],
    draws: NDArray[np.float64],
    squared: NDArray[np.float32],
    nearest: NDArray[np.float32],
) -> NDArray[np.int64]:
    """Different samples, far apart (Arthur and Vassilvitskii 2007). The last two are scratch."""
    n = len(squared)
    seeds, weights = np.zeros(len(draws), np.int64), np.ones(n)
    nearest[:] = np.inf
    for group in range(len(draws)):
        total, least = weights.sum(), np.inf
        for draw in draws[group]:
            tried, left = 0, draw * total
            for i in range(n):
                if weights[i] > 0 and left >= 0:
                    tried, left = i, left - weights[i]
            _distances(points, points[:, tried].copy(), squared)
            cost = 0.0
            for i in range(n):
                cost += min(squared[i], nearest[i])
            if cost < least:
                seeds[group], least = tried, cost
        _distances(points, points[:, seeds[group]].copy(), squared)
        weights[seeds[group]] = 0
        for i in range(n):
            nearest[i] = min(squared[i], nearest[i])
            weights[i] = nearest[i] + 1e-12 if weights[i] > 0 else 0
    return seeds


@fast_kernel
def _distances(
    points: NDArray[np.float32], centre: NDArray[np.float32], squared: NDArray[np.float32]
) -> None:
    squared[:] = 0
    for axis in range(len(points)):
        for i in range(len(squared)):
            squared[i] += (points[axis, i] - centre[axis]) ** 2
