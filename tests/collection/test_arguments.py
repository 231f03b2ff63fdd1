"""One convention for arguments, checked by walking the public functions."""

import inspect

import numpy as np
import pandas as pd
import pytest

import popviz as pv

DATA = ("collection", "analysis", "source", "distances", "data", "simulated")
GROUPS = ("groups", "labels")
NEEDS = {"k": 2, "column": "population", "groups": "population", "labels": "population"}
QUICK = {"power": {"fst": 0.3, "replicates": 1}, "analyze": {"k": [2], "methods": ["ward"]}}
SHOWN = {"fst": "overall", "analyze": "scores"}

PUBLIC = {
    name: function
    for space in (pv, pv.simulate)
    for name in space.__all__
    if inspect.isfunction(function := getattr(space, name)) and name != "explore"
}


def parameters(name):
    return inspect.signature(PUBLIC[name]).parameters


TAKE_DATA = [name for name in PUBLIC if next(iter(parameters(name)), None) in DATA]


@pytest.fixture(scope="module")
def col():
    panel = pv.simulate.ssr_panel(n_samples=40, n_groups=2, n_loci=12, fst=0.3)
    return panel.with_passport(panel.passport.assign(latitude=np.arange(40), longitude=5))


@pytest.fixture(scope="module")
def analysis(col):
    return pv.analyze(col, k=[2, 3], methods=["ward"])


def call(name, data, **options):
    needed = {
        key: NEEDS[key]
        for key, one in parameters(name).items()
        if key in NEEDS and one.default is one.empty
    }
    result = PUBLIC[name](data, **{**needed, **QUICK.get(name, {}), **options})
    return repr(getattr(result, SHOWN[name]) if name in SHOWN else result)


def test_the_walk_finds_the_functions():
    assert {"amova", "fst", "indices", "kinship", "pcoa", "power", "tree"} <= set(TAKE_DATA)


# Scoring runs an analysis of its own when it gets a collection.
@pytest.mark.parametrize("name", [name for name in TAKE_DATA if name != "score"])
def test_an_analysis_serves_as_its_collection(name, col, analysis):
    options = {"groups": "population"} if name == "core_set" else {}
    assert call(name, analysis, **options) == call(name, col, **options)


@pytest.mark.parametrize(
    ("name", "key"),
    [(name, key) for name in TAKE_DATA for key in GROUPS if key in parameters(name)],
)
def test_groups_are_labels_or_a_column(name, key, col):
    named = call(name, col, **{key: "population"}).replace(" (population)", "")
    assert named == call(name, col, **{key: col.passport["population"].tolist()})
    with pytest.raises(pv.InputError, match="Choose from: 'population'"):
        call(name, col, **{key: "breed"})


@pytest.mark.parametrize("seed", [-1, 0.5, "1"])
@pytest.mark.parametrize(
    "name", [name for name in PUBLIC if "seed" in parameters(name)] + ["power"]
)
def test_a_bad_seed_is_named(name, seed, col):
    given = (pv.simulate.ssr_panel, {"fst": [0.1]}) if name == "study" else ()
    with pytest.raises(pv.InputError, match="seed must be a whole number from 0"):
        call(name, col, seed=seed) if name in TAKE_DATA else PUBLIC[name](*given, seed=seed)


def test_distances_remember_the_passport(col):
    by_name = pv.amova(pv.distance(col), "population")
    assert by_name.phi_st == pv.amova(col, col.passport["population"]).phi_st


def test_compare_names_a_column_of_an_analysis_or_a_collection(col, analysis):
    found = analysis.labels(analysis.verdict.method, analysis.verdict.k)
    expected = pv.compare(found, col.passport["population"]).confusion
    assert pv.compare(analysis, "population").confusion.equals(expected)
    assert pv.compare(found, "population", collection=col).confusion.equals(expected)
    with pytest.raises(pv.InputError, match="no passport"):
        pv.compare(found, "population")


def test_a_bare_matrix_has_no_columns_to_name(col):
    with pytest.raises(pv.InputError, match="no passport"):
        pv.amova(np.asarray(pv.distance(col)), "population")


def test_subset_takes_masks(col):
    mask = col.passport["population"] == col.passport["population"].iloc[-1]
    wanted = col.ids[mask].tolist()
    blanks = mask.astype("boolean").where(mask)
    for form in (mask, mask.to_numpy(), mask.tolist(), mask[::-1], mask[mask], blanks):
        assert col.subset(form).ids.tolist() == wanted


def test_subset_takes_loci_by_name_or_mask(col):
    calls = col.genotypes.calls()[[1, 4]][:, [3]]
    for loci in (col.loci[[4, 1]], col.loci.isin(col.loci[[1, 4]])):
        part = col.subset([col.ids[3]], loci=loci)
        assert part.loci.equals(col.loci[[1, 4]])
        np.testing.assert_array_equal(part.genotypes.calls(), calls)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no ids"),
        ({"ids": [False] * 40}, "nowhere true"),
        ({"ids": [True, False]}, "2 values for 40 samples"),
        ({"ids": pd.Series({"other": True})}, "names none of the samples"),
        ({"loci": ["nope"]}, "No locus is named nope"),
        ({"loci": []}, "no loci"),
    ],
)
def test_a_wrong_choice_is_explained(col, arguments, message):
    with pytest.raises(pv.InputError, match=message):
        col.subset(**arguments)
