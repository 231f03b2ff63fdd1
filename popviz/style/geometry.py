"""Where branches and bars go, whatever draws them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from popviz.stats.cluster.tree import Tree
from popviz.stats.methods import by_preference


@dataclass(frozen=True)
class TreeLayout:
    """A dendrogram's nodes, numbered as in a SciPy linkage: samples first, the root last.

    The leaf in place i stands at x = i + 0.5, so that it lines up with a bar from i to i + 1.
    """

    x: NDArray[np.float64]
    height: NDArray[np.float64]
    parent: NDArray[np.intp]
    """The root is its own parent."""
    start: NDArray[np.intp]
    stop: NDArray[np.intp]
    """A node's samples are `order[start:stop]`."""
    order: NDArray[np.intp]

    def branches(self) -> NDArray[np.float64]:
        """For each node, three (x, height) points: itself, up to its parent, and across to it."""
        top = self.height[self.parent]
        points = [(self.x, self.height), (self.x, top), (self.x[self.parent], top)]
        return np.array(points).transpose(2, 0, 1)

    def node_labels(self, labels: ArrayLike) -> NDArray[np.intp]:
        """The label (1..K) shared by all samples under each node, or 0 where they differ."""
        along = np.asarray(labels)[self.order]
        changes = np.concatenate([[0], np.cumsum(along[1:] != along[:-1])])
        return np.where(changes[self.start] == changes[self.stop - 1], along[self.start], 0)

    def cut_height(self, k: int) -> float:
        """A height at which a level line crosses `k` branches; above the root for k = 1."""
        merges = self.height[len(self.order) - 1 :][::-1]
        return float(merges[0] * 1.05 if k == 1 else (merges[k - 2] + merges[k - 1]) / 2)


def tree_layout(linkage: NDArray[np.float64], order: ArrayLike) -> TreeLayout:
    """Lay out a tree with its leaves in `order`.

    >>> tree_layout(np.array([[0, 1, 1.0, 2], [2, 3, 3.0, 3]]), [2, 0, 1]).x.tolist()
    [1.5, 2.5, 0.5, 2.0, 1.25]
    """
    leaves = np.asarray(order, dtype=np.intp)
    n = len(leaves)
    children = linkage[:, :2].astype(np.intp)
    start = np.argsort(leaves).tolist()
    x = [place + 0.5 for place in start]
    for left, right in children.tolist():
        start.append(min(start[left], start[right]))
        x.append((x[left] + x[right]) / 2)
    parent = np.full(2 * n - 1, 2 * n - 2)
    parent[children] = np.arange(n, 2 * n - 1)[:, None]
    sizes = np.concatenate([np.ones(n), linkage[:, 3]]).astype(np.intp)
    height = np.concatenate([np.zeros(n), linkage[:, 2]])
    return TreeLayout(np.array(x), height, parent, np.array(start), start + sizes, leaves)


def tree_of(trees: Mapping[str, Tree], method: str) -> str | None:
    """The tree that goes with a method: its own, or else the preferred one."""
    return method if method in trees else next(iter(by_preference(trees)), None)


def leaves_of(trees: Mapping[str, Tree], method: str) -> NDArray[np.intp] | None:
    """The leaf order of that tree, which settles ties among a method's bars."""
    name = tree_of(trees, method)
    return trees[name].order if name else None


def bar_order(memberships: ArrayLike, leaves: ArrayLike | None = None) -> NDArray[np.intp]:
    """Samples from left to right: by their main group, then from the least mixed to the most.

    Ties follow `leaves`, a tree's leaf order. To set the bars in passport sections, sort the
    result by `Scale.classes` with a stable sort.

    >>> bar_order([[0.2, 0.8], [0.6, 0.4], [0.9, 0.1]]).tolist()
    [2, 1, 0]
    """
    shares = np.asarray(memberships)
    base = np.arange(len(shares)) if leaves is None else np.asarray(leaves, dtype=np.intp)
    shares = shares[base]
    return base[np.lexsort((-shares.max(axis=1), shares.argmax(axis=1)))]
