"""Genotype calls as numbers: which allele, by its index at the locus."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import packing
from popviz.runtime.threads import spans

MISSING = -1
"""In every slot of a call that was not made, or was made only in part."""
PADDING = -2
"""In the slots past a call's ploidy."""
NO_ALLELE = "."
"""The name of the second allele of a SNP at which only one was seen."""

BLOCK_CELLS = 2**21
"""About how many calls are expanded at a time."""

_CALLS_OF_DOSAGE = np.array([[0, 0], [0, 1], [1, 1], [MISSING, MISSING]], np.int16)


@dataclass(frozen=True, eq=False)
class Genotypes:
    """The calls of all samples at all loci. Build it with `from_calls` or `from_packed`.

    Loci with two alleles whose calls are all diploid (or, where `ploidy` is 1, haploid) take
    2 bits a call in `packed`. All other loci are in `general`. Both keep the order of the loci.
    """

    n_samples: int
    n_alleles: NDArray[np.int64]
    """For each locus, how many alleles it is known to have; at least 1."""
    is_packed: NDArray[np.bool_]
    packed: NDArray[np.uint8]
    """See `packing`. A haploid call is stored as a homozygote."""
    general: NDArray[np.int16]
    """Loci x samples x `ploidy` allele indices, ascending within a call, then any `PADDING`."""
    packed_ploidy: int = 2

    def __post_init__(self) -> None:
        for array in (self.n_alleles, self.is_packed, self.packed, self.general):
            array.flags.writeable = False

    @classmethod
    def from_packed(cls, packed: NDArray[np.uint8], n_samples: int, ploidy: int = 2) -> Genotypes:
        """Wrap rows made by `packing.pack` or `packing.pad`."""
        n_loci = len(packed)
        none = np.empty((0, n_samples, ploidy), np.int16)
        return cls(n_samples, np.full(n_loci, 2), np.ones(n_loci, bool), packed, none, ploidy)

    @classmethod
    def from_calls(cls, calls: NDArray[np.integer[Any]], n_alleles: NDArray[Any]) -> Genotypes:
        """Store loci x samples x ploidy allele indices, with `MISSING` and `PADDING`.

        A call with any slot missing, or with no allele at all, is missing as a whole.
        """
        slots = [
            calls[:, :, slot].astype(np.int16).view(np.uint16) for slot in range(calls.shape[2])
        ]
        # As unsigned numbers, alleles sort before PADDING, and PADDING before MISSING.
        for done in range(len(slots) - 1, 0, -1):
            for slot in range(done):
                pair = slots[slot : slot + 2]
                slots[slot : slot + 2] = np.minimum(*pair), np.maximum(*pair)
        signed = [slot.view(np.int16) for slot in slots]
        missing = (signed[0] < 0) | (signed[-1] == MISSING)
        while len(signed) > 1 and not ((signed[-1] >= 0) & ~missing).any():
            signed.pop()
        ploidy = min(2, len(signed))
        regular = signed[ploidy - 1] >= 0
        if len(signed) > 2:
            regular &= signed[2] < 0
        is_packed = (np.asarray(n_alleles) == 2) & (regular | missing).all(axis=1)
        copies = np.where(missing, MISSING, signed[0] + signed[ploidy - 1])[is_packed]
        general = np.stack([np.where(missing, MISSING, s)[~is_packed] for s in signed], axis=2)
        packed = packing.pack(copies.astype(np.int8))
        counts = np.array(n_alleles, np.int64)
        return cls(calls.shape[1], counts, is_packed, packed, general.astype(np.int16), ploidy)

    @classmethod
    def concatenate(cls, parts: Sequence[Genotypes]) -> Genotypes:
        """Join consecutive runs of loci typed in the same samples."""
        packed_ploidy = max(part.packed_ploidy for part in parts)
        width = max(part.ploidy for part in parts)
        parts = [
            part if part.packed_ploidy == packed_ploidy else part._unpacked() for part in parts
        ]
        return cls(
            parts[0].n_samples,
            np.concatenate([part.n_alleles for part in parts]),
            np.concatenate([part.is_packed for part in parts]),
            np.concatenate([part.packed for part in parts]),
            np.concatenate([_widen(part.general, width) for part in parts]),
            packed_ploidy,
        )

    def _unpacked(self) -> Genotypes:
        none = np.zeros(self.n_loci, bool)
        return Genotypes(self.n_samples, self.n_alleles, none, self.packed[:0], self.calls())

    @property
    def n_loci(self) -> int:
        return len(self.n_alleles)

    @property
    def ploidy(self) -> int:
        """The most alleles a call has room for."""
        return int(self.general.shape[2])

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Locus l has the alleles `offsets[l]:offsets[l + 1]` of any per-allele array."""
        return np.concatenate([[0], np.cumsum(self.n_alleles)])

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        """The row of each locus in the array that holds it."""
        return np.where(self.is_packed, np.cumsum(self.is_packed), np.cumsum(~self.is_packed)) - 1

    def take_loci(self, loci: slice | NDArray[Any]) -> Genotypes:
        """The given loci (slice, mask or positions, which may repeat)."""
        is_packed, rows = self.is_packed[loci], self._rows[loci]
        packed, general = self.packed[rows[is_packed]], self.general[rows[~is_packed]]
        return Genotypes(
            self.n_samples, self.n_alleles[loci], is_packed, packed, general, self.packed_ploidy
        )

    def take_samples(self, samples: NDArray[np.integer[Any]]) -> Genotypes:
        """The samples at the given positions, in that order."""
        packed = np.empty((len(self.packed), packing.row_bytes(len(samples))), np.uint8)
        for rows in spans(len(packed), BLOCK_CELLS // self.n_samples):
            dosages = packing.dosages(self.packed[rows], self.n_samples)
            packed[rows] = packing.pack(dosages.take(samples, axis=1))
        general = self.general.take(samples, axis=1)
        return Genotypes(
            len(samples), self.n_alleles, self.is_packed, packed, general, self.packed_ploidy
        )

    def blocks(self, cells: int = BLOCK_CELLS) -> Iterator[Genotypes]:
        """Consecutive runs of loci, each small enough to expand."""
        per_locus = self.n_samples * max(1, int(self.offsets[-1]) // (2 * max(1, self.n_loci)))
        for loci in spans(self.n_loci, cells // per_locus):
            yield self.take_loci(loci)

    def calls(self) -> NDArray[np.int16]:
        """Expand to loci x samples x ploidy allele indices. Use it on `blocks` of large data."""
        calls = np.empty((self.n_loci, self.n_samples, self.ploidy), np.int16)
        pairs = _CALLS_OF_DOSAGE[packing.dosages(self.packed, self.n_samples)]
        calls[self.is_packed] = _widen(pairs[:, :, : self.packed_ploidy], self.ploidy)
        calls[~self.is_packed] = self.general
        return calls

    def general_shares(self) -> NDArray[np.float32]:
        """Copies / ploidy for the alleles of the `general` loci x samples; NaN where missing."""
        n_alleles = self.n_alleles[~self.is_packed]
        first = (np.cumsum(n_alleles) - n_alleles)[:, None]
        copies = np.zeros((n_alleles.sum() + 1, self.n_samples), np.float32)
        ploidy = np.zeros(self.general.shape[:2], np.float32)
        for slot in np.moveaxis(self.general, 2, 0):
            copies[np.where(slot >= 0, first + slot, -1), np.arange(self.n_samples)] += 1
            ploidy += slot >= 0
        ploidy[ploidy == 0] = np.nan
        shares = copies[:-1]
        shares /= np.repeat(ploidy, n_alleles, axis=0)
        return shares

    def typed(self) -> NDArray[np.bool_]:
        """Loci x samples: whether the call was made. Use it on `blocks` of large data."""
        typed = np.empty((self.n_loci, self.n_samples), bool)
        made = np.array([True, True, True, False])
        typed[self.is_packed] = packing.unpack(self.packed, self.n_samples, made)
        typed[~self.is_packed] = self.general[:, :, 0] >= 0
        return typed

    @cached_property
    def typed_per_sample(self) -> NDArray[np.int64]:
        """For each sample, the number of loci with a call."""
        counts = (block.typed().sum(axis=0) for block in self.blocks())
        return sum(counts, np.zeros(self.n_samples, np.int64))


def _widen(calls: NDArray[np.int16], ploidy: int) -> NDArray[np.int16]:
    if calls.shape[2] == ploidy:
        return calls
    filler = np.where(calls[:, :, :1] == MISSING, MISSING, PADDING).astype(np.int16)
    return np.concatenate([calls, *[filler] * (ploidy - calls.shape[2])], axis=2)
