"""Subpopulations bred forward in time, as in the simulations of Odong et al. (2011)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Collection
from popviz.errors import InputError, check_between, check_counts, check_seed
from popviz.runtime.progress import progress
from popviz.simulate.alleles import draw_calls
from popviz.simulate.assemble import require_room, ssr_collection
from popviz.simulate.coconut import pooled_frequencies
from popviz.simulate.design import Design, group_sizes

MODELS = ("island", "stepping stone")
ALLELE_STATES = 50
Plants = NDArray[np.uint8]
"""2 x plants x loci allele numbers."""


def island(
    *,
    n_samples: int = 1000,
    n_groups: int = 5,
    sizes: Sequence[int] | None = None,
    n_loci: int = 30,
    generations: int | None = None,
    fst: float | None = None,
    migrants: float = 1,
    selfing: float = 0.02,
    mutation_rate: float = 2e-5,
    breeding_size: int | None = None,
    missing: float = 0.0,
    clones: float = 0.0,
    in_a_row: bool = False,
    seed: int = 0,
) -> Collection:
    """Breed subpopulations that exchange migrants with all others alike, and type them at SSRs.

    All start from the allele frequencies of the simulated `coconut` set. In each generation
    plants migrate, then mate within their subpopulation, so the samples include relatives.
    The true groups are in `passport["population"]`. The defaults follow Odong et al. (2011).

    Parameters
    ----------
    n_samples, n_groups, sizes
        Equal groups, or a list of group sizes, which overrides both.
    generations, fst
        Breed for `generations` (50 unless given), or with `fst` until that is reached, for at
        most `generations` (then 1,000 unless given). Migration can hold Fst below the target.
        The collection's name says how long it was bred.
    migrants
        The mean number of plants that arrive in a subpopulation in a generation.
    selfing
        The share of seed from self-pollination.
    mutation_rate
        The chance, in a generation, that an allele turns into another of 50 (K-allele model).
    breeding_size
        The plants in each subpopulation, if there are more than are sampled.
    missing, clones
        The shares of calls lost at random, and of samples that copy another in their group.
    in_a_row
        Take migrants from the neighbours only, which is `stepping_stone`.

    Examples
    --------
    >>> island(n_samples=200, generations=10)
    <Collection: Simulated island model, generation 10: 200 samples x 30 SSRs>
    """
    sampled = group_sizes(n_samples, n_groups, sizes)
    living = sampled
    if breeding_size is not None:
        check_counts(int(sampled.max()), breeding_size=breeding_size)
        living = np.full(len(sampled), breeding_size)
    if living.min() < 2:
        raise InputError("Each subpopulation needs at least 2 plants to breed. Ask for more.")
    if generations is None:
        generations = 50 if fst is None else 1000
    check_counts(n_loci=n_loci)
    check_counts(0, generations=generations)
    check_between(0, 1, selfing=selfing, mutation_rate=mutation_rate)
    check_between(0, 0.99, missing=missing, fst=fst or 0)
    check_between(0, living.min(), migrants=migrants)
    require_room(n_loci * (80.0 * living.sum() + 1000 * len(living)))

    rng = np.random.default_rng(check_seed(seed))
    design = Design.draw(rng, sampled, clones=clones)
    coconut = pooled_frequencies()
    founding = coconut[None, np.arange(n_loci) % len(coconut)]
    plants = draw_calls(rng, np.ones((living.sum(), 1)), founding).T.astype(np.uint8, order="C")
    land = _Land(living, migrants, in_a_row)
    bred = 0
    for _ in progress(range(generations), "Breeding"):
        if fst is not None and land.fst(plants) >= fst:
            break
        plants = _offspring(rng, plants, land.parents(rng, selfing), mutation_rate)
        bred += 1
    # Plants of one generation are exchangeable, so the first few are a random sample.
    taken = np.flatnonzero(land.rank < sampled[land.group])[design.source]
    name = f"Simulated {'stepping-stone' if in_a_row else 'island'} model, generation {bred}"
    calls = plants[:, taken].T.astype(np.int16)
    return design.label(ssr_collection(rng, calls, name, missing=missing))


def stepping_stone(**options: Any) -> Collection:
    """As `island`, with its options, but the subpopulations lie in a row.

    Migrants come from either neighbour alike; at the two ends, all from the only one.

    >>> stepping_stone(n_samples=200, generations=10).name
    'Simulated stepping-stone model, generation 10'
    """
    return island(in_a_row=True, **options)


class _Land:
    """Where each plant stands, and where migrants come from."""

    def __init__(self, sizes: NDArray[np.int64], migrants: float, in_a_row: bool) -> None:
        self.sizes, self.starts = sizes, np.cumsum(sizes) - sizes
        self.group = np.repeat(np.arange(len(sizes)), sizes)
        self.rank = np.arange(len(self.group)) - self.starts[self.group]
        self.arrival_rate = (len(sizes) > 1) * migrants / sizes[self.group]
        self.in_a_row = in_a_row

    def parents(self, rng: np.random.Generator, selfing: float) -> NDArray[np.int64]:
        """Let plants migrate, then choose 2 x plants parents among those now in each place."""
        n, count = len(self.group), len(self.sizes)
        standing = np.arange(n)
        if len(places := np.flatnonzero(rng.random(n) < self.arrival_rate)):
            here = self.group[places]
            if self.in_a_row:
                step = rng.choice([-1, 1], len(here))
                origin = here + np.where((here + step) % (count + 1) == count, -step, step)
            else:
                origin = (here + rng.integers(1, count, len(here))) % count
            standing[places] = self.starts[origin] + rng.integers(self.sizes[origin])
        size = self.sizes[self.group]
        mother = rng.integers(size)
        father = (mother + rng.integers(1, size) * (rng.random(n) >= selfing)) % size
        return standing[self.starts[self.group] + np.stack([mother, father])]

    def fst(self, plants: Plants) -> float:
        """1 - gene diversity within subpopulations / that between them."""
        count, n_loci = len(self.sizes), plants.shape[2]
        if count == 1:
            return 0.0
        cells = (self.group[:, None] * n_loci + np.arange(n_loci)) * ALLELE_STATES + plants
        copies = np.bincount(cells.ravel(), minlength=count * n_loci * ALLELE_STATES)
        shares = copies.reshape(count, -1) / (2 * self.sizes[:, None])
        same = shares @ shares.T / n_loci
        within = np.mean((1 - same.diagonal()) * 2 * self.sizes / (2 * self.sizes - 1))
        between = 1 - same[~np.eye(count, dtype=bool)].mean()
        return float(1 - within / between) if between > 0 else 0.0


def _offspring(
    rng: np.random.Generator, plants: Plants, parents: NDArray[np.int64], mutation_rate: float
) -> Plants:
    one, other = plants[0].take(parents, axis=0), plants[1].take(parents, axis=0)
    bits = np.unpackbits(np.frombuffer(rng.bytes(-(-one.size // 8)), np.uint8), count=one.size)
    gametes = one ^ (one ^ other) * bits.reshape(one.shape)
    if count := rng.binomial(gametes.size, mutation_rate):
        hit = rng.choice(gametes.size, count, replace=False)
        shift = rng.integers(1, ALLELE_STATES, count)
        gametes.flat[hit] = (gametes.flat[hit] + shift) % ALLELE_STATES
    return gametes
