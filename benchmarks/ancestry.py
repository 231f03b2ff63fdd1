"""Ancestry by sNMF beside fastmixture2, and the Gibbs sampler beside STRUCTURE."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

import popviz as pv
from benchmarks import inputs
from benchmarks.accuracy.models import mixtures
from benchmarks.harness import WORK, Cost, Result, best_of, command, in_fresh_python
from popviz.runtime.threads import thread_count

Q = NDArray[np.float64]

_BED = WORK / "ancestry.bed"
_ITERATIONS = 5000
_STRUCTURE_SECONDS = {2: 1.1e-3, 3: 1.5e-3, 5: 1.6e-3}
"""An iteration of STRUCTURE 2.3.4 on the cattle set, recorded on one core of another machine."""


_DESIGNS: dict[str, dict[str, Any]] = {
    "half admixed": {"admixed": 0.5},
    "all admixed": {"admixed": 1.0, "fst": 0.1},
    "groups of 30 to 500": {"admixed": 0.1, "sizes": [30, 70, 150, 250, 500]},
    "inbred": {"admixed": 0.3, "inbreeding": 1.0, "fst": 0.1},
    "half of the calls missing": {"admixed": 0.3, "missing": 0.5},
}
_FEW_LOCI: dict[str, dict[str, Any]] = {
    "3 groups of 100, 30 SSRs of 10 alleles, Fst 0.1": {},
    "Fst 0.05": {"fst": 0.05},
    "Fst 0.2": {"fst": 0.2},
    "2 groups": {"sizes": (100, 100)},
    "6 groups of 70": {"sizes": (70,) * 6},
    "groups of 30": {"sizes": (30, 30, 30)},
    "groups of 250, 50 and 15": {"sizes": (250, 50, 15)},
    "4 alleles": {"alleles": 4},
    "12 SSRs of 20 alleles": {"n_loci": 12, "alleles": 20},
    "inbred lines": {"inbred": True},
    "19 blocks of 10 linked SNPs, Fst 0.3": {"n_loci": 19, "block": 10, "alleles": 4, "fst": 0.3},
}


def _paired(q: Q, truth: Q) -> Q:
    return q[:, linear_sum_assignment(truth.T @ q, maximize=True)[1]]


def _error(q: Q, truth: Q) -> float:
    return float(np.sqrt(((_paired(q, truth) - truth) ** 2).mean()))


def _rmse(panel: pv.Collection, q: Q) -> str:
    return f"RMSE to the true Q {_error(q, pv.simulate.true_q(panel).to_numpy()):.4f}"


def _beside_gibbs(title: str, design: dict[str, Any]) -> Result:
    """Each RMSE is a mean over three panels."""
    notes = []
    for admixed in 0, 0.3, 1:
        errors = []
        for seed in range(inputs.SEED, inputs.SEED + 3):
            panel, truth = mixtures(seed=seed, admixed=admixed, **design)
            fit = partial(pv.admixture, panel, truth.shape[1])
            both = fit(), fit(model="structure", burn_in=400, iterations=400)
            errors.append([_error(one.q.to_numpy(), truth) for one in both])
        ours, gibbs = np.mean(errors, axis=0)
        notes.append(f"{admixed:.0%} admixed {ours:.3f} / {gibbs:.3f}")
    return Result(f"ancestry, {title}", best_of(fit), note="RMSE / Gibbs's: " + ", ".join(notes))


def _correlations(maize: pv.Collection, q: Q) -> str:
    published = maize.passport[["q1", "q2", "q3"]].to_numpy(float)
    known = ~np.isnan(published).any(axis=1)
    q, published = q[known], published[known]
    by_column = np.corrcoef(_paired(q, published).T, published.T).diagonal(3)
    return "r with the published Q " + " ".join(f"{r:.3f}" for r in by_column)


def _misclassified(widiv: pv.Collection, q: Q) -> str:
    known = widiv.passport["group"].notna().to_numpy()
    found = pv.compare(q.argmax(axis=1)[known], widiv.passport["group"].to_numpy()[known])
    return f"misclassified {found.misclassification:.1%}"


def _from_file(k: object) -> Cost:
    """Reading is timed, as it is for the peer; imports and compiled code are already loaded."""
    warm = "import popviz as pv; pv.admixture(pv.simulate.ssr_panel(n_samples=30), 2)"
    return in_fresh_python(warm, f"pv.admixture(pv.read({str(_BED)!r}), {k})")


def _beside_fastmixture(
    title: str, panel: pv.Collection, k: int, judge: Callable[[pv.Collection, Q], str]
) -> Result:
    # fastmixture2 refuses monomorphic loci, and bed files hold two alleles.
    panel = panel.take_loci(panel.genotypes.is_packed).filter(min_maf=0.001)
    pv.io.write(panel, _BED)
    options = ["--K", k, "--threads", thread_count(), "--seed", 1, "--no-freqs"]
    theirs = command(["fastmixture2", "--bfile", _BED.stem, "--out", _BED.stem, *options])
    note = judge(panel, pv.admixture(panel, k).q.to_numpy())
    if theirs:
        note += "; theirs: " + judge(panel, np.loadtxt(WORK / f"{_BED.stem}.K{k}.s1.Q"))
    work = f"ancestry, K = {k}, {inputs.described(len(panel), len(panel.loci))}, {title}"
    return Result(work, _from_file(k), f"fastmixture2, K = {k}", theirs, note=note)


def run() -> Iterator[Result]:
    one = _beside_fastmixture("unmixed", pv.simulate.snp_panel(seed=inputs.SEED), 5, _rmse)
    yield replace(one, target=">= 10x")
    work = f"ancestry, K = 2..15, {inputs.described(1000, 80_000)}"
    yield Result(work, _from_file(range(2, 16)), one.peer, one.theirs, ">= 2x")
    for title, design in _DESIGNS.items():
        panel = pv.simulate.snp_panel(n_samples=600, n_loci=20_000, seed=inputs.SEED, **design)
        yield _beside_fastmixture(title, panel, 5, _rmse)
    two = pv.simulate.snp_panel(
        n_samples=600, n_loci=20_000, n_groups=2, seed=inputs.SEED, **_DESIGNS["all admixed"]
    )
    yield _beside_fastmixture("all admixed", two, 2, _rmse)
    yield _beside_fastmixture("maize282", pv.datasets.maize282(), 3, _correlations)
    yield _beside_fastmixture("WiDiv", pv.datasets.widiv(), 11, _misclassified)
    for title, design in _FEW_LOCI.items():
        yield _beside_gibbs(title, design)
    coconut, cattle = pv.datasets.coconut(), pv.datasets.cattle()
    every_k = best_of(partial(pv.admixture, coconut, range(2, 16)))
    yield Result("ancestry, K = 2..15, 1,014 x 30 SSRs", every_k)
    for k, seconds in _STRUCTURE_SECONDS.items():
        chain = partial(
            pv.admixture, cattle, k, model="structure", burn_in=0, iterations=_ITERATIONS
        )
        yield Result(
            f"Gibbs sampler, {_ITERATIONS:,} iterations on one core, cattle, K = {k}",
            best_of(chain),
            "STRUCTURE 2.3.4",
            Cost(seconds * _ITERATIONS),
            ">= 5x",
            "their time was recorded on a slower machine, not in this run",
        )
