"""Scatter plots of an ordination."""

from typing import Any

import numpy as np
import pandas as pd

from popviz.analysis import Analysis
from popviz.collection.ids import align_labels
from popviz.figures.style import Figure, add_legend, new_figure, styled
from popviz.style.palette import BLANK, group_colours
from popviz.style.scales import Scale, passport_scale


@styled
def scatter(analysis: Analysis, color_by: Any, *, points: pd.DataFrame | None = None) -> Figure:
    """The first two principal coordinates, or other `points` such as `popviz.tsne`'s.

    `color_by` is a passport column's name, or a label for each sample. Labels that are the
    groups of some method and K take those groups' colours, as in the bars and on screen.
    """
    collection = analysis.collection
    if points is None:
        shares = analysis.ordination.explained
        points = analysis.ordination.coordinates.rename(columns=lambda c: f"{c} ({shares[c]:.1%})")
    labels = align_labels(collection.column_or_labels(color_by), collection.ids, "color_by")
    scale = passport_scale(labels if isinstance(color_by, str) else labels.astype(object))
    if not isinstance(color_by, str):
        scale = _as_groups(analysis, labels) or scale
    colours = np.array(scale.shades)[scale.shade]
    rare_on_top = np.lexsort((-np.bincount(scale.classes)[scale.classes], colours != BLANK))
    x, y = points.reindex(collection.ids).to_numpy()[rare_on_top, :2].T
    fig = new_figure(7.5, 4.6, collection.simulated)
    ax = fig.subplots()
    ax.scatter(x, y, c=colours[rare_on_top], s=18, edgecolors="white", linewidths=0.3)
    ax.set(xlabel=points.columns[0], ylabel=points.columns[1])
    ax.set_aspect("equal", "datalim")
    add_legend(fig, str(labels.name or ""), scale.names, scale.colours, "outside right upper")
    return fig


def _as_groups(analysis: Analysis, labels: pd.Series) -> Scale | None:
    """The scale of the grouping that `labels` repeat, by the same numbers if there is one."""
    codes, values = pd.factorize(labels)
    k = len(values)
    found = [m for m, by_k in analysis.groupings.items() if k in by_k and codes.min() >= 0]
    found = [m for m in found if (pd.factorize(analysis.labels(m, k))[0] == codes).all()]
    if not found:
        return None
    method = max(found, key=lambda m: analysis.labels(m, k).tolist() == labels.tolist())
    classes = analysis.labels(method, k).to_numpy() - 1
    used, first = np.unique(classes, return_index=True)
    names = [str(label) for label in labels.iloc[first]]
    colours = group_colours(analysis.colours(method, k)[used])
    classes = np.searchsorted(used, classes)
    return Scale(names, colours, classes, colours, classes, names, classes)
