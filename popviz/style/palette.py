"""The colours every picture shares.

Each colour shows on white and on near-black. The first six of `GROUPS` are Okabe and Ito's and the
first of `PASSPORT` follow Paul Tol's muted set; the rest were searched for so that the closest two
stay as far apart as they can under normal, protan, deutan and tritan vision.
"""

from collections.abc import Iterable

GROUPS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c6e163", "#99243f",
    "#8787f3", "#f3bd87", "#753687", "#a2e1bd", "#7e3f09", "#00eaf3", "#908748", "#63486c",
    "#75bd63", "#2d48ab", "#e1757e", "#006348", "#ea75cf", "#e1b4d8", "#bda23f", "#b44890",
)  # fmt: skip
"""Genetic groups, by the slot `Analysis.colours` gives each."""

PASSPORT = (
    "#5b4ba8", "#ddcc77", "#44aa99", "#cc6677", "#88ccee", "#999933", "#8e2f5e", "#d89975",
    "#48873f", "#b475b4", "#754800", "#b4eab4", "#8799f3", "#5a5136", "#005a87", "#51cfa2",
    "#7e6c87", "#097ecf", "#5a755a", "#bea0c8",
)  # fmt: skip
"""Passport values: duller than `GROUPS`, since the two are seen side by side."""

RAMP = ("#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#f1e51d")
"""Numbers, from low to high: viridis without its darkest end."""

NEUTRAL = "#9aa0a6"
"""Whatever belongs to no one group or value."""
BLANK = "#cfd3d7"
"""A passport cell left empty."""
INK = "#767b82"
"""Axes and their labels, legible in light and dark themes."""


def group_colours(slots: Iterable[int]) -> list[str]:
    """The colour of each palette slot; -1 is for samples in no group.

    >>> group_colours([1, 0])
    ['#e69f00', '#0072b2']
    """
    return [NEUTRAL if slot < 0 else GROUPS[slot % len(GROUPS)] for slot in slots]
