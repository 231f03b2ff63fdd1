"""STRUCTURE-style bars both ways round: samples by group, and groups by passport."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from popviz.errors import check_choice
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.view import Drawing, View

_SECTIONS = """
<span class="tools" data-sections>
  <select aria-label="Order of the sections" title="To move one section, select it">
    <option value="name">A to Z</option><option value="size">largest first</option>
    <option value="group">by main group</option><option value="own" hidden>your order</option>
  </select>
  <button aria-label="Move the selected section left">&larr;</button>
  <button aria-label="Move the selected section right">&rarr;</button>
</span>"""


class _Rows(View):
    """A row for each K and a panel for each method."""

    def __init__(
        self,
        source: Any,
        *,
        ks: Iterable[int] | None = None,
        methods: Iterable[str] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(source, **settings)
        offered = self.state.level.ks
        self.ks = None if ks is None else [int(k) for k in ks]
        self.methods = None if methods is None else list(methods)
        # The group legend describes the current grouping, which fixed rows do not follow.
        self.legends = ("passport",) if self.ks or self.methods else ("groups", "passport")
        for method in self.methods or ():
            check_choice("methods", method, offered)
        for k in self.ks or ():
            check_choice("ks", k, sorted({k for ks in offered.values() for k in ks}))

    def _panel(self, rows: int) -> Any:
        raise NotImplementedError

    def _drawing(self, tools: str = "") -> Drawing:
        methods = self.methods and [m for m in self.methods if m in self.state.level.ks]
        count = len(methods or [None])
        figures = {f"panel{i}": self._panel(len(self.ks or [None])) for i in range(count)}
        for panel in figures.values():
            panel.update(
                min_border_left=theme.MARGIN, min_border_top=20 if self.ks or methods else 4
            )
        return Drawing(figures, {"ks": self.ks or None, "methods": methods or None}, tools=tools)


class Bars(_Rows):
    """A bar for each sample, coloured by group or by ancestry shares, in passport sections.

    Parameters
    ----------
    ks
        Stack these K, all in one sample order. By default the bars follow the current K.
    methods
        Set these methods side by side. By default the bars follow the current method.
    """

    title = "Accessions"
    script = "bars.js"
    height = 180

    def _panel(self, rows: int) -> Any:
        height = self.height if rows == 1 else 60 + max(24, min(64, 300 // rows)) * rows
        panel = theme.plot(height, tools=theme.along_samples())
        panel.min_border_bottom = 32
        theme.pixels(panel, "bars")
        return panel

    def draw(self) -> Drawing:
        order = (
            '<label>Order by <select data-order aria-label="Order of the bars"></select></label>'
        )
        mixed = """
            <span data-mixed title="An accession with no ancestry share this large is mixed">
              <button></button> below
              <input type="number" min="0" max="1" step="0.05" aria-label="Threshold for mixed">
            </span>"""
        return self._drawing(ZOOM + mixed + order + _SECTIONS)


class MakeUp(_Rows):
    """A bar for each group, coloured by the passport values of its samples.

    Takes `ks` and `methods` as `Bars` does.
    """

    title = "Make-up of the groups"
    hint = "Click a block to select it"
    script = "makeup.js"

    def _panel(self, rows: int) -> Any:
        panel = theme.plot(self.height if rows == 1 else 20 + 92 * rows)
        blocks = theme.columns("blocks", "left", "right", "bottom", "top", "colour", "alpha")
        panel.quad("left", "right", "top", "bottom", source=blocks, line_color=None,
                   fill_color="colour", fill_alpha="alpha")  # fmt: skip
        return panel

    def draw(self) -> Drawing:
        if self.state.level.passport.columns.empty:
            return Drawing.note("Add a passport table to see where each group comes from.")
        return self._drawing()
