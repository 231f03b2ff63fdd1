"""The compiled step of sNMF: each sample's least-squares place in the simplex of the groups."""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import kernel

Floats = NDArray[np.float64]


@kernel
def place(
    q: Floats, slopes: Floats, apart: Floats, price: Floats, weights: Floats, sweeps: int
) -> None:
    """Move ancestry between pairs of groups, in place, while that lowers the squared error.

    `slopes` is half the error's gradient and is kept up to date. `apart` holds the squared
    distances between groups. A sample is split between two groups only where that lowers its
    weighted error by more than `price`.
    """
    n, k = q.shape
    for i in range(n):
        for _ in range(sweeps):
            moved = 0.0
            for a in range(k):
                for b in range(k):
                    if q[i, a] == 0.0:
                        break
                    if b == a or (b < a and q[i, b] > 0.0):
                        continue
                    gain, length = slopes[i, a] - slopes[i, b], apart[a, b]
                    if gain <= 0.0 and q[i, b] == 0.0:
                        continue
                    step = gain / length
                    left, arrived = q[i, a] - step, q[i, b] + step
                    least = left if left < arrived else arrived
                    if least <= 0.0 or least * least * length * weights[i] < price[a, b]:
                        step = q[i, a] if left < arrived else -q[i, b]
                    if step != 0.0:
                        q[i, a] -= step
                        q[i, b] += step
                        moved += step * step
                        for c in range(k):
                            slopes[i, c] += 0.5 * step * (apart[a, c] - apart[b, c])
            if moved < 1e-8:
                break
