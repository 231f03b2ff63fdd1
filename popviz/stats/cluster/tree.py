"""UPGMA and Ward trees."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from popviz.errors import check_choice
from popviz.stats.cluster.agglomerate import agglomerate
from popviz.stats.cluster.bootstrap import Branches, TreeInput
from popviz.stats.cluster.counts import group_counts
from popviz.stats.cluster.newick import merge_lengths, to_newick
from popviz.stats.distance import Distances

TreeMethod = Literal["upgma", "ward"]


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A hierarchical clustering of the samples."""

    linkage: NDArray[np.float64]
    """The merges, in SciPy's form."""
    ids: pd.Index
    method: str
    cpcc: float
    """Correlation of the distances with the cophenetic distances; NaN if either is constant."""

    @property
    def support(self) -> NDArray[np.float64] | None:
        """After a bootstrap, the percentage of replicates with each merge's cluster.

        It is NaN for the last merge, and for one that ties with the merge above it.
        """
        return None

    @property
    def lengths(self) -> NDArray[np.float64]:
        """Of the branch above each node, as in `to_newick`."""
        return merge_lengths(self.linkage)

    @property
    def agglomerative_coefficient(self) -> float:
        """1 - mean height at which a sample first merges / height of the last merge."""
        heights = self.linkage[:, 2]
        samples_merging = (self.linkage[:, :2] < len(self.ids)).sum(axis=1)
        if heights[-1] == 0:
            return float("nan")
        return float(1 - samples_merging @ heights / len(self.ids) / heights[-1])

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The samples' positions, from the first leaf to the last."""
        return hierarchy.leaves_list(self.linkage).astype(np.intp)

    def cut(self, k: int) -> pd.Series:
        """Undo the last k - 1 merges, giving exactly k groups, labelled 1..k.

        At each split the larger part keeps its label. Warns when tied heights make the cut one
        of several that are equally good.
        """
        (k,) = group_counts([k], len(self.ids))
        if self.is_tied(k):
            warnings.warn(
                f"Merges tie at the height where the {self.method} tree is cut into {k} groups, "
                "so other cuts into as many groups are equally good.",
                stacklevel=2,
            )
        return self.cuts([k])[k].rename("group")

    def cuts(self, ks: list[int]) -> pd.DataFrame:
        """`cut` for each of several k, a column each, without warnings."""
        n = len(self.ids)
        sizes = np.concatenate([np.ones(n, int), self.linkage[:, 3].astype(int)])
        first_leaf, by_leaf = {2 * n - 2: 0}, np.ones(n, np.int64)
        leaf_of_sample, columns = np.argsort(self.order), {}
        for k in range(1, max(ks, default=0) + 1):
            if k > 1:
                left, right = self.linkage[n - k, :2].astype(int)
                first_leaf[left] = first_leaf[2 * n - k]
                first_leaf[right] = first_leaf[left] + sizes[left]
                smaller = left if sizes[left] < sizes[right] else right
                by_leaf[first_leaf[smaller] : first_leaf[smaller] + sizes[smaller]] = k
            if k in ks:
                columns[k] = by_leaf[leaf_of_sample]
        return pd.DataFrame(columns, index=self.ids).rename_axis(columns="k")

    def is_tied(self, k: int) -> bool:
        """Whether the last merge undone by `cut(k)` is as high as the first one kept."""
        heights = self.linkage[:, 2]
        return 1 < k < len(self.ids) and bool(np.isclose(heights[-k], heights[1 - k], 1e-12, 0))

    def cophenetic(self) -> Distances:
        """For each pair of samples, the height at which they join."""
        return Distances(hierarchy.cophenet(self.linkage), self.ids, f"cophenetic ({self.method})")

    def to_newick(self) -> str:
        """The tree as Newick text. The path between two leaves is their cophenetic distance."""
        return to_newick(self.linkage, self.ids, self.lengths, self.support)

    def __repr__(self) -> str:
        return (
            f"<Tree: {self.method}, {len(self.ids):,} samples, "
            f"CPCC {self.cpcc:.2f}, AC {self.agglomerative_coefficient:.2f}>"
        )


@dataclass(frozen=True, eq=False, repr=False)
class _Bootstrapped(Tree):
    """The trees that an analysis holds and saves have no support."""

    percentages: NDArray[np.float64]

    @property
    def support(self) -> NDArray[np.float64]:
        return self.percentages


def tree(
    distances: Distances | Any,
    method: TreeMethod = "ward",
    *,
    bootstrap: int = 0,
    metric: str | None = None,
    seed: int = 0,
) -> Tree:
    """Build a "ward" or "upgma" tree from distances, a square matrix, a collection or an analysis.

    Ward's method takes unsquared distances, as R's `agnes` and `hclust("ward.D2")` do.
    `bootstrap` and `metric` are as for `nj_tree`.

    >>> tree([[0, 1, 5], [1, 0, 5], [5, 5, 0]], "upgma").cut(2).tolist()
    [1, 1, 2]
    """
    check_choice("method", method, get_args(TreeMethod))
    given = TreeInput.of(distances, metric)

    def branches(between: Distances) -> Branches:
        merges = agglomerate(between, ward=method == "ward")
        return merges, merge_lengths(merges)

    linkage, lengths = branches(given.distances)
    cpcc = _correlation(given.distances, hierarchy.cophenet(linkage))
    support = given.support((linkage, lengths), branches, bootstrap, seed, rooted=True)
    parts = (linkage, given.distances.ids, method, cpcc)
    return Tree(*parts) if support is None else _Bootstrapped(*parts, support)


def _correlation(distances: Distances, heights: NDArray[np.float64]) -> float:
    """Pearson's r with no copy of either vector; `heights` is used up."""
    top = heights.max()
    heights -= heights.mean()
    spread = np.sqrt(np.einsum("i,i", heights, heights) / len(heights))
    if spread <= 1e-12 * top or distances.spread == 0:
        return float("nan")
    covariance = np.einsum("i,i", heights, distances.condensed) / len(heights)
    return float(np.clip(covariance / (spread * distances.spread), -1, 1))
