import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.writers.gwas import write_covariates, write_kinship

needs_plink = pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs plink1.9")


@pytest.fixture(scope="module")
def panel():
    return pv.simulate.snp_panel(n_samples=60, n_loci=500, n_groups=3, admixed=0.5, seed=0)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def small(ids):
    return pd.DataFrame([[1, 0.25], [0.25, 1]], ids, ids)


def test_tassel_kinship(tmp_path):
    path = write_kinship(small(["007", "a,(b):c"]), tmp_path / "k.txt", "tassel")
    assert path.read_text() == "2\n007\t1\t0.25\na,(b):c\t0.25\t1\n"


def test_tassel_covariates_have_the_layout_of_its_tutorial_file(data, tmp_path):
    theirs = data / "maize282" / "mdp_population_structure.txt"
    q = pd.read_csv(theirs, sep=r"\s+", skiprows=1, index_col=0)
    ours = write_covariates(q, tmp_path / "q.txt", "tassel").read_text().splitlines()
    lines = [line.split()[:3] for line in theirs.read_text().splitlines()]
    assert [line.split("\t") for line in ours[:2]] == lines[:2]
    assert [(a, float(b), float(c)) for a, b, c in map(str.split, ours[2:])] == [
        (a, float(b), float(c)) for a, b, c in lines[2:]
    ]


def test_covariates_and_an_intercept_have_full_rank(panel, tmp_path):
    q, d = pv.simulate.true_q(panel), pv.distance(panel)
    for covariates, columns in [
        (q, 2),
        (q.assign(empty=0.0), 2),
        (q.iloc[:, :2], 2),
        (panel.passport["population"], 2),
        (pv.admixture(panel, k=4), 3),
        (pv.pcoa(d, axes=5), 5),
    ]:
        path = write_covariates(covariates, tmp_path / "cv.txt", "gapit")
        table = pd.read_csv(path, sep="\t", index_col="Taxa")
        assert table.index.tolist() == panel.ids.tolist()
        assert table.shape[1] == columns
        assert np.linalg.matrix_rank(table.assign(one=1), tol=1e-4) == columns + 1


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_reads_the_gapit_files_as_gapit_does(tmp_path):
    ids = ["007", "B 73", "Mo#17", "O'Neil", "=1+1"]
    values = np.random.default_rng(0).random((5, 5))
    write_kinship(pd.DataFrame(values, ids, ids), tmp_path / "k.txt", "gapit")
    write_covariates(pd.DataFrame(values[:, :2], ids), tmp_path / "cv.txt", "gapit")
    script = (
        'k <- read.table("k.txt", header=FALSE); cv <- read.table("cv.txt", header=TRUE);'
        "writeLines(c(k[[1]], cv$Taxa, sum(k[-1]), sum(cv[-1])))"
    )
    *names, all_five, first_two = run(tmp_path, "Rscript", "-e", script).splitlines()
    assert names == ids * 2
    assert [float(all_five), float(first_two)] == pytest.approx([values.sum(), values[:, :2].sum()])


@needs_plink
def test_plink_matches_the_covariates_to_every_sample(panel, tmp_path):
    pv.io.write(panel, tmp_path / "panel.bed")
    q = pv.simulate.true_q(panel)
    write_covariates(q[::-1], tmp_path / "q.txt", "plink", fam=tmp_path / "panel.fam")
    run(tmp_path, "plink1.9", "--bfile", "panel", "--covar", "q.txt", "--write-covar")
    read = pd.read_csv(tmp_path / "plink.cov", sep=r"\s+", index_col="IID")
    assert read.index.tolist() == panel.ids.tolist()
    np.testing.assert_allclose(read.drop(columns="FID"), q.iloc[:, :2], atol=1e-5)


@needs_plink
def test_plink_finds_the_clone_in_the_kinship(tmp_path):
    dosages = np.random.default_rng(0).integers(0, 3, (20, 2000))
    dosages[13] = dosages[4]
    table = pv.kinship(pv.Collection.from_dosages(dosages))
    path = write_kinship(table, tmp_path / "k", "plink", fam="double-id")
    run(tmp_path, "plink1.9", "--grm-bin", "k", "--rel-cutoff", "0.5")
    kept = set((tmp_path / "plink.grm.id").read_text().split())
    assert set(table.index) - kept in ({"S5"}, {"S14"})
    lower = table.to_numpy()[np.tril_indices(20)]
    np.testing.assert_allclose(np.fromfile(path, "<f4"), lower, atol=1e-6)
    assert np.fromfile(tmp_path / "k.grm.N.bin", "<f4").tolist() == [2000] * 210


def test_ids_that_repeat_across_families(tmp_path):
    fam = tmp_path / "x.fam"
    fam.write_text("a 1 0 0 0 -9\r\n\r\nb 1 0 0 0 -9\r\n")
    write_kinship(small(["b_1", "a_1"]), tmp_path / "k.grm.bin", "plink", fam=fam)
    assert (tmp_path / "k.grm.id").read_text() == "b\t1\na\t1\n"
    with pytest.raises(pv.InputError, match="for the sample c_1"):
        write_kinship(small(["c_1", "a_1"]), tmp_path / "k", "plink", fam=fam)


@pytest.mark.parametrize(
    ("table", "program", "message"),
    [
        (small(["B 73", "x"]), "tassel", "'B 73'"),
        (small(["<x>", "y"]), "tassel", "'<x>'"),
        (small(["B 73", "x"]), "plink", "'B 73'"),
        (small(["x", "y"]), "plink", "fam="),
        (small(["007", "7"]), "gapit", "R rewrites: '007'"),
        (small(["NA", "x"]), "gapit", "'NA'"),
        (small(["x", "x"]), "gapit", "repeat"),
        (small(["x", "y"]) * np.nan, "gapit", "missing"),
        (small(None), "gapit", "indexed by sample id"),
        (small(["x", "y"]), "gemma", "'tassel'"),
    ],
)
def test_refusals_write_nothing(tmp_path, table, program, message):
    for write in (write_kinship, write_covariates):
        with pytest.raises(pv.InputError, match=message):
            write(table, tmp_path / "out.txt", program)
    assert not list(tmp_path.iterdir())


def test_one_group_gives_no_covariate(tmp_path):
    with pytest.raises(pv.InputError, match="K of 2 or more"):
        write_covariates(pd.Series(1, ["x", "y"]), tmp_path / "q.txt", "tassel")
