"""STRUCTURE-style bars, both ways round."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
from matplotlib.ticker import MaxNLocator

from popviz.analysis import Analysis
from popviz.errors import check_choice
from popviz.figures.style import Figure, add_legend, new_figure, short, styled
from popviz.stats.cluster.counts import group_counts
from popviz.style.geometry import bar_order, leaves_of
from popviz.style.palette import group_colours
from popviz.style.scales import passport_scale

_WIDE = 0.006
"""The share of the row that two sections each need for a gap between them, lest it hide one."""
_LABEL_ROOM = 0.017
"""The share of the row that a slanted name takes. Where two would collide, the wider is named."""


@styled
def bars(
    analysis: Analysis,
    methods: str | Iterable[str],
    k: int | Iterable[int],
    *,
    by: str | None = None,
    sections: Iterable[str] = (),
    names: Mapping[int, str] | None = None,
) -> Figure:
    """A bar for each sample, in sections by a passport column; a row for each K and method.

    As on screen, all rows share the order of the largest K, in the first method with ancestry
    shares or else the first. `names` names the last row's groups in the legend. The values of `by`
    in `sections` come first, in that order.
    """
    rows = list(product(group_counts(k), [methods] if isinstance(methods, str) else methods))
    collection, n = analysis.collection, len(analysis.collection)
    last_k, last_method = rows[-1]
    lead = next((method for _, method in rows if method in analysis.ancestry), rows[0][1])
    order = bar_order(analysis.memberships(lead, last_k), leaves_of(analysis.trees, lead))
    scale = None if by is None else passport_scale(collection.column_or_labels(by))
    bounds = np.array([0, n])
    if scale:
        first = list(map(str, sections))
        for title in first:
            check_choice("sections", title, scale.sections)
        titles = [*dict.fromkeys([*first, *scale.sections])]
        place = {title: number for number, title in enumerate(titles)}
        section = np.array([place[title] for title in scale.sections])[scale.section]
        order = order[np.argsort(section[order], kind="stable")]
        bounds = np.concatenate([[0], np.cumsum(np.bincount(section))])
    wide = np.diff(bounds) >= n * _WIDE

    fig = new_figure(10, max(1.6 + 0.6 * len(rows), 0.6 + 0.19 * last_k), collection.simulated)
    axes = fig.subplots(len(rows), squeeze=False)[:, 0]
    for ax, (count, method) in zip(axes, rows, strict=True):
        tops = analysis.memberships(method, count).to_numpy()[order].cumsum(axis=1).T
        colours = group_colours(analysis.colours(method, count))
        for top, bottom, colour in zip(tops, [0, *tops[:-1]], colours, strict=True):
            ax.stairs(top, baseline=bottom, fill=True, color=colour, linewidth=0)
        ax.vlines(bounds[1:-1][wide[:-1] & wide[1:]], 0, 1, color="white", linewidth=1.2)
        ax.set(xlim=(0, n), ylim=(0, 1), xticks=[], yticks=[], frame_on=False)
        ax.set_ylabel(
            f"{analysis.about('method', method).title}\nK = {count}",
            rotation=0,
            ha="right",
            va="center",
        )
    if scale:
        middles = (bounds[:-1] + bounds[1:]) / 2
        shown: list[int] = []
        for i in np.argsort(-np.diff(bounds), kind="stable").tolist():
            if all(abs(middles[i] - middles[other]) >= n * _LABEL_ROOM for other in shown):
                shown.append(i)
        shown.sort()
        slant = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"}
        axes[-1].set_xticks(middles[shown], short([titles[i] for i in shown]), **slant)
    names = {**analysis.names(last_method, last_k), **(names or {})}
    legend = [names.get(label, f"Group {label}") for label in range(1, last_k + 1)]
    add_legend(fig, "", legend, colours, "outside right upper")
    return fig


@styled
def makeup(
    analysis: Analysis, methods: str | Iterable[str], k: int | Iterable[int], *, by: str
) -> Figure:
    """A bar for each group, coloured by a passport column; methods down, K across."""
    methods, ks = [methods] if isinstance(methods, str) else list(methods), group_counts(k)
    scale = passport_scale(analysis.collection.column_or_labels(by))
    height = max(0.6 + 2.2 * len(methods), 0.6 + 0.19 * len(scale.names))
    fig = new_figure(10, height, analysis.collection.simulated)
    grid = fig.subplots(len(methods), len(ks), sharey=True, squeeze=False, width_ratios=ks)
    for ax, (method, count) in zip(grid.flat, product(methods, ks), strict=True):
        sizes = np.zeros((len(scale.names), count), int)
        np.add.at(sizes, (scale.classes, analysis.labels(method, count).to_numpy() - 1), 1)
        groups = np.arange(1, count + 1)
        for size, top, colour in zip(sizes, sizes.cumsum(axis=0), scale.colours, strict=True):
            ax.bar(groups, size, bottom=top - size, color=colour)
        ax.set(
            xticks=groups,
            xlabel="Group",
            title=f"{analysis.about('method', method).title}, K = {count}",
        )
        if names := analysis.names(method, count):
            ticks = short([names.get(group, str(group)) for group in groups.tolist()])
            ax.set_xticks(groups, ticks, rotation=35, ha="right")
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    for ax in grid[:, 0]:
        ax.set_ylabel("Accessions")
    add_legend(fig, by, scale.names, scale.colours, "outside right upper")
    return fig
