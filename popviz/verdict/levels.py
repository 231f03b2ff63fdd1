"""At which K is the pattern reproducible? Reading the curve of support."""

from dataclasses import dataclass

import numpy as np

from popviz.verdict import effort, thresholds
from popviz.verdict.axes import levels_by_drop
from popviz.verdict.kin import Kin
from popviz.verdict.loci import Floats


def support_needed(kin: Kin) -> float:
    """Kinship counts double where most samples were copies: selfed lineages are related too."""
    n = len(kin.samples)
    return (1 + kin.mostly_copies) * thresholds.SUPPORT + thresholds.LUCK / (n + thresholds.LUCK)


@dataclass(frozen=True)
class Levels:
    """The K worth looking at, and the one to use."""

    k: int = 1
    """Of those nearly the best, the finest if nothing lies below it, or else the coarsest."""
    ks: tuple[int, ...] = ()

    @classmethod
    def of(cls, curves: Floats, needed: float, values: Floats) -> "Levels":
        """`curves` are those of `support`, from K = 2; `values` are the eigenvalues."""
        weakest, median = curves
        ks = 2 + np.arange(len(weakest))
        if median.max() < needed:
            return cls()
        supported = ks[weakest >= min(needed, weakest.max())].tolist()
        nearly = np.sqrt(weakest.max()) - thresholds.NEARLY
        good = [k for k in supported if np.sqrt(weakest[k - 2]) >= nearly]
        finest = supported[-1]
        drops, top, below = levels_by_drop(values), weakest[finest - 2], weakest[ks > finest]
        # Several finer K that each only just fail are structure that fades, not one that ends.
        ends = below[: effort.MOST_LEVELS].sum() < needed
        # Where all its axes are alike, a coarser K only joins equal groups, and fits by luck.
        alike = 1 + values[0] < thresholds.DROP * (1 + values[finest - 2])
        if ends and (finest in good or (alike and 2 * top > weakest.max())):
            k = finest
        else:
            # The best K stands all the same with no level above it and a cliff in support below.
            best = int(ks[weakest.argmax()])
            cliff = 2 * weakest[ks > best][: effort.MOST_LEVELS].sum() < weakest.max()
            k = best if cliff and best <= min(drops, default=best) else good[0]
            finest = int(ks[median >= needed][-1])
        others = [one for one in supported if one > k or one in drops]
        strong = [one for one in others if 2 * weakest[one - 2] > weakest.max()]
        ranked = dict.fromkeys([k, *strong, finest, *others])
        return cls(k, tuple(sorted(list(ranked)[: effort.MOST_LEVELS])))
