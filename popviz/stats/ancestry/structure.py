"""Run chains of the STRUCTURE model side by side, and check that they have converged."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

import pandas as pd

from popviz.errors import name_some
from popviz.runtime.jobs import run_jobs
from popviz.stats.ancestry.chain import Chain, Model
from popviz.stats.ancestry.results import AncestryFit

if TYPE_CHECKING:
    from distributed import Client

MOST_R_HAT = 1.1
_WORK_A_TURN = 2 * 10**8
"""About how many allele copies x groups x iterations between two chances to interrupt."""
_LABEL = "STRUCTURE chains"


def run_chains(
    model: Model, ids: pd.Index, seeds: Sequence[list[int]], client: Client | None
) -> list[AncestryFit]:
    """A chain for each [seed, replicate, K]."""
    if client is not None:
        return run_jobs(partial(_whole_chain, model, ids), seeds, _LABEL, client=client)
    # On threads the chains take short turns, so the bar moves and an interrupt acts at once.
    chains = [_chain(model, seed) for seed in seeds]
    runners = [(chain.turns(), Lock()) for chain in chains]
    order = sorted(
        (turn / chain.n_turns, number)
        for number, chain in enumerate(chains)
        for turn in range(chain.n_turns)
    )

    def take_turn(number: int) -> None:
        turns, lock = runners[number]
        with lock:
            next(turns)

    run_jobs(take_turn, [number for _, number in order], _LABEL)
    return [chain.fit(ids) for chain in chains]


def _chain(model: Model, seed: list[int]) -> Chain:
    k = seed[-1]
    return Chain(model, k, seed, max(1, _WORK_A_TURN // ((k + 2) * (model.calls.size + 1000))))


def _whole_chain(model: Model, ids: pd.Index, seed: list[int]) -> AncestryFit:
    chain = _chain(model, seed)
    deque(chain.turns(), maxlen=0)
    return chain.fit(ids)


def convergence_notes(fits: Sequence[AncestryFit]) -> list[str]:
    """A sentence on the chains whose log-likelihood was still moving after the burn-in."""
    moving = [fit.k for fit in fits if fit.statistics["r_hat"] > MOST_R_HAT]
    if not moving:
        return []
    return [
        f"{len(moving)} of {len(fits)} chains had not converged (R-hat above {MOST_R_HAT}), at "
        f"K = {name_some(sorted(set(moving)), 20)}. Raise burn_in and iterations; "
        "popviz.figures.traces shows the chains."
    ]
