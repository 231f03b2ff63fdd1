"""How much variation each group holds."""

from html import escape

import pandas as pd

from popviz.stats.popgen.diversity import diversity
from popviz.style.palette import group_colours
from popviz.views import charts
from popviz.views.view import Drawing, View

_MEASURES = {
    "he": ("He", "{:.3f}"),
    "ho": ("Ho", "{:.3f}"),
    "allelic_richness": ("Allelic richness", "{:.2f}"),
    "private_alleles": ("Private alleles", "{:,.0f}"),
}


class Diversity(View):
    """Expected and observed heterozygosity, allelic richness and private alleles, by group."""

    title = "Diversity"
    hint = "He is the expected heterozygosity, Ho the observed"
    redraw_on = ("method", "k", "named")
    height = 150

    def draw(self) -> Drawing:
        state = self.state
        collection = state.level.collection
        if collection.kind == "distances":
            return Drawing.note("Diversity needs genotypes; this collection has only distances.")
        found = diversity(collection, state.labels)
        table = found.reindex(range(1, state.k + 1))
        colours = group_colours(state.analysis.colours(state.method, state.k))
        shown = [name for name in _MEASURES if table[name].notna().any()]
        figures = {
            name: charts.group_bars(table[name], colours, _MEASURES[name][0], self.height)
            for name in shown
            if table[name].max() > 0
        }
        caption = "A private allele occurs in one group only."
        if drawn := found.attrs.get("rarefied_to_samples"):
            caption = f"Richness counts alleles per locus in {drawn:,} samples. {caption}"
        html = charts.row(figures, caption) + self._table(table, shown, colours)
        return Drawing(figures, html=html)

    def _table(self, table: pd.DataFrame, shown: list[str], colours: list[str]) -> str:
        columns = {"n": ("Accessions", "{:,.0f}")} | {name: _MEASURES[name] for name in shown}
        head = "".join(f'<th class="number">{title}</th>' for title, _ in columns.values())
        body = ""
        for (group, name), colour in zip(self.state.legend.items(), colours, strict=True):
            swatch = f'<i class="swatch" style="background: {colour}"></i>'
            body += f"<tr><td>{swatch}{escape(name)}</td>"
            for column, (_, form) in columns.items():
                value = table.at[group, column]
                body += f'<td class="number">{"" if pd.isna(value) else form.format(value)}</td>'
            body += "</tr>"
        return f"""
            <div class="table" style="max-height: 230px" tabindex="0">
              <table aria-label="Diversity by group">
                <thead><tr><th>Group</th>{head}</tr></thead><tbody>{body}</tbody>
              </table>
            </div>"""
