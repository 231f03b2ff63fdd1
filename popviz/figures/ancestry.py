"""Checks on ancestry runs: the chains, and the scores for choosing K."""

from collections.abc import Iterable

from matplotlib.ticker import MaxNLocator

from popviz.errors import InputError
from popviz.figures.style import Figure, new_figure, styled
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns
from popviz.stats.cluster.counts import group_counts
from popviz.stats.cluster.indices import MODEL_SCORES
from popviz.style.palette import GROUPS


@styled
def traces(runs: AncestryRuns | AncestryFit, k: int | Iterable[int] | None = None) -> Figure:
    """The log-likelihood and alpha along each Gibbs chain, a row for each K (by default, all).

    After the shaded burn-in, converged chains are level bands that lie on one another.
    """
    by_k: dict[int, tuple[AncestryFit, ...]]
    if isinstance(runs, AncestryFit):
        by_k = {runs.k: (runs,)}
    else:
        by_k = {one: runs.replicates(one) for one in group_counts(runs.ks if k is None else k)}
    fig = new_figure(9, 0.6 + 1.6 * len(by_k), next(iter(by_k.values()))[0].simulated)
    grid = fig.subplots(len(by_k), 2, sharex=True, squeeze=False)
    for row, (one, fits) in zip(grid, by_k.items(), strict=True):
        chains = [fit.trace for fit in fits if fit.trace is not None]
        if not chains:
            raise InputError('Only runs of admixture(..., model="structure") have chains to draw.')
        burn_in = max(chains[0].index[chains[0]["burn_in"]], default=0)
        for ax, column in zip(row, ("ln_l", "alpha"), strict=True):
            for chain in chains:
                # The first steps, far below the rest, would flatten everything else.
                ax.plot(chain[column].loc[burn_in // 10 :], linewidth=0.5, alpha=0.8)
            ax.axvspan(0, burn_in, color="0.92", zorder=0)
            ax.ticklabel_format(useOffset=False)
        r_hat = max(fit.statistics["r_hat"] for fit in fits)
        row[0].set(title=f"K = {one}, largest R-hat {r_hat:.2f}", ylabel="ln L")
        row[1].set(ylabel="alpha", visible=one > 1)
    for ax in grid[-1]:
        ax.set_xlabel("Iteration (burn-in shaded)")
    return fig


@styled
def ancestry_scores(runs: AncestryRuns) -> Figure:
    """Cross-entropy, or ln P(D) and Evanno's delta K, against K, with the best K ringed."""
    scores = runs.scores.dropna(axis="columns", how="all")
    names = [name for name in MODEL_SCORES if name in scores]
    if not names:
        raise InputError(f"These {runs.method} runs have no scores to draw: the files hold none.")
    fig = new_figure(1 + 3.6 * len(names), 3.1, runs.fits[0].simulated)
    axes = fig.subplots(1, len(names), sharex=True, squeeze=False)[0]
    for ax, name in zip(axes, names, strict=True):
        curve, spread = scores[name], scores.get(f"{name}_sd")
        ax.errorbar(
            curve.index, curve, spread, color=GROUPS[0], marker="o", markersize=3, capsize=2
        )
        about = MODEL_SCORES[name]
        best = curve.nsmallest(1) if about.lowest_is_best else curve.nlargest(1)
        ax.plot(best, "o", color=GROUPS[0], markersize=10, fillstyle="none")
        title = about.title + ", mean and sd" * (spread is not None)
        end = "lowest" if about.lowest_is_best else "highest"
        ax.set(xlabel="K", title=f"{title}\n({end} is best)")
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        ax.ticklabel_format(useOffset=False)
    return fig
