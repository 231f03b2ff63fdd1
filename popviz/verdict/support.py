"""Does a pattern hold on other samples? Two halves are grouped apart, and compared."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from popviz.runtime.threads import in_threads, spans
from popviz.verdict import effort
from popviz.verdict.axes import leading_points
from popviz.verdict.loci import Floats, Matrix
from popviz.verdict.partitions import Codes, grouped, means


def support(total: Matrix, ks: range, seed: int, decide: Callable[[Floats], int]) -> Floats:
    """2 x K: how well the weakest group returns in another half, and how well the median does.

    Each half is placed by the other's centres, and that is compared with its own groups. Halving
    goes on until resampling the splits no longer changes what `decide` makes of the result.
    """

    def one_split(number: int) -> Floats:
        rng = np.random.default_rng([seed, number])
        halves = np.array_split(rng.permutation(len(total)), 2)
        grams = [total[np.ix_(half, half)] for half in halves]
        points = [leading_points(gram, ks[-1] - 1)[1] for gram in grams]
        across = total[np.ix_(*halves)]
        found = np.empty((2, len(ks), 2))
        for place, k in enumerate(ks):
            codes = [grouped(grams[half], points[half], k, rng, effort.STARTS) for half in (0, 1)]
            for half, between in enumerate((across, across.T)):
                weights = means(codes[half])
                norms = ((weights @ grams[half]) * weights).sum(axis=1, keepdims=True)
                borders = weakest_borders(
                    codes[1 - half], (norms - 2 * weights @ between).argmin(0)
                )
                found[:, place, half] = np.sort(borders)[[0, k // 2]]
        return np.asarray(found.mean(axis=2))

    splits: list[Floats] = []
    most = np.clip(effort.SAMPLES_SPLIT // len(total), effort.SPLITS, effort.MOST_SPLITS)
    rng = np.random.default_rng(seed)
    for numbers in spans(most, effort.SPLITS):
        splits += in_threads(one_split, range(most)[numbers], "Halving samples")
        draws = rng.choice(np.array(splits), (effort.RESAMPLES, len(splits))).mean(axis=1)
        if len({decide(draw) for draw in draws}) == 1:
            break
    return np.asarray(np.mean(splits, axis=0))


def weakest_borders(own: Codes, placed: Codes) -> Floats:
    """For each group, from 0 to 1, how well two groupings agree on its weakest border.

    Groups are paired off between the two. For any two of them, agreement is the squared
    correlation (phi) between the groupings among their samples. It does not depend on their sizes,
    and is near 0 for a group that was cut in two at random, however well the others return.
    """
    k = own.max() + 1
    counts = np.bincount(own * k + placed, minlength=k * k).reshape(k, k).astype(float)
    overlap = counts / (counts.sum(axis=1, keepdims=True) + counts.sum(axis=0))
    counts = counts[:, linear_sum_assignment(overlap, maximize=True)[1]]
    same = counts.diagonal()
    rows, columns = same[:, None] + counts, same + counts
    margins = (rows * rows.T * columns * columns.T).clip(1)
    squares = (same * same[:, None] - counts * counts.T).clip(0) ** 2 / margins
    np.fill_diagonal(squares, 1)
    return np.asarray(squares.min(axis=1))
