"""Masked calls, and how well a fit that never saw them predicts them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Genotypes
from popviz.collection.shares import Floats, Shares
from popviz.runtime.progress import progress
from popviz.runtime.threads import in_threads, spans
from popviz.stats.ancestry.relationship import overlap_loci
from popviz.stats.cluster.align import Memberships

_FOLDS = 10
_RUNS = 100
_LONGEST_RUN = 200
_FLOOR = 0.1
"""No allele is predicted at less than this share of its overall frequency."""


@dataclass(frozen=True, eq=False)
class Holdout:
    """Samples and loci dealt into folds; a call is masked when both are in the same fold.

    Loci are dealt in runs, so that a masked call's linked neighbours are masked with it.
    """

    genotypes: Genotypes
    sample_folds: NDArray[np.int64]
    locus_folds: NDArray[np.int64]
    """-1 for the loci between runs, which only panels of over 20,000 have."""

    @classmethod
    def draw(cls, genotypes: Genotypes, rng: np.random.Generator) -> Holdout:
        n_loci = genotypes.n_loci
        folds, runs = max(2, min(_FOLDS, genotypes.n_samples, n_loci)), min(_RUNS, n_loci)
        run = np.arange(n_loci) * runs // n_loci
        within = np.arange(n_loci) - np.searchsorted(run, run)
        locus_folds = np.where(within < _LONGEST_RUN, (rng.permutation(runs) % folds)[run], -1)
        return cls(genotypes, rng.permutation(genotypes.n_samples) % folds, locus_folds)

    def _folds(self) -> range:
        return range(self.sample_folds.max() + 1)

    def _shares(self, fold: int) -> Iterator[Shares]:
        for block in self.genotypes.take_loci(self.locus_folds == fold).blocks():
            yield from Shares.of(block)

    def hide(self, products: Floats, typed: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
        """Copies of `sum_products` and of the calls at `overlap_loci`, less the masked calls."""
        products = products.copy()
        for fold in progress(self._folds(), "Ancestry: masking calls"):
            masked = np.flatnonzero(self.sample_folds == fold)
            lost = np.zeros((len(masked), len(products)), np.float32)
            for shares in self._shares(fold):
                lost += shares.deviations[:, masked].T @ shares.deviations
            lost[:, masked] /= 2
            products[masked] -= lost
            for rows in spans(len(products), 256):
                products[rows, masked] -= lost[:, rows].T
        folds = self.locus_folds[overlap_loci(self.genotypes.n_loci)]
        return products, typed & (folds[:, None] != self.sample_folds)

    def cross_entropies(self, fits: Sequence[Memberships]) -> NDArray[np.float64]:
        """For each Q, the mean of -ln(predicted frequency) over the masked allele copies."""

        def score(fold: int) -> tuple[NDArray[np.float64], int]:
            masked = self.sample_folds == fold
            solvers = [_ridge(q, ~masked) for q in fits]
            regress = np.concatenate(solvers).T.astype(np.float32)
            ends = np.cumsum([len(solver) for solver in solvers])[:-1]
            total, calls = np.zeros(len(fits)), 0
            for shares in self._shares(fold):
                groups = np.split(shares.deviations @ regress, ends, axis=1)
                shifts = (
                    f @ q[masked].T.astype(np.float32) for f, q in zip(groups, fits, strict=True)
                )
                total += list(_surprises(shares, masked, shifts))
                calls += int(shares.typed[:, masked].sum())
            return total, calls

        totals, calls = zip(
            *in_threads(score, self._folds(), "Ancestry: cross-entropy"), strict=True
        )
        return np.asarray(np.sum(totals, axis=0) / (sum(calls) or np.nan))


def _ridge(q: Memberships, kept: NDArray[np.bool_]) -> NDArray[np.float64]:
    """K x samples: takes deviations to each group's, less the mean, from the kept samples only."""
    known = q * kept[:, None]
    solver = np.linalg.solve(known.T @ known + np.eye(q.shape[1]), known.T)
    return np.asarray(solver - np.outer(solver.sum(axis=1), kept / max(1, kept.sum())))


def _surprises(
    shares: Shares, masked: NDArray[np.bool_], shifts: Iterator[Floats]
) -> Iterator[float]:
    """Sum -share x ln(prediction) over the masked calls, for each set of predicted deviations."""
    sizes = shares.n_alleles
    typed = shares.typed if sizes is None else np.repeat(shares.typed, sizes, axis=0)
    seen = typed[:, masked]
    deviations = shares.deviations[:, masked] / shares.weights
    observed = (deviations + shares.frequencies) * seen
    known = (typed.sum(axis=1) - seen.sum(axis=1))[:, None].astype(np.float32)
    # Deviations sum to 0 over all samples, so this takes the masked calls out of the mean.
    mean = shares.frequencies - deviations.sum(axis=1, keepdims=True) / np.maximum(known, 1)
    mean = (mean * known + 0.05) / (known + 0.1)
    scale = np.float32((~masked).sum()) / np.maximum(known, 1) / shares.weights
    for shift in shifts:
        predicted = np.maximum(mean + scale * shift, _FLOOR * mean)
        if sizes is None:
            predicted = np.minimum(predicted, 1 - _FLOOR * (1 - mean))
            logs = observed * np.log(predicted) + (seen - observed) * np.log(1 - predicted)
        else:
            totals = np.add.reduceat(predicted, np.cumsum(sizes) - sizes)
            logs = observed * np.log(predicted / np.repeat(totals, sizes, axis=0))
        yield -float(logs.sum(dtype=float))
