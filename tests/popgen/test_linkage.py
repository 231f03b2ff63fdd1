import shutil
import subprocess
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.collection import MISSING, Genotypes
from popviz.collection import pruning as linkage


def linked_collection(alleles, ploidy, missing, n=75, loci=150):
    """Each locus mostly copies the one before; the map is shuffled."""
    rng = np.random.default_rng(0)
    calls = rng.integers(0, 60, (loci, n, ploidy))
    for locus in range(1, loci):
        copied = rng.random((n, ploidy)) < 0.7
        calls[locus][copied] = calls[locus - 1][copied]
    n_alleles = rng.choice(alleles, loci)
    calls = calls * n_alleles[:, None, None] // 60
    calls[7] = 0
    calls[rng.random((loci, n)) < missing * (rng.random((loci, 1)) < 0.5)] = MISSING
    order = rng.permutation(loci)
    return pv.Collection.build(
        Genotypes.from_calls(calls[order], n_alleles[order]),
        "snp",
        chromosomes=(order // 60).astype(str),
        positions=order,
    )


def commonest_dosages(collection):
    columns = {}
    for name, calls in zip(collection.loci, collection.genotypes.calls(), strict=True):
        counts = Counter(sorted(calls[calls >= 0].tolist()))
        shares = (calls == max(counts, key=counts.get)).mean(axis=1)
        columns[name] = np.where(calls[:, 0] < 0, np.nan, shares)
    return pd.DataFrame(columns)


@pytest.mark.parametrize("window", [2, 8, 1000])
@pytest.mark.parametrize(
    "markers", [((2,), 2, 0), ((2,), 2, 0.2), ((2,), 1, 0.2), ((2, 4), 2, 0.2), ((2, 3), 4, 0.2)]
)
def test_no_kept_pair_is_linked_and_each_dropped_locus_is(monkeypatch, markers, window):
    monkeypatch.setattr(linkage, "STRETCH", 16)
    collection = linked_collection(*markers)
    pruned = collection.prune_ld(0.15, window=window)
    dosages = commonest_dosages(collection)
    place = collection.locus_table["position"].to_numpy(int)
    near = (abs(place - place[:, None]) < window) & (place // 60 == place[:, None] // 60)
    linked = near & (dosages.corr().to_numpy() ** 2 > 0.15) & (place != place[:, None])
    kept = collection.loci.isin(pruned.loci)
    np.testing.assert_equal(kept, ~linked[:, kept].any(axis=1) & (dosages.std() > 0).to_numpy())
    assert 10 < kept.sum() < 140
    assert pruned.report.removals[0].loci == tuple(collection.loci[~kept])


def test_the_number_of_threads_does_not_matter(monkeypatch):
    panel, kept = pv.simulate.snp_panel(n_samples=60, n_loci=5000, seed=0), []
    monkeypatch.setattr(linkage, "STRETCH", 50)
    for threads in "14":
        monkeypatch.setenv("POPVIZ_THREADS", threads)
        kept.append(panel.prune_ld().loci.tolist())
    assert kept[0] == kept[1]


@pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs plink1.9")
def test_by_plinks_own_r2_no_link_is_left_and_no_locus_went_without_need(tmp_path):
    panel = pv.simulate.snp_panel(n_samples=200, n_loci=4000, missing=0.05, seed=0)
    pv.io.write(panel, tmp_path / "panel.bed")
    for job in (
        "--indep-pairwise 50 1 0.2",
        "--r2 --ld-window 50 --ld-window-kb 1000000 --ld-window-r2 0.200001",
    ):
        command = ["plink1.9", "--bfile", "panel", *job.split()]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    kept = panel.prune_ld(0.2).loci
    links = pd.read_csv(tmp_path / "plink.ld", sep=r"\s+")
    assert len(links) > 1000
    assert not (links["SNP_A"].isin(kept) & links["SNP_B"].isin(kept)).any()
    tagged = {
        *links["SNP_A"][links["SNP_B"].isin(kept)],
        *links["SNP_B"][links["SNP_A"].isin(kept)],
    }
    varying = panel.loci[pv.quality(panel).loci["alleles"] > 1]
    assert set(varying) - set(kept) == tagged
    # PLINK also drops loci whose only partner it drops later, so it keeps fewer.
    assert len((tmp_path / "plink.prune.in").read_text().split()) <= len(kept)


def test_pruning_refuses():
    fixed = pv.Collection.from_dosages([[0, 2], [0, 2]])
    for options, message in [
        ({}, "no locus varies"),
        ({"r2": 2}, "0 to 1"),
        ({"window": 1}, "2 or"),
    ]:
        with pytest.raises(pv.InputError, match=message):
            fixed.prune_ld(**options)
