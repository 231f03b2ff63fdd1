"""Weir and Cockerham's (1984) F-statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.collection.ids import known_groups
from popviz.collection.tally import Floats, Tally, tallies
from popviz.errors import check_counts, check_seed
from popviz.runtime.threads import in_threads
from popviz.stats.distance import Distances, distance
from popviz.stats.popgen.permutation import separation_p

_MOST_RUNS = 200
"""Beyond this many loci the bootstrap draws runs of neighbours, to keep linked loci together."""


@dataclass(frozen=True, eq=False, repr=False)
class Fst:
    """Differentiation between groups. NaN where no locus varies or groups are too small.

    Intervals hold 95% of the bootstrap values, and are NaN without `bootstrap`. P-values say how
    often samples shuffled among the groups differ as much. Each is computed when first asked for.
    """

    overall: float
    fis: float
    """Inbreeding within groups; NaN for haploid and dominant markers."""
    bootstrap: int
    permutations: int
    seed: int
    _collection: Collection
    _codes: NDArray[np.intp]
    _names: pd.Index
    _parts: Floats
    """`_components` of all groups."""

    @cached_property
    def by_locus(self) -> pd.DataFrame:
        """`fst` and `fis` of each locus."""
        values = _statistics(self._parts, self._collection)
        return pd.DataFrame(dict(zip(("fst", "fis"), values, strict=True)), self._collection.loci)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Of `overall`."""
        return self._interval(self._in_runs(self._parts))

    @cached_property
    def fis_interval(self) -> tuple[float, float]:
        """Of `fis`."""
        return self._interval(self._in_runs(self._parts), statistic=1)

    @cached_property
    def p_value(self) -> float:
        """Of `overall`."""
        return self._test(range(len(self._names))) if np.isfinite(self.overall) else np.nan

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        """Fst for each two groups, 0 on the diagonal."""
        return self._square(_statistics(self._pair_parts.sum(axis=2).T, self._collection)[0], 0)

    @cached_property
    def pairwise_interval(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The lower and upper limits of `pairwise`."""
        low, high = np.array([self._interval(parts) for parts in self._pair_parts]).T
        return self._square(low, 0), self._square(high, 0)

    @cached_property
    def pairwise_p(self) -> pd.DataFrame:
        """The p-values of `pairwise`, not corrected for their number."""
        first, *rest = self._pairs  # The first test measures the distances, on all threads.
        p = [self._test(first), *in_threads(self._test, rest, "Testing pairs of groups")]
        return self._square(p, np.nan).where(self.pairwise.notna())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a pair: `fst`, `low`, `high`, `p_value`, and its false discovery rate `q_value`."""
        a, b = np.array(self._pairs).T
        squares = (self.pairwise, *self.pairwise_interval, self.pairwise_p)
        table = pd.DataFrame(
            np.transpose([square.to_numpy()[a, b] for square in squares]),
            pd.MultiIndex.from_arrays([self._names[a], self._names[b]], names=["group", "other"]),
            ["fst", "low", "high", "p_value"],
        )
        return table.assign(q_value=adjusted(table["p_value"].to_numpy()))

    def __repr__(self) -> str:
        limits = " (95%: {:.4f} to {:.4f})".format(*self.interval) if self.bootstrap else ""
        return (
            f"<Fst of {len(self._names):,} groups: {self.overall:.4f}{limits}; Fis {self.fis:.4f}>"
        )

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self._names)), 2))

    @cached_property
    def _run_of_locus(self) -> NDArray[np.intp]:
        loci = self._parts.shape[1]
        return np.arange(loci) * min(loci, _MOST_RUNS) // loci

    def _in_runs(self, parts: Floats, first: int = 0) -> Floats:
        """Sum the components of consecutive loci, from locus `first`, by run."""
        runs = self._run_of_locus[first : first + parts.shape[1]]
        return np.array([np.bincount(runs, part, self._run_of_locus[-1] + 1) for part in parts])

    @cached_property
    def _pair_parts(self) -> Floats:
        """Pairs x components x runs."""
        sums, done = np.zeros((len(self._pairs), 3, self._run_of_locus[-1] + 1)), 0
        for counts in tallies(self._collection.genotypes, self._codes):
            for row, (a, b) in zip(sums, self._pairs, strict=True):
                row += self._in_runs(_components(counts, slice(a, b + 1, b - a)), done)
            done += counts.typed.shape[1]
        return sums

    @cached_property
    def _draws(self) -> Floats:
        """Runs x replicates: how often each run is drawn."""
        runs, rng = self._run_of_locus[-1] + 1, np.random.default_rng(self.seed)
        return rng.multinomial(runs, np.full(runs, 1 / runs), self.bootstrap).T.astype(float)

    def _interval(self, parts: Floats, statistic: int = 0) -> tuple[float, float]:
        values = _statistics(parts @ self._draws, self._collection)[statistic]
        values = values[np.isfinite(values)]
        if not len(values) or parts.any(axis=0).sum() < 2:
            return np.nan, np.nan
        low, high = np.quantile(values, [0.025, 0.975])
        return float(low), float(high)

    @cached_property
    def _squares(self) -> Distances:
        """A pair with no locus in common gets the mean, which favours no grouping."""
        found = distance(self._collection, "euclidean")
        squares = pd.Series(found.condensed**2)
        return replace(found, condensed=np.asarray(squares.fillna(squares.mean()), float))

    def _test(self, groups: Sequence[int]) -> float:
        if not self.permutations:
            return np.nan
        rows = np.flatnonzero(np.isin(self._codes, groups))
        return separation_p(
            self._squares.take(rows), self._codes[rows], self.permutations, self.seed
        )

    def _square(self, values: Any, diagonal: float) -> pd.DataFrame:
        square = np.full((len(self._names),) * 2, diagonal, float)
        a, b = np.array(self._pairs).T
        square[a, b] = square[b, a] = values
        return pd.DataFrame(square, self._names, self._names)


def fst(
    collection: CollectionLike,
    groups: Any,
    *,
    bootstrap: int = 0,
    permutations: int = 999,
    seed: int = 0,
) -> Fst:
    """Fst from variance components summed over alleles and loci, for any ploidy.

    `groups` holds a label for each sample, or names a passport column. Samples with no label and
    missing calls are left out. Dominant markers count as haploid. `bootstrap` resamples loci for
    the intervals; `permutations` shuffle whole samples for the p-values, so inbreeding is allowed.

    >>> import popviz as pv
    >>> pv.fst(pv.Collection.from_dosages([[0], [0], [2], [2]]), [1, 1, 2, 2]).overall
    1.0
    """
    check_counts(0, bootstrap=bootstrap, permutations=permutations, seed=check_seed(seed))
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("Fst")
    codes, names = known_groups(collection.column_or_labels(groups), collection.ids, "Fst")
    parts = np.hstack([_components(counts, slice(None)) for counts in tallies(genotypes, codes)])
    overall, fis = map(float, _statistics(parts.sum(axis=1), collection))
    return Fst(overall, fis, bootstrap, permutations, seed, collection, codes, names, parts)


def adjusted(p: Floats) -> Floats:
    """False discovery rates (Benjamini and Hochberg 1995). NaN is no test, and stays NaN."""
    order = np.argsort(p)[: np.isfinite(p).sum()][::-1]
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return q


def _statistics(parts: Floats, collection: Collection) -> tuple[Any, Any]:
    """Fst and Fis."""
    among, inside, in_samples = parts
    shows_heterozygotes = 1 if collection.genotypes.ploidy > 1 else np.nan
    return _ratio(among, among + inside), shows_heterozygotes - _ratio(in_samples, inside)


def _components(counts: Tally, groups: slice) -> Floats:
    """By locus, the variance among groups, within groups, and the part of that within samples.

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
    return np.where(usable, parts, 0)


def _ratio(part: Any, total: Any) -> Any:
    return part / np.where(total > 1e-9, total, np.nan)
