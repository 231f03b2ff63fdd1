"""The steps from a table to its columns, and the signs that it holds no genotypes at all."""

import numpy as np

from popviz.errors import InputError, name_some
from popviz.readers.cells import is_date, number, why_not_a_call
from popviz.readers.layout.coding import SURVEY, NoCallsError, body, find_coding
from popviz.readers.layout.columns import Columns, find_columns
from popviz.readers.layout.header import find_sheet, transposed
from popviz.readers.layout.names import has_digit
from popviz.readers.layout.orientation import samples_in_rows
from popviz.readers.layout.spelling import respelled
from popviz.readers.table import Table

_PASSPORT = "If this is a passport table, pass it as passport="
_MANY_LOCI = 0.4
"""A table with a greater share of columns like loci is no passport."""


def lay_out(table: Table) -> Columns:
    """Find the coding, the header, the orientation and the columns, in that order."""
    try:
        return _lay_out(respelled(table))
    except NoCallsError:
        raise table.source.error(
            f"no column holds genotypes (such as 151/153, AG or 0, 1, 2). {_PASSPORT}; otherwise "
            "check separator= and format=."
        ) from None


def _lay_out(table: Table) -> Columns:
    source, coding = table.source, find_coding(table)
    if coding is None or coding.family == "scores":
        _refuse_dates_and_fractions(table)
    if coding is None:
        raise NoCallsError
    sheet = find_sheet(table, coding, source.options.header_row)
    sheet.data.check_ending()
    try:
        in_rows = samples_in_rows(sheet)
        columns = find_columns(sheet if in_rows else transposed(table, sheet))
    except InputError as error:
        if coding.columns(body(table)).mean() >= _MANY_LOCI:
            raise
        raise InputError(f"{error} {_PASSPORT}.") from None
    source.decide("samples", "in rows" if in_rows else "in columns", "samples_in")
    if coding.family != "pairs" and source.options.first_locus is None:
        _refuse_a_few_odd_columns(columns)
    return columns


def _refuse_dates_and_fractions(table: Table) -> None:
    cells = body(table)[:, 1:SURVEY]
    used = np.unique(cells)
    for test in (is_date, lambda word: (number(word) or 0) % 0.5):
        found = np.zeros(len(table.words), bool)
        found[used] = [bool(test(word)) for word in table.words[used]]
        if not cells.size or found[cells].mean() <= 0.5:
            continue
        row, column = np.argwhere(table.where(test)[table.codes[:, 1:SURVEY]])[0]
        word = table.row(row)[column + 1]
        remedy = why_not_a_call(word) or "Check the file."
        if test is not is_date:
            remedy += " For ancestry fractions, use popviz.io.read_ancestry."
        raise table.error(f"{word!r}, like most cells, is not a genotype call. {remedy}", row)


def _refuse_a_few_odd_columns(columns: Columns) -> None:
    """A passport table may have a column or two of small numbers, or of letters."""
    sheet, few = columns.sheet, max(1, len(columns.labels))
    if len(columns.loci) > few + 2:
        return
    typed = [c for c in columns.loci if sheet.coding.is_call[sheet.data.codes[:, c]].any()]
    headings = [sheet.headings[column] for column in typed]
    if 0 < len(typed) <= few and all(headings) and not any(map(has_digit, headings)):
        raise columns.source.error(
            f"only {name_some(headings)} could hold genotypes. {_PASSPORT}; if these are loci, "
            f"pass first_locus={headings[0]!r}."
        )
