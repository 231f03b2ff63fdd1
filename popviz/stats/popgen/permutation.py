"""Tests that shuffle samples among groups, or gene copies among samples."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Genotypes
from popviz.runtime.jit import fast_kernel, kernel
from popviz.runtime.threads import in_threads, spans
from popviz.stats.distance import Distances

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]

_CELLS_A_TASK = 2**25


def permutation_p(
    statistic: Callable[[NDArray[np.int32]], Floats],
    codes: Codes,
    permutations: int,
    seed: int,
    strata: Codes | None = None,
) -> float:
    """How often `codes`, shuffled within strata, score as high. `statistic` scores rows of them."""
    if not permutations:
        return np.nan
    labels = codes.astype(np.int32)
    observed = statistic(labels[None])[0]
    strata = np.zeros_like(codes) if strata is None else strata
    members = [np.flatnonzero(strata == one) for one in np.unique(strata)]

    def as_high(batch: slice) -> int:
        rng = np.random.default_rng([seed, batch.start])
        rows = np.tile(labels, (batch.stop - batch.start, 1))
        for columns in members:
            rows[:, columns] = rng.permuted(rows[:, columns], axis=1)
        return int((statistic(rows) >= observed - 1e-9 * abs(observed)).sum())

    batches = spans(permutations, max(20, _CELLS_A_TASK // len(codes) ** 2))
    return (sum(in_threads(as_high, batches, "Permutations")) + 1) / (permutations + 1)


def separation_p(
    squares: Distances, codes: Codes, permutations: int, seed: int, strata: Codes | None = None
) -> float:
    """How often shuffled samples leave as small a sum of squares within groups."""
    values, starts, sizes = squares.condensed, squares.row_starts, np.bincount(codes)
    return permutation_p(
        lambda rows: -_within(values, starts, rows, sizes), codes, permutations, seed, strata
    )


@fast_kernel
def _within(
    squares: Floats, row_starts: NDArray[np.int64], labellings: NDArray[np.int32], sizes: Codes
) -> Floats:
    """The sum of squares within groups for each row of labels, in one pass over the distances."""
    count, n = labellings.shape
    totals = np.zeros(count)
    for one in range(n - 1):
        row = squares[row_starts[one] + one + 1 : row_starts[one] + n]
        for labelling in range(count):
            own, others = labellings[labelling, one], labellings[labelling, one + 1 :]
            total = 0.0
            for other in range(len(row)):
                total += row[other] * (others[other] == own)
            totals[labelling] += total / sizes[own]
    return totals


@kernel
def block_sums(values: Floats, codes: Codes, groups: int) -> Floats:
    """Groups x groups: each pair of samples added once, on one side of the diagonal or other."""
    sums, pair = np.zeros((groups, groups)), 0
    for one in range(len(codes)):
        for other in range(one + 1, len(codes)):
            sums[codes[one], codes[other]] += values[pair]
            pair += 1
    return sums


def gene_pools(genotypes: Genotypes, codes: Codes) -> Iterator[tuple[int, int, NDArray[np.int16]]]:
    """Each group and locus with its calls (samples x ploidy), where those can be dealt afresh.

    Haploid calls are left out. Polyploid calls of unequal lengths cannot be dealt: they are of
    mixed ploidy, or list each allele once whatever its dosage.
    """
    members, locus = [np.flatnonzero(codes == group) for group in range(codes.max() + 1)], 0
    for block in genotypes.blocks():
        for calls in block.calls():
            lengths = (calls >= 0).sum(axis=1)
            for group, rows in enumerate(members):
                own = lengths[rows]
                ploidy = own.max()
                if ploidy == 2 or (ploidy > 2 and (own[own > 0] == ploidy).all()):
                    yield group, locus, np.ascontiguousarray(calls[rows[own == ploidy], :ploidy])
            locus += 1


@kernel
def deal(copies: NDArray[np.int16], ploidy: int, state: Any) -> Any:
    """Regroup gene copies at random into runs of `ploidy`; return the generator's next state.

    The order of the runs does not matter, so each keeps its first copy and draws the others. The
    generator is Knuth's 64-bit congruential one, of which only the high bits are used.
    """
    n, half = len(copies), np.uint64(32)
    for first in range(0, n, ploidy):
        for slot in range(first + 1, first + ploidy):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            here = np.uint64(slot)
            other = here + ((state >> half) * np.uint64(n - slot) >> half)
            copies[here], copies[other] = copies[other], copies[here]
    return state


def first_state(*seeds: int) -> np.uint64:
    """A state for `deal`."""
    return np.uint64(np.random.SeedSequence(seeds).generate_state(1, np.uint64)[0])


def inbreeding_p(genotypes: Genotypes, codes: Codes, permutations: int, seed: int) -> float:
    """How often gene copies, shuffled among the samples of each group, pair up as alike."""

    def alike(pool: tuple[int, int, NDArray[np.int16]]) -> NDArray[np.int64]:
        group, locus, calls = pool
        return _alike(calls.ravel(), calls.shape[1], permutations, first_state(seed, group, locus))

    pools = list(gene_pools(genotypes, codes)) if permutations else []
    if not pools:
        return np.nan
    counts = np.zeros(permutations + 1, int)
    for some in in_threads(lambda at: sum(map(alike, pools[at])), spans(len(pools), 20), "Alleles"):
        counts += some
    return float((counts >= counts[0]).mean())


@kernel
def _alike(copies: NDArray[np.int16], ploidy: int, deals: int, state: Any) -> NDArray[np.int64]:
    """The pairs of equal copies within samples: as they are, then after each deal."""
    counts = np.zeros(deals + 1, np.int64)
    for turn in range(deals + 1):
        for slot in range(1, ploidy):
            for earlier in range(slot):
                one, other, equal = copies[slot::ploidy], copies[earlier::ploidy], 0
                for sample in range(len(one)):
                    equal += one[sample] == other[sample]
                counts[turn] += equal
        state = deal(copies, ploidy, state)
    return counts
