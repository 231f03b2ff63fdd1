import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import popviz as pv

CLONES = pv.Collection.from_dosages([[0, 0], [0, 0], [2, 0], [2, 0], [0, 2], [0, 2]])


@pytest.mark.parametrize("name", ["cattle", "widiv"])
@pytest.mark.parametrize("method", ["upgma", "ward"])
def test_cpcc_and_ac_agree_with_r(request, reference, name, method):
    expected = pd.read_csv(reference / "trees.csv", index_col=[0, 1]).loc[name, method]
    t = pv.tree(pv.distance(request.getfixturevalue(name)), method)
    assert t.cpcc == pytest.approx(expected["cpcc"], abs=0.01)
    assert t.agglomerative_coefficient == pytest.approx(
        expected["agglomerative_coefficient"], abs=0.01
    )


@given(st.integers(0, 10**6), st.integers(3, 25), st.sampled_from(["upgma", "ward"]))
def test_cuts_match_scipy_and_the_larger_part_keeps_its_label(seed, n, method):
    d = pdist(np.random.default_rng(seed).random((n, 3)))
    t = pv.tree(squareform(d), method)
    expected = hierarchy.linkage(d, "average" if method == "upgma" else "ward")
    np.testing.assert_allclose(t.linkage, expected)
    assert t.cpcc == pytest.approx(np.corrcoef(d, t.cophenetic().condensed)[0, 1])
    for k in range(2, n + 1):
        labels, before = t.cut(k), t.cut(k - 1)
        assert pv.compare(labels, hierarchy.cut_tree(t.linkage, k)[:, 0]).adjusted_rand == 1
        moved = labels != before
        assert set(labels[moved]) == {k}
        assert moved.sum() <= (labels == before[moved].iloc[0]).sum()


def test_tied_heights_give_exactly_k_groups_with_a_warning():
    t = pv.tree(pv.distance(CLONES), "upgma")
    assert pv.compare(t.cut(3), list("aabbcc")).misclassification == 0
    with pytest.warns(UserWarning, match="equally good"):
        assert sorted(t.cut(4).value_counts()) == [1, 1, 2, 2]


@pytest.mark.parametrize("k", [0, 7, 2.5, "3"])
def test_an_impossible_cut_is_refused(k):
    with pytest.raises(pv.InputError, match="k"):
        pv.tree(pv.distance(CLONES)).cut(k)


def test_identical_samples_have_no_cpcc():
    t = pv.tree(np.zeros((4, 4)))
    assert np.isnan(t.cpcc)
    assert np.isnan(t.agglomerative_coefficient)


def test_a_pair_with_no_shared_locus_is_named():
    col = pv.Collection.from_dosages([[0, -1], [-1, 1], [2, 2]], list("ABC"))
    with pytest.raises(pv.InputError, match=r"1 pair shares no typed locus \(A and B\)"):
        pv.tree(pv.distance(col))


def test_newick_quotes_awkward_ids():
    ids = ["it's", "a,(b):c", "B_73"]
    t = pv.tree(pd.DataFrame([[0, 2, 6], [2, 0, 6], [6, 6, 0]], ids, ids), "upgma")
    assert t.to_newick() == "(B_73:3,('it''s':1,'a,(b):c':1):2);"


def test_newick_of_a_tree_deeper_than_the_recursion_limit():
    steps = np.arange(1500.0)
    ladder = np.maximum.outer(steps, steps) * ~np.eye(1500, dtype=bool)
    assert pv.tree(ladder, "upgma").to_newick().count("(") == 1499
