"""What kind of pattern is it? How samples lie on the lines between neighbouring groups."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import ndtr

from popviz.verdict import thresholds
from popviz.verdict.partitions import Codes, means
from popviz.verdict.result import Kind
from popviz.verdict.similarity import Similarity

_STATIONS = np.linspace(0, 1, 7)
"""Where samples are counted, from one centre to the other; each count reaches to the next."""


@dataclass(frozen=True)
class Shape:
    """How groups meet."""

    kind: Kind
    n_midway: int = 0
    """Samples midway between separate groups, if more than the markers' noise would put there."""

    @classmethod
    def of(cls, similarity: Similarity, codes: Codes, finer: Codes | None = None) -> "Shape":
        """A winding cline piles up at the ends of one line, which about halves its valley.

        So the valley must be twice as deep where a `finer` cut is supported and has none.
        """
        own = pd.DataFrame(_borders(similarity, codes)).sum()
        next_ = own if finer is None else pd.DataFrame(_borders(similarity, finer)).sum()
        valley, both = own["valley"] / own["peak"], own + next_
        filled = finer is not None and next_["middle"] >= thresholds.VALLEY * next_["peak"]
        if (1 + filled) * valley < thresholds.VALLEY:
            beyond = (
                own["midway"] - own["strayed"] > thresholds.CHANCE * (own["strayed"] + 1) ** 0.5
            )
            return cls("groups", round(own["midway"]) if beyond else 0)
        real = both["agreeing"] >= thresholds.CHANCE * both["scatter"] ** 0.5
        full = both["middle"] > (1 - thresholds.VALLEY) * both["peak"]
        return cls("gradient" if real and full else "overlapping")


def _borders(similarity: Similarity, codes: Codes) -> Iterator[dict[str, float]]:
    """Counts along the line between each two neighbouring groups."""
    weights, reach = means(codes), _STATIONS[1]
    likeness = weights @ similarity.folds
    products = likeness.sum(axis=0) @ weights.T
    apart = products.diagonal() + products.diagonal()[:, None] - 2 * products
    neighbours = minimum_spanning_tree(np.triu(apart - apart.min() + 1, 1)).nonzero()
    for a, b in zip(*neighbours, strict=True):
        pair = (codes == a) | (codes == b)
        second, by_fold = codes[pair] == b, (likeness[:, b] - likeness[:, a])[:, pair]
        start, end = (np.median(by_fold.sum(axis=0)[side]) for side in (~second, second))
        by_fold = (by_fold - start / len(by_fold)) / max(end - start, 1e-9)
        counts = (abs(by_fold.sum(axis=0) - _STATIONS[:, None]) < reach).sum(axis=1)
        # Two halves of the loci agree on a sample's place within its group only if it is real.
        one, other = (
            half - np.where(second, half[second].mean(), half[~second].mean())
            for half in (by_fold[::2].sum(axis=0, dtype=float), by_fold[1::2].sum(axis=0))
        )
        yield {
            "peak": np.sqrt(max(1, counts[0] * counts[-1])),
            "valley": counts.min(),
            "middle": counts[2:-2].mean(),
            "midway": counts[len(counts) // 2],
            "strayed": pair.sum() * ndtr((reach - 1 / 2) / (np.std(one - other) + 1e-9)),
            "agreeing": one @ other,
            "scatter": (one**2).mean() * other @ other,
        }
