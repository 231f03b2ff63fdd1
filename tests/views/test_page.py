"""What reaches the browser, and what Python does with the browser's messages."""

import base64
import gzip
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.style.palette import group_colours
from popviz.views.page import Page


def unpack(packed):
    def array(found):
        typed = found.keys() == {"dtype", "bytes"}
        return np.frombuffer(base64.b64decode(found["bytes"]), found["dtype"]) if typed else found

    return json.loads(gzip.decompress(base64.b64decode(packed)), object_hook=array)


@pytest.fixture(scope="module")
def analysis():
    collection = pv.simulate.ssr_panel(n_samples=300, n_groups=3, fst=0.2, admixed=0.3, seed=1)
    return pv.analyze(collection, k=range(2, 5))


@pytest.fixture
def connected(analysis):
    """An explorer, a function that speaks as its browser, and the messages sent back."""
    ex = pv.explore(analysis, method="ward", k=2)
    bridge, sent = ex.__panel__(), []
    bridge._send_msg = sent.append
    token = ex.state.level.token

    def say(**message):
        bridge._handle_msg({"token": token} | message)

    ex.k = 3
    assert not sent
    say(hello=True)
    return ex, say, sent


def test_every_grouping_is_sent(analysis):
    samples = unpack(Page(pv.explore(analysis)).whole())["samples"]
    assert samples["ids"] == analysis.collection.ids.tolist()
    assert [method["key"] for method in samples["methods"]] == list(analysis.methods)
    for method in samples["methods"]:
        assert [one["k"] for one in method["partitions"]] == [1, 2, 3, 4]
        for one in method["partitions"][1:]:
            key = one["method"], one["k"]
            assert (one["labels"] + 1).tolist() == analysis.labels(*key).tolist()
            assert one["colours"] == group_colours(analysis.colours(*key))
            assert (one["shares"] is not None) == (one["method"] == "admixture")
            if one["shares"] is not None:
                shares = one["shares"].reshape(300, -1) / samples["whole"]
                np.testing.assert_allclose(shares, analysis.memberships(*key), atol=0.0021)


def test_hello_gets_the_current_settings(connected):
    _, _, sent = connected
    assert sent[-1]["settings"]["k"] == 3


def test_edits_reach_python_and_are_acknowledged(connected):
    ex, say, sent = connected
    say(browser="b", edit=7, settings={"k": 4, "method": "upgma", "selected": [0, 299]})
    assert (ex.k, ex.method, ex.selected) == (4, "upgma", ex.groups.index[[0, 299]].tolist())
    assert sent[-1]["heard"] == {"b": 7}


def test_only_the_first_tab_is_drawn_until_another_is_asked_for(connected):
    ex, say, sent = connected
    kinds = {one["kind"] for one in unpack(Page(ex).whole())["drawings"].values()}
    assert {"Dendrogram", "Scatter", "Bars", "KCurves", "Table"} <= kinds
    assert "MakeUp" not in kinds
    say(draw="/tabs/1.0.0")
    assert unpack(sent[-1]["part"])["drawings"]["/tabs/1.0.0"]["kind"] == "MakeUp"


def test_edits_meant_for_another_analysis_are_ignored(connected):
    ex, say, sent = connected
    ex.drill_down(ex.groups.index[:40])
    assert len(unpack(sent[-1]["page"])["samples"]["ids"]) == 40
    say(browser="b", edit=1, settings={"selected": [299]})
    assert ex.selected == []


def test_a_refused_drill_down_says_why(connected):
    _, say, sent = connected
    say(go="down")
    assert "Select a group" in sent[-1]["problem"]


@pytest.mark.parametrize("kind", ["tiny", "clones", "distances"])
def test_odd_collections_draw_completely(kind):
    dosages = np.random.default_rng(0).integers(0, 3, (12, 30))
    collection = {
        "tiny": pv.Collection.from_dosages(dosages[:3]),
        "clones": pv.Collection.from_dosages(dosages[[0, 1] * 6]),
        "distances": pv.Collection.from_distances(
            np.asarray(pv.distance(pv.Collection.from_dosages(dosages))), list("abcdefghijkl")
        ),
    }[kind]
    drawings = unpack(Page(pv.explore(collection), complete=True).whole())["drawings"].values()
    assert {"Dendrogram", "Scatter", "Splits"} <= {d["kind"] for d in drawings if d["figures"]}


def test_users_text_never_reaches_the_saved_markup(analysis, tmp_path):
    text = "</script><b>x</b>"
    passport = pd.DataFrame({text: text}, analysis.collection.ids)
    collection = replace(analysis.collection.with_passport(passport), name=text)
    ex = pv.explore(replace(analysis, collection=collection), color_by=text)
    ex.names = {1: text}
    assert text not in ex.save(tmp_path / "report.html").read_text()
    for drawing in unpack(Page(ex, complete=True).whole())["drawings"].values():
        assert text not in drawing["html"] + drawing["tools"]


def test_colours_and_geometry_need_no_widget_library():
    code = (
        "import sys, popviz.style.geometry, popviz.style.palette, popviz.style.scales;"
        "sys.exit(bool({'panel', 'bokeh', 'param'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
