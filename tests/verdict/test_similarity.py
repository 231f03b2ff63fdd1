"""The similarities, against the same quantities computed slowly."""

import numpy as np
import pytest

import popviz as pv
from benchmarks.accuracy import awkward
from popviz.stats.distance.geometry import Geometry
from popviz.verdict.axes import leading_axes
from popviz.verdict.kin import unrelatedness
from popviz.verdict.lloyd import lloyd
from popviz.verdict.loci import standardised
from popviz.verdict.partitions import between_groups
from popviz.verdict.support import weakest_borders


@pytest.mark.parametrize(("alleles", "ploidies"), [((2,), (2,)), ((2, 3, 6), (2, 4))])
def test_products_of_standardised_shares(random_collection, alleles, ploidies):
    collection, calls = random_collection(0, n=14, loci=20, alleles=alleles, ploidies=ploidies)
    samples = np.arange(2, 14)
    expected = np.zeros((12, 12))
    for locus, count in enumerate(collection.genotypes.n_alleles):
        for allele in range(count):
            own = [calls[sample][locus] for sample in samples]
            shares = np.array([call.count(allele) / len(call) if call else np.nan for call in own])
            row = np.nan_to_num(shares - np.nanmean(shares))
            expected += np.outer(row, row) / (np.nanmean(shares) + 2 / 12)
    blocks = standardised(collection.genotypes, samples, unlink=False)
    assert sum(rows.T @ rows for rows in blocks) == pytest.approx(expected, abs=1e-4)


def test_fit_is_the_sum_of_squares_between_groups():
    points = np.random.default_rng(0).normal(size=(30, 4))
    points -= points.mean(axis=0)
    codes = np.arange(30) % 4
    between = sum((points[codes == group].mean(axis=0) ** 2).sum() for group in codes)
    gram = (points @ points.T).astype(np.float32)
    assert between_groups(gram, codes) == pytest.approx(between, rel=1e-4)


def test_a_border_is_the_squared_correlation_among_the_two_groups():
    rng = np.random.default_rng(0)
    own = np.repeat([0, 1, 2], [200, 100, 8])
    placed = np.where((rng.random(308) < 0.2) & (own < 2), 1 - own, own)
    expected = np.corrcoef(own[:300], placed[:300])[0, 1] ** 2
    renamed = np.array([2, 0, 1])[placed]
    assert weakest_borders(own, renamed) == pytest.approx([expected, expected, 1])


def test_leading_axes_agree_with_a_full_decomposition():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 300)) + 0.5 * rng.normal(size=(4, 300))[np.arange(400) % 4]
    matrix = (rows @ rows.T).astype(np.float32)
    values, vectors = leading_axes(matrix, 4)
    assert values == pytest.approx(np.linalg.eigvalsh(matrix)[::-1][:4], rel=1e-4)
    assert matrix @ vectors / values == pytest.approx(vectors, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_quick_k_means_leaves_no_group_empty_and_finds_plain_ones(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(60) % 4
    points = (10 * np.eye(4)[truth] + rng.normal(size=(60, 4))).T.astype(np.float32, order="C")
    assert pv.compare(lloyd(points, rng.random((3, 4, 3))), truth).misclassification == 0
    assert set(lloyd(np.zeros((2, 9), np.float32), rng.random((3, 4, 3)))) == {0, 1, 2, 3}


@pytest.mark.parametrize("n_loci", [60, 2000])
def test_sibs_are_half_as_far_apart_as_the_unrelated(n_loci):
    collection = awkward.families(seed=0, unrelated=60, count=1, size=30, n_loci=n_loci)
    gram = Geometry.of(pv.distance(collection, "euclidean"), 2).gram
    assert unrelatedness(collection, gram, np.arange(60)).mean() == pytest.approx(1, abs=0.05)
    assert unrelatedness(collection, gram, np.arange(60, 90)).mean() == pytest.approx(0.5, abs=0.07)
