"""Tables with a row for each sample and marker, as GeneMapper, KASP and Illumina export them."""

import re

import numpy as np
import pandas as pd

from popviz.readers.alleles import check_alleles, letter_splitter, read_alleles
from popviz.readers.cells import split_alleles
from popviz.readers.declaration import ALLELES, SHEET, Format
from popviz.readers.layout.names import id_rank, key, names_loci, names_population
from popviz.readers.markers import Markers
from popviz.readers.source import Source
from popviz.readers.table import Table

_ALLELE = re.compile(r"(?:allele|alelo|a)(\d\d?|[a-h])(top|forward|plus|ab|design|)")
_CALL = ("call", "genotype", "gt", "alleles", "allele", "result", "gtype")


def find_header(table: Table) -> tuple[int, int, int, list[int]] | None:
    """The header's row, and the columns of the sample, the marker and the alleles."""
    for row in range(min(len(table) - 1, 30) if table.width <= 400 else 0):
        headings = table.row(row)
        keys = [key(heading) for heading in headings]
        markers = [column for column, heading in enumerate(headings) if names_loci(heading)]
        sets = {c: found[2] for c, name in enumerate(keys) if (found := _ALLELE.fullmatch(name))}
        alleles = [c for c, strand in sets.items() if strand == next(iter(sets.values()))]
        alleles = alleles or [c for c, name in enumerate(keys) if name in _CALL][:1]
        ranks = {c: id_rank(name) for c, name in enumerate(headings) if c not in alleles + markers}
        if markers and alleles and any(ranks.values()):
            sample = max(ranks, key=ranks.__getitem__)
            if any(
                len(np.unique(table.codes[row:, c])) < len(table) - row
                for c in (sample, markers[0])
            ):
                return row, sample, markers[0], alleles
    return None


def read(source: Source) -> Markers:
    """A pair of sample and marker that has no row is a missing call."""
    table = source.table
    if (found := find_header(table)) is None:
        raise source.error(
            "no header names a sample, a marker and its alleles. Head the columns Sample, Marker, "
            "Allele 1, Allele 2 and so on."
        )
    header, sample, marker, alleles = found
    headings, data = table.row(header), table.rows(slice(header + 1, None))
    if (given := source.options.id_column) is not None:
        sample = table.column_named(headings, given, "id_column")
    data.check_widths(
        headings[: max(sample, marker, alleles[0]) + 1] if source.is_workbook else headings
    )
    data.check_ending()
    for column in (sample, marker):
        for row in np.flatnonzero(data.codes[:, column] == 0)[:1]:
            raise data.error(f"{headings[column]} is empty. Fill it in.", row)
    calls = data.codes[:, alleles]
    check_alleles(data, calls, lambda column: headings[alleles[column]])
    samples, ids = pd.factorize(data.codes[:, sample])
    loci, names = pd.factorize(data.codes[:, marker])
    spellings: dict[str, str] = {}
    for name in data.words[names]:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise source.error(f"the marker {other} is also spelled {name}. Use one spelling.")
    filled = calls[:, : max(1, np.flatnonzero(calls.any(axis=0)).max(initial=0) + 1)]
    source.require_memory(8.0 * len(names) * len(ids) * filled.shape[1])
    cells = np.zeros((len(names), len(ids), filled.shape[1]), np.int32)
    cells[loci, samples] = filled
    for row in np.flatnonzero((cells[loci, samples] != filled).any(axis=1))[:1]:
        last = np.flatnonzero((loci == loci[row]) & (samples == samples[row]))[-1]
        raise source.error(
            f"{data.row(row)[sample]} has different calls at {data.row(row)[marker]} on lines "
            f"{data.line(row)} and {data.line(last)}. Keep one of them."
        )
    source.decide("sample ids", headings[sample], "id_column")
    source.decide("alleles", ", ".join(headings[column] for column in alleles))
    split = (
        letter_splitter(source, data.words[np.unique(calls)])
        if len(alleles) == 1
        else split_alleles
    )
    kind, result = read_alleles(source, data.words, cells, list(data.words[names]), split)
    firsts = data.rows(np.unique(samples, return_index=True)[1])
    populations = [column for column, name in enumerate(headings) if names_population(name)]
    labels = {"population": firsts.column(populations[0])} if populations else {}
    return Markers(kind, list(data.words[ids]), result, labels)


FORMAT = Format(
    "long",
    "table with a row a call",
    read,
    "",
    (*SHEET, *ALLELES, "id_column"),
    fits_table=find_header,
)
