"""How good the genotypes are, before or after any analysis."""

from __future__ import annotations

from html import escape
from typing import Any

import numpy as np

from popviz.analysis.quality import Quality as Measures
from popviz.analysis.quality import quality
from popviz.collection import Collection
from popviz.style.palette import GROUPS
from popviz.views import charts, theme
from popviz.views.heading import warning_rows
from popviz.views.lists import Duplicates, Listing
from popviz.views.standins import Unanalysed
from popviz.views.view import Drawing, View

_LABELS = {"missing": "Missing", "heterozygosity": "Heterozygous"}


class Quality(View):
    """Missing calls, allele frequencies, heterozygosity and duplicate accessions.

    Given a Collection, it runs no analysis. Click a bar or a row to select accessions; their ids
    are in `selected`.
    """

    legends = ()
    height = 160

    def __init__(self, source: Any, **settings: Any) -> None:
        self._unanalysed = isinstance(source, Collection)
        super().__init__(Unanalysed(source) if self._unanalysed else source, **settings)

    @property
    def selected(self) -> list[str]:
        """The ids of the highlighted samples."""
        return self.state.selected

    def alone(self, *, controls: bool = False) -> View:
        return _Titled(self) if self._unanalysed else super().alone(controls=controls)

    def draw(self) -> Drawing:
        collection = self.state.level.collection
        if collection.kind == "distances":
            return Drawing.note("Quality needs genotypes; this collection has only distances.")
        measures = quality(collection)
        parts: dict[str, View] = {
            "loci": LocusQuality(self, measures, self.height),
            "samples": SampleQuality(self, measures, self.height),
            "duplicates": Duplicates(self, height=self.height - 12),
            "worst": SampleList(self, measures, self.height - 12),
        }
        slots = [f'<div data-part="{name}"></div>' for name in parts]
        rows = "".join(f'<div class="cards">{"".join(slots[i : i + 2])}</div>' for i in (0, 2))
        html = f'<div class="stack">{warning_rows(measures.warnings)}{rows}</div>'
        return Drawing(html=html, parts=parts)


class _Titled(View):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.view = view

    def draw(self) -> Drawing:
        title = f"<h2>{escape(self.state.level.title)}</h2>"
        html = f'<div class="stack">{title}<div data-part="view"></div></div>'
        return Drawing(html=html, parts={"view": self.view})


class _Part(View):
    def __init__(self, source: View, measures: Measures, height: int) -> None:
        super().__init__(source, height=height)
        self.measures = measures
        self.samples = measures.samples[list(_LABELS)].dropna(axis=1, how="all")


class LocusQuality(_Part):
    """Missing calls, allele frequencies and heterozygosity over the loci."""

    title = "Loci"

    def draw(self) -> Drawing:
        loci, height = self.measures.loci, self.height
        figures = {"missing": charts.histogram(loci["missing"], "Missing calls", "Loci", height)}
        if self.state.level.collection.kind == "ssr":
            seen = self.measures.frequencies[lambda shares: shares > 0]
            figures["alleles"] = charts.histogram(seen, "Allele frequency", "Alleles", height)
        else:
            figures["alleles"] = charts.histogram(loci["maf"], "Minor allele", "Loci", height)
        if loci["heterozygosity"].notna().any():
            labels = ("Expected (He)", "Observed (Ho)")
            pair = loci["expected"], loci["heterozygosity"]
            figures["heterozygosity"] = charts.against_diagonal(*pair, labels, height)
        else:
            label = "Gene diversity"
            figures["diversity"] = charts.histogram(loci["expected"], label, "Loci", height)

        worst = loci["missing"].nlargest(3)[lambda shares: shares > 0]
        named = ", ".join(f"{locus} ({share:.0%})" for locus, share in worst.items())
        caption = f"{(loci['alleles'] < 2).sum():,} of {len(loci):,} do not vary. "
        caption += f"Most often missing: {named}." if named else "No call is missing."
        return Drawing(figures, html=charts.row(figures, caption))


class SampleQuality(_Part):
    """Missing and heterozygous calls over the samples. Click a bar, or drag across, to select."""

    title = "Accessions"
    hint = "Click a bar, or drag across"
    script = "histograms.js"

    def draw(self) -> Drawing:
        figures, data = {}, {}
        for name in self.samples.columns:
            shares = self.samples[name].to_numpy()
            edges = charts.share_bins(shares)
            bins = np.where(np.isnan(shares), -1, np.searchsorted(edges[1:-1], shares, "right"))
            data[name] = {"edges": (100 * edges).round(6).tolist(), "bins": bins}
            figure = theme.plot(self.height, x=f"{_LABELS[name]} (%)", y="Accessions")
            figure.xaxis.ticker.desired_num_ticks = 3
            bars = theme.columns("bars", "left", "right", "top", "alpha")
            figure.quad(
                "left", "right", "top", 0, source=bars, color=GROUPS[0], alpha="alpha", line_width=0
            )
            figures[name] = figure
        medians = [f"{self.samples[name].median():.1%} {_LABELS[name].lower()}" for name in figures]
        return Drawing(figures, data, charts.row(figures, f"Median calls: {', '.join(medians)}."))


class SampleList(_Part, Listing):
    """Every sample's missing and heterozygous calls, the worst typed first."""

    title = "Each accession"

    def draw(self) -> Drawing:
        worst = self.samples.sort_values(list(self.samples.columns), ascending=False, kind="stable")
        table = worst.map("{:.1%}".format, na_action="ignore").fillna("").rename(columns=_LABELS)
        widths = (38, 25, 37)[: 1 + table.shape[1]]
        caption = "The selected come first, then the worst typed."
        members = ([one] for one in table.index)
        return self._listing(table.reset_index(names="Accession"), members, caption, widths)
