"""Two methods side by side."""

from itertools import combinations
from typing import Any

from popviz.errors import check_choice
from popviz.stats.cluster.compare import compare
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View

_HTML = f"""
<style>
  .sides {{ display: grid; grid-template-columns: minmax(0, 1fr) auto minmax(0, 1fr); gap: 12px; }}
  @container (width < 720px) {{ .sides {{ grid-template-columns: minmax(0, 1fr); }} }}
  .sides .top {{ display: flex; justify-content: center; align-items: center; gap: 8px;
    height: 26px; }}
  .sides .middle {{ display: grid; justify-items: center; align-content: center; gap: 6px; }}
  .sides .middle p {{ text-align: center; white-space: pre-line; }}
  .popviz .matrix {{ display: grid; gap: 1px; font-size: 11px; text-align: center; }}
  .popviz .matrix > * {{ height: auto; min-width: 0; padding: 0; border: 0; border-radius: 3px;
    align-content: center; overflow: hidden; }}
  .popviz .matrix > [aria-pressed="true"] {{ box-shadow: inset 0 0 0 2px var(--text); }}
</style>
<div class="sides">
  <div data-side><div class="top"><h3></h3>{ZOOM}</div><div data-figure="left"></div></div>
  <div class="middle">
    <div class="matrix" role="group" aria-label="Confusion matrix"></div>
    <p role="status"></p>
  </div>
  <div data-side>
    <div class="top"><select aria-label="Compare with"></select>{ZOOM}</div>
    <div data-figure="right"></div>
  </div>
</div>"""


class Comparison(View):
    """The current method beside another at the same K, with their confusion matrix.

    A click on a cell selects the samples that it counts.

    Parameters
    ----------
    other
        The method to start with on the right.
    """

    title = "Two methods"
    hint = "Click a cell to select its accessions"
    script = "comparison.js"
    height = 360

    def __init__(self, source: Any, *, other: str | None = None, **settings: Any) -> None:
        super().__init__(source, **settings)
        check_choice("other", other, [*self.state.level.ks, None])
        self.other = other

    def draw(self) -> Drawing:
        analysis, ks = self.state.analysis, self.state.level.ks
        if len(ks) < 2:
            return Drawing.note("This analysis has only one method, so there is none to compare.")
        agreement = {}
        for one, other in combinations(ks, 2):
            for k in set(ks[one]) & set(ks[other]):
                both = compare(*(analysis.labels(name, k).to_numpy() for name in (one, other)))
                scores = [1 - both.misclassification, both.adjusted_rand]
                agreement[f"{one} {other} {k}"] = agreement[f"{other} {one} {k}"] = scores
        axes = self.state.level.analysed.ordination.coordinates.iloc[:, :2]
        x, y = axes.iloc[:, 0], axes.iloc[:, -1]
        figures = {
            side: theme.plot(self.height, x=str(x.name), y=str(y.name), tools=theme.lasso())
            for side in ("left", "right")
        }
        for figure in figures.values():
            theme.points(figure)
        data = {"x": x.to_numpy(), "y": y.to_numpy(), "agreement": agreement, "other": self.other}
        return Drawing(figures, data, _HTML)
