"""The notebook "Your own data" in real JupyterLab, from files to downloads."""

from pathlib import Path

import nbformat
import pandas as pd
import pytest

from tests.browser.upload_page import UploadPage, write_ssrs, write_vcf

NOTEBOOK = Path(__file__).parents[2] / "notebooks/03_your_own_data.ipynb"


@pytest.fixture
def upload(notebook):
    return UploadPage(notebook(*nbformat.read(NOTEBOOK, 4).cells))


def test_from_files_to_downloads(upload, visit, tmp_path):
    book = upload.tab
    markers = write_ssrs(tmp_path / "<b>my palms.csv", prefix="<i>")
    with markers.open("a") as file:
        file.write("\npoor,100/100" + ",0/0" * 11)
    passport = tmp_path / "origins.csv"
    origins = {"ACCENUMB": [f"<i>{i}" for i in range(40)], "ORIGCTY": ["PER", "KEN"] * 20}
    pd.DataFrame(origins).to_csv(passport, index=False)

    upload.choose("markers", markers)
    upload.choose("passport", passport)
    assert upload.decision("size") == "41 samples x 12 SSRs"
    assert upload.decision("samples with no passport row") == "1: poor"

    upload.press("Check the quality")
    assert book.view("SampleList").locator("td").first.inner_text() == "poor"
    upload.form.get_by_label("accessions missing over").fill("20")
    book.page.keyboard.press("Enter")
    book.page.get_by_role("heading", name="<b>my palms.csv: 40 samples").wait_for()
    upload.settle()

    upload.press("Find the groups →")
    book.view("Dendrogram")
    book.python(after="page.explorer.k = 2; page.explorer.names = {1: 'Andes'}")
    book.view("GroupLegend").get_by_role("button", name="Andes").click()
    book.until("len(page.explorer.selected) == 20")
    groups = pd.read_excel(upload.download("Excel", tmp_path / "groups.xlsx"), engine="calamine")
    assert groups.iloc[:, 0].tolist() == [*origins["ACCENUMB"], "poor"]
    assert "the 20% limit on missing calls" in groups.iloc[-1].to_json()
    assert (groups == "Andes").any(axis=1).sum() == 20
    saved = visit(upload.download("Report (HTML)", tmp_path / "report.html"))
    assert "<b>my palms.csv" in saved.view("Heading").inner_text()

    upload.press("1. Files")
    (tmp_path / "<img src=x>.csv").write_text("")
    upload.choose("markers", tmp_path / "<img src=x>.csv")
    assert upload.problem.startswith("<img src=x>.csv")
    upload.press("3. Groups")
    assert "Andes" in book.view("GroupLegend").inner_text()
    assert upload.problem.startswith("<img src=x>.csv")
    assert upload.form.get_by_text("These groups are of <b>my palms.csv").is_visible()
    assert book.python("[len(page.collection), len(page.explorer.selected)]") == [40, 20]


def test_a_reading_is_settled_and_overridden_without_code(upload, tmp_path):
    (tmp_path / "bands.csv").write_text("x,a,b,c\nd,0,1,2\ne,1,1,0\nf,2,0,1\n")
    upload.choose("markers", tmp_path / "bands.csv")
    assert "samples in: rows" in upload.problem and "=" not in upload.problem
    upload.form.locator(".remedies button", has_text="columns").click()
    upload.settle()
    assert upload.tab.python("list(page.collection.ids)") == ["a", "b", "c"]

    upload.form.get_by_label("samples in").select_option("rows")
    upload.press("Read again")
    assert upload.tab.python("list(page.collection.ids)") == ["d", "e", "f"]


def test_large_files(upload, data, tmp_path):
    large = write_vcf(tmp_path / "large.vcf", 500, 20_000)
    assert large.stat().st_size > 40e6
    upload.choose("markers", large)
    assert upload.decision("size") == "500 samples x 20,000 SNPs"

    with (tmp_path / "huge.vcf").open("wb") as file:
        file.truncate(501 * 10**6)
    upload.choose("markers", tmp_path / "huge.vcf")
    assert "limit of 500 MB" in upload.problem and "path" in upload.problem
    assert upload.decision("size") == "500 samples x 20,000 SNPs"

    upload.form.get_by_label("Path of the marker").fill(str(data / "widiv/widiv_2000SNPs.vcf.gz"))
    upload.page.keyboard.press("Enter")
    upload.settle()
    assert upload.decision("size") == "942 samples x 2,000 SNPs"

    upload.choose("markers", *(data / "landraces").glob("maices*"))
    assert upload.decision("size") == "165 samples x 36,931 SNPs"


def test_the_groups_come_back_after_a_reload_and_a_restart_is_told(upload, tmp_path):
    book = upload.tab
    upload.choose("markers", write_ssrs(tmp_path / "palms.csv"))
    upload.press("3. Groups")
    book.view("Controls").get_by_role("slider").press("ArrowRight")
    book.until("page.explorer.k == 3")
    book.reload()
    book.view("Controls").get_by_text("K = 3").wait_for()
    upload.press("2. Quality")
    assert "Median" in book.view("SampleQuality").inner_text()

    book.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    book.wait_for_kernel()
    upload.form.get_by_role("button", name="1. Files").click()
    upload.form.get_by_text("Run All Cells").wait_for()
    book.run_all()
    upload.settle()
    upload.choose("markers", tmp_path / "palms.csv")
    assert upload.decision("size") == "40 samples x 12 SSRs"
