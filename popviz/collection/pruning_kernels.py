"""Compiled loops that compare nearby loci."""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import fast_kernel, kernel, popcount

Bits = NDArray[np.uint64]


@kernel
def split_planes(
    words: Bits, rows: NDArray[np.intp], planes: Bits, sums: NDArray[np.int64]
) -> None:
    """Turn `rows` into three planes: typed, homozygous, and homozygous for the second allele.

    `sums` gets the bits set in each. The samples' order changes, alike for all loci.
    """
    even = np.uint64(0x5555555555555555)
    width = words.shape[1]
    for locus in range(len(rows)):
        row = words[rows[locus]]
        n_typed = n_pure = n_second = 0
        for w in range(planes.shape[2]):
            a = row[2 * w]
            b = row[2 * w + 1] if 2 * w + 1 < width else even
            low = (a & even) | ((b & even) << np.uint64(1))
            high = ((a >> np.uint64(1)) & even) | (b & ~even)
            typed, pure, second = high | ~low, ~(low ^ high), low & high
            planes[locus, 0, w], planes[locus, 1, w], planes[locus, 2, w] = typed, pure, second
            n_typed += popcount(typed)
            n_pure += popcount(pure)
            n_second += popcount(second)
        sums[locus, 0], sums[locus, 1], sums[locus, 2] = n_typed, n_pure, n_second


@fast_kernel
def keep_unlinked(
    planes: Bits,
    sums: NDArray[np.int64],
    dosages: NDArray[np.float32],
    n_samples: int,
    turns: NDArray[np.int64],
    kept: NDArray[np.bool_],
    window: int,
    most: float,
) -> None:
    """Keep each locus of `turns` unless its r^2 with a kept one in the window is above `most`.

    The loci come as `planes` and `sums`, in which a call counts -1, 0 or 1, or, if those are
    empty, as `dosages` with -1 for a missing call.
    """
    for i in turns:
        linked = False
        # Nearest first, on alternate sides: that is where a link is likeliest.
        for step in range(2, 2 * window):
            j = i + (step >> 1) * (1 - 2 * (step & 1))
            if j < 0 or j >= len(kept) or not kept[j]:
                continue
            if len(planes):
                pure = opposite = 0
                for w in range(planes.shape[2]):
                    both = planes[i, 1, w] & planes[j, 1, w]
                    pure += popcount(both)
                    opposite += popcount(both & (planes[i, 2, w] ^ planes[j, 2, w]))
                typed, pure_i, second_i = sums[i, 0], sums[i, 1], sums[i, 2]
                pure_j, second_j = sums[j, 1], sums[j, 2]
                if typed < n_samples or sums[j, 0] < n_samples:
                    typed = pure_i = second_i = pure_j = second_j = 0
                    for w in range(planes.shape[2]):
                        in_i, in_j = planes[i, 0, w], planes[j, 0, w]
                        typed += popcount(in_i & in_j)
                        pure_i += popcount(planes[i, 1, w] & in_j)
                        second_i += popcount(planes[i, 2, w] & in_j)
                        pure_j += popcount(planes[j, 1, w] & in_i)
                        second_j += popcount(planes[j, 2, w] & in_i)
                n, xy = float(typed), float(pure - 2 * opposite)
                x, xx = float(2 * second_i - pure_i), float(pure_i)
                y, yy = float(2 * second_j - pure_j), float(pure_j)
            else:
                n = x = y = xx = yy = xy = 0.0
                for sample in range(n_samples):
                    a, b = np.float64(dosages[i, sample]), np.float64(dosages[j, sample])
                    if min(a, b) >= 0:
                        n, x, y = n + 1, x + a, y + b
                        xx, yy, xy = xx + a * a, yy + b * b, xy + a * b
            if (n * xy - x * y) ** 2 > most * (n * xx - x * x) * (n * yy - y * y):
                linked = True
                break
        kept[i] = not linked
