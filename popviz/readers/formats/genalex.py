"""GenAlEx sheets: a row of counts, a row with the title and population names, then the table."""

import numpy as np

from popviz.readers.alleles import check_alleles, read_alleles
from popviz.readers.cells import is_no_call, number
from popviz.readers.declaration import ALLELES, SHEET, Format
from popviz.readers.formats.scores import read_scores
from popviz.readers.layout.names import is_label
from popviz.readers.markers import Markers, check_ids, qualified_ids
from popviz.readers.source import Source
from popviz.readers.table import Table

_TITLES = 5
"""Rows that people put above the counts."""


def find_counts(table: Table) -> tuple[int, list[int]] | None:
    """The row of counts (loci, samples, populations, their sizes, ...), and those counts."""
    for row in range(min(len(table) - 2, _TITLES)):
        values = [number(word) for word in table.row(row)]
        counts = [int(value) for value in values if value is not None and value.is_integer()]
        if len(counts) < 3 or values[: len(counts)] != counts or min(counts) < 1:
            continue
        _, n_samples, n_groups, *sizes = counts
        adds_up = len(sizes) >= n_groups and sum(sizes[:n_groups]) == n_samples
        below = table.codes[row + 1]
        if n_groups <= n_samples and (not below[1:3].any() or (adds_up and not below.all())):
            return row, counts
        if adds_up and row + 1 < len(table) and number(table.row(row + 1)[2]) is None:
            return row, counts
    return None


def read(source: Source) -> Markers:
    """Codominant data have 0 for a missing allele; binary data have -1."""
    table = source.table
    if (found := find_counts(table)) is None:
        raise source.error(
            "a GenAlEx sheet starts with the numbers of loci, samples and populations. Add them, "
            "or pass format='table'."
        )
    top, (n_loci, n_samples, n_groups, *sizes) = found
    untitled = len(table) == top + 2 + n_samples and table.codes[top + 1, :3].all()
    header = top + 2 - bool(untitled)
    headings, data = table.row(header), table.rows(slice(header + 1, None))
    if len(data) != n_samples:
        raise table.error(
            f"this row announces {n_samples:,} samples, but {len(data):,} follow. If the file "
            "was cut short, copy it again; otherwise correct the count.",
            top,
        )
    size = _columns_a_locus(table, top, header, n_loci)
    stop = 2 + n_loci * size
    data.check_widths(headings[:stop])
    data.check_ending()
    names = [name or f"L{place}" for place, name in enumerate(headings[2:stop:size], 1)]
    block = np.pad(data.codes[:, 2:stop], ((0, 0), (0, max(0, stop - data.width))))
    check_alleles(data, block, lambda column: names[column // size])
    binary = data.where(lambda word: number(word) in (0, 1) or is_no_call(word))
    if size == 1 and binary[block].all():
        kind, loci = read_scores(data, np.arange(2, stop), names, "dominant")
    else:
        cells = block.reshape(n_samples, n_loci, size).transpose(1, 0, 2)
        kind, loci = read_alleles(source, data.words, cells, names, custom="zero is missing")
    loci.names = names
    source.decide("columns a locus", size, "columns_per_locus")

    titles = [] if untitled else table.row(top + 1)[3:]
    groups = _populations(data.column(1), titles, sizes[:n_groups])
    labels = {"population": groups} if any(groups) else {}
    if regions := _blocks(titles[n_groups + 1 :], sizes[n_groups + 1 :], n_samples):
        labels["region"] = regions
    labels |= {name: data.column(c) for c, name in enumerate(headings) if c >= stop and name}
    ids = qualified_ids(source, data.column(0), groups)
    ids = check_ids(source, ids, data.lines)
    return Markers(kind, ids, loci, labels)


def _columns_a_locus(table: Table, top: int, header: int, n_loci: int) -> int:
    """A locus is named over its first column or over each. Coordinates may follow the loci."""
    headings = table.row(header)[2:]
    named = [place for place, name in enumerate(headings) if name]
    filled = np.count_nonzero(table.codes[header:, 2:], axis=0) > 0
    span = int(np.argmin(np.append(filled, False)))
    while span and (headings[span - 1].upper() in ("X", "Y") or is_label(headings[span - 1])):
        span -= 1
    size = named[1] if len(named) > 1 and 1 < named[1] <= span else span // n_loci
    size = table.source.options.columns_per_locus or size
    last = (n_loci - 1) * size
    if not size or span > last + size or last >= len(filled) or not filled[last]:
        raise table.error(
            f"this row announces {n_loci:,} loci, which does not fit the {span:,} columns of "
            "alleles. Correct the count, and leave an empty column before any other data.",
            top,
        )
    return size


def _populations(given: list[str], titles: list[str], sizes: list[int]) -> list[str]:
    """GenAlEx goes by the sizes in the first row, so a blank takes the name of its block."""
    if sum(sizes) != len(given):
        return given
    groups: list[str] = []
    for place, size in enumerate(sizes):
        block = given[len(groups) : len(groups) + size]
        spare = f"Pop{place + 1}" if len(sizes) > 1 else ""
        name = next(filter(None, [*block, *titles[place : place + 1]]), spare)
        groups += [own or name for own in block]
    return groups


def _blocks(names: list[str], sizes: list[int], n_samples: int) -> list[str]:
    """The name of each sample's block of rows, if the sizes add up."""
    if sum(sizes) != n_samples or not any(names[: len(sizes)]):
        return []
    return [name for name, size in zip(names, sizes, strict=False) for _ in range(size)]


FORMAT = Format(
    "genalex",
    "GenAlEx",
    read,
    "Peakall and Smouse 2012",
    (*SHEET, *ALLELES, "columns_per_locus"),
    fits_table=find_counts,
)
