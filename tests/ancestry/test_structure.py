import _thread
import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import popviz as pv
from popviz.collection import Genotypes
from popviz.figures.ancestry import ancestry_scores, traces
from popviz.simulate import ssr_panel, true_q
from popviz.stats.ancestry import delta_k, gibbs
from popviz.stats.ancestry.chain import Chain, Model

SHORT = {"model": "structure", "burn_in": 300, "iterations": 300}


@pytest.fixture(scope="module")
def panel():
    return ssr_panel(n_samples=90, n_groups=3, n_loci=20, fst=0.15, seed=1)


@pytest.fixture(scope="module")
def runs(panel):
    return pv.admixture(panel, range(1, 6), **SHORT)


@pytest.mark.parametrize(
    ("k", "ln_p", "ln_l", "alpha"),
    [(2, -64637.5, -64389.3, 0.0288), (3, -63159.5, -62738.4, 0.0298)],
)
def test_cattle_match_the_structure_program(cattle, reference, rmse, k, ln_p, ln_l, alpha):
    fit = pv.admixture(cattle, k, model="structure", burn_in=3000, iterations=7000)
    assert rmse(fit.q, pd.read_csv(reference / f"cattle_structure_k{k}.csv", index_col=0)) < 0.02
    assert fit.statistics["ln_p"] == pytest.approx(ln_p, abs=80)
    assert fit.statistics["mean_ln_l"] == pytest.approx(ln_l, abs=15)
    assert fit.statistics["alpha"] == pytest.approx(alpha, rel=0.15)


def test_origins_follow_their_exact_probabilities(random_collection):
    collection, plain = random_collection(0, n=7, loci=25, alleles=(2, 4), ploidies=(1, 2, 4))
    model, rng = Model.of(collection.genotypes, 0, False, 0, 8), np.random.default_rng(0)
    p = rng.uniform(0.1, 0.9, (3, model.first[-1])).astype(np.float32)
    p[:, model.first[1:] - 1] = 1
    q = np.ascontiguousarray(rng.dirichlet([1] * 3, 7).T, np.float32)
    ln_l, by_sample, by_allele = 0, np.zeros(q.shape), np.zeros(p.shape)
    for locus, calls in enumerate(zip(*plain, strict=True)):
        seen = sorted({allele for call in calls for allele in call or []})
        for i, call in enumerate(calls):
            for slot in [model.first[locus] + seen.index(allele) for allele in call or []]:
                joint = q[:, i] * p[:, slot]
                ln_l += np.log(float(joint.sum()))
                by_sample[:, i] += joint / joint.sum()
                by_allele[:, slot] += joint / joint.sum()
    of_allele, of_sample = (
        np.zeros((4000, *p.shape), np.int32),
        np.zeros((4000, *q.shape), np.int32),
    )
    for key, *counts in zip(
        rng.integers(2**53, size=4000, dtype=np.uint64), of_allele, of_sample, strict=True
    ):
        found = gibbs.draw_origins(model.calls, model.first, p, q, *counts, key)
    assert found == pytest.approx(ln_l, abs=1e-3)
    assert np.allclose(of_sample.mean(axis=0), by_sample, atol=0.25)
    real = p[0] < 1
    assert np.allclose(of_allele.mean(axis=0)[:, real], by_allele[:, real], atol=0.1)


def test_alpha_and_q_are_recovered(rmse):
    rng = np.random.default_rng(0)
    q = rng.dirichlet([0.5] * 3, 200)
    dosages = rng.binomial(4, q @ rng.beta(1, 1, (3, 100)))
    calls = (dosages.T[:, :, None] > np.arange(4)).astype(int)
    tetraploids = pv.Collection.build(Genotypes.from_calls(calls, np.full(100, 2)), "snp")
    fit = pv.admixture(tetraploids, 3, model="structure", burn_in=1000, iterations=1000)
    assert fit.statistics["alpha"] == pytest.approx(0.5, rel=0.25)
    assert rmse(fit.q, q) < 0.06


def test_correlated_frequencies_recover_the_drift(rmse):
    weak = ssr_panel(n_samples=300, n_groups=3, fst=0.04, seed=2)
    chain = Chain(Model.of(weak.genotypes, 0, True, 1000, 500), 3, [0], 10**6)
    list(chain.turns())
    assert np.mean(1 / (1 + chain.state.firmness)) == pytest.approx(0.04, rel=0.4)
    assert rmse(chain.fit(weak.ids).q, true_q(weak)) < 0.12


@pytest.mark.parametrize("ploidy", [1, 2, 4])
def test_bands_hide_recessive_alleles(ploidy):
    bands = np.repeat([0, 1, -1], [250, 750, 100])[None, :, None].repeat(30, axis=0)
    model = Model.of(Genotypes.from_calls(bands, np.full(30, 2)), ploidy, False, 200, 50)
    chain = Chain(model, 1, [0], 10**6)
    list(chain.turns())
    assert chain.state.p[0, ::3].mean() == pytest.approx(0.25 ** (1 / ploidy), abs=0.01)
    best = 30 * (250 * np.log(0.25) + 750 * np.log(0.75))
    assert chain.trace[200:, 0].mean() == pytest.approx(best - 30 / 2, abs=4)


@pytest.mark.parametrize("correlated", [False, True])
def test_degenerate_loci_and_samples(random_collection, correlated):
    for seed in range(10):
        collection, _ = random_collection(seed, 3, 4, (1, 2, 5), (1, 2, 3), missing=0.6)
        for fit in pv.admixture(collection, [1, 3], correlated=correlated, **SHORT).fits:
            assert np.allclose(fit.q.sum(axis=1), 1)
            assert np.isfinite(fit.statistics["ln_p"])


def test_delta_k_finds_the_groups(runs):
    assert runs.scores["replicates"].eq(3).all()
    assert runs.scores["delta_k"].idxmax() == 3
    assert runs.scores.loc[3, "solutions"] == 1


def test_results_do_not_depend_on_the_workers(panel, runs, monkeypatch):
    with Client(processes=False, n_workers=2, dashboard_address=None) as client:
        on_dask = pv.admixture(panel, range(1, 6), client=client, **SHORT)
    monkeypatch.setenv("POPVIZ_THREADS", "1")
    monkeypatch.setattr("popviz.stats.ancestry.structure._WORK_A_TURN", 10**5)
    for again in on_dask, pv.admixture(panel, range(1, 6), **SHORT):
        assert again.scores.equals(runs.scores)
        assert again[4].q.equals(runs[4].q)


def test_a_chain_that_is_still_climbing_is_reported(panel):
    fit = pv.admixture(panel, 3, model="structure", burn_in=0, iterations=60)
    assert "had not converged" in fit.notes[0]
    assert not pv.admixture(panel, 3, model="structure", burn_in=1000, iterations=4000).notes


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_stops_the_chains(panel, runs):
    threads = threading.active_count()
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        pv.admixture(panel, [2, 3], model="structure", iterations=10**6)
    time.sleep(0.05)
    assert threading.active_count() <= threads


def test_figures(panel, runs):
    rows = np.reshape(traces(runs, [2, 3]).axes, (2, 2))
    assert [len(ax.lines) for ax in rows.ravel()] == [3] * 4
    assert rows[1, 0].get_title("left").startswith("K = 3")
    figure = ancestry_scores(runs)
    assert figure.axes[1].lines[-1].get_xdata().tolist() == [3]
    assert figure.get_supxlabel() == "Simulated data"
    quick = pv.admixture(panel, range(1, 6))
    assert ancestry_scores(quick).axes[0].lines[-1].get_xdata().tolist() == [3]
    with pytest.raises(pv.InputError, match="chains"):
        traces(quick)


@pytest.mark.parametrize(
    ("case", "defined", "said"),
    [
        ("sd_zero", {2: 75, 4: 3}, "undefined at K = 3"),
        ("single_run", {}, "at least 2 runs per K"),
        ("gap_in_k", {}, "no runs at K = 3"),
    ],
)
def test_undefined_delta_k(reports, case, defined, said):
    given = pd.read_csv(reports / f"r14_{case}.csv")
    table, (note,) = delta_k(given["K"], given["lnP"])
    assert table["delta_k"].dropna().to_dict() == pytest.approx(defined)
    assert said in note
