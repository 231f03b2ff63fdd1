"""Simulations that share no code or assumptions with `popviz.simulate`, and carry no map."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, Genotypes

Gametes = NDArray[Any]
"""2 x samples x loci allele numbers."""


def ssrs(
    *, seed: int, groups: int = 5, size: int = 200, fst: float = 0, **options: Any
) -> Collection:
    """30 SSRs with 10 alleles, their frequencies drawn from a flat Dirichlet distribution."""
    rng = np.random.default_rng(seed)
    frequencies = np.tile(rng.dirichlet(np.ones(10), 30), (groups, 1, 1))
    if fst:
        weights = frequencies * (1 - fst) / fst
        frequencies = np.array([[rng.dirichlet(locus) for locus in group] for group in weights])
    bounds = frequencies.cumsum(axis=2)[:, :, :-1].repeat(size, axis=0)
    gametes = (rng.random((2, groups * size, 30, 1)) > bounds).sum(axis=3, dtype=np.int8)
    return _finish(rng, gametes, size, **options)


def haplotype_blocks(
    *, seed: int, size: int = 1000, n_loci: int = 10_000, block: int = 50, **options: Any
) -> Collection:
    """One population; blocks of SNPs, of mean length `block`, that each have 6 haplotypes."""
    rng = np.random.default_rng(seed)
    block_of = np.cumsum(rng.random(n_loci) < 1 / block)
    founders = (rng.random((6, n_loci)) < rng.beta(0.7, 0.7, n_loci)).view(np.int8)
    carried = rng.integers(6, size=(2, size, block_of[-1] + 1), dtype=np.int8)
    gametes = founders[carried[:, :, block_of], np.arange(n_loci)]
    return _finish(rng, gametes, size, linked=True, **options)


def mixtures(
    *,
    seed: int,
    sizes: tuple[int, ...] = (100, 100, 100),
    fst: float = 0.1,
    n_loci: int = 30,
    alleles: int = 10,
    admixed: float = 0,
    alpha: float = 1,
    hybrids: int = 0,
    inbred: bool = False,
    block: int = 0,
) -> tuple[Collection, NDArray[np.float64]]:
    """SSRs with 3% of calls missing, and the true Q. F1s of the first two groups come last.

    With `block`, each locus is instead a haplotype that is read through that many SNPs.
    """
    rng, k = np.random.default_rng(seed), len(sizes)
    q = np.eye(k).repeat(sizes, axis=0)
    mixed = rng.random(len(q)) < admixed
    q[mixed] = rng.dirichlet(np.full(k, alpha), mixed.sum())
    parents = np.concatenate([[q, q], np.eye(k)[:2, None].repeat(hybrids, axis=1)], axis=1)
    weights = rng.dirichlet(np.ones(alleles), n_loci) * (1 - fst) / fst
    frequencies = np.array([rng.dirichlet(locus, k) for locus in weights])
    bounds = np.einsum("cik,lka->lica", parents, frequencies).cumsum(axis=3)[..., :-1]
    calls = (rng.random((*bounds.shape[:3], 1)) > bounds).sum(axis=3, dtype=np.int8)
    if inbred:
        calls[:, : len(q), 1] = calls[:, : len(q), 0]
    if block:
        snps = rng.integers(2, size=(n_loci, block, alleles), dtype=np.int8)
        calls = np.concatenate([one[:, locus] for one, locus in zip(snps, calls, strict=True)])
    calls[rng.random(calls.shape[:2]) < 0.03] = -1
    genotypes = Genotypes.from_calls(calls, np.full(len(calls), 2 if block else alleles))
    collection = Collection.build(genotypes, "snp" if block else "ssr", simulated=True)
    return collection, parents.mean(axis=0)


def _finish(
    rng: np.random.Generator,
    gametes: Gametes,
    size: int,
    *,
    linked: bool = False,
    generations: int = 0,
    selfing: float = 0.02,
    missing: float = 0,
    pairs: float = 0,
    copies: float = 0,
) -> Collection:
    """Breed within groups of `size`, then add clones (`pairs`, `copies` of one) and gaps."""
    _, n, n_loci = gametes.shape
    group = np.arange(n) // size
    for _ in range(generations):
        mother, father = rng.integers(size, size=(2, n)) + group * size
        parents = np.stack([mother, np.where(rng.random(n) < selfing, mother, father)])
        first = _inherited(rng, n, n_loci, linked)
        gametes = np.where(first, gametes[0][parents], gametes[1][parents])
    calls, order, twins = gametes.transpose(2, 1, 0), rng.permutation(n), round(pairs * n)
    source = np.arange(n)
    source[order[:twins]] = order[twins : 2 * twins]
    source[order[n - round(copies * n) :]] = order[-1]
    calls = calls[:, source]
    calls[rng.random((n_loci, n), np.float32) < missing] = -1
    genotypes = Genotypes.from_calls(calls, np.full(n_loci, 2 if linked else 10))
    collection = Collection.build(genotypes, "snp" if linked else "ssr", simulated=True)
    return collection.with_passport(pd.DataFrame({"population": group[source]}, collection.ids))


def _inherited(rng: np.random.Generator, n: int, n_loci: int, linked: bool) -> NDArray[np.bool_]:
    """Which of its parent's copies each gamete takes; if `linked`, on 10 chromosomes of 150 cM."""
    if not linked:
        return np.asarray(rng.random((2, n, n_loci)) < 0.5)
    switches = rng.random((2, n, 500)) < np.where(np.arange(500) % 50, 0.03, 0.5)
    return np.asarray((switches.cumsum(axis=2) % 2 == 0).repeat(n_loci // 500, axis=2))
