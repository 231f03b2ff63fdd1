"""PCA, DAPC and isolation by distance."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from popviz.errors import check_choice
from popviz.figures.labels import add_labels
from popviz.figures.style import Figure, add_legend, colour_scale, new_figure, styled
from popviz.stats.ordination import Ordination
from popviz.stats.popgen.mantel import Mantel
from popviz.style.palette import BLANK, GROUPS, NEUTRAL
from popviz.style.scales import as_text

_MOST_DOTS = 5000
"""More pairs than this are drawn as a density."""
_TOLD_BY_COLOUR = 6
"""More groups than this are also named where they lie."""


@styled
def ordination(
    result: Ordination, color_by: Any = None, *, axes: tuple[int, int] = (1, 2)
) -> Figure:
    """Two axes of `popviz.pca`, `popviz.dapc` or `popviz.pcoa`; a histogram if it has only one.

    `color_by` is a label for each sample, such as `collection.passport["breed"]`.
    """
    points = result.coordinates.rename(columns=lambda c: f"{c} ({result.explained[c]:.1%})")
    fig, n = new_figure(7.5, 5.4), len(points)
    ax, colours, scale = fig.subplots(), np.full(n, GROUPS[0]), None
    if color_by is not None:
        labels, scale = colour_scale(color_by, points.index, None)
        colours = np.array(scale.shades)[scale.shade]
        add_legend(fig, str(labels.name or ""), scale.names, scale.colours, "outside right upper")
    if points.shape[1] == 1:
        values = points.to_numpy()[:, 0]
        for colour in np.unique(colours):
            bins = np.histogram_bin_edges(values, 40).tolist()
            ax.hist(values[colours == colour], bins, color=colour, alpha=0.75)
        ax.set(xlabel=points.columns[0], ylabel="Samples")
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
        return fig

    for axis in axes:
        check_choice("axes", axis, range(1, points.shape[1] + 1))
    points = points.iloc[:, [axes[0] - 1, axes[1] - 1]]
    # Shuffled, so that no group hides the others just by coming last; the greys go below.
    order = np.lexsort((np.random.default_rng(0).random(n), ~np.isin(colours, [BLANK, NEUTRAL])))
    (x, y), size = points.to_numpy()[order].T, np.clip(9000 / n, 5, 22)
    ax.scatter(x, y, size, colours[order], edgecolors="w", linewidths=0.2)
    ax.set(xlabel=points.columns[0], ylabel=points.columns[1])
    ax.set_aspect("equal", "datalim")
    if scale and not scale.limits and len(scale.names) > _TOLD_BY_COLOUR:
        names = as_text(labels)
        largest_first = names[names != ""].value_counts().loc[lambda sizes: sizes > 1].index
        middles = points.groupby(names).median().loc[largest_first]
        add_labels(ax, largest_first, middles.to_numpy(), size="small")
    return fig


@styled
def isolation_by_distance(test: Mantel) -> Figure:
    """Genetic against geographic distance for each pair of samples, from `popviz.mantel`."""
    fig = new_figure(4.4, 3.6)
    ax, (km, genetic) = fig.subplots(), test.pairs[["km", "genetic"]].to_numpy().T
    if len(km) <= _MOST_DOTS:
        ax.scatter(km, genetic, 5, GROUPS[0], alpha=0.45, linewidths=0)
    else:
        shades = LinearSegmentedColormap.from_list("pairs", ["#d3e6f3", GROUPS[0], "#03253d"])
        cells = ax.hexbin(km, genetic, gridsize=45, mincnt=1, bins="log", cmap=shades, lw=0.1)
        fig.colorbar(cells, label="Pairs", aspect=30, format="{x:,.0f}").minorticks_off()
    ends = np.array([km.min(), km.max()])
    ax.plot(ends, test.intercept + test.slope * ends, color=GROUPS[5])
    title = f"Mantel r = {test.r:.3f}" + (f", p = {test.p_value:.3g}" if test.p_value > 0 else "")
    ax.set(xlabel="Geographic distance (km)", ylabel="Genetic distance", title=title)
    ax.xaxis.set_major_locator(MaxNLocator(5))
    return fig
