"""The groups on show as a table that says what they are. `js/export.js` writes the same columns."""

from typing import Any

import pandas as pd

from popviz.views.drill_down import Level
from popviz.views.state import State
from popviz.views.wording import in_words
from popviz.writers.groups import group_table

OWN_COLUMNS = ("mixed", "method", "K", "level", "left_out")


def left_out(level: Level) -> pd.Series:
    """By id, why each sample that was filtered or set aside has no group."""
    reasons: dict[str, str] = {}
    if level.divisible:
        for removal in () if level.above else level.collection.report.removals:
            reasons |= dict.fromkeys(removal.samples, f"Filtered: {in_words(removal.step)}")
        why = "Set aside: shares no typed locus with some other accession"
        reasons |= dict.fromkeys(level.analysed.set_aside, why)
    return pd.Series(reasons, dtype="str")


def left_out_passport(level: Level) -> pd.DataFrame:
    """The passport of those samples, blank where the analysis does not have it."""
    known = level.analysed.left_out_passport if level.divisible else None
    table = pd.DataFrame() if known is None else known.astype(object)
    return table.reindex(index=left_out(level).index, columns=level.passport.columns)


def export_table(state: State) -> pd.DataFrame:
    """`group_table`, with `OWN_COLUMNS` before the passport, and the samples left out below."""
    level, method, k = state.level, state.method, state.k
    names = state.legend if state.names else {}
    table = group_table(state.analysis, method=method, k=k, names=names).loc[level.ids]  # type: ignore[arg-type]
    first = table.shape[1] - level.passport.shape[1]
    reasons = left_out(level)
    outside = left_out_passport(level).set_axis(table.columns[first:], axis=1)
    table = pd.concat([table.astype(object), outside]).rename_axis("id")
    taken = {name.lower() for name in OWN_COLUMNS}
    table = table.rename(columns=lambda name: f"passport_{name}" if name.lower() in taken else name)
    mixed = state.analysis.memberships(method, k).max(axis=1) < state.mixed
    flags = mixed.map({True: "yes", False: "no"})
    own: tuple[Any, ...] = flags, level.title_of(method), k, level.trail, reasons
    for place, (name, values) in enumerate(zip(OWN_COLUMNS, own, strict=True), first):
        table.insert(place, name, values)
    return table
