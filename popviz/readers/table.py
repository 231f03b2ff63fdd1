"""The one table reader: delimited text, workbooks and DataFrames, as cells of text.

Each distinct text is kept once, so readers interpret words and look the cells up.
"""

from __future__ import annotations

import datetime
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.errors import InputError, name_some
from popviz.readers.cells import is_cut
from popviz.readers.delimited import (
    BATCH_CHARACTERS,
    SEPARATORS,
    Batch,
    find_separator,
    in_batches,
    quoted_rows,
    split_lines,
)
from popviz.readers.formulas import plain_text
from popviz.readers.source import Source
from popviz.runtime.progress import progress, waiting
from popviz.runtime.threads import spans

_BYTES_A_CELL, _BYTES_A_WORD = 20.0, 200
_INVISIBLE = str.maketrans("\u00a0", " ", "\u200b\u200e\u200f\ufeff")
CUT_SHORT = (
    "the file ends with {!r}, which looks cut short. Copy it again or, if it is whole, "
    "end it with a line break."
)


@dataclass(frozen=True)
class Table:
    """Cells without outer spaces. Empty rows are left out."""

    source: Source
    codes: NDArray[np.int32]
    """Rows x columns of positions in `words`; 0 is an empty cell."""
    words: NDArray[np.object_]
    lines: NDArray[np.int64]
    """The line of the file on which each row begins."""
    widths: NDArray[np.int64]
    """How many cells each row had in the file, empty ones included."""
    transposed: bool = False
    """If true, `lines` belong to the columns."""

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def width(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def first_column(self) -> int:
        """The first column that holds more than a title."""
        top = self.codes[:, :50]
        return int(np.argmax(np.count_nonzero(top, axis=0) > min(len(self) // 2, 3)))

    def row(self, row: int) -> list[str]:
        return list(self.words[self.codes[row]])

    def column(self, column: int) -> list[str]:
        return list(self.words[self.codes[:, column]])

    def rows(self, rows: slice | NDArray[Any]) -> Table:
        """The table of the given rows."""
        if self.transposed:
            return replace(self, codes=self.codes[rows])
        return replace(
            self, codes=self.codes[rows], lines=self.lines[rows], widths=self.widths[rows]
        )

    def transpose(self) -> Table:
        return replace(self, codes=self.codes.T, transposed=not self.transposed)

    def line(self, row: int, column: int = 0) -> int:
        return int(self.lines[column if self.transposed else row])

    def where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """For each word, whether it passes; index the result with `codes`."""
        return np.array([bool(test(word)) for word in self.words])

    def error(self, problem: str, row: int, column: int = 0) -> InputError:
        """An error that names the file and the line of a cell."""
        return self.source.error(problem, self.line(row, column))

    def row_at(self, line: int) -> int:
        """The row that `header_row=` names."""
        if line not in self.lines:
            raise self.source.error(
                f"{self.source.prefix}header_row={line} is an empty line or past the end. "
                "Lines count from 1."
            )
        return int(np.searchsorted(self.lines, line))

    def column_named(self, headings: Sequence[str], wanted: str | int, keyword: str) -> int:
        """The column that a keyword names by its heading, or by its number from 1."""
        if isinstance(wanted, str):
            for spell in (str, str.casefold):
                if spell(wanted.strip()) in (spelled := [spell(name) for name in headings]):
                    return spelled.index(spell(wanted.strip()))
        elif 1 <= wanted <= self.width:
            return wanted - 1
        raise self.source.error(
            f"{self.source.prefix}{keyword}={wanted!r} names no column. Give a number from 1 to "
            f"{self.width:,}, or one of: {name_some([name for name in headings if name], 12)}."
        )

    def over_row_names(self, headings: list[str], width: int) -> list[str]:
        """R writes no heading for its row names, which leaves a header of `width` a cell short."""
        if not len(self):
            return headings
        if all(headings[:width]) and width + 1 < np.median(self.widths).clip(max=self.width):
            raise self.source.error(
                f"the header has {width:,} cells, but the rows below have {self.width:,}. Give "
                "each column a heading, or name the header's line with "
                f"{self.source.prefix}header_row=."
            )
        short = width == self.width - 1 and all(headings[:width]) and (self.widths > width).all()
        return ["", *headings[:-1]] if short else headings

    def counts_rows(self, column: int) -> bool:
        """Whether a column only numbers the rows, from 0 or 1."""
        words = self.column(column)
        return any(words == [str(row + first) for row in range(len(self))] for first in (0, 1))

    def check_widths(self, headings: Sequence[str] | None = None) -> None:
        """Refuse rows that have lost or gained cells, which would shift their values."""
        if not len(self):
            return
        named = max((place for place, name in enumerate(headings or (), 1) if name), default=0)
        sizes, counts = np.unique(self.widths, return_counts=True)
        sizes = np.minimum(sizes, self.width)
        usual = int(
            sizes[np.argmax(counts + 0.5 * (sizes == named) + 0.25 * (sizes == self.width))]
        )
        usual = max(usual, named)
        wrong = (self.widths < usual) | self.codes[:, usual:].any(axis=1)
        if wrong.any():
            row = int(np.argmax(wrong))
            found = int(self.widths[row])
            cause = "was cut short" if found < usual else "has a stray separator"
            raise self.error(
                f"this row has {found:,} cells where {usual:,} are expected. If it {cause}, "
                "repair it; a missing value still needs its cell.",
                row,
            )

    def check_ending(self) -> None:
        """Refuse a file that stops in the middle of its last cell."""
        if self.source.path is None or self.source.is_workbook or len(self) < 2:
            return
        last, above = self.words[self.codes[-1, -1]], set(self.column(-1)[:-1])
        if last and self.source.text.endswith(last) and is_cut(last, above):
            raise self.error(CUT_SHORT.format(last), len(self) - 1)


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    prefer: Callable[[Table], object] | None = None,
) -> Table:
    """Read delimited text, or the first sheet of a workbook for which `prefer` is highest."""
    if source.is_workbook:
        return _read_workbook(source, prefer)
    if source.options.sheet is not None:
        raise source.error(f"this is not a workbook. Leave out {source.prefix}sheet=.")
    lines = source.text.split("\n")
    if separator is None:
        separator = source.options.separator or find_separator(lines)
        source.decide("separator", SEPARATORS.get(separator, separator), "separator")
    if '"' in source.text:
        return _assemble(source, in_batches(quoted_rows(source, lines, separator)))
    return _assemble(source, split_lines(lines, separator))


def table_of_lines(source: Source, texts: list[str], lines: list[int]) -> Table:
    """Split texts at white space; each comes from the line of that number."""
    table = _assemble(source, split_lines(texts, " "))
    return replace(table, lines=np.array(lines, np.int64)[table.lines - 1])


def table_of_rows(source: Source, rows: Iterable[Sequence[object]]) -> Table:
    """A table of Python values, each as a spreadsheet would show it."""
    texts = ([as_text(cell) for cell in row] for row in rows)
    return _assemble(source, in_batches(enumerate(texts, 1)))


def table_of_frame(source: Source, frame: pd.DataFrame) -> Table:
    """A DataFrame as it would be saved; an index that only counts the rows is left out."""
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None:
        frame = frame.rename_axis([name or "" for name in frame.index.names])
        frame = frame.reset_index(allow_duplicates=True)
    source.require_memory(_BYTES_A_CELL * frame.size)
    numbers = {"": 0}

    def number(cell: object) -> int:
        return numbers.setdefault(_tidy(as_text(cell).strip()), len(numbers))

    codes = np.empty((len(frame) + 1, frame.shape[1]), np.int32)
    codes[0] = [number(name) for name in frame.columns]
    types, distinct_types = pd.factorize(frame.dtypes.to_numpy())
    for which in range(len(distinct_types)):
        alike = np.flatnonzero(types == which)
        for some in spans(len(alike), BATCH_CHARACTERS // (len(frame) + 1)):
            values = frame.iloc[:, alike[some]].to_numpy()
            found, distinct = pd.factorize(values.ravel())
            known = np.array([*map(number, distinct), 0], np.int32)
            codes[1:, alike[some]] = known[found].reshape(values.shape)
    lines, widths = np.arange(len(codes)), np.full(len(codes), frame.shape[1])
    table = Table(source, codes, np.array(list(numbers), object), lines, widths)
    filled = np.flatnonzero(codes.any(axis=1))
    return table if len(filled) == len(table) else table.rows(filled)


def as_text(cell: object) -> str:
    """A value as a spreadsheet shows it.

    >>> [as_text(cell) for cell in (182.0, 14.2, float("nan"), "007")]
    ['182', '14.2', '', '007']
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, np.bool_):
        return str(int(cell))
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(int(cell)) if float(cell).is_integer() else str(cell)
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _tidy(word: str) -> str:
    """One form for texts that look the same, without the guards of ="007" and '=1+1."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).translate(_INVISIBLE).strip()
    if word.startswith('="') and word.endswith('"'):
        return word[2:-1]
    return plain_text(word)


def _assemble(source: Source, batches: Iterator[Batch]) -> Table:
    numbers = {"": 0}
    parts = []
    for cells, widths, lines in progress(batches, f"Reading {source.name}"):
        encoded = cells.dictionary_encode()
        trimmed = pc.utf8_trim_whitespace(encoded.dictionary)
        words = trimmed.to_pylist()
        for place in np.flatnonzero(pc.match_substring_regex(trimmed, "^['=]|[^ -~]")):
            words[place] = _tidy(words[place])
        source.require_memory(_BYTES_A_WORD * (len(numbers) + len(words)))
        known = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        flat = known.astype(np.min_scalar_type(len(numbers)))[encoded.indices.to_numpy()]
        rows = zip(np.split(flat, np.cumsum(widths)[:-1]), lines.tolist(), strict=False)
        parts += [(row, line) for row, line in rows if row.any()]
    widths = np.array([len(row) for row, _ in parts], np.int64)
    source.require_memory(_BYTES_A_CELL * len(parts) * widths.max(initial=0))
    codes = np.zeros((len(parts), widths.max(initial=0)), np.int32)
    for into, (row, _) in zip(codes, parts, strict=True):
        into[: len(row)] = row
    used = np.flatnonzero(codes.any(axis=0)).max(initial=-1) + 1
    lines = np.array([line for _, line in parts], np.int64)
    return Table(source, codes[:, :used], np.array(list(numbers), object), lines, widths)


def _read_workbook(source: Source, prefer: Callable[[Table], object] | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    wanted = source.options.sheet
    sheets = {}
    try:
        with source.open() as stream:
            if source.start.startswith(b"PK"):
                source.require_memory(3 * sum(part.file_size for part in ZipFile(stream).filelist))
                stream.seek(0)
            workbook = CalamineWorkbook.from_filelike(stream)
        names = workbook.sheet_names
        if wanted is not None and wanted not in names:
            raise source.error(f"there is no sheet {wanted!r}. Choose from: {name_some(names)}.")
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in (shown or names) if wanted is None else [wanted]:
            with waiting(f"Opening {source.name}"):
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                source.require_memory(40 * (last_row + 1) * (last_column + 1))
                rows = sheet.to_python(skip_empty_area=False)
            sheets[name] = table_of_rows(source, rows)
    except (CalamineError, BadZipFile) as error:
        raise source.error(
            f"this is not a readable workbook ({error}). If it is a zip archive, unpack it; "
            "otherwise save it again as .xlsx, with no password."
        ) from error
    ranks: dict[str, Any] = {
        name: (len(table) > 1, prefer(table) if prefer and len(table) > 1 else 0)
        for name, table in sheets.items()
    }
    chosen = max(ranks, key=ranks.__getitem__)
    others = [name + " [hidden]" * (name not in shown) for name in names if name != chosen]
    source.decide("sheet", chosen + (f" (not {name_some(others)})" if others else ""), "sheet")
    return sheets[chosen]
