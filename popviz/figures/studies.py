"""Figures of the simulation studies and the power check. The verdict is always the black line."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from popviz.figures.style import Figure, new_figure, styled
from popviz.simulate import odong, videla
from popviz.simulate.detection import ENOUGH
from popviz.simulate.scoring import VERDICT
from popviz.stats.cluster.indices import about_index
from popviz.stats.methods import METHODS, about_method
from popviz.style.palette import GROUPS, NEUTRAL

if TYPE_CHECKING:
    from popviz.simulate.detection import Power

_COLOURS = dict(zip(METHODS, GROUPS, strict=False))
_VERDICT_NAME = "popviz's verdict"


@styled
def odong_trees(table: pd.DataFrame) -> Figure:
    """CPCC and AC against Fst, from a table of `simulate.odong`.

    The verdict has neither, so its line is the share of data sets in which it names the true K.
    """
    means = odong.summary(table).query("criterion != 'silhouette'")
    values = {name: means[name].fillna(means["right_k"]) for name in ("cpcc", "ac")}
    labels = {"cpcc": "CPCC", "ac": "Agglomerative coefficient"}
    return _against_fst(means.assign(**values), labels, f"{_VERDICT_NAME}: share with the right K")


@styled
def odong_choosing_k(table: pd.DataFrame) -> Figure:
    """How often PBC, silhouette and the verdict name the true K, and how often they say 2."""
    labels = {"right_k": "Data sets with the right K", "says_2": "Data sets with K = 2"}
    return _against_fst(odong.summary(table), labels, percent=True)


@styled
def odong_purity(table: pd.DataFrame) -> Figure:
    """The purity of each tree cut at the true K, and of the groups that the verdict names."""
    means = odong.summary(table[table["migrants"] > 0]).query("criterion != 'silhouette'")
    return _against_fst(means, {"purity": "Purity"}, percent=True)


def _against_fst(
    means: pd.DataFrame,
    labels: Mapping[str, str],
    verdict_name: str = _VERDICT_NAME,
    percent: bool = False,
) -> Figure:
    """A row for each quantity in `labels`, a column for each migration model."""
    models = means["model"].unique()
    fig = new_figure(2 + 3 * len(models), 0.9 + 2.1 * len(labels), simulated=True)
    grid = fig.subplots(len(labels), len(models), sharex=True, sharey=True, squeeze=False)
    both_indices = (means["criterion"] == "silhouette").any()
    for axes, (column, label) in zip(grid, labels.items(), strict=True):
        for ax, model in zip(axes, models, strict=True):
            lines = means[means["model"] == model].groupby(["method", "criterion"])
            for (method, criterion), line in sorted(lines, key=lambda at: at[0][0] == VERDICT):
                style = _line(str(method))
                if method == VERDICT:
                    style["label"] = verdict_name
                elif both_indices:
                    style["label"] += f", {about_index(str(criterion)).in_text}"
                if criterion == "silhouette":
                    style |= {"linestyle": "--", "marker": "s", "markerfacecolor": "white"}
                ax.plot(line["true_fst"], line[column], **style)
            ax.set_xlim(left=0, right=1.05 * means["true_fst"].max())
            ax.locator_params("x", nbins=5)
            _zero_to_one(ax, percent)
        axes[0].set_ylabel(label)
    for top, bottom, model in zip(grid[0], grid[-1], models, strict=True):
        top.set_title(f"{model.capitalize()} model")
        bottom.set_xlabel("Fst")
    fig.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return fig


@styled
def videla_errors(table: pd.DataFrame) -> Figure:
    """Type III error: how often each index picks too few or too many groups."""
    errors = videla.type_iii_error(table)
    ks = errors.columns.unique(0)
    fig = new_figure(2.6 + 2 * len(ks), 4.4, simulated=True)
    axes = fig.subplots(1, len(ks), sharey=True, squeeze=False)[0]
    methods = errors.index.get_level_values("method")
    rows = np.arange(len(errors)) + 0.6 * pd.factorize(methods)[0]
    for ax, k in zip(axes, ks, strict=True):
        under, over = errors[k, "under"].to_numpy(), errors[k, "over"].to_numpy()
        right = 1 - under - over
        ax.barh(rows, under, color=GROUPS[4], label="too few")
        ax.barh(rows, right, left=under, color="0.88", label="right")
        ax.barh(rows, over, left=1 - over, color=GROUPS[5], label="too many")
        ax.barh(rows[methods == VERDICT], 1, fill=False, edgecolor="black", clip_on=False)
        ax.set(title=f"True K = {k}", xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Share of panels")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.tick_params(left=False)
        ax.spines["left"].set_visible(False)
    names = [
        _VERDICT_NAME
        if method == VERDICT
        else f"{videla.METHODS[method]}, {about_index(index).in_text}"
        for method, index in errors.index
    ]
    axes[0].set_yticks(rows, names)
    axes[0].invert_yaxis()
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return fig


@styled
def videla_misclassification(table: pd.DataFrame) -> Figure:
    """Each panel's misclassification, with the mean here and the published mean."""
    means = videla.misclassification(table)
    panels = table.drop_duplicates(["true_k", "replicate", "method"])
    fig = new_figure(1.6 + 2.3 * len(means.columns), 2.8, simulated=True)
    axes = fig.subplots(1, len(means.columns), sharex=True, sharey=True, squeeze=False)[0]
    for ax, k in zip(axes, means.columns, strict=True):
        for row, method in enumerate(means.index):
            shares = panels["misclassification"][
                (panels["true_k"] == k) & (panels["method"] == method)
            ]
            spread = np.linspace(-0.35, 0.35, len(shares) + 2)[1:-1]
            ax.scatter(shares, row + spread, 14, _line(method)["color"], alpha=0.4, linewidths=0)
        rows = np.arange(len(means))
        ax.plot(means[k], rows, "|", color="black", markersize=12, mew=2, label="mean here")
        published = videla.PUBLISHED.reindex(index=means.index, columns=[k])[k]
        ax.plot(published, rows, "D", color="black", fillstyle="none", label="published mean")
        ax.set(title=f"True K = {k}", xlim=(-0.05, 1), xlabel="Misclassified")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    axes[0].set_yticks(rows, [videla.METHODS.get(method, _VERDICT_NAME) for method in means.index])
    axes[0].set_ylim(len(means) - 0.5, -0.5)
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return fig


@styled
def power_curves(power: Power) -> Figure:
    """How often each method finds the groups of a `simulate.power` check, against Fst."""
    curves, thresholds = power.curves, power.thresholds
    fig = new_figure(7.5, 3.4, simulated=True)
    ax = fig.subplots()
    ax.axhline(ENOUGH, color=NEUTRAL, linewidth=0.8, linestyle=":")
    for place, method in enumerate(curves.columns):
        style, needed = _line(method), thresholds[method]
        style["label"] += ": not reached" if np.isnan(needed) else f": from {needed:g}"
        if method == VERDICT:
            style.update(linewidth=2.2, linestyle="--")
        else:
            # Curves often coincide, so their markers are rings of different sizes.
            style.update(markersize=13 - 2.2 * place, fillstyle="none")
        ax.plot(curves[method], **style)
    ax.set_xscale("log" if curves.index[0] > 0 else "linear")
    ax.set_xticks(curves.index, [f"{fst:g}" for fst in curves.index])
    ax.minorticks_off()
    ax.set(
        xlabel=f"Fst among {power.n_groups} equal groups", ylabel="Simulations with groups found"
    )
    ax.set_title(f"Modelled on {power.title}", wrap=True)
    _zero_to_one(ax, percent=True)
    fig.legend(loc="outside right center", title=f"Found in {ENOUGH:.0%}", alignment="left")
    return fig


def _line(method: str) -> dict[str, Any]:
    name = _VERDICT_NAME if method == VERDICT else about_method(method).title
    return {"color": _COLOURS.get(method, "black"), "label": name, "marker": "o", "markersize": 4}


def _zero_to_one(ax: Axes, percent: bool) -> None:
    ax.set_ylim(-0.04, 1.04)
    ax.grid(axis="y", color="0.93")
    if percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
