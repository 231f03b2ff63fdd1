"""Neighbour-joining trees (Saitou and Nei 1987)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from popviz.stats.cluster.bootstrap import Branches, TreeInput
from popviz.stats.cluster.join import join_neighbours
from popviz.stats.cluster.newick import to_newick
from popviz.stats.distance import Distances

_USUAL_REPLICATES = 100


@dataclass(frozen=True, eq=False, repr=False)
class NeighbourTree:
    """An unrooted tree, held by the middle of its longest path.

    Nodes are numbered as in SciPy: the tips, then a node for each row of `linkage`.
    """

    linkage: NDArray[np.float64]
    """The joins, in SciPy's form; their heights only count the tips."""
    lengths: NDArray[np.float64]
    """Of the branch above each node. A few may be negative where distances do not fit a tree."""
    ids: pd.Index
    passport: pd.DataFrame | None = None
    simulated: bool = False
    support: NDArray[np.float64] | None = None
    """For each join, the percentage of replicates with the branch above it; NaN if it has none."""

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The tips' positions in `ids`, from the first drawn to the last."""
        return hierarchy.leaves_list(self.linkage).astype(np.intp)

    def to_newick(self) -> str:
        """The tree as Newick text, with the support as the names of inner nodes."""
        return to_newick(self.linkage, self.ids, self.lengths, self.support)

    def __repr__(self) -> str:
        text = f"<NeighbourTree: {len(self.ids):,} tips, total length {self.lengths.sum():.4g}"
        return text + (">" if self.support is None else ", with bootstrap support>")


def nj_tree(
    data: Any,
    bootstrap: int | None = None,
    *,
    metric: str | None = None,
    groups: Any = None,
    seed: int = 0,
) -> NeighbourTree:
    """Build a neighbour-joining tree, with support from resampling the loci (Felsenstein 1985).

    Parameters
    ----------
    data
        A collection, an analysis, distances, or a square table such as `group_distance` gives.
    bootstrap
        The number of replicates: by default 100, or none where there are only distances.
    metric
        As for `distance`; by default an analysis's own, or else "shared_alleles".
    groups
        A label for each sample, or a passport column's name, for a tree of those groups by Nei's
        distance in place of the samples.

    Examples
    --------
    >>> nj_tree([[0, 3, 9], [3, 0, 8], [9, 8, 0]]).to_newick()
    '((S1:2,S2:1):2.5,S3:4.5);'
    """
    given = TreeInput.of(data, metric) if groups is None else TreeInput.among(data, groups, metric)
    if bootstrap is None:
        bootstrap = _USUAL_REPLICATES if given.has_loci else 0
    linkage, lengths = _midpoint_rooted(*_branches(given.distances))
    support = given.support((linkage, lengths), _branches, bootstrap, seed, rooted=False)
    ids, passport = given.distances.ids, given.distances.passport
    return NeighbourTree(linkage, lengths, ids, passport, given.simulated, support)


def _branches(distances: Distances) -> Branches:
    return join_neighbours(distances.condensed, distances.row_starts)


def _midpoint_rooted(linkage: NDArray[np.float64], lengths: NDArray[np.float64]) -> Branches:
    """The same unrooted tree, hung from the point that is nearest to its farthest tip."""
    n, children = len(linkage) + 1, linkage[:, :2].astype(int).tolist()
    root, length = 2 * n - 2, lengths.tolist()
    edges = [(child, n + row, length[child]) for row in range(n - 2) for child in children[row]]
    left, right = children[-1]
    links: list[dict[int, float]] = [{} for _ in range(root + 1)]
    for a, b, between in [*edges, (left, right, length[left] + length[right])]:
        links[a][b] = links[b][a] = between

    def walk(start: int) -> tuple[list[int], list[int], list[float]]:
        nodes, parent, depth = [start], [-1] * (root + 1), [0.0] * (root + 1)
        for node in nodes:
            for other, between in links[node].items():
                if other != parent[node]:
                    parent[other], depth[other] = node, depth[node] + max(between, 0)
                    nodes.append(other)
        return nodes, parent, depth

    end = int(np.argmax(walk(0)[2][:n]))
    _, parent, depth = walk(end)
    a = max((tip for tip in range(n) if tip != end), key=depth.__getitem__)
    half = depth[a] / 2
    while depth[parent[a]] > half:
        a = parent[a]
    b = parent[a]
    between = links[a].pop(b)
    del links[b][a]
    links[root] = {a: between - (half - depth[b]), b: half - depth[b]}
    links[a][root], links[b][root] = links[root].values()

    nodes, parent, _ = walk(root)
    number, sizes = list(range(root + 1)), [1] * n
    rows, length = [], [0.0] * (root + 1)
    for node in (node for node in reversed(nodes) if node >= n):
        below = {number[one]: d for one, d in links[node].items() if one != parent[node]}
        left, right = sorted(below, key=lambda one: (-sizes[one], one))
        number[node], length[left], length[right] = len(sizes), below[left], below[right]
        sizes.append(sizes[left] + sizes[right])
        rows.append((left, right, sizes[-1], sizes[-1]))
    return np.array(rows, float), np.array(length)
