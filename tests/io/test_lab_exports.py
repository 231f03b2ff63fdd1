"""Files as labs and other programs write them, each with its right value."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import popviz as pv

FAULTS = Path(__file__).parent / "faults"
# Each sample's calls; a dot is a missing call.
RIGHT = {
    "plink_recode_AD.raw": "0/0 1/1 1/1, 0/1 0/0 0/1, 1/1 0/1 0/0, 0/0 0/0 0/0, 0/1 0/0 0/1",
    "plink_recode_01.ped": "1/1 0/0 0/0, 0/1 1/1 0/1, 0/0 0/1 1/1, 1/1 1/1 1/1, 0/1 1/1 0/1",
    "plink_bim_negative.bed": "A/A G/G, A/G G/T, G/G T/T",
    "plink_negative_bp.ped": "A/A G/G, A/G G/T, G/G T/T",
    "plink_fam_extra_phenotypes.bed": "A/A C/C G/G, A/G T/T G/T, G/G C/T T/T",
    "vcf_gatk_dp0.vcf": "A/A A/A, A/G G/G, G/G G/G",
    "vcf_one_record_without_gt.vcf": "A/A ., A/G ., G/G .",
    "hapmap_Z_rare.hmp.txt": "A/A C/C, G/G T/T, A/G C/C, . .",
    "dart_onerow_twosnps_same_clone.csv": "A/A C/C, G/G T/T, G/G C/C, A/A T/T",
    "dart_replicate_sample.csv": "A/A C/T, G/G T/T, A/G C/C, A/A C/T",
    "dartag_dose.csv": "0/0 1/1 0/0, 0/1 1/1 1/1, 1/1 0/0 1/1, 1/1 0/0 0/1",
    "dartag_dose_4x.csv": "0/0/0/0 0/0/1/1, 0/0/0/1 1/1/1/1, 0/1/1/1 0/0/0/0, 1/1/1/1 0/1/1/1",
    "lgc_header_late.csv": "A/A C/C, A/G T/T, G/G C/T, . C/C",
    "kasp_deletion.csv": "TA/TA C/C -/C, -/TA T/T -/-, -/- C/T C/C, -/- C/C .",
    "fluidigm_two_blocks.csv": "A/A C/T G/G, A/G . T/T, G/G C/C G/T, A/A T/T T/T",
    "fluidigm_xy.csv": "X/X X/Y Y/Y, X/Y . X/X, Y/Y X/X X/Y, X/X Y/Y X/X",
    "axiom_annotations.txt": ". B/B B/B, A/B B/B A/A, A/A A/B A/B",
}
ROUNDS = 25
KASP = "MasterPlate,MasterWell,Call,SNPID,SubjectID\n"
DOSES = "*,*,*,a,b\nMarkerID,AvgCountRef,AvgCountSnp,91,92\n"


@pytest.fixture
def shown(calls_of):
    return lambda read: ", ".join(" ".join(c or "." for c in row) for row in calls_of(read))


@pytest.mark.parametrize("name", RIGHT)
def test_the_calls(shown, name):
    assert shown(pv.read(FAULTS / name)) == RIGHT[name]


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("hapmap_tassel_annotated.hmp.txt", (32, 4)),
        ("axiom_two_codings.txt", (4, 12)),
        ("markers_level1.csv.bz2", (6, 2)),
    ],
)
def test_the_sizes(name, size):
    collection = pv.read(FAULTS / name)
    assert (len(collection), len(collection.loci)) == size
    assert collection.genotypes.typed().all()


@pytest.mark.parametrize("suffix", ["geno", "ind", "snp"])
def test_eigenstrat_is_named(suffix):
    with pytest.raises(pv.InputError, match="EIGENSTRAT"):
        pv.read(FAULTS / f"eigenstrat.{suffix}")


@pytest.mark.parametrize("name", ["structure_printqhat_q", "structure_linkage_individual_r_f"])
def test_structure_results(name):
    q = pv.read_ancestry(FAULTS / name)[2].q
    assert list(q.index) == ["a", "b", "c"]
    np.testing.assert_allclose(
        q.iloc[:, np.argsort(-q.iloc[0].to_numpy())], [[0.9, 0.1], [0.2, 0.8], [0.5, 0.5]]
    )


@pytest.mark.parametrize("labels", [("a 0", "b 0", "c 0"), ("1", "1", "2"), ("7 1", "8 1", "9 1")])
def test_a_population_is_not_a_share(save, labels):
    rows = zip(labels, ("0.9 0.1", "0.2 0.8", "0.5 0.5"), strict=True)
    assert pv.read_ancestry(save(list(rows), "run_q", " "))[2].q.shape == (3, 2)


def test_real_exports(data, said):
    folder = data.parent / "faults"
    kasp, doses = pv.read(folder / "real_kasp.csv"), pv.read(folder / "real_dartag.csv")
    assert (len(kasp), len(kasp.loci)) == (188, 4)
    assert (~kasp.genotypes.typed()).sum() == 172
    assert said(kasp, "controls left out") == "BLANK_d1, BLANK_d2"
    calls = doses.genotypes.calls()
    assert calls.shape == (500, 150, 2)
    assert (calls[:, :, 0] != calls[:, :, 1]).mean() == pytest.approx(0.235, abs=5e-4)
    sizes = pv.read(folder / "real_genemapper.txt")
    assert (len(sizes), list(sizes.loci)) == (20, ["RhCBA15"])


def test_calls_without_reads_and_records_without_calls_are_reported(said, shown, tmp_path):
    from cyvcf2 import VCF, Writer

    for name, topic in (
        ("vcf_gatk_dp0.vcf", "0/0 calls with no reads"),
        ("vcf_one_record_without_gt.vcf", "records without GT"),
    ):
        records = VCF(str(FAULTS / name))
        writer = Writer(str(tmp_path / "copy.bcf"), records, "wb")
        for record in records:
            writer.write_record(record)
        writer.close()
        for collection in (pv.read(FAULTS / name), pv.read(tmp_path / "copy.bcf")):
            assert said(collection, topic).startswith("1,")
            assert shown(collection) == RIGHT[name]


def test_replicates_are_kept_by_their_wells(save, shown):
    rows = "M,A1,A:A,q,k\nM,B1,A:G,q,k\nM,C1,G:G,q,j\nM,B1,T:T,r,k\nM,A1,C:C,r,k\nM,C1,C:T,r,j\n"
    collection = pv.read(save(KASP + rows))
    assert list(collection.ids) == ["k", "k_2", "j"]
    assert shown(collection) == "A/A C/C, A/G T/T, G/G C/T"
    assert list(pv.read(FAULTS / "dart_replicate_sample.csv").ids) == ["a", "b", "c", "a_2"]


def test_exports_in_workbooks_and_frames(shown, tmp_path):
    for name in ("kasp_deletion.csv", "fluidigm_xy.csv", "lgc_header_late.csv"):
        frame = pd.read_csv(FAULTS / name, header=None, dtype=str)
        frame.to_excel(tmp_path / "lab.xlsx", header=False, index=False)
        assert shown(pv.read(tmp_path / "lab.xlsx")) == RIGHT[name]
    for name in ("kasp_deletion.csv", "fluidigm_xy.csv"):
        assert shown(pv.read(pd.read_csv(FAULTS / name))) == RIGHT[name]


def test_a_deletion_can_be_called_missing(shown):
    collection = pv.read(FAULTS / "kasp_deletion.csv", missing="-")
    assert shown(collection) == "TA/TA C/C ., . T/T ., . C/T C/C, . C/C ."


def test_a_well_that_is_read_twice(save, shown, said):
    rows = "M,A1,A:G,q,k\nM,A1,G:A,q,k\nM,A1,C:C,r,k\nM,A1,?,r,k\nM,A1,C:C,s,k\nM,A1,C:T,s,k\n"
    collection = pv.read(save(KASP + rows))
    assert shown(collection) == "A/G C/C ."
    assert "line" in said(collection, "repeats that disagree")


def test_dartag_samples_have_the_names_that_the_passport_knows(save):
    path = save(DOSES + "m,3,4,1,2\n")
    assert pv.read(path).passport["DArT target"].astype(str).to_dict() == {"a": "91", "b": "92"}
    assert list(pv.read(path, pd.DataFrame({"id": ["91", "92"], "x": "y"})).ids) == ["91", "92"]


def test_plink_text_filesets(save, shown):
    save("f a 0 0 0 -9\nf b 0 0 0 -9\n", "set.tfam")
    assert shown(pv.read(save("1 s 0 5 A G 0 0\n1 t 0 -1 C C C C\n", "set.tped"))) == "A/G, ."
    save("1 s 0 5\n1 t 0 6\n", "set.map")
    for code in "9N":
        path = save(f"f a 0 0 0 -9 0 0 1 1\nf b 0 0 0 -9 {code} {code} 0 0\n", "set.ped")
        assert shown(pv.read(path)) == "0/0 1/1, . 0/0"


@pytest.mark.parametrize(
    ("name", "text", "advice", "right"),
    [
        ("a.ped", "f a 0 0 0 -9 0 1\nf b 0 0 0 -9 5 5\n", {"missing": ["5"]}, "0/1, ."),
        ("a.csv", DOSES + "m,3,4,1,x\n", {"missing": ["x"]}, "0/1, ."),
        (
            "a.csv",
            "probeset_id,a,b\nAX-1,AB,x\nAX-2,AA,BB\nAX-3,AA,BB\n",
            {"missing": ["x"]},
            "A/B A/A A/A, . B/B B/B",
        ),
        (
            "a.csv",
            "probeset_id,a,b\nAX-1,0,4\nAX-2,1,2\n",
            {"ploidy": 4},
            "0/0/0/0 0/0/0/1, 1/1/1/1 0/0/1/1",
        ),
        ("a.csv", KASP + "M,A1,A:G,q,k\nM,A2,redo,q,j\n", {"missing": ["redo"]}, "A/G, ."),
        (
            "a.txt",
            "rs#,alleles,chrom,pos,strand,assembly#,center,protLSID,assayLSID,panelLSID,QCcode,a,b\n"
            "s1,A/G,1,5,+,NA,NA,NA,NA,NA,NA,0,2\ns2,A/G,1,9,+,NA,NA,NA,NA,NA,NA,1,0\n",
            {"format": "dosage"},
            "0/0 0/1, 1/1 0/0",
        ),
    ],
)
def test_the_advice_gives_the_right_reading(save, shown, name, text, advice, right):
    save("1 s 0 5\n", "a.map")
    with pytest.raises(pv.InputError) as refusal:
        pv.read(path := save(text, name))
    ((keyword, value),) = advice.items()
    assert f"{keyword}={value!r}" in str(refusal.value).replace("'?', ", "")
    assert shown(pv.read(path, **advice)) == right


@pytest.mark.parametrize("seed", range(6))
def test_random_assays_read_back_from_every_export(save, calls_of, seed):
    rng = np.random.default_rng(seed)
    pairs = [rng.choice(["A", "C", "G", "T", "-", "TA"], 2, replace=False) for _ in range(7)]
    ids, loci = [f"k{n}" for n in range(9)], [f"q{n}" for n in range(7)]
    right = [
        ["/".join(sorted(rng.choice(pair, 2))) if rng.random() > 0.1 else None for pair in pairs]
        for _ in ids
    ]
    cells = [[(call or "No Call").replace("/", ":") for call in row] for row in right]
    named = [[one, *row] for one, row in zip(ids, cells, strict=True)]
    exports = (
        [["Data"], ["SNPID", "SubjectID", "Call"]]
        + [[q, row[0], row[n]] for n, q in enumerate(loci, 1) for row in named],
        [["Report"], ["DNA \\ Assay", *loci], *named],
        [["SNP Converted Calls"], ["", "", *range(7)], ["", "", *loci]]
        + [[n, *row] for n, row in enumerate(named)],
        [["probeset_id", *ids]]
        + [[q, *(row[n] or "---" for row in right)] for n, q in enumerate(loci)],
    )
    for rows in exports:
        collection = pv.read(save(rows))
        assert (list(collection.ids), list(collection.loci)) == (ids, loci)
        assert calls_of(collection) == right


@pytest.mark.parametrize(
    "name", [*RIGHT, "structure_printqhat_q", "structure_linkage_individual_r_f"]
)
def test_damage_is_read_or_refused_but_never_crashes(tmp_path, name):
    rng, refused = np.random.default_rng(0), 0
    files = [Path(shutil.copy(one, tmp_path)) for one in sorted(FAULTS.glob(f"{Path(name).stem}*"))]
    read = pv.read_ancestry if name.startswith("structure") else pv.read
    for _ in range(ROUNDS):
        data = (FAULTS / (path := files[rng.integers(len(files))]).name).read_bytes()
        start = rng.integers(len(data))
        stop = start + rng.choice([0, 1, 1, 8, 60, len(data)])
        slip = bytes(rng.choice(list(b'\n\t ,;"#*-:.0129AX\xe9\0'), rng.integers(3)).tolist())
        path.write_bytes(data[:start] + slip + data[stop:])
        try:
            read(tmp_path / name)
        except pv.InputError:
            refused += 1
        path.write_bytes(data)
    assert refused
