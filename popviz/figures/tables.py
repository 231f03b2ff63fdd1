"""Small tables as heat maps."""

import numpy as np
import pandas as pd
from matplotlib import rcParams
from scipy.optimize import linear_sum_assignment

from popviz.figures.style import Figure, new_figure, short, styled
from popviz.stats.cluster.compare import Comparison
from popviz.stats.popgen.fst import Fst

_MOST_NUMBERED, _SMALLEST_TYPE = 30, 5


@styled
def confusion(comparison: Comparison) -> Figure:
    """Sample counts of found against known groups, with the best pairing on the diagonal."""
    table = comparison.confusion.T
    rows, columns = linear_sum_assignment(-table.to_numpy())
    table = table.iloc[
        [*rows, *np.setdiff1d(range(table.shape[0]), rows)],
        [*columns, *np.setdiff1d(range(table.shape[1]), columns)],
    ]
    fig = _heat_map(table.where(table > 0), "{:.0f}", "Accessions")
    title = f"Misclassification {comparison.misclassification:.0%}"
    fig.axes[0].set(xlabel="Group found", ylabel="Known group", title=title)
    return fig


@styled
def pairwise_fst(fst: Fst) -> Figure:
    """Fst between each two groups."""
    lower = fst.pairwise.where(np.tri(len(fst.pairwise), k=-1, dtype=bool))
    fig = _heat_map(lower.iloc[1:, :-1], "{:.3f}", "Fst")
    fig.axes[0].set_title(f"Overall Fst {fst.overall:.3f}")
    return fig


def _heat_map(table: pd.DataFrame, number: str, unit: str) -> Figure:
    values, (rows, columns) = table.to_numpy(float), table.shape
    fig = new_figure(min(14, 3 + 0.48 * columns), min(12, 1.6 + 0.3 * rows))
    ax = fig.subplots()
    # In points: the width of a cell, and the largest type that keeps neighbouring names apart.
    cell = 72 * 0.72 * fig.get_figwidth() / columns
    size = min(rcParams["font.size"], 0.95 * cell, 72 * 0.75 * fig.get_figheight() / rows)
    top = np.nanmax(values, initial=1e-3)
    image = ax.imshow(values, cmap="Blues", vmin=0, vmax=top, aspect="auto", interpolation="none")
    names = short(table.columns)
    slant = 0 if max(map(len, names)) * 0.7 * size < cell else 35 if cell > 2.5 * size else 90
    ax.set_xticks(range(columns), names, rotation=slant, ha="right" if slant == 35 else "center")
    ax.set_yticks(range(rows), short(table.index))
    ax.tick_params(labelsize=size)
    digits = min(0.9 * size, cell / 3.2)
    if max(rows, columns) <= _MOST_NUMBERED and digits >= _SMALLEST_TYPE:
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            ink = "white" if value > 0.6 * top else "black"
            ax.text(column, row, number.format(value), ha="center", va="center", c=ink, size=digits)
    fig.colorbar(image, label=unit, aspect=30)
    return fig
