"""Write a tree as Newick text."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# R's ape keeps quotes as part of a name, so they are written only where the tree would break.
# A bare underscore stays one in ape; programs that follow the letter of the format show a space.
_NEEDS_NO_QUOTES = re.compile(r"""[^\s\x00-\x1f()\[\]'":;,]+""")


def to_newick(linkage: NDArray[np.float64], ids: Iterable[str]) -> str:
    """A node stands at half its merge height above the leaves.

    >>> to_newick(np.array([[0, 1, 0.5, 2]]), ["B73", "a,(b):c"])
    "(B73:0.25,'a,(b):c':0.25);"
    """
    names = [_label(one) for one in ids]
    n = len(names)
    heights = [0.0] * n + (linkage[:, 2] / 2).tolist()
    children = linkage[:, :2].astype(int).tolist()
    parts: list[str] = []
    stack: list[int | str] = [";", 2 * n - 2]
    while stack:
        node = stack.pop()
        if isinstance(node, str) or node < n:
            parts.append(node if isinstance(node, str) else names[node])
            continue
        left, right = children[node - n]
        lengths = [f":{heights[node] - heights[child]:.10g}" for child in (left, right)]
        stack += [lengths[1] + ")", right, lengths[0] + ",", left, "("]
    return "".join(parts)


def _label(name: str) -> str:
    return name if _NEEDS_NO_QUOTES.fullmatch(name) else "'" + name.replace("'", "''") + "'"
