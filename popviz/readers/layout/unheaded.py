"""The layout of a STRUCTURE file, whose label columns have no headings."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import SMALLEST_SIZE, is_no_call, number
from popviz.readers.layout import grouping
from popviz.readers.layout.coding import GLANCE, SURVEY
from popviz.readers.layout.names import is_label
from popviz.readers.table import Table

USUAL_LABELS, MOST_LABELS = 4, 8
"""The id, population, flag and location; then the phenotype and a few extra columns."""
_DISTINCT_NAMES = 0.75
"""With a smaller share, names were split at spaces (Locus 1, Locus 2) and not just repeated."""
_MOST_POPULATIONS = 30
"""Beside fragment sizes, a column of numbers below this numbers populations."""
_A_GROUP, _MANY_SAMPLES = 5, 10
"""So many samples in a row do not share an allele by chance, nor so many lack heterozygotes."""
_FEW_ALLELES = 6
"""Four bases and two codes for no call: a column with any other value is no SNP."""


@dataclass(frozen=True)
class Head:
    """What the optional rows above the samples say."""

    names: list[str]
    recessive: list[str]
    has_label_headings: bool
    n_loci: int
    """0 if no row tells."""


def part_head(table: Table) -> tuple[Head, Table]:
    """Part titles, locus names, recessive alleles and map distances from the samples."""
    widths, counts = np.unique(table.widths[len(table) // 3 :], return_counts=True)
    width = int(widths[::-1][np.argmax(counts[::-1])])
    names: list[str] = []
    recessive: list[str] = []
    start = n_distances = 0
    while start < len(table) - 1:
        row = table.row(start)[: table.widths[start]]
        whole = [(value := number(word)) is not None and value.is_integer() for word in row]
        repeats = len(set(row)) < len(row)
        calls = [number(word) is not None or is_no_call(word) for word in row[len(row) // 2 :]]
        values = [number(word) for word in row]
        are_distances = values[0] == -1 and None not in values
        # Only in a file without labels are the rows above the samples as wide as they.
        is_map = are_distances and len(names) == width and (len(set(row)) == 1 or not all(whole))
        if len(row) == width and 2 * sum(calls) > len(calls) and not is_map:
            break
        if are_distances:
            n_distances = len(row)
        elif all(whole) and (len(row) == len(names) or len(set(row) - {"-9"}) <= 1):
            recessive = row
        elif all(whole[1:]) and len(row) > max(2, width / 2) and (repeats or not whole[0]):
            break  # A sample that has lost or gained a cell.
        else:
            names = row
        start += 1
    loci = names
    while len(loci) > 1 and is_label(loci[0]) and not loci[0][-1].isdigit():
        loci = loci[1:]
    data = table.rows(slice(start, None))
    data = replace(data, codes=data.codes[:, : data.widths.max()])
    return Head(loci, recessive, loci != names, len(loci) or len(recessive) or n_distances), data


def lay_out(
    data: Table, numbers: NDArray[Any], rows: int, head: Head, has_ids: bool
) -> tuple[int, int, list[str]]:
    """The number of label columns, the columns a locus, and the names of the loci, if any.

    `numbers` has the value of each word: -1 for no call and NaN for text.
    """
    source, options = data.source, data.source.options
    n_labels = options.label_columns
    if n_labels is not None and not isinstance(n_labels, int):
        raise source.error("label_columns= must be the number of columns before the loci.")
    if options.ploidy and rows not in (1, options.ploidy):
        raise source.error(f"ploidy={options.ploidy} was given, but each sample has {rows} rows.")
    size = options.columns_per_locus or (1 if rows > 1 else options.ploidy)
    if not has_ids and data.width < (size or 2) * (head.n_loci or options.n_loci or 0):
        size = options.columns_per_locus or 1  # Any further alleles are in further rows.
    names, groups = head.names, grouping.by_name(head.names)
    sizes = {len(group.members) for group in groups}
    repeated = len(groups) > 1 or all(group.how == "same" for group in groups)
    a_name_a_column = len(names) <= data.width <= min(len(names) + MOST_LABELS, 2 * len(names))
    if len(sizes) == 1 < max(sizes) and repeated and a_name_a_column and size in (None, *sizes):
        names, size = [group.name for group in groups], max(sizes)
    if len(set(names)) < _DISTINCT_NAMES * len(names):
        raise source.error(
            f"the header repeats the name {Counter(names).most_common(1)[0][0]!r}. Name each "
            "locus once, without spaces."
        )
    n_loci = len(names) or head.n_loci
    if options.n_loci and n_loci and options.n_loci != n_loci:
        raise source.error(
            f"n_loci={options.n_loci} was given, but the header names {n_loci:,} loci. "
            "Correct n_loci=, or leave it out."
        )
    if n_loci := n_loci or options.n_loci or 0:
        return *_fit_count(data, numbers, n_loci, n_labels, size, has_ids), names
    if not has_ids and (n_labels is None or size is None):
        raise source.error(
            "with neither ids nor locus names, nothing shows where the loci start. Give n_loci=, "
            "the number of loci."
        )
    return *_fit_values(data, numbers, rows, n_labels, size), names


def _fit_count(
    data: Table,
    numbers: NDArray[Any],
    n_loci: int,
    n_labels: int | None,
    size: int | None,
    has_ids: bool,
) -> tuple[int, int]:
    """The labels are what the loci leave over; diploids come first among the ploidies that fit."""
    allowed = range(MOST_LABELS + 1) if n_labels is None else [n_labels]
    fits = [
        (data.width - one * n_loci, one)
        for one in ([size] if size else [2, 1, *grouping.PLOIDIES[1:]])
    ]
    if not (fits := [fit for fit in fits if fit[0] in allowed]):
        raise data.error(
            f"{n_loci:,} loci do not fit rows of {data.width:,} cells. Check the header, or pass "
            "label_columns= (the id counts) and ploidy=.",
            0,
        )

    top = numbers[data.codes[:GLANCE]]
    largest = np.nan_to_num(top).max(axis=0)

    def doubt(fit: tuple[int, int]) -> tuple[bool, ...]:
        labels, one = fit
        takes_id = (has_ids and not labels) or np.isnan(top[:, labels:]).all(axis=0).any()
        takes_population = (
            has_ids
            and labels == 1 < one
            and 0 < largest[1] < _MOST_POPULATIONS
            and largest[-1] >= SMALLEST_SIZE
        )
        leaves_sizes = largest[2:labels].max(initial=0) >= SMALLEST_SIZE
        return bool(takes_id), bool(takes_population), bool(leaves_sizes), labels > USUAL_LABELS

    return min(fits, key=doubt)


def _fit_values(
    data: Table, numbers: NDArray[Any], rows: int, n_labels: int | None, size: int | None
) -> tuple[int, int]:
    labels = _count_labels(data, numbers, rows) if n_labels is None else n_labels
    if not size:
        links = grouping.affinities(data, np.arange(labels, data.width), numbers > 0)
        size, start = grouping.by_values(links) or (0, 0)
        numbered = np.nanmax(numbers[data.codes[:GLANCE, labels:]], initial=0) < SMALLEST_SIZE
        if size > 1 and numbered and data.width - labels < size * grouping.NO_CHANCE:
            size = start = 0  # All loci share their allele numbers.
        labels += start if n_labels is None else 0
        if not size or (size == 1 and (data.width - labels) % 2 == 0 and len(data) < _MANY_SAMPLES):
            raise data.source.error(
                f"after {labels} label columns there could be {data.width - labels:,} loci with "
                "one allele each, or fewer with more. Pass ploidy=1, or ploidy=2, or ploidy=4."
            )
    if labels >= data.width or (data.width - labels) % size:
        raise data.error(
            f"the {data.width - labels:,} cells after {labels} labels do not divide into loci of "
            f"{size}. Pass label_columns= (the id counts) or n_loci=.",
            0,
        )
    return labels, size


def _count_labels(data: Table, numbers: NDArray[Any], rows: int) -> int:
    """With no header, labels are the first columns that do not behave as the later ones do."""
    width = min(grouping.SOME_COLUMNS, data.width)
    values = numbers[data.codes[: SURVEY * rows, :width]].reshape(-1, rows, width)
    is_text = np.isnan(values).mean(axis=(0, 1)) > 0.5
    values = np.nan_to_num(values, nan=-1)
    heterozygous = (values != values[:, :1]).any(axis=(0, 1))
    loci = values[:, :, width // 2 :]
    sized, alleles = np.median(loci.max(axis=(0, 1))) >= SMALLEST_SIZE, np.unique(loci)
    outbred = heterozygous[width // 2 :].mean() > 0.5
    for column in range(1, last := min(width - 1, MOST_LABELS)):
        own = values[:, 0, column]
        if is_text[column]:
            continue
        if heterozygous[column] or (own < 0).any():
            return column
        counts = np.sort(np.unique(own, return_counts=True)[1])
        changes = np.diff(own) != 0
        in_blocks = 1 < len(counts) == 1 + changes.sum() <= len(own) / 2
        if sized:
            if own.max() >= SMALLEST_SIZE and not (
                column == 1 and in_blocks and counts[0] >= _A_GROUP
            ):
                return column
            continue
        follows_population = column > 1 and not changes[np.diff(values[:, 0, 1]) == 0].any()
        lacks_heterozygotes = outbred and len(counts) > 1 and counts[-2] >= _MANY_SAMPLES
        foreign = len(alleles) <= _FEW_ALLELES and not np.isin(own, alleles).all()
        if foreign or lacks_heterozygotes or (column == 1 and (in_blocks or len(counts) == 1)):
            continue
        if follows_population and (len(counts) > 1 or outbred) and len(own) >= 2 * _MANY_SAMPLES:
            continue
        if column > 1 and not outbred and (rows > 1 or (data.width - column) % 2 == 0):
            return column
        raise data.source.error(
            f"column {column + 1} could be a label or the first locus. Pass "
            f"label_columns={column + 1} or label_columns={column} (the id counts)."
        )
    return last
