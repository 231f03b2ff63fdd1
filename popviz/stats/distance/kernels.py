"""Compiled loops over bit planes: one row a sample, one bit a locus or allele."""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import kernel, popcount

Bits = NDArray[np.uint64]


@kernel
def transpose(packed: Bits, low: Bits, high: Bits, first: int, last: int) -> None:
    """Turn packed loci into the planes of their low and high bits, for words first..last."""
    n_loci, width = packed.shape
    square = np.empty((64, width), np.uint64)
    for word in range(first, last):
        for row in range(64):
            locus = 64 * word + row
            for column in range(width):
                square[row, column] = (
                    packed[locus, column] if locus < n_loci else np.uint64(0x5555555555555555)
                )
        # Swap ever smaller off-diagonal blocks of each 64 x 64 square of bits.
        size, mask = 32, np.uint64(0xFFFFFFFF)
        while size:
            shift = np.uint64(size)
            for row in range(64):
                if not row & size:
                    upper, lower = square[row], square[row + size]
                    for column in range(width):
                        swap = ((upper[column] >> shift) ^ lower[column]) & mask
                        upper[column] ^= swap << shift
                        lower[column] ^= swap
            size >>= 1
            mask ^= mask << np.uint64(size)
        for sample in range(len(low)):
            low[sample, word] = square[2 * (sample & 31), sample >> 5]
            high[sample, word] = square[2 * (sample & 31) + 1, sample >> 5]


@kernel
def add_crossings(
    x: Bits, y: Bits, weight: float, total: NDArray[np.float64], first: int, last: int
) -> None:
    """For samples i in first..last and all j > i, count the bits of x_i & y_j | y_i & x_j.

    Adds weight x count to the condensed `total`. Pairs go 2 x 4 at a time, so that each word
    loaded serves several; rows past the end repeat the last one and are not stored.
    """
    n, width = x.shape
    end = n - 1
    for j in range(first + 1, n, 4):
        j1, j2, j3 = min(j + 1, end), min(j + 2, end), min(j + 3, end)
        x0, x1, x2, x3, y0, y1, y2, y3 = x[j], x[j1], x[j2], x[j3], y[j], y[j1], y[j2], y[j3]
        for i in range(first, min(last, j3), 2):
            xa, ya, xb, yb = x[i], y[i], x[i + 1], y[i + 1]
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0
            for w in range(width):
                a0 += popcount(xa[w] & y0[w] | ya[w] & x0[w])
                a1 += popcount(xa[w] & y1[w] | ya[w] & x1[w])
                a2 += popcount(xa[w] & y2[w] | ya[w] & x2[w])
                a3 += popcount(xa[w] & y3[w] | ya[w] & x3[w])
                b0 += popcount(xb[w] & y0[w] | yb[w] & x0[w])
                b1 += popcount(xb[w] & y1[w] | yb[w] & x1[w])
                b2 += popcount(xb[w] & y2[w] | yb[w] & x2[w])
                b3 += popcount(xb[w] & y3[w] | yb[w] & x3[w])
            counts = (a0, a1, a2, a3, b0, b1, b2, b3)
            for cell in range(8):
                row, column = i + (cell >> 2), j + (cell & 3)
                if row < last and row < column < n:
                    total[row * (2 * n - row - 3) // 2 - 1 + column] += weight * counts[cell]
