"""Agglomerative clustering that breaks ties as R's `agnes` does.

Marker distances tie all the time, and the choice among tied merges can move the agglomerative
coefficient by 0.06. SciPy's `linkage` chooses differently from the program behind the published
figures, so the merging is done here; without ties the two give the same tree.
"""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import kernel
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.stats.distance import Distances


def agglomerate(distances: Distances, ward: bool) -> NDArray[np.float64]:
    """Merge the closest two clusters, the last such pair in sample order, until one is left.

    Returns the merges in SciPy's form. Without `ward`, clusters are compared by mean distance.
    """
    n = len(distances)
    between = distances.condensed**2 if ward else distances.condensed.copy()
    sizes, nodes = np.ones(n), np.arange(n)
    nearest, bound = np.full(n, -1), np.append(np.zeros(n - 1), np.inf)
    linkage = np.empty((n - 1, 4))
    state = (between, distances.row_starts, np.arange(n), sizes, nodes, nearest, bound, linkage)
    for steps in progress(spans(n - 1, 256), "Building the tree"):
        _merge(*state, ward, steps.start, steps.stop)
    heights = np.sqrt(linkage[:, 2]) if ward else linkage[:, 2]
    linkage[:, 2] = np.maximum.accumulate(heights)  # rounding may lower a tied height
    return linkage


@kernel
def _last_minimum(values: NDArray[np.float64]) -> int:
    bits = values.view(np.int64)  # ordered as the values are, and a vectorised minimum
    least, place = bits[0], len(bits) - 1
    for i in range(len(bits)):
        least = min(least, bits[i])
    while bits[place] != least:
        place -= 1
    return place


@kernel
def _merge(
    between: NDArray[np.float64],
    row_starts: NDArray[np.int64],
    alive: NDArray[np.int64],
    sizes: NDArray[np.float64],
    nodes: NDArray[np.int64],
    nearest: NDArray[np.int64],
    bound: NDArray[np.float64],
    linkage: NDArray[np.float64],
    ward: bool,
    first: int,
    last: int,
) -> None:
    """A cluster lives in the row of its first sample, and remembers its nearest later row.

    Merging never brings clusters closer, so a stale `bound` (`nearest` is -1) is a lower bound,
    and the row is searched again only when that bound is the smallest (Müllner 2011).
    """
    n = len(sizes)
    for step in range(first, last):
        a = _last_minimum(bound)
        while nearest[a] < 0:
            later = between[row_starts[a] + a + 1 : row_starts[a] + n]
            place = _last_minimum(later)
            nearest[a], bound[a] = a + 1 + place, later[place]
            a = _last_minimum(bound)

        b, height = nearest[a], bound[a]
        size_a, size_b = sizes[a], sizes[b]
        size, kept = size_a + size_b, 0
        linkage[step, 0], linkage[step, 1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
        linkage[step, 2], linkage[step, 3] = height, size
        between[row_starts[a] + b] = bound[b] = np.inf
        for place in range(n - step):
            row = alive[kept] = alive[place]
            kept += row != b
            if row in (a, b):
                continue
            to_a = row_starts[min(row, a)] + max(row, a)
            to_b = row_starts[min(row, b)] + max(row, b)
            from_a, from_b, other = between[to_a], between[to_b], sizes[row]
            if ward:
                joined = (size_a + other) * from_a + (size_b + other) * from_b - other * height
                between[to_a] = joined / (size + other)
            else:
                between[to_a] = size_a / size * from_a + size_b / size * from_b
            between[to_b] = np.inf
            if nearest[row] == a or nearest[row] == b:
                nearest[row] = -1
        sizes[a], nodes[a], nearest[a] = size, n + step, -1
