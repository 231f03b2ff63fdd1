"""The principal coordinates, with a lasso."""

import numpy as np

from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View


class Scatter(View):
    """Samples on two principal coordinates. Draw around points, or click one, to select."""

    title = "PCoA"
    hint = "Draw to select"
    script = "scatter.js"
    legends = ("groups", "passport")
    height = 420

    def draw(self) -> Drawing:
        ordination = self.state.level.analysed.ordination
        coordinates = ordination.coordinates
        figure = theme.plot(self.height, x="x", y="y", tools=theme.lasso())
        theme.points(figure)
        axes = [
            {"name": f"{name} ({share:.1%})", "values": coordinates[name].to_numpy()}
            for name, share in zip(coordinates, np.asarray(ordination.explained), strict=False)
        ]
        menus = """
            <select data-axes aria-label="Axes" title="Axes"></select>
            <select data-colour aria-label="Colour by" title="Colour by"></select>"""
        return Drawing({"scatter": figure}, {"axes": axes}, tools=ZOOM + menus)
