"""Copies and full-sib families. Each counts as one sample when populations are sought."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import ndtri

from popviz.collection import Collection
from popviz.collection.call_rates import sample_quality
from popviz.stats.distance import distance
from popviz.verdict import effort, thresholds
from popviz.verdict.loci import Floats, Matrix, Positions

Sets = NDArray[np.intp]
"""For each sample, the number of the set that it is in."""


@dataclass(frozen=True, eq=False)
class Kin:
    """Which samples to test, and what the others are."""

    samples: Positions
    """Positions in the collection: the best typed of each set of copies and of each family."""
    n_copies: int
    """How many samples were left out as copies of another."""
    families: tuple[int, ...] = ()
    """The size of each family of three or more distinct genotypes."""
    family_share: float = 0.0
    """The share of the distinct genotypes that they hold."""

    @property
    def mostly_copies(self) -> bool:
        return self.n_copies > len(self.samples)

    @property
    def mostly_families(self) -> bool:
        """Families are then the pattern, and are in `samples` whole."""
        return 2 * self.family_share > 1

    @classmethod
    def of(cls, collection: Collection, gram: Matrix, among: Positions) -> "Kin":
        """Find them `among` some samples, from the Gram matrix of the Euclidean distances."""
        among = among[np.argsort(-collection.genotypes.typed_per_sample[among], kind="stable")]
        stranger = gram.diagonal() > thresholds.STRANGER * gram.diagonal()[among].mean()
        distinct = among[_firsts(_copies(_squared(gram, among)), stranger[among])]
        n_copies = len(among) - len(distinct)
        if len(distinct) < 3:
            return cls(np.sort(distinct), n_copies)
        sets = _families(unrelatedness(collection, gram, distinct), _noise(collection, distinct))
        sizes = np.bincount(sets)
        families = tuple(sizes[sizes > 2].tolist())
        whole = cls(np.sort(distinct), n_copies, families, sum(families) / len(distinct))
        if whole.mostly_families:
            return whole
        return replace(whole, samples=np.sort(distinct[_firsts(sets, stranger[distinct])]))


def unrelatedness(collection: Collection, gram: Matrix, samples: Positions) -> Floats:
    """For each pair, condensed: 1 if unrelated in one population, 0.5 for sibs, 0 for copies.

    A pair is judged by its own heterozygosity, as in KING (Manichaikul et al. 2010), so members
    of a drifted population are no family, however alike. Inbred lines and bands cannot show this.
    """
    return _ratios(collection, _squared(gram, samples), samples)


def is_family(collection: Collection, gram: Matrix, members: Positions, rest: Positions) -> bool:
    """Whether a group is sibs, full or half, from the population of the `rest`."""
    foreign = gram.diagonal()[members].mean() > thresholds.STRANGER * gram.diagonal()[rest].mean()
    if foreign or min(len(members), len(rest)) < 2:
        return bool(not foreign)
    own, usual = (unrelatedness(collection, gram, one).mean() for one in (members, rest))
    return bool(own < min(1, usual) * (1 + thresholds.SIBS) / 2)


def _ratios(collection: Collection, squared: Matrix, samples: Positions) -> Floats:
    genotypes, apart = collection.genotypes, np.zeros(len(samples))
    if genotypes.n_loci:
        heterozygosity = sample_quality(genotypes)["heterozygosity"].fillna(0).to_numpy()[samples]
        alleles_counted = 2 if collection.kind == "ssr" else 1
        apart = heterozygosity * genotypes.n_loci * genotypes.ploidy * alleles_counted
    expected = (apart + apart[:, None]) / 2
    ratios = np.divide(squared, expected, out=np.ones(squared.shape), where=expected > 0)
    return np.asarray(squareform(ratios, checks=False))


def _noise(collection: Collection, samples: Positions) -> float:
    """The relative error of `unrelatedness`, from how far the two halves of the loci disagree."""
    loci = np.arange(collection.genotypes.n_loci)
    if len(loci) < 2:
        return 1.0
    thinned = collection.take_loci(loci % (1 + len(loci) // effort.LOCI_A_BLOCK) == 0)
    some = thinned.subset(collection.ids[samples[:: 1 + len(samples) // effort.SEEDS]])
    first = 2 * np.arange(len(some.loci)) < len(some.loci)
    one, other = (
        _ratios(half, np.asarray(distance(half, "euclidean")) ** 2, np.arange(len(some)))
        for half in (some.take_loci(first), some.take_loci(~first))
    )
    errors = abs(one - other) / (one + other).clip(1e-9)
    return float(np.median(np.nan_to_num(errors, nan=1)) / ndtri(3 / 4))


def _squared(gram: Matrix, samples: Positions) -> Matrix:
    norms = gram.diagonal()[samples]
    return np.asarray((norms + norms[:, None] - 2 * gram[np.ix_(samples, samples)]).clip(0))


def _firsts(sets: Sets, stranger: NDArray[np.bool_]) -> Positions:
    """The first of each set, and all of a set that lies far outside the collection."""
    keep = (2 * np.bincount(sets, stranger) > np.bincount(sets))[sets]
    keep[np.unique(sets, return_index=True)[1]] = True
    return np.flatnonzero(keep)


def _copies(squared: Matrix) -> Sets:
    """Samples far closer than even the close pairs of the collection are."""
    pairs = squareform(squared, checks=False)
    differing = pairs[pairs >= np.sqrt(np.finfo(np.float32).eps) * pairs.mean()]
    limit = thresholds.COPY * np.quantile(differing, thresholds.CLOSEST)
    return np.asarray(fcluster(linkage(pairs, "average"), limit, "distance"), np.intp)


def _families(pairs: Floats, noise: float) -> Sets:
    """Branches of samples as close as full sibs, and closer than chance would bring them."""
    # Fixed heterozygotes, as in allopolyploids, make every pair seem close.
    merges = linkage(pairs / (min(1, np.median(pairs)) or 1), "average")
    n = len(merges) + 1
    # The closest m of n unrelated samples stray this many standard errors.
    by_chance = 1 - noise * np.sqrt(4 * np.log(n) / (merges[:, 3] - 1))
    is_family = merges[:, 2] < np.minimum(thresholds.SIBS, by_chance)
    top = np.arange(2 * n - 1)
    for node in reversed(range(n - 1)):
        if is_family[node] or top[n + node] != n + node:
            top[merges[node, :2].astype(int)] = top[n + node]
    return top[:n]
