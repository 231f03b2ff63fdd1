"""The explorer in real JupyterLab: gestures reach the other views and Python, and back."""

from itertools import pairwise

import numpy as np
import pytest

from popviz.style.palette import GROUPS, group_colours

OPEN = """
import popviz as pv
a = pv.analyze(pv.datasets.coconut(), k=range(2, 9), methods=["ward", "upgma", "kmeans"])
ex = pv.explore(a, color_by="region", method="ward", k=2)
"""


def painted_colours(view):
    """The opaque colours that cover a fair patch of a view's canvases."""
    found = view.locator("canvas").evaluate_all(
        """canvases => {
          const counts = {}
          for (const c of canvases) {
            const {data} = c.getContext("2d").getImageData(0, 0, c.width, c.height)
            for (let i = 0; i < data.length; i += 4) {
              if (data[i + 3] < 255) continue
              const rgb = (1 << 24) + (data[i] << 16) + (data[i + 1] << 8) + data[i + 2]
              counts[rgb] = (counts[rgb] ?? 0) + 1
            }
          }
          return Object.keys(counts).filter((rgb) => counts[rgb] > 40)
        }"""
    )
    return {f"#{int(rgb) & 0xFFFFFF:06x}" for rgb in found}


def dots(view):
    """The scatter's points as (colour, opacity)."""
    inks = view.evaluate("el => [...el.popviz.figures.scatter.model('points').data.colour]")
    return [(f"#{ink >> 8:06x}", ink & 255) for ink in inks]


def assert_all_show(book, k):
    book.until(f"ex.k == {k}")
    palette = set(GROUPS)
    colours = set(group_colours(np.array(book.python("a.colours(ex.method, ex.k).tolist()"))))
    assert len(colours) == k
    book.view("Dendrogram").locator(f'.cut[aria-valuenow="{k}"]').wait_for()
    for kind in ("Dendrogram", "Bars"):
        assert painted_colours(book.view(kind)) & palette == colours
    assert {colour for colour, _ in dots(book.view("Scatter"))} == colours
    assert book.view("Controls").locator("output").inner_text() == f"K = {k}"


def assert_selected(book, expected):
    ids = book.python(f"sorted({expected})")
    assert ids
    book.until(f"sorted(ex.selected) == {ids}")
    assert sum(opacity == 255 for _, opacity in dots(book.view("Scatter"))) == len(ids)
    assert book.view("Heading").get_by_role("status").inner_text() == f"{len(ids):,} selected"
    rows = book.view("Table").locator('tr[aria-selected="true"] td:first-child').all_inner_texts()
    assert rows and set(rows) <= set(ids)


def click(book, kind, x, y):
    book.page.mouse.click(*book.spot(book.view(kind), x, y))


def test_k_follows_every_control(notebook):
    book = notebook(OPEN, "ex.ipywidgets", "ex", "ex.panel_widgets")
    assert_all_show(book, 2)

    tree = book.view("Dendrogram")
    heights = book.python("a.trees['ward'].linkage[::-1, 2][:5].tolist()")
    ends = [book.spot(tree, 500, (heights[i] + heights[i + 1]) / 2) for i in (0, 2)]
    book.drag(*ends)
    assert_all_show(book, 4)
    book.until("ex.ipywidgets.k.value == ex.panel_widgets.k.value == 4")

    track = book.page.locator(".widget-slider .noUi-base")
    track.scroll_into_view_if_needed()
    book.page.wait_for_selector('.widget-slider .noUi-handle[aria-valuenow="4.0"]')
    box = track.bounding_box()
    book.drag(*[(box["x"] + box["width"] * (k - 1) / 7, box["y"] + 2) for k in (4, 6)])
    assert_all_show(book, 6)
    line = book.view("Dendrogram").get_by_role("slider").bounding_box()
    between = book.python("a.trees['ward'].linkage[::-1, 2][4:6].mean()")
    assert line["y"] + 6 == pytest.approx(book.spot(tree, 0, between)[1], abs=1)

    book.page.locator(".bk-Slider .noUi-handle").press("ArrowLeft")
    assert_all_show(book, 5)
    click(book, "KCurves", 3, 0.2)
    assert_all_show(book, 3)
    book.view("Controls").get_by_role("slider").press("End")
    assert_all_show(book, 8)
    tree.get_by_role("slider").press("ArrowUp")
    assert_all_show(book, 7)

    book.python(after="ex.method, ex.k = 'kmeans', 3")
    assert_all_show(book, 3)
    assert tree.locator("h3").inner_text() == "Ward tree, coloured by k-means"
    book.page.get_by_role("radio", name="UPGMA").check()
    book.until("ex.method == ex.ipywidgets.method.value == 'upgma'")


def test_a_selection_shows_everywhere(notebook):
    book = notebook(OPEN, "ex")
    scatter = book.view("Scatter")
    x = book.python("a.ordination.coordinates.PCo1.sort_values().tolist()")
    y = book.python("a.ordination.coordinates.PCo2.agg(['min', 'max']).tolist()")
    gap, left = max((b - a, (a + b) / 2) for a, b in pairwise(x[600:-50]))
    right, low, high = x[-1] + gap, y[0] - 0.02, y[1] + 0.02
    corners = [(left, low), (left, high), (right, high), (right, low), (left, low)]
    book.drag(*[book.spot(scatter, *corner) for corner in corners])
    assert_selected(book, f"a.ordination.coordinates.query('PCo1 > {left}').index")

    book.python(
        after="from popviz.style.geometry import tree_layout\n"
        "t = a.trees['ward']; layout = tree_layout(t.linkage, t.order)"
    )
    node, top = book.python("layout.x[-2], t.linkage[-2:, 2] @ [0.8, 0.2]")
    click(book, "Dendrogram", node, top)
    assert_selected(book, "a.collection.ids[t.order[layout.start[-2] : layout.stop[-2]]]")

    click(book, "Bars", 500, -0.05)
    assert_selected(book, "a.collection.passport.query('region == \"Pacific\"').index")
    click(book, "Bars", 1000, 0.5)
    book.until("len(ex.selected) == 1")
    assert book.python("a.collection.passport.region[ex.selected[0]]") == "West Africa"

    table = book.view("Table")
    table.get_by_role("searchbox").press_sequentially("north amer")
    rows = table.locator("tr[aria-selected]")
    rows.nth(0).click()
    rows.nth(3).click(modifiers=["Shift"])
    american = "a.collection.passport.query('region == \"North America\"').index"
    assert_selected(book, f"{american}[:4]")
    table.get_by_role("button", name="Select these").click()
    assert_selected(book, american)
    table.get_by_role("searchbox").fill("")

    book.page.get_by_role("tab", name="Groups").click()
    click(book, "MakeUp", 0.25, 0.99)
    book.page.get_by_role("tab", name="Overview").click()
    assert_selected(
        book, "a.collection.ids[(ex.groups == 1) & a.collection.passport.region.str.match('Cen')]"
    )

    book.python(after="ex.selected = a.collection.ids[-7:]")
    book.page.get_by_text("7 selected").wait_for()
    assert_selected(book, "a.collection.ids[-7:]")
    book.page.get_by_role("tab", name="Overview").press("Escape")
    book.until("ex.selected == []")

    book.page.mouse.move(*book.spot(book.view("Dendrogram"), 0.9, -0.3))
    named = book.view("Dendrogram").locator(".tip > div").first.inner_text()
    assert named in book.python("a.collection.ids[t.order[:3]].tolist()")


def test_outputs_share_scripts_and_survive_a_reload(notebook):
    book = notebook(
        OPEN, "ex", "ex.bars", "pv.views.Dendrogram(a, method='upgma', k=4)", "ex.k = 3"
    )
    assert_all_show(book, 3)
    book.run_cell(1)
    sizes = [len(str(outputs)) for outputs in book.outputs()]
    assert sizes[1] > 1e6 and max(sizes[2:]) < 3e5

    book.view("Controls").get_by_role("slider").press("ArrowRight")
    book.until("ex.k == 4")
    assert book.view("Bars", 1).locator(".side").inner_text() == "K = 4"
    assert book.view("Dendrogram", 1).locator("h3").inner_text() == "UPGMA tree"

    book.reload()
    assert_all_show(book, 4)
    book.python(after="ex.k = 5")
    assert_all_show(book, 5)
    book.view("Controls").get_by_role("slider").press("ArrowLeft")
    assert_all_show(book, 4)

    book.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    book.wait_for_kernel()
    book.run_all()
    assert_all_show(book, 3)


def test_awkward_text_and_passports(notebook):
    book = notebook(
        """
import numpy as np, pandas as pd, popviz as pv
odd = ["<script>window.ran = 1</script>", "<img src=x onerror='window.ran = 1'>", "=1+1", "$$x$$"]
ids = odd + [f"{i:03}" for i in range(296)]
bare = pv.Collection.from_dosages(np.random.default_rng(0).integers(0, 3, (300, 60)), ids)
passport = pd.DataFrame(
    {odd[1]: odd * 75, "name": ids, "altitude": [*range(290), *[None] * 10], "empty": None}, ids
)
quick = dict(k=[2, 3, 6], methods=["ward", "kmeans"])
ex = pv.explore(pv.analyze(bare.with_passport(passport), **quick), color_by=odd[1], k=2)
ex.names = {1: odd[1]}
ex""",
        "pv.explore(pv.analyze(bare, k=[2], methods=['kmeans']))",
    )
    odd = book.python("odd")
    assert book.view("Table").locator("td:first-child").all_inner_texts()[:4] == odd
    legend = book.view("PassportLegend")
    assert sorted(legend.locator(".chip").all_inner_texts()) == sorted(odd)
    assert odd[1] in book.view("GroupLegend").inner_text()
    for tab in book.page.get_by_role("tablist").first.get_by_role("tab").all():
        tab.click()
        book.page.wait_for_selector(".stale:visible", state="detached")
    menu = book.view("Controls").get_by_role("combobox")
    for column, last in (("name", "Others"), ("empty", "Not given"), ("altitude", "Not given")):
        menu.select_option(label=column)
        assert legend.locator(".chip").last.inner_text() == last
    assert legend.locator(".ramp").inner_text().split() == ["0", "289"]
    book.view("Controls").get_by_role("slider").press("End")
    book.until("(ex.k, ex.color_by) == (6, 'altitude')")
    assert "no tree" in book.view("Dendrogram", 1).inner_text()
    assert book.view("Table", 1).locator("th").count() == 2
    assert book.page.evaluate("window.ran") is None
