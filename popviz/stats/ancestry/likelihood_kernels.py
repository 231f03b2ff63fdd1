"""The compiled steps of `Likelihood`. Inner loops run along the samples, to become vector code.

`calls` and `first` are as in `gibbs`. `rates` is loci x ploidy x groups x samples: the frequency
of each copy's allele in each group, or 1 for an absent copy. What is known of a sample's shares is
a Dirichlet distribution, with mean `q` (groups x samples) and parameters that sum to `firmness`.
"""

import numpy as np

from popviz.runtime.jit import fast_kernel
from popviz.stats.ancestry.gibbs import Calls, Floats, Slots

_ONE, _TINY = np.float32(1), np.float32(1e-6)
_STEADYING, _LEAST_LEFT = np.float32(1.5), np.float32(0.3)
"""The echo is a linear estimate, which overshoots for alleles with hardly any copies."""


@fast_kernel
def assign(rates: Floats, q: Floats, firmness: Floats, present: Floats) -> None:
    """Turn `rates` into each copy's chances of origin, in place, summing to `present`."""
    n_loci, ploidy, k, n = rates.shape
    for row in range(n_loci * ploidy):
        rate = rates[row // ploidy, row % ploidy]
        rest, total = np.zeros(n, np.float32), np.zeros(n, np.float32)
        for g in range(k):
            for i in range(n):
                rest[i] += firmness[i] * q[g, i] * rate[g, i]
        for g in range(k):
            for i in range(n):
                rate[g, i] *= q[g, i] / (rest[i] + rate[g, i])  # `q` has seen this copy already
                total[i] += rate[g, i]
        scale = present[row // ploidy, row % ploidy] / total
        for g in range(k):
            for i in range(n):
                rate[g, i] *= scale[i]


@fast_kernel
def recount(rates: Floats, calls: Calls, first: Slots, prior: Floats, echo: Floats) -> None:
    """Turn chances of origin back into `rates`, less each sample's own copies and their `echo`."""
    n_loci, ploidy, k, n = rates.shape
    own, work = np.empty((ploidy, n), np.float32), np.empty((3, n), np.float32)
    total, count, same = work[0], work[1], work[2]
    for locus in range(n_loci):
        alleles = calls[locus]
        absent = np.uint16(first[locus + 1] - first[locus] - 1)
        for g in range(k):
            counts = prior[first[locus] : first[locus + 1]].copy()
            total[:] = 0
            for copy in range(ploidy):
                for i in range(n):
                    own[copy, i] = rates[locus, copy, g, i]
                    total[i] += own[copy, i]
                for i in range(n):
                    counts[alleles[copy, i]] += own[copy, i]
            everyone = counts.sum() + _TINY
            for copy in range(ploidy):
                for i in range(n):
                    count[i], same[i] = counts[alleles[copy, i]], 0
                for other in range(ploidy):
                    for i in range(n):
                        alike = np.float32(alleles[other, i] == alleles[copy, i])
                        count[i] -= alike * own[other, i]
                        same[i] += alike
                for i in range(n):
                    rate = count[i] / (everyone - total[i])
                    pull = (same[i] - np.float32(ploidy) * rate) / (count[i] + _STEADYING)
                    rate = max(rate * max(_ONE - echo[g, i] * pull, _LEAST_LEFT), _TINY)
                    rates[locus, copy, g, i] = _ONE if alleles[copy, i] == absent else rate


@fast_kernel
def absorb(rates: Floats, worth: Floats, q: Floats, firmness: Floats, seen: Floats) -> None:
    """Update `q` and `firmness` copy by copy, matching the posterior's mean and total variance.

    A copy moves the parameters by its locus's `worth` of the way. `seen`, 2 x loci x ploidy x
    samples, gets the mean of its predicted frequency, and 1 + that prediction's relative variance.
    """
    n_loci, ploidy, k, n = rates.shape
    sums = np.empty((5, n), np.float32)
    qr, qrr, qq, qqr, qqrr = sums[0], sums[1], sums[2], sums[3], sums[4]
    for row in range(n_loci * ploidy):
        locus, copy = row % n_loci, row // n_loci
        rate, w = rates[locus, copy], worth[locus]
        sums[:] = 0
        for g in range(k):
            for i in range(n):
                share, both = q[g, i], q[g, i] * rate[g, i]
                qr[i] += both
                qrr[i] += both * rate[g, i]
                qq[i] += share * share
                qqr[i] += share * both
                qqrr[i] += both * both
        for i in range(n):
            seen[0, locus, copy, i] = qr[i]
            seen[1, locus, copy, i] = (qrr[i] / (qr[i] * qr[i]) + firmness[i]) / (
                firmness[i] + _ONE
            )
        for i in range(n):
            s, after, sure = firmness[i], firmness[i] + _ONE, qqrr[i] / (qr[i] * qr[i])
            spread = max(
                _ONE - (s * (s * qq[i] + (qqr[i] + qqr[i]) / qr[i]) + sure) / (after * after), _TINY
            )
            doubt = max(_ONE - sure, _TINY) / after
            matched = max((after * spread - doubt) / (spread + doubt), _TINY)
            firmness[i] = s + w * (matched - s)
            step = w * matched / (firmness[i] * after)
            qq[i], qr[i] = _ONE - step, step / qr[i]
        for g in range(k):
            for i in range(n):
                q[g, i] = max(q[g, i] * (qq[i] + qr[i] * rate[g, i]), _TINY)
