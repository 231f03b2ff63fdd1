"""How much variation each group holds."""

from html import escape

import pandas as pd

from popviz.stats.popgen.diversity import diversity
from popviz.style.palette import group_colours
from popviz.views.view import Drawing, View

_MEASURES = {
    "n": ("Accessions", "{:,.0f}"),
    "he": ("He", "{:.3f}"),
    "ho": ("Ho", "{:.3f}"),
    "allelic_richness": ("Allelic richness", "{:.2f}"),
    "private_alleles": ("Private alleles", "{:,.0f}"),
}


class Diversity(View):
    """Expected and observed heterozygosity, allelic richness and private alleles, by group."""

    title = "Diversity"
    hint = "He is the expected heterozygosity, Ho the observed"
    script = "diversity.js"
    redraw_on = ("method", "k")
    saved_for_every_cut = True

    def draw(self) -> Drawing:
        state = self.state
        collection = state.level.collection
        if collection.kind == "distances":
            return Drawing.note("Diversity needs genotypes; this collection has only distances.")
        found = diversity(collection, state.labels)
        table = found.reindex(range(1, state.k + 1))[list(_MEASURES)].dropna(axis=1, how="all")
        colours = group_colours(state.analysis.colours(state.method, state.k))
        caption = "A private allele occurs in one group only."
        if drawn := found.attrs.get("rarefied_to_samples"):
            caption = f"Richness counts alleles per locus in {drawn:,} samples. {caption}"
        head = "".join(f"<th>{_MEASURES[name][0]}</th>" for name in table.columns)
        body = "".join(
            f'<tr><td><i class="swatch" style="background: {colour}"></i><span data-group></span>'
            f"</td>{''.join(_cell(table[name], row, colour) for name in table.columns)}</tr>"
            for row, colour in enumerate(colours)
        )
        return Drawing(
            tools="<button data-download>Download</button>",
            html=f"""
            <div class="table" tabindex="0">
              <table class="measures" aria-label="Diversity by group">
                <thead><tr><th>Group</th>{head}</tr></thead><tbody>{body}</tbody>
              </table>
            </div>
            <p class="caption">{escape(caption)}</p>""",
        )


def _cell(column: pd.Series, row: int, colour: str) -> str:
    """A number over a bar, which is full for the largest in the column."""
    value = column.iloc[row]
    if pd.isna(value):
        return "<td></td>"
    bar = f"background: {colour}; width: {value / (column.max() or 1):.1%}"
    return f'<td>{_MEASURES[str(column.name)][1].format(value)}<i style="{bar}"></i></td>'
