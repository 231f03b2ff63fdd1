from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, nnls

import popviz as pv
from popviz.collection import MISSING, Genotypes
from popviz.collection.shares import Shares
from popviz.simulate import snp_panel, ssr_panel, true_q
from popviz.stats.ancestry.holdout import Holdout
from popviz.stats.ancestry.relationship import sum_products
from popviz.stats.ancestry.simplex_kernels import place

PANEL = {"n_samples": 300, "n_loci": 8000, "n_groups": 3, "fst": 0.05, "seed": 11}


def told_the_rest(panel):
    """Each sample's least-squares Q, given the true Q of nine tenths of the others."""
    calls, truth = panel.genotypes.calls(), true_q(panel).to_numpy()
    typed, shares = calls[:, :, 0] >= 0, calls.mean(axis=2)
    q = np.empty(truth.shape)
    for fold in range(10):
        known = typed * (np.arange(len(q)) % 10 != fold)
        normal = np.tensordot(known, truth[:, :, None] * truth[:, None], 1) + 1e-6 * np.eye(3)
        frequencies = np.linalg.solve(normal, (known * shares @ truth)[:, :, None])[:, :, 0]
        for i in range(fold, len(q), 10):
            rows = np.vstack([frequencies[typed[:, i]], [1e3] * 3])
            q[i] = nnls(rows, np.append(shares[typed[:, i], i], 1e3))[0]
    return q


@pytest.mark.parametrize(
    "design",
    [
        {"admixed": 0.5},
        {"admixed": 1.0},
        {"admixed": 0.3, "inbreeding": 1.0},
        {"admixed": 0.1, "sizes": [30, 100, 500]},
        {"admixed": 0.3, "missing": 0.6},
    ],
    ids=str,
)
def test_as_accurate_as_least_squares_told_the_truth(design, rmse):
    panel = snp_panel(**PANEL | design)
    truth = true_q(panel)
    assert rmse(pv.admixture(panel, k=3).q, truth) < 1.1 * rmse(told_the_rest(panel), truth)


@pytest.mark.parametrize("design", [{}, {"fst": 0.005, "n_loci": 40_000, "clones": 0.1}], ids=str)
def test_unmixed_samples_come_out_unmixed(design, rmse):
    panel = snp_panel(**PANEL | design)
    assert rmse(pv.admixture(panel, k=3).q, true_q(panel)) < 0.02


def test_relatives_do_not_pass_for_admixture():
    bred = pv.simulate.island(fst=0.05, migrants=0, seed=21)
    assert pv.admixture(bred, k=5).q.max(axis=1).mean() > 0.9


def test_a_small_group_is_found_below_the_noise_of_the_whole():
    panel = snp_panel(sizes=[30, 70, 150, 250, 500], fst=0.005, seed=101)
    assert (
        pv.compare(pv.admixture(panel, k=5).labels, panel.passport["population"]).misclassification
        == 0
    )


@pytest.mark.parametrize("ploidy", [1, 2, 4])
def test_ssrs_of_any_ploidy(ploidy):
    panel = ssr_panel(n_samples=240, n_groups=3, fst=0.1, ploidy=ploidy, missing=0.1, seed=3)
    runs = pv.admixture(panel, k=range(1, 6))
    assert runs.scores["cross_entropy"].idxmin() == 3
    assert pv.compare(runs[3].labels, panel.passport["population"]).misclassification < 0.04


def test_two_genotyping_platforms_do_not_become_groups(rmse):
    rng = np.random.default_rng(0)
    q = rng.dirichlet([0.3] * 3, 300)
    dosages = rng.binomial(2, q @ rng.beta(5, 5, (3, 6000)))
    dosages[:150, :2500] = dosages[150:, -2500:] = -1
    dosages[rng.random(dosages.shape) < rng.uniform(0, 0.6, (300, 1))] = -1
    assert rmse(pv.admixture(pv.Collection.from_dosages(dosages), k=3).q, q) < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_no_structure_gives_k_1_and_no_sharp_groups(seed):
    for panel in (
        ssr_panel(n_samples=300, n_groups=1, seed=seed),
        snp_panel(n_samples=200, n_loci=5000, n_groups=1, missing=0.1, clones=0.05, seed=seed),
    ):
        runs = pv.admixture(panel, k=range(1, 5), seed=seed)
        assert runs.scores["cross_entropy"].idxmin() == 1
        assert runs[2].q.max(axis=1).mean() < 0.75


def test_cattle_agree_with_structure(cattle, reference, rmse):
    runs = pv.admixture(cattle, k=[2, 3])
    for k, most in (2, 0.025), (3, 0.035):
        assert (
            rmse(runs[k].q, pd.read_csv(reference / f"cattle_structure_k{k}.csv", index_col=0))
            < most
        )


def test_maize_agrees_with_the_published_q(data, paired):
    lines = pv.read(data / "maize282/mdp_genotype.hmp.txt")
    table = pd.read_csv(
        data / "maize282/mdp_population_structure.txt", sep="\t", skiprows=1, index_col=0
    )
    published = table[["Q1", "Q2", "Q3"]].reindex(lines.ids).dropna()
    ours, theirs = paired(pv.admixture(lines, k=3).q.loc[published.index], published)
    assert np.corrcoef(ours.T, theirs.T).diagonal(3).min() > 0.9


def test_results_depend_on_the_seed_alone(monkeypatch):
    panel = ssr_panel(n_samples=120, n_groups=3, seed=2)
    runs = pv.admixture(panel, k=range(2, 7), seed=4)
    monkeypatch.setenv("POPVIZ_THREADS", "1")
    again = pv.admixture(panel, k=range(2, 7), seed=4)
    assert all(one.q.equals(other.q) for one, other in zip(runs.fits, again.fits, strict=True))
    alone = pv.admixture(panel, k=5, seed=4)
    assert sorted(alone.q.sum()) == pytest.approx(sorted(runs[5].q.sum()))
    assert not pv.admixture(panel, k=range(2, 7), seed=5).scores.equals(runs.scores)


def test_columns_follow_their_groups_across_k_and_replicates():
    runs = pv.admixture(ssr_panel(sizes=[40, 60, 80, 100], fst=0.2), k=[3, 4], replicates=3)
    assert runs.scores["replicates"].tolist() == [3, 3]
    assert all(fit.labels.equals(runs[4].labels) for fit in runs.replicates(4))
    kept = runs[4].labels < 4
    assert (runs[3].labels == runs[4].labels)[kept].mean() > 0.98


@given(seed=st.integers(0, 10**6), n=st.integers(1, 12), loci=st.integers(1, 15))
def test_any_small_collection_gives_valid_shares(random_collection, seed, n, loci):
    collection, _ = random_collection(seed, n, loci, (1, 2, 4), (1, 2, 4)[: 1 + seed % 3], 0.4)
    for fit in pv.admixture(collection, k=range(1, min(n, 4) + 1)).fits:
        assert fit.q.index.equals(collection.ids)
        assert fit.q.columns.tolist() == list(range(1, fit.k + 1))
        assert (fit.q >= 0).all(axis=None)
        assert np.allclose(fit.q.sum(axis=1), 1)


def test_four_samples_clones_and_monomorphic_loci():
    four = pv.Collection.from_dosages([[0, 0, 0, 0], [0, 0, 1, 0], [2, 2, 2, 0], [2, 1, 2, 0]])
    assert pv.compare(pv.admixture(four, k=2).labels, list("aabb")).misclassification == 0
    clones = pv.Collection.from_dosages(np.repeat(2 * np.eye(3), 2, axis=0))
    assert pv.compare(pv.admixture(clones, k=3).labels, list("aabbcc")).misclassification == 0
    same = pv.Collection.from_dosages(np.zeros((5, 9)))
    assert (pv.admixture(same, k=2).q == 0.5).all(axis=None)


def test_a_sample_with_no_calls_is_named():
    dosages = np.repeat([[0] * 20, [2] * 20, [-1] * 20], [5, 5, 1], axis=0)
    fit = pv.admixture(pv.Collection.from_dosages(dosages), k=2)
    assert fit.q.loc["S11"].tolist() == [0.5, 0.5]
    assert "S11" in fit.notes[0]


def test_placing_finds_the_constrained_minimum():
    rng = np.random.default_rng(0)
    corners, points = rng.normal(size=(4, 6)), rng.normal(size=(10, 6))
    q, apart = np.full((10, 4), 0.25), ((corners[:, None] - corners) ** 2).sum(axis=2)
    place(q, (q @ corners - points) @ corners.T, apart, np.zeros((4, 4)), np.ones(10), 100)
    for shares, point in zip(q, points, strict=True):
        naive = minimize(
            lambda x, point=point: ((x @ corners - point) ** 2).sum(),
            np.full(4, 0.25),
            bounds=[(0, 1)] * 4,
            constraints={"type": "eq", "fun": lambda x: x.sum() - 1},
        )
        assert shares == pytest.approx(naive.x, abs=2e-3)


@pytest.fixture
def masked(random_collection):
    collection, plain = random_collection(5, n=60, loci=40, alleles=(2, 5))
    holdout = Holdout.draw(collection.genotypes, np.random.default_rng(0))
    return holdout, holdout.locus_folds[:, None] == holdout.sample_folds, plain


def test_masked_calls_leave_the_products(masked):
    holdout, mask, _ = masked
    genotypes, naive = holdout.genotypes, 0
    for locus, hidden in enumerate(mask):
        (shares,) = Shares.of(genotypes.take_loci(slice(locus, locus + 1)))
        naive += (shares.deviations * ~hidden).T @ (shares.deviations * ~hidden)
    products, typed = holdout.hide(sum_products(genotypes), genotypes.typed())
    assert np.allclose(products, naive, atol=1e-3)
    assert (typed == genotypes.typed() & ~mask).all()


def test_cross_entropy_at_k_1_is_that_of_the_unmasked_frequencies(masked):
    holdout, mask, plain = masked
    surprises = []
    for locus, hidden in enumerate(mask):
        calls = [(sample[locus], gone) for sample, gone in zip(plain, hidden, strict=True)]
        known = [allele for call, gone in calls if call and not gone for allele in call]
        wanted = [allele for call, gone in calls if call and gone for allele in call]
        surprises += [-np.log(known.count(allele) / len(known)) for allele in wanted]
    assert holdout.cross_entropies([np.ones((60, 1))])[0] == pytest.approx(np.mean(surprises), 1e-3)


def test_dominant_bands():
    panel = snp_panel(n_samples=150, n_loci=600, n_groups=3, fst=0.15, missing=0.1, linkage=0)
    bands = panel.genotypes.calls()[:, :, 1:]
    assert (bands == MISSING).any()
    dominant = replace(
        panel, kind="dominant", genotypes=Genotypes.from_calls(bands, np.full(600, 2))
    )
    for options in {}, {"model": "structure", "burn_in": 100, "iterations": 50}:
        labels = pv.admixture(dominant, k=3, **options).labels
        assert pv.compare(labels, panel.passport["population"]).misclassification == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "whole number"),
        ({"k": 21}, "20 samples"),
        ({"k": 2, "model": "bayes"}, "'snmf', 'structure'"),
        ({"k": 2, "replicates": 0}, "replicates"),
        ({"k": 2, "seed": -1}, "seed"),
        ({"k": 2, "burn_in": 10}, 'Only model="structure"'),
        ({"k": 2, "model": "structure", "burnin": 10}, "burn_in"),
        ({"k": 2, "model": "structure", "iterations": 0}, "iterations"),
        ({"k": 2, "model": "structure", "ploidy": 4}, "dominant"),
        ({"k": 2, "model": "structure", "iterations": 10**13}, "memory"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(pv.InputError, match=message):
        pv.admixture(ssr_panel(n_samples=20), **options)
