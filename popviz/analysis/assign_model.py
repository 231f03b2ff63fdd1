"""How well each group explains a sample.

Rows are first the trials, samples of the collection that are left out of their `own` group, and
then the new accessions. The trials show what the figures are worth at these very loci.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax, ndtri, softmax

from popviz.collection import Genotypes, packing
from popviz.collection.genotypes import BLOCK_CELLS
from popviz.collection.shares import Shares
from popviz.collection.tally import Tally
from popviz.runtime.threads import in_threads, spans

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

PRIOR = 0.5
"""The samples' worth of calls spread over a locus's alleles (Rannala and Mountain 1997)."""
MISFITS = 0.01
"""The share of a group's own members that are said not to fit it."""
POOLED = 10
"""A group's spread is drawn towards that of all groups, with the weight of this many members."""


def likelihoods(counts: Tally, samples: Genotypes, own: Codes) -> Floats:
    """Samples x groups: the log frequencies in the group of the sample's alleles, summed."""
    prior = PRIOR / np.repeat(samples.n_alleles, samples.n_alleles)
    copies = (counts.shares + prior).astype(np.float32)
    totals = (np.repeat(counts.typed, samples.n_alleles, axis=1) + PRIOR).astype(np.float32)
    trials = np.arange(len(own))

    def of_block(loci: slice) -> Floats:
        alleles = slice(samples.offsets[loci.start], samples.offsets[loci.stop])
        shares, have, of = _shares(samples.take_loci(loci)), copies[:, alleles], totals[:, alleles]
        logs = shares @ np.log(have / of).T
        mine = shares[: len(own)]
        without = (have[own] - mine).clip(1e-4) / (of[own] - 1).clip(PRIOR)
        logs[trials, own] = np.einsum("ij,ij->i", mine, np.log(without))
        return np.asarray(logs, float)

    width = samples.n_samples * len(prior) // samples.n_loci
    blocks = spans(samples.n_loci, BLOCK_CELLS // width)
    return np.asarray(sum(in_threads(of_block, blocks, "Likelihoods")))


def _shares(block: Genotypes) -> NDArray[np.float32]:
    """Samples x alleles: copies / ploidy, and 0 where the call is missing."""
    shares = np.empty((block.offsets[-1], block.n_samples), np.float32)
    first = block.offsets[:-1][block.is_packed]
    for slot, values in enumerate(np.array([[1, 0.5, 0, 0], [0, 0.5, 1, 0]], np.float32)):
        shares[first + slot] = packing.unpack(block.packed, block.n_samples, values)
    shares[np.repeat(~block.is_packed, block.n_alleles)] = np.nan_to_num(block.general_shares())
    return np.ascontiguousarray(shares.T)


def probabilities(
    logs: Floats, nearest: Floats, loci: NDArray[Any], own: Codes, sizes: NDArray[Any]
) -> Floats:
    """Samples x groups, from a multinomial logit that is fitted to the trials.

    Likelihoods alone are far too sure where loci are linked or samples related. The model weighs
    how far each group falls behind the best in likelihood and in its `nearest` member.
    """
    n, k = len(own), logs.shape[1]
    if k == 1:
        return np.ones_like(logs)
    nearest = nearest.clip(max=1)
    typed = (loci / np.median(loci[:n])).clip(max=1)[:, None]
    behind = logs.max(axis=1, keepdims=True) - logs
    further = (nearest - nearest.min(axis=1, keepdims=True)) * typed
    gaps = [gap / (np.median(np.sort(gap[:n])[:, 1]) or 1) for gap in (behind, further)]
    rarity = np.broadcast_to(-np.log(sizes), logs.shape)
    features = -np.stack([*gaps, *np.sqrt(gaps), rarity], axis=2)
    # As in Platt (1999), n trials without a mistake do not prove more than (n + 1) / (n + 2).
    targets = np.eye(k)[own] * (n + 1) / (n + 2)
    targets[np.arange(n), np.where(targets > 0, -np.inf, logs[:n]).argmax(axis=1)] = 1 / (n + 2)
    tried = features[:n][known := sizes[own] > 1]
    targets = targets[known]

    def loss(weights: Floats) -> tuple[float, Floats]:
        fitted = log_softmax(tried @ weights, axis=1)
        slope = np.einsum("ig,igf->f", np.exp(fitted) - targets, tried)
        return -(targets * fitted).sum() + weights @ weights / 20, slope + weights / 10

    bounds = [(0.01, None)] + [(0, None)] * 3 + [(0, 1)]
    weights = minimize(loss, np.ones(5), jac=True, bounds=bounds).x
    return np.asarray(softmax(features @ weights, axis=1))


def fits(logs: Floats, loci: NDArray[Any], own: Codes, best: Codes) -> NDArray[np.bool_]:
    """Whether a sample's likelihood a locus, in its `best` group, is one that members reach."""
    n, k = len(own), logs.shape[1]
    groups = np.concatenate([own, best[n:]])
    values = logs[np.arange(len(logs)), groups] / loci.clip(1)
    members = own == np.arange(k)[:, None]
    usual = np.array([np.median(values[:n][one if one.any() else ...]) for one in members])
    # With fewer calls, the same shortfall means less.
    short = (values - usual[groups]) * np.sqrt((loci / np.median(loci[:n])).clip(max=1))
    squares = short[:n] ** 2
    spread = np.sqrt((members @ squares + POOLED * squares.mean()) / (members.sum(axis=1) + POOLED))
    scores = short / spread[groups].clip(1e-9)
    least = min(np.quantile(scores[:n], MISFITS, method="weibull"), ndtri(MISFITS))
    return np.asarray((scores >= least) & (loci > 0))


def ancestry_shares(both: Genotypes, memberships: Floats) -> Floats:
    """For the samples past those with `memberships`: the mixture of groups that is closest.

    It is the least-squares step of sNMF, with the groups' allele frequencies held fixed.
    """
    n, k = memberships.shape
    unmix = np.linalg.pinv(memberships).astype(np.float32)
    mean = (memberships / memberships.sum(axis=0)).astype(np.float32)

    def of_block(block: Genotypes) -> Floats:
        sums = np.zeros((both.n_samples - n, k + k * k))
        for part in Shares.of(block):
            typed = part.typed.astype(np.float32)
            typed = typed if part.n_alleles is None else typed.repeat(part.n_alleles, axis=0)
            corners = part.deviations[:, :n] @ unmix.T / (typed[:, :n] @ mean).clip(0.1)
            products = (corners[:, :, None] * corners[:, None]).reshape(len(corners), -1)
            sums += np.hstack([part.deviations[:, n:].T @ corners, typed[:, n:].T @ products])
        return sums

    def closest(sums: Floats) -> Floats:
        products = sums[k:].reshape(k, k)
        whole = 1e4 * products.trace() or 1.0  # A heavy penalty keeps the sum at 1.
        root = cholesky(products + whole + 1e-9 * whole * np.eye(k))
        shares = nnls(root, solve_triangular(root, sums[:k] + whole, trans="T"))[0]
        return np.asarray(shares / shares.sum())

    totals = np.asarray(sum(in_threads(of_block, both.blocks(), "Ancestry")))
    return np.array([closest(sums) for sums in totals])
