import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import popviz as pv
from popviz.stats.distance import geometry


@pytest.mark.parametrize(("n", "loci"), [(12, 30), (60, 6)])
@pytest.mark.parametrize(("alleles", "ploidy"), [((2,), 1), ((2,), 2), ((2,), 4), ((1, 2, 5), 2)])
def test_pca_is_scikit_learns_on_allele_shares(random_collection, n, loci, alleles, ploidy):
    col, plain = random_collection(0, n, loci, alleles, (ploidy,))
    columns = [(i, a) for i, count in enumerate(col.genotypes.n_alleles) for a in range(count)]
    x = np.array([[c[i].count(a) / ploidy if c[i] else np.nan for i, a in columns] for c in plain])
    x = np.nan_to_num(x - np.nanmean(x, axis=0))
    found, expected = pv.pca(col, 3), PCA(3).fit(x)
    np.testing.assert_allclose(found.explained, expected.explained_variance_ratio_, rtol=1e-4)
    scale = 2**0.5 if alleles == (2,) else 1
    np.testing.assert_allclose(scale * np.abs(found), np.abs(expected.transform(x)), atol=1e-3)
    listed = [columns.index((int(i[1:]) - 1, int(a))) for i, a in found.loadings.index]
    twice = np.array([scale == 1 and col.genotypes.n_alleles[columns[j][0]] == 2 for j in listed])
    np.testing.assert_allclose(x[:, listed] * 2 ** (twice / 2) @ found.loadings, found, atol=1e-3)


def test_dapc_is_a_discriminant_analysis_of_the_components():
    col = pv.simulate.ssr_panel(n_samples=90, n_groups=3, n_loci=10, fst=0.05)
    groups = col.passport["population"].iloc[7:]
    found, x = pv.dapc(col, groups, axes=8), np.asarray(pv.pca(col, 8))
    model = LinearDiscriminantAnalysis().fit(x[7:], groups)
    assert found.assigned.tolist() == model.predict(x).tolist()
    np.testing.assert_allclose(found.memberships, model.predict_proba(x), atol=0.02)
    np.testing.assert_allclose(found.explained, model.explained_variance_ratio_, atol=1e-4)
    np.testing.assert_allclose(np.abs(found), np.abs(model.transform(x)), rtol=0.03, atol=1e-3)


def test_dapc_of_cattle_agrees_with_adegenet(cattle):
    assert pv.dapc(cattle, "breed", axes=40).reassigned == pytest.approx(0.9105, abs=1e-4)


def test_cross_validation_finds_nothing_in_random_groups(random_collection):
    col, groups = random_collection(0, n=150, loci=300)[0], np.arange(150) % 3
    forced = pv.dapc(col, groups, axes=100)
    assert forced.reassigned > 0.9
    assert max(forced.accuracy, pv.dapc(col, groups).accuracy) < 0.45


def test_dapc_takes_groups_of_clones_and_of_one():
    groups = [0, 0, 0, 0, 1, 1, 1, 1, 2]
    dosages = np.random.default_rng(0).integers(0, 3, (3, 40))[groups]
    assert pv.dapc(pv.Collection.from_dosages(dosages), groups, axes=5).assigned.tolist() == groups


@pytest.mark.parametrize(("limit", "tolerance"), [(1000, 1e-4), (10, 0.04)])
def test_pcoa_shares_are_of_the_positive_eigenvalues(
    random_collection, monkeypatch, limit, tolerance
):
    monkeypatch.setattr(geometry, "_WHOLE_SPECTRUM_UP_TO", limit)
    d = pv.distance(random_collection(0, n=200, loci=5, alleles=(3,), missing=0)[0])
    centre = np.eye(200) - 1 / 200
    values = np.linalg.eigvalsh(-0.5 * centre @ np.asarray(d) ** 2 @ centre)[::-1]
    assert values[:10].sum() > values.sum()
    expected = values[:10] / values[values > 0].sum()
    np.testing.assert_allclose(pv.pcoa(d).explained, expected, rtol=tolerance)
    assert pv.pcoa(d, axes=200).explained.sum() <= 1 + 1e-9
