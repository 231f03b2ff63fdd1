"""The verdict's support and the validation indices against K."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Any

from popviz.analysis import Analysis
from popviz.errors import check_choice
from popviz.stats.cluster.indices import INDICES, MODEL_SCORES
from popviz.style.palette import GROUPS, INK
from popviz.views import theme
from popviz.views.view import Drawing, View

_SUPPORT = "#b44890"
"""Apart from the blue of the current method; `.level` in style.css is its key."""


class KCurves(View):
    """Each index against K, for the current method with the others in grey. A click sets K.

    A band marks the current K, and a ring the best. The verdict's support is one curve for all
    methods, with a diamond at each of its levels.

    Parameters
    ----------
    indices
        "support" and columns of `Analysis.scores`; by default all that there are.
    all_methods
        Whether to draw the other methods too.
    """

    title = "How many groups?"
    hint = "Click to set K"
    script = "curves.js"
    legends = ()
    height = 190

    def __init__(
        self,
        source: Any,
        *,
        indices: Iterable[str] | None = None,
        all_methods: bool = True,
        **settings: Any,
    ) -> None:
        super().__init__(source, **settings)
        self.all_methods = all_methods
        self._asked = None if indices is None else list(indices)
        for index in self._asked or ():
            check_choice("indices", index, self._offered())

    def _offered(self) -> list[str]:
        analysis = self.state.analysis
        held = analysis.scores.columns[2:] if isinstance(analysis, Analysis) else ()
        return list(dict.fromkeys(["support", *held, *INDICES, *MODEL_SCORES]))

    @property
    def indices(self) -> list[str]:
        """The curves to draw, where the analysis has them."""
        return self._offered() if self._asked is None else self._asked

    def draw(self) -> Drawing:
        scores = self.state.analysis.scores
        shown = [name for name in self.indices if name in scores and scores[name].notna().any()]
        support = self._support()
        if not shown and not support:
            return Drawing.note("There are no scores to draw.")
        about = {index: self.state.analysis.about("index", index) for index in shown}
        indices = {
            index: {
                "name": about[index].title,
                "better": "lower" if about[index].lowest_is_best else "higher",
                "curves": {
                    method: {"k": rows["k"].tolist(), "value": rows[index].to_numpy(float)}
                    for method, rows in scores.groupby("method", sort=False)
                },
            }
            for index in shown
        }
        figures = {"support": self._support_panel()} if support else {}
        figures |= {index: self._index_panel(about[index].title) for index in shown}
        slots = "".join(f'<div data-figure="{escape(name)}"></div>' for name in figures)
        data = {"indices": indices, "support": support, "all": self.all_methods}
        key = '<div class="legend"></div>' if self.all_methods else ""
        return Drawing(figures, data, html=f'<div class="panels">{slots}</div>', tools=key)

    def _support(self) -> dict[str, Any] | None:
        verdict = self.state.analysis.verdict
        if "support" not in self.indices or verdict is None or verdict.support.isna().all():
            return None
        curve = verdict.support.dropna()
        return {
            "k": curve.index.tolist(),
            "value": curve.tolist(),
            "levels": list(verdict.levels),
            "advised": verdict.k,
        }

    def _panel(self, label: str) -> Any:
        panel = theme.plot(self.height, x="K", y=label)
        panel.xaxis.ticker.update(min_interval=1, desired_num_ticks=7 if self.all_methods else 3)
        panel.yaxis.ticker.desired_num_ticks = 3
        panel.ygrid.visible = True
        if not self.all_methods:  # these panels are narrow, and a title takes no width
            panel.axis.axis_label = None
            panel.title.update(text=label, standoff=2)
        return panel

    def _support_panel(self) -> Any:
        panel = self._panel("Support")
        panel.yaxis.ticker = [0, 0.5, 1]
        curve = theme.columns("curve", "k", "value")
        panel.line("k", "value", source=curve, color=_SUPPORT, width=2)
        panel.scatter("k", "value", source=curve, color=_SUPPORT, size=4)
        levels = theme.columns("levels", "k", "value")
        panel.scatter("k", "value", source=levels, color=_SUPPORT, marker="diamond", size=13)
        return panel

    def _index_panel(self, label: str) -> Any:
        panel = self._panel(label)
        others = theme.columns("others", "xs", "ys", "dash")
        panel.multi_line("xs", "ys", source=others, color=INK, line_dash="dash")
        current = theme.columns("current", "k", "value")
        panel.line("k", "value", source=current, color=GROUPS[0], width=2)
        panel.scatter("k", "value", source=current, color=GROUPS[0], size=4)
        best = theme.columns("best", "k", "value")
        panel.scatter("k", "value", source=best, fill_color=None, line_color=GROUPS[0], size=11)
        return panel
