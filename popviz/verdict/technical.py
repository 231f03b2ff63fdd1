"""Splits that the laboratory may have made: missing calls, band counts, shifted allele sizes."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from popviz.collection import Collection, packing
from popviz.errors import name_some
from popviz.stats.cluster.kmeans import AXES, kmeans_labels
from popviz.stats.distance import Distances, distance
from popviz.stats.distance.geometry import Geometry
from popviz.verdict import effort, thresholds
from popviz.verdict.loci import Floats

Sides = NDArray[np.bool_]
"""2 x samples: who is on either side of a split."""


def technical_warnings(collection: Collection) -> tuple[str, ...]:
    """`technical_causes` before any analysis."""
    if len(collection) < 2 * thresholds.SMALLEST_GROUP:
        return ()
    chosen = np.random.default_rng(0).permutation(len(collection))[: effort.MOST_SAMPLES]
    some = collection.subset(collection.ids[np.sort(chosen)])
    pairs = pd.Series(distance(some, "euclidean").condensed)
    defined = Distances(
        np.asarray(pairs.fillna(pairs.mean()).fillna(0), float), some.ids, "euclidean"
    )
    return technical_causes(some, Geometry.of(defined, AXES))


def technical_causes(
    collection: Collection, geometry: Geometry, groupings: Iterable[ArrayLike] = ()
) -> tuple[str, ...]:
    """A sentence for each cause that one of the main splits, or of `groupings`, follows."""
    genotypes = collection.genotypes
    if not genotypes.n_loci or len(collection) < 2 * thresholds.SMALLEST_GROUP:
        return ()
    coarse = kmeans_labels(geometry, collection.ids, [*range(2, effort.MOST_LEVELS + 1)], seed=0)
    splits = [
        np.array([labels == one, labels == other])
        for labels in map(np.asarray, [*coarse.to_numpy().T, *groupings])
        for one, other in combinations(np.unique(labels), 2)
    ]
    typed = genotypes.typed_per_sample
    found = [*_missing_calls(1 - typed / genotypes.n_loci, splits)]
    if collection.kind == "ssr":
        found += _shifted_sizes(collection, splits)
    if collection.kind == "dominant":
        found += _band_counts(collection, splits)
    return tuple(found)


def _missing_calls(missing: Floats, splits: list[Sides]) -> Iterator[str]:
    if (sides := _followed(missing, splits)) is not None:
        low, high = (missing[side].mean() for side in sides)
        yield (
            f"A split follows missing calls: {sides[1].sum():,} samples lack {high:.0%} of theirs, "
            f"against {low:.0%}. It may be technical (poor DNA or another batch), unless they are "
            "too distant for these markers."
        )


def _band_counts(collection: Collection, splits: list[Sides]) -> Iterator[str]:
    genotypes = collection.genotypes
    bands = sum(
        (packing.dosages(block.packed, len(collection)) > 0).sum(axis=0)
        for block in genotypes.blocks()
    )
    shares = bands / genotypes.typed_per_sample.clip(1)
    if (sides := _followed(shares, splits)) is not None:
        low, high = (shares[side].mean() * genotypes.n_loci for side in sides)
        yield (
            f"A split follows the band count: {sides[0].sum():,} samples have {low:,.0f} bands "
            f"each, against {high:,.0f}. It is probably technical (weak reactions or another gel)."
        )


def _followed(shares: Floats, splits: list[Sides]) -> Sides | None:
    """The first split, lower side first, that explains most of a marked spread in `shares`."""
    for sides in _large_enough(splits):
        low, high = (shares[side].mean() for side in sides)
        left = sum(shares[side].var() * side.sum() for side in sides)
        both = shares[sides.any(axis=0)]
        if abs(high - low) >= thresholds.MARKED and 2 * left < both.var() * len(both):
            return sides if low < high else sides[::-1]
    return None


def _shifted_sizes(collection: Collection, splits: list[Sides]) -> Iterator[str]:
    """Two sets of samples in which a move of 1 bp lines up most gene copies, at two loci or more.

    Mutation moves alleles by whole repeats, and not several at once.
    """
    genotypes = collection.genotypes
    locus = np.repeat(np.arange(genotypes.n_loci), genotypes.n_alleles)
    sizes = pd.to_numeric(pd.Series(collection.alleles), errors="coerce").to_numpy(float)
    alleles = pd.MultiIndex.from_arrays([locus, sizes])
    if not alleles.is_unique:
        return
    longer = alleles.get_indexer(pd.MultiIndex.from_arrays([locus, sizes + 1]))
    copies = np.zeros((len(sizes) + 1, len(collection)), np.float32)  # the last stays 0
    for calls in np.moveaxis(genotypes.calls(), 2, 0):
        loci, samples = np.nonzero(calls >= 0)
        copies[genotypes.offsets[loci] + calls[loci, samples], samples] += 1

    def by_locus(values: NDArray[np.floating]) -> Floats:
        return np.asarray(np.add.reduceat(values, genotypes.offsets[:-1]))

    # A shift at few loci makes no main split, but parts the odd sizes from the even at each.
    odd, even = (by_locus(copies[:-1] * (sizes % 2 == parity)[:, None]) > 0 for parity in (1, 0))
    by_parity = np.stack([odd & ~even, even & ~odd], axis=1)[: effort.LOCI_A_BLOCK]
    best, shifted = np.zeros((2, 0), bool), np.zeros(genotypes.n_loci, bool)
    for sides in _large_enough([*splits, *by_parity]):
        counts = copies @ sides.T.astype(np.float32)
        one, other = (counts / np.vstack([by_locus(counts[:-1])[locus], [1, 1]]).clip(1)).T
        in_line = by_locus(np.minimum(one, other)[:-1])
        found = np.zeros(genotypes.n_loci, bool)
        for moved in (np.minimum(one[:-1], other[longer]), np.minimum(other[:-1], one[longer])):
            several = by_locus(np.sign(moved)) > 1
            found |= several & (2 * (by_locus(moved) - in_line) > 1)
        if (found.sum(), sides.sum()) > (shifted.sum(), best.sum()):
            best, shifted = sides, found
    if shifted.sum() > 1:
        fewer = collection.ids[min(best, key=np.sum)]
        yield (
            f"Allele sizes are shifted by 1 bp in {len(fewer):,} samples ({name_some(fewer, 3)}) "
            f"at {shifted.sum()} loci ({name_some(collection.loci[shifted])}), as between two "
            "labs. Align the sizes and run again."
        )


def _large_enough(splits: Iterable[Sides]) -> Iterator[Sides]:
    return (sides for sides in splits if sides.sum(axis=1).min() >= thresholds.SMALLEST_GROUP)
