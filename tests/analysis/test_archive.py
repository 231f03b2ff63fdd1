import json
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import popviz as pv

SAMPLE = Path(__file__).with_name("simulated_v1.popviz")
SNP_SAMPLE = SAMPLE.with_name("simulated_snps_v1.popviz")
DOSAGES = np.arange(7 * 9).reshape(7, 9) ** 3 % 17 % 4 - 1


def assert_same(a, b):
    assert type(a) is type(b) or isinstance(a, np.generic)
    if is_dataclass(a):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, Mapping):
        assert_same(tuple(a.items()), tuple(b.items()))
    elif isinstance(a, tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif isinstance(a, pd.DataFrame):
        labels = "equiv" if a.shape[1] else False
        pd.testing.assert_frame_equal(a, b, check_column_type=labels, check_exact=True)
    elif isinstance(a, pd.Series):
        pd.testing.assert_series_equal(a, b, check_exact=True)
    elif isinstance(a, pd.Index):
        pd.testing.assert_index_equal(a, b)
    else:
        np.testing.assert_array_equal(a, b, strict=True)


def simulated_analysis():
    """What the sample file was made from."""
    col = pv.simulate.ssr_panel(n_samples=16, n_groups=2, n_loci=24, fst=0.4, missing=0.05, seed=1)
    ids = ["007", "1E5", "=1+1", "<script>", "a,(b):c", "Niño", *map(str, range(10))]
    col = pv.Collection.build(col.genotypes, "ssr", ids=ids, alleles=col.alleles, simulated=True)
    passport = {
        "origin": ["Peru", None] * 8,
        "altitude": [10.5, np.nan, 30, 40] * 4,
        "sown": pd.date_range("2020-01-01", periods=16),
    }
    col = col.with_passport(pd.DataFrame(passport, ids)).filter(max_missing_loci=0.1)
    runs = pv.admixture(col, [2], model="structure", replicates=2, burn_in=20, iterations=20)
    return pv.analyze(col, k=[2, 3], seed=5).with_ancestry(runs)


def snp_analysis():
    """What the sample file of SNPs was made from."""
    genotypes = pv.Collection.from_dosages(DOSAGES).genotypes
    mapped = {"chromosomes": [*"111222XXX"], "positions": np.arange(100, 1000, 100)}
    col = pv.Collection.build(genotypes, "snp", alleles=[*"AG"] * 9, simulated=True, **mapped)
    return pv.analyze(col, k=2)


@pytest.mark.parametrize(
    "make",
    [
        simulated_analysis,
        snp_analysis,
        lambda: pv.analyze(pv.simulate.snp_panel(n_samples=30, n_groups=1, n_loci=200), k=2),
        lambda: pv.analyze(pv.Collection.from_distances(abs(np.subtract.outer(*[range(9)] * 2)))),
    ],
)
def test_everything_comes_back(make, tmp_path):
    analysis = make()
    analysis.save(tmp_path / "a.popviz")
    assert_same(analysis, pv.load(tmp_path / "a.popviz"))


def test_a_file_from_the_first_format_opens_whole():
    a = pv.load(SAMPLE)
    assert a.collection.ids[:6].tolist() == ["007", "1E5", "=1+1", "<script>", "a,(b):c", "Niño"]
    assert a.collection.passport.loc["007"].tolist() == ["Peru", 10.5, pd.Timestamp("2020-01-01")]
    assert a.collection.report.removals[0].loci
    assert a.methods == ("upgma", "ward", "kmeans", "admixture", "structure")
    assert (a.verdict.k, a.settings.seed, a.ks) == (2, 5, (2, 3))
    assert len(a.ancestry["structure"].replicates(2)[1].trace) > 0
    np.testing.assert_allclose(a.distances, pv.distance(a.collection))
    np.testing.assert_allclose(a.trees["ward"].linkage, pv.tree(a.distances).linkage)
    np.testing.assert_allclose(a.memberships("admixture", 3).sum(axis=1), 1, atol=1e-5)
    assert pv.explore(a).k == 2


def test_snps_from_the_first_format_keep_their_calls_and_map():
    col = pv.load(SNP_SAMPLE).collection
    np.testing.assert_array_equal(col.genotypes.calls().sum(axis=2).T.clip(-1), DOSAGES)
    assert col.locus_table.iloc[-1].tolist() == ["X", 900]
    assert col.alleles[:2].tolist() == ["A", "G"]


def test_a_column_of_mixed_types_is_kept_as_text(tmp_path):
    col = pv.Collection.from_dosages([[0], [1], [2]])
    col = col.with_passport(pd.DataFrame({"year": [1990, "unknown", None]}, col.ids))
    pv.analyze(col, methods="ward").save(tmp_path / "a")
    years = pv.load(tmp_path / "a").collection.passport["year"]
    assert years.fillna("").tolist() == ["1990", "unknown", ""]


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    analysis, path = pv.load(SAMPLE), tmp_path / "a.popviz"
    path.write_text("earlier")

    def disk_full(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", disk_full)
    with pytest.raises(OSError, match="No space"):
        analysis.save(path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.popviz", "earlier")]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"version": 99, "written_by": "9.0"}, r"popviz 9\.0, in a newer format"),
        ({"analysis": {"record": "Popen", "fields": {}}}, "not a saved analysis"),
        ({"analysis": [1]}, "no analysis"),
    ],
)
def test_other_manifests_are_refused(tmp_path, manifest, message):
    with zipfile.ZipFile(tmp_path / "a", "w") as archive:
        head = {"format": "popviz-analysis", "version": 1}
        archive.writestr("manifest.json", json.dumps(head | manifest))
    with pytest.raises(pv.InputError, match=message):
        pv.load(tmp_path / "a")


def test_truncated_and_absent_files_are_refused(tmp_path):
    (tmp_path / "half").write_bytes(SAMPLE.read_bytes()[:5000])
    with pytest.raises(pv.InputError, match="half is damaged"):
        pv.load(tmp_path / "half")
    with pytest.raises(pv.InputError, match="There is no file"):
        pv.load(tmp_path / "absent")


def test_the_sample_of_version_2_opens_whole():
    analysis = pv.load(SAMPLE.with_name("simulated_v2.popviz"))
    verdict = analysis.verdict
    assert (verdict.kind, verdict.k, verdict.warnings) == ("groups", 2, ())
    assert verdict.support.round(2).to_dict() == {2: 1.0} | dict.fromkeys(range(3, 9), 0.0)
    assert analysis.methods == ("upgma", "ward", "kmeans", "admixture", "Truth")
    assert pv.explore(analysis).names == {1: "Niño", 2: "P1"}
