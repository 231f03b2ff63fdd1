"""The tables of a paper, in order."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from popviz.errors import InputError
from popviz.paper.study import Item, Study
from popviz.stats.popgen.amova import amova
from popviz.stats.popgen.diversity import diversity
from popviz.stats.popgen.group_distance import group_distance
from popviz.stats.popgen.loci import locus_summary
from popviz.writers.groups import group_table

_HEADINGS = {
    "n": "N", "na": "Na", "ne": "Ne", "shannon": "I", "ho": "Ho", "he": "He", "pic": "PIC",
    "pid": "PID", "fis": "Fis", "fst": "Fst", "hwe_p": "HWE p", "hwe_q": "HWE q", "p_value": "p",
    "q_value": "q", "phi": "Phi", "allelic_richness": "Ar", "private_alleles": "Private alleles",
    "sum_of_squares": "Sum of squares", "variance": "Variance", "percent": "%",
    "low": "Lower 95%", "high": "Upper 95%",
}  # fmt: skip
_MEANINGS = {
    "N": "samples",
    "Na": "alleles",
    "Ne": "effective alleles",
    "I": "Shannon's index",
    "Ho": "observed heterozygosity",
    "He": "expected heterozygosity",
    "uHe": "unbiased expected heterozygosity",
    "Ar": "allelic richness",
    "PIC": "polymorphism information content",
    "PID": "probability of identity under random mating",
    "Fis": "inbreeding coefficient",
    "HWE p": "exact test of Hardy-Weinberg proportions",
    "HWE q": "its false discovery rate",
    "q": "false discovery rate",
}
_UNTESTED = " The groups were drawn from these markers, so their differences are not tested."
_LOADINGS_AN_AXIS = 10


def _item(table: pd.DataFrame, caption: str, method: str = "") -> Item:
    """A journal's headings, explained, and no column that these markers leave empty."""
    table = table.dropna(axis="columns", how="all").rename(columns=_HEADINGS)
    key = "; ".join(f"{name}, {_MEANINGS[name]}" for name in table if name in _MEANINGS)
    return Item(table, f"{caption} {key}." if key else caption, method)


def _loci(study: Study) -> Item:
    table = locus_summary(study.analysis, seed=study.seed)
    caption = "Diversity at each locus, over all samples."
    if study.labels is not None:
        table[["fst", "fis"]] = study.fst.by_locus[["fst", "fis"]].to_numpy()
        caption += f" F-statistics are by {study.unit}."
    method = "Each locus was described by its alleles, heterozygosity and polymorphism information "
    method += "content (Botstein et al. 1980)."
    if table["hwe_p"].notna().any():
        caption += " Pooling unlike groups is enough to upset Hardy-Weinberg proportions."
        method += (
            " Hardy-Weinberg proportions were tested exactly, and corrected for the number of "
            "tests by the false discovery rate (Benjamini and Hochberg 1995)."
        )
    means = table.drop(columns=["pid", "hwe_p", "hwe_q"]).mean().to_frame("Mean").T
    return _item(pd.concat([table, means]).rename_axis("Locus"), caption, method)


def _diversity(study: Study) -> Item:
    table = diversity(study.analysis, study.labels)
    draw = table.attrs["rarefied_to_samples"]
    table = table.rename(columns={"he": "uHe"})
    table.insert(3, "fis", 1 - table["ho"] / table["uHe"].where(table["uHe"] > 0))
    with suppress(InputError):
        loci = study.loci_by_population
        means = loci[loci["n"] > 0].groupby("group")[["na", "ne", "shannon"]].mean()
        table = table.iloc[:, :1].join(means).join(table.iloc[:, 1:])
        table["Loci with HWE q < 0.05"] = (
            (loci["hwe_q"] < 0.05).where(loci["hwe_q"].notna()).astype(float)
            .groupby("group").sum(min_count=1)
        )  # fmt: skip
    by = "of the collection" if study.labels is None else f"by {study.unit}"
    return _item(
        table,
        f"Diversity {by}, as means over loci. Ar is for a draw of {draw:,} samples.",
        f"Allelic richness was rarefied to {draw:,} samples.",
    )


def _loci_by_population(study: Study) -> Item:
    table = study.loci_by_population.drop(columns="fst", errors="ignore")
    return _item(table, f"Diversity at each locus, by {study.unit}.")


def _amova(study: Study) -> Item:
    levels = study.levels if len(study.levels) > 1 else study.populations.to_frame()
    result = amova(study.analysis, levels, permutations=study.tests, seed=study.seed)
    tested = f", with {study.tests:,} permutations at each level" * bool(study.tests)
    return _item(
        result.table.rename_axis("Source"),
        f"Analysis of molecular variance{tested}. Phi-ST = {result.phi_st:.3f}."
        + _UNTESTED * (not study.levels),
        f"Variance was divided by AMOVA (Excoffier et al. 1992){tested}.",
    )


def _differentiation(study: Study) -> Item:
    pairwise, nei = study.fst.pairwise, group_distance(study.analysis, study.populations)
    table = pairwise.where(np.tri(len(nei), dtype=bool), nei).mask(np.eye(len(nei), dtype=bool))
    caption = f"Fst (below the diagonal) and Nei's distance (above) by {study.unit}."
    return Item(table, caption, "Distances between populations follow Nei (1972).")


def _fst(study: Study) -> Item:
    result, caption = study.fst, f"Fst by {study.unit}, overall and for each pair."
    table = result.table.copy()
    overall = [[result.overall, *result.interval, result.p_value]]
    everyone = pd.MultiIndex.from_tuples([("All", "")], names=table.index.names)
    table = pd.concat([pd.DataFrame(overall, everyone, table.columns[:4]), table])
    ways = [f"95% intervals from {study.bootstrap:,} bootstraps over loci"] * bool(study.bootstrap)
    ways += [f"p-values from {study.tests:,} permutations of samples"] * bool(study.tests)
    how = f"Fst was given {' and '.join(ways)}." if ways else ""
    return _item(table, f"{caption} {how}".strip() + _UNTESTED * (not study.levels), how)


def _number_of_groups(study: Study) -> Item:
    analysis = study.analysis
    table = analysis.scores.set_index(["method", "k"])
    table = table.rename(columns=lambda name: analysis.about("index", name).title)
    table.insert(0, "Support", analysis.scores["k"].map(analysis.verdict.support).to_numpy())
    caption = "Evidence for each number of groups, K. Support, from 0 to 1, is how reproducibly "
    caption += f"the samples fall into K groups. {analysis.verdict.text}"
    return Item(table.dropna(axis="columns", how="all"), caption)


def _samples(study: Study) -> Item:
    verdict = study.analysis.verdict
    title = study.analysis.about("method", verdict.method).title
    caption = f"Each sample's group ({title}, K = {verdict.k}) and passport."
    return Item(group_table(study.analysis), caption)


def _loadings(study: Study) -> Item:
    loadings = study.pca.loadings
    ranks = loadings.abs().rank(ascending=False, method="first").to_numpy()
    caption = f"The {_LOADINGS_AN_AXIS} alleles that weigh most in each principal component."
    return Item(loadings[(ranks <= _LOADINGS_AN_AXIS).any(axis=1)], caption)


def _assignment(study: Study) -> Item:
    result = study.dapc
    return Item(
        pd.crosstab(study.populations, result.assigned),
        f"Samples by their {study.unit} (rows) and the one that DAPC assigns them to (columns). "
        f"Of samples held out from the fit, {result.accuracy:.1%} go to their own; of those "
        f"fitted, shown here, {result.reassigned:.1%}."
        + " The groups were drawn from these markers, so both are flattered."
        * (not study.levels),
    )


def _mantel(study: Study) -> Item:
    test = study.mantel
    row = {"Samples": len(test.ids), "Sites": test.sites, "r": test.r, "p_value": test.p_value}
    return _item(
        pd.DataFrame(row | {"Slope per 1,000 km": 1000 * test.slope}, ["Mantel"]),
        "Correlation of genetic with geographic distance.",
        "Isolation by distance was tested on great-circle distances (Mantel 1967), with "
        f"{study.permutations:,} permutations of the sites.",
    )


TABLES: dict[str, Callable[[Study], Item]] = {
    "loci": _loci,
    "diversity": _diversity,
    "loci by population": _loci_by_population,
    "AMOVA": _amova,
    "differentiation": _differentiation,
    "Fst intervals": _fst,
    "number of groups": _number_of_groups,
    "samples": _samples,
    "PCA loadings": _loadings,
    "DAPC assignment": _assignment,
    "Mantel test": _mantel,
}
