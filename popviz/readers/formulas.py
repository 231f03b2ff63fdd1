"""The apostrophe that keeps a spreadsheet from running text as a formula."""

import re

_FORMULA = re.compile(r"'*\s*[-=+@]")


def guarded_text(text: str) -> str:
    """A CSV cell: `text`, behind an apostrophe if a spreadsheet would run it.

    >>> [guarded_text(one) for one in ("=1+1", "007", "B73")]
    ["'=1+1", '007', 'B73']
    """
    return "'" + text if _FORMULA.match(text) else text


def plain_text(cell: str) -> str:
    """The inverse of `guarded_text`.

    >>> plain_text("'=1+1"), plain_text("'t Zandt")
    ('=1+1', "'t Zandt")
    """
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
