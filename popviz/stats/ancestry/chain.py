"""One Markov chain of the STRUCTURE model: its data, its state, and what it found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Genotypes
from popviz.runtime.threads import spans
from popviz.stats.ancestry import gibbs
from popviz.stats.ancestry.combine_runs import q_frame
from popviz.stats.ancestry.results import AncestryFit

_TRACE_POINTS = 1000
_FIRST_DRIFT = 0.01
_PILOTS = 10
_LONGEST_PILOT = 150


@dataclass(frozen=True, eq=False)
class Model:
    """What all chains share. The arrays are described in `gibbs`."""

    calls: gibbs.Calls
    bands: gibbs.Calls
    """No loci unless the markers are dominant."""
    first: gibbs.Slots
    correlated: bool
    burn_in: int
    iterations: int

    @classmethod
    def of(
        cls, genotypes: Genotypes, band_ploidy: int, correlated: bool, burn_in: int, iterations: int
    ) -> Model:
        """`band_ploidy` is the number of copies behind a dominant band; 0 for other markers."""
        calls, first = slotted(genotypes, seen_only=not band_ploidy)
        bands = calls[: len(calls) if band_ploidy else 0, 0].copy()
        if band_ploidy:
            calls = np.repeat(bands[:, None], band_ploidy, axis=1)
        return cls(calls, bands, first, correlated, burn_in, iterations)


def slotted(genotypes: Genotypes, seen_only: bool = True) -> tuple[gibbs.Calls, gibbs.Slots]:
    """The `calls` and `first` that `gibbs` describes."""
    parts = [_slots(block, seen_only) for block in genotypes.blocks()]
    calls, n_alleles = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return np.ascontiguousarray(calls), np.concatenate([[0], np.cumsum(n_alleles + 1)])


def _slots(block: Genotypes, seen_only: bool) -> tuple[gibbs.Calls, NDArray[np.int64]]:
    """Loci x ploidy x samples slots, and the number of alleles at each locus.

    An allele that no sample has gets no slot, as its prior count would lower the likelihood.
    """
    calls = block.calls().transpose(0, 2, 1)
    loci = np.arange(block.n_loci)[:, None, None]
    seen = np.zeros((block.n_loci, max(2, block.n_alleles.max()) + 2), bool)
    seen[loci, calls] = True
    seen[:, -2:] = False  # where MISSING and PADDING point
    seen[:, :2] |= not seen_only
    seen[:, 0] |= ~seen.any(axis=1)
    slots = (np.cumsum(seen, axis=1) - seen).astype(np.uint16)
    return slots[loci, calls], seen.sum(axis=1)


class _State:
    """Where a chain stands. It starts with all groups alike, so the first origins are random."""

    def __init__(self, model: Model, k: int) -> None:
        slots = np.diff(model.first)
        even = np.repeat(1 / (slots - 1), slots)
        even[model.first[1:] - 1] = 1
        self.p = np.tile(even, (k, 1)).astype(np.float32)
        self.q = np.full((k, model.calls.shape[2]), 1 / k, np.float32)
        self.q_sum, self.alpha = np.zeros(self.q.shape), 1.0
        self.ancestral, self.firmness = np.ones(len(even)), np.ones(k)
        if model.correlated:
            self.ancestral, self.firmness = _frequencies(model), np.full(k, 1 / _FIRST_DRIFT - 1)


class Chain:
    """Several short pilot runs, then the burn-in and the iterations from the likeliest of them.

    A lone random start often settles for good on a poor division into groups.
    """

    def __init__(self, model: Model, k: int, seed: list[int], turn: int) -> None:
        """Each step of `turns` runs up to `turn` iterations; the result does not depend on it."""
        self.model, self.k, self.turn, self.rng = model, k, turn, np.random.default_rng(seed)
        self.trace = np.zeros((model.burn_in + model.iterations, 2))
        self.pilots = np.zeros((_PILOTS, min(model.burn_in // _PILOTS // 2, _LONGEST_PILOT), 2))
        stages = [*self.pilots, self.trace[: model.burn_in], self.trace[model.burn_in :]]
        self.n_turns = sum(len(spans(len(stage), turn)) for stage in stages)

    def turns(self) -> Iterator[None]:
        """Run the chain, pausing after each turn."""
        model = self.model
        calls = model.calls.copy() if len(model.bands) else model.calls

        def run(state: _State, trace: gibbs.Doubles) -> Iterator[None]:
            for rows in spans(len(trace), self.turn):
                state.alpha = gibbs.iterate(
                    calls,
                    model.bands,
                    model.first,
                    model.correlated,
                    state.ancestral,
                    state.firmness,
                    state.p,
                    state.q,
                    state.alpha,
                    state.q_sum,
                    trace[rows],
                    self.rng,
                )
                yield

        self.state, most = _State(model, self.k), -np.inf
        for trace in self.pilots if self.pilots.size else []:
            pilot = _State(model, self.k)
            yield from run(pilot, trace)
            if (ln_l := trace[-len(trace) // 4 :, 0].mean()) > most:
                self.state, most = pilot, ln_l
        yield from run(self.state, self.trace[: model.burn_in])
        self.state.q_sum[:] = 0
        yield from run(self.state, self.trace[model.burn_in :])

    def fit(self, ids: pd.Index) -> AncestryFit:
        """The means after the burn-in."""
        ln_l, alpha = self.trace[self.model.burn_in :].T
        mixes = self.k > 1
        statistics = {
            "ln_p": float(ln_l.mean() - ln_l.var() / 2),
            "mean_ln_l": float(ln_l.mean()),
            "alpha": float(alpha.mean()) if mixes else np.nan,
            "r_hat": split_r_hat(ln_l),
        }
        kept = np.arange(0, len(self.trace), -(-len(self.trace) // _TRACE_POINTS))
        columns = {
            "ln_l": self.trace[kept, 0],
            "alpha": self.trace[kept, 1] if mixes else np.nan,
            "burn_in": kept < self.model.burn_in,
        }
        trace = pd.DataFrame(columns, pd.Index(kept + 1, name="iteration"))
        return AncestryFit(q_frame(self.state.q_sum.T, ids), statistics, trace)


def _frequencies(model: Model) -> NDArray[np.float64]:
    """Each slot's frequency in the whole collection, with one copy of every allele added."""
    slots = np.diff(model.first)
    counts = np.concatenate(
        [np.bincount(row.ravel(), minlength=n) for row, n in zip(model.calls, slots, strict=True)]
    )
    counts[model.first[1:] - 1] = -1
    return np.asarray(
        (counts + 1) / np.repeat(np.add.reduceat(counts + 1, model.first[:-1]), slots)
    )


def split_r_hat(values: NDArray[np.float64]) -> float:
    """Gelman and Rubin's (1992) ratio among the four quarters of a chain; 1 when they agree.

    >>> round(split_r_hat(np.tile([0.0, 1.0], 500)), 2), split_r_hat(np.arange(1000.0)) > 4
    (1.0, True)
    """
    quarters = values[len(values) % 4 :].reshape(4, -1)
    within = quarters.var(axis=1).mean()
    return float(np.sqrt(1 + quarters.mean(axis=1).var(ddof=1) / within)) if within else 1.0
