"""How informative each locus is, and whether it is in Hardy-Weinberg proportions."""

from math import factorial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from popviz.collection import CollectionLike, as_collection, as_labels
from popviz.collection.ids import group_codes
from popviz.collection.tally import Floats, Tally, tallies
from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.memory import require_memory
from popviz.stats.popgen.diversity import unbiased_heterozygosity, usual_ploidy
from popviz.stats.popgen.fst import adjusted, fst
from popviz.stats.popgen.hardy_weinberg import default_draws, hardy_weinberg


def locus_summary(
    collection: CollectionLike, groups: Any = None, *, draws: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """A row for each locus or, with `groups`, for each group and locus. Missing calls are left out.

    `n`, `na`, `ne`, `shannon`
        Typed samples, alleles seen, effective alleles (1 / sum p^2) and -sum p ln p.
    `ho`, `he`, `fis`
        Observed heterozygosity, 1 - sum p^2, and Weir and Cockerham's (1984) inbreeding.
    `pic`
        Polymorphism information content (Botstein et al. 1980); 2f(1 - f) for a band.
    `pid`
        The chance that two unrelated samples match, under random mating. Inbred lines match more
        often: with the chance 1 - `he`.
    `hwe_p`, `hwe_q`
        The exact Hardy-Weinberg test, and its false discovery rate over the table's polymorphic
        rows (Benjamini and Hochberg 1995).
    `fst`
        With groups: the locus's Fst among all of them, the same in each group's row.

    Dominant and haploid markers show no heterozygotes, so `ho`, `fis` and the test are NaN. The
    test is also NaN where polyploid calls differ in length, as their dosage is then in doubt.

    Parameters
    ----------
    groups
        A label for each sample, or the name of a passport column.
    draws
        The most random draws for a test that cannot be summed in full (more than two alleles, or
        polyploid). By default 10,000, or fewer in large sets; `attrs["draws"]` says. 0 skips them.

    Examples
    --------
    >>> import popviz as pv
    >>> table = locus_summary(pv.Collection.from_dosages([[0], [1], [1], [2]]))
    >>> table.loc["L1", ["na", "ho", "he", "pic", "hwe_p"]].tolist()
    [2.0, 0.5, 0.5, 0.375, 1.0]
    """
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("A table of loci")
    draws = default_draws(genotypes) if draws is None else draws
    check_counts(0, draws=draws, seed=check_seed(seed))
    labels = [0] * len(collection) if groups is None else as_labels(groups, collection)
    codes, names = group_codes(labels, collection.ids, "groups")
    if not len(names):
        raise InputError("No sample has a label in groups.")
    rows = len(names) * genotypes.n_loci
    require_memory(300 * rows, f"A table of {rows:,} rows", "Use fewer groups or loci.")

    ploidy = usual_ploidy(genotypes)
    parts = [_measures(counts, ploidy) for counts in tallies(genotypes, codes)]
    table = pd.DataFrame(
        {key: np.hstack([part[key] for part in parts]).ravel() for key in parts[0]},
        collection.loci
        if groups is None
        else pd.MultiIndex.from_product([names, collection.loci], names=["group", "locus"]),
    )
    if genotypes.ploidy == 1:
        table[["ho", "fis"]] = np.nan
    if collection.kind == "dominant":
        table["pic"] = table["he"]
    if len(names) > 1:
        table["fst"] = np.tile(fst(collection, labels).by_locus["fst"], len(names))
    p = table["hwe_p"] = hardy_weinberg(genotypes, codes, draws, seed).ravel()
    varies = table["na"].to_numpy() > 1
    table["hwe_q"] = np.where(varies, adjusted(np.where(varies, p, np.nan)), p)
    table.attrs["draws"] = draws
    return table


def _measures(counts: Tally, ploidy: int) -> dict[str, Any]:
    p = counts.frequencies()
    powers = [counts.by_locus((p * p) ** power) for power in range(1, max(2, ploidy) + 1)]
    with np.errstate(divide="ignore", invalid="ignore"):
        ho, expected = counts.heterozygous / counts.typed, unbiased_heterozygosity(counts)
        return {
            "n": counts.typed.astype(int),
            "na": counts.by_locus((p > 0).astype(float)).astype(int),
            "ne": 1 / powers[0],
            "shannon": counts.by_locus(entr(p)),
            "ho": ho,
            "he": 1 - powers[0],
            "pic": 1 - powers[0] - powers[0] ** 2 + powers[1],
            "pid": _identity(powers[:ploidy]),
            "fis": 1 - ho / np.where(expected > 1e-9, expected, np.nan),
        }


def _identity(powers: list[Floats]) -> Floats:
    """The sum of squared genotype frequencies at ploidy k, from the sums of p^2, p^4 ... p^2k.

    It is k!^2 times the term in x^k of the product over alleles of f(p^2 x), where f(x) is the sum
    of x^j / j!^2. The product is taken as the exponential of a sum of logarithms, term by term.
    """
    f = [1 / factorial(j) ** 2 for j in range(len(powers) + 1)]
    slopes: list[float] = []  # Of log f.
    terms: list[Any] = [1.0]
    for k in range(1, len(f)):
        slopes.append(k * f[k] - sum(slopes[j] * f[k - 1 - j] for j in range(k - 1)))
        terms.append(sum(slopes[j] * powers[j] * terms[k - 1 - j] for j in range(k)) / k)
    return np.asarray(terms[-1] / f[-1])
