"""New accessions in a finished analysis."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.analysis import assign, assign_neighbours

RNG = np.random.default_rng(0)
FREQUENCIES = RNG.beta(1, 1, (4, 400))
GROUPS = np.arange(90) % 3
DOSAGES = RNG.binomial(2, FREQUENCIES[GROUPS])


def batch(dosages):
    return pv.Collection.from_dosages(dosages, [f"new{i}" for i in range(len(dosages))])


def drawn(shares):
    return batch(np.random.default_rng(1).binomial(2, np.array(shares) @ FREQUENCIES))


@pytest.fixture(scope="module")
def analysis():
    return pv.analyze(pv.Collection.from_dosages(DOSAGES), range(2, 5))


@pytest.mark.parametrize("method", [None, "admixture"])
def test_members_hybrids_and_strangers(analysis, method):
    table = analysis.assign(drawn([*np.eye(4), [0.5, 0.5, 0, 0]]), method=method)
    labels = analysis.labels(method or analysis.verdict.method, 3).tolist()[:3]
    assert table["group"].tolist()[:3] == labels
    assert table["probability"].iloc[:3].min() > 0.95
    assert table["fits"].tolist()[:4] == [True, True, True, False]
    shares = table[[f"share_{label}" for label in labels]].to_numpy()
    np.testing.assert_allclose(shares[[0, 1, 2, 4]], [*np.eye(3), [0.5, 0.5, 0]], atol=0.1)
    assert not table["held"].any()


@pytest.mark.parametrize("metric", ["shared_alleles", "jaccard", "euclidean"])
def test_neighbours_and_coordinates_are_those_of_the_whole_matrix(metric, monkeypatch):
    monkeypatch.setattr(assign_neighbours, "TILE", 28)
    analysis = pv.analyze(pv.Collection.from_dosages(DOSAGES), 3, methods=["ward"], metric=metric)
    new = drawn(np.eye(4))
    table, both = analysis.assign(new), pv.merge([analysis.collection, new])
    apart = np.asarray(pv.distance(both))[90:, :90]
    np.testing.assert_allclose(table["distance"], apart.min(axis=1))
    np.testing.assert_allclose(
        apart[range(4), both.ids.get_indexer(table["nearest"])], apart.min(axis=1)
    )
    squares, points = np.asarray(pv.distance(both, metric)) ** 2, np.asarray(analysis.ordination)
    gower = (
        (squares[:90, :90].mean(axis=0) - squares[90:, :90]) @ points / 2 / (points**2).sum(axis=0)
    )
    np.testing.assert_allclose(table.filter(like="PCo"), gower, atol=1e-3 * abs(gower).max())


def test_a_retyped_accession_is_held_and_a_blank_one_gets_no_answer(analysis):
    copies = np.vstack([DOSAGES[[5, 7]], np.full(400, -1)])
    copies[1, np.flatnonzero(copies[1] == 1)[::40]] = 0
    table = analysis.assign(batch(copies))
    assert table["held"].tolist() == [True, True, False]
    assert table["nearest"].tolist()[:2] == ["S6", "S8"]
    assert table.iloc[2].dropna().to_dict() == {"fits": False, "held": False, "loci": 0}


def test_some_loci_suffice_and_a_large_collection_uses_only_some(analysis, monkeypatch):
    new = drawn(np.eye(4)[GROUPS[:12]])
    whole = analysis.assign(new)
    monkeypatch.setattr(assign, "MOST_CALLS", 0)
    monkeypatch.setattr(assign, "FEWEST_KEPT", 100)
    for some, loci in (new, 100), (new.subset(loci=new.loci[::5]), 80):
        table = analysis.assign(some)
        assert table["group"].equals(whole["group"])
        assert set(table["loci"]) == {loci}
        assert abs(table["PCo1"] - whole["PCo1"]).max() < 0.5 * whole["PCo1"].std()


def test_a_saved_analysis_gives_the_same_and_groups_keep_their_names(analysis, tmp_path):
    labels = pd.Series([*"abc"] * 29 + [None] * 3, analysis.collection.ids)
    named, new = analysis.with_groups(labels, "mine"), drawn(np.eye(4)[:3])
    named.save(tmp_path / "a.popviz")
    table = pv.load(tmp_path / "a.popviz").assign(new, method="mine")
    assert table["group"].tolist() == [*"abc"]
    pd.testing.assert_frame_equal(table, analysis.assign(new, groups=labels), atol=1e-4)
    assert analysis.assign(new, k=1)[["group", "probability"]].eq(1).all(axis=None)


def test_held_out_cattle_from_another_lab(cattle):
    out = np.arange(len(cattle)) % 3 == 0
    analysis, new = pv.analyze(cattle.subset(~out), 2, methods=["ward"]), cattle.subset(out)
    table = analysis.assign(new, groups="breed")
    right = table["group"] == new.passport["breed"]
    assert right.mean() > 0.9
    assert table["fits"].mean() > 0.97
    longer = replace(new, alleles=pd.Index([f"{int(a) + 1}" for a in new.alleles], dtype="str"))
    pd.testing.assert_frame_equal(analysis.assign(longer, groups="breed"), table)


def test_probabilities_hold_with_few_ssrs(cattle):
    fold, tables = np.arange(len(cattle)) % 3, []
    for one in range(3):
        analysis = pv.analyze(cattle.subset(fold != one), 2, methods=["ward"])
        new = cattle.subset(fold == one, loci=cattle.loci[:8])
        tables.append(analysis.assign(new, groups="breed"))
    table = pd.concat(tables).loc[cattle.ids]
    right = table["group"] == cattle.passport["breed"]
    assert abs(right.mean() - table["probability"].mean()) < 0.05


def test_probabilities_hold_for_inbred_lines_at_linked_snps(widiv):
    out = (np.arange(len(widiv)) % 2 == 0) & widiv.passport["group"].notna()
    analysis, new = pv.analyze(widiv.subset(~out), 2, methods=["ward"]), widiv.subset(out)
    table = analysis.assign(new, groups="group")
    right, near_90 = (
        table["group"] == new.passport["group"],
        table["probability"].between(0.8, 0.97),
    )
    assert near_90.sum() > 50
    assert abs(right[near_90].mean() - table["probability"][near_90].mean()) < 0.08


def test_what_cannot_be_placed_is_refused(analysis):
    new = drawn(np.eye(4))
    for given, options, message in (
        (pv.Collection.from_dosages([[0]], loci=["x"]), {}, "none of the analysis's loci"),
        (new, {"groups": GROUPS, "k": 3}, "not both"),
        (new, {"groups": [None] * 90}, "has a label"),
        (new, {"k": 9}, "not available"),
        (new, {"method": "mine"}, "not available"),
        ("new.csv", {}, "popviz.read"),
    ):
        with pytest.raises(pv.InputError, match=message):
            analysis.assign(given, **options)
