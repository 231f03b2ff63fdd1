"""How well each sample sits in its group."""

import numpy as np
from bokeh.models.annotations.geometry import Span

from popviz.style.palette import INK
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View

_STEPS = 10_000


class Silhouettes(View):
    """Each sample's silhouette, group by group. Below zero, another group is nearer."""

    title = "Fit of each accession"
    hint = "Below zero, another group is nearer"
    script = "silhouettes.js"

    def draw(self) -> Drawing:
        analysis = self.state.level.analysed
        figure = theme.plot(self.height, y="Silhouette", tools=theme.along_samples())
        figure.update(min_border_left=theme.MARGIN, min_border_bottom=32)
        theme.pixels(figure, "bars")
        figure.add_layout(Span(name="mean", dimension="width", line_color=INK, line_dash="dashed"))
        widths = {
            method: {
                k: np.round((analysis.silhouettes(method, k).to_numpy() + 1) * _STEPS).astype(int)
                for k in ks
                if k > 1
            }
            for method, ks in self.state.level.ks.items()
        }
        return Drawing({"silhouettes": figure}, {"widths": widths, "steps": _STEPS}, tools=ZOOM)
