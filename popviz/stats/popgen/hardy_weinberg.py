"""The exact test of Hardy-Weinberg proportions.

Its p-value is the chance, given the allele counts, of genotype counts no likelier than those seen.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from popviz.collection import Genotypes, packing
from popviz.runtime.jit import kernel
from popviz.runtime.progress import progress
from popviz.runtime.threads import in_threads
from popviz.stats.popgen.permutation import Codes, Floats, deal, first_state, gene_pools

_MOST_DRAWS, _FEWEST_DRAWS = 10_000, 200
_COPIES_DEALT = 2e9
"""By default the draws are cut so as to deal about this many gene copies: some seconds' work."""
_ENOUGH_HITS = 20
"""After a fifth of its draws, a test with this many as unlikely is settled, and stops."""
_TIE = 1e-7


def default_draws(genotypes: Genotypes) -> int:
    """As many as take a few seconds."""
    return int(np.clip(_COPIES_DEALT / max(1, genotypes.general.size), _FEWEST_DRAWS, _MOST_DRAWS))


def hardy_weinberg(genotypes: Genotypes, codes: Codes, draws: int, seed: int) -> Floats:
    """Groups x loci. Summed in full for two alleles in diploids, and otherwise drawn at random."""
    p = np.full((codes.max() + 1, genotypes.n_loci), np.nan)
    if genotypes.packed_ploidy == 2:
        log_factorial = gammaln(np.arange(len(codes) + 1) + 1)
        for group in progress(range(len(p)), "Hardy-Weinberg tests"):
            counts = packing.genotype_counts(genotypes.packed, codes == group)
            p[group, genotypes.is_packed] = _summed(counts, log_factorial)
    general = np.flatnonzero(~genotypes.is_packed)

    def test(pool: tuple[int, int, NDArray[np.int16]]) -> tuple[int, int, float]:
        group, locus, calls = pool
        state = first_state(seed, group, locus)
        return group, locus, _drawn(calls.ravel(), calls.shape[1], draws, state)

    pools = gene_pools(genotypes.take_loci(general), codes) if draws else ()
    for group, locus, value in in_threads(test, pools, "Hardy-Weinberg tests"):
        p[group, general[locus]] = value
    return p


@kernel
def _summed(counts: NDArray[np.int64], log_factorial: Floats) -> Floats:
    """Go through every possible number of heterozygotes (Levene 1949)."""
    p, log_chance = np.full(len(counts), np.nan), np.empty(len(log_factorial))
    for locus, (none, seen, two) in enumerate(counts):
        n, rare = none + seen + two, seen + 2 * min(none, two)
        options, top = range(rare % 2, rare + 1, 2), -np.inf
        for mixed in options:
            pure = (rare - mixed) // 2
            ways = log_factorial[mixed] + log_factorial[pure] + log_factorial[n - mixed - pure]
            log_chance[mixed] = mixed * np.log(2) - ways
            top = max(top, log_chance[mixed])
        total = tail = 0.0
        for mixed in options:
            chance = np.exp(log_chance[mixed] - top)
            total += chance
            tail += chance * (log_chance[mixed] <= log_chance[seen] + _TIE)
        if n:
            p[locus] = tail / total
    return p


@kernel
def _drawn(copies: NDArray[np.int16], ploidy: int, draws: int, state: Any) -> float:
    """Deal the gene copies afresh (Guo and Thompson 1992)."""
    n, alleles = len(copies) // ploidy, copies.max() + 1
    logs = np.log(np.arange(1, len(copies) + 1))
    counts = np.zeros(alleles * alleles, np.int32)
    observed, hits, done = 0.0, 0, 0
    for done in range(draws + 1):
        if ploidy == 2:
            counts[:] = 0
            log_chance, mixed = 0.0, 0
            for sample in range(n):
                one, other = copies[2 * sample], copies[2 * sample + 1]
                genotype = np.uint32(min(one, other) * alleles + max(one, other))
                log_chance -= logs[np.uint32(counts[genotype])]
                counts[genotype] += 1
                mixed += one != other
            log_chance += mixed * logs[1]
        else:
            log_chance = _log_chance(copies, ploidy, logs)
        observed = observed if done else log_chance
        hits += log_chance <= observed + _TIE
        if hits > _ENOUGH_HITS and 5 * done >= draws:
            break
        state = deal(copies, ploidy, state)
    return hits / (done + 1)


@kernel
def _log_chance(copies: NDArray[np.int16], ploidy: int, logs: Floats) -> float:
    """For any ploidy, up to a constant: less for each repeat of an allele, or of a genotype."""
    size = len(copies)
    keys, counts, total = np.zeros(size, np.uint64), np.zeros(size, np.int32), 0.0
    for first in range(0, size, ploidy):
        key = np.uint64(0)  # A sum of scrambled alleles names a genotype in any order.
        for slot in range(first, first + ploidy):
            scrambled = np.uint64(copies[slot] + 1) * np.uint64(0x9E3779B97F4A7C15)
            key += (scrambled ^ (scrambled >> np.uint64(29))) * scrambled
            repeats = 0
            for earlier in range(first, slot):
                repeats += copies[earlier] == copies[slot]
            total -= logs[repeats]
        place = np.int64((key >> np.uint64(32)) * np.uint64(size) >> np.uint64(32))
        while counts[place] and keys[place] != key:
            place = (place + 1) % size
        total -= logs[counts[place]]
        keys[place] = key
        counts[place] += 1
    return total
