"""Weir and Cockerham's (1984) F-statistics."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import CollectionLike, Genotypes, as_collection
from popviz.collection.ids import known_groups
from popviz.collection.tally import Tally, tallies


@dataclass(frozen=True, eq=False)
class Fst:
    """Differentiation between groups. NaN where no locus varies or groups are too small."""

    overall: float
    fis: float
    """Inbreeding within groups; NaN for haploid and dominant markers."""
    _genotypes: Genotypes = field(repr=False)
    _codes: NDArray[np.intp] = field(repr=False)
    _names: pd.Index = field(repr=False)

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        """Fst for each two groups, 0 on the diagonal; computed when first asked for."""
        k = len(self._names)
        sums = np.zeros((3, k, k))
        for counts in tallies(self._genotypes, self._codes):
            for a, b in combinations(range(k), 2):
                sums[:, a, b] += _components(counts, slice(a, b + 1, b - a))
        among, inside, _ = sums + sums.transpose(0, 2, 1)
        values = _ratio(among, among + inside)
        np.fill_diagonal(values, 0)
        return pd.DataFrame(values, self._names, self._names)


def fst(collection: CollectionLike, groups: Any) -> Fst:
    """Fst from variance components summed over alleles and loci, for any ploidy.

    `groups` holds a label for each sample, or names a passport column. Samples with no label and
    missing calls are left out. Dominant markers count as haploid.

    >>> import popviz as pv
    >>> pv.fst(pv.Collection.from_dosages([[0], [0], [2], [2]]), [1, 1, 2, 2]).overall
    1.0
    """
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("Fst")
    codes, names = known_groups(collection.column_or_labels(groups), collection.ids, "Fst")
    among, inside, in_samples = sum(
        (_components(counts, slice(None)) for counts in tallies(genotypes, codes)), np.zeros(3)
    )
    fis = 1 - _ratio(in_samples, inside) if genotypes.ploidy > 1 else np.nan
    return Fst(float(_ratio(among, among + inside)), float(fis), genotypes, codes, names)


def _components(counts: Tally, groups: slice) -> NDArray[np.float64]:
    """The variance among groups, within groups, and the part of that within samples.

    This is a one-way analysis of variance of each sample's allele shares, which for diploids is
    Weir and Cockerham's a, b + c and c.
    """
    sizes, shares = counts.typed[groups], counts.shares[groups]
    n, present = sizes.sum(axis=0), (sizes > 0).sum(axis=0)
    usable = (present > 1) & (n > present)
    squares = counts.squares[groups].sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        fitted = (counts.by_locus(shares**2) / np.maximum(sizes, 1)).sum(axis=0)
        between = (fitted - counts.by_locus(shares.sum(axis=0) ** 2) / n) / (present - 1)
        within = (squares - fitted) / (n - present)
        typical_size = (n - (sizes**2).sum(axis=0) / n) / (present - 1)
        parts = (
            (between - within) / typical_size,
            within + 1 - squares / n,
            counts.heterozygous[groups].sum(axis=0) / n,
        )
    return np.array([part[usable].sum() for part in parts])


def _ratio(part: Any, total: Any) -> Any:
    return part / np.where(total > 1e-9, total, np.nan)
