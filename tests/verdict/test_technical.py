"""Splits that the laboratory made are named, in the verdict and in the quality check."""

import pytest

import popviz as pv
from benchmarks.accuracy import awkward, real


def warned_of(collection):
    verdict, quality = pv.analyze(collection, k=2, methods="ward").verdict, pv.quality(collection)
    assert verdict.warnings == quality.warnings
    assert verdict.sentences[: len(verdict.warnings)] == verdict.warnings
    assert all(warning in repr(quality) for warning in quality.warnings)
    return " ".join(verdict.warnings)


def test_band_count(data):
    assert "33 bands each, against 80" in warned_of(real.read_set("arapat_aflp"))


def test_missing_calls():
    assert "missing calls: 70 samples lack 30%" in warned_of(awkward.poor_dna(seed=0))


def test_shifted_sizes_name_the_loci():
    warning = warned_of(awkward.two_labs(seed=0, shifted=3))
    assert "1 bp in 100 samples" in warning
    assert "3 loci (L1, L2, L3)" in warning


@pytest.mark.parametrize("name", ["apricot", "blueback", "ramorum"])
def test_real_ssrs_of_one_lab_raise_no_warning(data, name):
    assert warned_of(real.read_set(name)) == ""


def test_distant_breeds_raise_no_warning(cattle):
    assert warned_of(cattle) == ""


def test_samples_that_share_no_locus_do_not_stop_the_check(data):
    assert pv.quality(pv.datasets.rice()).warnings == ()
