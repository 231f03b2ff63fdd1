"""Write tables for spreadsheets so that text stays text, and never runs as a formula."""

import csv
import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from popviz.errors import InputError
from popviz.readers.formulas import guarded_text
from popviz.runtime.atomic import atomic_path
from popviz.runtime.progress import progress, waiting

Rows = Iterable[Iterable[Any]]

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767

_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_sheets(
    sheets: Mapping[str, Rows], path: str | os.PathLike[str], *, guard: bool = True
) -> Path:
    """Write named sheets to an .xlsx file, or one sheet to a .csv file, atomically.

    Numbers stay numbers, missing values are left empty, and all else is text. `guard=False` leaves
    out the apostrophes and the byte order mark of a CSV file that no spreadsheet will open.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(f"Cannot tell which format {path} should have. End it in .csv or .xlsx.")
    if suffix == ".csv" and len(sheets) != 1:
        raise InputError(f"{path} can hold one sheet, not {len(sheets)}. End it in .xlsx.")
    with atomic_path(path) as scratch:
        if suffix == ".csv":
            _write_csv(*sheets.values(), scratch=scratch, guard=guard)
        else:
            _write_excel(sheets, scratch, os.fspath(path))
    return Path(path)


def table_rows(table: pd.DataFrame) -> list[list[Any]]:
    """The header and rows of a table, with its index as the first column."""
    columns = [table.index.tolist(), *(column.tolist() for _, column in table.items())]
    return [[table.index.name, *table.columns], *map(list, zip(*columns, strict=True))]


def _value(cell: Any) -> str | float | None:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    return None if pd.isna(cell) is True else str(cell)


def _write_csv(rows: Rows, *, scratch: Path, guard: bool) -> None:
    # Without the byte order mark, Excel takes the file for a legacy encoding.
    with scratch.open("w", encoding="utf-8-sig" if guard else "utf-8", newline="") as stream:
        csv.writer(stream).writerows(
            [guarded_text(v) if guard and isinstance(v, str) else v for v in map(_value, row)]
            for row in progress(rows, "Writing")
        )


def _write_excel(sheets: Mapping[str, Rows], scratch: Path, path: str) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def refuse(what: str, most: int) -> InputError:
        return InputError(f"Cannot write {path}: Excel holds at most {most:,} {what}. Use .csv.")

    def text_cell(text: str) -> Any:
        escaped = _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(escaped) > EXCEL_CHARACTERS:
            raise refuse("characters in a cell", EXCEL_CHARACTERS)
        cell = WriteOnlyCell(sheet, escaped)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    book = Workbook(write_only=True)
    try:
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for number, row in enumerate(progress(rows, "Writing"), 1):
                cells = [text_cell(v) if isinstance(v, str) else v for v in map(_value, row)]
                if len(cells) > EXCEL_COLUMNS:
                    raise refuse("columns", EXCEL_COLUMNS)
                if number > EXCEL_ROWS:
                    raise refuse("rows", EXCEL_ROWS)
                sheet.append(cells)
    finally:
        # Saving is also what closes and removes the library's own temporary files.
        with waiting("Saving"):
            book.save(scratch)
