"""Hartigan's k-means step, which needs only inner products between samples."""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import kernel

_MOST_PASSES = 200


@kernel
def improve(gram: NDArray[np.float32], labels: NDArray[np.int64], k: int) -> float:
    """Move single samples, in place, while that lowers the sum of squares within groups.

    Groups are 0..k - 1 and none may be empty. Returns the sum of squares between groups.
    With many markers this escapes the poor optima where Lloyd's algorithm stops.
    """
    n = len(labels)
    products = np.zeros((k, n))  # of each group's sum with each sample
    sizes, norms = np.zeros(k), np.zeros(k)  # norms: of each group's sum, squared
    tolerance = 0.0
    for i in range(n):
        sizes[labels[i]] += 1
        tolerance += 1e-6 * gram[i, i] / n
        sums, row = products[labels[i]], gram[i]
        for j in range(n):
            sums[j] += row[j]
    for i in range(n):
        norms[labels[i]] += products[labels[i], i]

    for _ in range(_MOST_PASSES):
        moved = False
        for i in range(n):
            own, row = labels[i], gram[i]
            if sizes[own] == 1:
                continue
            without = norms[own] - 2 * products[own, i] + row[i]
            best, most = own, norms[own] / sizes[own] - without / (sizes[own] - 1) + tolerance
            for group in range(k):
                joined = norms[group] + 2 * products[group, i] + row[i]
                gain = joined / (sizes[group] + 1) - norms[group] / sizes[group]
                if group != own and gain > most:
                    best, most = group, gain
            if best != own:
                norms[own] = without
                norms[best] += 2 * products[best, i] + row[i]
                sizes[own] -= 1
                sizes[best] += 1
                left, entered = products[own], products[best]
                for j in range(n):
                    left[j] -= row[j]
                    entered[j] += row[j]
                labels[i], moved = best, True
        if not moved:
            break

    between = 0.0
    for group in range(k):
        between += norms[group] / sizes[group]
    return between
