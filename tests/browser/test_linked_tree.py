import numpy as np

import popviz as pv
from popviz.style.branches import lay_out


def test_a_click_on_a_branch_selects_its_tips_in_both_layouts(visit, tmp_path):
    panel = pv.simulate.snp_panel(n_samples=30, n_loci=300, n_groups=3, fst=0.4, seed=0)
    analysis = pv.analyze(panel, k=3, methods="ward")
    tab = visit(pv.views.NeighbourJoining(analysis, bootstrap=10).save(tmp_path / "tree.html"))
    view, tree = tab.view("NeighbourJoining"), pv.nj_tree(analysis, 0)
    longest_first = 30 + np.argsort(-tree.lengths[30:])
    for layout, node in zip(("radial", "rectangular"), longest_first, strict=False):
        view.get_by_label("Layout").select_option(layout)
        branches = lay_out(tree, layout)
        middle = (branches.points[node] + branches.corners[node]) / 2
        tab.page.mouse.click(*tab.spot(view, middle.real, middle.imag))
        tips = tree.order[branches.nodes.start[node] : branches.nodes.stop[node]]
        assert sorted(view.evaluate("el => el.popviz.store.state.selected")) == sorted(tips)
        labels = view.locator(".labels span").all_inner_texts()
        assert "100" in labels
        assert set(labels) & set(panel.ids)
