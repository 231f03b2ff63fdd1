"""The verdict's support and the validation indices against K."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from popviz.errors import check_choice
from popviz.style.palette import GROUPS, INK
from popviz.views import theme
from popviz.views.view import Drawing, View

_INDICES = {
    "silhouette": ("Silhouette", "higher"),
    "pbc": ("PBC", "higher"),
    "calinski_harabasz": ("Calinski-Harabasz", "higher"),
    "dunn": ("Dunn", "higher"),
    "connectivity": ("Connectivity", "lower"),
    "cross_entropy": ("Cross-entropy", "lower"),
    "ln_p": ("ln P(D)", "higher"),
    "delta_k": ("Delta K", "higher"),
}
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
        offered = ["support", *_INDICES]
        self.indices = list(offered if indices is None else indices)
        for index in self.indices:
            check_choice("indices", index, offered)

    def draw(self) -> Drawing:
        scores = self.state.analysis.scores
        shown = [name for name in self.indices if name in scores and scores[name].notna().any()]
        support = self._support()
        if not shown and not support:
            return Drawing.note("There are no scores to draw.")
        indices = {
            index: {
                "name": _INDICES[index][0],
                "better": _INDICES[index][1],
                "curves": {
                    method: {"k": rows["k"].tolist(), "value": rows[index].to_numpy(float)}
                    for method, rows in scores.groupby("method", sort=False)
                },
            }
            for index in shown
        }
        figures = {"support": self._support_panel()} if support else {}
        figures |= {index: self._index_panel(_INDICES[index][0]) for index in shown}
        slots = "".join(f'<div data-figure="{name}"></div>' for name in figures)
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
