"""Genotypes as centred and scaled allele shares (copies / ploidy), a block of loci at a time."""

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
    def of(
        cls,
        genotypes: Genotypes,
        rare: float | None = RARE,
        samples: NDArray[np.intp] | None = None,
    ) -> Iterator[Shares]:
        """The packed loci, then the others, of all or some `samples`. Use it on a block of loci.

        With `rare=None` the shares are only centred: every weight is 1.
        """

        def weigh(*alleles: Floats) -> Floats:
            if rare is None:
                return np.ones_like(alleles[0])
            return np.sqrt(sum(1 / (one + rare) for one in alleles), dtype=np.float32)

        if len(genotypes.packed):
            dosages, members = packing.dosages(genotypes.packed, genotypes.n_samples), None
            if samples is not None:
                dosages = dosages.take(samples, axis=1)
                members = np.isin(np.arange(genotypes.n_samples), samples)
            none, one, two = packing.genotype_counts(genotypes.packed, members).T[:, :, None]
            second = ((one / 2 + two) / np.maximum(1, none + one + two)).astype(np.float32)
            weights = weigh(second, 1 - second)
            deviations, typed = dosages - 2 * second, dosages >= 0
            deviations *= weights / 2
            if not typed.all():
                deviations *= typed
            yield cls(deviations, second, weights, typed, None)
        if len(genotypes.general):
            columns = slice(None) if samples is None else samples
            shares = genotypes.general_shares()[:, columns]
            called = np.maximum(1, np.isfinite(shares).sum(axis=1, keepdims=True))
            frequencies = (np.nansum(shares, axis=1, keepdims=True) / called).astype(np.float32)
            weights = weigh(frequencies)
            deviations = np.nan_to_num(shares - frequencies, copy=False) * weights
            typed = genotypes.general[:, columns, 0] >= 0
            n_alleles = genotypes.n_alleles[~genotypes.is_packed]
            yield cls(deviations, frequencies, weights, typed, n_alleles)
