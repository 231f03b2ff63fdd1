"""By how many base pairs one lab's SSR sizes differ from another's, locus by locus."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaln

from popviz.collection import Collection
from popviz.collection.recoding import Positions
from popviz.collection.strands import A_REPEAT, DECISIVE, Findings
from popviz.collection.tally import tally

SHIFTS = np.arange(-30, 31)
"""Machines and dyes differ by a few base pairs, and a tailed primer adds about 20."""
LIKELY = float(np.log(20))
"""The log odds by which a shift must beat the next best."""
NOVEL = 0.003
"""The least frequency expected of a size that the earlier batches lack."""
LIKENESS = 2.0 ** np.arange(9)
"""How alike two batches may be, as 1 / Fst; the loci together choose among these."""
CLEAR = 2
"""So many clear shifts show another lab's sizes; one may be chance."""


def match_ssrs(
    known: Collection, new: Collection, pairs: tuple[Positions, Positions]
) -> tuple[NDArray[Any], NDArray[np.bool_], Findings]:
    """As `match_snps`. Loci whose alleles are not numbers are matched by name."""
    both, n_loci = (known, new), len(new.loci)
    sizes = [
        pd.to_numeric(one.alleles.to_series(), errors="coerce").to_numpy(float) for one in both
    ]
    counts = [tally(one.genotypes).shares[0] for one in both]
    calls = [
        one.genotypes.take_samples(some).calls()
        for one, some in zip(both, pairs, strict=True)
        if len(some)
    ]
    fits, repeats = np.zeros((n_loci, len(LIKENESS), len(SHIFTS))), np.zeros((n_loci, len(SHIFTS)))
    names, spans = new.alleles.to_numpy(object, copy=True), {}
    novel = np.zeros(n_loci)
    for locus in range(n_loci):
        at = [slice(*one.genotypes.offsets[locus : locus + 2]) for one in both]
        ours, theirs = sizes[0][at[0]], sizes[1][at[1]]
        held, seen = counts[0][at[0]], counts[1][at[1]]
        if np.isnan(ours[held > 0]).any() or np.isnan(theirs[seen > 0]).any() or not held.any():
            continue
        spans[locus] = at
        novel[locus] = seen[~np.isin(theirs, ours[held > 0])].sum() / max(1, seen.sum())
        fits[locus] = _fit(ours, held, theirs, seen)
        if calls:
            repeats[locus] = _matches(ours, calls[0][locus], theirs, calls[1][locus])
    prior = -np.log(abs(SHIFTS).clip(1))
    odds = fits[:, (fits + prior).max(axis=2).sum(axis=0).argmax()] + prior + A_REPEAT * repeats
    ranked, best = np.sort(odds, axis=1), SHIFTS[odds.argmax(axis=1)]
    gain, clear = (
        ranked[:, -1] - odds[:, SHIFTS == 0][:, 0],
        ranked[:, -1] - ranked[:, -2] >= LIKELY,
    )
    other_lab = (clear & (gain >= DECISIVE)).sum() >= CLEAR
    # A lone shift by whole repeats is also what tells two distant populations apart.
    proven = (novel > 1 / 2) | (repeats.max(axis=1) > repeats[:, SHIFTS == 0][:, 0])
    moved = gain > 0 if other_lab else proven & (gain >= DECISIVE)
    shifts = np.where(moved & clear, best, 0)
    for locus, (held_at, seen_at) in spans.items():
        spelled = dict(zip(sizes[0][held_at].round(2), known.alleles[held_at], strict=True))
        names[seen_at] = [
            spelled.get(size, f"{size:g}" if shifts[locus] and size == size else name)
            for size, name in zip(
                (sizes[1][seen_at] + shifts[locus]).round(2), names[seen_at], strict=True
            )
        ]
    findings = {f"sizes moved by {by:+d} bp": shifts == by for by in np.unique(shifts[shifts != 0])}
    findings["not reconciled, no one shift fits"] = moved & ~clear
    findings["left as they are, though most sizes are new"] = ~moved & (novel > 1 / 2)
    return names, moved & ~clear, findings


def _fit(
    ours: NDArray[Any], held: NDArray[Any], theirs: NDArray[Any], seen: NDArray[Any]
) -> NDArray[np.float64]:
    """Likeness x shifts: the Dirichlet-multinomial log likelihood of the counts `seen`."""
    same = np.isclose(theirs[None, :, None] + SHIFTS[:, None, None], ours)
    expected = same @ held / held.sum() + max(NOVEL, 0.25 / (held.sum() + 1))
    weights = LIKENESS[:, None, None] * expected
    whole = gammaln(LIKENESS) - gammaln(LIKENESS + seen.sum())
    return np.asarray((gammaln(weights + seen) - gammaln(weights)).sum(axis=2) + whole[:, None])


def _matches(
    ours: NDArray[Any], first: NDArray[Any], theirs: NDArray[Any], second: NDArray[Any]
) -> NDArray[np.float64]:
    """For each shift, the repeated samples whose shortest and whose longest alleles then agree."""
    typed = (first[:, 0] >= 0) & (second[:, 0] >= 0)
    one, other = (
        np.where(calls[typed] >= 0, sizes[calls[typed].clip(0)], np.nan)
        for sizes, calls in ((ours, first), (theirs, second))
    )
    gaps = np.array(
        [end.reduce(one, axis=1) - end.reduce(other, axis=1) for end in (np.fmin, np.fmax)]
    )
    return np.asarray(np.isclose(gaps[:, :, None], SHIFTS).all(axis=0).sum(axis=0))
