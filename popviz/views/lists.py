"""Lists of accessions that deserve a second look. A click on a row selects its accessions."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd

from popviz.errors import InputError, name_some
from popviz.stats.popgen.conflicts import passport_conflicts
from popviz.stats.popgen.duplicates import duplicates
from popviz.views.view import Drawing, View


class Listing(View):
    """A table whose rows each stand for one or more samples."""

    hint = "Click a row to select"
    script = "listing.js"
    legends = ()
    height = 300

    def _listing(
        self,
        table: pd.DataFrame,
        members: Iterable[Sequence[str]],
        caption: str,
        widths: Sequence[int],
    ) -> Drawing:
        """`table` holds text; `members` are each row's ids; `widths` are the columns' per cent."""
        place = {one: number for number, one in enumerate(self.state.level.ids)}
        head = "".join(
            f'<th style="width: {width}%" title="{escape(name)}">{escape(name)}</th>'
            for name, width in zip(table.columns, widths, strict=True)
        )
        return Drawing(
            data={
                "rows": table.to_numpy().tolist(),
                "samples": [[place[one] for one in ids] for ids in members],
            },
            tools="<button data-all>Select all</button>",
            html=f"""
            <p class="caption">{escape(caption)}</p>
            <div class="table" style="max-height: {self.height:d}px" tabindex="0">
              <table role="grid" aria-label="{self.title}">
                <thead><tr>{head}</tr></thead><tbody></tbody>
              </table>
            </div>""",
        )


class Contradictions(Listing):
    """Accessions in another genetic group than the others with their passport value."""

    title = "Group contradicts passport"
    redraw_on = ("method", "k", "color_by", "named")

    def draw(self) -> Drawing:
        state, column = self.state, self.state.color_by
        if column is None or state.k == 1:
            return Drawing.note("Choose a passport column, and two or more groups.")
        analysis = state.analysis
        groups = analysis.memberships(state.method, state.k)
        try:
            found = passport_conflicts(
                state.level.collection, groups, column, distances=analysis.distances
            )
        except InputError as error:
            return Drawing.note(str(error))
        if found.empty:
            return Drawing.note(f'No genetic group contradicts the passport column "{column}".')
        table = pd.DataFrame(
            {
                "Accession": found.index,
                "Passport": found["passport"].astype("str"),
                "Is in": found["group"].map(state.legend),
                "With mostly": found["group_mostly"].astype("str").fillna(""),
                "Expected in": found["usual_group"].map(state.legend),
            }
        )
        caption = (
            f"{len(found):,} of {len(groups):,} sit apart from the others with their value of "
            f'"{column}"; the clearest come first.'
        )
        return self._listing(table, ([one] for one in found.index), caption, (21, 23, 16, 23, 17))


class Duplicates(Listing):
    """Sets of accessions whose genotypes are the same but for errors; then near relatives."""

    title = "Likely duplicates"

    def draw(self) -> Drawing:
        analysis = self.state.analysis
        try:
            found = duplicates(self.state.level.collection, distances=analysis.distances)
        except InputError as error:
            return Drawing.note(str(error))
        sets, near = found.sets, found.near
        pairs = list(zip(near["near_to"], near["id"], strict=True))
        alike = found.genotypes[found.genotypes.isin(found.genotypes[list(found.unproven)])]
        clones = [tuple(ids) for ids in alike.groupby(alike).groups.values() if len(ids) > 1]
        clones.sort(key=len, reverse=True)
        if not (members := [*sets["ids"], *clones, *pairs]):
            return Drawing.note(found.text)
        kinds = ["duplicates"] * len(sets) + ["unproven"] * len(clones) + ["relatives"] * len(near)
        table = pd.DataFrame(
            {
                "Accessions": [name_some(ids, 30) for ids in members],
                "Are": kinds,
                "Size": [f"{len(ids):,}" for ids in members],
                "Distance": [f"{apart:.3f}" for apart in sets["distance"]]
                + [""] * len(clones)
                + [f"{apart:.3f}" for apart in near["distance"]],
            }
        )
        return self._listing(table, members, found.text, (47, 21, 13, 19))
