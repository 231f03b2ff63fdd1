"""Dendrograms."""

from collections.abc import Iterable
from typing import cast, get_args

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from popviz.analysis import Analysis
from popviz.errors import check_choice
from popviz.figures.labels import add_labels
from popviz.figures.style import Figure, add_legend, new_figure, short, styled
from popviz.stats.cluster.tree import TreeMethod
from popviz.stats.cluster.tree import tree as build_tree
from popviz.style.branches import LEAST_SUPPORT, VISIBLE_SHARE
from popviz.style.geometry import tree_layout
from popviz.style.palette import NEUTRAL, group_colours
from popviz.style.scales import passport_scale

_MOST_NAMED_LEAVES = 60


@styled
def dendrogram(
    analysis: Analysis,
    methods: str | Iterable[str] = "ward",
    k: int = 1,
    *,
    color_by: str | None = None,
    bootstrap: int = 0,
) -> Figure:
    """One tree or several, cut into k groups, over a strip coloured by a passport column.

    With `bootstrap` replicates, support of 50% or more is written where there is room.
    """
    methods = [methods] if isinstance(methods, str) else list(methods)
    collection, n = analysis.collection, len(analysis.collection)
    scale = None if color_by is None else passport_scale(collection.column_or_labels(color_by))
    fig = new_figure(10, 0.6 + 2.4 * len(methods), collection.simulated)
    for ax, method in zip(fig.subplots(len(methods), squeeze=False).flat, methods, strict=True):
        check_choice("method", method, analysis.trees)
        tree = analysis.trees[method]
        layout = tree_layout(tree.linkage, tree.order)
        colours = np.array([NEUTRAL, *group_colours(analysis.colours(method, k))])
        painted = colours[layout.node_labels(analysis.labels(method, k))].tolist()
        ax.add_collection(LineCollection(list(layout.branches()), colors=painted, linewidths=0.7))
        top = layout.cut_height(1) or 1
        if k > 1:
            ax.axhline(layout.cut_height(k), color="0.2", linestyle="--", linewidth=0.8)
        if scale:
            strip = to_rgba_array(scale.shades)[scale.shade[layout.order]]
            extent = (0, n, -0.1 * top, -0.015 * top)
            ax.imshow(strip[None], extent=extent, aspect="auto", interpolation="none")
        if bootstrap:
            check_choice("method", method, get_args(TreeMethod))
            seed = analysis.settings.seed
            again = build_tree(analysis, cast(TreeMethod, method), bootstrap=bootstrap, seed=seed)
            support = np.asarray(again.support)
            wide = tree.linkage[:, 3] >= VISIBLE_SHARE * n
            highest_first = np.flatnonzero((support >= LEAST_SUPPORT) & wide)[::-1]
            places = np.column_stack([layout.x, layout.height])[n + highest_first]
            texts = [f"{value:.0f}" for value in support[highest_first]]
            add_labels(ax, texts, places, (1, 1), size=6, ha="left", va="bottom")
        ax.set(xlim=(0, n), ylim=(-0.1 * top if scale else 0, top), xticks=[], ylabel="Height")
        ax.spines["bottom"].set_visible(False)
        if n <= _MOST_NAMED_LEAVES:
            names, size = short(tree.ids[layout.order]), min(7, 50 * fig.get_figwidth() / n)
            ax.set_xticks(np.arange(n) + 0.5, names, rotation=90, size=size)
        fit = f"CPCC {tree.cpcc:.2f}, AC {tree.agglomerative_coefficient:.2f}"
        ax.set_title(f"{analysis.about('method', method).title} ({fit})")
    if scale:
        add_legend(fig, str(color_by), scale.names, scale.colours, "outside right upper")
    return fig
