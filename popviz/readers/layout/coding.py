"""How the calls in a table are written, and which columns are written that way."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import SMALL_ALLELE, Cell, classify, missing_codes, number, separator_of
from popviz.readers.layout.names import CHROMOSOME, POSITION, has_digit, is_label, key
from popviz.readers.table import Table

Family = Literal["scores", "sizes", "joined", "pairs", "letters"]

_FITTING: dict[Family, tuple[Cell, ...]] = {
    "scores": (Cell.ZERO, Cell.DIGIT, Cell.FRACTION),
    "sizes": (Cell.DIGIT, Cell.SIZE),
    "joined": (Cell.JOINED, Cell.SIZE),
    "pairs": (Cell.PAIR,),
    "letters": (Cell.LETTER, Cell.LETTERS, Cell.PAIR),
}
GLANCE, SURVEY = 200, 2000
"""How many rows or columns show a table's coding, and how many show its rarer words too."""
TOP = 30
"""Titles, notes and headers take no more rows than this."""
NO_SCORE = 9
"""Among dosages, the customary code for no call."""
_VOTERS = 500
"""Columns that vote on the coding: enough to outnumber any labels."""
_WITH_PAIRS = 0.25
"""The share of columns with an a/b that shows the coding; inbreds have few heterozygotes."""
_WITH_SIZES = 0.2
"""The share of a column's numbers above 9 that no stray code explains."""
_SPELLED_OUT = 0.3
"""With this share of cells like AG, a column of single letters is a label, such as the sex."""
_TETRAPLOID, _NO_SLIP = 4, 0.05
"""Dosages seldom go higher; numbers that do so in this share of cells name alleles."""
_WIDE, _HEADING_ROWS = 60, 5
"""No passport has so many columns that they outvote these, or its headings further down."""


@dataclass(frozen=True)
class Coding:
    """Each array has one entry for each word of the table."""

    family: Family
    kinds: NDArray[np.uint8]
    is_call: NDArray[np.bool_]
    is_foreign: NDArray[np.bool_]
    """Neither a call nor a missing call."""
    is_typical: NDArray[np.bool_]
    """A call that nothing else would be mistaken for: in a table of a/b, one with the slash."""

    def columns(self, codes: NDArray[Any]) -> NDArray[np.bool_]:
        """Which columns of these rows hold calls, for the most part."""
        calls, foreign = self.is_call[codes].sum(axis=0), self.is_foreign[codes].sum(axis=0)
        return np.asarray(self.is_typical[codes].any(axis=0) & (calls >= foreign))


def body(table: Table) -> NDArray[np.int32]:
    """Some rows from below where titles and headers stand."""
    first = min(len(table) // 2, TOP)
    rows = table.codes[first :: max(1, (len(table) - first) // GLANCE)]
    mapped = [key(word) in CHROMOSOME | POSITION for word in table.words[rows[:, 0]]]
    return rows[np.logical_not(mapped)] if any(mapped) and not all(mapped) else rows


class NoCallsError(Exception):
    """A table holds no genotypes; `lay_out` words it for the user."""


def headed_as_label(table: Table) -> NDArray[np.bool_]:
    """The columns with a label's heading near the top; in a wide table, too few to count."""
    if table.width >= _WIDE:
        return np.zeros(table.width, bool)
    top = table.words[table.codes[:_HEADING_ROWS]].T
    return np.array([any(is_label(w) and classify(w) == Cell.OTHER for w in own) for own in top])


def find_coding(table: Table) -> Coding | None:
    """The coding of most columns; None if none holds anything like calls."""
    codes = missing_codes(table.source.options.missing)
    kinds = np.array([classify(word, codes) for word in table.words], np.uint8)
    family = _vote(table, kinds, body(table)) or _vote(table, kinds, table.codes[:GLANCE])
    if family is None:
        return None
    if family == "scores" and _counts_past_ploidies(table):
        family = "sizes"
    is_call = is_typical = np.isin(kinds, _FITTING[family])
    if family == "pairs":
        is_call, is_typical = _pairs(table, kinds)
    elif family == "letters" and (kinds[body(table)] == Cell.LETTERS).mean() > _SPELLED_OUT:
        is_typical = is_call & (kinds != Cell.LETTER)
    return Coding(family, kinds, is_call, ~is_call & (kinds > Cell.ZERO), is_typical)


def _pairs(table: Table, kinds: NDArray[np.uint8]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Pairs with the usual separator are typical. Homozygotes may be a single allele."""
    is_pair = kinds == Cell.PAIR
    marks = np.array([separator_of(word) for word in table.words])
    uses = np.bincount(table.codes[:GLANCE, :SURVEY].ravel(), minlength=len(kinds)) * is_pair
    is_typical = is_pair & (marks == max(set(marks[is_pair]), key=lambda m: uses[marks == m].sum()))
    numeric = {has_digit(word) for word in table.words[is_typical] if word.strip("0/|:.- ")}
    singles = [Cell.DIGIT, Cell.SIZE] * (True in numeric)
    singles += [Cell.LETTER, Cell.LETTERS] * (False in numeric)
    return is_pair | np.isin(kinds, singles), is_typical


def _vote(table: Table, kinds: NDArray[np.uint8], rows: NDArray[np.int32]) -> Family | None:
    columns = np.arange(table.width)[:: max(1, table.width // _VOTERS)]
    labels = headed_as_label(table)
    votes: Counter[Family] = Counter()
    for column in columns[1:] if table.width > 1 else columns:
        if labels[column]:
            continue
        counts = np.bincount(kinds[rows[:, column]], minlength=len(Cell))
        if family := _family_of_column(counts):
            votes[family] += 1
    if votes["joined"] < min(2, table.width - 1):  # Alone, more likely a year or a number.
        del votes["joined"]
    if not votes:
        return None
    if votes["pairs"] > _WITH_PAIRS * votes.total():
        return "pairs"
    if votes["joined"] and 2 * votes["joined"] > votes["sizes"] + votes["scores"]:
        return "joined"
    if votes["sizes"] >= max(2, votes["letters"]) and 2 * votes["sizes"] >= votes["scores"]:
        return "sizes"
    return votes.most_common(1)[0][0]


def _counts_past_ploidies(table: Table) -> bool:
    """Whether the digits are those of numbered alleles, and not of dosages."""
    words, counts = np.unique(table.codes[:_VOTERS, 1:_VOTERS], return_counts=True)
    values = np.array([number(word) or 0 for word in table.words[words]])
    most = max(table.source.options.ploidy or 0, _TETRAPLOID)
    past = counts[(values > most) & (values < NO_SCORE)].sum() > _NO_SLIP * counts.sum()
    return bool(past and np.isin(values, range(SMALL_ALLELE, 2 * SMALL_ALLELE)).any())


def _family_of_column(counts: NDArray[Any]) -> Family | None:
    filled = counts[Cell.ZERO :].sum()
    if 2 * counts[Cell.OTHER] > filled or filled == counts[Cell.OTHER]:
        return None
    if counts[Cell.PAIR]:
        return "pairs"
    if 2 * (counts[Cell.LETTER] + counts[Cell.LETTERS]) >= filled:
        return "letters"
    if 2 * counts[Cell.JOINED] >= counts[Cell.SIZE] and counts[Cell.JOINED]:
        return "joined"
    return "sizes" if counts[Cell.SIZE] > _WITH_SIZES * (filled - counts[Cell.ZERO]) else "scores"
