"""Sort the columns of a sheet into the id, the loci and the labels."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popviz.errors import InputError
from popviz.readers.alleles import refuse_cells
from popviz.readers.cells import (
    FOUR_DIGITS,
    SMALLEST_SIZE,
    SURE_SIZE,
    Cell,
    is_date,
    number,
    split_alleles,
)
from popviz.readers.layout import names
from popviz.readers.layout.coding import GLANCE, NO_SCORE, SURVEY, NoCallsError
from popviz.readers.layout.grouping import MOST_ALLELES, by_name
from popviz.readers.layout.header import Sheet
from popviz.readers.source import Source

Mask = NDArray[np.bool_]

_FEWEST_LOCI, _MOST = 3, 0.6
"""It takes so many loci, and this share of them, to show what is usual among them."""
_INITIALS, _SHORT_NAME = 2, 4
"""Headings without a digit that are this short name loci (La), or may (Gpi, MdhA)."""
_YEARS = range(1800, 2100)
"""A year looks like two alleles of two digits."""
_DAYS = 31
"""Numbers up to this may be parts of a date, or number plots and populations."""
_MANY_BAD_CELLS = 0.2
"""A column with a greater share of them may be no locus at all."""


@dataclass
class Columns:
    """Positions in a sheet."""

    sheet: Sheet
    id: int | None
    loci: NDArray[np.intp]

    @property
    def source(self) -> Source:
        return self.sheet.data.source

    def heading(self, column: int) -> str:
        return self.sheet.headings[column] or f"column {column + 1}"

    def argument(self, column: int) -> str:
        """How a keyword would name a column."""
        return repr(self.sheet.headings[column] or int(column) + 1)

    def as_labels(self, columns: list[int]) -> str:
        """The `label_columns=` to advise, which keeps the columns that the user has given."""
        every = [*np.flatnonzero(_given_labels(self.sheet)).tolist(), *columns]
        return f"label_columns=[{', '.join(map(self.argument, every))}]"

    @property
    def labels(self) -> list[int]:
        """The columns that hold something, and are neither id nor locus."""
        rest = np.setdiff1d(np.arange(self.sheet.data.width), self.loci)
        return [int(c) for c in rest if c != self.id and self.sheet.data.codes[:, c].any()]

    def side(self, column: int) -> str:
        """The keyword that says where the loci end on this column's side."""
        return "first_locus" if column - self.loci[0] < self.loci[-1] - column else "last_locus"

    def is_fixed(self, column: int) -> bool:
        """Whether the user has given that keyword."""
        return getattr(self.source.options, self.side(column)) is not None

    def undecided(self, column: int) -> InputError:
        """The error for an outer column that could be a locus or a label."""
        name = self.argument(column)
        return self.source.error(
            f"column {name} could be a locus or a label. If it is a label, pass "
            f"{self.as_labels([column])}; if it is a locus, pass {self.side(column)}={name}."
        )

    def unpaired(self, column: int) -> InputError:
        """The error for a locus that has lost a column."""
        name = self.argument(column)
        return self.source.error(
            f"column {name} stands alone, but the other loci have several columns each. Add its "
            f"missing partner or, if it is not a locus, pass {self.as_labels([column])}."
        )

    def set_aside(self, column: int) -> None:
        """Make a label of a column that pairs with no other, unless it may be half a locus."""
        values = [number(word) or 0 for word in self.sheet.data.column(column)[:GLANCE]]
        sized = np.median([value for value in values if value > 0] or [0]) >= SMALLEST_SIZE
        heading = self.sheet.headings[column]
        like_locus = names.has_digit(heading) or (sized and len(heading) <= _INITIALS)
        if self.is_fixed(column) or like_locus:
            raise self.unpaired(column)
        self.loci = self.loci[self.loci != column]

    def check_edges(self) -> None:
        """With one number a locus, only its heading can give away a numeric label."""
        headings = [self.sheet.headings[column] for column in self.loci]
        if sum(map(names.has_digit, headings)) < max(_FEWEST_LOCI, _MOST * len(headings)):
            return
        for edge, inner in ((0, 1), (-1, -2)):
            name, column = headings[edge], int(self.loci[edge])
            in_series = names.key(headings[inner]).rstrip("0123456789") == names.key(name)
            if not (names.has_digit(name) or in_series or self.is_fixed(column)):
                raise self.undecided(column)


def find_columns(sheet: Sheet) -> Columns:
    """The loci are the span of columns that hold calls, less those named as labels."""
    data, options = sheet.data, sheet.data.source.options
    named, given = _named_labels(sheet), _given_labels(sheet)
    likely = sheet.coding.columns(data.codes) & ~named & ~given
    likely[_odd_edges(sheet, np.flatnonzero(likely))] = False
    if (id_column := _find_id(sheet, likely, named)) is not None:
        given[id_column], likely[id_column] = True, False
    first, last = _span(sheet, np.flatnonzero(likely), named | given)
    if options.first_locus is not None:
        found, first = first, data.column_named(sheet.headings, options.first_locus, "first_locus")
        named[first : found or None] = False
    if options.last_locus is not None:
        found, last = last, data.column_named(sheet.headings, options.last_locus, "last_locus")
        if len(members := by_name(sheet.headings[last : last + MOST_ALLELES + 1])[0].members) > 1:
            last += len(members) - 1
        named[(found or 0) + 1 : last + 1] = False
    if first is None or last is None:
        raise NoCallsError
    filled = data.codes.any(axis=0) | np.array(sheet.headings, bool)
    inside = np.flatnonzero(filled & ~named & ~given)
    inside = inside[(inside >= first) & (inside <= last)]
    strangers = [c for c in inside[~likely[inside]] if first < c < last and _is_stranger(sheet, c)]
    # A column without a heading belongs with the one before it, even if that is a label.
    set_aside = {*strangers, *np.flatnonzero(named | given).tolist()} - {id_column}
    for column in inside.tolist() if sheet.header is not None else ():
        if not sheet.headings[column] and column - 1 in set_aside:
            set_aside.add(column)
    columns = Columns(sheet, id_column, np.setdiff1d(inside, list(set_aside)))
    if not len(columns.loci):
        raise data.source.error("no column lies between first_locus= and last_locus=. Check them.")
    for step in (-1, 1):
        _add_neighbours(columns, named | given, step)
    _check_cells(columns)
    return columns


def _named_labels(sheet: Sheet) -> Mask:
    named = np.array(names.labels_among(sheet.headings))
    letters = [heading.lower() for heading in sheet.headings]
    if "x" in letters and "y" in letters and "w" not in letters:
        named[[letters.index("x"), letters.index("y")]] = True
    for column in np.flatnonzero(named).tolist():
        named[column] = not _is_locus_by_another_name(sheet, column)
    return named


def _is_locus_by_another_name(sheet: Sheet, column: int) -> bool:
    """Whether a column headed like a label ("Tree A", "PC3") holds what only a locus would."""
    codes, coding = np.unique(sheet.data.codes[:, column]), sheet.coding
    sizes = [_size(word) for word in sheet.data.words[codes[coding.is_call[codes]]]]
    if coding.is_foreign[codes].any() or not coding.is_typical[codes].any():
        return False
    has_partner = (
        sheet.headings[column + 1 : column + 2] == [""] and column != sheet.data.first_column
    )
    has_partner = has_partner and bool(coding.is_call[sheet.data.codes[:, column + 1]].any())
    if min(sizes) >= SMALLEST_SIZE and (coding.family == "pairs" or has_partner):
        return not names.id_rank(sheet.headings[column])
    short_stem = re.match(r"(?i)(pc|pop)\W?_?\d", sheet.headings[column])
    return bool(short_stem) and (coding.family != "sizes" or min(sizes) >= SMALLEST_SIZE)


def _size(word: str) -> float:
    """The first allele of a cell as a number; 0 if it is none."""
    return number(split_alleles(word)[0]) or 0


def _given_labels(sheet: Sheet) -> Mask:
    labels, given = sheet.data.source.options.label_columns, np.zeros(sheet.data.width, bool)
    if isinstance(labels, int):
        given[:labels] = True
    else:
        for name in [labels] if isinstance(labels, str) else labels or ():
            given[sheet.data.column_named(sheet.headings, name, "label_columns")] = True
    return given


def _find_id(sheet: Sheet, likely: Mask, named: Mask) -> int | None:
    """A column headed as the id, or else the first whose values all differ."""
    data, headings, first = sheet.data, sheet.headings, sheet.data.first_column
    if (given := data.source.options.id_column) is not None:
        return data.column_named(headings, given, "id_column")
    others = [int(c) for c in np.flatnonzero(~likely) if c != first and data.codes[:, c].any()]
    variety = {c: len(np.unique(data.codes[:, c])) / len(data) for c in (first, *others)}
    titled = [c for c in variety if names.id_rank(headings[c])]
    only_counts = data.counts_rows(first) and first not in titled
    if variety[first] == 1 and not (named[first] or likely[first] or only_counts):
        return next((c for c in titled if variety[c] == 1), first)
    if titled:
        return next((c for c in titled if variety[c] >= 0.5), titled[0])
    textual = [c for c in others if not named[c] and variety[c] == 1 and _is_text(sheet, c)]
    if textual and (only_counts or named[first] or likely[first]):
        return textual[0]
    if likely[first] and (headings[first] or sheet.header is None):
        is_paired = headings[first] and len(by_name(headings[first : first + 2])) == 1
        has_pairs = (sheet.coding.kinds[data.codes[:, first]] >= Cell.PAIR).any()
        return None if is_paired or has_pairs or variety[first] < 1 else first
    return None if named[first] and variety[first] < 0.5 else first


def _is_text(sheet: Sheet, column: int) -> bool:
    return all(number(word) is None and not is_date(word) for word in sheet.data.column(column))


def _is_stranger(sheet: Sheet, column: int) -> bool:
    """Whether a column among the loci has neither a call nor a heading like theirs."""
    codes, heading = np.unique(sheet.data.codes[:, column]), sheet.headings[column]
    return bool(
        len(heading) > _INITIALS
        and not names.has_digit(heading)
        and len(by_name(sheet.headings[column - 1 : column + 2])) == 3
        and sheet.coding.is_foreign[codes].any()
        and not sheet.coding.is_call[codes].any()
        and not any(map(is_date, sheet.data.words[codes]))
    )


def _odd_edges(sheet: Sheet, likely: NDArray[np.intp]) -> NDArray[np.intp]:
    """The outer columns whose numbers are of another order than those of the loci."""
    if len(likely) < _FEWEST_LOCI or sheet.coding.family == "letters":
        return likely[:0]
    codes, coding = sheet.data.codes[:SURVEY, likely], sheet.coding
    values = np.zeros(len(coding.kinds))
    values[coding.is_call] = [_size(word) for word in sheet.data.words[coding.is_call]]
    largest, headings = values[codes].max(axis=0), [sheet.headings[column] for column in likely]
    if coding.family == "scores":
        fraction = (coding.kinds == Cell.FRACTION)[codes].any(axis=0)
        odd = (largest > 2) & (largest != NO_SCORE) & (np.median(largest) <= 2)
        odd |= fraction & (fraction.mean() < 0.5)
    elif coding.family == "joined":
        six_digits = np.median(largest) > FOUR_DIGITS
        odd = (largest < _YEARS.stop) & ((values[codes] > _YEARS.start).any(axis=0) | six_digits)
    else:
        odd = (largest > 0) & (largest <= _DAYS) & (np.quantile(largest, _MOST) >= SURE_SIZE)
    for group in by_name(headings) if odd.any() and sheet.header is not None else ():
        if (
            len(group.members) > 1
            or names.has_digit(group.name)
            or 0 < len(group.name) <= _INITIALS
        ):
            odd[group.members] = False
    usual = np.flatnonzero(~odd)
    return np.append(likely[: usual[0]], likely[usual[-1] + 1 :]) if len(usual) else likely[:0]


def _span(sheet: Sheet, likely: NDArray[np.intp], labels: Mask) -> tuple[int | None, int | None]:
    """The first and last column of the loci, counting in outer loci that have no call at all."""
    if not len(likely):
        return None, None
    data, coding = sheet.data, sheet.coding
    longest = min(_SHORT_NAME, max(len(sheet.headings[column]) for column in likely))

    def is_untyped(column: int) -> bool:
        if not 0 <= column < data.width or labels[column]:
            return False
        codes, heading = data.codes[:, column], sheet.headings[column]
        like_locus = names.has_digit(heading) or 0 < len(heading) <= longest
        is_empty = not (coding.is_call | coding.is_foreign)[codes].any()
        return is_empty and (like_locus or bool(codes.any()))

    first, last = int(likely[0]), int(likely[-1])
    while is_untyped(first - 1):
        first -= 1
    while is_untyped(last + 1):
        last += 1
    return first, last


def _add_neighbours(columns: Columns, labels: Mask, step: int) -> None:
    """A column beside the loci may be a locus too: one that is damaged, or has no heterozygote."""
    sheet, data, coding = columns.sheet, columns.sheet.data, columns.sheet.coding
    seen = np.unique(data.codes[:GLANCE, columns.loci[:GLANCE]])
    has_singles = (coding.is_call & ~coding.is_typical)[seen].any()
    day_like = any(0 < _size(word) <= _DAYS for word in data.words[seen])
    column = int(columns.loci[0 if step < 0 else -1])
    if getattr(columns.source.options, "first_locus" if step < 0 else "last_locus") is not None:
        return
    while 0 <= (column := column + step) < data.width and not labels[column]:
        codes = np.unique(data.codes[:, column])
        around = by_name(sheet.headings[max(0, column - 1) : column + 2])
        own = next(group for group in around if min(column, 1) in group.members)
        paired = own.how in ("blank", "same", "marked") and bool(codes.any())
        heading, words = sheet.headings[column], data.words[codes]
        like_locus = names.has_digit(heading) or paired or 0 < len(heading) <= _INITIALS
        foreign = coding.is_foreign[codes].any()
        dates = coding.family == "pairs" and any(map(is_date, words))
        if coding.family == "pairs":
            unread = any(re.fullmatch(r"[\d.]+/[\d.]+", word) for word in words)
        else:
            unread = (
                paired
                and coding.family == "sizes"
                and any(_size(w) >= SMALLEST_SIZE for w in words)
            )
        damaged = foreign and (dates or unread or coding.is_typical[codes].any())
        singles = has_singles and not foreign and (coding.is_call & ~coding.is_typical)[codes].any()
        if not (singles or (dates and day_like) or (like_locus and damaged)):
            return
        columns.loci = np.union1d(columns.loci, [column])
        if singles and not like_locus:
            raise columns.undecided(column)


def _check_cells(columns: Columns) -> None:
    sheet, data, loci = columns.sheet, columns.sheet.data, columns.loci
    foreign = sheet.coding.is_foreign[data.codes][:, loci]
    if not foreign.any():
        return
    odd = loci[foreign.mean(axis=0) > _MANY_BAD_CELLS].tolist()
    also = f"For a column that is no locus, pass {columns.as_labels(odd)}."
    groups = by_name([sheet.headings[column] for column in loci])
    paired = all(len(group.members) == 2 and group.how != "numbered" for group in groups)
    refuse_cells(
        data,
        data.codes[:, loci],
        sheet.coding.is_foreign,
        lambda place: sheet.headings[loci[place]] or columns.heading(loci[max(place - 1, 0)]),
        "is not a genotype call",
        columns=loci,
        are_alleles=sheet.coding.family != "scores" or paired,
        also=also if 0 < 2 * len(odd) <= len(loci) else "",
    )
