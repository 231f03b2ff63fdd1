import ast
import runpy

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import popviz as pv
from popviz.paper import folder, plates, write
from popviz.paper.study import levels_of

ODD = '=1+1 """\n$x$ {0}'


@pytest.fixture(scope="module")
def analysis():
    collection = pv.simulate.snp_panel(n_samples=32, n_loci=80, n_groups=4, fst=0.3, seed=1)
    site = pd.factorize(collection.passport.iloc[:, 0])[0]
    passport = pd.DataFrame(
        {
            "region": np.array(["north", "south"])[site // 2],
            ODD: np.array(["=A1", "007", "a,(b)", "$c$"])[site],
            "latitude": 10.0 + site**2,
            "longitude": 20.0 - site,
        },
        collection.ids,
    )
    return pv.analyze(collection.with_passport(passport), k=range(2, 6), methods="ward")


@pytest.fixture(scope="module")
def paper(analysis, tmp_path_factory):
    target = tmp_path_factory.mktemp("paper") / "new"
    return pv.io.write_paper(analysis, target, groups=["region", ODD], bootstrap=9, permutations=9)


@pytest.fixture
def few_figures(monkeypatch):
    monkeypatch.setattr(write, "FIGURES", {"tree": plates.FIGURES["tree"]})


def cells(paper):
    return {
        sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(paper / "tables.xlsx")
    }


def test_has_every_table_and_figure_at_a_column_width(paper):
    assert list(cells(paper)) == ["Contents", *(f"Table {n}" for n in range(1, 12))]
    assert len(list(paper.glob("figure_*.pdf"))) == 12
    assert {round(Image.open(f).width / 300 * 25.4) for f in paper.glob("*.png")} == {84, 174}
    captions = (paper / "captions.txt").read_text("utf-8")
    assert "Left out" not in captions
    assert captions.count("Simulated data") == 23
    assert "Saitou and Nei 1987" in (paper / "methods.txt").read_text("utf-8")


def test_tables_hold_what_the_functions_give(paper, analysis):
    def table(number):
        return pd.read_excel(paper / "tables.xlsx", f"Table {number}", header=1, engine="calamine")

    he = pv.locus_summary(analysis)["he"]
    assert table(1)["He"].tolist() == pytest.approx([*he, he.mean()], abs=1e-4)
    percent = pv.amova(analysis, ["region", ODD], permutations=0).table["percent"]
    assert table(4)["%"].tolist() == pytest.approx(percent.tolist(), abs=1e-3)
    assert table(5).iloc[1, 1] == pytest.approx(pv.fst(analysis, ODD).pairwise.iloc[1, 0], abs=1e-3)
    assert table(5).iloc[0, 2] == pytest.approx(
        pv.group_distance(analysis, ODD).iloc[0, 1], abs=1e-3
    )


def test_users_text_stays_text(paper):
    book = openpyxl.load_workbook(paper / "tables.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert {"=A1", "007"} <= {row[0] for row in book["Table 2"].values}
    script = ast.parse((paper / "remake.py").read_text("utf-8"))
    assert ast.literal_eval(script.body[-1].value.keywords[0].value) == ["region", ODD]


def test_the_script_makes_the_same_again(paper, few_figures):
    runpy.run_path(paper / "remake.py")
    first, again = cells(paper), cells(paper / "again")
    assert [name for name in first if first[name] != again[name]] == ["Contents"]
    tree = (paper / "again/figure_01_tree.nwk").read_text("utf-8")
    assert tree == (paper / "figure_02_tree.nwk").read_text("utf-8")


@pytest.mark.parametrize("kind", ["distances", "dominant", "tetraploid"])
def test_says_what_the_data_cannot_give(kind, random_collection, tmp_path, few_figures):
    shape = {"ploidies": (1,), "kind": kind} if kind == "dominant" else {"ploidies": (4,)}
    collection, _ = random_collection(0, 16, 30, **shape)
    if kind == "distances":
        collection = pv.Collection.from_distances(pv.distance(collection))
    passport = pd.DataFrame({"population": list("ab") * 8}, collection.ids)
    analysis = pv.analyze(collection.with_passport(passport), k=2, methods="ward")
    pv.io.write_paper(analysis, tmp_path, bootstrap=5, permutations=5)
    captions = (tmp_path / "captions.txt").read_text("utf-8")
    assert "Left out: table of Mantel test. A Mantel test needs" in captions
    assert "molecular variance" in captions
    assert ("needs genotypes" in captions) == (kind == "distances")
    assert ("Ho, observed" in captions) == (kind == "tetraploid")


def test_groups_drawn_from_the_markers_get_no_p_values(analysis, tmp_path, few_figures):
    sheets = cells(pv.io.write_paper(analysis, tmp_path, groups=[], bootstrap=5))
    for name in ("Table 4", "Table 6"):
        assert "not tested" in sheets[name][0][0]
        assert "p" not in sheets[name][1]


def test_replaces_only_its_own_unchanged_files(tmp_path):
    def run(**files):
        made = tmp_path / f"made{len(list(tmp_path.iterdir()))}"
        made.mkdir()
        for name, text in files.items():
            (made / name).write_text(text)
        folder.deliver(made, tmp_path / "out")

    def held():
        return {file.name: file.read_text() for file in (tmp_path / "out").glob("[a-z]")}

    run(a="1", b="1", c="1")
    (tmp_path / "out/c").write_text("edited")
    (tmp_path / "out/d").write_text("mine")
    for name in "cd":
        with pytest.raises(pv.InputError, match=f"holds {name}"):
            run(a="2", **{name: "2"})
    assert held() == {"a": "1", "b": "1", "c": "edited", "d": "mine"}
    run(a="2")
    assert held() == {"a": "2", "c": "edited", "d": "mine"}


def test_refuses_bad_arguments_before_any_work(analysis, tmp_path):
    (tmp_path / "tables.xlsx").write_text("mine")
    for target, options, message in [
        (tmp_path, {}, "did not write"),
        (tmp_path / "tables.xlsx", {}, "a file has that name"),
        (tmp_path / "new", {"groups": "none"}, "not available"),
        (tmp_path / "new", {"bootstrap": -1}, "whole number"),
    ]:
        with pytest.raises(pv.InputError, match=message):
            pv.io.write_paper(analysis, target, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_finds_populations_and_what_they_nest_in(cattle):
    assert levels_of(cattle.passport, None) == ["country", "breed"]
    assert levels_of(pd.DataFrame({"plate": list("ab") * 9}), None) == []
