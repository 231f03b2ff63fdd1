"""How alike samples are: all that a least-squares fit of ancestry needs from the genotypes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import ssyrk

from popviz.collection import Genotypes
from popviz.collection.shares import Floats, Shares
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.stats.distance.geometry import top_eigenpairs

DENSE = 200
"""From this many loci, some are likely linked, and least squares does about as well as the
likelihood of the alleles."""

_LOCI_A_BLOCK = 1024
_OVERLAP_LOCI = 2048
"""Loci in common are counted on an even sample of at most this many."""
_CLONES = 0.9
"""Samples whose genotypes correlate above this are taken for clones."""
_FEW = 0.02
"""A set of clones smaller than this share of the collection counts as one sample."""
_MARGIN, _MARGIN_WITH_LINKAGE = 1.15, 1.35
"""How far above the edge of the noise a clear axis stands."""
_TOO_FEW_TO_TELL = 20
_ROWS = 256


def sum_products(genotypes: Genotypes) -> Floats:
    """Samples x samples: the products of `Shares.deviations`, summed over alleles."""
    n = genotypes.n_samples
    products = np.zeros((n, n), np.float32, order="F")
    size = _LOCI_A_BLOCK * 2 * genotypes.n_loci // max(genotypes.offsets[-1], 2 * genotypes.n_loci)
    for loci in progress(spans(genotypes.n_loci, size), "Ancestry: comparing samples"):
        for shares in Shares.of(genotypes.take_loci(loci)):
            ssyrk(1.0, shares.deviations.T, 1.0, products, overwrite_c=True)
    for rows in spans(n, _ROWS):
        products[rows, rows] += np.triu(products[rows, rows], 1).T
        products[rows.stop :, rows] = products[rows, rows.stop :].T
    return products.T


def overlap_loci(n_loci: int) -> NDArray[np.intp]:
    """The loci on which to count what two samples have in common."""
    return np.linspace(0, n_loci - 1, min(n_loci, _OVERLAP_LOCI)).round().astype(np.intp)


@dataclass(frozen=True, eq=False)
class Relationship:
    """Samples as points whose inner products are known, and the noise in their positions."""

    gram: Floats
    """Inner products, each times the root of both samples' weights. The diagonal, which holds
    mostly a sample's own noise, is replaced."""
    typed: NDArray[np.float64]
    """Each sample's share of typed loci."""
    weights: NDArray[np.float64]
    """How much each sample counts: `typed`, divided among clones."""
    coordinates: NDArray[np.float64]
    """Samples x principal axes."""
    n_clear: int
    """How many of the axes stand out from what noise alone would give."""
    scatter: float
    """What was taken off the diagonal: the squared length of a sample's noise."""
    noise: float
    """The variance of a fully typed sample's position along any one direction."""

    @classmethod
    def of(cls, products: Floats, typed: NDArray[np.bool_], axes: int) -> Relationship:
        """Build it in the memory of `products`, given `typed` as some loci x samples."""
        n, gram = len(products), products
        share = np.maximum(typed.mean(axis=0), 0.5 / len(typed))
        if not typed.all():
            _scale_to_all_loci(gram, typed, share)
        lengths = gram.diagonal().clip(0).copy()
        own = float(np.average(lengths, weights=share))
        np.fill_diagonal(gram, 0)
        diagonal = float(np.median(gram.max(axis=1))) + 2 * own / n
        weights = share / _level_clones(gram, lengths, diagonal)
        root = np.sqrt(weights).astype(np.float32)
        gram *= root
        gram *= root[:, None]
        squares = float(np.einsum("ij,ij->i", gram, gram).sum(dtype=float))
        np.fill_diagonal(gram, diagonal)
        values, vectors = top_eigenpairs(gram, axes)
        margin = _MARGIN if len(typed) < DENSE else _MARGIN_WITH_LINKAGE
        n_clear, noise = _split_spectrum(values - diagonal, squares, own, n, margin)
        coordinates = vectors * np.sqrt(values.clip(0)) / root[:, None]
        return cls(gram, share, weights, coordinates, n_clear, max(own - diagonal, 0), noise)


def noise_edge(n: Any, noise: float, scatter: float) -> Any:
    """The top eigenvalue, less the diagonal, of n samples of pure noise (Marchenko-Pastur)."""
    return n * noise + 2 * np.sqrt(n * noise * scatter)


def _split_spectrum(
    values: NDArray[np.float64], squares: float, own: float, n: int, margin: float
) -> tuple[int, float]:
    """How many top eigenvalues stand out, and the noise implied by what they leave of the rest."""
    n_clear = min(len(values), n // 4)
    while True:
        clear = values[:n_clear]
        rest = max(own - clear.sum() / n, 0.1 * own)
        noise = max(squares - (clear**2).sum(), 0) / (n * n * rest) if own else 0.0
        if not n_clear or clear[-1] > margin * noise_edge(n, noise, rest):
            return (n_clear if n >= _TOO_FEW_TO_TELL else len(values)), noise
        n_clear -= 1


def _scale_to_all_loci(gram: Floats, typed: NDArray[np.bool_], share: NDArray[np.float64]) -> None:
    """Divide each sum by the share of loci typed in both samples."""
    calls, share = typed.astype(np.float32), share.astype(np.float32)
    for rows in spans(len(gram), _ROWS):
        # Two loci's worth of the expected overlap steadies pairs with few in common.
        overlap = calls[:, rows].T @ calls + np.outer(2 * share[rows], share)
        gram[rows] *= (len(typed) + 2) / overlap


def _level_clones(gram: Floats, lengths: Floats, diagonal: float) -> NDArray[np.int64]:
    """Treat the products among a few clones as the diagonal, and count each sample's copies.

    Where structure is weak, a mere pair of duplicates would otherwise take a group for itself.
    """
    n, roots = len(gram), np.sqrt(lengths)
    copies = np.ones(n, np.int64)
    for rows in spans(n, _ROWS):
        alike = gram[rows] > np.outer(_CLONES * roots[rows], roots)
        alike &= (alike.sum(axis=1) < _FEW * n)[:, None]
        copies[rows] += alike.sum(axis=1)
    few = copies > 1
    for row in np.flatnonzero(few):
        gram[row, few & (gram[row] > _CLONES * (roots[row] * roots))] = diagonal
    return copies
