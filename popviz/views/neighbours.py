"""The neighbour-joining tree, linked to the other views."""

from typing import Any

import numpy as np

from popviz.errors import check_counts
from popviz.stats.cluster.nj import nj_tree
from popviz.style.branches import LAYOUTS, lay_out
from popviz.style.palette import INK
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View


class NeighbourJoining(View):
    """The samples' neighbour-joining tree. Click a branch or a tip, or draw around tips, to select.

    Tips are named as you zoom in. With `bootstrap` replicates, branches show their support.
    """

    title = "Neighbour-joining tree"
    hint = "Click a branch or draw around tips; Ctrl and the wheel zoom"
    script = "neighbours.js"
    legends = ("groups", "passport")
    height = 520

    def __init__(self, source: Any, *, bootstrap: int = 0, **options: Any) -> None:
        check_counts(0, bootstrap=bootstrap)
        super().__init__(source, **options)
        self.bootstrap = bootstrap

    def draw(self) -> Drawing:
        analysis = self.state.level.analysed
        tree = nj_tree(analysis, self.bootstrap, seed=analysis.settings.seed)
        figure = theme.plot(self.height, tools=theme.lasso())
        lines = theme.columns("branches", "x", "y")
        figure.line("x", "y", source=lines, color=INK, alpha=0.7, width=0.8)
        theme.points(figure)
        data: dict[str, Any] = {}
        for layout in LAYOUTS:
            branches = lay_out(tree, layout)
            paths = np.column_stack([branches.paths, np.full(len(tree.lengths), np.nan)])
            data[layout] = {"x": paths.real.ravel(), "y": paths.imag.ravel()}
        nodes = branches.nodes
        data |= {"order": nodes.order, "start": nodes.start, "stop": nodes.stop}
        data |= {"support": branches.support, "supported": branches.supported}
        menus = """
            <select data-layout aria-label="Layout" title="Layout"></select>
            <select data-colour aria-label="Colour by" title="Colour by"></select>"""
        return Drawing({"tree": figure}, data, tools=ZOOM + menus)
