import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import popviz as pv
from popviz.readers.formulas import guarded_text, plain_text
from popviz.writers.groups import group_table, write_groups, write_newick
from popviz.writers.sheets import write_sheets

FORMULAS = ["=1+1", "+1", "-2", "@x", " =1"]
HARMLESS = [
    "007",
    "1E5",
    "1.50",
    "3-4",
    "MAR1",
    "TRUE",
    "#N/A",
    "<script>",
    "a,(b):c",
    'say "x"',
    "Côte d\u2019Ivoire 稲",
    "764",
    "'t Zandt",
    "_x0041_",
]
IDS = [*FORMULAS, "'=1", *HARMLESS]


def excel_rows(path):
    table = pd.read_excel(path, engine="calamine", header=None, dtype=object, na_filter=False)
    return table.to_numpy().tolist()


@pytest.fixture(scope="module")
def analysis():
    dosages = np.random.default_rng(0).integers(0, 3, (len(IDS), 60))
    passport = pd.DataFrame(
        {"group": IDS[::-1], "passport_group": "x", "ID": "y", "=alt": -1.5}, index=IDS
    )
    collection = pv.Collection.from_dosages(dosages, IDS).with_passport(passport)
    return pv.analyze(collection, k=[2, 3], methods=["ward", "admixture"])


def test_one_grouping_with_names_shares_and_passport(analysis):
    table = group_table(analysis, method="admixture", k=2, names={1: "Pacific"})
    assert table.columns.tolist() == [
        *("group", "group_name", "Q1", "Q2"),
        *("passport_passport_group", "passport_group", "passport_ID", "=alt"),
    ]
    assert table["group"].tolist() == analysis.labels("admixture", 2).tolist()
    assert table["group_name"].tolist() == [["Pacific", "2"][g - 1] for g in table["group"]]
    assert table["passport_passport_group"].tolist() == IDS[::-1]
    np.testing.assert_allclose(table[["Q1", "Q2"]], analysis.memberships("admixture", 2), atol=1e-6)


def test_all_groupings_and_the_default(analysis):
    table = group_table(analysis, method="all", k="all")
    assert table["ward_K3"].tolist() == analysis.labels("ward", 3).tolist()
    assert len(table.filter(regex="_K").columns) == 4 + 5
    assert group_table(analysis, method="ward", k="all").filter(regex="_K").shape[1] == 2
    verdict = analysis.labels(analysis.verdict.method, analysis.verdict.k)
    assert group_table(analysis)["group"].tolist() == verdict.tolist()


def test_samples_set_aside_keep_a_row(tmp_path):
    dosages = [[0, 0, 0], [2, 2, 1], [0, 1, -1], [-1, -1, 2]]
    a = pv.analyze(pv.Collection.from_dosages(dosages), k=2, methods="ward")
    path = write_groups(a, tmp_path / "groups.csv", k=2, guard=False)
    assert path.read_text().split() == ["id,group", "S1,1", "S2,2", "S3,1", "S4,"]


def test_excel_holds_text_as_text_and_numbers_as_numbers(analysis, tmp_path):
    path = write_groups(analysis, tmp_path / "groups.xlsx", method="ward", k=2)
    rows = excel_rows(path)
    assert [row[0] for row in rows[1:]] == [row[2] for row in rows[:0:-1]] == IDS
    header, *cells = openpyxl.load_workbook(path).active.iter_rows()
    assert {cell.data_type for cell in header} == {"s"}
    assert {"".join(cell.data_type for cell in row) for row in cells} == {"snsssn"}


def test_csv_guards_what_a_spreadsheet_would_run_and_nothing_else(analysis, tmp_path):
    path = write_groups(analysis, tmp_path / "groups.csv", method="ward", k=2)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert [row[0] for row in rows] == [*(f"'{one}" for one in FORMULAS), "''=1", *HARMLESS]
    assert [plain_text(row[2]) for row in rows] == IDS[::-1]
    assert (header[-1], rows[0][-1]) == ("'=alt", "-1.5")
    write_groups(analysis, path, guard=False)
    assert pd.read_csv(path, dtype=str, keep_default_na=False)["id"].tolist() == IDS


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.text("'=+-@ \t\r\n017.eMar", max_size=6))
def test_the_guard_can_be_undone_and_leaves_no_formula(text):
    assert plain_text(guarded_text(text)) == text
    assert not guarded_text(text).lstrip().startswith(tuple("=+-@"))


def test_control_characters_survive_excel(tmp_path):
    texts = ["a\x01b", "two\nlines", "cr\rhere"]
    path = write_sheets({"x": [texts]}, tmp_path / "x.xlsx")
    assert excel_rows(path) == [texts]


def test_a_refused_write_leaves_the_old_file(analysis, tmp_path):
    path = tmp_path / "groups.xlsx"
    path.write_text("old")
    for row, message in [([1] * 20_000, "16,384 columns"), (["x" * 40_000], "in a cell")]:
        with pytest.raises(pv.InputError, match=message):
            write_sheets({"x": [["fine"], row]}, path)
    for options, message in [
        ({"k": 9}, "k=9"),
        ({"method": "all", "k": 9}, "k=9"),
        ({"k": 2, "names": {3: "x"}}, "groups are 1 to 2"),
        ({"k": "all", "names": {1: "x"}}, "one method and one K"),
    ]:
        with pytest.raises(pv.InputError, match=message):
            write_groups(analysis, path, **options)
    with pytest.raises(pv.InputError, match=r"\.csv or \.xlsx"):
        write_groups(analysis, tmp_path / "groups.xls")
    assert [(one, one.read_text()) for one in tmp_path.iterdir()] == [(path, "old")]


def test_newick_file(analysis, tmp_path):
    text = write_newick(analysis.trees["ward"], tmp_path / "ward.nwk").read_text("utf-8")
    assert text == analysis.trees["ward"].to_newick() + "\n"
    assert all(label in text for label in ("'a,(b):c':", "=1+1:", "007:", "稲':"))
    with pytest.raises(pv.InputError, match="Expected a tree"):
        write_newick(analysis, tmp_path / "ward.nwk")
