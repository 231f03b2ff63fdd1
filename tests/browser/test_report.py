"""The saved report shows only what is so, in files, on paper and on a phone."""

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from tests.browser.driver import Visit

COUNTRIES = ["United States"] * 120 + ["Mexico"] * 4 + ["Canada"] * 2


@pytest.fixture(scope="module")
def ex():
    col = pv.simulate.ssr_panel(
        n_samples=126, n_groups=3, fst=0.3, admixed=0.1, missing=0.08, seed=1
    )
    kind = col.passport["population"].map({"P1": "SS", "P2": "NSS", "P3": "=1+1"})
    kind.iloc[kind.to_numpy().tolist().index("SS") + np.arange(2)] = "NSS"
    passport = pd.DataFrame(
        {
            "kind": kind,
            "country": COUNTRIES,
            "site": [f"site {i % 42}" for i in range(126)],
            "level": np.arange(126) % 5 - 1,
        }
    )
    col = col.with_passport(passport)
    kept = col.filter(max_missing_samples=0.15)
    analysis = pv.analyze(kept, k=[2, 3, 4, 11], methods=["ward", "admixture"])
    return pv.explore(analysis, method="ward", k=4, color_by="kind", passport=col.passport)


@pytest.fixture(scope="module")
def report(ex, tmp_path_factory):
    return ex.save(tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture
def page(visit, report):
    return visit(report)


def put(page, **settings):
    page.view("Heading").evaluate("(el, settings) => el.popviz.store.set(settings)", settings)
    page.painted()


def downloaded(page, button):
    with page.page.expect_download() as coming:
        button.click()
    return pd.read_csv(coming.value.path())


def test_the_export_is_pythons(page, ex, tmp_path):
    twin = pv.explore(ex.analysis, method="admixture", k=4)
    twin.mixed, twin.names = 0.8, {1: '@cmd, "x"'}
    put(page, method="admixture", mixed=0.8, named=twin.state.named)
    table = downloaded(page, page.page.get_by_role("button", name="Export groups"))
    pd.testing.assert_frame_equal(table, pd.read_csv(twin.export(tmp_path / "a.csv")), atol=6e-4)
    assert {'\'@cmd, "x"'} < set(table["group_name"]) and "'=1+1" in set(table["kind"])
    assert set(table["mixed"].dropna()) == {"yes", "no"} and set(table["K"]) == {4}
    outside = table[table["group"].isna()]
    assert len(table) == 126 and len(outside) and outside["site"].notna().all()
    assert set(outside["left_out"]) == {"Filtered: over 15% of calls missing"}

    put(page, selected=[0, 5])
    some = downloaded(page, page.page.get_by_role("button", name="Export selection"))
    assert some["id"].tolist() == ex.groups.index[[0, 5]].tolist()
    page.page.get_by_role("tab", name="Quality").click()
    listed = downloaded(page, page.view("LeftOut").get_by_role("button", name="Download"))
    assert listed["Name"].tolist() == outside["id"].tolist()


def test_misfits_and_diversity_follow_every_cut(page, ex):
    analysis = ex.analysis
    put(page, method="admixture", k=3)
    page.page.get_by_role("tab", name="Groups").click()
    table = downloaded(page, page.view("Diversity").get_by_role("button", name="Download"))
    expected = pv.diversity(analysis.collection, analysis.labels("admixture", 3))
    assert table["He"].tolist() == pytest.approx(expected["he"].tolist(), abs=6e-4)
    page.page.get_by_role("tab", name="Misfits").click()
    found = pv.passport_conflicts(analysis, analysis.memberships("admixture", 3), "kind")
    table = downloaded(page, page.view("Contradictions").get_by_role("button", name="Download"))
    assert len(found) and table["Accession"].tolist() == found.index.tolist()
    assert table["Is in"].tolist() == [f"Group {group}" for group in found["group"]]
    assert not page.page.locator(".stale:visible").count()


def test_search_and_lasso(page, ex):
    table = page.view("Table")
    kinds = ex.analysis.collection.passport["kind"]
    for query, found in (("group 4", ex.groups == 4), ("SS", kinds == "SS")):
        table.get_by_role("searchbox").fill(query)
        assert table.get_by_role("status").inner_text() == f"{found.sum()} found"

    box = page.view("Scatter").locator("[data-figure]").bounding_box()
    left, top = box["x"] + 2, box["y"] + 1
    right, bottom = left + box["width"] + 6, top + box["height"]
    page.drag((left, top), (right, top), (right, bottom), (left, bottom))
    assert page.view("Heading").get_by_role("status").inner_text() == f"{len(kinds)} selected"
    assert table.get_by_role("searchbox").input_value() == ""


def test_the_legend_shows_every_group(page, ex):
    keys = ex.state.level.keys("ward", 11)
    put(page, k=11, named=dict.fromkeys(keys, "A rather long name"))
    legend = page.view("GroupLegend").locator(".legend")
    assert legend.locator("small").count() == 11
    assert legend.evaluate("el => el.scrollWidth <= el.clientWidth")


def test_sections_are_never_pooled_and_can_be_ordered(page, ex):
    def names():
        labels = (
            page.view("Bars")
            .locator(".labels span")
            .evaluate_all(
                "all => all.filter((s) => s.innerText).map((s) => [s.offsetLeft, s.innerText])"
            )
        )
        return [text for _, text in sorted(labels) if not text.startswith("K =")]

    put(page, color_by="site")
    assert len(names()) > 8 and all(name.startswith("site") for name in names())
    put(page, color_by="kind")
    assert names() == ["=1+1", "NSS", "SS"]
    page.view("Bars").get_by_label("Order of the sections").select_option("size")
    assert names() == ex.analysis.collection.passport["kind"].value_counts().index.tolist()
    first, second, last = names()
    page.view("PassportLegend").get_by_role("button", name=last, exact=True).click()
    page.view("Bars").get_by_label("section left").click()
    assert names() == [first, last, second]


def test_each_country_has_its_own_pie(page):
    page.page.set_viewport_size({"width": 500, "height": 768})
    page.page.get_by_role("tab", name="Map").click()
    view = page.view("Map")
    view.evaluate(
        "el => Object.assign(el.popviz.figures.map, {xRange: [-900, 900], yRange: [-500, 500]})"
    )
    page.painted()
    assert view.evaluate("el => new Set(el.popviz.figures.map.model('wedges').data.y).size") == 3


def test_it_prints_on_one_width_with_its_colours(page):
    scatter = page.view("Scatter")
    page.page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.page.emulate_media(media="print")
    assert page.page.locator("body").bounding_box()["width"] <= 277 / 25.4 * 96
    assert scatter.evaluate("el => getComputedStyle(el).printColorAdjust") == "exact"


def test_on_a_phone_it_fits_and_a_swipe_scrolls(browser, tabs, report):
    phone = Visit(browser, viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    tabs.append(phone)
    phone.page.goto(report.as_uri())
    box = phone.view("Scatter").bounding_box()
    before = phone.page.evaluate("scrollY")
    session, y = phone.context.new_cdp_session(phone.page), box["y"] + box["height"] / 2
    for kind, rise in [("Start", 0), *(("Move", 20 * i) for i in range(1, 8)), ("End", None)]:
        fingers = [] if rise is None else [{"x": 200, "y": y - rise}]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
        phone.painted()
    assert phone.page.evaluate("scrollY") > before + 60
    assert not phone.view("Heading").get_by_role("status").inner_text()
    for tab in phone.page.get_by_role("tab").all():
        tab.click()
        phone.painted()
        assert phone.page.evaluate("document.documentElement.scrollWidth") <= 390
