"""Posterior mean shares by the likelihood of the alleles, for panels with few loci.

With few loci, one sample cannot show whether it is mixed or only noisy; the collection can. Each
sample is either unmixed or has Dirichlet shares with one of two alphas, and EM learns how common
each kind is, along with the groups' allele frequencies.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from popviz.collection import Genotypes
from popviz.collection.shares import RARE
from popviz.stats.ancestry.chain import slotted
from popviz.stats.ancestry.gibbs import Calls, Doubles, Floats, Slots
from popviz.stats.ancestry.likelihood_kernels import absorb, assign, recount
from popviz.stats.ancestry.relationship import Relationship
from popviz.stats.cluster.align import Memberships

_ALPHAS = (0.25, 1.5)
"""Samples mostly of one or two groups, and samples with some of every group."""
_MOST_STEPS, _ROUNDS_A_STEP = 15, 10
_SETTLED = 3e-3
"""The mean share of a sample's ancestry that may still move in a step."""
_FST_RANGE = (0.01, 0.2)
"""Keeps the prior on a group's frequencies between 4 and 99 copies, however noisy Fst is."""
_LINKED, _BY_CHANCE = 0.05, 10
"""An r² under the first may be mere substructure; one under the second / samples, chance."""


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The calls, and how their alleles vary together. The slots are described in `gibbs`."""

    calls: Calls
    first: Slots
    present: Floats
    """As `calls`: 0 for an absent copy, else 1."""
    frequencies: Floats
    deviations: Floats
    """Slots x samples: copies, less those expected."""
    products: Floats
    """Slots x slots, of the deviations."""
    unlike: float
    """Ordered pairs of unlike copies within calls."""

    @classmethod
    def of(cls, genotypes: Genotypes) -> Likelihood:
        calls, first = slotted(genotypes)
        present = (calls < np.diff(first)[:, None, None] - 1).astype(np.float32)
        copies = np.zeros((first[-1], genotypes.n_samples), np.float32)
        np.add.at(copies, (first[:-1, None, None] + calls, np.arange(copies.shape[1])), present)
        drawn = present.sum(axis=1)
        unlike = float((drawn**2).sum(dtype=float) - (copies**2).sum(dtype=float))
        drawn = drawn.repeat(np.diff(first), axis=0)
        p = copies.sum(axis=1) / drawn.sum(axis=1).clip(1)
        deviations = copies - p[:, None] * drawn
        return cls(calls, first, present, p, deviations, deviations @ deviations.T, unlike)

    def shares(self, start: Memberships, samples: Relationship) -> Memberships:
        """Improve on `start`. Clones add to the groups' frequencies once, as in `samples`.

        Each sample is judged by the frequencies without it, or it would stay where it started.
        That takes out its own copies and also their echo: the copies of other samples that they
        drew into the same group. With the echo left in, mixed collections would look unmixed.
        """
        (n, k), (ploidy, draws, worth) = start.shape, self.worth(start)
        weights = samples.weights / samples.typed
        present = self.present * weights.astype(np.float32)
        rates = np.ones((*self.calls.shape[:2], k, n), np.float32)
        q, firmness = np.ascontiguousarray(start.T, np.float32), np.ones(n, np.float32)
        echo = before = np.zeros_like(q)
        common = np.ones((len(_ALPHAS) + 1, 1))
        for _ in range(_MOST_STEPS):
            # In samples' worth, the prior of Balding and Nichols (1995).
            sizes, prior = q @ weights, (1 / self._fst(q.T) - 1) / draws
            passed_on = (np.diag(sizes) - q * weights @ q.T) / (sizes + prior)
            echo = (passed_on @ (echo + before)).astype(np.float32)
            assign(rates, q, firmness, present)
            recount(rates, self.calls, self.first, prior * ploidy * self.frequencies, echo)
            means, mixing, evidence = _posteriors(rates, worth, (sizes + 1) / (sizes + 1).sum())
            if not samples.n_clear:  # Noise alone can be cut into groups that look unmixed.
                evidence[:-1], evidence[-1] = 0, 1
            for _ in range(_ROUNDS_A_STEP):
                kinds = evidence * common / (evidence * common).sum(axis=0)
                common = kinds.sum(axis=1, keepdims=True) + 0.01
            before, q = q, (kinds[:, None] * means).sum(axis=0, dtype=np.float32)
            mixed = (kinds * mixing).sum(axis=0, dtype=np.float32)
            firmness = mixed / (1 - (q**2).sum(axis=0) - mixed).clip(1e-4)
            if np.abs(q - before).sum() < 2 * _SETTLED * n:
                break
        return q.T.astype(float)

    def worth(self, q: Memberships) -> tuple[float, float, Floats]:
        """A call's copies, the independent draws they amount to, and each locus's worth a copy.

        Inbreeding repeats a copy within its call and linkage repeats it at other loci. Both are
        measured within the groups of `q`, and need no map.
        """
        explained, starts = self._explained(q), self.first[:-1]
        within = self.products - explained @ explained.T
        ploidy = max(1.0, float(self.present.sum() / self.present.max(axis=1).sum().clip(1)))
        draws = min(1 + self.unlike / max(float(within.trace()), 1e-6), ploidy)
        within /= np.sqrt(np.outer(self.frequencies + RARE, self.frequencies + RARE))
        shared = np.add.reduceat(np.add.reduceat(within**2, starts), starts, axis=1)
        size, length = np.add.reduceat(within.diagonal(), starts), np.sqrt(shared.diagonal()) + 1e-3
        r2 = (shared - np.outer(size, size) / len(q)) / np.outer(length, length)
        np.fill_diagonal(r2, 0)
        repeats = 1 + r2.sum(axis=1, where=r2 > max(_LINKED, _BY_CHANCE / len(q)))
        return ploidy, draws, draws / ploidy / repeats

    def _explained(self, q: Floats | Doubles) -> Floats:
        """The deviations along each direction that the columns of `q` span."""
        directions, lengths, _ = np.linalg.svd(q, full_matrices=False)
        return np.asarray(self.deviations @ directions[:, lengths > 1e-3].astype(np.float32))

    def _fst(self, q: Floats) -> float:
        """Between the groups themselves: what `q` explains beyond chance, for how far it varies."""
        (n, k), total = q.shape, self.products.trace()
        between = (self._explained(q) ** 2).sum() - (k - 1) / n * total
        scale = (total + self.unlike) * q.var(axis=0).sum()
        return float(np.clip(between / max(scale, 1e-9), *_FST_RANGE))


def _posteriors(rates: Floats, worth: Floats, sizes: Doubles) -> tuple[Floats, Floats, Doubles]:
    """By kind and sample: the mean of q, that of 1 - sum of q², and the relative evidence."""
    n_loci, ploidy, k, n = rates.shape
    means = np.full((len(_ALPHAS) + 1, k, n), 1 / k, np.float32)
    firmness = np.outer([0, *_ALPHAS], np.full(n, k)).astype(np.float32)
    of_calls = np.log(rates.prod(axis=1).clip(1e-36))
    logs = np.log(sizes)[:, None] + np.tensordot(worth, of_calls, 1)
    means[0] = softmax(logs, axis=0)
    evidence = [logs.max(axis=0) - np.log(means[0].max(axis=0))]
    # The log of the mean of frequency ** worth, were the predicted frequency lognormal.
    powers = np.append(worth, worth * (worth - 1) / 2).repeat(ploidy)
    seen = np.empty((2, n_loci, ploidy, n), np.float32)
    for kind in range(1, len(means)):
        absorb(rates, worth, means[kind], firmness[kind], seen)
        evidence.append(powers @ np.log(seen, out=seen).reshape(-1, n))
    mixing = (1 - (means**2).sum(axis=1)).clip(0) * firmness / (firmness + 1)
    return means, mixing, softmax(np.array(evidence), axis=0)
