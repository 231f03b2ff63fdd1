"""The verdict's support and warnings, in a saved page."""

from dataclasses import replace

import pytest

import popviz as pv
from popviz.verdict.result import support_by_k

WARNINGS = ("The split follows <b>missing</b> calls. " * 8 + "Check.", "Sizes differ by 1 bp.")


@pytest.fixture(scope="module")
def analysis():
    panel = pv.simulate.ssr_panel(n_samples=60, n_groups=3, fst=0.3, seed=1)
    return pv.analyze(panel, k=range(2, 6), methods=["ward", "upgma"])


@pytest.fixture
def show(analysis, visit, tmp_path):
    def page(support, **changes):
        verdict = replace(analysis.verdict, support=support_by_k(support), **changes)
        return visit(pv.explore(replace(analysis, verdict=verdict)).save(tmp_path / "a.html"))

    return page


def panels(view):
    return view.evaluate("el => Object.keys(el.popviz.figures)")


def points(view, name):
    read = "(el, name) => el.popviz.figures.support.model(name).data"
    data = view.evaluate(read, name)
    return dict(zip(data["k"], data["value"], strict=True))


def test_support_shows_the_levels_for_every_method_and_sets_k(show):
    support = {2: 0.6, 3: 0.9, 4: 0.4, 5: 0.3}
    page = show(support | {6: float("nan")}, k=3, levels=(2, 3, 9))
    view = page.view("KCurves")
    assert panels(view) == ["support", "silhouette", "pbc"]
    assert len({one.bounding_box()["y"] for one in view.locator("[data-figure]").all()}) == 1
    for method in ("UPGMA", "Ward"):
        page.page.get_by_role("radio", name=method).check()
        assert (points(view, "curve"), points(view, "levels")) == (support, {2: 0.6, 3: 0.9})

    page.page.mouse.move(*page.spot(page.view("KCurves"), 3, 0.5))
    tip = view.locator(".tip:visible").inner_text()
    assert "K = 3: 0.90" in tip and "advises" in tip
    page.page.mouse.click(*page.spot(view, 5, 0.5))
    assert page.view("Controls").locator("output").inner_text() == "K = 5"

    page.page.get_by_role("tab", name="Choosing K").click()
    assert "verdict's levels" in page.view("KCurves").inner_text()


def test_low_support_advises_nothing(show):
    view = show({2: 0.05}, kind="none", k=1, levels=()).view("KCurves")
    assert (points(view, "curve"), points(view, "levels")) == ({2: 0.05}, {})
    assert "advised" not in view.inner_text()


def test_empty_support_has_no_panel(show):
    assert panels(show({}).view("KCurves")) == ["silhouette", "pbc"]


def test_warnings_stand_apart_and_fold_away_nothing(show):
    page = show({}, warnings=WARNINGS, sentences=(*WARNINGS, "Three groups.", "Use them."))
    view = page.view("Verdict")
    view.get_by_role("button", name="Less").click()
    assert view.get_by_role("note").all_inner_texts() == [f"Warning. {one}" for one in WARNINGS]
    assert view.locator(".brief").all_inner_texts() == ["Three groups. Use them."]
