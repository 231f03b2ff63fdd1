"""Scatter plots of an ordination."""

from typing import Any

import numpy as np
import pandas as pd

from popviz.analysis import Analysis
from popviz.collection.ids import align_labels
from popviz.figures.style import Figure, add_legend, new_figure, styled
from popviz.style.palette import BLANK
from popviz.style.scales import passport_scale


@styled
def scatter(analysis: Analysis, color_by: Any, *, points: pd.DataFrame | None = None) -> Figure:
    """The first two principal coordinates, or other `points` such as `popviz.tsne`'s.

    `color_by` is a passport column's name, or a label for each sample.
    """
    collection = analysis.collection
    if points is None:
        shares = analysis.ordination.explained
        points = analysis.ordination.coordinates.rename(columns=lambda c: f"{c} ({shares[c]:.1%})")
    labels = align_labels(collection.column_or_labels(color_by), collection.ids, "color_by")
    scale = passport_scale(labels if isinstance(color_by, str) else labels.astype(object))
    colours = np.array(scale.shades)[scale.shade]
    blanks_below = np.argsort(colours != BLANK, kind="stable")
    x, y = points.reindex(collection.ids).to_numpy()[blanks_below, :2].T
    fig = new_figure(7.5, 4.6, collection.simulated)
    ax = fig.subplots()
    ax.scatter(x, y, c=colours[blanks_below], s=18, edgecolors="white", linewidths=0.3)
    ax.set(xlabel=points.columns[0], ylabel=points.columns[1])
    ax.set_aspect("equal", "datalim")
    add_legend(fig, str(labels.name or ""), scale.names, scale.colours, "outside right upper")
    return fig
