"""Tables with a row (or a column) for each sample: SSRs, lettered SNPs, dosages and bands."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.errors import InputError, name_some
from popviz.readers.alleles import digit_splitter, letter_splitter, read_alleles, used_words
from popviz.readers.cells import FOUR_DIGITS, SMALLEST_SIZE, Cell, number, split_alleles
from popviz.readers.declaration import ALLELES, SCORES, SPREAD, Format
from popviz.readers.formats.counts import read_counts
from popviz.readers.formats.scores import read_scores
from popviz.readers.layout import grouping
from popviz.readers.layout.coding import GLANCE, NO_SCORE, SURVEY
from popviz.readers.layout.columns import Columns
from popviz.readers.layout.grouping import SOME_COLUMNS, Group
from popviz.readers.layout.names import CHROMOSOME, POSITION, has_digit, names_population
from popviz.readers.layout.plan import lay_out
from popviz.readers.markers import Guesses, Markers, check_ids, kind_of, numbered
from popviz.readers.source import Source
from popviz.runtime.progress import waiting

_ORIENTATIONS = {
    "samples_in='rows'": "each row is a sample",
    "samples_in='columns'": "each column is one",
}
_HIGHEST_NUMBERS = {2: 20, 1: 4}
"""By digits an allele, how high numbered alleles go: 0312 for an SSR, 14 for two bases."""
_ROUNDED = 5
"""Measurements are often multiples of this; fragment sizes are not."""
_REPLICATE_ERROR = 0.1
"""The most calls, missing ones included, at which two runs of a sample differ."""
_GAPS = {"missing=[]": "such calls are truly missing; otherwise write them out in the file"}


def read(source: Source) -> Markers:
    """Read a table of allele calls or, unless `format="table"` was given, of scores."""
    table = source.table
    with waiting(f"Checking {source.name}"):
        columns = lay_out(table)
    sheet, data = columns.sheet, columns.sheet.data
    names = [sheet.headings[column] for column in columns.loci]
    if sheet.coding.family == "scores" and (counted := read_counts(data, columns.loci, names)):
        ids, labels = _samples(columns)
        return Markers(kind_of(counted), ids, counted, labels)
    guesses: Guesses = {"orientation": _ORIENTATIONS, "gaps": _GAPS}
    if source.options.format in ("dosage", "dominant") or _holds_scores(columns):
        columns.check_edges()
        ids, labels = _samples(columns)
        form = "shares" if "numeric" in sheet.notes else None  # TASSEL's <Numeric>.
        kind, loci = read_scores(data, columns.loci, names, form)
        firsts = columns.loci
        source.decide(
            "format", "table of bands" if kind == "dominant" else "dosage matrix", "format"
        )
    else:
        groups, rows = _group(columns)
        ids, labels = _samples(columns, rows)
        guesses |= _guesses(groups, rows)
        cells = _gather(data.codes, groups, rows)
        names, firsts = [g.name for g in groups], np.array([g.members[0] for g in groups])
        kind, loci = read_alleles(source, data.words, cells, names, _splitter(columns, cells))
    names = [name or f"L{place}" for place, name in enumerate(names, 1)]
    loci.names = numbered(names)
    if repeats := [
        f"{old} (as {new})" for old, new in zip(names, loci.names, strict=True) if old != new
    ]:
        source.decide("repeated locus names", f"kept apart: {name_some(repeats)}")
    for key, row in sheet.notes.items():
        if key in CHROMOSOME:
            loci.chromosomes = [row[column] for column in firsts]
        elif key in POSITION and None not in (places := [number(row[c]) for c in firsts]):
            loci.positions = np.array(places).astype(np.int64)
    return Markers(kind, ids, loci, labels, guesses)


def _guesses(groups: list[Group], rows: int) -> Guesses:
    """The other ways in which the cells could make up calls."""
    sizes = [len(group.members) for group in groups]
    usual, widest = int(np.median(sizes)), max(sizes)
    keyword, size = ("rows_per_sample", rows) if rows > 1 else ("columns_per_locus", widest)
    guesses: Guesses = {}
    if size > 1 and not any(group.how in ("blank", "same", "marked") for group in groups):
        guesses["ploidy"] = guesses["pairing"] = {
            f"{keyword}=1": "each cell is a call",
            f"{keyword}={size}": "that is right",
        }
    if widest > usual:
        guesses["width"] = {
            f"columns_per_locus={usual}": "two loci have one heading",
            f"ploidy={widest}": "that is right",
        }
    return guesses


def _samples(columns: Columns, rows: int = 1) -> tuple[list[str], dict[str, list[str]]]:
    """The checked ids and the label columns, from the first row of each sample."""
    data, source = columns.sheet.data.rows(slice(None, None, rows)), columns.source
    if columns.id is None:
        ids = [f"S{place}" for place in range(1, len(data) + 1)]
        source.decide("sample ids", "none in the file, so numbered S1, S2, ...", "id_column")
    else:
        ids = data.column(columns.id)
        ids = check_ids(source, ids, [data.line(row, columns.id) for row in range(len(data))])
        source.decide("sample ids", columns.heading(columns.id), "id_column")
    labels: dict[str, list[str]] = {}
    for column in columns.labels:
        name = columns.heading(column)
        name = "population" if names_population(name) and "population" not in labels else name
        labels[f"{name} ({column + 1})" if name in labels else name] = data.column(column)
    last = next((c for c in columns.loci[::-1] if columns.sheet.headings[c]), columns.loci[-1])
    source.decide("first locus", columns.heading(columns.loci[0]), "first_locus")
    source.decide("last locus", columns.heading(last), "last_locus")
    shown = name_some([columns.heading(column) for column in columns.labels], 12)
    source.decide("label columns", shown or "none", "label_columns")
    return ids, labels


def _holds_scores(columns: Columns) -> bool:
    """Whether small numbers count copies or bands, and do not name alleles."""
    sheet, data, source = columns.sheet, columns.sheet.data, columns.sheet.data.source
    options = source.options
    if sheet.coding.family != "scores" or options.format == "table":
        return False
    if (options.columns_per_locus or 1) > 1 or (options.rows_per_sample or 1) > 1:
        return False
    ids = data.column(columns.id) if columns.id is not None else []
    if len(ids) > 3 and ids[::2] == ids[1::2]:
        # As alleles, 0, 1 and 2 would differ often; replicates of scores seldom do.
        cells = data.codes[:, columns.loci]
        is_zero = sheet.coding.kinds[cells] == Cell.ZERO
        differ = cells[::2] != cells[1::2]
        has_three = is_zero.any() and (data.where(lambda word: number(word) == 2)[cells]).any()
        return not differ.any() or bool(
            has_three and (is_zero[::2] != is_zero[1::2]).any() and differ.mean() < _REPLICATE_ERROR
        )
    groups = grouping.by_name([sheet.headings[column] for column in columns.loci[:SOME_COLUMNS]])[
        : SOME_COLUMNS // 2 - 1
    ]
    ways = {group.how for group in groups}
    if options.columns_per_locus or len({len(group.members) for group in groups}) > 1 or "" in ways:
        return True
    if ways <= {"blank", "same"}:
        return False
    if len(groups) == 1 or len(groups[0].members) > 2:
        return True
    zero = sheet.coding.kinds[data.codes[:, columns.loci[: 2 * len(groups)]]] == Cell.ZERO
    above_two = data.where(lambda word: 2 < (number(word) or 0) < NO_SCORE)[
        data.codes[:, columns.loci]
    ]
    if (zero[:, ::2] == zero[:, 1::2]).all() or (above_two.any() and not options.ploidy):
        return False
    first, second = (columns.heading(column) for column in columns.loci[:2])
    raise source.error(
        f"{first} and {second} could be the two alleles of one locus, or two loci scored with "
        "numbers. Pass columns_per_locus=2 or columns_per_locus=1."
    )


def _group(columns: Columns) -> tuple[list[Group], int]:
    """The columns of each locus, and the number of rows a sample."""
    sheet, data, source = columns.sheet, columns.sheet.data, columns.sheet.data.source
    loci, size = columns.loci, source.options.columns_per_locus
    headings = [sheet.headings[column] for column in loci]
    several = np.isin(sheet.coding.kinds, (Cell.PAIR, Cell.LETTERS, Cell.JOINED))
    whole = several[data.codes[:SURVEY, loci]].any()
    groups, rows, start = None, 1, 0
    if whole:
        size = size or 1
    else:
        links = grouping.affinities(data, loci, sheet.coding.is_call)
        groups = grouping.named_loci(headings, links, sheet.coding.family == "sizes")
        if groups and size and any(len(group.members) != size for group in groups):
            groups = None
        if groups is None and columns.id is not None:
            rows = grouping.rows_per_sample(data, data.column(columns.id))
        if groups is None and size is None:
            size, start = (1, 0) if rows > 1 else _size_from_values(columns, links)
    if groups is None:
        assert size is not None
        if len(loci) < size:
            raise source.error(
                f"{len(loci)} columns are too few for a locus of {size}. Check them."
            )
        groups = _regular_groups(headings, size, start)
    groups = [Group(g.name, [int(loci[m]) for m in g.members], g.how) for g in groups]
    if (widest := max(len(group.members) for group in groups)) > 1 or (size or 1) > 1:
        for edge in (0, -1):
            while groups and len(groups[edge].members) == 1:
                columns.set_aside(groups.pop(edge).members[0])
        for group in groups:
            if len(group.members) == 1 and data.codes[:, group.members[0]].any() and widest == 2:
                raise columns.unpaired(group.members[0])
    elif not whole and sheet.coding.family != "letters":
        columns.check_edges()
    source.decide("columns a locus", widest, "columns_per_locus")
    if rows > 1:
        source.decide("rows a sample", rows, "rows_per_sample")
    return groups, rows


def _size_from_values(columns: Columns, links: NDArray[Any]) -> tuple[int, int]:
    sheet, source = columns.sheet, columns.sheet.data.source
    if sheet.coding.family == "letters" and sheet.header is not None:
        return 1, 0
    count, found = len(columns.loci), grouping.by_values(links)
    # With one number a locus, a table of traits would pass for genotypes but for its headings
    # and its unbroken ranges.
    named = 2 * sum(has_digit(sheet.headings[column]) for column in columns.loci) >= count
    if found and (found[0] > 1 or (named and count > 1) or _are_ladders(columns)):
        return found
    if source.options.ploidy:
        return source.options.ploidy, 0
    raise source.error(
        f"the {count:,} columns from {columns.heading(columns.loci[0])} on could be {count:,} loci "
        f"with one allele each, or {count // 2:,} loci with two. Pass columns_per_locus=1 or "
        "columns_per_locus=2 (or more). If these are not genotypes, check the file."
    )


def _are_ladders(columns: Columns) -> bool:
    """Whether most columns hold a few fragment sizes, a repeat or more apart, over and over."""
    data, ladders = columns.sheet.data, 0
    for column in columns.loci[:GLANCE]:
        values = {number(word) or 0 for word in data.words[np.unique(data.codes[:, column])]}
        sizes = sorted(value for value in values if value > 0)
        if 1 < len(sizes) <= len(data) / 2 and sizes[0] >= SMALLEST_SIZE:
            ladders += bool(np.median(np.diff(sizes)) >= 2) and any(s % _ROUNDED for s in sizes)
    return ladders > max(2, len(columns.loci[:GLANCE]) / 2)


def _regular_groups(headings: Sequence[str], size: int, start: int) -> list[Group]:
    stop = start + (len(headings) - start) // size * size
    firsts = [*range(start), *range(start, stop, size), *range(stop, len(headings))]
    return [
        Group(headings[first], list(range(first, first + (size if start <= first < stop else 1))))
        for first in firsts
    ]


def _gather(codes: NDArray[Any], groups: list[Group], rows: int) -> NDArray[Any]:
    """Loci x samples x cells-a-call; a locus with fewer columns than the rest gets blanks."""
    members = np.full((len(groups), max(len(group.members) for group in groups)), -1)
    for into, group in zip(members, groups, strict=True):
        into[: len(group.members)] = group.members
    cells = codes.T[members]
    cells[members < 0] = 0
    by_sample = cells.reshape(len(groups), members.shape[1], -1, rows).transpose(0, 2, 1, 3)
    return by_sample.reshape(len(groups), len(codes) // rows, -1)


def _splitter(columns: Columns, cells: NDArray[Any]) -> Callable[[str], Sequence[str]]:
    data, family = columns.sheet.data, columns.sheet.coding.family
    words = list(used_words(data.words, cells).values())
    if family in ("letters", "pairs"):
        return letter_splitter(data.source, words) if cells.shape[2] == 1 else split_alleles
    values = [int(value) for word in words if (value := number(word) or 0) > 0]
    digits = data.source.options.allele_digits
    if digits is None and family == "joined":
        digits = 3 if max(values) > FOUR_DIGITS else 2
        if short := [
            word
            for word in words
            if (number(word) or 0) > 0 and len(word) < 2 * digits - (digits == 3)
        ]:
            raise _one_allele_or_two(data.source, int(number(short[0]) or 0), digits)
    elif digits is None and cells.shape[2] == 1 and len(values) > 2:
        for width, most in _HIGHEST_NUMBERS.items():
            halves = [divmod(value, 10**width) for value in values]
            if all(0 < min(pair) <= max(pair) <= most for pair in halves) and len(dict(halves)) > 1:
                raise _one_allele_or_two(data.source, values[0], width)
    if digits:
        data.source.decide("digits an allele", digits, "allele_digits")
    return digit_splitter(digits) if digits else split_alleles


def _one_allele_or_two(source: Source, value: int, digits: int) -> InputError:
    first, second = divmod(value, 10**digits)
    return source.error(
        f"{value} could be one allele, or the alleles {first} and {second}. "
        f"Pass allele_digits=0 or allele_digits={digits}."
    )


FORMATS = (
    Format("table", "table of alleles", read, "", (*SCORES, *ALLELES, *SPREAD, "allele_digits")),
    Format("dosage", "dosage matrix", read, "", SCORES),
    Format("dominant", "table of bands", read, "", SCORES),
)
