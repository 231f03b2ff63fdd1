"""The tree, with a cut line to drag."""

from popviz.style.geometry import tree_layout
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View


class Dendrogram(View):
    """Drag the cut line to set K; click a branch, or drag across leaves, to select them.

    It shows the current method's tree. For a method that has none it shows Ward's, coloured by that
    method's groups.
    """

    title = "Tree"
    hint = "Drag the line to cut; click a branch"
    script = "dendrogram.js"
    legends = ("groups", "passport")

    def draw(self) -> Drawing:
        level = self.state.level
        if not level.analysis.trees:
            return Drawing.note("There is no tree: the analysis ran neither Ward nor UPGMA.")
        figure = theme.plot(self.height, y="Height", tools=theme.along_samples())
        figure.min_border_left = theme.MARGIN
        branches = theme.columns("branches", "xs", "ys", "colour", "alpha")
        figure.multi_line("xs", "ys", color="colour", alpha="alpha", source=branches)
        theme.pixels(figure, "strips")
        ks = {k for ks in level.ks.values() for k in ks}
        trees = {}
        for method, tree in level.analysis.trees.items():
            layout = tree_layout(tree.linkage, tree.order)
            trees[method] = vars(layout) | {"cuts": {k: layout.cut_height(k) for k in ks}}
        return Drawing({"tree": figure}, {"trees": trees}, tools=ZOOM)
