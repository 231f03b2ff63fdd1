"""The verdict on real collections, beside their authors' labels."""

import pytest

import popviz as pv
from benchmarks.accuracy import real


@pytest.fixture(scope="module")
def analysed(data):
    return lambda name: pv.analyze(real.read_set(name))


@pytest.mark.parametrize(
    "name", ["barley_spain", "cassava", "horned_lizard", "oilpalm", "tomato", "wild_barley"]
)
def test_one_level_comes_near_the_published_groups(analysed, name):
    analysis = analysed(name)
    verdict, (ours, best) = analysis.verdict, real.agreement(analysis, "label")
    assert verdict.k in verdict.levels
    assert len(verdict.levels) <= 4
    assert verdict.warnings == ()
    assert ours > best - real.NEAR_BEST


def test_species_that_are_recovered_exactly_are_stable(analysed):
    analysis = analysed("oilpalm")
    verdict, species = analysis.verdict, analysis.collection.passport["species"]
    assert pv.compare(analysis.labels(verdict.method, verdict.k), species).misclassification == 0
    assert min(verdict.stability) > 0.95


def test_wild_barley_keeps_its_k_without_a_few_samples(data):
    assert real.reruns(real.read_set("wild_barley"), seed=0) == [2] * real.RERUNS


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("null_corvina", ["none"]),
        ("null_oak_sedgwick", ["none"]),
        ("apple_families", ["families"]),
        ("cline_arabidopsis", ["gradient", "overlapping"]),
        ("apricot", ["groups", "overlapping"]),
    ],
)
def test_the_kind_of_structure(data, verdict_of, name, kinds):
    verdict = verdict_of(real.read_set(name))
    assert verdict.kind in kinds
    assert (verdict.k == 1) == (verdict.kind == "none")


def test_many_close_breeds_are_no_gradient(cattle, verdict_of):
    french = cattle.subset(cattle.ids[cattle.passport["country"] == "France"])
    assert verdict_of(french).kind == "overlapping"
