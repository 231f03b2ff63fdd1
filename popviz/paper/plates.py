"""The figures of a paper, in order."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from popviz import figures
from popviz.errors import InputError
from popviz.figures.labels import thin_ticks
from popviz.figures.style import DOUBLE_COLUMN, SINGLE_COLUMN, on_page
from popviz.paper.sites import site_map
from popviz.paper.study import Item, Study
from popviz.stats.cluster.nj import NeighbourTree, nj_tree
from popviz.stats.methods import by_preference
from popviz.views.places import places

_DENDROGRAM_REPLICATES = 100
"""At most: the neighbour-joining tree is the one whose support is reported in full."""


@dataclass(frozen=True)
class TreeItem(Item):
    """A figure whose tree is also written as Newick."""

    tree: NeighbourTree | None = None


def _coloured(labels: pd.Series | None) -> str:
    return "" if labels is None else f", coloured by {labels.name}"


def _supported(replicates: int) -> str:
    text = f" Numbers are percentages of {replicates:,} bootstraps over loci, shown from 50 up "
    return text + "where there is room." if replicates else ""


def _map(study: Study) -> Item:
    spots = places(study.analysis.collection.passport)
    if len(pd.DataFrame([spots.longitude, spots.latitude]).T.dropna().drop_duplicates()) < 2:
        raise InputError("The passport's latitude and longitude, or country, give under 2 places.")
    labels = study.colours if study.found is None else study.found
    return Item(
        site_map(study.analysis, labels),
        f"Origin of the samples{_coloured(labels)}. Close sites share a circle, and a sample "
        "without coordinates is put in the middle of its country. Outlines: Natural Earth.",
    )


def _tree(study: Study) -> Item:
    support = f", with support from {study.bootstrap:,} bootstraps over loci (Felsenstein 1985)"
    return TreeItem(
        figures.tree(study.tree, study.colours),
        f"Unrooted neighbour-joining tree of the samples{_coloured(study.colours)}."
        + _supported(study.bootstrap),
        "Trees were built by neighbour joining (Saitou and Nei 1987)"
        f"{support * bool(study.bootstrap)}.",
        study.tree,
    )


def _named_tree(study: Study) -> Item:
    return Item(
        figures.tree(study.tree, study.colours, layout="rectangular", names=True),
        "The neighbour-joining tree with every sample named, rooted at its midpoint."
        + _supported(study.bootstrap),
    )


def _population_tree(study: Study) -> Item:
    if study.populations.nunique() < 3:
        raise InputError("A tree of populations needs at least 3.")
    tree = nj_tree(study.analysis, study.bootstrap, groups=study.populations, seed=study.seed)
    wider = None
    if len(study.levels) > 1:
        column = study.analysis.collection.passport[study.levels[-2]]
        wider = column.groupby(study.populations).first()
    return TreeItem(
        figures.tree(tree, wider, layout="rectangular", names=True),
        f"Neighbour-joining tree of Nei's distances by {study.unit}, rooted at its midpoint"
        f"{_coloured(wider)}.{_supported(study.bootstrap)}",
        tree=tree,
    )


def _dendrogram(study: Study) -> Item:
    analysis, replicates = study.analysis, min(study.bootstrap, _DENDROGRAM_REPLICATES)
    if not (methods := [m for m in by_preference(analysis.trees) if m in ("ward", "upgma")]):
        raise InputError("The analysis has no Ward or UPGMA tree.")
    method, column = methods[0], study.section
    k = analysis.verdict.k if analysis.verdict.k in analysis.groupings[method] else 1
    return Item(
        figures.dendrogram(analysis, method, k, color_by=column, bootstrap=replicates),
        f"{analysis.about('method', method).title} dendrogram"
        + f", cut into {k} groups" * (k > 1)
        + f", over a strip coloured by {column}" * bool(column)
        + ". CPCC, cophenetic correlation; AC, agglomerative coefficient."
        + _supported(replicates),
    )


def _pcoa(study: Study) -> Item:
    return Item(
        figures.ordination(study.analysis.ordination, study.colours),
        f"Principal coordinates of the distances between samples{_coloured(study.colours)}.",
        "The distances were ordinated by principal coordinates (Gower 1966).",
    )


def _pca(study: Study) -> Item:
    return Item(
        figures.ordination(study.pca, study.colours),
        f"Principal components of the samples' alleles{_coloured(study.colours)}.",
        "Principal components were taken of centred, unscaled allele frequencies within samples, "
        "with the mean in place of a missing call.",
    )


def _dapc(study: Study) -> Item:
    return Item(
        figures.ordination(study.dapc, study.populations),
        f"Discriminant analysis of {study.dapc.axes} principal components, by {study.unit}. "
        "Percentages are of the variance among groups.",
        f"DAPC (Jombart et al. 2010) kept {study.dapc.axes} components, chosen by five-fold "
        "cross-validation.",
    )


def _number_of_groups(study: Study) -> Item:
    caption = "Evidence for each number of groups, K. Rings mark each method's best score."
    return Item(figures.k_curves(study.analysis), caption)


def _membership(study: Study) -> Item:
    analysis, verdict = study.analysis, study.analysis.verdict
    if verdict.k < 2:
        raise InputError("The verdict found no groups.")
    method = next((m for m in analysis.ancestry if verdict.k in analysis.groupings[m]), None)
    method, column = method or verdict.method, study.section
    ks = sorted({verdict.k, *verdict.levels} & set(analysis.groupings[method]))
    figure = figures.bars(analysis, method, ks, by=column)
    dropped = thin_ticks(figure.axes[-1])
    narrow = " Narrow sections are not named." * bool(column and dropped)
    share = "shares of ancestry" if method in analysis.ancestry else "group"
    return Item(
        figure,
        f"Each sample's {share}" + f", in sections by {column}" * bool(column) + "." + narrow,
    )


def _fst(study: Study) -> Item:
    with on_page(SINGLE_COLUMN if study.populations.nunique() <= 5 else DOUBLE_COLUMN):
        return Item(figures.pairwise_fst(study.fst), f"Pairwise Fst by {study.unit}.")


def _isolation(study: Study) -> Item:
    caption = "Genetic against geographic distance for all pairs of samples, with the "
    with on_page(SINGLE_COLUMN):
        return Item(figures.isolation_by_distance(study.mantel), caption + "least-squares line.")


FIGURES: dict[str, Callable[[Study], Item]] = {
    "map": _map,
    "tree": _tree,
    "named tree": _named_tree,
    "population tree": _population_tree,
    "dendrogram": _dendrogram,
    "PCoA": _pcoa,
    "PCA": _pca,
    "DAPC": _dapc,
    "number of groups": _number_of_groups,
    "membership": _membership,
    "Fst": _fst,
    "isolation by distance": _isolation,
}
