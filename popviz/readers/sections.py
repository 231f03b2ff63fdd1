"""Find the table in an export that also holds notes, or other tables under titles."""

import numpy as np

from popviz.readers.layout.names import key
from popviz.readers.table import Table

_TITLE_ROWS = 30
"""More rows than a title and notes take, unless they are marked as comments."""


def top_rows(table: Table) -> range:
    """The rows where a header may stand: the first few after any comments (## or #%)."""
    firsts = table.words[table.codes[:, :1].ravel()]
    start = next((row for row, word in enumerate(firsts) if not word.startswith(("##", "#%"))), 0)
    return range(start, min(len(table), start + _TITLE_ROWS))


def section(table: Table, title: str, others: tuple[str, ...] = ()) -> Table | None:
    """The rows under a title (as `key` spells it), if a row holds nothing but that.

    They end at one of the `others`, or at any title that follows an empty line.
    """
    alone = np.flatnonzero(~table.codes[:, 1:3].any(axis=1)) if table.width > 1 else np.arange(0)
    titles = {row: key(table.words[table.codes[row, 0]]) for row in alone[alone < len(table) - 1]}
    titles = {row: name for row, name in titles.items() if not table.codes[row, 1:].any()}
    starts = [row for row, name in titles.items() if name == title]
    if not starts:
        return None
    if len(starts) > 1:
        raise table.error("a second export starts here. Save each as a file of its own.", starts[1])
    ends = (
        row
        for row, name in titles.items()
        if row > starts[0] and (name in others or table.line(row) > table.line(row - 1) + 1)
    )
    return table.rows(slice(starts[0] + 1, next(ends, None)))
