"""Trees with their branch lengths, tip names and support."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from numpy.typing import NDArray

from popviz.errors import InputError, check_choice
from popviz.figures.labels import add_labels
from popviz.figures.style import (
    DOUBLE_COLUMN,
    PAGE_HEIGHT,
    Figure,
    add_legend,
    colour_scale,
    short,
    styled,
)
from popviz.stats.cluster.nj import NeighbourTree
from popviz.stats.cluster.tree import Tree
from popviz.style.branches import LAYOUTS, VISIBLE_SHARE, Branches, lay_out

_SMALLEST, _LARGEST = 5.0, 8.0
"""The type of tip names, in points; journals take nothing under 5."""
_LEADING = 1.15
_MARGIN, _LONGEST_NAME = 0.15, 30
_MOST_NAMED = 2000
"""More rows of names than this would pass the 200 inches that a PDF page may have."""


@styled
def tree(
    tree: Tree | NeighbourTree,
    color_by: Any = None,
    *,
    layout: str = "radial",
    names: bool | None = None,
) -> Figure:
    """A tree from `popviz.nj_tree` or `popviz.tree`, "radial" or "rectangular".

    `color_by` is a passport column's name, or a label for each tip. Support of 50% or more is
    written where there is room, larger branches first. Tips are named if that fits a page;
    `names=True` makes the figure as large as the names need.
    """
    if not isinstance(tree, Tree | NeighbourTree):
        raise InputError(f"Expected a tree from nj_tree or tree; got {type(tree).__name__}.")
    check_choice("layout", layout, LAYOUTS)
    n, radial, branches = len(tree.ids), layout == "radial", lay_out(tree, layout)
    if names and n > _MOST_NAMED:
        raise InputError(f"A figure can name {_MOST_NAMED:,} tips, not {n:,}. Use to_newick().")
    title, scale = "", None
    if color_by is not None:
        column, scale = colour_scale(color_by, tree.ids, getattr(tree, "passport", None))
        title = str(column.name or "")

    # In inches: the tree's own width and height, and the room for names beside or around it.
    labels = short(tree.ids, _LONGEST_NAME)
    key = (_widest(short([title, *scale.names])) + 3) * 7 / 72 if scale else 0
    free, em = DOUBLE_COLUMN - key - 2 * _MARGIN, _widest(labels) / 72
    if radial:
        size = min(_LARGEST, free / (2 * em + n * _LEADING / 72 / np.pi), free / 4 / em)
    else:
        size = min(_LARGEST, (PAGE_HEIGHT - 1) * 72 / _LEADING / n)
    named = size >= _SMALLEST if names is None else names
    size = max(size, _SMALLEST)
    room, rows = named * size * em, named * n * size * _LEADING / 72
    wide = max(free - 2 * room, rows / np.pi) if radial else free - room
    high = wide if radial else max(rows, 1.5) if named else PAGE_HEIGHT - 1
    left, bottom = _MARGIN + radial * room, 3 * _MARGIN + radial * room
    width = left + wide + room + _MARGIN + key
    height = bottom + high + radial * room + _MARGIN
    if scale:
        height = max(height, 0.5 + 0.135 * len(scale.names))
    fig = Figure(figsize=(width, height))
    fig.set_layout_engine("none")
    ax = fig.add_axes((left / width, bottom / height, wide / width, high / height))
    ax.set_axis_off()

    tips, headings = branches.points[:n], branches.headings[:n]
    if radial:
        middle = complex(tips.real.max() + tips.real.min(), tips.imag.max() + tips.imag.min()) / 2
        reach = 1.06 * (np.abs(branches.points - middle).max() or 1)
        ends = middle + reach * headings
        ax.set(xlim=middle.real + reach * np.array([-1, 1]))
        ax.set(ylim=middle.imag + reach * np.array([-1, 1]))
    else:
        reach = 1.02 * (tips.real.max() or 1)
        ends = reach + 1j * tips.imag
        ax.set(xlim=(-0.03 * reach, reach), ylim=(-n, 0))

    colours = np.full(2 * n - 1, "#444444")
    if scale:
        shared = branches.nodes.node_labels(scale.shade + 1)
        colours = np.array(["#888888", *scale.shades])[shared]
        with rc_context({"font.size": 7}):
            add_legend(fig, title, scale.names, scale.colours, "upper right")
    _lines(ax, branches.paths, colors=colours.tolist(), linewidths=np.clip(12 / n**0.5, 0.25, 0.9))
    if scale:
        ax.scatter(
            tips.real, tips.imag, np.clip(1500 / n, 1, 12), colours[:n], linewidths=0, zorder=3
        )
    if named:
        _lines(ax, np.column_stack([tips, ends]), colors="0.85", linewidths=0.3, zorder=0)
        _name_tips(ax, labels, ends, headings, size)
    _write_support(ax, branches, radial, 2 if named else VISIBLE_SHARE * n)
    _scale_bar(fig, np.ptp(ax.get_xlim()) / wide, getattr(tree, "simulated", False))
    return fig


def _widest(labels: list[str]) -> float:
    """The width of the longest names in type of 1 point."""
    longest, font = pd.Series(labels).str.len().nlargest(20).index, FontProperties(size=1)
    measure = TextToPath().get_text_width_height_descent
    return max(measure(labels[i] + " ", font, False)[0] for i in longest) + 0.3


def _xy(points: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def _lines(ax: Axes, paths: NDArray[np.complex128], **style: Any) -> None:
    ax.add_collection(LineCollection(list(_xy(paths)), clip_on=False, **style), autolim=False)


def _name_tips(
    ax: Axes, labels: list[str], ends: NDArray[np.complex128], headings: Any, size: float
) -> None:
    for label, end, heading in zip(labels, ends, headings, strict=True):
        turned = heading.real < 0
        ax.text(
            end.real,
            end.imag,
            label,
            size=size,
            rotation=float(np.angle(heading, deg=True)) + 180 * turned,
            rotation_mode="anchor",
            ha="right" if turned else "left",
            va="center_baseline",
        )


def _write_support(ax: Axes, branches: Branches, radial: bool, fewest: float) -> None:
    nodes = branches.supported
    nodes = nodes[(branches.nodes.stop - branches.nodes.start)[nodes] >= fewest]
    texts, places = [f"{value:.0f}" for value in branches.support[nodes]], branches.points[nodes]
    if radial:
        add_labels(ax, texts, _xy((places + branches.corners[nodes]) / 2), size=_SMALLEST)
    else:
        add_labels(ax, texts, _xy(places), (-1, 0.8), size=_SMALLEST, ha="right", va="bottom")


def _scale_bar(fig: Figure, per_inch: float, simulated: bool) -> None:
    length = float(f"{0.6 * per_inch:.1g}")
    end, inches = _MARGIN + length / per_inch, fig.dpi_scale_trans
    fig.axes[0].plot([_MARGIN, end], [_MARGIN] * 2, "k", lw=0.8, transform=inches, clip_on=False)
    text = f" {length:g}" + "    Simulated data" * simulated
    fig.text(end, _MARGIN, text, transform=inches, va="center", size=7)
