"""Where the branches of a tree with branch lengths go, whatever draws them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popviz.stats.cluster.nj import NeighbourTree
from popviz.stats.cluster.tree import Tree
from popviz.style.geometry import TreeLayout, tree_layout

LAYOUTS = ("radial", "rectangular")
LEAST_SUPPORT = 50
"""A branch that most replicates lack is given no number."""
VISIBLE_SHARE = 0.015
"""Where tips are not named, a branch with fewer of them is narrower than its number."""


@dataclass(frozen=True)
class Branches:
    """A tree's nodes as points x + iy."""

    nodes: TreeLayout
    points: NDArray[np.complex128]
    corners: NDArray[np.complex128]
    """Where the branch above each node turns towards its parent."""
    headings: NDArray[np.complex128]
    """The direction of that branch, of length 1."""
    support: NDArray[np.float64]
    """For each node; NaN where there is none."""

    @property
    def paths(self) -> NDArray[np.complex128]:
        """Three points for each node: itself, the corner and its parent."""
        return np.column_stack([self.points, self.corners, self.points[self.nodes.parent]])

    @property
    def supported(self) -> NDArray[np.intp]:
        """The nodes whose support is worth showing, those with the most tips first."""
        largest_first = np.argsort(self.nodes.start - self.nodes.stop, kind="stable")
        return largest_first[self.support[largest_first] >= LEAST_SUPPORT]


def lay_out(tree: Tree | NeighbourTree, layout: str) -> Branches:
    """A radial tree gives each tip an equal angle; a rectangular one, a row. Negative is 0."""
    nodes, n = tree_layout(tree.linkage, tree.order), len(tree.ids)
    radial = layout == "radial"
    headings = np.exp(-1j * np.pi * (nodes.start + nodes.stop) / n * radial)
    points = np.maximum(tree.lengths, 0) * headings
    for node in range(2 * n - 3, -1, -1):
        points[node] += points[nodes.parent[node]]
    corners = points[nodes.parent]
    if not radial:
        points, corners = points - 1j * nodes.x, corners - 1j * nodes.x
    support = np.full(2 * n - 1, np.nan)
    if tree.support is not None:
        support[n:] = tree.support
        if isinstance(tree, NeighbourTree):  # The two branches at its root are one.
            support[int(tree.linkage[-1, 1])] = np.nan
    return Branches(nodes, points, corners, headings, support)
