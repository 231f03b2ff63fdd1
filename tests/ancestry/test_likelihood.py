import numpy as np
import pytest

import popviz as pv
from benchmarks.accuracy.models import mixtures
from popviz.stats.ancestry.likelihood import Likelihood
from popviz.stats.ancestry.likelihood_kernels import absorb, assign, recount


@pytest.mark.parametrize("admixed", [0, 0.3, 1])
@pytest.mark.parametrize(
    "design", [{}, {"sizes": (50,) * 5}, {"alleles": 4}, {"inbred": True}], ids=str
)
def test_about_as_accurate_as_the_gibbs_sampler(design, admixed, rmse):
    panel, truth = mixtures(seed=7, admixed=admixed, **design)
    k = truth.shape[1]
    chain = pv.admixture(panel, k, model="structure", burn_in=400, iterations=400)
    assert rmse(pv.admixture(panel, k).q, truth) < 1.15 * rmse(chain.q, truth)


@pytest.mark.parametrize("design", [{}, {"inbred": True, "fst": 0.2}], ids=str)
def test_f1s_are_about_half_and_half(design):
    panel, _ = mixtures(seed=1, sizes=(80, 80), hybrids=30, **design)
    largest = pv.admixture(panel, 2).q.max(axis=1).to_numpy()
    assert largest[160:].mean() < 0.65
    assert largest[160:].max() < 0.9
    assert largest[:160].mean() > 0.95


@pytest.mark.parametrize("block", [10, 100])
@pytest.mark.parametrize("seed", range(3))
def test_tightly_linked_snps_do_not_pass_for_admixture(block, seed):
    panel, _ = mixtures(seed=seed, n_loci=19, block=block, alleles=4, fst=0.3)
    assert (pv.admixture(panel, 3).q.max(axis=1) < 0.8).mean() < 0.05


def test_one_real_population_gets_even_shares_at_a_high_k(data):
    oaks = pv.read(data.parent / "real/null_oak_sedgwick/geno.csv.gz")
    assert pv.admixture(oaks, 8).q.max(axis=1).mean() < 0.25


@pytest.mark.parametrize(
    ("design", "worth"),
    [({}, 1), ({"inbred": True}, 1 / 2), ({"alleles": 2, "fst": 0.6, "n_loci": 150}, 1)],
    ids=str,
)
def test_inbreeding_lowers_the_worth_of_a_copy_and_structure_does_not(design, worth):
    panel, truth = mixtures(seed=2, **design)
    assert Likelihood.of(panel.genotypes).worth(truth)[2].mean() == pytest.approx(worth, rel=0.05)


def test_a_locus_typed_four_times_is_worth_one():
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, 0.4, (400, 10)).repeat([4] + [1] * 9, axis=1)
    ours = Likelihood.of(pv.Collection.from_dosages(dosages).genotypes)
    assert ours.worth(np.ones((400, 1)))[2] == pytest.approx([1 / 4] * 4 + [1] * 9, rel=0.05)


@pytest.mark.parametrize("ploidies", [(1,), (2,), (2, 4)], ids=str)
def test_frequencies_leave_out_the_sample_that_they_judge(random_collection, ploidies):
    col, _ = random_collection(5, alleles=(2, 5), ploidies=ploidies, kind="ssr")
    ours, n = Likelihood.of(col.genotypes), len(col)
    q = np.random.default_rng(5).dirichlet([1] * 3, n).T.astype(np.float32, order="C")
    rates = np.ones((*ours.calls.shape[:2], 3, n), np.float32)
    assign(rates, q, np.ones(n, np.float32), ours.present)
    recount(rates, ours.calls, ours.first, 8 * ours.frequencies, np.zeros_like(q))
    for calls, found in zip(col.genotypes.calls(), rates, strict=True):
        for (i, copy), allele in np.ndenumerate(calls):
            same, typed = (calls == allele).sum(axis=1), (calls >= 0).sum(axis=1)
            others = q * (np.arange(n) != i)
            naive = (others @ same + 8 * same.sum() / typed.sum()) / (others @ typed + 8)
            assert found[copy, :, i] == pytest.approx(naive if allele >= 0 else 1, rel=1e-3)


@pytest.mark.parametrize("worth", [1, 0.5])
@pytest.mark.parametrize("alpha", [0.25, 1.5])
def test_filtering_comes_near_the_posterior_mean_by_brute_force(alpha, worth):
    rng = np.random.default_rng(0)
    rates = rng.uniform(0.05, 0.6, (20, 2, 3, 50)).astype(np.float32)
    draws = rng.dirichlet([alpha] * 3, 5000)
    likelihoods = (draws @ rates).prod(axis=(0, 1)) ** worth
    q, seen = np.full((3, 50), 1 / 3, np.float32), np.empty((2, 20, 2, 50), np.float32)
    absorb(rates, np.full(20, worth, np.float32), q, np.full(50, 3 * alpha, np.float32), seen)
    assert np.abs(q - draws.T @ likelihoods / likelihoods.sum(axis=0)).mean() < 0.04
