import openpyxl
import pandas as pd
import pytest

import popviz as pv
from popviz.io import write
from popviz.runtime.atomic import atomic_path

ALL = ["out.str", "out.gen", "out.csv", "out.xlsx", "out.bed"]
CASES = {
    "ssr_table/tiger.csv": ALL[:4],
    "ssr_table/diploid_genotypic_data.csv": ALL[:3],
    "fstat/diploid.dat": ALL[:4],
    "vcf/demo_SNP.vcf": [*ALL[:3], "out.bed"],
    "hapmap/mvp.hmp.txt": ALL,
    "plink/plink_sim_10s_100v_10pmiss.bed": ALL,
    "dosage/pine_snps_100_500.csv": [*ALL[:3], "out.bed"],
    "hapmap/tetraploid_hmp.txt": ["out.str", "out.csv"],
    "polyploid_ssr/GeneMapperExample.txt": ["out.str", "out.csv"],
    "genalex/rootrot2.csv": ["out.str", "out.csv"],
    "dominant/AFLP.txt": ["out.str", "out.csv", "out.xlsx"],
}


@pytest.mark.parametrize(("source", "name"), [(s, name) for s in CASES for name in CASES[s]])
def test_reads_back_equal(formats, tmp_path, calls_of, same_distances, source, name):
    original = pv.read(formats / source)
    back = pv.read(write(original, tmp_path / name)).subset(original.ids)
    same_distances(original, back)
    assert back.kind == original.kind and back.loci.equals(original.loci)
    assert (back.genotypes.typed() == original.genotypes.typed()).all()
    if original.kind != "snp" or (name == "out.bed" and "dosage" not in source):
        assert calls_of(back) == calls_of(original)
    if "population" in original.passport:
        assert back.passport["population"].equals(original.passport["population"])
    if name == "out.bed" and len(original.locus_table.columns):
        assert back.locus_table.equals(original.locus_table)


@pytest.fixture
def awkward():
    ids = ["=1+1", "007", "<script>", "@a(b):c", "1E5", "'t-Zandt", "Pop"]
    collection = pv.Collection.from_dosages(
        [[n % 3, 1] for n in range(7)], ids, loci=["-x1", "=y2"]
    )
    return collection.with_passport(pd.DataFrame({"site": ["=A1", "b"] * 3 + ["b"]}, ids))


@pytest.mark.parametrize("name", ALL)
def test_ids_stay_text_and_populations_stay_together(awkward, tmp_path, same_distances, name):
    back = pv.read(write(awkward, tmp_path / name, population="site"))
    same_distances(awkward, back)
    assert back.loci.equals(awkward.loci)
    names = {"=A1": "1", "b": "2"} if name == "out.str" else {}
    assert (
        back.passport["population"].to_dict() == awkward.passport["site"].replace(names).to_dict()
    )


def test_no_cell_is_a_formula(awkward, tmp_path):
    sheet = openpyxl.load_workbook(write(awkward, tmp_path / "out.xlsx", population="site")).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert "\n'=1+1,'=A1," in write(awkward, tmp_path / "out.csv", population="site").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("name", ["out.str", "out.gen", "out.bed"])
def test_names_that_would_break_the_format(tmp_path, name):
    collection = pv.Collection.from_dosages([[0, 1], [2, 1]], ["Mo 17, a", "B73"])
    with pytest.raises(pv.InputError, match=r"'Mo 17, a'.*underscores=True"):
        write(collection, tmp_path / name)
    assert not list(tmp_path.iterdir())
    assert pv.read(write(collection, tmp_path / name, underscores=True)).ids[0] == "Mo_17__a"


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("ssr_table/tiger.csv", "out.bed", "more than two alleles"),
        ("hapmap/tetraploid_hmp.txt", "out.bed", "not diploid"),
        ("hapmap/tetraploid_hmp.txt", "out.gen", "polyploid"),
        ("dominant/AFLP.txt", "out.gen", "dominant"),
        ("dominant/AFLP.txt", "out.bed", "dominant"),
        ("vcf/sample.vcf.gz", "out.str", "haploid calls among diploid"),
        ("vcf/sample.vcf.gz", "out.gen", "haploid and diploid calls at one locus"),
        ("ssr_table/tiger.csv", "out.doc", "Choose from"),
    ],
)
def test_what_a_format_cannot_hold(formats, tmp_path, source, name, message):
    (tmp_path / name).write_text("earlier work")
    with pytest.raises(pv.InputError, match=message):
        write(pv.read(formats / source), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier work"]


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]
    with pytest.raises(pv.InputError, match="no folder"), atomic_path(tmp_path / "a/b.txt"):
        pass
