"""Judge a reading by the genotypes it gives.

A wrong reading leaves marks that breeding does not. Where the reader had to guess the point in
doubt, the user is asked; where the format or the user settled it, the report carries a caution.
Inbreeding, clonality and ploidy that differs between samples leave none of these marks.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from popviz.errors import name_some
from popviz.readers.markers import Loci, Markers, Point
from popviz.readers.source import Source

HIGHEST_USUAL_PLOIDY = 8
"""Strawberry's. Higher ones exist, but a run of rows or columns so long is more often a group."""
_SOME = 200
"""Samples, and loci, that are looked at: enough to know a share to a few percent."""
_FEWEST = 4
"""With fewer samples or loci, any pattern may be chance."""
_EXPECTED = 10
"""A class of which this many are expected is absent by chance once in 20,000 times."""
_CLEARLY = 3
"""The factor by which a rival must win. Two distinct species in one table reach 2."""
_NEARLY_ALL = 0.95
"""Leaves room for mistyped calls."""
_MANY_GAPS = 0.1
"""The share of missing calls below which no class of genotypes can hide among them."""
_IN_STEP, _LOCI_FOR_A_TREND = 0.6, 20
"""A correlation that so many loci reach by chance 3 times in 1,000."""

Doubts = Iterator[tuple[Point, str]]


def checked(source: Source, markers: Markers) -> Markers:
    """`markers`, unless a guess behind them has given genotypes that are hard to believe."""
    genotypes = markers.loci.genotypes
    if markers.kind == "dominant" or not genotypes.n_loci or not genotypes.n_samples:
        return markers
    loci, samples = _spaced(genotypes.n_loci), _spaced(genotypes.n_samples)
    calls = genotypes.take_loci(loci).take_samples(samples).calls()
    doubts = [*_ploidy(markers.loci, loci, calls), *_heterozygotes(calls), *_lost_class(calls)]
    if "orientation" in markers.guesses:
        doubts = [*_turned(markers.loci, loci, calls), *doubts]
    cautions = []
    for point, problem in doubts:
        readings = markers.guesses.get(point)
        if readings is None:
            cautions.append(problem)
        elif all(getattr(source.options, key.partition("=")[0]) is None for key in readings):
            choices = ", or ".join(f"{setting} if {case}" for setting, case in readings.items())
            raise source.error(f"{problem}. Pass {choices}.")
    if cautions:
        source.decide("caution", "; ".join(cautions))
    return markers


def _spaced(count: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, _SOME)).astype(np.intp)


def _turned(loci: Loci, some: NDArray[np.intp], calls: NDArray[Any]) -> Doubts:
    """Samples share alleles at a locus; the loci of a sample do so only by accident of naming."""
    if min(calls.shape[:2]) < _FEWEST:
        return
    first = calls.max(axis=2)
    places = loci.genotypes.offsets[some, None] + first.clip(0)
    names = pa.array(loci.alleles.take(places.ravel()).to_pylist()).dictionary_encode()
    alleles = np.where(first < 0, -1, names.indices.to_numpy().reshape(first.shape))
    (as_read, _), (turned, n_pairs) = _sharing(alleles), _sharing(alleles.T)
    if turned > _CLEARLY * as_read and turned * n_pairs >= _EXPECTED:
        yield (
            "orientation",
            (
                f"as read, two samples share an allele at {as_read:.0%} of loci, but with "
                f"samples and loci exchanged at {turned:.0%}"
            ),
        )


def _sharing(lines: NDArray[Any]) -> tuple[float, int]:
    """The share of equal pairs within the lines, and the number of pairs."""
    same = pairs = 0
    for line in lines:
        counts = np.bincount(line[line >= 0])
        same += int(counts @ (counts - 1)) // 2
        pairs += int(counts.sum() * (counts.sum() - 1)) // 2
    return same / max(pairs, 1), pairs


def _ploidy(loci: Loci, some: NDArray[np.intp], calls: NDArray[Any]) -> Doubts:
    """A sample has one ploidy at all its nuclear loci."""
    sizes = (calls >= 0).sum(axis=2)
    if not sizes.any():
        return
    usual = int(np.bincount(sizes[sizes > 0]).argmax())
    if usual > HIGHEST_USUAL_PLOIDY:
        yield "ploidy", f"as read, a call has {usual} alleles"
    typed = np.count_nonzero(sizes, axis=1)
    doubled = (sizes >= 2 * usual).sum(axis=1) >= np.maximum(_NEARLY_ALL * typed, _FEWEST)
    if doubled.any() and (sizes == usual).sum() >= _NEARLY_ALL * typed[~doubled].sum():
        names = name_some([str(loci.names[int(locus)]) for locus in some[doubled]])
        yield "width", f"the calls at {names} have twice as many alleles as those at other loci"


def _heterozygotes(calls: NDArray[Any]) -> Doubts:
    """Even clones and hybrids are homozygous somewhere; two loci taken for one never are."""
    if calls.shape[2] != 2 or calls.shape[1] < _FEWEST:
        return
    found = expected = 0.0
    for locus in calls:
        if len(pairs := locus[(locus >= 0).all(axis=1)]):
            found += np.count_nonzero(pairs[:, 0] == pairs[:, 1])
            expected += len(pairs) * float(((np.bincount(pairs.ravel()) / pairs.size) ** 2).sum())
    if expected >= _EXPECTED and found <= (1 - _NEARLY_ALL) * expected:
        yield (
            "pairing",
            (f"as read, {found:,.0f} calls are homozygous, not about {expected:,.0f}"),
        )


def _lost_class(calls: NDArray[Any]) -> Doubts:
    """A backcross lacks one homozygote too, but its gaps do not follow the allele frequencies."""
    gaps = calls.max(axis=2) < 0
    if calls.shape[2] != 2 or calls.max() > 1 or not _MANY_GAPS <= gaps.mean() < 1:
        return
    typed = ~gaps.all(axis=1)
    copies, lost = calls[typed].sum(axis=2), gaps[typed].mean(axis=1)
    low, mixed, high = ((copies == dosage).sum(axis=1) for dosage in range(3))
    if len(lost) < _LOCI_FOR_A_TREND or np.minimum(low, high).any():
        return
    share = mixed / np.maximum(low + mixed + high, 1)
    if share.std() and lost.std() and np.corrcoef(share, lost)[0, 1] >= _IN_STEP:
        yield (
            "gaps",
            (
                "no locus has both homozygotes, and calls are missing where the second is due, "
                "so it seems to have been taken for no call"
            ),
        )
