"""The playground in real JupyterLab: a slider breeds a new collection for the explorer."""

import pytest

import popviz as pv

OPEN = """
import popviz as pv
play = pv.views.Playground(fst=0.15, n_groups=3, n_samples=150)
play
"""


def test_sliders_feed_the_explorer_and_the_truth(notebook):
    book = notebook(OPEN)
    truth = book.page.locator('table[role="status"]')
    truth.get_by_text("3 groups: right").wait_for()
    book.view("Scatter")

    def press(label, key):
        slider = book.page.locator(".widget-slider", has_text=label)
        slider.locator(".noUi-handle").press(key)

    press("Groups", "ArrowRight")
    truth.get_by_text("4 groups: right").wait_for()
    book.page.locator('[data-view="Controls"] output', has_text="K = 4").wait_for()
    assert "P4" in book.view("PassportLegend").inner_text()

    press("Samples", "ArrowRight")
    book.page.get_by_role("heading", name="200 samples x 30 SSRs").wait_for()

    book.python(after="play.update(migrants=10)")
    truth.get_by_text("Migration keeps them closer").wait_for()

    before = book.python("play.scores.true_fst[0]")
    book.page.get_by_role("button", name="Breed again").click()
    book.until(f"play.scores.true_fst[0] != {before}")

    book.page.get_by_label("Markers").select_option("SNP")
    book.page.get_by_role("heading", name="200 samples x 500 SNPs").wait_for()
    assert not book.page.locator(".widget-slider", has_text="Migrants").is_visible()


def test_slow_drift_is_not_blamed_on_migration():
    play = pv.views.Playground(fst=0.3, n_groups=2, n_samples=1500, n_loci=5)
    assert play.scores.true_fst[0] < 0.3
    assert "drift no further" in play._truth.value and "Migration" not in play._truth.value


def test_a_refused_setting_changes_nothing():
    play = pv.views.Playground(n_groups=1, n_samples=100)
    before = play.settings
    assert play.explorer.k == 1
    with pytest.raises(pv.InputError, match="fst must lie between"):
        play.update(n_groups=3, fst=0.9)
    assert play.settings == before
