from functools import partial

import pandas as pd
import pytest

import popviz as pv
from popviz.cli import main
from popviz.cli.lab import copy_notebooks


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    col = pv.simulate.ssr_panel(n_samples=60, n_groups=3, fst=0.3)
    pv.io.write(col, "simulated.gen")
    col.passport.rename(columns={"population": "origin"}).to_csv("passport.csv")
    return tmp_path


def test_report_writes_the_page_and_the_groups(files, capsys):
    arguments = "report simulated.gen --passport passport.csv -o out.html --groups groups.csv"
    assert main([*arguments.split(), "--read", "format=genepop", "--read", "n_loci=30"]) == 0
    assert "3 groups" in capsys.readouterr().out
    assert "random seed was 0" in (files / "out.html").read_text("utf-8")
    groups = pd.read_csv("groups.csv")
    assert pv.compare(groups["group"], groups["origin"]).misclassification == 0


def test_report_opens_at_the_k_and_method_asked_for(files, monkeypatch):
    saved = []
    monkeypatch.setattr(pv.views.Explorer, "save", lambda explorer, _: saved.append(explorer))
    arguments = "report simulated.gen --k 5 --method upgma --method ward --groups groups.csv"
    assert main(arguments.split()) == 0
    assert (saved[0].method, saved[0].k) == ("upgma", 5)
    assert pd.read_csv("groups.csv")["group"].tolist() == saved[0].groups.tolist()


def test_a_saved_report_gives_a_paper_and_places_new_accessions(files, monkeypatch):
    monkeypatch.setattr(pv.io, "write_paper", partial(pv.io.write_paper, bootstrap=3))
    arguments = "report simulated.gen --max-k 4 --method ward --save a.popviz --paper paper"
    assert main(arguments.split()) == 0
    assert (files / "paper/tables.xlsx").is_file()
    assert main(["assign", "a.popviz", "simulated.gen", "-o", "placed.csv"]) == 0
    placed = pd.read_csv("placed.csv", index_col="id")
    assert placed["held"].all()
    assert pv.compare(placed["group"], placed["population"]).misclassification == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report absent.csv", "absent.csv"),
        ("report simulated.gen -o simulated.gen", "must end in .html"),
        ("report simulated.gen -o nowhere/out.html", "no folder nowhere"),
        ("report simulated.gen --passport passport.csv --groups passport.csv", "input files"),
        ("report simulated.gen --color-by height", "Choose from: 'population'"),
        ("report simulated.gen --read colour=red", "Choose from: 'format'"),
        ("report simulated.gen --max-k 1", "at least 2"),
        ("report simulated.gen --k 16", "between 1 and --max-k"),
        ("serve --port 0 --origin lab:https", "HOST:PORT"),
        ("report simulated.gen --paper passport.csv", "is a file"),
        ("assign passport.csv simulated.gen", "passport.csv"),
        ("serve --passport passport.csv", "marker file"),
    ],
)
def test_bad_input_gives_a_message_and_touches_no_file(files, capsys, arguments, message):
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_lab_never_overwrites_a_users_notebook(tmp_path):
    first, second, *_ = copy_notebooks(tmp_path / "mine")
    first.write_text("my edits")
    second.unlink()
    copy_notebooks(tmp_path / "mine")
    assert (first.name, first.read_text()) == ("01_coconut.ipynb", "my edits")
    assert second.exists()


@pytest.mark.usefixtures("data")
def test_prepare_loads_every_data_set(capsys):
    assert main(["prepare"]) == 0
    assert capsys.readouterr().out.count(" samples x ") == len(pv.datasets.__all__)
