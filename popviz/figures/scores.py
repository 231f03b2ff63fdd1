"""Indices and the verdict's support against K."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from popviz.analysis import Analysis
from popviz.errors import InputError, check_choice
from popviz.figures.style import Figure, new_figure, styled
from popviz.style.palette import GROUPS
from popviz.verdict import Verdict

_MARKERS = "os^Dv"


@styled
def k_curves(
    analysis: Analysis,
    indices: str | Iterable[str] = ("silhouette", "pbc", "support"),
    *,
    z_scores: bool = False,
) -> Figure:
    """A panel for each column of `analysis.scores` named, with each method's best K ringed.

    "support" draws `verdict.support`, where there is any, with a diamond at each level.
    With `z_scores`, each curve is scaled to mean 0 and standard deviation 1 over K.
    """
    indices = [indices] if isinstance(indices, str) else list(indices)
    if analysis.verdict.support.isna().all():
        indices = [index for index in indices if index != "support"]
    if not indices:
        raise InputError(
            'There is nothing to draw. Name an index that this analysis has, such as "silhouette".'
        )
    scores = analysis.scores.set_index(["method", "k"])
    fig = new_figure(min(10, 1.5 + 4 * len(indices)), 3.1, analysis.collection.simulated)
    axes = fig.subplots(1, len(indices), sharey=z_scores, squeeze=False)[0]
    lines = {}
    for ax, index in zip(axes, indices, strict=True):
        check_choice("indices", index, [*scores.columns, "support"])
        ax.set_xlabel("K")
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        if index == "support":
            _support(ax, analysis.verdict, z_scores)
            continue
        about = analysis.about("index", index)
        lowest = about.lowest_is_best
        for number, method in enumerate(analysis.methods):
            curve = scores[index].xs(method).replace(np.inf, np.nan).dropna()
            if curve.empty:
                continue
            if z_scores:
                curve = _standardised(curve)
            colour, marker = GROUPS[number % len(GROUPS)], _MARKERS[number % len(_MARKERS)]
            (lines[method],) = ax.plot(curve, color=colour, marker=marker, markersize=3)
            best = curve.nsmallest(1) if lowest else curve.nlargest(1)
            ax.plot(best, "o", color=colour, markersize=10, fillstyle="none")
        ax.set_title(f"{about.title}\n({'lowest' if lowest else 'highest'} is best)")
    axes[0].set_ylabel("z-score" if z_scores else "Score")
    if lines:
        titles = [analysis.about("method", method).title for method in lines]
        fig.legend(list(lines.values()), titles, loc="outside right upper")
    return fig


def _standardised(curve: pd.Series) -> pd.Series:
    return (curve - curve.mean()) / (curve.std() or 1)


def _support(ax: Axes, verdict: Verdict, z_scores: bool) -> None:
    curve = verdict.support.dropna()
    if z_scores:
        curve = _standardised(curve)
    else:
        ax.set(ylim=(-0.05, 1.15), yticks=[0, 0.25, 0.5, 0.75, 1])
    ax.plot(curve, color="black", marker="o", markersize=3)
    levels = curve[curve.index.isin(verdict.levels)]
    ax.plot(levels, "D", color="black", markersize=6)
    if verdict.k in curve.index:
        point = (verdict.k, curve[verdict.k])
        ax.annotate("advised", point, (-4, 6), textcoords="offset points", size="small")
    ax.set_title(f"Support\n({'diamonds mark levels' if len(levels) else 'reproducibility'})")
