"""Simulated genotypes, laid out in the many ways that people lay them out."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

import popviz as pv

N = 24
LOCI = ["RM21", "RM44", "umc1014", "phi072", "CnCirA3", "bnlg439"]
IDS = [f"ACC{100 + 7 * i}" for i in range(N)]


def simulated_sizes(seed=0, ploidy=2):
    """Samples x loci x ploidy fragment sizes, with 0 for a few missing calls."""
    rng = np.random.default_rng(seed)
    sizes = rng.permutation([100, 150, 190, 230, 280, 320])[:, None]
    sizes = np.sort(sizes + 2 * rng.integers(0, 5, (N, len(LOCI), ploidy)), axis=2)
    sizes[rng.random((N, len(LOCI))) < 0.08] = 0
    return sizes


def expected(sizes):
    return [["/".join(sorted(map(str, c))) if c[0] else None for c in row] for row in sizes]


SIZES = simulated_sizes()
LABELS = {
    "Pop": [1 + i // 8 for i in range(N)],
    "Jahrgang": [1990 + i for i in range(N)],
    "Lat": [10.5 + i / 7 for i in range(N)],
    "Höhe": [120 + 37 * i for i in range(N)],
    "DTF": [60 + i % 9 for i in range(N)],
    "Collected": [f"{1 + i}/05/2019" for i in range(N)],
}
HEADINGS = {
    "blank": lambda name: (name, ""),
    "same": lambda name: (name, name),
    "R": lambda name: (name, f"{name}.1"),
    "underscore": lambda name: (f"{name}_1", f"{name}_2"),
    "letters": lambda name: (f"{name}a", f"{name}b"),
    "allele": lambda name: (f"{name} Allele 1", f"{name} Allele 2"),
    "pandas": lambda name: (name, "Unnamed: 3"),
}


def two_columns(style="blank", missing="0", sizes=SIZES):
    header = ["ID", *(cell for name in LOCI for cell in HEADINGS[style](name))]
    body = [
        [one, *(x or missing for x in row.ravel())] for one, row in zip(IDS, sizes, strict=True)
    ]
    return [header, *body]


def one_cell(mark="/", missing="", sizes=SIZES):
    cells = [[mark.join(map(str, call)) if call[0] else missing for call in row] for row in sizes]
    return [["ID", *LOCI], *([one, *row] for one, row in zip(IDS, cells, strict=True))]


def with_labels(rows, names, at):
    columns = [[name, *LABELS[name]] for name in names]
    at = at % (len(rows[0]) + 1)
    return [row[:at] + [c[n] for c in columns] + row[at:] for n, row in enumerate(rows)]


@pytest.fixture
def check(calls_of):
    def check(collection, sizes=SIZES, loci=LOCI):
        assert (list(collection.ids), list(collection.loci)) == (IDS, loci)
        assert calls_of(collection) == expected(sizes)
        assert collection.kind == "ssr"

    return check


@pytest.mark.parametrize("style", HEADINGS)
@pytest.mark.parametrize("missing", ["0", "", "-9", "NA", "?", "999", "-", "000"])
def test_two_columns_a_locus(save, check, style, missing):
    check(pv.read(save(two_columns(style, missing))))


@pytest.mark.parametrize("mark", ["/", "|", ":", "-", ",", " ", " / ", "_", ";"])
@pytest.mark.parametrize("missing", ["", "0", "NA", "0/0"])
def test_one_cell_a_locus(save, check, mark, missing):
    check(pv.read(save(one_cell(mark, missing.replace("/", mark)), separator="\t")))


@pytest.mark.parametrize("rows", [two_columns(), two_columns("underscore"), one_cell()])
@pytest.mark.parametrize("at", [1, -1])
@pytest.mark.parametrize("names", [[name] for name in LABELS] + [list(LABELS)], ids=str)
def test_labels_before_or_after_the_loci(save, check, rows, at, names):
    collection = pv.read(save(with_labels(rows, names, at)))
    check(collection)
    assert {"population" if name == "Pop" else name for name in names} <= set(collection.passport)


@pytest.mark.parametrize("rows", [two_columns(), one_cell()])
def test_labels_between_loci_and_before_the_id(save, check, rows):
    check(pv.read(save(with_labels(with_labels(rows, ["Lat"], 3), ["Pop"], 0))))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_as_people_save_it(save, check, separator, encoding, ending):
    header, *body = with_labels(two_columns(), ["Höhe"], 1)
    body = [[f" {row[0]} ", row[1], *(f"{x}.0" for x in row[2:]), ""] for row in body]
    rows = [["Coconut SSRs, 2019"], [], header, *body[:5], [""] * 9, *body[5:], [], []]
    text = ending.join(separator.join(map(str, row)) for row in rows)
    collection = pv.read(save(text, encoding=encoding))
    check(collection)
    assert collection.passport["Höhe"].tolist() == LABELS["Höhe"]


def test_decimal_commas(save, check):
    rows = with_labels(two_columns(), ["Lat"], 1)
    text = "\n".join(
        ";".join(f"{x:.1f}" if isinstance(x, np.integer) else str(x) for x in r) for r in rows
    )
    collection = pv.read(save(text.replace(".", ",")))
    check(collection)
    np.testing.assert_allclose(collection.passport["latitude"], LABELS["Lat"])


@pytest.mark.parametrize("second", [("Allele 1", "Allele 2"), ("a", "b"), ("1", "2"), ("bp", "bp")])
@pytest.mark.parametrize("id_below", [False, True])
def test_two_header_rows(save, check, second, id_below):
    header, *body = two_columns()
    rows = [["" if id_below else "ID", *header[1:]], ["ID" if id_below else "", *second * 6], *body]
    check(pv.read(save(rows)))


def test_totals_notes_and_a_repeated_header(save, check, said):
    header, *body = two_columns()
    rows = [header, *body[:9], header, *body[9:], ["Total", *[24] * 12], ["0 means no call"]]
    collection = pv.read(save(rows))
    check(collection)
    assert said(collection, "lines that are not samples") == "27, 28"


@pytest.mark.parametrize("repeat_id", [True, False])
def test_two_rows_a_sample(save, check, repeat_id):
    rows = [["ID", *LOCI]]
    for one, calls in zip(IDS, SIZES, strict=True):
        rows += [[one, *calls[:, 0]], [one if repeat_id else "", *calls[:, 1]]]
    check(pv.read(save(rows)))


@pytest.mark.parametrize("rows", [one_cell(), two_columns("same")])
@pytest.mark.parametrize("corner", ["Marker", ""])
def test_samples_in_columns(save, check, rows, corner):
    rows = [list(column) for column in zip(*rows, strict=True)]
    check(pv.read(save([[corner, *rows[0][1:]], *rows[1:]])))


@pytest.mark.parametrize("n_samples", [6, 40])
def test_groups_far_apart_do_not_turn_the_table(save, n_samples):
    rng = np.random.default_rng(0)
    rows = [["id", *(f"Q{n}z" for n in range(12))]]
    for n in range(n_samples):
        sizes = 100 + 100 * (n % 2) + 2 * rng.integers(0, 4, (12, 2))
        rows.append([f"K{n}", *(f"{a}/{b}" for a, b in sizes)])
    if n_samples < 12:
        with pytest.raises(pv.InputError, match="samples_in='rows' or"):
            pv.read(save(rows))
    else:
        assert len(pv.read(save(rows))) == n_samples


@pytest.mark.parametrize("seed", range(8))
def test_columns_pair_by_their_alleles_when_names_do_not(save, check, seed):
    sizes = simulated_sizes(seed)
    names = [f"c{11 + n}" for n in range(12)]
    rows = with_labels([["ID", *names], *two_columns(sizes=sizes)[1:]], ["Höhe"], 1)
    check(pv.read(save(rows)), sizes, names[::2])


def test_no_header(save, check):
    check(pv.read(save(two_columns()[1:])), loci=[f"L{n}" for n in range(1, 7)])


def test_numbers_as_locus_names(save, check):
    names = ["4.2", "6.1", "6.3", "8.9", "81", "10"]
    rows = [["Cepa", *(cell for name in names for cell in (name, ""))], *two_columns()[1:]]
    check(pv.read(save(rows)), loci=names)


@pytest.mark.parametrize("names", [LOCI, [f"RM{n}" for n in (1, 2, 11, 12, 21, 22)]])
def test_inbred_lines_with_one_allele_a_locus(save, check, names):
    sizes = SIZES[:, :, :1]
    check(pv.read(save([["ID", *names], *one_cell(sizes=sizes)[1:]])), sizes, names)


def test_six_digit_calls(save, check):
    check(pv.read(save(one_cell("", "000000"))))


def test_tetraploids(save, check):
    sizes = simulated_sizes(ploidy=4)
    check(pv.read(save(one_cell(sizes=sizes))), sizes)
    header = ["ID", *(f"{name}.{n}" for name in LOCI for n in range(1, 5))]
    check(pv.read(save([header, *two_columns(sizes=sizes)[1:]])), sizes)


def test_polyploids_of_unknown_dosage_keep_the_alleles_listed(save, calls_of):
    text = "id,La,,,Lb,\nA,100,102,104,200,202\nB,100,,,200,\nC,0,0,0,202,204\n"
    assert calls_of(pv.read(save(text))) == [
        ["100/102/104", "200/202"],
        ["100", "200"],
        [None, "202/204"],
    ]


def test_homozygotes_written_once(save, check, said):
    rows = two_columns()
    for row in rows[1:]:
        row[2::2] = ["" if a == b else b for a, b in zip(row[1::2], row[2::2], strict=True)]
    check(collection := pv.read(save(rows)))
    assert "homozygotes" in said(collection, "calls with an allele left out")
    cells = [
        [row[0], *("/".join(dict.fromkeys(c.split("/"))) for c in row[1:])] for row in one_cell()
    ]
    check(pv.read(save(cells)))


def test_half_a_call_is_missing_unless_asked(save, calls_of):
    rows = two_columns()
    rows[1][1:3] = 150, 0
    assert calls_of(pv.read(save(rows)))[0][0] is None
    assert calls_of(pv.read(save(rows), partial_calls="keep"))[0][0] == "150/150"


def test_a_locus_without_any_call_is_kept(save, check):
    sizes = SIZES.copy()
    sizes[:, [0, -1]] = 0
    for rows in (two_columns(sizes=sizes), one_cell(sizes=sizes), two_columns("R", "NA", sizes)):
        check(pv.read(save(rows)), sizes)


def test_r_row_names(save, check):
    header, *body = one_cell(missing="NA")
    check(pv.read(save([header[1:], *body], separator=" ")))
    counted = [[f'"{n or ""}"', *(f'"{cell}"' for cell in row)] for n, row in enumerate(one_cell())]
    check(pv.read(save(counted)))


def test_workbook_with_several_sheets(tmp_path, check, said):
    book = openpyxl.Workbook()
    for row in (["Read me"], ["Made by", "the genebank"], ["Year", 2019]):
        book.active.append(row)
    sheet = book.create_sheet("SSR")
    sheet.append([None, "Coconut"])
    for row in two_columns():
        sheet.append([None, *(int(x) if str(x).isdigit() else x or None for x in row)])
    book.save(path := tmp_path / "markers.xlsx")
    check(collection := pv.read(path))
    assert said(collection, "sheet") == "SSR (not Sheet)"
    with pytest.raises(pv.InputError, match=r"no sheet 'X'. Choose from: Sheet, SSR"):
        pv.read(path, sheet="X")


def test_dataframes(check):
    header, *body = two_columns("underscore", np.nan)
    frame = pd.DataFrame(body, columns=header)
    check(pv.read(frame))
    check(pv.read(frame.set_index("ID").rename_axis(None)))
    assert list(pv.read(frame.drop(columns="ID")).loci) == LOCI


@pytest.mark.parametrize(
    "spell",
    [
        lambda a, b: a + b,
        lambda a, b: f"{b}:{a}".lower(),
        lambda a, b: f"{a}/{b}",
        lambda a, b: a if a == b else f"{a}/{b}",
        lambda a, b: a if a == b else {"AG": "R", "CT": "Y"}[a + b],
    ],
)
@pytest.mark.parametrize("missing", ["", "--", "NN", "?", "N", "00"])
@pytest.mark.parametrize("turned", [False, True])
def test_lettered_snps(save, calls_of, spell, missing, turned):
    rng = np.random.default_rng(1)
    bases = [("AG", "CT")[n % 3 == 0] for n in range(25)]
    calls = [[sorted(rng.choice(list(pair), 2)) for pair in bases] for _ in IDS]
    rows = [["ID", *(f"PZ{n + 1}" for n in range(25))]]
    rows += [[one, *(spell(*call) for call in row)] for one, row in zip(IDS, calls, strict=True)]
    rows[2][3], truth = missing, [["/".join(call) for call in row] for row in calls]
    truth[1][2] = None
    collection = pv.read(save([list(c) for c in zip(*rows, strict=True)] if turned else rows))
    assert (collection.kind, list(collection.ids), calls_of(collection)) == ("snp", IDS, truth)


def test_a_h_b_codes_and_two_lettered_columns(save, calls_of):
    text = "line,m1,m2,m3\nP1,A,H,B\nP2,B,-,A\nP3,H,A,A\n"
    assert calls_of(pv.read(save(text)))[:2] == [["A/A", "A/B", "B/B"], ["B/B", None, "A/A"]]
    text = "line,sex,s1_1,s1_2,s2_1,s2_2\nP1,M,A,G,C,C\nP2,M,G,G,0,0\nP3,F,A,A,T,C\n"
    assert calls_of(pv.read(save(text)))[:2] == [["A/G", "C/C"], ["G/G", None]]


def test_vcf_style_calls_keep_allele_zero(save, calls_of):
    text = "sample,s1,s2\nP1,0/0,0/1\nP2,1/1,./.\nP3,0|1,0/0\n"
    assert calls_of(pv.read(save(text))) == [["0/0", "0/1"], ["1/1", None], ["0/1", "0/0"]]


@pytest.mark.parametrize("date", ["2024-01-02", "01-Feb", "02/01/2024", "Jan-02", "3. Mai"])
def test_calls_turned_into_dates(save, date):
    rows = [["id", "La", "Lb"], ["A", "1/2", "3/4"], ["B", date, "3/3"], ["C", "2/2", "4/4"]]
    with pytest.raises(pv.InputError, match=r"line 3: .* at La .* turned into a date"):
        pv.read(save(rows))


@pytest.mark.parametrize("dated", [[1], [2], [1, 2]])
def test_whole_loci_turned_into_dates(tmp_path, dated):
    book = openpyxl.Workbook()
    book.active.append(["id", "La", "Lb"])
    for n in range(1, 6):
        row = [f"P{n}", f"13/{13 + n}", f"14/{14 + n}"]
        book.active.append(
            [datetime.date(2024, n, 2) if c in dated else x for c, x in enumerate(row)]
        )
    book.save(tmp_path / "markers.xlsx")
    with pytest.raises(pv.InputError, match=r"row 2: .* turned into a date"):
        pv.read(tmp_path / "markers.xlsx")


@pytest.mark.parametrize("rows", [two_columns(), one_cell()])
@pytest.mark.parametrize("line", [2, 9, N + 1])
@pytest.mark.parametrize("column", [1, 3, -1])
def test_a_stray_word_is_named(save, rows, line, column):
    rows = [list(row) for row in rows]
    rows[line - 1][column] = "15O"
    with pytest.raises(pv.InputError, match=rf"markers.csv, line {line}: '15O' at .*\['15O'\]"):
        pv.read(save(rows))
    assert pv.read(save(rows), missing="15O").genotypes.n_loci == len(LOCI)


@pytest.mark.parametrize("rows", [two_columns(), two_columns("R"), one_cell(missing="0")])
@pytest.mark.parametrize("line", [2, 9, N + 1])
@pytest.mark.parametrize("change", [lambda r: r[:-1], lambda r: r[:3], lambda r: [*r[:2], *r[1:]]])
def test_ragged_rows(save, rows, line, change):
    rows = [change(row) if n == line else row for n, row in enumerate(rows, 1)]
    with pytest.raises(pv.InputError, match=f"markers.csv, line {line}: this row has"):
        pv.read(save(rows))


@pytest.mark.parametrize("rows", [two_columns(), one_cell()])
def test_a_cut_inside_the_last_cell(save, rows):
    text = save(rows[:-1]).read_text()
    with pytest.raises(pv.InputError, match=f"line {N}: .* cut short"):
        pv.read(save(text[:-2]))


@pytest.mark.parametrize(
    ("text", "message", "keywords", "n_loci"),
    [
        (
            "id,c3,c5,c7,c9\nA,1,12,3,12\nB,12,3,1,3\nC,3,1,12,1\nD,12,12,3,3\n",
            "4 loci with one allele each, or 2 loci with two",
            {"columns_per_locus": 2},
            2,
        ),
        (
            "id,m1,m2,m3\nA,101,203,102\nB,102,303,202\nC,202,101,304\n",
            "101 could be one allele, or the alleles 1 and 1",
            {"allele_digits": 2, "columns_per_locus": 1},
            3,
        ),
        (
            "id,Vigour,m1,m2\nA,140,150/152,200\nB,155,150,200/204\nC,170,152,204/206\n",
            "'Vigour' could be a locus or a label",
            {"label_columns": ["Vigour"]},
            2,
        ),
        (
            "id,m1,m2\nA,0/1,2/3\nB,0/2,0/3\nC,1/2,0/0\n",
            "could be an allele or a missing one",
            {"missing": []},
            2,
        ),
        (
            "id,m1,m2\nA,150/152,9/9\nB,150/150,200/204\n",
            "9 at m2 is far below its other alleles",
            {"missing": [9]},
            2,
        ),
        (
            "id,m1_1,m1_2,m2_1,m2_2,m3_1\nA,150,152,200,200,99\nB,150,150,200,204,97\n",
            "'m3_1' stands alone",
            {"last_locus": "m2_1"},
            2,
        ),
    ],
)
def test_two_readings_stop_and_a_keyword_settles_them(save, text, message, keywords, n_loci):
    with pytest.raises(pv.InputError, match=message):
        pv.read(save(text), **{k: v for k, v in keywords.items() if v == 1})
    assert pv.read(save(text), **keywords).genotypes.n_loci == n_loci


def test_raw_fragment_sizes_are_refused(save):
    rng = np.random.default_rng(0)
    for digits in (1, 2):
        sizes = np.round(SIZES + rng.random(SIZES.shape) * (SIZES > 0), digits)
        with pytest.raises(pv.InputError, match="raw fragment sizes"):
            pv.read(save(two_columns(sizes=sizes)))


def test_a_table_of_traits_is_not_genotypes(save):
    rows = [
        ["ID", "Vigour", "TKW", "DTF"],
        *([x, 100 + i, 300 + i % 7, 60 + i % 9] for i, x in enumerate(IDS)),
    ]
    with pytest.raises(pv.InputError, match="If these are not genotypes"):
        pv.read(save(rows))


def test_keywords_override(save, check):
    rows = with_labels(two_columns(), ["DTF"], 1)
    rows = [["Notes", "of 2019", *[""] * 12], *rows]
    path = save(rows, separator="|")
    check(pv.read(path, separator="|", header_row=2, id_column=1, first_locus="RM21"))
    some = pv.read(path, separator="|", first_locus="rm44", last_locus="phi072")
    assert list(some.loci) == LOCI[1:4]
    with pytest.raises(pv.InputError, match="n_loci=7 was given, but there are 6"):
        pv.read(path, separator="|", n_loci=7)
    with pytest.raises(pv.InputError, match="id_column='Name' names no column"):
        pv.read(path, separator="|", id_column="Name")


def test_long_tables(save, check):
    rows = [["Sample File", "Sample Name", "Marker", "Dye", "Allele 1", "Allele 2", "Height 1"]]
    for one, calls in zip(IDS, SIZES, strict=True):
        for name, (a, b) in zip(LOCI, calls, strict=True):
            rows.append([f"{one}.fsa", one, name, "B", a or "", b if a != b else "", 5000])
    check(pv.read(save(rows, separator="\t")))
    rows.append([*rows[1][:4], 101, 103, 5000])
    with pytest.raises(pv.InputError, match=f"different calls at RM21 on lines 2 and {len(rows)}"):
        pv.read(save(rows))


def test_illumina_final_report(save, calls_of):
    text = "[Header]\nNum SNPs\t2\n[Data]\nSNP Name\tSample ID\tAllele1 - Top\tAllele2 - Top\t"
    text += "Allele1 - AB\tAllele2 - AB\tGC Score\n"
    text += "s1\tP1\tA\tG\tA\tB\t0.9\ns2\tP1\t-\t-\t-\t-\t0\n"
    text += "s1\tP2\tG\tG\tB\tB\t0.8\ns2\tP2\tC\tC\tB\tB\t0.9\n"
    assert calls_of(pv.read(save(text))) == [["A/G", None], ["G/G", "C/C"]]


@pytest.mark.parametrize(
    ("text", "ids", "loci"),
    [
        ("id,Cross,La,Lb|A,12/13,151/153,88/88|B,12/14,151/151,88/92", "A B", "La Lb"),
        ("Cepa,La,Lb|12/3,151/153,88/88|12/4,151/151,88/92", "12/3 12/4", "La Lb"),
        ("id,La,Lb|LG,151/153,88/88|Sum,151/151,88/92", "LG Sum", "La Lb"),
        ("id,Tree A,Lb,Alt|A,151/153,70/72,88/88|B,151/151,70/70,88/92", "A B", "Tree A Lb Alt"),
        ("id,Pop3,,K,,Lb,|A,151,153,100,102,88,88|B,151,151,100,100,88,92", "A B", "Pop3 K Lb"),
        ("id,La,,Plot,,Lb,|A,151,153,1,2,88,88|B,151,151,1,3,88,92", "A B", "La Lb"),
        ("id,X,Y,La,,Lb,|A,120,130,151,153,88,88|B,125,131,151,151,88,92", "A B", "La Lb"),
        ("id,La,,,Lb,,|A,151,153,,88,88,|B,151,151,,88,92,", "A B", "La Lb"),
        ("id,Haplo,pop,s1,s2|AA,A,AT,AA,CT|AC,B,CA,AG,TT|AG,A,AT,GG,CC", "AA AC AG", "s1 s2"),
        ("id,s1,s2,s3|chr,1,1,2|pos,100,200,50|A,0,1,2|B,2,1,0", "A B", "s1 s2 s3"),
        ("sep=;|id;La;Lb|A;151,153;88,88|B;151,151;0,0", "A B", "La Lb"),
    ],
)
def test_labels_like_loci_and_loci_like_labels(save, text, ids, loci):
    collection = pv.read(save(text.replace("|", "\n") + "\n"))
    assert (" ".join(collection.ids), " ".join(collection.loci)) == (ids, loci)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,La,,Lb,,Lc,|A,88,88,100,102,151.23,153.11|B,88,92,100,100,151.31,151.28", "raw"),
        ("id,La,Lb|A,88/88,1510/1530|B,88/92,1510/1510", "'1510/1530' at Lb"),
        ("id,La,,Lb,|A,88,88,1510,1530|B,88,92,1510,1510", "could be one allele"),
        ("id,La,Lb|A,151,153,88,88|B,151,151,88,92", "the header has 3 cells"),
        ("id,site,Resistant|A,Lima,0|B,Ica,1", "If this is a passport table"),
        ("id,b1,b2|A,1,|B,,1|C,1,1", "Write 0 where a band is absent"),
        ("id,m1,m2|P1,A,H|P2,B,C|P3,D,A", r"missing=\['C', 'D'\]"),
    ],
)
def test_no_locus_or_sample_is_lost_in_silence(save, text, message):
    with pytest.raises(pv.InputError, match=message):
        pv.read(save(text.replace("|", "\n") + "\n"))
