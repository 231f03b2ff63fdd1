"""Loci as the rows of numbers whose products make the similarities."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Collection, Genotypes
from popviz.collection.shares import Shares
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.verdict import effort, thresholds

Matrix = NDArray[np.float32]
Floats = NDArray[np.float64]
Positions = NDArray[np.intp]


def usable_loci(collection: Collection, coordinates: Floats) -> Positions:
    """The loci to test, in map order, or in file order where there is no map.

    Where gaps follow the principal `coordinates`, as in merged data sets, a locus's frequency is
    that of only some groups, and the batch would seem a group. Up to half the loci go for that;
    SSRs are too few to spare.
    """
    table, genotypes = collection.locus_table.reset_index(drop=True), collection.genotypes
    keys = [name for name in ("chromosome", "position") if name in table]
    order = np.asarray(table.sort_values(keys, kind="stable").index)
    if collection.kind == "ssr" or genotypes.typed_per_sample.min() == len(order):
        return order
    axes = (coordinates / np.linalg.norm(coordinates, axis=0).clip(1e-9)).astype(np.float32)
    scores = []
    for block in progress(genotypes.blocks(), "Testing for structure"):
        gaps = (~block.typed()).astype(np.float32)
        share = gaps.mean(axis=1)
        scores.append(((gaps @ axes) ** 2).sum(axis=1) / (share * (1 - share)).clip(1e-9))
    chi_square, freedom = np.concatenate(scores), axes.shape[1]
    limit = max(freedom + thresholds.CHANCE * np.sqrt(2 * freedom), np.median(chi_square))
    return order[chi_square[order] <= limit]


def standardised(genotypes: Genotypes, samples: Positions, unlink: bool) -> Iterator[Matrix]:
    """Blocks of alleles x samples: (share - frequency) / sqrt(frequency); 0 where missing.

    Drift moves every allele alike on this scale. The rarest are held back, as they mark families.
    With `unlink`, neighbouring SNPs are made less correlated.
    """
    rare, packed = 2 / len(samples), np.flatnonzero(genotypes.is_packed)
    some = samples if len(samples) < genotypes.n_samples else None
    for loci in spans(len(packed), effort.LOCI_A_BLOCK):
        (shares,) = Shares.of(genotypes.take_loci(packed[loci]), rare, some)
        yield _unlinked(shares.deviations) if unlink else shares.deviations
    for block in genotypes.take_loci(~genotypes.is_packed).blocks():
        (shares,) = Shares.of(block, rare, samples)
        yield shares.deviations


def _unlinked(rows: Matrix) -> Matrix:
    """Whiten each window of rows, in place, so that a haplotype counts about once.

    The ridge is the size of the correlations that chance gives with this many samples.
    """
    n, width = rows.shape[1], effort.WINDOW
    windows = rows[: len(rows) // width * width].reshape(-1, width, n)
    ridge = np.float32(np.sqrt(width / n) * np.vdot(rows, rows) / len(rows) + 1e-9)
    products = windows @ windows.mT / ridge + np.eye(width, dtype=np.float32)
    whiten = np.linalg.inv(np.linalg.cholesky(products))
    windows[:] = whiten @ windows
    rows[len(windows) * width :] *= np.sqrt(1 / (1 + np.sqrt(n / width)))
    return rows
