"""The fewest samples to leave out so that every remaining pair has a distance."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from popviz.stats.distance import Distances

_EXACT_PAIRS = 20_000


def fewest_to_set_aside(distances: Distances, typed: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A minimum vertex cover of the undefined pairs, preferring samples with few `typed` loci.

    Solved as an integer programme. Beyond 20,000 such pairs, the samples in the most of them go
    first, until that many are left.
    """
    n = len(distances)
    undefined = np.isnan(np.asarray(distances, dtype=np.float32))
    degree, aside = undefined.sum(axis=1), np.zeros(n, bool)
    while degree.sum() > 2 * _EXACT_PAIRS:
        worst = degree.argmax()
        degree -= undefined[worst]
        aside[worst], degree[worst] = True, 0
        undefined[worst] = undefined[:, worst] = False
    pairs = np.argwhere(np.triu(undefined))
    if not len(pairs):
        return aside
    involved, ends = np.unique(pairs.ravel(), return_inverse=True)
    covers = sparse.csr_array((np.ones(len(ends)), (np.arange(len(ends)) // 2, ends)))
    solution = optimize.milp(
        1 + typed[involved] / (typed[involved].sum() + 1),
        constraints=optimize.LinearConstraint(covers, lb=1),
        integrality=np.ones(len(involved), int),
        bounds=optimize.Bounds(0, 1),
        options={"node_limit": 200},
    )
    aside[involved[np.asarray(solution.x) > 0.5]] = True
    return aside
