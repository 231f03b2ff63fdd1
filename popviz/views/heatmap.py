"""The distance between every two samples, in the order of the tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.stats.distance import Distances
from popviz.style.scales import ramp
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View

FINEST = 1024
"""With more samples than this, a cell is the mean distance between two short runs of leaves."""
_SHADES = 64
_LABEL_ROOM = 96


class HeatMap(View):
    """Distances with the samples in tree order on both axes; groups are blocks on the diagonal.

    Drag across it to select a stretch of samples; click a cell to select its pair.
    """

    title = "Distances"
    hint = "Drag across to select; click a cell for its pair"
    script = "heatmap.js"
    legends = ("groups", "passport")
    height = 400

    def draw(self) -> Drawing:
        analysis = self.state.analysis
        if not analysis.trees or analysis.distances is None:
            return Drawing.note(
                "The heat map follows a tree, and the analysis ran neither Ward nor UPGMA."
            )
        side = min(FINEST, len(analysis.distances))
        means = {
            name: block_means(analysis.distances, tree.order, side)
            for name, tree in analysis.trees.items()
        }
        step = max(map(np.max, means.values())) / 255 or 1.0
        first = next(iter(means.values()))
        # A few clones and outliers would otherwise take up most of the colours.
        limits = np.quantile(first[first > 0] if first.any() else first, [0.01, 0.995])
        data: dict[str, Any] = {
            "side": side,
            "step": step,
            "limits": limits.tolist(),
            "shades": ramp(np.linspace(1, 0, _SHADES)),
            "trees": {name: np.uint8(np.round(one / step)) for name, one in means.items()},
        }
        figure = theme.plot(self.height, tools=theme.along_samples())
        figure.min_border_left = _LABEL_ROOM
        figure.min_border_bottom = 20
        theme.pixels(figure, "cells")
        html = '<div data-figure="distances"></div><div class="legend" data-scale></div>'
        return Drawing({"distances": figure}, data, html, tools=ZOOM)


def block_means(distances: Distances, order: Any, side: int) -> NDArray[np.float64]:
    """Mean distances between `side` equal runs of `order`: the upper triangle with its diagonal."""
    n = len(distances)
    run = np.argsort(order) * side // n
    sums = np.zeros((side, side))
    for i, start in enumerate(distances.row_starts[:-1]):
        later = distances.condensed[start + i + 1 : start + n]
        sums[run[i]] += np.bincount(run[i + 1 :], later, side)
    sizes = np.bincount(run)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    return ((sums + sums.T) / np.maximum(pairs, 1))[np.triu_indices(side)]
