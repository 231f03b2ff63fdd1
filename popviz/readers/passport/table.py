"""Find the header and the ids of a passport table, given the ids that it should hold."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection.matching import loose_key, match_ids
from popviz.errors import name_some
from popviz.readers.layout import names
from popviz.readers.passport.descriptors import meaning
from popviz.readers.table import Table

FEW = 0.5
"""A column that holds less than this share of the ids may hold them by chance."""
_CLOSE = 0.8  # A column with this share of the best one's ids could as well be the right one.
_TOP_ROWS = 30  # Titles and notes above a header take fewer lines.
_SOME_LOCI = 20  # Enough names to know a sheet of genotypes by.
_ID_WORDS = {"id", "ids", "code", "identifier"}


def id_words(table: Table, ids: Sequence[str]) -> NDArray[np.bool_]:
    """Which words of the table are sample ids, or are but for case and punctuation."""
    keys = {loose_key(one) for one in ids}
    longest, exact = 2 * max(map(len, ids)) + 8, set(ids)
    return table.where(lambda w: w in exact or (0 < len(w) <= longest and loose_key(w) in keys))


def id_counts(table: Table, is_id: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each column, how many different sample ids it holds."""
    return np.array([len(np.unique(codes[is_id[codes]])) for codes in table.codes.T], np.int64)


def sheet_rank(table: Table, ids: Sequence[str], loci: pd.Index) -> tuple[bool, bool, int]:
    """A passport sheet holds ids but not the loci; at best it says where most samples are from."""
    count = int(id_counts(table, id_words(table, ids)).max())
    words, some = "\n" + "\n".join(table.words), loci[:_SOME_LOCI]
    has_loci = 2 * sum(f"\n{name}" in words for name in some) > len(some)
    has_places = any(map(meaning, table.words[np.unique(table.codes[:_TOP_ROWS])]))
    return count > 0 and not has_loci, has_places and count >= FEW * len(ids), count


def part_header(table: Table, is_id: NDArray[np.bool_]) -> tuple[list[str], Table]:
    """The headings and the rows below them."""
    source, given = table.source, table.source.options.header_row
    header: int | None = 0
    if given is not None:
        header = table.row_at(given) if given else None
    elif source.path is not None:
        header = _find_header(table, is_id)
        place = "none" if header is None else f"line {table.line(header)}"
        source.decide("header", place, "header_row")
    if header is None:
        return [""] * table.width, table
    data = table.rows(slice(header + 1, None))
    return data.over_row_names(table.row(header), int(table.widths[header])), data


def _find_header(table: Table, is_id: NDArray[np.bool_]) -> int | None:
    """Among the wide rows above the first sample, the first that reads like headings."""
    top = table.codes[:_TOP_ROWS]
    filled = np.count_nonzero(top, axis=1)
    wide = [int(row) for row in np.flatnonzero(2 * filled > filled.max())]
    above = [row for row in wide if not is_id[top[: row + 1]].any()]

    def rank(row: int) -> tuple[bool, int, int]:
        headings = table.row(row)
        known = min(2, sum(map(names.is_label, headings)))
        return any(map(names.id_rank, headings)), known, -row

    if above:
        return max(above, key=rank)
    # The first wide row holds an id: it is a header only if it has no corner, or known headings.
    return wide[0] if not top[wide[0], table.first_column] or rank(wide[0])[0] else None


def find_id_column(
    data: Table,
    headings: list[str],
    ids: Sequence[str],
    is_id: NDArray[np.bool_],
    own: pd.DataFrame,
) -> int:
    """The column with the most sample ids, of those headed as ids if any has half as many."""
    source, counts = data.source, id_counts(data, is_id)
    ranks = np.array([3 if names.key(h) == "accenumb" else names.id_rank(h) for h in headings])
    held = counts.copy()
    if (given := source.options.id_column) is not None:
        best = data.column_named(headings, given, "id_column")
    else:
        for column in np.flatnonzero((counts > 0) & (ranks == 0)).tolist():
            share = counts[column] / len(ids)
            if _matches_by_chance(data, headings[column], column, bool(ranks.any()), share):
                counts[column] = 0
        rivals = np.flatnonzero((2 * counts >= counts.max()) & (ranks > 0))
        rivals = rivals if len(rivals) else np.flatnonzero(counts == counts.max())
        best = int(max(rivals, key=lambda column: (counts[column], ranks[column], -column)))
        _check_rivals(data, headings, ids, best, rivals[counts[rivals] >= _CLOSE * counts[best]])
    most = int(held.argmax())
    other = headings[most] or most + 1
    if given is None and 0 < counts[best] < FEW * held[most] and not data.counts_rows(most):
        chosen = headings[best] or best + 1
        raise source.error(
            f"{chosen!r} holds only {counts[best]:,} of the {len(ids):,} sample ids, and {other!r} "
            f"holds {held[most]:,} but is not headed as ids. Pass passport_id_column={other!r} or "
            f"passport_id_column={chosen!r}."
        )
    if counts[best] and match_ids(ids, data.column(best)):
        return best
    remedy = "Check that the files belong together, and that no spreadsheet has rewritten the ids."
    if most != best and held[most] >= FEW * len(ids):
        remedy = f"If {other!r} holds them, pass passport_id_column={other!r}."
    for name in own:
        if own[name].is_unique and 2 * own[name].isin(set(data.words[1:])).sum() > len(own):
            remedy = f"The marker file's column {name} does match: pass id_column={name!r}."
    raise source.error(
        f"the sample ids ({name_some(ids, 3)}) are not in {headings[best] or 'any column'} "
        f"({name_some(data.column(best), 3)}). {remedy}"
    )


def _matches_by_chance(
    data: Table, heading: str, column: int, has_id_heading: bool, share: float
) -> bool:
    """Row numbers, years and measurements can match ids that are numbers."""
    if not all(word.replace(".", "").isdigit() or not word for word in data.column(column)):
        return False
    if not heading:
        return has_id_heading and data.counts_rows(column)
    if set(names.tokens(heading)) <= names.COUNTERS:
        return has_id_heading
    # "NSFTV.ID" is some project's id for a sample; "Plot ID" is not.
    subject = " ".join(
        word for word in names.tokens(heading) if word not in _ID_WORDS | names.COUNTERS
    )
    is_label = names.is_label(subject) and not any(map(names.id_rank, subject.split()))
    return is_label or (share < FEW and column != data.first_column)


def _check_rivals(
    data: Table, headings: list[str], ids: Sequence[str], best: int, rivals: NDArray[np.intp]
) -> None:
    def rows(column: int) -> dict[str, int]:
        places = {word: row for row, word in enumerate(data.column(column))}
        return {one: places[word] for one, word in match_ids(ids, places).items()}

    chosen = rows(best) if len(rivals) > 1 else {}
    for rival in (int(column) for column in rivals if column != best):
        if 2 * sum(chosen.get(one, row) != row for one, row in rows(rival).items()) > len(chosen):
            one, other = (headings[column] or column + 1 for column in (best, rival))
            raise data.source.error(
                f"the sample ids occur in both {one!r} and {other!r}, on different rows. Pass "
                f"passport_id_column={one!r} or passport_id_column={other!r}."
            )


def row_of_each_id(data: Table, column: int, ids: Sequence[str]) -> dict[str, int]:
    """The row of each passport id. Repeats that disagree about a genotyped sample are an error."""
    source, rows = data.source, defaultdict(list)
    for row, one in enumerate(data.column(column)):
        rows[one].append(row)
    if blank := rows.pop("", None):
        source.decide("lines without an id", name_some([data.line(row) for row in blank]))
    repeated = {one: found for one, found in rows.items() if len(found) > 1}
    wanted = set(match_ids(ids, rows).values()) if repeated else set()
    conflicts = [
        f"{one} on {source.unit}s {name_some(data.lines[found[:-1]])} and {data.lines[found[-1]]}"
        for one, found in repeated.items()
        if one in wanted and (data.codes[found] != data.codes[found[0]]).any()
    ]
    if conflicts:
        raise source.error(
            f"these ids repeat with different values: {name_some(conflicts)}. "
            "Keep one row for each sample."
        )
    if repeated:
        source.decide("repeated ids", f"{name_some(repeated)} (identical rows, or not genotyped)")
    return {one: found[0] for one, found in rows.items()}
