"""Lists of accessions that deserve a second look. A click on a row selects its accessions."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import pandas as pd

from popviz.errors import InputError
from popviz.stats.popgen.conflicts import passport_conflicts
from popviz.stats.popgen.duplicates import duplicates
from popviz.views.export import left_out
from popviz.views.view import Drawing, View
from popviz.views.wording import in_words

_OTHER_COLUMNS = 3
"""A saved file has the misfits of this many more passport columns; each is a run at every cut."""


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
        """`members` are each row's ids; `widths` are the columns' per cent.

        `table` holds text, or a group's number where its name is to stand.
        """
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
            tools="<button data-all>Select all</button><button data-download>Download</button>",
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
    redraw_on = ("method", "k", "color_by")
    saved_for_every_cut = True

    def variants(self) -> list[dict[str, Any]]:
        passport, shown = self.state.level.passport, self.state.color_by
        counts = passport.select_dtypes(exclude="floating").nunique()
        others = [
            name for name in counts.index[counts.between(2, len(passport) / 5)] if name != shown
        ]
        columns = dict.fromkeys([shown, None, *others[:_OTHER_COLUMNS]])
        return [cut | {"color_by": name} for cut in super().variants() for name in columns]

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
                "Is in": found["group"],
                "With mostly": found["group_mostly"].astype("str").fillna(""),
                "Expected in": found["usual_group"],
            }
        )
        caption = (
            f"{len(found):,} of {len(groups):,} sit apart from the others with their value of "
            f'"{column}"; the clearest come first.'
        )
        return self._listing(table, ([one] for one in found.index), caption, (21, 23, 16, 23, 17))


class LeftOut(Listing):
    """In full, the accessions and loci that were not analysed, and those with no passport."""

    title = "Left out"
    hint = ""
    height = 200

    def draw(self) -> Drawing:
        level = self.state.level
        report = level.collection.report
        rows = [(one, "Accession", why) for one, why in left_out(level).items()]
        if not level.above:
            rows += [(one, "Passport row", "Has no genotypes") for one in report.without_genotype]
            rows += [(one, "Accession", "Analysed with no passport") for one in report.unmatched]
        for removal in report.removals:
            rows += [
                (locus, "Locus", f"Filtered: {in_words(removal.step)}") for locus in removal.loci
            ]
        if not rows:
            return Drawing.note("Nothing was left out.")
        table = pd.DataFrame(rows, columns=["Name", "What", "Why"])
        return self._listing(table, [[]] * len(rows), f"{len(rows):,} in all.", (25, 20, 55))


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
                "Accessions": [", ".join(ids) for ids in members],
                "Are": kinds,
                "Size": [f"{len(ids):,}" for ids in members],
                "Distance": [f"{apart:.3f}" for apart in sets["distance"]]
                + [""] * len(clones)
                + [f"{apart:.3f}" for apart in near["distance"]],
            }
        )
        return self._listing(table, members, found.text, (47, 21, 13, 19))
