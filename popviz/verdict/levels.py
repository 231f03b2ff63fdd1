"""At which K is the pattern reproducible? Reading the curve of support."""

from dataclasses import dataclass

import numpy as np

from popviz.verdict import effort, thresholds
from popviz.verdict.loci import Floats


def support_needed(n_samples: int) -> float:
    return thresholds.SUPPORT + thresholds.LUCK / (n_samples + thresholds.LUCK)


@dataclass(frozen=True)
class Levels:
    """The K worth looking at, and the one to use."""

    k: int = 1
    """Of those nearly the best, the finest if nothing lies below it, or else the coarsest."""
    ks: tuple[int, ...] = ()

    @classmethod
    def of(cls, curves: Floats, n_samples: int, drops: list[int]) -> "Levels":
        """`curves` are those of `support`, from K = 2; the eigenvalues fall after the `drops`."""
        weakest, median = curves
        ks, needed = 2 + np.arange(len(weakest)), support_needed(n_samples)
        if median.max() < needed:
            return cls()
        supported = ks[weakest >= min(needed, weakest.max())].tolist()
        nearly = np.sqrt(weakest.max()) - thresholds.NEARLY
        good = [k for k in supported if np.sqrt(weakest[k - 2]) >= nearly]
        finest = supported[-1]
        if finest in good and weakest[ks > finest].sum() < needed:
            k = finest
        else:
            k, finest = good[0], int(ks[median >= needed][-1])
        others = [one for one in supported if one > k or one in drops]
        strong = [one for one in others if 2 * weakest[one - 2] > weakest.max()]
        ranked = dict.fromkeys([k, *strong, finest, *others])
        return cls(k, tuple(sorted(list(ranked)[: effort.MOST_LEVELS])))
