"""Write a tree as Newick text."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# R's ape keeps quotes as part of a name, so they are written only where the tree would break.
# A bare underscore stays one in ape; programs that follow the letter of the format show a space.
_NEEDS_NO_QUOTES = re.compile(r"""[^\s\x00-\x1f()\[\]'":;,]+""")


def to_newick(
    linkage: NDArray[np.float64],
    ids: Iterable[str],
    lengths: NDArray[np.float64] | None = None,
    support: NDArray[np.float64] | None = None,
) -> str:
    """`lengths` has the branch above each node, and `support` a percentage or NaN for each join.

    >>> to_newick(np.array([[0, 1, 0.5, 2]]), ["B73", "a,(b):c"])
    "(B73:0.25,'a,(b):c':0.25);"
    """
    names = [_label(one) for one in ids]
    n = len(names)
    lengths = merge_lengths(linkage) if lengths is None else lengths
    ends = [f":{length:.10g}" for length in lengths.tolist()]
    shares = np.full(n - 1, np.nan) if support is None else support
    closings = [f"){share:.4g}" if share >= 0 else ")" for share in shares.tolist()]
    children = linkage[:, :2].astype(int).tolist()
    parts: list[str] = []
    stack: list[int | str] = [";", 2 * n - 2]
    while stack:
        node = stack.pop()
        if isinstance(node, str) or node < n:
            parts.append(node if isinstance(node, str) else names[node])
            continue
        left, right = children[node - n]
        stack += [ends[right] + closings[node - n], right, ends[left] + ",", left, "("]
    return "".join(parts)


def merge_lengths(linkage: NDArray[np.float64]) -> NDArray[np.float64]:
    """The branch above each node, where a node stands at half its merge height."""
    heights = np.concatenate([np.zeros(len(linkage) + 1), linkage[:, 2] / 2])
    above = heights.copy()
    above[linkage[:, :2].astype(int)] = linkage[:, 2:3] / 2
    return above - heights


def _label(name: str) -> str:
    return name if _NEEDS_NO_QUOTES.fullmatch(name) else "'" + name.replace("'", "''") + "'"
