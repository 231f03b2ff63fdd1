"""Cut lines of text into cells, a batch of rows at a time."""

import csv
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.readers.source import Source

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", " ": "spaces"}
BATCH_CHARACTERS = 2**22
_SAMPLED_LINES = 20
"""From the top, and as many again from all over: an export's top may hold only notes."""
_SAMPLED_CHARACTERS = 200_000
"""Of a line: enough to show its separator, at little cost."""

Batch = tuple[Any, NDArray[Any], NDArray[Any]]
"""The cells of some rows in one Arrow array, the width of each row, and its line number."""


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most lines one width."""
    filled = [line for line in lines if line.strip() and not line.startswith(("##", "#%"))]
    rest = filled[_SAMPLED_LINES :: max(1, len(filled) // _SAMPLED_LINES - 1)]
    sample = [line[:_SAMPLED_CHARACTERS] for line in filled[:_SAMPLED_LINES] + rest]
    cut = any(len(line) == _SAMPLED_CHARACTERS for line in sample)
    fits = {}
    for separator in SEPARATORS:
        if separator == " ":
            widths = [len(line.split()) for line in sample]
        else:
            widths = [sum(p.count(separator) for p in line.split('"')[::2]) + 1 for line in sample]
        split = Counter(2 if cut else width for width in widths if width > 1)
        if 2 * split.total() > len(sample):
            fits[separator] = split.most_common(1)[0]
    spaces = fits.pop(" ", (0, 0))
    if not fits:
        return " " if spaces[1] else next((s for s in ",;\t" if s in "".join(sample)), " ")
    best = max(fits, key=lambda separator: fits[separator][1])
    by_spaces = spaces[1] > fits[best][1] and spaces[0] >= fits[best][0]
    return " " if by_spaces and (best != "\t" or spaces[0] > 2 * fits[best][0]) else best


def split_lines(lines: list[str], separator: str) -> Iterator[Batch]:
    step = max(1, BATCH_CHARACTERS * len(lines) // (sum(map(len, lines)) + 1))
    for start in range(0, len(lines), step):
        batch = pa.array(lines[start : start + step], pa.large_string())
        if separator == " ":
            rows = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(batch))
        else:
            rows = pc.split_pattern(batch, separator)
        yield rows.flatten(), rows.value_lengths().to_numpy(), start + 1 + np.arange(len(rows))


def quoted_rows(
    source: Source, lines: list[str], separator: str
) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    line = 1
    unclosed = 'a quotation mark (") opens here and is not closed. Close or remove it.'
    try:
        for row in reader:
            if reader.line_num > line and max(c.count(separator) for c in row) > max(len(row), 2):
                raise source.error(unclosed, line)
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(unclosed, line) from error


def in_batches(rows: Iterator[tuple[int, list[str]]]) -> Iterator[Batch]:
    cells: list[str] = []
    widths, lines = [], []
    for line, row in rows:
        cells += row
        widths.append(len(row))
        lines.append(line)
        if len(cells) > BATCH_CHARACTERS // 4:
            yield pa.array(cells, pa.large_string()), np.array(widths), np.array(lines)
            cells, widths, lines = [], [], []
    yield pa.array(cells, pa.large_string()), np.array(widths, int), np.array(lines, int)
