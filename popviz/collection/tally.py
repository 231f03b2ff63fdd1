"""Allele counts by group, from which frequencies, heterozygosity and Fst all follow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Genotypes, packing
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums over the typed samples of each group. A share is an allele's copies / ploidy."""

    typed: Floats
    """Groups x loci: samples with a call."""
    shares: Floats
    """Groups x alleles: the sum of shares."""
    carriers: Floats
    """Groups x alleles: samples with at least one copy."""
    squares: Floats
    """Groups x loci: the sum of squared shares, over all alleles."""
    heterozygous: Floats
    """Groups x loci: the sum of the chances that two copies in one sample differ."""
    offsets: NDArray[np.int64]
    """As `Genotypes.offsets`."""

    def by_locus(self, per_allele: Floats) -> Floats:
        """Sum a per-allele array over the alleles of each locus."""
        if (np.diff(self.offsets) == 2).all():
            return per_allele[..., ::2] + per_allele[..., 1::2]
        return np.add.reduceat(per_allele, self.offsets[:-1], axis=-1)

    def frequencies(self) -> Floats:
        """Groups x alleles; NaN where a group has no call."""
        with np.errstate(invalid="ignore"):
            return self.shares / np.repeat(self.typed, np.diff(self.offsets), axis=1)


def tally(genotypes: Genotypes, codes: NDArray[np.integer[Any]] | None = None) -> Tally:
    """Count by group code (from 0; negative leaves a sample out), or all samples as one group."""
    codes = np.zeros(genotypes.n_samples, int) if codes is None else codes
    members = codes == np.arange(codes.max() + 1)[:, None]
    typed, squares, heterozygous = np.zeros((3, len(members), genotypes.n_loci))
    shares, carriers = np.zeros((2, len(members), genotypes.offsets[-1]))

    loci = np.flatnonzero(genotypes.is_packed)
    first = genotypes.offsets[loci]
    for group, member in enumerate(members if len(loci) else []):
        none, one, two = packing.genotype_counts(genotypes.packed, member).T
        typed[group, loci], heterozygous[group, loci] = none + one + two, one
        shares[group, first], shares[group, first + 1] = none + one / 2, two + one / 2
        carriers[group, first], carriers[group, first + 1] = none + one, two + one
        squares[group, loci] = none + two + one / 2

    general = np.flatnonzero(~genotypes.is_packed)
    weights, done = members.astype(float), 0
    for block in genotypes.take_loci(general).blocks():
        loci, done = general[done : done + block.n_loci], done + block.n_loci
        moved = np.repeat(genotypes.offsets[loci] - block.offsets[:-1], block.n_alleles)
        share = np.nan_to_num(block.general_shares()).astype(float)
        square = np.add.reduceat(share**2, block.offsets[:-1])
        ploidy = (block.general >= 0).sum(axis=2)
        differ = (1 - square) * ploidy / np.maximum(1, ploidy - 1)
        alleles = moved + np.arange(len(moved))
        shares[:, alleles], carriers[:, alleles] = weights @ share.T, weights @ (share > 0).T
        typed[:, loci], squares[:, loci] = weights @ (ploidy > 0).T, weights @ square.T
        heterozygous[:, loci] = weights @ differ.T
    return Tally(typed, shares, carriers, squares, heterozygous, genotypes.offsets)


def tallies(genotypes: Genotypes, codes: NDArray[np.integer[Any]]) -> Iterator[Tally]:
    """`tally` for consecutive runs of loci, so that memory stays small with many groups."""
    for loci in progress(spans(genotypes.n_loci, 2**18 // (codes.max() + 1)), "Counting alleles"):
        yield tally(genotypes.take_loci(loci), codes)
