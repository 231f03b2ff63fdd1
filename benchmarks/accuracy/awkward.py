"""Simulated collections with the awkward traits of real ones. No code of `popviz.simulate` is used.

Each has its true groups in the passport column "population".
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, Genotypes

Calls = NDArray[Any]
"""Samples x loci x 2 allele numbers."""
Frequencies = NDArray[np.float64]
"""Loci x alleles, or samples x loci x alleles."""


def wild_relatives(*, seed: int, fst: float, few: int = 15, n_loci: int = 20) -> Collection:
    """500 cultivated accessions and a `few` wild ones."""
    rng = np.random.default_rng(seed)
    start = _ancestral(rng, n_loci)
    calls = [_draw(rng, _drifted(rng, start, fst), size) for size in (500, few)]
    return _collection(calls)


def families(
    *, seed: int, unrelated: int, count: int, size: int, n_loci: int = 20, groups: int = 1
) -> Collection:
    """In each population, unrelated samples and `count` full-sib families of `size`."""
    rng = np.random.default_rng(seed)
    start = _ancestral(rng, n_loci)

    def population() -> Calls:
        own = _drifted(rng, start, 0.1)
        sibs = [_cross(rng, *_draw(rng, own, 2)[:, None].repeat(size, 1)) for _ in range(count)]
        return np.concatenate([_draw(rng, own, unrelated), *sibs])

    return _collection([population() for _ in range(groups)])


def cline(*, seed: int, fst: float = 0.2, steps: int = 1, n: int = 300) -> Collection:
    """Samples spread evenly along a line, on which the frequencies at 25 SSRs change smoothly."""
    rng = np.random.default_rng(seed)
    stations = [_ancestral(rng, 25)]
    for _ in range(steps):
        stations.append(_drifted(rng, stations[-1], 2 * fst / steps))
    weights = (1 - abs(rng.uniform(0, steps, (n, 1)) - np.arange(steps + 1))).clip(0)
    return _collection([_draw(rng, np.tensordot(weights, stations, 1), n)])


def hybrids(*, seed: int, fst: float = 0.15, n_loci: int = 20) -> Collection:
    """Two populations of 80, and 30 F1 hybrids between them."""
    rng = np.random.default_rng(seed)
    start = _ancestral(rng, n_loci)
    both = [_drifted(rng, start, fst) for _ in range(2)]
    crossed = _cross(rng, *(_draw(rng, one, 30) for one in both))
    return _collection([*(_draw(rng, one, 80) for one in both), crossed])


def two_labs(*, seed: int, shifted: int = 8) -> Collection:
    """One population at 20 SSRs. Half of it was sized 1 bp longer at the first `shifted`."""
    rng = np.random.default_rng(seed)
    sizes = 2 * _draw(rng, _ancestral(rng, 20), 200)
    sizes[100:, :shifted] += 1
    return _collection([sizes], step=1)


def clones(
    *, seed: int, copies: tuple[int, ...] = (40,), wrong: float = 0.08, n_loci: int = 20
) -> Collection:
    """150 unrelated samples, and `copies` of some of them with a share of the calls `wrong`."""
    rng = np.random.default_rng(seed)
    own = _ancestral(rng, n_loci)
    calls = _draw(rng, own, 150)
    calls = np.concatenate([calls, calls[: len(copies)].repeat(copies, axis=0)])
    mistyped = rng.random((len(calls), n_loci, 1)) < wrong
    return _collection([np.where(mistyped, _draw(rng, own, len(calls)), calls)])


def poor_dna(*, seed: int, n_loci: int = 1500) -> Collection:
    """One population. A third of it lacks 30% of its calls, and often shows the first allele."""
    rng = np.random.default_rng(seed)
    calls = _draw(rng, _ancestral(rng, n_loci), 210)
    calls[:70][rng.random((70, n_loci, 2)) < 0.3] = 0
    calls[:70][rng.random((70, n_loci)) < 0.3] = -1
    return _collection([calls])


def _ancestral(rng: np.random.Generator, n_loci: int) -> Frequencies:
    """SSRs with 8 alleles or, from 100 loci, SNPs."""
    return rng.dirichlet(np.ones(8 if n_loci < 100 else 2), n_loci)


def _drifted(rng: np.random.Generator, start: Frequencies, fst: float) -> Frequencies:
    weights = rng.gamma(start * (1 - fst) / fst) + 1e-12
    return weights / weights.sum(axis=1, keepdims=True)


def _draw(rng: np.random.Generator, frequencies: Frequencies, n: int) -> Calls:
    bounds = frequencies.cumsum(axis=-1)[..., None, :-1]
    return (rng.random((n, frequencies.shape[-2], 2, 1)) > bounds).sum(axis=3)


def _cross(rng: np.random.Generator, mothers: Calls, fathers: Calls) -> Calls:
    gametes = [rng.permuted(parents, axis=2)[:, :, 0] for parents in (mothers, fathers)]
    return np.stack(gametes, axis=2)


def _collection(groups: list[Calls], step: int = 2) -> Collection:
    calls = np.concatenate(groups).transpose(1, 0, 2)
    n_loci, count = len(calls), calls.max() + 1
    collection = Collection.build(
        Genotypes.from_calls(calls, np.full(n_loci, count)),
        "snp" if count == 2 else "ssr",
        alleles=np.tile(100 + step * np.arange(count), n_loci),
        simulated=True,
    )
    population = np.repeat(np.arange(len(groups)), [len(one) for one in groups])
    return collection.with_passport(pd.DataFrame({"population": population}, collection.ids))
