"""No ordinary action loses what was chosen, and a view that is cut off says so."""

import pytest

import popviz as pv
from tests.browser.driver import PATIENCE

OPEN = """
import popviz as pv
col = pv.simulate.ssr_panel(n_samples=90, n_groups=3, fst=0.3, seed=1)
a = pv.analyze(col, k=range(2, 5), methods=["ward", "upgma"])
"""
EXPLORE = 'ex = pv.explore(a, method="ward", k=2)\nex'


def name_first_group(page, name):
    page.view("GroupLegend").get_by_role("button", name="Name groups").click()
    page.page.keyboard.type(name)
    page.page.keyboard.press("Enter")


def set_menus(page):
    page.view("Scatter").get_by_label("Axes").select_option("2 \N{MULTIPLICATION SIGN} 3")
    page.view("Table").get_by_role("button", name="Accession").click()
    page.view("Table").get_by_role("searchbox").fill("P2")
    page.page.get_by_role("tab", name="Groups").click()


def assert_menus(page):
    page.page.get_by_role("tab", name="Groups", selected=True).wait_for(timeout=PATIENCE)
    table = page.view("Table")
    assert table.get_by_role("searchbox").input_value() == "P2"
    assert table.locator("th[aria-sort=ascending]").inner_text() == "Accession"
    page.page.get_by_role("tab", name="Overview").click()
    label = page.view("Scatter").evaluate("el => el.popviz.figures.scatter.plot.left[0].axis_label")
    assert "3" in label.split()[0]
    page.page.get_by_role("tab", name="Groups").click()


def go(book, button, samples):
    book.page.locator(".popviz").get_by_role("button", name=button).first.click()
    book.page.get_by_role("heading", name=f"{samples} samples").wait_for(timeout=PATIENCE)


def test_choices_outlast_a_drill_down_a_reload_and_a_restart(notebook):
    book = notebook(OPEN, EXPLORE, "names = ex.names")
    book.view("Controls").get_by_role("slider").press("ArrowRight")
    name_first_group(book, "Coast")
    book.view("GroupLegend").get_by_role("button", name="Coast").click()
    set_menus(book)
    go(book, "Analyse these", 30)
    name_first_group(book, "Inner")
    go(book, "Back", 90)
    assert_menus(book)
    book.until("ex.state.views['tab'] == 'Groups'")
    book.reload()
    assert_menus(book)
    book.until("ex.state.views['tab'] == 'Groups'")

    book.restart()
    book.run_all()
    assert book.python("names, ex.k, len(ex.selected)") == [{"1": "Coast"}, 3, 30]
    assert_menus(book)
    go(book, "Analyse these", 30)
    assert "Inner" in book.view("GroupLegend").inner_text()


def test_a_view_that_is_cut_off_says_so(notebook):
    book = notebook(
        OPEN, "from popviz.views.notebook import load_panel\nload_panel()", EXPLORE, "ex.scatter"
    )
    book.view("Scatter", 1)
    assert not book.page.locator(".popviz-absent:visible").count()
    book.run_cell(2)
    book.page.get_by_text("made anew").wait_for(timeout=PATIENCE)

    book.restart()
    book.view("GroupLegend").get_by_role("button", name="Group 1").click()
    book.page.get_by_role("tab", name="Map").click()
    book.page.get_by_role("button", name="Analyse these").first.click()
    book.page.locator(".notice", has_text="run all cells again").first.wait_for()
    book.page.get_by_role("button", name="Analyse these").first.wait_for()
    assert "not answered" in book.page.locator(".stale:visible").first.get_attribute("data-why")

    book.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    book.command("notebook:clear-cell-output")
    book.reload()
    book.page.locator(".popviz-absent:visible").first.wait_for()
    book.errors.clear()  # with no kernel and no scripts, Panel itself complains


@pytest.fixture(scope="module")
def analysis():
    collection = pv.simulate.ssr_panel(n_samples=90, n_groups=3, fst=0.3, seed=1)
    return pv.analyze(collection, k=range(2, 5), methods=["ward", "upgma"])


def test_a_saved_report_remembers(visit, analysis, tmp_path):
    ex = pv.explore(analysis)
    page = visit(ex.save(tmp_path / "report.html"))
    name_first_group(page, "Coast")
    set_menus(page)
    page.page.reload()
    assert_menus(page)
    assert "Coast" in page.view("GroupLegend").inner_text()

    ex.names = {1: "Newer"}
    ex.save(tmp_path / "report.html")
    page.page.reload()
    assert "Newer" in page.view("GroupLegend").inner_text()
