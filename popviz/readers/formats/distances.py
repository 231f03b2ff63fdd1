"""A ready distance matrix: square or triangular, with a header of ids or as PHYLIP writes it."""

import numpy as np
import pandas as pd

from popviz.collection import Collection
from popviz.collection.matching import loose_key
from popviz.errors import InputError
from popviz.readers.alleles import refuse_cells
from popviz.readers.cells import NO_VALUE
from popviz.readers.declaration import SHEET, Format
from popviz.readers.markers import check_ids, numbered
from popviz.readers.source import Source
from popviz.readers.table import Table

_TITLES = 10
"""Rows that programs print above the matrix."""


def find_start(table: Table) -> int | None:
    """The first row of distances, if the row above it lists, or counts, the ids down the side."""
    side = table.column(table.first_column)
    for row in range(min(len(table) - 2, _TITLES)):
        across, down = [word for word in table.row(row) if word], side[row + 1 :]
        if across == [str(len(down))] and len(down) - 1 <= table.width - 1 <= len(down):
            return row + 1
        for names in (across, across[1:]):
            if 1 < len(names) == len(down) < 2 * len(set(down)) and _plain(names) == _plain(down):
                return row + 1
    return None


def _plain(names: list[str]) -> list[str]:
    """Sorted, and without what R changes in the names of columns."""
    return sorted(loose_key(name).removeprefix("x") for name in names)


def read(source: Source) -> Collection:
    """An empty half of the matrix is taken from the other half."""
    table = source.table
    start = find_start(table)
    parsed = pd.to_numeric(pd.Series(table.words).str.replace(",", "."), errors="coerce")
    values, is_text = parsed.to_numpy(float), parsed.isna().to_numpy(copy=True)
    is_text[is_text] = [word.lower() not in NO_VALUE for word in table.words[is_text]]
    if start is None and table.width - len(table) in (0, 1):
        data, first = table, table.width - len(table)
    elif start is None:
        raise source.error(
            f"{len(table):,} rows x {table.width:,} columns are not a distance matrix. Give it "
            "the same ids in the first row and the first column."
        )
    else:
        data, first = table.rows(slice(start, None)), table.first_column + 1
    n = len(data)
    ids = data.column(first - 1) if first else [f"S{place + 1}" for place in range(n)]
    cells = np.pad(data.codes[:, first:], ((0, 0), (0, max(0, first + n - data.width))))[:, :n]
    across = [word for word in table.row(start - 1) if word][-n:] if start else ids
    if len(across) == n and [_plain([one]) for one in across] != [_plain([one]) for one in ids]:
        above_keys, side_keys = (numbered([_plain([x])[0] for x in own]) for own in (across, ids))
        cells = cells[:, pd.Index(above_keys).get_indexer(pd.Index(side_keys))]
    ids = check_ids(source, ids, data.lines)
    refuse_cells(data, cells, is_text, ids.__getitem__, "is no distance", "Correct such cells.")
    matrix, above = values[cells], np.triu(np.ones((n, n), bool), 1)
    for half in (above, above.T):
        if np.isnan(matrix[half]).all():
            matrix[half] = matrix.T[half]
            source.decide("layout", "a triangle")
            cells = np.where(half, cells.T, cells)
    for row, column in np.argwhere((cells == 0) & above)[:1]:
        raise data.error(
            f"the distance to {ids[column]} is empty. Fill it in, or write NA if there is none.",
            row,
        )
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
    try:
        return Collection.from_distances(matrix, ids)
    except InputError as error:
        raise source.error(f"{error} Give distances: symmetric, with 0 on the diagonal.") from error


FORMAT = Format("distances", "distance matrix", read, "", SHEET, fits_table=find_start)
