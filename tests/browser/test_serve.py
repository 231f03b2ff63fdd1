"""`popviz serve` on loopback, with several visitors in Chromium."""

import asyncio
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd
import psutil
import pytest
from bokeh.util.token import get_session_id
from playwright.sync_api import expect
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from tests.browser.driver import PATIENCE
from tests.browser.served import eventually, explore, free_port, proxy, serving
from tests.browser.upload_page import UploadPage, write_ssrs, write_vcf


@pytest.fixture(scope="module")
def proxy_port():
    return free_port()


@pytest.fixture(scope="module")
def server(tmp_path_factory, proxy_port):
    origins = [f"--origin=127.0.0.1:{proxy_port}", "--origin=Lab.Example:443"]
    with serving(tmp_path_factory.mktemp("server"), *origins) as running:
        yield running


def name_a_group(tab, name):
    legend = tab.view("GroupLegend")
    legend.get_by_role("button", name="Name groups").click()
    tab.page.keyboard.type(name)
    tab.page.keyboard.press("Enter")
    legend.get_by_role("button", name=name).first.wait_for()


def test_visitors_neither_see_nor_wait_for_each_other(server, visit, tmp_path):
    ann, bob = visit(server.url), visit(server.url)
    received = []
    bob.page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    bob.page.reload()
    anns = explore(ann, write_ssrs(tmp_path / "ann-secret.csv", "ann"))
    ann.view("GroupLegend").get_by_role("button", name="Group 1").click()
    assert UploadPage(bob).form.get_by_role("button", name="3. Groups").is_disabled()
    bobs = explore(bob, write_ssrs(tmp_path / "bob.csv", "bob", n=30))

    hold = server.folder / "hold"
    hold.touch()
    ann.view("Heading").get_by_role("button", name="Analyse these").click()
    cay = UploadPage(visit(server.url))
    cay.choose("markers", write_ssrs(tmp_path / "cay.csv", "cay"))
    cay.form.get_by_role("button", name="3. Groups").dblclick()
    cay.form.get_by_text("Holding").wait_for()

    bob.page.get_by_role("tab", name="Distances").click()
    bob.view("HeatMap")
    table = bobs.download("Groups (CSV)", tmp_path / "bob-groups.csv").read_text()
    assert table.count("bob") == 30 and "ann" not in table
    assert "selected" not in bob.view("Heading").inner_text()
    assert any("bob.csv" in str(frame) for frame in received)
    assert not any("ann-secret" in str(frame) for frame in received)

    cay.form.get_by_role("button", name="Stop").dblclick()
    cay.settle()
    assert cay.problem.startswith("Stopped")
    hold.unlink()
    ann.page.get_by_role("heading", name="ann-secret.csv: 20 samples").wait_for()
    assert anns.download("Groups (CSV)", tmp_path / "ann.csv").read_text().count("ann") == 20


def test_leaving_frees_memory_and_removes_files(server, visit, tmp_path):
    tab = visit(server.url)
    upload = UploadPage(tab)
    upload.choose("markers", write_vcf(tmp_path / "leaver.vcf", 300, 20_000))
    assert upload.decision("size") == "300 samples x 20,000 SNPs"
    upload.press("2. Quality")
    tab.view("LocusQuality")
    upload.press("3. Groups")
    tab.page.get_by_role("tab", name="Groups").click()
    tab.view("Diversity")
    (stored,) = [path for path in server.uploads() if path.suffix == ".vcf"]
    assert "leaver.vcf" in server.in_memory()
    tab.page.goto("about:blank")
    eventually(lambda: not stored.exists())
    eventually(lambda: "leaver.vcf" not in server.in_memory())


def test_only_its_own_page_with_the_token_gets_in(server, visit):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
    assert {one.raddr.ip for one in sockets if one.raddr} <= {"127.0.0.1"}
    assert not UploadPage(visit(server.url)).form.get_by_label("Path of").count()
    (server.folder / "private.csv").write_text("id,RM1\nx,1/2")
    with pytest.raises(HTTPError, match="404"):
        urlopen(server.root + "private.csv")

    def session_token(query):
        with urlopen(f"{server.root}?{query}") as page:
            return re.search(r'"token":"([^"]+)"', page.read().decode())[1]

    session = session_token(server.query)
    joining = f"?{server.query}&bokeh-session-id={get_session_id(session)}"
    for path in ("", "?token=", "?token=%C3%A9", "metadata", "autoload.js", joining):
        with pytest.raises(HTTPError, match="403"):
            urlopen(server.root + path)

    async def open_socket(origin, query):
        address = f"{server.root.replace('http', 'ws')}ws?{query}"
        request = HTTPRequest(address, headers={"Origin": origin})
        (await websocket_connect(request, subprotocols=["bokeh", session])).close()

    def connect(origin, query=server.query):
        with ThreadPoolExecutor(1) as thread:  # Playwright occupies this thread's event loop.
            thread.submit(asyncio.run, open_socket(origin, query)).result()

    own = server.root.rstrip("/")
    connect(own)
    connect("https://lab.example")
    for refused in (["http://elsewhere.example"], [own, ""], [own, "token=wrong"]):
        with pytest.raises(HTTPClientError, match="403"):
            connect(*refused)

    tab = visit(server.root)
    tab.page.get_by_label("Token").fill(server.query.removeprefix("token="))
    tab.errors.clear()  # The browser logs the 403.
    tab.page.keyboard.press("Enter")
    assert UploadPage(tab).form.is_visible()


def test_choices_survive_corrected_files_and_a_reload(server, visit, tmp_path):
    tab = visit(server.url)
    upload = UploadPage(tab)
    calls = pd.read_csv(write_ssrs(tmp_path / "calls.csv"), index_col="id")
    calls.loc["poor"] = ["100/100"] + ["0/0"] * 11

    def send_workbook():
        with pd.ExcelWriter(tmp_path / "palms.xlsx") as book:
            calls[:10].to_excel(book, sheet_name="trial")
            calls.to_excel(book, sheet_name="final")
        upload.choose("markers", tmp_path / "palms.xlsx")

    send_workbook()
    upload.form.get_by_label("sheet", exact=True).fill("final")
    upload.press("Read again")
    upload.press("2. Quality")
    upload.form.get_by_label("accessions missing over").fill("20")
    upload.press("3. Groups")
    tab.view("Controls").get_by_role("slider").press("ArrowRight")
    name_a_group(tab, "Andes")

    upload.press("1. Files")
    calls.iloc[0, 0] = "100/102"
    send_workbook()
    (tmp_path / "origins.csv").write_text("id,country\nA0,PER\nA1,KEN\n")
    upload.choose("passport", tmp_path / "origins.csv")
    assert upload.decision("size") == "41 samples x 12 SSRs"
    assert "by the 20% limit on missing calls: 1: poor" in upload.form.inner_text()
    upload.press("3. Groups")
    upload.press("Find the groups again")
    for _ in ("as found", "reloaded"):
        assert "40 samples" in tab.view("Heading").inner_text()
        tab.view("Controls").get_by_text("K = 3").wait_for()
        tab.view("GroupLegend").get_by_role("button", name="Andes").first.wait_for()
        tab.page.reload()
        upload.settle()
    upload.press("2. Quality")
    assert upload.form.get_by_label("accessions missing over").input_value() == "20"


def test_a_ticked_filter_counts_without_apply(server, visit, tmp_path):
    markers = write_ssrs(tmp_path / "twins.csv")
    lines = markers.read_text().splitlines()
    markers.write_text("\n".join([*lines, lines[1].replace("A0", "twin")]))
    tab = visit(server.url)
    upload = explore(tab, markers)
    upload.press("2. Quality")
    upload.form.get_by_label("Keep one of each").check()
    upload.form.get_by_text("Not applied yet").wait_for()
    upload.press("3. Groups")
    assert "40 samples" in tab.view("Heading").inner_text()


def test_an_error_is_in_sight_and_its_buttons_lead_to_an_end(server, visit, tmp_path):
    tab = visit(server.url)
    tab.page.set_viewport_size({"width": 900, "height": 400})
    upload = UploadPage(tab)
    markers = write_ssrs(tmp_path / "words.csv")
    upload.choose("markers", markers)
    upload.form.get_by_text("More ways").click()
    upload.form.get_by_label("number of loci").fill("7")
    tab.page.keyboard.press("Enter")
    upload.settle()
    expect(upload.form.get_by_role("alert")).to_be_in_viewport()
    upload.press("Go on with that")
    assert not upload.problem

    calls = pd.read_csv(markers, index_col="id")
    calls.iloc[3, 2], calls.iloc[9, 7] = "redo", "smear"
    calls.to_csv(markers)
    upload.choose("markers", markers)
    for _ in range(2):
        if upload.problem:
            upload.press("missing:")
    assert not upload.problem and upload.decision("size") == "40 samples x 12 SSRs"


def test_new_accessions_are_placed_in_the_named_groups(server, visit, tmp_path):
    tab = visit(server.url)
    upload = explore(tab, write_ssrs(tmp_path / "palms.csv"))
    name_a_group(tab, "Andes")
    with tab.page.expect_download(timeout=PATIENCE) as download:
        with tab.page.expect_file_chooser() as picker:
            upload.form.get_by_role("button", name="Place new").click()
        picker.value.set_files(write_ssrs(tmp_path / "new.csv", "N", n=6))
    placed = pd.read_excel(download.value.path(), engine="calamine")
    assert placed["group"].tolist() == ["Andes", "Group 2"] * 3
    upload.form.get_by_text("3 in Andes").wait_for()


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx on the PATH")
def test_behind_a_proxy_the_visit_outlasts_a_cut(server, proxy_port, visit, tmp_path):
    with proxy(server, proxy_port) as url:
        tab = visit(url)
        upload = explore(tab, write_ssrs(tmp_path / "palms.csv"))
        name_a_group(tab, "Andes")
        assert "Andes" in upload.download("Groups (CSV)", tmp_path / "before.csv").read_text()
        assert not tab.errors
    tab.page.get_by_role("dialog").get_by_text("connection to popviz is lost").wait_for()
    with proxy(server, proxy_port):
        tab.page.get_by_role("dialog").wait_for(state="hidden", timeout=PATIENCE)
        tab.view("GroupLegend").get_by_role("button", name="Andes").first.wait_for()
        after = upload.download("Groups (CSV)", tmp_path / "after.csv")
        assert after.read_text() == (tmp_path / "before.csv").read_text()
        tab.page.goto("about:blank")
    tab.errors[:] = [error for error in tab.errors if "ERR_CONNECTION" not in error]


def test_given_markers_open_at_the_groups_with_a_state_for_each_visitor(visit, tmp_path):
    with serving(tmp_path, write_ssrs(tmp_path / "shared.csv")) as server:
        one, other = visit(server.url), visit(server.url)
        one.view("GroupLegend").get_by_role("button", name="Group 1").click()
        one.view("Controls").get_by_role("slider").press("End")
        upload = UploadPage(one)
        upload.press("1. Files")
        upload.choose("markers", write_ssrs(tmp_path / "own.csv"))
        assert other.view("Controls").locator("output").inner_text() == "K = 2"
        assert "selected" not in other.view("Heading").inner_text()
        assert server.uploads()
        for tab in (one, other):
            tab.page.goto("about:blank")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
        assert not server.uploads()
