"""The number of groups, on simulated collections where it is known."""

import numpy as np
import pytest

import popviz as pv
from benchmarks.accuracy import awkward, hard
from benchmarks.accuracy.models import haplotype_blocks
from popviz.collection import Genotypes
from popviz.simulate import island, snp_panel, ssr_panel, stepping_stone
from popviz.verdict import effort
from popviz.verdict.levels import Levels

SPOILED = {"inbreeding": 0.9, "missing": 0.1, "clones": 0.05}


def unrelated(seed=0, n=300, loci=2000):
    rng = np.random.default_rng(seed)
    return rng.binomial(2, rng.uniform(0.1, 0.9, loci), (n, loci))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("simulate", "options"),
    [
        (ssr_panel, SPOILED),
        (ssr_panel, {"ploidy": 4}),
        (snp_panel, {"n_loci": 3000, **SPOILED}),
        (snp_panel, {"n_loci": 3000, "linkage": 200}),
        (island, {"generations": 50}),
        (island, {"generations": 30, "n_loci": 300, "selfing": 0.5, "missing": 0.1}),
    ],
)
def test_one_population_is_one_group(verdict_of, simulate, options, seed):
    verdict = verdict_of(simulate(n_samples=250, n_groups=1, seed=seed, **options), k=2)
    assert (verdict.k, verdict.levels, verdict.fst, verdict.stability) == (1, (), None, ())
    assert (verdict.kind, verdict.warnings) == ("none", ())
    assert verdict.headline.startswith("No structure")


def test_many_copies_of_one_genotype_are_no_group(verdict_of):
    dosages = unrelated()
    dosages[:60] = dosages[0]
    mistyped = np.random.default_rng(1).random(dosages.shape) < 0.01
    verdict = verdict_of(pv.Collection.from_dosages(np.where(mistyped, 1, dosages)))
    assert verdict.k == 1
    assert "copies were counted once" in verdict.text


def test_relatives_are_reported_but_are_no_groups(verdict_of):
    verdict = verdict_of(island(n_samples=200, n_groups=1, n_loci=300))
    assert verdict.k == 1
    assert "related" in verdict.text


def test_an_inversion_is_no_structure_even_when_the_file_scatters_it(verdict_of):
    dosages = unrelated()
    dosages[:, 600:900] = dosages[:, [600]]
    assert "single stretch of loci" in verdict_of(pv.Collection.from_dosages(dosages)).text
    order = np.random.default_rng(0).permutation(2000)
    scattered = pv.Collection.from_dosages(dosages[:, order]).genotypes
    mapped = pv.Collection.build(scattered, "snp", chromosomes=["1"] * 2000, positions=order)
    assert verdict_of(mapped).k == 1


def test_samples_typed_on_half_the_loci_are_no_group(verdict_of):
    rng = np.random.default_rng(0)
    frequencies = (rng.uniform(0.3, 0.7, 3000) + rng.normal(0, 0.17, (3, 3000))).clip(0, 1)
    for groups, k in ((np.zeros(300, int), 1), (np.arange(300) // 100, 3)):
        dosages = rng.binomial(2, frequencies[groups])
        dosages[:70, ::2] = -1
        assert verdict_of(pv.Collection.from_dosages(dosages)).k == k


@pytest.mark.parametrize(
    ("simulate", "options"),
    [
        (ssr_panel, {"fst": 0.015}),
        (ssr_panel, {"n_samples": 300, "n_groups": 3, "fst": 0.1, **SPOILED}),
        (ssr_panel, {"n_samples": 200, "n_groups": 4, "ploidy": 4}),
        (ssr_panel, {"sizes": [10, 10], "fst": 0.3}),
        (island, {"fst": 0.04}),
        (stepping_stone, {"generations": 200, "migrants": 2}),
        (snp_panel, {"n_samples": 210, "n_groups": 7, "n_loci": 3000}),
        (snp_panel, {"n_samples": 300, "n_groups": 5, "n_loci": 1500}),
        (snp_panel, {"n_samples": 300, "n_groups": 10, "n_loci": 1500}),
        (ssr_panel, {"sizes": [6] * 5, "fst": 0.3}),
        (ssr_panel, {"n_samples": 90, "n_groups": 2, "n_loci": 8, "fst": 0.4}),
        (snp_panel, {"sizes": [20, 80, 300], "n_loci": 20_000, "fst": 0.008}),
    ],
)
def test_groups_are_counted(verdict_of, simulate, options):
    collection = simulate(**options)
    verdict = verdict_of(collection, k=range(2, 12))
    assert verdict.k == collection.passport["population"].nunique()
    assert not verdict.gradient


def test_dominant_markers(verdict_of):
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.2, 0.8, (200, 1)) + rng.normal(0, 0.15, (200, 3))
    bands = (rng.random((200, 150)) < chances.repeat(50, axis=1)).astype(int)
    genotypes = Genotypes.from_calls(bands[:, :, None], np.full(200, 2))
    assert verdict_of(pv.Collection.build(genotypes, "dominant")).k == 3


def test_the_method_named_is_the_one_with_the_fewest_errors():
    collection = ssr_panel(n_samples=600, n_groups=3, fst=0.03)
    analysis = pv.analyze(collection, k=3)
    errors = {
        method: pv.compare(analysis.labels(method, 3), collection.passport["population"])
        for method in analysis.methods
    }
    assert analysis.verdict.method == min(errors, key=lambda m: errors[m].misclassification)


def test_large_collections_are_tested_on_a_sample(verdict_of, four_groups, monkeypatch):
    monkeypatch.setattr(effort, "MOST_SAMPLES", 120)
    verdict = verdict_of(four_groups)
    assert verdict.k == 4
    assert "120 random samples" in verdict.text


def test_ready_distances(verdict_of, four_groups):
    verdict = verdict_of(pv.Collection.from_distances(pv.distance(four_groups)), methods=None)
    assert (verdict.k, verdict.fst, verdict.stability) == (4, None, ())
    assert "no loci" in verdict.text
    plain = pv.distance(ssr_panel(n_samples=200, n_groups=1))
    assert verdict_of(pv.Collection.from_distances(plain)).k == 1


@pytest.mark.parametrize("dosages", [[[0, 1], [1, 2], [2, 0]], [[0], [1], [2]] * 5])
def test_too_little_data_is_said_to_be_so(verdict_of, dosages):
    verdict = verdict_of(pv.Collection.from_dosages(dosages), methods=None)
    assert verdict.k == 1
    assert "too little data" in verdict.text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_any_small_collection_gets_a_k_that_was_run(seed):
    rng = np.random.default_rng(seed)
    n, loci = rng.choice([6, 7, 10, 25]), rng.choice([2, 3, 9, 40])
    dosages = rng.choice([-1, 0, 1, 2], (n, loci))
    dosages[:3, 0], dosages[3:, 0] = [0, 1, 2], 0
    if seed % 2:
        dosages = dosages[np.arange(n) % 3]
    analysis = pv.analyze(pv.Collection.from_dosages(dosages), methods=["upgma", "kmeans"])
    assert analysis.verdict.k in (1, *analysis.ks)
    assert "nan" not in analysis.verdict.text


def test_more_groups_than_are_usually_tried(verdict_of):
    verdict = verdict_of(snp_panel(n_samples=480, n_groups=24, n_loci=3000, fst=0.1), k=[2, 24])
    assert (verdict.k, verdict.levels, verdict.support.idxmax()) == (24, (24,), 24)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ploidy", [1, 2])
def test_nearly_all_samples_identical(seed, ploidy):
    rng = np.random.default_rng(seed)
    dosages = (rng.integers(0, ploidy + 1, (3, 500)) * (3 - ploidy))[[0] * 28 + [1, 2]]
    verdict = pv.analyze(pv.Collection.from_dosages(dosages)).verdict
    assert (verdict.kind, verdict.k) == ("none", 1)
    assert "distinct samples" in verdict.text


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", hard.CASES)
def test_awkward_simulated_collections(case, seed):
    assert hard.passes(hard.CASES[case], seed)


def test_a_few_strangers_that_turn_no_axis_are_named():
    analysis = pv.analyze(awkward.wild_relatives(seed=2, fst=0.15), k=range(2, 5))
    verdict, truth = analysis.verdict, analysis.collection.passport["population"]
    assert "stand apart" in verdict.text
    assert pv.compare(analysis.labels(verdict.method, verdict.k), truth).adjusted_rand > 0.9


def test_fixed_heterozygotes_make_no_families(verdict_of):
    dosages = np.hstack([unrelated(n=100, loci=500), np.ones((100, 500), int)])
    assert verdict_of(pv.Collection.from_dosages(dosages)).kind == "none"


def test_a_haplotype_block_that_other_loci_echo_by_chance_is_no_group(verdict_of):
    assert verdict_of(haplotype_blocks(seed=152908977087812, block=200), k=2).k == 1


@pytest.mark.parametrize(("first_value", "k"), [(39, 5), (80, 2)])
def test_a_peak_before_a_cliff_is_taken_unless_a_level_lies_above_it(first_value, k):
    curves = np.array([[0.56, 0.28, 0.28, 0.57, 0.08, 0.01], [0.56, 0.28, 0.49, 0.68, 0.3, 0.04]])
    assert Levels.of(curves, 0.06, np.array([first_value, 31, 29, 25, 22, 21, 20])).k == k
