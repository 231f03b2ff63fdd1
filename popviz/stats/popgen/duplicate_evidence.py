"""What lies behind a close match of two samples: chance, kinship, or one genotype typed twice."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc

from popviz.collection import Collection, Genotypes
from popviz.runtime.threads import in_threads

Samples = NDArray[np.intp]

FEWEST_LOCI = 3
CHANCE = 0.01
"""The most that chance alone may give a sample so good a match somewhere in the collection.
In simulated inbred groups with 8 SSRs, it leaves about one false pair to 30 true."""
PEERS = 20
"""The smallest circle of nearest genotypes that stands for a sample's group. Fewer give too rough a
frequency; more reach past a small group."""

LOWEST_ERROR = 0.001
"""A distance that the errors of any platform reach, and that needs no other explanation."""
OPPOSITE_CALLS = 0.015
"""The share of SNPs that errors may turn into the other homozygote, over and above those with one
wrong allele. It takes two wrong alleles, but it is how any two inbred lines differ."""
OPPOSITE_CALLS_IF_CLEAN = 3 * LOWEST_ERROR
"""The same where the collection's own replicates show that it was typed far better than that."""
REPLICATES = 10
"""The samples that must lie within `LOWEST_ERROR` of another to show it; a stray pair may be one
record entered twice."""
SEGREGATING = 0.15
"""How often two close neighbours may take opposite sides at a pair's differing loci. Errors give
under 0.1 even where a tenth of heterozygotes lose an allele; neutral variants give a third."""
UNEVENNESS = 0.5
"""The most that the error rate may vary along the genome, as a squared coefficient of variation.
Relatives that are identical over a third of the genome reach it."""
FEWEST_IN_MODE = 6
"""The samples that show an error rate: three pairs, as two may be equally close by luck."""
STRAYS = 0.1
"""The most samples that may lie just beyond a clear mode, as a share of those in it."""
SPREAD_OF_QUALITY = 0.1
"""How much replicates' distances may vary beyond counting noise, as a coefficient of variation.
Values spread evenly over the mode's range give 0.19."""

OPPOSITE = "opposite homozygotes"

_NEIGHBOURS = 50
_WINDOWS = 50
_BEYOND_DOUBT = 0.001
_DROPOUT_WEIGHT = 10
_LOCI_FOR_PATTERNS = 10_000
_LOCI_FOR_CHANCE = 300
_UNTYPED, _HETEROZYGOUS = -1, 2**14


class Evidence:
    """Judges pairs of samples. It holds which loci are typed, and the calls at some of them.

    Pairs are drawn from the `suspects`. `least` is each sample's distance to its nearest.
    `errors` is a distance that errors of any kind are known to reach in this collection, or 0.
    """

    def __init__(
        self, collection: Collection, suspects: Samples, least: NDArray[np.float64], errors: float
    ) -> None:
        genotypes = collection.genotypes
        replicates = (least <= LOWEST_ERROR).sum() if genotypes.n_loci * LOWEST_ERROR >= 1 else 0
        usual = OPPOSITE_CALLS_IF_CLEAN if replicates >= REPLICATES else OPPOSITE_CALLS
        self.opposite = max(usual, errors)
        self.genotypes, self.is_snp = genotypes, collection.kind == "snp" and genotypes.ploidy > 1

        def typed_bits(block: Genotypes) -> NDArray[np.uint8]:
            return np.packbits(block.typed().T[suspects], axis=1)

        self.typed = np.hstack(list(in_threads(typed_bits, genotypes.blocks(), "Typed loci")))
        self.row = np.zeros(len(collection), np.intp)
        self.row[suspects] = np.arange(len(suspects))
        table = collection.locus_table
        along = table[[name for name in ("chromosome", "position") if name in table]]
        along = along.reset_index(drop=True)
        order = along.sort_values(list(along.columns), kind="stable").index.to_numpy()
        some = genotypes.take_loci(order[_spread(len(order), _LOCI_FOR_PATTERNS)])
        self.codes = np.hstack(list(in_threads(_codes, some.blocks(), "Reading calls")))

    def loci(self, one: Any, others: Any) -> NDArray[np.int64]:
        """The number of loci typed in both."""
        both = self.typed[self.row[one]] & self.typed[self.row[others]]
        return np.asarray(np.bitwise_count(both).sum(axis=-1, dtype=np.int64))

    def rules_out_chance(
        self, one: int, other: int, apart: NDArray[np.float64], strangers: Samples
    ) -> bool:
        """Whether another genotype would hardly match `one` as well as `other` does.

        `apart` is the distance from `one` to each sample. Whole calls are compared, so inbreeding
        is allowed for, and only with the nearest of the `strangers`, so groups and families are.
        """
        loci = int(self.loci(one, other))
        if loci < FEWEST_LOCI:
            return False
        # A quick bound settles most pairs: the share of calls that differ is at least the distance,
        # and at most ploidy times it.
        at_most = min(round(apart[other] * loci * self.genotypes.ploidy), loci)
        nearest = np.sort(apart[strangers])[:PEERS]
        if bdtr(at_most, loci, nearest.mean() if len(nearest) else 0.5) * len(apart) <= CHANCE:
            return True
        shared = self._shared(one, other)
        shared = shared[_spread(len(shared), _LOCI_FOR_CHANCE)]
        own = self.codes[one, shared]
        wrong = int((own != self.codes[other, shared]).sum())
        return _expected_matches(own, self.codes[np.ix_(strangers, shared)], wrong) <= CHANCE

    def sign_of_kinship(self, one: int, other: int, distance: float, neighbours: Samples) -> str:
        """Why errors do not explain how two samples differ; empty if they do.

        Errors mostly change one allele, and strike loci and samples independently. `neighbours`
        are the other samples close to the pair.
        """
        if distance <= LOWEST_ERROR:
            return ""
        shared = self._shared(one, other)
        first, second = self.codes[one, shared], self.codes[other, shared]
        differ = first != second
        opposite = differ & (np.maximum(first, second) < _HETEROZYGOUS)
        # The SNPs of one read lose an allele together, so such a run counts once.
        events = opposite | (differ & ~np.roll(differ, 1))
        # Alleles drop out only where there are two, so runs of homozygosity must not count.
        both_mixed = np.minimum(first, second) >= _HETEROZYGOUS
        if all(_in_runs(events, 1 + weight * both_mixed) for weight in (0, _DROPOUT_WEIGHT)):
            return "differences lie in runs"
        neighbours = neighbours[_spread(len(neighbours), _NEIGHBOURS)]
        around = self.codes[np.ix_(neighbours, shared[differ])]
        typed = (around != _UNTYPED).sum(axis=0)
        split = (around == first[differ]).sum(axis=0) @ (around == second[differ]).sum(axis=0)
        if 2 * split > SEGREGATING * (typed @ (typed - 1)):
            return "differences recur in others"
        excess = opposite.sum() - (differ & ~opposite).sum()
        if self.is_snp and excess > 1 + self.opposite * len(shared):
            return OPPOSITE
        return ""

    def _shared(self, one: int, other: int) -> Samples:
        return np.flatnonzero(np.minimum(self.codes[one], self.codes[other]) != _UNTYPED)


def error_mode(
    least: NDArray[np.float64], of_kin: NDArray[np.float64], loci: float, highest: float
) -> float:
    """The top of a clear mode, up to `highest`, in the distances to the nearest sample; else 0.

    Errors put all replicates about equally far apart, with nothing just beyond and few closer.
    Kinship comes in all degrees, so relatives spread widely and leave no gap. `of_kin` holds
    the same distances for proven relatives: a mode that is full of them is more of the same.
    """
    least = np.sort(least)
    for top in np.unique(least[(least > LOWEST_ERROR) & (least <= highest)])[::-1].tolist():
        closer, end, beyond = np.searchsorted(least, [top / 2, top, 2 * top], side="right")
        mode = least[closer:end]
        kin = ((of_kin > top / 2) & (of_kin <= top)).sum()
        if len(mode) >= max(FEWEST_IN_MODE, closer, kin, (beyond - end) / STRAYS):
            by_chance = 2 * mode.mean() / loci
            if mode.var() <= by_chance + (SPREAD_OF_QUALITY * mode.mean()) ** 2:
                return float(top)
    return 0.0


def _spread(count: int, most: int) -> Samples:
    """At most `most` evenly spaced positions of `count`."""
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.intp)


def _codes(block: Genotypes) -> NDArray[np.int16]:
    """Samples x loci, a number for each call: a homozygote's allele, or a heterozygote's hash."""
    first, *rest = np.moveaxis(block.calls(), 2, 0)
    mixed, hashed = np.zeros(first.shape, bool), first
    for slot in rest:
        mixed |= (slot >= 0) & (slot != first)
        hashed = hashed * 127 + slot
    return np.asarray(np.where(mixed, hashed % _HETEROZYGOUS + _HETEROZYGOUS, first).T)


def _expected_matches(own: NDArray[np.int16], others: NDArray[np.int16], wrong: int) -> float:
    """How many samples like `others` would have the calls `own`, but for `wrong` loci at most.

    The sample's group is not known, so this sums over circles of peers that double in size. At
    each locus the other loci pick the peers, so that a call does not vouch for itself.
    """
    same, typed = others == own, others != _UNTYPED
    likeness = (same.sum(axis=1)[:, None] - same + 1) / (typed.sum(axis=1)[:, None] - typed + 3)
    order = np.argsort(-likeness * typed, axis=0, kind="stable")
    same, typed = (np.take_along_axis(flags, order, axis=0) for flags in (same, typed))
    doublings = int(np.log2(max(len(others), PEERS) / PEERS))
    expected = 0.0
    for size in max(len(others), 1) >> np.arange(doublings + 1):
        alike = (same[:size].sum(axis=0) + 0.5) / (typed[:size].sum(axis=0) + 1)
        mismatches = reduce(np.convolve, np.column_stack([alike, 1 - alike]), np.ones(1))
        expected += size * mismatches[: wrong + 1].sum()
    return expected


def _in_runs(events: NDArray[np.bool_], lengths: NDArray[np.int64]) -> bool:
    """Whether some stretches of the genome hold far more of the events than others."""
    if len(events) < _WINDOWS or not (total := events.sum()):
        return False
    ends = lengths.cumsum()
    counts = np.bincount((ends[events] - 1) * _WINDOWS // ends[-1], minlength=_WINDOWS)
    beyond_chance = _WINDOWS * bdtrc(counts.max() - 1, total, 1 / _WINDOWS) < _BEYOND_DOUBT
    return bool(beyond_chance and counts.var() - counts.mean() > UNEVENNESS * counts.mean() ** 2)
