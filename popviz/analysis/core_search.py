"""Improve a core collection by swapping entries within groups."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Collection
from popviz.runtime.progress import progress
from popviz.stats.distance.metrics import presence_planes
from popviz.stats.distance.planes import bit_planes

Samples = NDArray[np.intp]


class Nearness:
    """Each sample's nearest and second-nearest entry, which price a swap in one pass.

    This is the bookkeeping of FasterPAM (Schubert and Rousseeuw 2021). A slot is a place in
    `entries`. `matrix[entry, sample]` need not be symmetric.
    """

    def __init__(self, matrix: NDArray[np.float32], entries: Samples) -> None:
        self.matrix, self.entries = matrix, entries.copy()
        self.farthest = float(matrix.max())
        self.slot = np.zeros(len(matrix), np.intp)
        self.first, self.second = np.zeros((2, len(matrix)))
        self._refresh(np.arange(len(matrix)))

    def _refresh(self, samples: Samples) -> None:
        to_entries = self.matrix[np.ix_(self.entries, samples)].T
        rows, self.slot[samples] = np.arange(len(samples)), to_entries.argmin(axis=1)
        self.first[samples] = to_entries[rows, self.slot[samples]]
        to_entries[rows, self.slot[samples]] = self.farthest
        self.second[samples] = to_entries.min(axis=1)
        self.removal = np.bincount(self.slot, self.second - self.first, len(self.entries))

    def changes(self, candidate: int) -> NDArray[np.float64]:
        """For each slot, how the sum of distances would change with `candidate` in it."""
        near = np.flatnonzero(self.matrix[candidate] < self.second)
        apart, first = self.matrix[candidate, near], self.first[near]
        spared = np.maximum(apart, first) - self.second[near]
        gained = np.minimum(apart - first, 0).sum()
        return np.asarray(
            self.removal + np.bincount(self.slot[near], spared, len(self.entries)) + gained
        )

    def swap(self, slot: int, candidate: int) -> None:
        touched = self.matrix[self.entries[slot]] <= self.second
        self.entries[slot] = candidate
        self._refresh(np.flatnonzero(touched | (self.matrix[candidate] < self.second)))


def carried_alleles(collection: Collection) -> NDArray[np.uint8]:
    """A row a sample, with a bit set for each allele (or band) that it carries."""
    genotypes = collection.genotypes
    whole = math.lcm(2, *range(1, genotypes.ploidy + 1))
    present = [
        bits.view(np.uint8)
        for planes in progress(bit_planes(genotypes, whole), "Alleles")
        for bits, _ in presence_planes(planes, collection.kind == "dominant")
    ]
    return np.hstack([np.zeros((len(collection), 8), np.uint8), *present])


def count_alleles(carried: NDArray[np.uint8], samples: Samples | slice) -> int:
    """The alleles that at least one of `samples` carries."""
    return int(np.bitwise_count(np.bitwise_or.reduce(carried.view(np.uint64)[samples])).sum())


class Coverage:
    """How many entries carry each allele. Only those with none or one can be won or lost."""

    def __init__(self, carried: NDArray[np.uint8], entries: Samples) -> None:
        self.carried, self.entries = carried, entries.copy()
        self.exists = np.unpackbits(np.bitwise_or.reduce(carried)).view(bool)
        # The slots of an allele's carriers, combined by XOR: with one carrier, that one's slot.
        self.carriers, self.slots = np.zeros(
            (2, len(self.exists)), np.min_scalar_type(len(entries))
        )
        for slot, entry in enumerate(entries):
            self.carriers += self._toggle(slot, entry)
        self._refresh()

    def _toggle(self, slot: int, sample: int) -> NDArray[np.uint8]:
        has = np.unpackbits(self.carried[sample])
        self.slots ^= has * self.slots.dtype.type(slot)
        return has

    def _refresh(self) -> None:
        self.lacking = np.packbits(self.exists & (self.carriers == 0)).view(np.uint64)
        single = np.flatnonzero(self.carriers == 1)
        self.byte, self.bit = single >> 3, (128 >> (single & 7)).astype(np.uint8)
        self.owners = self.slots[single].astype(np.intp)

    def changes(self, candidate: int) -> NDArray[Any]:
        """For each slot, the alleles lost less those won with `candidate` in it."""
        row = self.carried[candidate]
        lost = np.bincount(self.owners, row[self.byte] & self.bit == 0, len(self.entries))
        return lost - int(np.bitwise_count(row.view(np.uint64) & self.lacking).sum())

    def swap(self, slot: int, candidate: int) -> None:
        self.carriers -= self._toggle(slot, self.entries[slot])
        self.carriers += self._toggle(slot, candidate)
        self.entries[slot] = candidate
        self._refresh()


def improve(
    start: Samples,
    codes: Samples,
    fixed: NDArray[np.bool_],
    matrix: NDArray[np.float32],
    carried: NDArray[np.uint8],
    weight: float,
    rng: np.random.Generator,
) -> Samples:
    """Swap entries for samples of the same group until no swap helps; `fixed` samples stay.

    A swap helps if it shortens the distances to the nearest entry or wins alleles. 1% of the
    alleles counts as `weight`% of the starting distance; at infinity, distance only breaks ties.
    """
    nearness = Nearness(matrix, start)
    coverage = Coverage(carried, start) if weight else None
    free = [np.flatnonzero((codes[start] == g) & ~fixed[start]) for g in range(codes.max() + 1)]
    inside = np.isin(np.arange(len(codes)), start)
    worth_of_an_allele, rounding = 2 * len(codes) * nearness.farthest + 1, 1e-7 * nearness.farthest
    if weight < math.inf:
        worth_of_an_allele = (
            weight * nearness.first.sum() / max(1, count_alleles(carried, slice(None)))
        )
    improved = True
    while improved:
        improved = False
        for candidate in progress(rng.permutation(len(codes)).tolist(), "Improving the core set"):
            slots = free[codes[candidate]]
            if inside[candidate] or not len(slots):
                continue
            changes = nearness.changes(candidate)[slots]
            if coverage:
                changes += worth_of_an_allele * coverage.changes(candidate)[slots]
            if changes[best := changes.argmin()] < -rounding:
                slot, improved = slots[best], True
                inside[nearness.entries[slot]], inside[candidate] = False, True
                nearness.swap(slot, candidate)
                if coverage:
                    coverage.swap(slot, candidate)
    return np.sort(nearness.entries)
