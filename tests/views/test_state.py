"""The explorer's state, as Python sees it."""

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns
from popviz.views.standins import Unanalysed


@pytest.fixture(scope="module")
def analysis():
    collection = pv.simulate.ssr_panel(n_samples=90, n_groups=3, fst=0.3, seed=1)
    return pv.analyze(collection, k=[2, 3, 4, 7])


@pytest.fixture
def ex(analysis):
    return pv.explore(analysis, method="ward", k=3)


def test_opens_at_the_verdict(analysis):
    ex = pv.explore(analysis)
    assert (ex.k, ex.method, ex.color_by) == (3, analysis.verdict.method, "population")


def test_no_structure_opens_as_one_group():
    ex = pv.explore(pv.simulate.ssr_panel(n_samples=60, n_groups=1, seed=2))
    assert ex.k == 1 and set(ex.groups) == {1}


def test_groups_follow_method_and_k(ex, analysis):
    ex.method, ex.k = "upgma", np.int64(4)
    pd.testing.assert_series_equal(ex.groups, analysis.labels("upgma", 4))


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("k", 5, "1, 2, 3, 4, 7"),
        ("k", "3", "Choose from"),
        ("method", "wards", "'ward'"),
        ("color_by", "region", "'population'"),
        ("order", "size", "'tree'"),
        ("mixed", 50, "from 0 to 1"),
        ("selected", ["nobody"], "nobody"),
        ("names", {4: "Fourth"}, "1, 2, 3"),
    ],
)
def test_a_wrong_value_is_refused_and_changes_nothing(ex, name, value, said):
    before = getattr(ex, name)
    with pytest.raises(pv.InputError, match=said):
        setattr(ex, name, value)
    assert getattr(ex, name) == before


def test_a_misspelt_setting_is_refused(ex):
    with pytest.raises(AttributeError, match="color_by"):
        ex.colour_by = "population"


def test_what_cannot_be_explored():
    with pytest.raises(pv.InputError, match=r"popviz\.read"):
        pv.explore("markers.csv")


def test_selection_takes_any_collection_of_ids(ex, analysis):
    ids = analysis.collection.ids
    for given, expected in ((ids[:2], [*ids[:2]]), (ids[5], [ids[5]]), (None, [])):
        ex.selected = given
        assert ex.selected == expected
    ex.selected = ex.groups == 2
    assert ex.selected == ids[ex.groups == 2].tolist()


def test_a_name_stays_with_the_same_members(ex, analysis):
    ex.names = {1: "A", 2: "B", 3: "C"}
    named = ex.groups
    assert named.tolist() == analysis.labels("ward", 3).map(ex.names).tolist()
    ex.k = 4
    assert len(ex.names) == 2
    for name in ex.names.values():
        assert ((ex.groups == name) == (named == name)).all()
    assert ex.groups.str.startswith("Group ").any()
    ex.names = {}
    ex.k = 3
    assert len(ex.names) == 1


def test_names_reach_the_export(ex, tmp_path):
    ex.names = {2: "Highland"}
    table = pd.read_csv(ex.export(tmp_path / "groups.csv"))
    assert (table == "Highland").any(axis=1).tolist() == (ex.groups == "Highland").tolist()


def test_drill_down_and_back(ex, analysis):
    with pytest.raises(pv.InputError, match="Select"):
        ex.drill_down()
    ex.names = {2: "Highland"}
    ex.selected = members = ex.groups.index[ex.groups == "Highland"].tolist()
    ex.drill_down()
    assert (ex.groups.index.tolist(), ex.selected, ex.names) == (members, [], {})
    assert ex.state.level.above.name == "Highland (Ward, K = 3)"
    ex.back()
    assert ex.analysis is analysis
    assert (ex.k, ex.method, ex.selected, ex.names) == (3, "ward", members, {2: "Highland"})
    with pytest.raises(pv.InputError, match="whole collection"):
        ex.back()


def test_views_link_to_an_explorer_but_not_to_an_analysis(ex, analysis):
    assert ex.dendrogram.state is pv.views.Bars(ex).state is ex.state
    assert pv.views.Bars(analysis, k=7).state.k == 7 and ex.k == 3


@pytest.mark.parametrize("toolkit", ["ipywidgets", "panel_widgets"])
def test_widgets_are_linked_both_ways(ex, toolkit):
    widgets = getattr(ex, toolkit)
    widgets.k.value, widgets.method.value, widgets.color_by.value = 4, "kmeans", None
    assert (ex.k, ex.method, ex.color_by) == (4, "kmeans", None)
    ex.k, ex.method = 2, "upgma"
    assert (widgets.k.value, widgets.method.value) == (2, "upgma")
    widgets.k.value = 6
    assert ex.k == widgets.k.value == 7
    ex.drill_down(ex.groups.index[:6])
    assert widgets.k.value == ex.k


def test_runs_without_genotypes():
    ids = pd.Index(list("abcd"))
    q = pd.DataFrame([[0.1, 0.9], [0.4, 0.6], [0.2, 0.8], [1, 0]], ids, [1, 2])
    runs = AncestryRuns("ADMIXTURE", (AncestryFit(q),), pd.DataFrame({"replicates": [1]}, [2]))
    ex = pv.explore(runs, passport=pd.DataFrame({"site": ["x", "y"]}, ["d", "a"]))
    assert ex.groups.nunique() == 2 and ex.groups["a"] == ex.groups["c"] != ex.groups["d"]
    assert ex.state.level.passport["site"].fillna("").tolist() == ["y", "", "", "x"]
    with pytest.raises(pv.InputError, match="needs genotypes"):
        ex.drill_down(["a", "b", "c"])
    with pytest.raises(pv.InputError, match="none of the runs' ids"):
        pv.explore(runs, passport=pd.DataFrame({"site": ["x"]}))


def test_a_collection_can_be_shown_unanalysed(analysis):
    table = pv.views.Table(Unanalysed(analysis.collection))
    assert (table.state.ks, table.state.level.divisible) == ([1], False)
    assert table.state.groups.tolist() == [1] * 90
    assert table.__panel__().page
