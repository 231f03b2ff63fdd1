"""Genotypes as bit planes, so that comparing two samples is counting bits.

An allele's share of a call (copies / ploidy) takes few values. One plane for each value says
whether the share is at least that; a second says whether it is below. A missing call has neither
bit, so it drops out of every count.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Genotypes
from popviz.runtime.threads import run_in_threads, spans, thread_count
from popviz.stats.distance.kernels import Bits, transpose

_LOCI_A_RUN = 64 * 424


@dataclass(frozen=True)
class Planes:
    """A run of loci. `at_least[k]` and `below[k]` belong to the share `sum(steps[: k + 1])`."""

    at_least: list[Bits]
    below: list[Bits]
    steps: list[int]
    mirrored: bool
    """Whether only the second of two alleles is held; the first is its mirror image."""
    n_loci: int
    typed: Bits | None
    """One bit a locus; None when no call is missing."""


def bit_planes(genotypes: Genotypes, whole: int) -> Iterator[Planes]:
    """Cover all loci, with shares counted in units of 1 / `whole`."""
    for rows in spans(len(genotypes.packed), _LOCI_A_RUN):
        yield _of_packed(genotypes.packed[rows], genotypes.n_samples, whole)
    if len(genotypes.general):
        for block in genotypes.take_loci(~genotypes.is_packed).blocks():
            yield _of_general(block, whole)


def _of_packed(packed: NDArray[np.uint8], n_samples: int, whole: int) -> Planes:
    words = _whole_vectors(len(packed))
    low, high = np.empty((2, n_samples, words), np.uint64)
    run_in_threads(
        lambda span: transpose(packed.view(np.uint64), low, high, span.start, span.stop),
        spans(words, -(-words // thread_count())),
        "Preparing genotypes",
    )
    two = high & low
    under_two = np.invert(low, out=low)
    typed = high | under_two
    complete = np.bitwise_count(np.bitwise_and.reduce(typed)).sum() == len(packed)
    return Planes(
        [high, two],
        [typed ^ high, under_two],
        [whole // 2] * 2,
        mirrored=True,
        n_loci=len(packed),
        typed=None if complete else typed,
    )


def _of_general(block: Genotypes, whole: int) -> Planes:
    shares = np.rint(block.general_shares().T.astype(float) * whole)
    levels = np.unique(shares[shares > 0])
    typed = block.typed().T
    return Planes(
        [_pack(shares >= level) for level in levels],
        [_pack(shares < level) for level in levels],
        np.diff(levels, prepend=0).astype(int).tolist(),
        mirrored=False,
        n_loci=block.n_loci,
        typed=None if typed.all() else _pack(typed),
    )


def _whole_vectors(n_bits: int) -> int:
    """Words enough for `n_bits`, in whole 512-bit vectors."""
    return 8 * -(-n_bits // 512)


def _pack(flags: NDArray[np.bool_]) -> Bits:
    padded = np.zeros((len(flags), 64 * _whole_vectors(flags.shape[1])), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view(np.uint64)
