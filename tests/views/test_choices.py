"""What has been chosen outlives a level, an analysis and a file."""

import json
from collections import Counter

import pytest
from matplotlib.colors import to_hex

import popviz as pv
from popviz.style.palette import group_colours
from popviz.views.keeper import Keeper
from popviz.writers.groups import group_table


@pytest.fixture(scope="module")
def analysis():
    collection = pv.simulate.ssr_panel(n_samples=90, n_groups=3, fst=0.3, seed=1)
    return pv.analyze(collection, k=[2, 3, 4], methods=["ward", "upgma"])


@pytest.fixture
def ex(analysis):
    """Named at two levels, and left at the lower."""
    ex = pv.explore(analysis, method="upgma", k=3)
    ex.names, ex.state.views = {1: "A", 2: "B", 3: "C"}, {"tab": "Map"}
    ex.selected = ex.groups == "B"
    ex.drill_down()
    ex.k, ex.state.views = 2, {"search": "x"}
    ex.names = {2: "B2"}
    return ex


def test_a_level_is_as_it_was_left(ex):
    ex.back()
    assert (ex.method, ex.k, ex.state.views) == ("upgma", 3, {"tab": "Map"})
    ex.drill_down()
    assert (ex.k, ex.names, ex.state.views) == (2, {2: "B2"}, {"search": "x"})


def test_choices_pass_through_json(ex, analysis):
    choices = json.loads(json.dumps(ex.choices))
    assert pv.explore(analysis, choices=choices).choices == choices
    other = pv.explore(analysis)
    other.choices = choices
    assert other.groups.equals(ex.groups)
    other.choices = {}
    assert other.analysis is analysis and not other.names


@pytest.mark.parametrize("wrong", ["k=3", {"names": {1: "A"}}, {"within": [{"k": 2}]}])
def test_other_things_are_refused_and_nothing_is_lost(ex, wrong):
    before = ex.choices
    with pytest.raises(pv.InputError, match="not an explorer's choices"):
        ex.choices = wrong
    assert ex.choices == before


def test_names_follow_members_into_a_changed_analysis(ex, analysis):
    ex.back()
    ids = analysis.collection.ids[::-1][:-7]
    changed = pv.analyze(analysis.collection.subset(ids), k=[2, 3], methods="ward")
    again = pv.explore(changed, choices=ex.choices)
    assert (again.method, again.k) == ("ward", 3)
    assert again.groups.to_dict() == ex.groups[ids].to_dict()
    assert set(again.selected) == set(ex.selected) & set(ids)


def test_a_name_with_no_group_waits_for_it(ex, analysis):
    ex.back()
    without = analysis.within(ex.groups.index[ex.groups != "C"])
    between = pv.explore(without, choices=ex.choices, k=2)
    assert sorted(between.names.values()) == ["A", "B"]
    assert pv.explore(analysis, choices=between.choices, k=3).groups.equals(ex.groups)


def test_choices_are_saved_with_the_analysis(ex, tmp_path):
    loaded = pv.load(ex.save(tmp_path / "named.popviz"))
    assert loaded.names("upgma", 3) == {1: "A", 2: "B", 3: "C"}
    assert set(group_table(loaded, method="upgma", k=3)["group_name"]) == {"A", "B", "C"}
    assert pv.explore(loaded).choices == ex.choices


def test_a_notebook_keeps_what_was_chosen_by_hand(analysis, tmp_path):
    def run(k, file="a.popviz.json"):
        state = pv.explore(analysis, method="ward", k=k).state
        Keeper(state, tmp_path / file, "cell/0", {"k": k, "choices": None})
        return state

    state = run(2)
    state.k, state.names, state.order = 3, {1: "A"}, "tree"
    state.keep(["k", "named"])
    for again in (run(2), run(2, "renamed.popviz.json")):
        assert (again.k, again.names, again.order) == (3, {1: "A"}, "passport")
    edited = run(4)
    assert (edited.k, edited.named) == (4, state.named)


def test_a_printed_scatter_has_the_groups_colours(analysis):
    labels = analysis.labels("upgma", 4)
    dots = pv.figures.scatter(analysis, labels).axes[0].collections[0]
    colours = group_colours(analysis.colours("upgma", 4))
    drawn = Counter(map(to_hex, dots.get_facecolors()))
    assert drawn == Counter(colours[label - 1] for label in labels)
