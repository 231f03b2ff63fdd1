"""Join a table of what is known about the samples to their ids."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from popviz.collection import Collection
from popviz.collection.matching import match_ids
from popviz.errors import InputError, name_some
from popviz.readers.passport.columns import typed
from popviz.readers.passport.descriptors import derive
from popviz.readers.passport.table import (
    FEW,
    find_id_column,
    id_words,
    part_header,
    row_of_each_id,
    sheet_rank,
)
from popviz.readers.source import Options, Source
from popviz.readers.table import Table, read_table, table_of_frame

Passport = str | os.PathLike[str] | pd.DataFrame


def attach_passport(
    collection: Collection, passport: Passport, *, options: Options | None = None
) -> Collection:
    """Add the columns of a passport table to a collection, as `popviz.read` does with `passport=`.

    >>> collection = Collection.from_dosages([[0, 1], [2, 1]], ids=["B73", "Mo17"])
    >>> origins = pd.DataFrame({"ACCENUMB": ["MO-17", "B73"], "ORIGCTY": ["USA", "USA"]})
    >>> attach_passport(collection, origins).report.loosely_matched
    (('Mo17', 'MO-17'),)
    """
    return join_passport(collection, {}, passport, options or Options(), {})


def join_passport(
    collection: Collection,
    labels: Mapping[str, Sequence[str]],
    passport: Passport | None,
    options: Options,
    replicates: Mapping[str, str],
) -> Collection:
    """Add the marker file's `labels` (text, in sample order) and the passport, if any.

    `replicates` of a sample share its row.
    """
    if passport is None or isinstance(passport, pd.DataFrame):
        source = Source("The passport", None, options, prefix="passport_")
    elif isinstance(passport, str | os.PathLike):
        source = Source.at(passport, options, "passport_")
    else:
        raise InputError(f"passport= takes a path or a DataFrame, not {type(passport).__name__}.")
    ids, report, table = list(collection.ids), collection.report, collection.passport
    for name, words in labels.items():
        table[name] = typed(source, name, words).array
    if passport is not None:
        headings, data, column = _read(source, passport, collection, table)
        rows = row_of_each_id(data, column, ids)
        pairs = match_ids([one for one in ids if one not in replicates], rows)
        pairs |= {one: pairs[first] for one, first in replicates.items() if first in pairs}
        matched = data.rows(np.array([rows[one] for one in pairs.values()]))
        joined = pd.DataFrame(_columns(matched, headings, column, passport), list(pairs))
        table = _side_by_side(table, joined.reindex(table.index))
        source.decide("rows joined", f"{len(pairs):,} of {len(ids):,} samples have one")
        if len(pairs) < FEW * len(ids):
            warnings.warn(
                f"{source.name}: only {len(pairs):,} of {len(ids):,} samples have a row, by the "
                f"column {headings[column] or column + 1!r}. The others are spelled like "
                f"{name_some([one for one in ids if one not in pairs], 3)}. If another column "
                "holds the sample ids, name it with passport_id_column=.",
                stacklevel=3,
            )
        used = set(pairs.values())
        report = replace(
            report,
            unmatched=tuple(one for one in ids if one not in pairs),
            without_genotype=tuple(one for one in rows if one not in used),
            loosely_matched=tuple(
                pair for pair in pairs.items() if replicates.get(pair[0], pair[0]) != pair[1]
            ),
        )
    table = derive(source, table)
    report = replace(report, decisions=(*report.decisions, *source.decisions))
    return replace(collection.with_passport(table), report=report)


def _read(
    source: Source, passport: Passport, collection: Collection, own: pd.DataFrame
) -> tuple[list[str], Table, int]:
    """The headings, the rows below them and the column of ids."""
    ids = list(collection.ids)
    if isinstance(passport, pd.DataFrame):
        table = table_of_frame(source, passport)
    else:
        table = read_table(source, prefer=lambda one: sheet_rank(one, ids, collection.loci))
    is_id = id_words(table, ids)
    headings, data = part_header(table, is_id) if len(table) else ([], table)
    if not len(data):
        raise source.error("the passport has no rows. Check that this is the right file.")
    data.check_widths(headings)
    column = find_id_column(data, headings, ids, is_id, own)
    source.decide("ids", headings[column] or f"column {column + 1}", "id_column")
    return headings, data, column


def _columns(
    data: Table, headings: list[str], id_column: int, passport: Passport
) -> dict[str, Any]:
    """All but the ids. What is not text in a DataFrame keeps the type it was given."""
    columns: dict[str, Any] = {}
    for place, heading in enumerate(headings):
        if place == id_column or not (heading or data.codes[:, place].any()):
            continue
        name = heading or f"column {place + 1}"
        name = f"{name} ({place + 1})" if name in columns else name
        columns[name] = typed(data.source, name, data.column(place)).array
        if isinstance(passport, pd.DataFrame) and len(headings) - place <= passport.shape[1]:
            given = passport.iloc[data.lines - 1, place - len(headings)]
            if not pd.api.types.is_string_dtype(given.dtype):
                columns[name] = given.array
    return columns


def _side_by_side(own: pd.DataFrame, joined: pd.DataFrame) -> pd.DataFrame:
    """Where both have a column, the passport's keeps the name."""
    for name in own.columns.intersection(joined.columns):
        column = own.pop(name)
        if not column.astype("str").equals(joined[name].astype("str")):
            own[f"{name} (marker file)"] = column
    return pd.concat([own, joined], axis=1)
