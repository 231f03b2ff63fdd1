"""Thin out loci that are in linkage disequilibrium."""

import math
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, Genotypes, as_collection, packing
from popviz.collection.filters import check_share, keep_loci
from popviz.collection.pruning_kernels import keep_unlinked, split_planes
from popviz.errors import InputError
from popviz.runtime.threads import run_in_threads, spans

STRETCH = 4096
"""The loci of a chromosome are taken this many at a time, or a window's worth if that is more."""


def prune_ld(collection: Collection, r2: float = 0.1, *, window: int = 50) -> Collection:
    """A new collection in which no two nearby loci have an r^2 above `r2`.

    r^2 is the squared correlation of two loci's dosages over the samples typed at both. With many
    alleles, the dosage is that of the commonest. Loci that vary most get the first chance to stay.
    Each locus that goes is linked to one that stays, or does not vary; `report` lists them.

    Parameters
    ----------
    window
        Loci are compared if they fit in a window of this many, counted along their chromosome by
        position, or in file order where there is no map.

    Examples
    --------
    >>> import popviz as pv
    >>> twins = pv.Collection.from_dosages([[0, 0, 0], [0, 0, 2], [2, 2, 0], [2, 2, 2]])
    >>> prune_ld(twins).loci.tolist()
    ['L1', 'L3']
    """
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("Pruning")
    r2 = check_share("r2", r2)
    if not isinstance(window, Integral) or window < 2:
        raise InputError(f"window={window!r} must be a whole number of loci, 2 or more.")
    reach = min(int(window), genotypes.n_loci)
    kept = np.zeros(genotypes.n_loci, bool)

    def prune(task: tuple[NDArray[np.intp], slice]) -> None:
        chromosome, stretch = task
        start = max(0, stretch.start - reach)
        loci = chromosome[start : stretch.stop + reach]
        own = slice(stretch.start - start, stretch.stop - start)
        near = _prune_stretch(genotypes, loci, own, kept[loci], reach, r2)
        kept[loci[own]] = near[own]

    stretches = [
        [(chromosome, stretch) for stretch in spans(len(chromosome), max(STRETCH, reach))]
        for chromosome in _chromosomes(collection.locus_table)
    ]
    # Stretches that are not neighbours cannot affect each other, so each half runs in parallel.
    for half in (0, 1):
        run_in_threads(prune, [task for row in stretches for task in row[half::2]], "Pruning")
    return keep_loci(collection, kept, f"prune_ld(r2={r2:g}, window={window})", "no locus varies")


def _chromosomes(table: pd.DataFrame) -> list[NDArray[np.intp]]:
    """The loci of each chromosome, in order of position."""
    codes, positions = np.zeros((2, len(table)), int)
    if "chromosome" in table:
        codes = pd.factorize(table["chromosome"])[0]
    if "position" in table:
        positions = table["position"].to_numpy(float, na_value=np.inf)
    order = np.lexsort((positions, codes))
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _prune_stretch(
    genotypes: Genotypes,
    loci: NDArray[np.intp],
    own: slice,
    kept: NDArray[np.bool_],
    window: int,
    r2: float,
) -> NDArray[np.bool_]:
    """Decide on `loci[own]`, given which of the loci on either side are `kept`."""
    n, in_bits = genotypes.n_samples, genotypes.ploidy <= 2 or genotypes.is_packed[loci].all()
    rows = len(loci) if in_bits else 0
    planes, sums = np.empty((rows, 3, -(-n // 64)), np.uint64), np.empty((rows, 3), np.int64)
    dosages = np.empty((0, n), np.float32)
    if in_bits:
        split_planes(*_packed_rows(genotypes, loci), planes, sums)
        typed, total, squares = sums[:, 0], 2 * sums[:, 2] - sums[:, 1], sums[:, 1]
    else:
        dosages = _commonest(genotypes.take_loci(loci).calls())
        known = np.maximum(dosages, 0, dtype=float)
        typed, total, squares = (dosages >= 0).sum(1), known.sum(1), (known**2).sum(1)
    spread = ((typed * squares - total**2) / np.maximum(typed, 1))[own]
    # As 16-bit ranks they sort in linear time; a locus that does not vary has the last.
    ranks = ~np.ceil(spread * (65_000 / (spread.max() or 1))).astype(np.uint16)
    turns = np.argsort(ranks, kind="stable")[: np.count_nonzero(spread)] + own.start
    keep_unlinked(planes, sums, dosages, n, turns, kept, window, r2 * (1 + 1e-12))
    return kept


def _packed_rows(
    genotypes: Genotypes, loci: NDArray[np.intp]
) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Packed rows, with many alleles reduced to two, and the row of each of `loci`."""
    if not len(genotypes.general):
        return genotypes.packed.view(np.uint64), loci
    block = genotypes.take_loci(loci)
    reduced = packing.pack(_commonest(block.general).astype(np.int8))
    words = np.concatenate([block.packed, reduced]).view(np.uint64)
    words.flags.writeable = False  # As the stored rows are, so that one compilation serves both.
    return words, np.argsort(np.argsort(~block.is_packed, kind="stable"))


def _commonest(calls: NDArray[np.int16]) -> NDArray[np.float32]:
    """Loci x samples: the share of the commonest allele in a call, -1 if it is missing.

    Shares are counted in whole units, which are halves for diploids, so that sums are exact.
    """
    whole = math.lcm(2, *range(1, calls.shape[2] + 1))
    dosages = np.empty(calls.shape[:2], np.float32)
    for row, locus in zip(dosages, calls.transpose(0, 2, 1), strict=True):
        slots = np.ascontiguousarray(locus)
        commonest = np.bincount(slots[slots >= 0], minlength=1).argmax()
        ploidy = (slots >= 0).sum(axis=0)
        copies = (slots == commonest).sum(axis=0)
        row[:] = np.where(ploidy > 0, whole * copies // np.maximum(ploidy, 1), -1)
    return dosages
