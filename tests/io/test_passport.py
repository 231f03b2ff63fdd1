import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.collection.matching import match_ids
from popviz.readers.passport.angles import degrees
from popviz.readers.passport.countries import _known, countries


def joined(ids, passport, **keywords):
    markers = pd.DataFrame({"id": ids, "L1": "151/153"})
    return pv.read(markers, passport=passport, **keywords)


def test_mcpd_workbook(formats):
    path = formats / "passport/example-germplasm-mcpd.xlsx"
    collection = joined(["CACTUAR-2002", "cactuar 2003", "X"], path)
    sydney, oran, _ = (row for _, row in collection.passport.iterrows())
    assert sydney[["country", "latitude", "SAMPSTAT"]].tolist() == ["Australia", -33.861481, "410"]
    assert oran[["region", "status"]].tolist() == [
        "Northern Africa",
        "breeding or research material",
    ]
    assert collection.report.loosely_matched == (("cactuar 2003", "CACTUAR-2003"),)
    assert (collection.report.unmatched, len(collection.report.without_genotype)) == (("X",), 2008)


@pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")
def test_mcpd_angles_agree_with_the_decimal_columns(formats):
    table = pd.read_excel(
        formats / "passport/example-germplasm-mcpd.xlsx", "DATA", engine="openpyxl"
    )
    for name in ("LATITUDE", "LONGITUDE"):
        both = table[[name, f"DEC{name}"]].dropna()
        assert len(both) == 8
        np.testing.assert_allclose(both[name].map(degrees), both[f"DEC{name}"], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "one", "latitude", "n_rows"),
    [
        ("accessions_2019_09_04.xlsx", "BGE050162", 39.6275, 38),
        ("accessions.csv", "CIAM81001", 42.935833, 6),
        ("maizteocintle_SNP50k_meta_extended.txt", "68", 19.290833, 165),
    ],
)
def test_real_passports(formats, name, one, latitude, n_rows):
    keywords = {"passport_id_column": "NSiembra"} if one == "68" else {}
    collection = joined([one], formats / "passport" / name, **keywords)
    assert collection.passport["latitude"][one] == pytest.approx(latitude)
    assert len(collection.report.without_genotype) == n_rows - 1


def test_amounts_are_numbers_and_codes_are_text(save):
    text = "id;height;year;plot no;cluster;zip;seeds;elevation;rain\n"
    text += "A;1,5;2001;12;1;0123;1,200;1.200;NA\nB;n/a;1999;13;2;4567;800;950;-3e-1\n"
    passport = joined(["A", "B"], save(text)).passport
    assert passport.loc["A"].tolist()[:-1] == [1.5, 2001, "12", "1", "0123", "1,200", 1200]
    assert passport["rain"]["B"] == -0.3


@pytest.mark.parametrize("text", ["5,795,898.5", "5.795.898,5", "5 795 898,5", "5795898.5"])
def test_thousands(save, text):
    assert joined(["A"], save(f"id;northing\nA;{text}\n")).passport["northing"]["A"] == 5795898.5


def test_na_is_namibia_only_among_two_letter_codes(save):
    assert (
        joined(["A", "B"], save("id,country\nA,NA\nB,ZA\n")).passport["region"]["A"]
        == "Southern Africa"
    )
    assert pd.isna(joined(["A", "B"], save("id,country\nA,NA\nB,ZAF\n")).passport["region"]["A"])
    assert joined(["NA", "B"], save("id,x\nNA,a\nB,b\n")).passport["x"].tolist() == ["a", "b"]


def test_the_users_own_region_stands(save):
    passport = joined(["A"], save("id,Origin,region\nA,Perú,Andes\n")).passport
    assert passport.loc["A"].tolist() == ["Perú", "Andes", "Peru", "South America"]
    assert "region" not in joined(["A", "B"], save("id,origin\nA,Farm 1\nB,Market\n")).passport


def test_countries():
    names = [
        "GBR",
        "UK",
        "España",
        "Viet Nam",
        "côte d'ivoire",
        "ROM",
        "USSR",
        "Korea",
        None,
        "n/a",
    ]
    found = countries(names)
    assert " ".join(found["iso3"].fillna("-")) == "GBR GBR ESP VNM CIV ROU SUN - - -"
    assert found.iloc[0].tolist() == ["GBR", "United Kingdom", "Northern Europe"]


def test_every_country_is_known_by_its_own_name():
    codes = list(_known())
    assert len(codes) > 245
    assert countries(countries(codes)["name"])["iso3"].tolist() == codes


@pytest.mark.parametrize(
    ("text", "angle"),
    [
        ("103000S", -10.5),
        ("10----N", 10),
        ("12° 30\u2032 36\u2033 W", -12.51),
        ("S 12.5", -12.5),
        ("12.5E", 12.5),
        ("-0 30 00", -0.5),
        ("109900N", np.nan),
        ("north", np.nan),
    ],
)
def test_degrees(text, angle):
    assert degrees(text) == pytest.approx(angle, nan_ok=True)


def test_impossible_coordinates_are_left_blank_and_reported(save, said):
    collection = joined(["A", "B"], save("id,latitude,longitude\nA,120,10\nB,-5.5,0763000W\n"))
    assert collection.passport["longitude"].tolist() == [10, -76.5]
    assert collection.passport["latitude"].isna().tolist() == [True, False]
    assert said(collection, "passport latitude that is not degrees") == "1 left blank: A"


@pytest.mark.parametrize(
    ("ids", "others", "pairs"),
    [
        (["mo-17"], ["MO 17"], {"mo-17": "MO 17"}),
        (["BS0_001"], ["BS0001"], {"BS0_001": "BS0001"}),
        (["TZ1-12", "L10.5", "X1_01"], ["TZ112", "L105", "X101"], {}),
        (["TZ1-12", "tz 7"], ["tz1_12", "TZ7"], {"TZ1-12": "tz1_12", "tz 7": "TZ7"}),
        (["a1"], ["A1", "A-1"], {}),
        (["a1", "A-1"], ["A1"], {}),
        (["A1", "a1"], ["A1"], {"A1": "A1"}),
        (["7", "1.5", "P1-12", "--"], ["007", "15", "P11-2", "?"], {}),
    ],
)
def test_loose_matches_must_be_unambiguous(ids, others, pairs):
    assert match_ids(ids, others) == pairs


def test_the_id_column_is_found_by_its_content(save):
    path = save("Collection of 2019\n\nno,ACCENUMB,Lab code,x\n1,G-1,B,b\n2,G-2,A,a\n")
    assert joined(["A", "B"], path).passport["x"].tolist() == ["a", "b"]
    assert joined(["A", "B"], save("B,b\nA,a\n")).passport["column 2"].tolist() == ["a", "b"]


def test_numeric_ids_never_join_by_row_number(save):
    for first in ("", "No."):
        path = save(f"{first},Accession,x\n1,3,c\n2,1,a\n3,9,z\n")
        assert joined(["1", "2", "3"], path).passport["x"].fillna("").tolist() == ["a", "", "c"]
    with pytest.raises(pv.InputError, match=r"the sample ids \(1, 2\) are not in"):
        joined(["1", "2"], pd.DataFrame({"x": ["a", "b", "c"]}))


def test_two_id_columns_that_disagree_stop(save):
    path = save("sample,accession,x\n1,2,a\n2,1,b\n")
    with pytest.raises(
        pv.InputError, match="passport_id_column='sample' or passport_id_column='acc"
    ):
        joined(["1", "2"], path)
    assert joined(["1", "2"], path, passport_id_column="accession").passport["x"].tolist() == [
        "b",
        "a",
    ]


def test_no_match_points_to_a_marker_column_that_does(save):
    markers = save("ID,NAME,La\n1,Alba,1/2\n2,Bora,1/1\n")
    passport = pd.DataFrame({"x": [1, 2]}, ["Bora", "Alba"]).add(10)
    with pytest.raises(pv.InputError, match="pass id_column='NAME'"):
        pv.read(markers, passport)
    assert pv.read(markers, passport, id_column="NAME").passport["x"].tolist() == [12, 11]


def test_harmless_repeats_are_listed(save, said):
    collection = joined(["A"], save("id,x\nA,a\nA,a\nZ,y\nZ,z\n"))
    assert said(collection, "passport repeated ids").startswith("A, Z")


def test_frames_keep_their_types_and_the_marker_files_labels(save):
    passport = pd.DataFrame(
        {"population": pd.Categorical(["y", "x"]), "cluster": [2, 1], "ok": [True, False]}, [8, 7]
    )
    table = pv.read(save("id,pop,La\n7,p,1/2\n8,q,1/1\n"), passport).passport
    assert table.loc["7"].tolist() == ["p", "x", 1, False]
    assert list(table) == ["population (marker file)", "population", "cluster", "ok"]


def test_ragged_passport(save):
    with pytest.raises(pv.InputError, match="line 3: this row has 4 cells where 3"):
        joined(["A", "B"], save("id,site,country\nA,Lima,PER\nB,Cusco, Sur,PER\nC,Ica,PER\n"))


def test_replicates_share_the_row_of_their_accession():
    calls = pd.DataFrame({"id": ["B73", "Mo17", "B73"], "RM1": ["151/153", "151/151", "151/153"]})
    origins = pd.DataFrame({"ACCENUMB": ["Mo17", "B73", "B73_2"], "ORIGCTY": ["MEX", "USA", "PER"]})
    collection = pv.read(calls, passport=origins)
    assert collection.passport["ORIGCTY"].to_dict() == {"B73": "USA", "Mo17": "MEX", "B73_2": "USA"}
    assert (collection.report.unmatched, collection.report.without_genotype) == ((), ("B73_2",))
