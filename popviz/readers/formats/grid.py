"""Grids of SNP assay calls, as LGC (KASP) and Fluidigm send them."""

from dataclasses import replace

import numpy as np

from popviz.errors import name_some
from popviz.readers.assays import CALL, CONTROL, NO_CALL, matches, read_assays
from popviz.readers.declaration import ALLELES, SCORES, Format
from popviz.readers.formats import wide
from popviz.readers.layout.names import key
from popviz.readers.markers import Markers
from popviz.readers.sections import section, top_rows
from popviz.readers.source import Source
from popviz.readers.table import Table

_CALL_MAPS = ("snpconvertedcalls", "snpcalls")
"""Fluidigm's blocks: the calls as bases, and the same as X and Y."""


def _grid(table: Table) -> Table | None:
    """The grid in a whole export, from its header on; the samples are in rows."""
    for block in (section(table, title, _CALL_MAPS) for title in _CALL_MAPS):
        if block is not None and len(block) > 2 and matches(block, CALL)[block.codes].any():
            # The first row and the first column number the chip's inlets.
            block = block.rows(slice(1, None))
            codes, words = block.codes[:, 1:].copy(), np.append(block.words, "Sample")
            codes[0, 0] = len(block.words)
            return replace(block, codes=codes, words=words, widths=block.widths - 1)
    for row in top_rows(table):
        if key(table.words[table.codes[row, 0]]) == "dnaassay":
            return table.rows(slice(row, None))
    return None


def _fits(table: Table) -> bool:
    """Whether there are assay calls with more to them than a plain table of A:G has."""
    is_call = matches(table, CALL)
    if not is_call.any():
        return False
    is_mark = (matches(table, "^[XY]{2}$|-") & is_call) | matches(table, NO_CALL)
    calls = is_call[table.codes]
    among = table.codes[calls.any(axis=1)][:, calls.any(axis=0)]
    # A column of sexes (XX, XY) beside other markers is no grid of assays.
    dense = 2 * (is_call | is_mark)[among].sum() > among.size and among.shape[1] > 1
    return _grid(table) is not None or bool(dense and is_mark[table.codes].any())


def _without_controls(table: Table) -> Table:
    """Leave out the wells that are named as controls, or mostly called NTC."""
    control = matches(table, CONTROL)[table.codes]
    scored = (matches(table, CALL) | matches(table, NO_CALL))[table.codes]
    # NTC is a name as well as a call, so a few of them do not start the block of calls.
    first_row, first_column = (
        int(((scored & ~control).any(axis=a) | (2 * scored.sum(axis=a) > scored.shape[a])).argmax())
        for a in (1, 0)
    )
    header = max(0, first_row - 1)
    rows, columns = (2 * (control & scored).sum(axis=a) > scored.sum(axis=a) for a in (1, 0))
    rows[first_row:] |= control[first_row:, :first_column].any(axis=1)
    columns[first_column:] |= control[header, first_column:]
    rows[:first_row], columns[:first_column] = False, False
    names = table.words[[*table.codes[rows, 0], *table.codes[header, columns]]]
    if len(names):
        table.source.decide("controls left out", name_some(dict.fromkeys(names)))
    kept = table.rows(~rows)
    return replace(kept, codes=kept.codes[:, ~columns], widths=kept.widths - columns.sum())


def read(source: Source) -> Markers:
    """The rest of the layout is that of any table."""
    if (grid := _grid(source.table)) is not None:
        grid.check_widths()
        used = np.flatnonzero(grid.codes.any(axis=0)).max() + 1
        known = {"samples_in": "rows", "header_row": grid.line(0) or None, "id_column": 1}
        unsaid = {
            name: value for name, value in known.items() if vars(source.options)[name] is None
        }
        source = source.recast(replace(grid, codes=grid.codes[:, :used]), **unsaid)
    if not len(table := _without_controls(source.table)) > 1:
        raise source.error("there are no samples but the controls. Check that the file is whole.")
    return read_assays(table, lambda plain: wide.read(plain.source))


FORMAT = Format(
    "assays",
    "grid of KASP or Fluidigm calls",
    read,
    "LGC; Fluidigm",
    (*SCORES, *ALLELES, "columns_per_locus"),
    fits_table=_fits,
)
