"""Dendrogram geometry against SciPy's, and the order of bars."""

import numpy as np
import pytest
from scipy.cluster import hierarchy

from popviz.style.geometry import bar_order, tree_layout


@pytest.fixture(params=range(4))
def linkage(request):
    return hierarchy.linkage(np.random.default_rng(request.param).normal(size=(25, 3)), "ward")


def test_nodes_stand_where_scipy_draws_them(linkage):
    drawn = hierarchy.dendrogram(linkage, no_plot=True)
    layout = tree_layout(linkage, drawn["leaves"])
    links = zip(drawn["icoord"], drawn["dcoord"], strict=True)
    expected = sorted((x[i] / 10, y[i], y[1]) for x, y in links for i in (0, 3))
    ours = sorted((own[0], own[1], up[1]) for own, up, _ in layout.branches()[:-1].tolist())
    np.testing.assert_allclose(ours, expected)


def test_the_cut_line_crosses_k_branches_each_of_one_group(linkage):
    layout = tree_layout(linkage, hierarchy.leaves_list(linkage))
    assert layout.cut_height(1) > linkage[-1, 2]
    for k in range(2, 26):
        cut = layout.cut_height(k)
        crossed = (layout.height < cut) & (layout.height[layout.parent] > cut)
        groups = layout.node_labels(hierarchy.fcluster(linkage, cut, "distance"))
        assert sorted(groups[crossed]) == list(range(1, k + 1))
        assert ((groups == 0) == (layout.height > cut)).all()


def test_bars_of_one_group_keep_the_order_of_the_leaves():
    assert bar_order(np.eye(2)[[1, 0, 1, 0]], leaves=[2, 3, 0, 1]).tolist() == [3, 1, 2, 0]
