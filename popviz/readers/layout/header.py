"""Tell the header and the samples from the titles, notes and totals around them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from popviz.errors import name_some
from popviz.readers.layout.coding import GLANCE, TOP, Coding, NoCallsError, body
from popviz.readers.layout.names import CHROMOSOME, POSITION, is_label, key, names_loci
from popviz.readers.table import Table

_ALWAYS_NOTES = {"chr", "chrom", "chromosome", "pos", "position", "alleles", "total"}
_NOTES = {
    *(*CHROMOSOME, *POSITION, "cm", "strand", "allele", "ref", "alt", "counted", "dye", "motif"),
    *("assembly", "center", "protlsid", "assaylsid", "panel", "panellsid", "qccode", "size"),
    *("maf", "callrate", "missing", "pic", "he", "ho", "mean", "average", "sum", "count", "range"),
    *("frequency", "freq"),
}
"""Rows that describe loci, unless a sample happens to have the name."""
_SUMS = {"total", "sum", "mean", "average"}
_ALLELE_HEADING = re.compile(r"(allele?|alelo|al|a|size|peak)?[\W_]*[1-8a-h]", re.IGNORECASE)
_NAMED = 0.1
"""The share of columns that a header must name; an octoploid locus names one in eight."""
_FILLED = 0.4
"""A row with fewer cells is a title; a header of diploid loci may fill only half."""
_SEEN_AGAIN, _ROWS_TO_TELL = 0.25, 10
"""Of a first sample's alleles, more than this share comes again within so many rows."""


@dataclass(frozen=True)
class Sheet:
    """A table parted into its header and its samples."""

    coding: Coding
    headings: list[str]
    data: Table
    notes: dict[str, list[str]]
    """Rows that describe the loci, by the `key` of their first cell."""
    header: int | None
    """The row of the whole table that holds the headings."""


def find_sheet(table: Table, coding: Coding, header_row: int | None = None) -> Sheet:
    """Find the header, and set aside the rows that are not samples."""
    loci = np.flatnonzero(coding.columns(body(table)))
    loci = (
        loci if len(loci) else np.flatnonzero(coding.is_typical[table.codes[:GLANCE]].any(axis=0))
    )
    loci = loci[1:] if len(loci) > 1 and loci[0] == table.first_column else loci
    if not len(loci):
        raise NoCallsError
    if header_row is None:
        header = _find_header(table, coding, loci)
    else:
        header = table.row_at(header_row) if header_row else None
    start, stop = 0 if header is None else header + 1, len(table)
    headings = [""] * table.width if header is None else table.row(header)
    keys = [key(word) for word in table.column(table.first_column)]
    while start < stop and _is_note(table, coding, loci, start, keys, on_top=True):
        headings = [
            name or (below if is_label(below) and not _ALLELE_HEADING.fullmatch(below) else "")
            for name, below in zip(headings, table.row(start), strict=True)
        ]
        start += 1
    while stop > start and _is_note(table, coding, loci, stop - 1, keys, on_top=False):
        stop -= 1
    if start == stop:
        raise table.source.error("there is a header but no samples. Check that the file is whole.")
    data = table.rows(slice(start, stop))
    if header is not None and (data.codes[:, loci[:1]] == table.codes[header, loci[:1]]).any():
        data = data.rows(np.flatnonzero((data.codes != table.codes[header]).any(axis=1)))
    skipped = [row for row in (*range(start), *range(stop, len(table))) if row != header]
    if header is not None and not table.transposed:
        headings = data.over_row_names(headings, int(table.widths[header]))
    if not table.transposed:
        data.check_widths(None if header is None else headings)
    _record(table, header, skipped)
    return Sheet(coding, headings, data, {keys[row]: table.row(row) for row in skipped}, header)


def transposed(table: Table, sheet: Sheet) -> Sheet:
    """The sheet of the same table when its samples are in columns."""
    rows = np.isin(table.lines, sheet.data.lines)
    if sheet.header is not None:
        rows[sheet.header : np.argmax(rows)] = True
    whole = table.rows(rows)
    if sheet.header is not None and not sheet.headings[0] and whole.codes[0, 0]:
        codes = whole.codes.copy()
        codes[0] = np.roll(codes[0], 1)
        whole = replace(whole, codes=codes)
    filled = np.flatnonzero(whole.codes.any(axis=0))
    return find_sheet(whole.transpose().rows(filled), sheet.coding)


def _find_header(table: Table, coding: Coding, loci: np.ndarray) -> int | None:
    top = table.codes[:TOP]
    ranks = []
    for row, codes in enumerate(top):
        names = np.unique(codes[loci][coding.is_foreign[codes[loci]]])
        count = 0 if _numbers_alleles(list(table.words[codes[loci]])) else len(names)
        corner = table.words[codes[table.first_column]]
        count *= key(corner) not in _SUMS
        ranks.append((count, names_loci(corner), np.count_nonzero(codes), -row))
    count, _, _, row = max(ranks)
    if count and count >= _NAMED * len(loci):
        return -row
    # The loci are named with numbers, or not at all.
    first = int(np.argmax(np.count_nonzero(top[:, loci], axis=1) >= _FILLED * len(loci)))
    corner = table.words[top[first, table.first_column]]
    names, below = top[first, loci], table.codes[first + 1 :, loci]
    unseen = len(below) >= _ROWS_TO_TELL and (below == names).any(axis=0).mean() < _SEEN_AGAIN
    return first if not corner or is_label(corner) or names_loci(corner) or unseen else None


def _numbers_alleles(words: list[str]) -> bool:
    """Whether a row reads like "allele 1, allele 2, allele 1, allele 2"."""
    period = len(set(words))
    return (
        1 < period < len(words)
        and words[period:] == words[:-period]
        and all(_ALLELE_HEADING.fullmatch(word) for word in words[:period])
    )


def _is_note(
    table: Table, coding: Coding, loci: np.ndarray, row: int, keys: list[str], on_top: bool
) -> bool:
    codes, name = table.codes[row], keys[row]
    corner = table.words[codes[table.first_column]].strip("-")
    foreign = 2 * coding.is_foreign[codes[loci]].sum() > np.count_nonzero(codes[loci])
    # In a table of a/b or letters, a row of proper calls is a sample whatever its name.
    plain = coding.family in ("sizes", "scores") or not coding.is_typical[codes[loci]].any()
    if name in _ALWAYS_NOTES or (
        name in _NOTES and (table.transposed or (plain and len(name) > 2) or foreign)
    ):
        return True
    if not on_top:
        remark = corner.startswith(("#", "*")) or corner.count(" ") >= 2
        alone = np.count_nonzero(codes) == 1
        if alone and remark and not corner.startswith(("#", "*")):
            remark = np.median([id_.count(" ") for id_ in table.column(table.first_column)]) < 1
        return bool(alone and remark)
    if not corner or (is_label(corner) and corner.isalpha()):
        untyped = not corner and not coding.is_call[codes[loci]].any()
        return bool(foreign or untyped) or _numbers_alleles(list(table.words[codes[loci]]))
    return bool(foreign and table.transposed and not coding.is_typical[codes[loci]].all())


def _record(table: Table, header: int | None, skipped: list[int]) -> None:
    source = table.source
    if table.transposed:
        if skipped:
            names = [table.row(row)[table.first_column] or "(no heading)" for row in skipped]
            source.decide("columns that are not samples", name_some(names))
        return
    source.decide(
        "header", "none" if header is None else f"line {table.line(header)}", "header_row"
    )
    if skipped:
        source.decide("lines that are not samples", name_some([table.line(row) for row in skipped]))
