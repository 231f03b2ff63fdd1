"""Metrics that are no count of bits: each locus has a table of distances between its genotypes."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from popviz.collection import Collection
from popviz.errors import InputError
from popviz.runtime.jit import kernel, popcount
from popviz.runtime.progress import progress

Floats = NDArray[np.float64]
Calls = NDArray[np.int16]

_MOTIFS = np.arange(2, 7)
_NEARLY_ALL = 0.7
"""The longest motif that divides this share of size differences wins: 1 allele in 7 may be off."""
_CLEAR_EXCESS = 0.2
"""Failing that, a motif is clear if it divides this share more of them than chance would."""
_SHORTEST_FRAGMENT = 50
"""Smaller alleles are counts of repeats: two primers alone take about 40 bases."""
_HIGHEST_PLOIDY = 8
"""The work of matching alleles doubles with each copy."""


def add_rogers(total: Floats, collection: Collection, weight: float) -> None:
    """Add Rogers' (1972) distance at each locus that is not packed."""
    loci = np.flatnonzero(~collection.genotypes.is_packed)
    for _, calls, which in _distinct(collection, loci):
        copies = (calls[:, :, None] == np.arange(calls.max() + 1)).sum(axis=1)
        shares = copies / copies.sum(axis=1, keepdims=True)
        _add(total, weight * np.sqrt(0.5) * cdist(shares, shares), which)


def add_bruvo(total: Floats, collection: Collection, weight: float, repeats: Any) -> None:
    """Add the distance of Bruvo et al. (2004) at each locus."""
    genotypes = collection.genotypes
    sizes = np.asarray(pd.to_numeric(collection.alleles.tolist(), errors="coerce"), float)
    if collection.kind != "ssr" or genotypes.ploidy > _HIGHEST_PLOIDY:
        raise InputError(
            "Bruvo's distance counts repeats, so it needs SSR allele sizes, at a ploidy up to "
            f"{_HIGHEST_PLOIDY}. Use 'shared_alleles', or 'dice' for bands."
        )
    given = _given_repeats(repeats, collection.loci)
    for locus, calls, which in _distinct(collection, np.arange(genotypes.n_loci)):
        own = sizes[genotypes.offsets[locus] : genotypes.offsets[locus + 1]]
        if not np.isfinite(seen := own[np.unique(calls[calls >= 0])]).all():
            raise InputError(
                f"Bruvo's distance needs allele sizes, but {collection.loci[locus]} has alleles "
                "that are not numbers. Use 'shared_alleles'."
            )
        motif = repeat_length(seen) if np.isnan(given[locus]) else given[locus]
        steps = 1 - 0.5 ** (np.abs(own - own[:, None]) / motif)
        lengths, table = (calls >= 0).sum(axis=1), np.empty((len(calls), len(calls)))
        for short, long in combinations_with_replacement(np.unique(lengths).tolist(), 2):
            a, b = np.flatnonzero(lengths == short), np.flatnonzero(lengths == long)
            found = _matched(steps, calls[a], calls[b], *_fillings(short, long, calls.shape[1]))
            table[np.ix_(a, b)], table[np.ix_(b, a)] = found, found.T
        _add(total, weight * table, which)


def repeat_length(sizes: Floats) -> int:
    """The motif that best divides the differences between a locus's alleles.

    Where none is clear it is 2, the commonest, or 1 if the alleles are counts of repeats.

    >>> repeat_length(np.array([120, 124, 128, 129, 136]))
    4
    """
    gaps = np.rint(sizes - sizes[:, None])[np.triu_indices(len(sizes), 1)]
    divided = (gaps % _MOTIFS[:, None] == 0).sum(axis=1) / max(1, len(gaps))
    excess = divided - 1 / _MOTIFS
    if sizes.max() < _SHORTEST_FRAGMENT and divided.max() < 1:
        return 1
    if divided.max() >= _NEARLY_ALL:
        return int(_MOTIFS[divided >= _NEARLY_ALL].max())
    return int(_MOTIFS[excess.argmax()]) if excess.max() >= _CLEAR_EXCESS else 2


def _given_repeats(repeats: Any, loci: pd.Index) -> Floats:
    """A length for each locus; NaN where it is to be inferred."""
    problem = InputError(
        "repeats must be a length above 0, one for each locus, or a dict of them by locus name."
    )
    if isinstance(repeats, dict | pd.Series):
        if not set(repeats.keys()) <= set(loci):
            raise problem
        repeats = [repeats.get(name) for name in loci]
    try:
        lengths = np.broadcast_to(np.array(repeats, float), len(loci))
    except (TypeError, ValueError) as error:
        raise problem from error
    if (lengths <= 0).any():
        raise problem
    return lengths


def _distinct(
    collection: Collection, loci: NDArray[np.intp]
) -> Iterator[tuple[int, Calls, NDArray[np.intp]]]:
    """Each locus, its distinct calls, and which of them each sample has (-1 if missing)."""
    for locus in progress(loci.tolist(), "Distances"):
        calls = collection.genotypes.take_loci(slice(locus, locus + 1)).calls()[0]
        which, typed = np.full(len(calls), -1), calls[:, 0] >= 0
        if typed.any():
            distinct, which[typed] = np.unique(calls[typed], axis=0, return_inverse=True)
            yield locus, distinct, which


def _fillings(short: int, long: int, width: int) -> tuple[NDArray[np.intp], Floats]:
    """The ways to lengthen a call, as slots of the two calls laid end to end, and their weights.

    Half the weight goes to copies of its own alleles (genome addition), half to the other's (loss).
    """
    if not (lacking := long - short):
        return np.arange(short)[None], np.ones(1)
    slots, weights = [], []
    for source in (range(short), range(width, width + long)):
        for extra in combinations_with_replacement(source, lacking):
            orders = factorial(lacking) / prod(map(factorial, Counter(extra).values()))
            slots.append([*range(short), *extra])
            weights.append(orders / len(source) ** lacking / 2)
    return np.array(slots), np.array(weights)


@kernel
def _matched(steps: Floats, a: Calls, b: Calls, slots: NDArray[np.intp], weights: Floats) -> Floats:
    """The mean step under the best pairing of alleles, found over subsets of b's alleles."""
    width, ploidy = a.shape[1], slots.shape[1]
    table, least = np.zeros((len(a), len(b))), np.zeros(1 << ploidy)
    for i in range(len(a)):
        for j in range(len(b)):
            for way in range(len(slots)):
                for used in range(1, len(least)):
                    slot, best = slots[way, popcount(np.uint64(used)) - 1], np.inf
                    allele = a[i, slot] if slot < width else b[j, slot - width]
                    for last in range(ploidy):
                        if used >> last & 1:
                            best = min(best, least[used ^ (1 << last)] + steps[allele, b[j, last]])
                    least[used] = best
                table[i, j] += weights[way] * least[-1] / ploidy
    return table


@kernel
def _add(total: Floats, table: Floats, which: NDArray[np.intp]) -> None:
    pair = 0
    for i, one in enumerate(which):
        for other in which[i + 1 :]:
            if one >= 0 and other >= 0:
                total[pair] += table[one, other]
            pair += 1
