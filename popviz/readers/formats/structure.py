"""Input files of STRUCTURE: one or several rows a sample, with optional header rows and labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import MISSING
from popviz.errors import name_some
from popviz.readers.alleles import read_alleles, refuse_cells
from popviz.readers.cells import is_no_call, missing_codes, number
from popviz.readers.declaration import ALLELES, PLACES, SPREAD, TEXT, Format
from popviz.readers.formats.scores import loci_of_scores
from popviz.readers.layout import grouping
from popviz.readers.layout.coding import SURVEY
from popviz.readers.layout.unheaded import MOST_LABELS, USUAL_LABELS, Head, lay_out, part_head
from popviz.readers.markers import Guesses, Loci, Markers, check_ids, qualified_ids
from popviz.readers.outcome import HIGHEST_USUAL_PLOIDY
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table, table_of_lines

_START, _LINES = 2**23, 48
"""The characters and lines by which a file is recognised: several samples of any ploidy."""
_HEAD_ROWS = 4
"""A title, the locus names, the recessive alleles and the map distances."""


def fits(source: Source) -> bool:
    """Whether a file of whole numbers has the marks of this format, and no heading for its ids."""
    lines = source.text[:_START].replace('"', "").split("\n")[:_LINES]
    lines = lines[:-1] if len(lines) > _HEAD_ROWS and len(source.text) > _START else lines
    head, data = part_head(table_of_lines(source, lines, list(range(1, len(lines) + 1))))
    values = [number(word) for word in data.words[np.unique(data.codes[:, data.width // 2 :])]]
    numbers = {value for value in values if value is not None and value.is_integer()}
    if head.has_label_headings or len(data) < 2 or data.width < 3 or len(numbers) < len(values):
        return False
    ids, n_names = data.column(0), len(head.names)
    if head.recessive or head.n_loci > n_names or (len(ids) > 3 and ids[:-1:2] == ids[1::2]):
        return True
    if 1 + sum(map(str.__ne__, ids, ids[1:])) <= (len(ids) + 2) // 3 < len(ids) - 2:
        return True
    are_scores = 0 in numbers and max(numbers) <= 2
    if n_names:
        diploid, haploid = data.width - 2 * n_names, data.width - n_names
        return 1 <= diploid <= MOST_LABELS or (2 <= haploid <= MOST_LABELS and not are_scores)
    return -9 in numbers and not are_scores


def read(source: Source) -> Markers:
    """The id and then the population come before the loci; either may be left out."""
    table = read_table(source, separator=source.options.separator or " ")
    if not len(table):
        raise source.error("the file is empty. Check that this is the right file.")
    head, data = part_head(table)
    data.check_widths()
    data.check_ending()
    options, codes = source.options, missing_codes(source.options.missing)
    numbers = np.array([-1 if is_no_call(w, codes) else number(w) for w in table.words], float)
    has_ids = _has_ids(data, numbers, head)
    rows = _rows_a_sample(data, head) if has_ids else options.rows_per_sample
    n_labels, size, names = lay_out(data, numbers, rows or 1, head, has_ids)
    block = data.codes[:, n_labels:]
    if not has_ids:
        rows = _rows_without_ids(data, numbers[block] < 0, n_labels) if size == 1 else rows
    rows = rows or 1
    names = names or [f"L{place + 1}" for place in range(block.shape[1] // size)]
    refuse_cells(data, block, np.isnan(numbers), lambda c: names[c // size], "is no allele")
    firsts = data.rows(slice(None, None, rows))
    by_locus = block.reshape(len(firsts), rows, len(names), size).transpose(2, 0, 1, 3)
    cells = by_locus.reshape(len(names), len(firsts), rows * size)
    if (bands := _bands(source, numbers[cells], head.recessive)) is None:
        kind, loci = read_alleles(source, data.words, cells, names, custom="zero may be an allele")
    else:
        kind, loci = "dominant", bands
    loci.names = names
    headings = ["id"] * has_ids + ["population"]
    headings = [*headings, *(f"column {c + 1}" for c in range(len(headings), n_labels))][:n_labels]
    labels = {heading: firsts.column(column) for column, heading in enumerate(headings)}
    ids = labels.pop("id", None) or [f"S{place + 1}" for place in range(len(firsts))]
    ids = check_ids(source, qualified_ids(source, ids, labels.get("population", ())), firsts.lines)
    source.decide("rows a sample", rows, "rows_per_sample")
    source.decide("columns a locus", size, "columns_per_locus")
    shown = f"{n_labels}: {', '.join(headings)}" if n_labels else "none"
    source.decide("columns before the loci", shown, "label_columns")
    guesses: Guesses = {}
    if size == 2 and not head.names:
        guesses["pairing"] = {"ploidy=1": "the samples are haploid", "ploidy=2": "that is right"}
    return Markers(kind, ids, loci, labels, guesses)


def _bands(source: Source, values: NDArray[Any], recessive: list[str]) -> Loci | None:
    """Dominant markers are written as homozygotes, with the recessive allele for no band."""
    if len(recessive) != len(values) or any(map(is_no_call, recessive)):
        return None
    absent = np.array([number(word) for word in recessive], float)[:, None]
    first = values[:, :, 0]
    present = np.where(first == absent, -1, first)
    one_band = (present < 0) | (present == present.max(axis=1, keepdims=True))
    are_bands = bool((values == values[:, :, :1]).all() and one_band.all())
    meaning = "no band" if are_bands else "read like any other code"
    source.decide("recessive alleles", f"{name_some(sorted(set(recessive)))}: {meaning}")
    if not are_bands:
        return None
    states = np.where(first < 0, 2, first != absent)
    return loci_of_scores(source, states, np.array([0, 1, MISSING], np.int8), 1)


def _has_ids(data: Table, numbers: NDArray[Any], head: Head) -> bool:
    """Without LABEL, the first column is the population or already a locus."""
    options, first = data.source.options, data.column(0)
    n_loci, runs = head.n_loci or options.n_loci or 0, grouping.runs_of(first)
    if options.label_columns == 0 or n_loci == data.width:
        return False
    if np.isnan(numbers[data.codes[:, 0]]).any():
        return not grouping.are_groups(runs)
    usual, given = int(np.bincount(runs).argmax()), options.rows_per_sample or options.ploidy
    if len(set(first)) < len(runs):  # Numbers come back: as replicates, or anew in each population.
        pairs = set(zip(first, data.column(min(1, data.width - 1)), strict=True))
        in_blocks = len(grouping.runs_of(data.column(min(1, data.width - 1))))
        restarts = len(pairs) == len(runs) >= 2 * in_blocks
        return restarts or 2 * len(set(first)) > len(runs)
    if given or usual <= 2:
        return usual <= (given or 2)
    if grouping.are_groups(runs) or usual > HIGHEST_USUAL_PLOIDY or data.width == 2 * n_loci + 1:
        return False
    if data.width == n_loci + 1:
        raise data.source.error(
            f"each run of {usual} rows could be one sample, or a population. {_ploidies(usual)}"
        )
    return True


def _rows_a_sample(data: Table, head: Head) -> int:
    ids = data.column(0)
    if (options := data.source.options).rows_per_sample is None:
        pairs = grouping.by_name(ids)
        if len(ids) > 3 and all(len(pair.members) == 2 and pair.how == "marked" for pair in pairs):
            raise data.source.error(
                f"{ids[0]} and {ids[1]} could be the two rows of one sample, or two samples. "
                "Pass rows_per_sample=2 or rows_per_sample=1."
            )
        # If the labels of a repeated id are too many, or differ, they are loci: of a replicate.
        n_labels, again = data.width - head.n_loci, data.codes[1:, 0] == data.codes[:-1, 0]
        differ = (data.codes[1:, 2:n_labels] != data.codes[:-1, 2:n_labels])[again].any()
        most = USUAL_LABELS if n_labels - head.n_loci <= 2 else MOST_LABELS
        if (
            options.label_columns is None
            and 0 < head.n_loci < n_labels
            and (n_labels > most or differ)
        ):
            return 1
    return grouping.rows_per_sample(data, ids)


def _rows_without_ids(data: Table, gaps: NDArray[np.bool_], n_labels: int) -> int:
    """The rows of a sample have the same labels, and their missing calls in the same places."""
    options = data.source.options
    if given := options.rows_per_sample or options.ploidy:
        if len(data) % given:
            raise data.error(f"the rows do not divide into samples of {given}.", len(data) - 1)
        return given
    alike = np.column_stack([data.codes[:, :n_labels], gaps])
    telling = np.count_nonzero(gaps[:, ~gaps.all(axis=0)].any(axis=1))
    for rows in (rows for rows in grouping.PLOIDIES[::-1] if len(data) % rows == 0):
        runs = alike.reshape(-1, rows, alike.shape[1])
        if telling >= 2 * rows and (runs == runs[:, :1]).all():  # Once could be chance.
            return rows
    if all(len(data) % rows for rows in grouping.PLOIDIES):
        return 1
    raise data.source.error(
        f"without ids, the {len(data):,} rows could be haploids, or several rows a sample. "
        + _ploidies(len(data))
    )


def _ploidies(rows: int) -> str:
    fitting = [f"ploidy={one}" for one in range(1, HIGHEST_USUAL_PLOIDY + 1) if rows % one == 0]
    return f"Pass {' or '.join(fitting)}."


def _is_spaced(source: Source) -> bool:
    end = source.text[-SURVEY:]
    return len(end.split()) > 2 * (end.count(",") + end.count(";"))


def _is_named(source: Source) -> bool:
    return source.suffix in (".str", ".stru", ".structure", ".strct_in") and _is_spaced(source)


def _resembles(source: Source) -> bool:
    laid_out = any(getattr(source.options, name) is not None for name in PLACES)
    return not laid_out and _is_spaced(source) and fits(source)


FORMAT = Format(
    "structure",
    "STRUCTURE",
    read,
    "Pritchard et al. 2000",
    (*TEXT, "separator", *ALLELES, *SPREAD),
    fits=_is_named,
    resembles=_resembles,
)
