"""Genotypes as allele shares (copies / ploidy), a block of loci at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Genotypes, packing

Floats = NDArray[np.float32]

RARE = 0.01
"""Added to each frequency before weighting, so that no rare allele outweighs the rest."""


@dataclass(frozen=True, eq=False)
class Shares:
    """One row an allele, one column a sample. A two-allele locus has only its second allele."""

    deviations: Floats
    """(Share - frequency) x weight; 0 where the call is missing."""
    frequencies: Floats
    weights: Floats
    """About 1 / sqrt(frequency), which makes least squares follow the likelihood."""
    typed: NDArray[np.bool_]
    """Loci x samples."""
    n_alleles: NDArray[np.int64] | None
    """The rows of each locus; None when all loci have two alleles and one row."""

    @classmethod
    def of(cls, genotypes: Genotypes) -> Iterator[Shares]:
        """The packed loci, then the others. Use it on a block of large data."""
        if len(genotypes.packed):
            dosages = packing.dosages(genotypes.packed, genotypes.n_samples)
            none, one, two = packing.genotype_counts(genotypes.packed).T[:, :, None]
            second = ((one / 2 + two) / np.maximum(1, none + one + two)).astype(np.float32)
            weights = np.sqrt(1 / (second + RARE) + 1 / (1 - second + RARE))
            deviations, typed = dosages - 2 * second, dosages >= 0
            deviations *= weights / 2
            if not typed.all():
                deviations *= typed
            yield cls(deviations, second, weights, typed, None)
        if len(genotypes.general):
            shares = genotypes.general_shares()
            called = np.maximum(1, np.isfinite(shares).sum(axis=1, keepdims=True))
            frequencies = (np.nansum(shares, axis=1, keepdims=True) / called).astype(np.float32)
            weights = 1 / np.sqrt(frequencies + RARE)
            deviations = np.nan_to_num(shares - frequencies, copy=False) * weights
            n_alleles = genotypes.n_alleles[~genotypes.is_packed]
            yield cls(deviations, frequencies, weights, genotypes.general[:, :, 0] >= 0, n_alleles)
