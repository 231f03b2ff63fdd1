"""Put runs together: align their columns, tell their solutions apart, and score each K."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from popviz.errors import name_some
from popviz.stats.ancestry.evanno import delta_k
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns
from popviz.stats.cluster.align import Memberships, colour_slots, group_order

_SAME_SOLUTION = 0.1
"""Two runs differ when, aligned, they place more than this share of all ancestry differently."""


def q_frame(q: Memberships, ids: pd.Index) -> pd.DataFrame:
    """Name the rows and columns, and make each row sum to exactly 1."""
    return pd.DataFrame(q / q.sum(axis=1, keepdims=True), ids, pd.RangeIndex(1, q.shape[1] + 1))


def notes_on_blanks(ids: pd.Index) -> list[str]:
    """A sentence on the samples that have no call at all, if there are any."""
    return [f"The ancestry of {name_some(ids)} is unknown: there are no calls."] * bool(len(ids))


def gather(method: str, fits: Iterable[AncestryFit], notes: Sequence[str] = ()) -> AncestryRuns:
    """Each K is represented by its best-fitting run or, without scores, its commonest solution."""
    by_k: dict[int, list[AncestryFit]] = {}
    for fit in sorted(fits, key=lambda fit: (fit.k, _badness(fit))):
        by_k.setdefault(fit.k, []).append(fit)
    solutions = {k: _solutions(runs) for k, runs in by_k.items()}
    leaders = {k: _in_first_order(found[0][0]) for k, found in solutions.items()}
    slots = colour_slots({method: leaders})[method]
    aligned = [
        replace(fit, q=q_frame(_matched(fit, leaders[k][:, group_order(slots[k])]), fit.q.index))
        for k, found in solutions.items()
        for solution in found
        for fit in solution
    ]

    scores = pd.DataFrame(
        [(len(by_k[k]), len(found)) for k, found in solutions.items()],
        pd.Index(list(by_k), name="k"),
        ["replicates", "solutions"],
    )
    said = [*notes, *(note for fit in aligned for note in fit.notes)]
    if split := [
        f"{k} ({' + '.join(str(len(runs)) for runs in found)} runs)"
        for k, found in solutions.items()
        if len(found) > 1
    ]:
        said.append(
            f"Replicates settled on different solutions at K = {name_some(split, 20)}; "
            f"the {'commonest' if np.isinf(_badness(aligned[-1])) else 'best-fitting'} is shown."
        )
    statistics = pd.DataFrame([dict(fit.statistics) for fit in aligned], [f.k for f in aligned])
    if "cross_entropy" in statistics:
        scores["cross_entropy"] = statistics["cross_entropy"].groupby(level=0).mean()
    if "ln_p" in statistics and statistics["ln_p"].notna().any():
        evanno, why_not = delta_k(statistics.index, statistics["ln_p"])
        scores, said = scores.join(evanno), said + why_not
    return AncestryRuns(method, tuple(aligned), scores, tuple(dict.fromkeys(said)))


def _in_first_order(fit: AncestryFit) -> Memberships:
    """Its Q with the largest group first, or as its file had it."""
    q = fit.q.to_numpy()
    return q if fit.source else q[:, np.argsort(-q.sum(axis=0), kind="stable")]


def _badness(fit: AncestryFit) -> float:
    badness = fit.statistics.get("error", -fit.statistics.get("ln_p", np.nan))
    return np.inf if np.isnan(badness) else badness


def _matched(fit: AncestryFit, reference: Memberships) -> Memberships:
    """Its Q, with the columns in the order that is closest to `reference` by least squares."""
    q = fit.q.to_numpy()
    return q[:, linear_sum_assignment(reference.T @ q, maximize=True)[1]]


def _solutions(fits: list[AncestryFit]) -> list[list[AncestryFit]]:
    """Sets of runs that agree with their first, the best and then the largest set first."""
    found: list[list[AncestryFit]] = []
    for fit in fits:
        for solution in found:
            first = solution[0].q.to_numpy()
            if np.abs(_matched(fit, first) - first).sum(axis=1).mean() / 2 <= _SAME_SOLUTION:
                solution.append(fit)
                break
        else:
            found.append([fit])
    return sorted(found, key=lambda solution: (_badness(solution[0]), -len(solution)))
