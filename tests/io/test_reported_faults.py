"""Faults that users have reported against other tools, each with its right value."""

from fractions import Fraction

import numpy as np
import pytest

import popviz as pv

# The alleles seen at each locus, the missing calls, and 1 - PSA for each pair in order.
RIGHT = {
    "r01_missing_codes.csv": ([3, 2, 2], 6, "1/2 1/2 3/4 1/2 - 3/4 - - 1 -"),
    "r02_numeric_ids.csv": ([3, 2], 1, "1/2 1 1/2 1/2 1/2 1/2"),
    "r05_blank_title_crlf.gen": ([3, 2], 1, "1/2 1 3/4 1 3/4 1/2"),
    "r06_two_digit.gen": ([3, 2], 1, "1/2 1/2 1"),
    "r06_three_digit.gen": ([3, 2], 1, "1/2 1/2 1"),
    "r06_mixed_width.gen": ([3, 2], 1, "1/2 1/2 1"),
    "r07_two_row.str": ([3, 2, 2], 1, "1/2 2/3 3/4"),
    "r07_one_row.str": ([3, 2, 2], 1, "1/2 2/3 3/4"),
    "r08_dots.csv": ([2, 3, 2], 0, "1/2 2/3 5/6"),
    "r09_mixed_ploidy.vcf": ([2, 2, 2, 2], 2, "1/12 7/12 1/2"),
    "r10_multiallelic.vcf": ([2, 2, 3], 1, "1/2 1/2 1/2"),
    "r13_no_shared_locus.csv": ([3, 2, 2, 2], 4, "- 0 3/4 1/2 3/4 3/4"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_alleles_missing_calls_and_distances(reports, name):
    alleles, n_missing, distances = RIGHT[name]
    collection = pv.read(reports / name)
    assert [len(np.unique(locus[locus >= 0])) for locus in collection.genotypes.calls()] == alleles
    assert (~collection.genotypes.typed()).sum() == n_missing
    right = [np.nan if text == "-" else float(Fraction(text)) for text in distances.split()]
    np.testing.assert_allclose(pv.distance(collection).condensed, right, atol=1e-6)


def test_alleles_with_zeros_and_dots_keep_their_names(reports):
    assert {"100", "200", "210", "309"} <= set(pv.read(reports / "r01_missing_codes.csv").alleles)
    dotted = pv.read(reports / "r08_dots.csv")
    assert list(dotted.loci) == ["ssr.2", "ssr.2.1", "3-b"]
    assert list(dotted.alleles[:2]) == ["14", "14.2"]


def test_number_like_ids_stay_text(reports):
    collection = pv.read(reports / "r02_numeric_ids.csv", passport=reports / "r02_passport.csv")
    origins = {"007": "GEO", "7": "ETH", "1E5": "NPL", "100000": "PER"}
    assert list(collection.passport["ORIGCTY"].items()) == list(origins.items())


def test_the_join_is_by_id(reports):
    collection = pv.read(reports / "r03_join.csv", passport=reports / "r03_passport.csv")
    assert collection.passport["ORIGCTY"].fillna("").tolist() == ["GEO", "ETH", "NPL", ""]
    assert (collection.report.unmatched, collection.report.without_genotype) == (("G4",), ("G9",))


def test_repeated_ids_are_named_with_their_lines(reports, said):
    replicated = pv.read(reports / "r04_duplicate_ids.csv")
    assert {"G1", "G1_2"} <= set(replicated.ids)
    assert "G1 on lines 2 and 4" in said(replicated, "repeated ids")
    with pytest.raises(pv.InputError, match=r"r04_passport_duplicate.csv.* G2 on lines 3 and 5"):
        pv.read(reports / "r03_join.csv", passport=reports / "r04_passport_duplicate.csv")


def test_genepop_with_a_blank_title(reports):
    collection = pv.read(reports / "r05_blank_title_crlf.gen")
    assert (list(collection.ids), list(collection.loci)) == (list("ABCD"), ["La", "Lb"])
    assert collection.passport["population"].tolist() == ["1", "1", "2", "2"]


@pytest.mark.parametrize("width", ["two_digit", "three_digit", "mixed_width"])
def test_genepop_allele_widths(reports, calls_of, width):
    assert calls_of(pv.read(reports / f"r06_{width}.gen"))[0] == ["11/13", "8/8"]


@pytest.mark.parametrize("name", ["r07_one_row.str", "r07_two_row.str"])
def test_structure_label_columns(reports, name):
    assert pv.read(reports / name).passport["population"].tolist() == ["1", "1", "2"]
    with pytest.raises(pv.InputError, match="n_loci=7 was given, but the header names 3"):
        pv.read(reports / name, n_loci=7)


def test_mixed_ploidy(reports):
    calls = pv.read(reports / "r09_mixed_ploidy.vcf").genotypes.calls()
    assert (calls >= 0).sum(axis=2).T.tolist() == [[2, 2, 2, 2], [4, 4, 0, 4], [0, 4, 4, 4]]
