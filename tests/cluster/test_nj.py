import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import popviz as pv


def clades(tree):
    below = [frozenset([tip]) for tip in range(len(tree.ids))]
    for left, right in tree.linkage[:, :2].astype(int):
        below.append(below[left] | below[right])
    return below


def paths(tree):
    inside = np.zeros((len(tree.lengths), len(tree.ids)))
    for node, tips in enumerate(clades(tree)):
        inside[node, list(tips)] = 1
    one_way = inside.T * tree.lengths @ (1 - inside)
    return one_way + one_way.T


def naive_paths(square):
    n = len(square)
    tips, result = list(np.eye(n, dtype=bool)), np.zeros((n, n))
    while (m := len(square)) > 2:
        remote = square.sum(axis=1) / (m - 2)
        scores = square - remote - remote[:, None] + np.diag([np.inf] * m)
        a, b = np.unravel_index(scores.argmin(), scores.shape)
        for one, other in ((a, b), (b, a)):
            length = (square[a, b] + remote[one] - remote[other]) / 2
            result += length * (tips[one] != tips[one][:, None])
        square[a] = square[:, a] = (square[a] + square[b] - square[a, b]) / 2
        tips[a] = tips[a] | tips[b]
        del tips[b]
        square = np.delete(np.delete(square, b, 0), b, 1)
    return result + square[0, 1] * (tips[0] != tips[0][:, None])


@pytest.mark.parametrize("n", [2, 3, 4, 5, 9, 40, 150])
@pytest.mark.parametrize("metric", [True, False])
def test_is_the_tree_of_the_full_search(n, metric):
    rng = np.random.default_rng(n)
    points = rng.normal(size=(n, 6)) * rng.exponential(size=(n, 1))
    square = squareform(pdist(points) if metric else rng.random(n * (n - 1) // 2))
    assert paths(pv.nj_tree(square)) == pytest.approx(naive_paths(square.copy()))


def test_cattle_agree_with_ape(cattle):
    typed = cattle.genotypes.typed().astype(float)
    # poppr's distance divides by all loci, typed or not.
    distances = pv.Distances.from_matrix(pv.distance(cattle) * (typed.T @ typed) / len(typed))
    tree = pv.nj_tree(distances)
    assert tree.lengths.sum() == pytest.approx(161.4177, abs=0.01)
    fit = np.corrcoef(squareform(paths(tree), checks=False), distances.condensed)[0, 1]
    assert fit == pytest.approx(0.8739, abs=0.001)


def test_a_table_gives_its_names_and_a_midpoint_root():
    names = ["N'Dama", "a,b", "Zebu"]
    table = pd.DataFrame([[0, 3, 9], [3, 0, 8], [9, 8, 0]], names, names)
    assert pv.nj_tree(table).to_newick() == "(('N''Dama':2,'a,b':1):2.5,Zebu:4.5);"
    with pytest.raises(pv.InputError, match="loci to resample"):
        pv.nj_tree(table, bootstrap=10)


BUILDERS = [pv.nj_tree, pv.tree, lambda data, **options: pv.tree(data, "upgma", **options)]


@pytest.mark.parametrize("build", BUILDERS)
def test_support_is_the_chance_of_drawing_the_one_telling_locus(build):
    dosages = np.zeros((4, 10), int)
    dosages[:2, 0] = 2
    tree = build(pv.Collection.from_dosages(dosages), bootstrap=400)
    assert tree.support[:2] == pytest.approx(100 * (1 - 0.9**10), abs=7)
    assert np.isnan(tree.support[2])
    assert f"){tree.support[0]:.4g}:" in tree.to_newick()


@pytest.mark.parametrize("build", BUILDERS)
def test_clones_are_supported_as_a_whole_but_not_within(build):
    dosages = np.random.default_rng(0).integers(0, 3, (4, 200)).repeat(4, axis=0)
    tree = build(pv.Collection.from_dosages(dosages), bootstrap=10)
    for tips, support in zip(clades(tree)[16:], tree.support, strict=True):
        assert np.isnan(support) if len(tips) < 4 else len(tips) > 4 or support == 100


@pytest.mark.parametrize("metric", ["shared_alleles", "jaccard", "euclidean"])
def test_is_seeded_whatever_the_threads_and_bears_gaps(random_collection, metric, monkeypatch):
    collection, _ = random_collection(1, 20, 14, (2, 5), (2, 4), missing=0.25, kind="ssr")
    first = pv.nj_tree(collection, 20, metric=metric).to_newick()
    monkeypatch.setenv("POPVIZ_THREADS", "1")
    assert pv.nj_tree(collection, 20, metric=metric).to_newick() == first
    assert pv.nj_tree(collection, 20, metric=metric, seed=1).to_newick() != first


def test_identical_samples_make_a_tree_of_no_length():
    tree = pv.nj_tree(pv.Collection.from_dosages(np.ones((5, 3))), 5)
    assert not tree.lengths.any()
    assert np.isnan(tree.support).all()


def test_a_tree_of_breeds_parts_africa_from_france(cattle):
    tree = pv.nj_tree(cattle, 20, groups="breed")
    assert paths(tree) == pytest.approx(paths(pv.nj_tree(pv.group_distance(cattle, "breed"))))
    african = {"Borgou", "Lagunaire", "NDama", "Somba", "Zebu"}
    node = [set(tree.ids[list(tips)]) for tips in clades(tree)].index(african)
    assert tree.support[node - 15] == 100
