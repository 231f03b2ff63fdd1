"""The map, for print."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import PatchCollection
from matplotlib.patches import Wedge
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from popviz.collection import CollectionLike, as_collection
from popviz.errors import InputError
from popviz.figures.style import Figure, add_legend, colour_scale, new_figure, styled
from popviz.style.palette import GROUPS
from popviz.views.places import outlines, places

_LARGEST, _SMALLEST = 0.022, 0.006
"""The radii of pies, as shares of the map's width."""


@styled
def site_map(collection: CollectionLike, color_by: Any = None) -> Figure:
    """Samples at their coordinates, or else in the middle of their country.

    Those too close to tell apart share a pie, which grows with their number. `color_by` is a
    passport column's name, or a label for each sample.
    """
    collection = as_collection(collection)
    spots = places(collection.passport)
    if not (known := np.isfinite(spots.latitude)).any():
        raise InputError("A map needs the passport columns latitude and longitude, or country.")
    x, y = spots.longitude[known], spots.latitude[known]
    stretch = 1 / max(0.3, np.cos(np.radians((y.min() + y.max()) / 2)))
    wide = 1.15 * max(np.ptp(x), 1.2 * stretch * np.ptp(y)) or 30
    high = max(np.ptp(y) * stretch + 0.12 * wide, 0.45 * wide)
    fig = new_figure(9, 0.8 + 7 * high / wide, collection.simulated)
    ax = fig.subplots()
    classes, colours = np.zeros(len(x), np.intp), [GROUPS[0]]
    if color_by is not None:
        labels, scale = colour_scale(color_by, collection.ids, collection.passport)
        classes, colours = scale.classes[known], scale.colours
        add_legend(fig, str(labels.name or ""), scale.names, colours, "outside right upper")
    for turn in (0, 360):
        ax.plot(outlines()[:, 0] + turn, outlines()[:, 1], color="0.6", linewidth=0.4, zorder=0)

    points = np.asarray(x + 1j * y * stretch, np.complex128)
    counts = pd.crosstab(_gathered(points, 2 * _LARGEST * wide), classes)
    wedges, most = [], max(counts.sum(axis=1).max(), 4)
    for first, row in zip(counts.index, counts.to_numpy(), strict=True):
        radius = wide * max(_SMALLEST, _LARGEST * np.sqrt(row.sum() / most))
        middle, ends = (points[first].real, points[first].imag), 360 * row.cumsum() / row.sum()
        for one, count, end in zip(counts.columns, row, ends, strict=True):
            if count:
                start = end - 360 * count / row.sum()
                wedges.append(Wedge(middle, radius, start, end, color=colours[int(one)], lw=0))
    pies = PatchCollection(wedges, match_original=True)
    pies.set_transform(Affine2D().scale(1, 1 / stretch) + ax.transData)
    ax.add_collection(pies, autolim=False)
    sides = np.array([-0.5, 0.5])
    ax.set(xlim=(x.min() + x.max()) / 2 + wide * sides, aspect=stretch)
    ax.set(ylim=np.clip((y.min() + y.max()) / 2 + high / stretch * sides, -90, 90))
    for axis, letters in ((ax.xaxis, "WE"), (ax.yaxis, "SN")):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 3, 6, 10]))
        axis.set_major_formatter(partial(_degrees, letters))
    largest = counts.sum(axis=1).max()
    ax.set_title(f"{len(x):,} of {len(known):,} samples; the largest circle holds {largest:,}")
    return fig


def _gathered(points: NDArray[np.complex128], reach: float) -> NDArray[np.intp]:
    """For each point, the one at the middle of its pie. The busiest sites choose first."""
    _, firsts, sizes = np.unique(points, return_index=True, return_counts=True)
    middles: list[int] = []
    for first in firsts[np.argsort(-sizes, kind="stable")]:
        if (np.abs(points[middles] - points[first]) >= reach).all():
            middles.append(first)
    return np.array(middles)[np.abs(points[:, None] - points[middles]).argmin(axis=1)]


def _degrees(letters: str, tick: float, _place: int) -> str:
    degrees = round((tick + 180) % 360 - 180, 6)
    return f"{abs(degrees):g}°{letters[int(degrees > 0)] if degrees % 180 else ''}"
