"""All the linked views on one screen."""

from __future__ import annotations

import os
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from popviz.views.bars import Bars, MakeUp
from popviz.views.choices import Choices, names_by_key
from popviz.views.comparison import Comparison
from popviz.views.controls import Controls, GroupLegend, PassportLegend
from popviz.views.curves import KCurves
from popviz.views.dendrogram import Dendrogram
from popviz.views.diversity import Diversity
from popviz.views.drill_down import Source
from popviz.views.export import export_table
from popviz.views.heading import Heading, Verdict
from popviz.views.heatmap import HeatMap
from popviz.views.keeper import keep_with_notebook
from popviz.views.lists import Contradictions, Duplicates, LeftOut
from popviz.views.map import Map
from popviz.views.quality import Quality
from popviz.views.scatter import Scatter
from popviz.views.silhouettes import Silhouettes
from popviz.views.splits import Splits
from popviz.views.standins import RunsAlone
from popviz.views.state import SETTINGS
from popviz.views.table import Table
from popviz.views.tabs import Rows, Tabs
from popviz.views.view import Drawing, View
from popviz.writers.sheets import table_rows, write_sheets

if TYPE_CHECKING:
    from popviz.views.widgets import IPyControls, PanelControls


def explore(
    source: Source,
    *,
    color_by: str | None = None,
    method: str | None = None,
    k: int | None = None,
    passport: pd.DataFrame | None = None,
    choices: Choices | None = None,
) -> Explorer:
    """Open linked views of an analysis. Leave the result as a cell's last line to see it.

    Parameters
    ----------
    source
        The result of `analyze`. A Collection is first analysed with the default settings.
        Ancestry runs, as from `read_ancestry`, are shown as far as they can be without genotypes.
    color_by
        The passport column to set beside the groups; by default one with a few distinct values.
    method, k
        Where to start; by default at the verdict.
    passport
        A table indexed by sample id: the passport of ancestry runs, or that of a collection before
        it was filtered, from which exports describe the samples left out.
    choices
        An explorer's `choices`, to take up as far as they fit this analysis. Names follow their
        groups' members. By default, those that were saved with the analysis.
    """
    arguments: dict[str, Any] = {"color_by": color_by, "method": method, "k": k, "choices": choices}
    explorer = Explorer(source, passport=passport, **arguments)
    keep_with_notebook(explorer.state, arguments)
    return explorer


def _shared(name: str, doc: str, *, settable: bool = True) -> Any:
    def put(explorer: Explorer, value: Any) -> None:
        setattr(explorer.state, name, value)

    return property(lambda self: getattr(self.state, name), put if settable else None, doc=doc)


def _linked(view: type[View]) -> Any:
    return property(view, doc=f"A linked `{view.__name__}`, to show in a cell of its own.")


class Explorer(View):
    """Linked views of one analysis. Whatever a click can change, Python can read and set."""

    method = _shared("method", "The clustering method.")
    k = _shared("k", "The number of groups.")
    color_by = _shared("color_by", "The passport column on show, or None.")
    selected = _shared(
        "selected", "The ids of the highlighted samples, as a list. A mask sets it too."
    )
    order = _shared("order", "How the bars are sorted: 'passport', 'group' or 'tree'.")
    mixed = _shared("mixed", "A sample with no ancestry share this large counts as mixed.")
    names = _shared("names", "The names of the current groups, such as {1: 'Pacific'}.")
    choices = _shared("choices", "All that has been chosen, at every level, as a plain dict.")
    groups = _shared("groups", "Each sample's group number, or name once named.", settable=False)
    analysis = _shared("analysis", "The analysis on show.", settable=False)

    controls = _linked(Controls)
    dendrogram = _linked(Dendrogram)
    scatter = _linked(Scatter)
    bars = _linked(Bars)
    makeup = _linked(MakeUp)
    curves = _linked(KCurves)
    silhouettes = _linked(Silhouettes)
    splits = _linked(Splits)
    table = _linked(Table)
    map = _linked(Map)
    heatmap = _linked(HeatMap)
    comparison = _linked(Comparison)
    diversity = _linked(Diversity)
    contradictions = _linked(Contradictions)
    duplicates = _linked(Duplicates)
    quality = _linked(Quality)

    @cached_property
    def ipywidgets(self) -> IPyControls:
        """The method picker, K slider and passport menu as ipywidgets."""
        from popviz.views.widgets import IPyControls

        return IPyControls(self.state)

    @cached_property
    def panel_widgets(self) -> PanelControls:
        """The same controls as Panel widgets."""
        from popviz.views.widgets import PanelControls

        return PanelControls(self.state)

    def __setattr__(self, name: str, value: Any) -> None:
        meant = get_close_matches(
            name.lower(), [*SETTINGS[:-2], "names", "choices"], 1, cutoff=0.75
        )
        if meant and not hasattr(type(self), name):
            raise AttributeError(f"An explorer has no {name!r}. Did you mean {meant[0]!r}?")
        super().__setattr__(name, value)

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write the groups on show as .csv or .xlsx, with the columns of the Export button."""
        return write_sheets({"groups": table_rows(export_table(self.state))}, path)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write an interactive .html report, or the whole analysis with its `choices` as .popviz.

        The report opens as the screen is now and needs no Python and no network. It holds the ids
        and the whole passport but no genotypes.
        """
        if Path(path).suffix.lower() != ".popviz":
            return super().save(path)
        top, choices = self.state.level.top, self.choices
        named, _ = names_by_key(top, choices)
        names = {cut: [named.get(key, "") for key in top.keys(*cut)] for cut in top.cuts}
        top.analysed.with_choices(choices, names).save(path)
        return Path(path)

    def alone(self, *, controls: bool = False) -> View:
        return self

    def drill_down(self, ids: Iterable[object] | None = None) -> None:
        """Analyse some samples again on their own, by default the selected ones.

        Large groups hide small ones. Every view, and `analysis` and `groups`, then describes only
        those samples, until `back`.
        """
        self.state.drill_down(ids)

    def back(self) -> None:
        """Go back up to the analysis that `drill_down` left, as it was."""
        self.state.back()

    def draw(self) -> Drawing:
        return Drawing.stack(
            {
                "heading": Heading(self),
                "verdict": Verdict(self),
                "controls": Controls(self),
                "groups": GroupLegend(self),
                "passport": PassportLegend(self),
                "tabs": Tabs(self, self._tabs()),
                "table": Table(self),
            }
        )

    def _tabs(self) -> dict[str, Rows]:
        analysis = self.analysis
        few = [k for k in analysis.ks if k > 1][:4]
        if isinstance(analysis, RunsAlone):
            return {
                "Overview": [[Bars(self)], [MakeUp(self, height=200)]],
                "Choosing K": [[KCurves(self)], [Splits(self)]],
                "Across K": [[Bars(self, ks=[k for k in analysis.ks if k > 1])]],
            }
        pair = [*(m for m in ["ward"] if m in analysis.methods), *list(analysis.ancestry)[-1:]]
        beside = pair if len(pair) == 2 else None
        brief = KCurves(
            self, indices=["support", "silhouette", "pbc"], all_methods=False, height=132
        )
        return {
            "Overview": [
                [Dendrogram(self, height=200), Scatter(self, height=200)],
                [Bars(self, height=132), brief],
            ],
            "Groups": [
                [MakeUp(self, height=240), Silhouettes(self, height=240)],
                [Diversity(self)],
            ],
            "Choosing K": [[KCurves(self, height=170)], [Splits(self)]],
            "Across K": [
                [Bars(self, ks=few, methods=beside)],
                [MakeUp(self, ks=few, methods=beside)],
            ],
            "Two methods": [[Comparison(self)]],
            "Map": [[Map(self)]],
            "Distances": [[HeatMap(self)]],
            "Misfits": [[Contradictions(self)]],
            "Quality": [[Quality(self)], [LeftOut(self)]],
        }
