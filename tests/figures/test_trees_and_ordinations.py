from io import BytesIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Annotation

import popviz as pv
from popviz.style.branches import lay_out


@pytest.fixture(scope="module")
def panel():
    return pv.simulate.snp_panel(n_samples=60, n_loci=200, n_groups=3, fst=0.3, seed=0)


def test_branches_are_drawn_at_their_lengths(panel):
    tree = pv.nj_tree(panel, 0)
    for layout in ("radial", "rectangular"):
        branches = lay_out(tree, layout)
        assert abs(branches.points - branches.corners) == pytest.approx(tree.lengths.clip(0))


@pytest.mark.parametrize("layout", ["radial", "rectangular"])
@pytest.mark.parametrize("build", [pv.nj_tree, pv.tree])
def test_names_stay_on_the_page_and_support_never_overlaps(panel, layout, build):
    fig = pv.figures.tree(build(panel, bootstrap=10), panel.passport.iloc[:, 0], layout=layout)
    fig.savefig(BytesIO(), format="png")
    names = fig.axes[0].texts
    assert sorted(text.get_text() for text in names) == sorted(panel.ids)
    corners = np.vstack([text.get_window_extent().corners() for text in names])
    assert fig.bbox.count_contains(corners) == len(corners)
    numbers = [text for text in fig.findobj(Annotation) if text.get_visible()]
    assert "100" in [text.get_text() for text in numbers]
    boxes = [text.get_window_extent() for text in numbers]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_large_tree_is_named_only_when_asked():
    tree = pv.nj_tree(
        pv.Collection.from_dosages(np.random.default_rng(0).integers(0, 3, (400, 30))), 0
    )
    assert len(pv.figures.tree(tree).axes[0].texts) == 0
    assert len(pv.figures.tree(tree, names=True).axes[0].texts) == 400


def test_an_ordination_shows_its_axes_or_a_histogram_of_the_only_one(panel):
    result = pv.pca(panel)
    ax = pv.figures.ordination(result, axes=(1, 3)).axes[0]
    drawn = np.sort(ax.collections[0].get_offsets()[:, 1].data)
    assert drawn == pytest.approx(np.sort(result.coordinates["PC3"]))
    halves = pd.Series(np.arange(60) // 30, panel.ids)
    ax = pv.figures.ordination(pv.dapc(panel, halves), halves).axes[0]
    assert sum(bar.get_height() for bar in ax.patches) == 60
