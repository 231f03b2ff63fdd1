"""The search for neighbours, in time that grows about as the number of pairs.

Joining a pair changes the other pairs' scores very little, so each row of the matrix keeps a lower
bound on its best score and is read only when that could win (after Clausen 2023). The bounds allow
for the largest change there was, so the tree is that of the full search.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import kernel
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans

Floats = NDArray[np.float64]


def join_neighbours(condensed: Floats, row_starts: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """The joins in SciPy's form, without heights or sizes, and the length above each node."""
    n, between = len(row_starts), condensed.copy()
    sums, nodes = _row_sums(between, row_starts), np.arange(n)
    linkage, lengths = np.zeros((n - 1, 4)), np.zeros(2 * n - 1)
    state = (between, row_starts, sums, sums / max(n - 2, 1), np.full(n, -np.inf), nodes)
    for steps in progress(spans(n - 2, 1024), "Joining neighbours"):
        _join(*state, linkage, lengths, steps.start, steps.stop)
    linkage[-1, :2], lengths[nodes[-2:]] = nodes[-2:], between[-1] / 2
    return linkage, lengths


@kernel
def _row_sums(between: Floats, row_starts: NDArray[np.int64]) -> Floats:
    n = len(row_starts)
    sums = np.zeros(n)
    for i in range(n - 1):
        row, later = between[row_starts[i] + i + 1 : row_starts[i] + n], sums[i + 1 :]
        total = 0.0
        for j in range(len(row)):
            total += row[j]
            later[j] += row[j]
        sums[i] += total
    return sums


@kernel
def _least_difference(a: Floats, b: Floats) -> float:
    """The minimum of a - b, taken over integers in the same order, which vectorises."""
    least = magnitude = 0x7FFFFFFFFFFFFFFF
    for i in range(len(a)):
        bits: Any = np.float64(a[i] - b[i]).view(np.int64)
        least = min(least, bits ^ (bits >> 63) & magnitude)
    return np.int64(least ^ (least >> 63) & magnitude).view(np.float64)


@kernel
def _join(
    between: Floats,
    starts: NDArray[np.int64],
    sums: Floats,
    remote: Floats,
    bound: Floats,
    nodes: NDArray[np.int64],
    linkage: Floats,
    lengths: Floats,
    first: int,
    last: int,
) -> None:
    """The rows from `step` on are alive. A join takes the later row, and row `step` the earlier.

    A pair scores its distance less the `remote` of both; `bound[i]` is at most the least
    `between[i, j] - remote[j]` of any later j.
    """
    n = len(starts)
    for step in range(first, last):
        a, likely, best, lowest = step, step, np.inf, np.inf
        for i in range(step, n - 1):
            if bound[i] - remote[i] < lowest:
                likely, lowest = i, bound[i] - remote[i]
        for turn in range(step - 1, n - 1):
            i = likely if turn < step else turn
            if bound[i] - remote[i] < best:
                row = between[starts[i] + i + 1 : starts[i] + n]
                bound[i] = _least_difference(row, remote[i + 1 :])
                if bound[i] - remote[i] < best:
                    a, best = i, bound[i] - remote[i]
        b = a + 1
        while b < n - 1 and between[starts[a] + b] - remote[b] != bound[a]:
            b += 1

        apart = between[starts[a] + b]
        linkage[step, 0], linkage[step, 1] = nodes[a], nodes[b]
        lengths[nodes[a]] = (apart + remote[a] - remote[b]) / 2
        lengths[nodes[b]] = (apart - remote[a] + remote[b]) / 2
        share = 1 / max(n - step - 3, 1)
        new_sum = (sums[a] + sums[b] - (n - step) * apart) / 2
        drift, new_remote = -np.inf, new_sum * share
        for i in range(step, n):
            if i != a and i != b:
                to_a = between[starts[min(i, a)] + max(i, a)]
                place = starts[min(i, b)] + max(i, b)
                joined = (to_a + between[place] - apart) / 2
                between[place] = joined
                sums[i] -= joined + apart
                drift = max(drift, sums[i] * share - remote[i])
                remote[i] = sums[i] * share
        sums[b], remote[b], nodes[b] = new_sum, new_remote, n + step
        sums[a], remote[a], nodes[a] = sums[step], remote[step], nodes[step]
        for i in range(step + 1, n):
            bound[i] -= drift
            if i < b:
                bound[i] = min(bound[i], between[starts[i] + b] - new_remote)
            if a != step and a != i:
                moved = between[starts[min(i, a)] + max(i, a)] = between[starts[step] + i]
                if i < a:
                    bound[i] = min(bound[i], moved - remote[a])
        bound[a] = bound[b] = -np.inf
