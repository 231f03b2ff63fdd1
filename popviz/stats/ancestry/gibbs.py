"""The compiled Gibbs sampler of the STRUCTURE model (Pritchard et al. 2000).

Arrays of allele frequencies and counts are groups x slots. Locus l has the slots from `first[l]`
to `first[l + 1]`: one for each allele, and a last one, of frequency 1, for absent copies.
"""

import math

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.jit import fast_kernel, kernel

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Counts = NDArray[np.int32]
Calls = NDArray[np.uint16]
Slots = NDArray[np.int64]

_MOST_ALPHA = 10.0
_LEAST_SHARE = 1e-50
"""Smaller shares count as this in inferring alpha. That holds alpha above about 0.02, where the
STRUCTURE program's stays too; much lower, samples could hardly move between groups."""
_DRIFT_SHAPE, _DRIFT_RATE = 0.04, 4.0
"""A gamma prior with mean 0.01 and standard deviation 0.05, as in Falush et al. (2003)."""


@fast_kernel
def draw_origins(
    calls: Calls,
    first: Slots,
    p: Floats,
    q: Floats,
    of_allele: Counts,
    of_sample: Counts,
    key: np.uint64,
) -> float:
    """Draw the group of origin of each allele copy, count them, and return the log-likelihood.

    `calls` is loci x ploidy x samples. Every inner loop runs along the samples, and the random
    numbers are a hash (SplitMix64) of a counter, so that the loops compile to vector code.
    """
    n_loci, ploidy, n = calls.shape
    k = len(q)
    running = np.zeros((k + 1, n), np.float32)
    dart, origin = np.empty(n, np.float32), np.empty(n, np.uint32)
    likelihood, ln_l = np.ones(n), 0.0
    of_allele[:] = 0
    of_sample[:] = 0
    for row in range(n_loci * ploidy):
        locus = row // ploidy
        alleles, start, stop = calls[locus, row % ploidy], first[locus], first[locus + 1]
        for group in range(k):
            before, after, shares = running[group], running[group + 1], q[group]
            frequencies = p[group, start:stop]
            for i in range(n):
                after[i] = frequencies[alleles[i]]
            for i in range(n):
                after[i] = before[i] + shares[i] * after[i]
        total = running[k]
        for i in range(n):
            bits = key + np.uint64(row * n + i) * np.uint64(0x9E3779B97F4A7C15)
            bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            uniform = np.float32(np.int32(bits >> np.uint64(40))) * np.float32(2.0**-24)
            dart[i], origin[i] = uniform * total[i], 0
            likelihood[i] *= total[i] + 1e-15
        absent = np.uint16(stop - start - 1)
        for group in range(k):
            before, after, counts = running[group], running[group + 1], of_sample[group]
            for i in range(n):
                counts[i] += (before[i] <= dart[i]) & (dart[i] < after[i]) & (alleles[i] != absent)
                origin[i] += after[i] <= dart[i]
        tally = of_allele[:, start:stop]
        for i in range(n):
            tally[min(origin[i], np.uint32(k - 1)), alleles[i]] += 1
        if row % 20 == 19 or row == n_loci * ploidy - 1:
            for i in range(n):
                ln_l += math.log(likelihood[i])
                likelihood[i] = 1.0
    return ln_l


@kernel
def draw_under_bands(
    bands: Calls, calls: Calls, p: Floats, q: Floats, rng: np.random.Generator
) -> float:
    """Draw the copies behind each dominant band (Falush et al. 2007); return the log-likelihood.

    `bands` is loci x samples: 0 for no band, 1 for a band, 2 for no call.
    """
    n_loci, ploidy, n = calls.shape
    ln_l = 0.0
    for locus in range(n_loci):
        likelihood = 1.0
        for i in range(n):
            if bands[locus, i] == 2:
                continue
            null = 0.0
            for group in range(len(q)):
                null += q[group, i] * p[group, 3 * locus]
            null = min(max(null, 1e-7), 1 - 1e-7)
            all_null = null**ploidy
            likelihood *= 1 - all_null if bands[locus, i] else all_null
            if likelihood < 1e-100:
                ln_l, likelihood = ln_l + math.log(likelihood), 1.0
            if bands[locus, i]:
                # `all_null` is the chance of no band from the copies left, while one is owed.
                for copy in range(ploidy):
                    banded = rng.random() * (1 - all_null) < 1 - null
                    calls[locus, copy, i] = banded
                    all_null = 0.0 if banded else all_null / null
        ln_l += math.log(likelihood)
    return ln_l


@kernel
def draw_alpha(alpha: float, ln_q: float, k: int, n: int, rng: np.random.Generator) -> float:
    """Metropolis steps under a uniform prior, given the sum of the logs of all shares."""
    for _ in range(3):
        proposed = alpha * math.exp(2 * rng.standard_normal() / math.sqrt(n * k))
        ratio = math.log(proposed / alpha) + (proposed - alpha) * ln_q
        ratio += n * (math.lgamma(k * proposed) - math.lgamma(k * alpha))
        ratio -= n * k * (math.lgamma(proposed) - math.lgamma(alpha))
        if proposed < _MOST_ALPHA and -rng.standard_exponential() < ratio:
            alpha = proposed
    return alpha


@kernel
def _rising(base: float, count: int) -> float:
    """ln(base x (base + 1) x ... x (base + count - 1))."""
    return math.lgamma(base + count) - math.lgamma(base) if count else 0.0


@kernel
def draw_drift(
    first: Slots, of_allele: Counts, ancestral: Doubles, firmness: Doubles, rng: np.random.Generator
) -> None:
    """Metropolis steps for ancestral frequencies and each (1 - F) / F, with P integrated out."""
    n_loci = len(first) - 1
    for locus in range(n_loci):
        n_alleles = first[locus + 1] - first[locus] - 1
        a = first[locus] + int(rng.random() * n_alleles)
        b = first[locus] + (a - first[locus] + 1 + int(rng.random() * (n_alleles - 1))) % n_alleles
        moved = 0.05 * rng.standard_normal()
        if a == b or not -ancestral[a] < moved < ancestral[b]:
            continue
        ratio = 0.0
        for group, firm in enumerate(firmness):
            for slot, change in ((a, moved), (b, -moved)):
                ratio += _rising(firm * (ancestral[slot] + change), of_allele[group, slot])
                ratio -= _rising(firm * ancestral[slot], of_allele[group, slot])
        if -rng.standard_exponential() < ratio:
            ancestral[a] += moved
            ancestral[b] -= moved
    for group, firm in enumerate(firmness):
        drift = 1 / (1 + firm)
        proposed = drift * math.exp(3 * rng.standard_normal() / math.sqrt(len(ancestral) + 16))
        if not 1e-6 < proposed < 0.999:
            continue
        ratio = _DRIFT_SHAPE * math.log(proposed / drift) - _DRIFT_RATE * (proposed - drift)
        new = 1 / proposed - 1
        for locus in range(n_loci):
            copies = 0
            for slot in range(first[locus], first[locus + 1] - 1):
                count = of_allele[group, slot]
                ratio += _rising(new * ancestral[slot], count)
                ratio -= _rising(firm * ancestral[slot], count)
                copies += count
            ratio -= _rising(new, copies) - _rising(firm, copies)
        if -rng.standard_exponential() < ratio:
            firmness[group] = new


@kernel
def draw_p(
    first: Slots,
    of_allele: Counts,
    ancestral: Doubles,
    firmness: Doubles,
    p: Floats,
    rng: np.random.Generator,
) -> None:
    """Draw each group's frequencies from Dirichlet(firmness x ancestral + counts)."""
    for group, firm in enumerate(firmness):
        for locus in range(len(first) - 1):
            total = 0.0
            for slot in range(first[locus], first[locus + 1] - 1):
                drawn = rng.standard_gamma(firm * ancestral[slot] + of_allele[group, slot]) + 1e-15
                p[group, slot] = drawn
                total += drawn
            for slot in range(first[locus], first[locus + 1] - 1):
                p[group, slot] /= total


@kernel
def draw_q(alpha: float, of_sample: Counts, q: Floats, rng: np.random.Generator) -> float:
    """Draw each sample's ancestry from Dirichlet(alpha + counts); return the sum of the logs."""
    k, n = q.shape
    drawn, ln_q, product = np.empty(k), 0.0, 1.0
    for i in range(n):
        total = 0.0
        for group in range(k):
            drawn[group] = rng.standard_gamma(alpha + of_sample[group, i]) + 1e-300
            total += drawn[group]
        for group in range(k):
            share = drawn[group] / total
            q[group, i] = max(share, 1e-12)  # keeps products out of the slow subnormal range
            product *= max(share, _LEAST_SHARE)
            if product < 1e-200:
                ln_q, product = ln_q + math.log(product), 1.0
    return ln_q + math.log(product)


@kernel
def iterate(
    calls: Calls,
    bands: Calls,
    first: Slots,
    correlated: bool,
    ancestral: Doubles,
    firmness: Doubles,
    p: Floats,
    q: Floats,
    alpha: float,
    q_sum: Doubles,
    trace: Doubles,
    rng: np.random.Generator,
) -> float:
    """Fill each row of `trace` with an iteration's ln L and alpha; return the last alpha."""
    k, n = q.shape
    of_allele, of_sample = np.empty(p.shape, np.int32), np.empty(q.shape, np.int32)
    for iteration in range(len(trace)):
        of_bands = draw_under_bands(bands, calls, p, q, rng) if len(bands) else 0.0
        key = np.uint64(rng.random() * 2.0**53)
        of_copies = draw_origins(calls, first, p, q, of_allele, of_sample, key)
        if correlated:
            draw_drift(first, of_allele, ancestral, firmness, rng)
        draw_p(first, of_allele, ancestral, firmness, p, rng)
        if k > 1:
            alpha = draw_alpha(alpha, draw_q(alpha, of_sample, q, rng), k, n, rng)
        trace[iteration, 0] = of_bands if len(bands) else of_copies
        trace[iteration, 1] = alpha
        for group in range(k):
            for i in range(n):
                q_sum[group, i] += q[group, i]
    return alpha
