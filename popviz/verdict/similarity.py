"""Similarity between samples, measured apart on each of several stretches of the loci."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from popviz.collection import Collection, Genotypes
from popviz.runtime.threads import run_in_threads
from popviz.stats.distance.geometry import Geometry
from popviz.verdict import effort, thresholds
from popviz.verdict.loci import Matrix, Positions, standardised, usable_loci


@dataclass(frozen=True, eq=False)
class Similarity:
    """What the tests for structure work on. A sample's own share of it would be about 1."""

    samples: Positions
    """Positions in the collection."""
    folds: Matrix
    """Folds x samples x samples, centred, with 0 on the diagonal. Ready distances are one fold."""
    linked: bool = False
    """Whether a haplotype may span two neighbouring folds."""

    @classmethod
    def of(cls, collection: Collection, geometry: Geometry, samples: Positions) -> "Similarity":
        """Measure it. There must be at least `FEWEST_SAMPLES` samples."""
        genotypes = collection.genotypes
        if genotypes.n_loci:
            loci = usable_loci(collection, geometry.coordinates)
            faint = geometry.eigenvalues[0] < thresholds.FAINT * geometry.gram.trace()
            folds = _products(genotypes, loci, samples, unlink=faint)
            _allow_for_gaps(folds, genotypes, loci, samples)
        else:
            folds = geometry.gram[np.ix_(samples, samples)][None]
        folds *= _weights(folds.sum(axis=0))
        for fold in folds:
            centre(fold)
        return cls(samples, folds, collection.kind != "ssr" and len(folds) == effort.FOLDS)

    @cached_property
    def total(self) -> Matrix:
        """The sum of the folds."""
        return np.asarray(self.folds.sum(axis=0))


def centre(matrix: Matrix) -> Matrix:
    """In place, make the diagonal 0 and each row sum to 0 (Székely and Rizzo 2014)."""
    n = len(matrix)
    np.fill_diagonal(matrix, 0)
    sums = matrix.sum(axis=1)
    offsets = (sums - sums.sum() / (2 * (n - 1))) / (n - 2)
    matrix -= offsets
    matrix -= offsets[:, None]
    np.fill_diagonal(matrix, 0)
    return matrix


def _products(genotypes: Genotypes, loci: Positions, samples: Positions, unlink: bool) -> Matrix:
    """Sum the products of standardised allele shares over each run of neighbouring loci."""
    runs = np.array_split(loci, min(effort.FOLDS, len(loci)))
    folds = np.zeros((len(runs), len(samples), len(samples)), np.float32)

    def add(fold: int) -> None:
        for rows in standardised(genotypes.take_loci(runs[fold]), samples, unlink):
            folds[fold] += rows.T @ rows

    run_in_threads(add, range(len(runs)), "Testing for structure")
    return folds


def _allow_for_gaps(
    folds: Matrix, genotypes: Genotypes, loci: Positions, samples: Positions
) -> None:
    """In place, scale each pair up from the loci typed in both to all the loci."""
    some = np.random.default_rng(0).permutation(loci)[: effort.LOCI_A_BLOCK]
    typed = genotypes.take_loci(some).typed()[:, samples]
    if not typed.all():
        flags = typed.astype(np.float32)
        folds *= (len(flags) + 1) / (flags.T @ flags + 1)


def _weights(total: Matrix) -> Matrix:
    """Factors that keep an odd sample, or a few, from taking an axis to themselves.

    What a sample shares with too few others to make a group is its own, and is held to a limit.
    """
    own = total.diagonal().copy()
    np.fill_diagonal(total, -np.inf)
    fellows = thresholds.SMALLEST_GROUP - 1
    own -= np.partition(total, -fellows, axis=1)[:, -fellows].clip(0)
    unit = float(np.median(own[own > 0])) if (own > 0).any() else 1.0
    weights = 1 / np.sqrt(np.maximum(own / thresholds.STRANGER, unit))
    return np.asarray(weights * weights[:, None], np.float32)
