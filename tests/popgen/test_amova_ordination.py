from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import f_oneway
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

import popviz as pv


def test_amova_of_one_variable_is_its_analysis_of_variance():
    groups = np.repeat([0, 1, 2], [9, 14, 20])
    x = np.random.default_rng(0).normal(0.35 * groups)
    result = pv.amova(abs(x - x[:, None]), groups, permutations=3000)
    among, within, _ = result.table["sum_of_squares"] / result.table["df"]
    expected = f_oneway(*(x[groups == g] for g in range(3)))
    size = (43 - (81 + 196 + 400) / 43) / 2
    assert among / within == pytest.approx(expected.statistic)
    assert result.phi_st == pytest.approx((among - within) / (among + (size - 1) * within))
    assert result.p_value == pytest.approx(expected.pvalue, abs=0.02)


@pytest.mark.parametrize("metric", ["shared_alleles", "euclidean"])
def test_amova_of_inbred_lines_is_that_of_ade4_and_equals_fst(metric):
    lines = pv.read(Path(__file__).with_name("amova_inbred.csv"))
    groups, d = lines.passport["population"], pv.distance(lines, metric)
    for given in (d, d.to_frame(), pv.Collection.from_distances(d.to_frame())):
        assert pv.amova(given, groups).phi_st == pytest.approx(0.1047, abs=5e-5)
    assert pv.amova(d, groups).phi_st == pytest.approx(pv.fst(lines, groups).overall)


@pytest.mark.parametrize(
    ("metric", "phi_st"),
    [
        ("shared_alleles", 0.1831139),
        ("jaccard", 0.1294171),
        ("euclidean", 0.2265787),
    ],
)
def test_amova_of_cattle_is_that_of_poppr(cattle, metric, phi_st):
    """poppr 2.9.8, within=FALSE, with prevosti.dist, ade4's dist.binary and its own default."""
    cattle = cattle.subset(cattle.ids[cattle.genotypes.typed_per_sample == 30])
    result = pv.amova(pv.distance(cattle, metric), cattle.passport["breed"], permutations=0)
    assert result.phi_st == pytest.approx(phi_st, abs=1e-6)


def test_amova_reads_a_ready_matrix_as_told_and_says_how():
    bands = np.random.default_rng(0).random((30, 60)) < np.repeat([[0.3], [0.5]], 15, axis=0)
    counts, groups = squareform(pdist(bands, "cityblock")), np.arange(30) // 15
    plain = pv.amova(np.sqrt(counts), groups)
    assert "squared first" in repr(plain)
    for same in (
        pv.amova(counts, groups),
        pv.amova(counts / 60, groups),
        pv.amova(counts / 7, groups, squared=True),
        pv.amova(np.sqrt(counts / 60), groups, squared=False),
    ):
        assert (same.phi_st, same.p_value) == pytest.approx((plain.phi_st, plain.p_value))


def test_amova_needs_a_group_of_two():
    with pytest.raises(pv.InputError, match="at least 2 samples"):
        pv.amova(1 - np.eye(3), [1, 2, 3])


@pytest.mark.parametrize("n", [30, 500])
def test_pcoa_of_euclidean_distances_is_pca(n):
    points = np.random.default_rng(0).normal(size=(n, 12)) * np.arange(12, 0, -1) ** 1.5
    result, pca = pv.pcoa(squareform(pdist(points)), axes=4), PCA(4).fit(points)
    np.testing.assert_allclose(np.abs(result), np.abs(pca.transform(points)), atol=0.01)
    np.testing.assert_allclose(result.explained, pca.explained_variance_ratio_, rtol=1e-4)
    turned = pv.pcoa(squareform(pdist(points[::-1])), axes=4)
    np.testing.assert_allclose(np.asarray(turned)[::-1], result, atol=0.01)


def test_pcoa_of_identical_samples_is_the_origin():
    assert not np.asarray(pv.pcoa(np.zeros((450, 450)))).any()


def test_tsne_is_seeded_and_keeps_neighbours():
    points = np.random.default_rng(0).normal(size=(45, 5)) + 6 * (np.arange(45) % 3)[:, None]
    d = squareform(pdist(points))
    first = pv.tsne(d, seed=1)
    assert first.equals(pv.tsne(d, seed=1))
    assert trustworthiness(points, first) > 0.9
