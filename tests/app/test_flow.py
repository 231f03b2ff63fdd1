"""The upload flow without a browser."""

import base64
import gzip
import tempfile
import time
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import pytest

import popviz as pv
from popviz.app import overrides
from popviz.app.demos import demos
from popviz.app.flow import Flow
from popviz.app.inbox import LIMIT
from popviz.app.visit import Visit
from tests.browser.upload_page import write_ssrs

SSRS = b"id,RM1,RM2\n007,100/102,200/200\nB,102/104,0/0\nC,100/100,202/204\nD,104/104,200/204\n"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def flow(scratch):
    return Flow(trusted=False)


def refilter(flow, **filters):
    flow.choose(filters=filters)
    flow.filter()


def send(flow, files, slot="markers"):
    flow.begin({name: len(content) for name, content in files.items()})
    for name, content in files.items():
        step = len(content) // 3 + 1
        for offset in range(0, len(content), step):
            flow.add(name, offset, content[offset : offset + step])
    flow.finish(slot)
    flow.read()


@pytest.mark.parametrize("name", ["../up.csv", "sub/dir.csv", "x" * 300 + ".csv", "é <b>", "a.b/c"])
def test_a_name_is_shown_but_never_becomes_a_path(flow, scratch, name):
    send(flow, {name: SSRS})
    assert flow.collection.name == name
    (stored,) = [path for path in scratch.parent.rglob("*") if path.is_file()]
    assert stored.parent.parent == scratch
    assert len(stored.stem) == 16 and stored.suffix in (".csv", ".data")


def test_compressed_files_and_a_passport_sent_first(flow):
    with pytest.raises(pv.InputError, match="Choose a marker file"):
        send(flow, {"p.csv": b"id,country\n007,PER\nB,KEN\n"}, "passport")
    send(flow, {"m.csv.gz": gzip.compress(SSRS)})
    assert flow.collection.passport.loc["007", "region"] == "South America"


def test_a_failed_upload_loses_nothing_and_names_the_users_file(flow, scratch):
    send(flow, {"good.csv": SSRS})
    good = flow.collection
    with pytest.raises(pv.InputError, match=r"^bad\.csv") as error:
        send(flow, {"bad.csv": b""})
    assert str(scratch) not in str(error.value)
    assert flow.collection is good and not flow.describe()["current"]


def test_files_go_when_replaced_abandoned_or_done_with(scratch):
    flow = Flow(trusted=False)
    send(flow, {"one.csv": SSRS})
    send(flow, {"two.csv": SSRS})
    flow.begin({"three.csv": 9})
    flow.abandon()
    assert len(list(scratch.iterdir())) == 1
    del flow
    assert not list(scratch.iterdir())


def test_plink_files_may_come_one_at_a_time_but_sets_are_not_mixed(flow, data):
    bed, bim, fam = ({f.name: f.read_bytes()} for f in sorted((data / "landraces").glob("maices*")))
    with pytest.raises(pv.InputError, match=r"maicesArtegaetal2015\.bim"):
        send(flow, bed)
    send(flow, bim | fam)
    assert len(flow.collection) == 165
    with pytest.raises(pv.InputError, match=r"maicesArtegaetal2015\.bim"):
        send(flow, bed)
    with pytest.raises(pv.InputError, match="do not make one set"):
        flow.begin({"a.bed": 1, "b.bim": 1, "a.fam": 1})


@pytest.mark.parametrize("name", ["maicesArtegaetal2015.fam", "corrected (1).fam"])
def test_a_new_fam_alone_relabels_the_set(flow, data, name):
    files = {file.name: file.read_bytes() for file in (data / "landraces").glob("maices*")}
    send(flow, files)
    first = flow.collection.ids[0]
    send(flow, {name: files["maicesArtegaetal2015.fam"].replace(first.encode() + b" ", b"new ", 1)})
    assert flow.collection.ids[0] == "new" and len(flow.collection) == 165
    assert len(flow.describe()["markers"]) == 3


def test_reader_settings_follow_a_corrected_file_but_not_another_collection(flow):
    send(flow, {"m.csv": SSRS})
    flow.choose(answers={"missing": "204"})
    flow.read()
    send(flow, {"m, corrected.csv": SSRS.replace(b"007", b"008")})
    assert flow.choices.answers == {"missing": "204"}
    other = b"id,RM1,RM2\nW,100/102,204/204\nX,102/104,200/200\nY,100/100,202/204\n"
    send(flow, {"other.csv": other})
    assert flow.choices.answers == {} and flow.describe()["current"]


def test_names_return_after_a_detour_and_never_reach_another_collection(flow, tmp_path):
    def explored(prefix):
        send(flow, {"m.csv": write_ssrs(tmp_path / "m.csv", prefix).read_bytes()})
        flow.analyse()
        return flow.explorer

    explored("A").k = 4
    flow.explorer.names = {1: "Andes"}
    assert (explored("B").k, flow.explorer.names) == (2, {})
    assert (explored("A").k, flow.explorer.names) == (4, {1: "Andes"})


def test_a_paper_comes_as_one_archive(tmp_path, monkeypatch):
    monkeypatch.setattr(pv.io, "write_paper", partial(pv.io.write_paper, bootstrap=3))
    analysis = pv.analyze(pv.read(write_ssrs(tmp_path / "m.csv")), k=[2, 3], methods=["ward"])
    visit = Visit(trusted=False, start=analysis)
    reply = visit.answer({"action": "download", "name": "paper.zip"})
    while visit.task:
        time.sleep(0.05)
        reply = visit.answer({"action": "status"})
    assert not visit.describe()["problem"]
    with ZipFile(BytesIO(base64.b64decode(reply["file"]["bytes"]))) as paper:
        assert {"tables.xlsx", "methods.txt"} <= set(paper.namelist())


def test_removals_are_named_in_the_pages_words(flow):
    send(flow, {"m.csv": SSRS})
    refilter(flow, max_missing_samples="20", r2="0.5")
    (removal,) = flow.collection.report.removals
    assert removal.step == "the 20% limit on missing calls"


def test_sizes_are_held_to(flow, scratch):
    with pytest.raises(pv.InputError, match=r"limit of 500 MB.*gzip"):
        flow.begin({"big.vcf": LIMIT + 1})
    assert not list(scratch.iterdir())
    flow.begin({"a.csv": 4})
    with pytest.raises(pv.InputError, match="changed or broke off"):
        flow.add("a.csv", 0, b"12345")
    flow.add("a.csv", 0, b"12")
    with pytest.raises(pv.InputError, match="only in part"):
        flow.finish("markers")


def test_only_the_owner_reads_by_path_or_downloads(flow, tmp_path, monkeypatch):
    (tmp_path / "own.csv").write_bytes(SSRS)
    with pytest.raises(pv.InputError, match="only the files you upload"):
        flow.use_path("markers", str(tmp_path / "own.csv"))
    owner = Flow(trusted=True)
    owner.use_path("markers", f'"{tmp_path / "own.csv"}"')
    owner.read()
    assert len(owner.collection) == 4
    del owner
    assert (tmp_path / "own.csv").exists()

    monkeypatch.setenv("POPVIZ_DATA", str(tmp_path))
    assert list(demos(download=False)) == ["coconut"]
    assert "downloads" in demos(download=True)["cattle"]


def test_a_missing_data_set_is_one_sentence_with_all_its_files(tmp_path, monkeypatch):
    monkeypatch.setenv("POPVIZ_DATA", str(tmp_path))
    with pytest.raises(pv.InputError) as error:
        pv.datasets.widiv()
    (sentence,) = error.value._render_traceback_()
    assert all(name in sentence for name in ("TableS1.csv", "all1515.csv", "2000SNPs.vcf.gz"))
    assert ". " not in sentence and error.value.__context__ is None


def test_filters_can_be_loosened_again(flow):
    send(flow, {"m.csv": SSRS})
    refilter(flow, max_missing_samples="20")
    assert list(flow.collection.ids) == ["007", "C", "D"]
    with pytest.raises(pv.InputError):
        refilter(flow, min_maf="99")
    assert len(flow.collection) == 3
    refilter(flow)
    assert len(flow.collection) == 4


def test_one_of_each_duplicate_is_kept_and_the_rest_recorded():
    flow = Flow(trusted=True)
    flow.collection = flow.unfiltered = pv.simulate.ssr_panel(n_samples=100, clones=0.1)
    refilter(flow, duplicates="on")
    assert len(flow.collection) == 90
    assert len(flow.collection.report.removals[-1].samples) == 10


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Pass id_column='2020' or id_column=2.", [{"id_column": "2020"}, {"id_column": 2}]),
        ('Try format="dosage", ploidy=4.', [{"format": "dosage", "ploidy": 4}]),
        ("Pass missing=[0, 'x'].", [{"missing": [0, "x"]}]),
        (r'Pass separator="\t".', [{"separator": "\t"}]),
        ("Pass label_columns='a, b'.", [{"label_columns": "a, b"}]),
        ("Pass format= or colour='red'.", []),
    ],
)
def test_a_remedy_button_means_what_the_message_says(message, expected):
    offered = overrides.remedies(message, {})
    assert [overrides.keywords(one["answers"]) for one in offered] == expected


def test_the_form_takes_only_the_readers_layout_keywords():
    with pytest.raises(pv.InputError, match="whole number"):
        overrides.keywords({"ploidy": "four"})
    with pytest.raises(pv.InputError, match="not available"):
        overrides.keywords({"passport": "other.csv"})
