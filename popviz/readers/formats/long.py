"""Tables with a row for each sample and marker: GeneMapper, KASP, Fluidigm and Illumina exports."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.errors import name_some
from popviz.readers.alleles import check_alleles, letter_splitter, read_alleles
from popviz.readers.assays import CALL, CONTROL, NO_CALL, matches, read_assays
from popviz.readers.cells import is_no_call, missing_codes, split_alleles
from popviz.readers.declaration import ALLELES, SHEET, Format
from popviz.readers.layout.names import id_rank, key, names_loci, names_population
from popviz.readers.markers import Markers, check_ids
from popviz.readers.sections import section, top_rows
from popviz.readers.source import Source
from popviz.readers.table import Table

_ALLELE = re.compile(r"(?:allele|alelo|a(?=\d))(\d\d?|[a-h])(top|forward|plus|ab|design|)")
_CALL = ("converted", "call", "genotype", "gt", "alleles", "allele", "result", "gtype", "final")
"""In order of preference: Fluidigm has the bases under Converted, and X and Y under Final."""
_ASSAY = ("assay", "assayname", "assayid", "snpassayname")
_TYPE = ("type", "sampletype")
_WELL = (("masterplate", "masterwell"), ("samplefile",), ("chipbarcode", "id"), ("id",))
"""The columns that tell the replicates of a sample apart: in KASP, GeneMapper and Fluidigm."""
_OFF_BIN = r"^(\?|OL)$"
"""GeneMapper's words for a peak that fits no allele, which leaves the call unknown."""
_MOST_COLUMNS = 400
"""GeneMapper's widest export has fewer; a wider table has a column a locus."""


@dataclass(frozen=True)
class _Layout:
    header: int
    sample: int
    marker: int
    alleles: list[int]


def _body(table: Table) -> Table:
    """KASP and Illumina put other sections before the one titled Data."""
    found = section(table, "data") if table.width <= _MOST_COLUMNS else None
    return table if found is None else found


def _lay_out(table: Table) -> _Layout | None:
    for row in top_rows(table) if table.width <= _MOST_COLUMNS else ():
        headings, below = table.row(row), table.codes[row + 1 :]
        keys = [key(heading) for heading in headings]
        markers = [c for c, heading in enumerate(headings) if names_loci(heading)]
        markers += [c for c, name in enumerate(keys) if name in _ASSAY]
        sets = {c: found[2] for c, name in enumerate(keys) if (found := _ALLELE.fullmatch(name))}
        alleles = [c for c, strand in sets.items() if strand == next(iter(sets.values()))]
        calls = (keys.index(name) for name in _CALL if name in keys)
        alleles = alleles or [c for c in calls if below[:, c].any()][:1]
        ranks = {
            c: (id_rank(headings[c]), name == "name", name == "samplefile")
            for c, name in enumerate(keys)
            if c not in alleles + markers and (id_rank(headings[c]) or name == "samplefile")
        }
        if markers and alleles and ranks:
            sample = max(ranks, key=ranks.__getitem__)
            if any(len(np.unique(below[:, c])) < len(below) for c in (sample, markers[0])):
                return _Layout(row, sample, markers[0], alleles)
    return None


def read(source: Source) -> Markers:
    """A pair of sample and marker that has no row is a missing call."""
    table = _body(source.table)
    if (layout := _lay_out(table)) is None:
        raise source.error(
            "no header names a sample, a marker and its alleles. Head the columns Sample, Marker, "
            "Allele 1, Allele 2 and so on."
        )
    headings, data = table.row(layout.header), table.rows(slice(layout.header + 1, None))
    if (given := source.options.id_column) is not None:
        layout = replace(layout, sample=table.column_named(headings, given, "id_column"))
    needed = max(layout.sample, layout.marker, layout.alleles[0]) + 1
    data.check_widths(headings[:needed] if source.is_workbook else headings)
    data.check_ending()
    data = _without_controls(data, headings, layout)
    source.decide("sample ids", headings[layout.sample], "id_column")
    source.decide("alleles", ", ".join(headings[column] for column in layout.alleles))
    of_assays = (
        len(layout.alleles) == 1 and matches(data, CALL)[data.codes[:, layout.alleles]].any()
    )
    finish = partial(_read_rows, headings, layout, bool(of_assays))
    return read_assays(data, finish) if of_assays else finish(data)


def _without_controls(data: Table, headings: list[str], layout: _Layout) -> Table:
    """Leave out control wells, and those with neither a name nor a call."""
    types = [column for column, heading in enumerate(headings) if key(heading) in _TYPE]
    samples, calls = data.codes[:, layout.sample], data.codes[:, layout.alleles]
    control = matches(data, CONTROL)[data.codes[:, [layout.sample, *types]]].any(axis=1)
    control |= (data.words == "NTC")[calls].any(axis=1)
    unused = (samples == 0) & (matches(data, NO_CALL)[calls] | (calls == 0)).all(axis=1)
    if control.any():
        names = [name or "unnamed" for name in data.words[pd.unique(samples[control])]]
        data.source.decide("controls left out", name_some(names))
    if (control | unused).all():
        raise data.source.error("there are no samples but controls. Check that the file is whole.")
    data = data.rows(~(control | unused))
    for column in (layout.sample, layout.marker):
        for row in np.flatnonzero(data.codes[:, column] == 0)[:1]:
            other = ", or name another column with id_column=" * (column == layout.sample)
            raise data.error(f"{headings[column]} is empty. Fill it in{other}.", row)
    return data


def _read_rows(headings: list[str], layout: _Layout, of_assays: bool, data: Table) -> Markers:
    source, calls = data.source, data.codes[:, layout.alleles]
    if len(layout.alleles) > 1:
        unknown = matches(data, _OFF_BIN)[calls].any(axis=1)
        if n_unknown := np.count_nonzero(unknown):
            source.decide(
                "calls with a peak outside the bins", f"{n_unknown:,}, counted as missing"
            )
        calls[unknown] = 0
    check_alleles(data, calls, lambda column: headings[layout.alleles[column]])
    loci, names = pd.factorize(data.codes[:, layout.marker])
    spellings: dict[str, str] = {}
    for name in data.words[names]:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise source.error(f"the marker {other} is also spelled {name}. Use one spelling.")
    samples = _samples(data, headings, layout, loci)
    firsts = data.rows(np.unique(samples, return_index=True)[1])
    ids = check_ids(source, firsts.column(layout.sample), firsts.lines)
    calls = calls[:, : np.flatnonzero(calls.any(axis=0)).max(initial=0) + 1]
    source.require_memory(8.0 * len(names) * len(ids) * calls.shape[1])
    cells = np.zeros((len(names), len(ids), calls.shape[1]), np.int32)
    cells[loci, samples] = calls
    if (cells[loci, samples] != calls).any():
        _settle_reruns(data, layout, cells, (loci, samples), calls, of_assays)
    single = len(layout.alleles) == 1
    split = letter_splitter(source, data.words[np.unique(calls)]) if single else split_alleles
    kind, result = read_alleles(source, data.words, cells, list(data.words[names]), split)
    populations = [column for column, name in enumerate(headings) if names_population(name)]
    labels = {"population": firsts.column(populations[0])} if populations else {}
    return Markers(kind, ids, result, labels)


def _samples(data: Table, headings: list[str], layout: _Layout, loci: NDArray[Any]) -> NDArray[Any]:
    """Number the samples. A name that has several wells at most of its markers is replicated."""
    names = pd.factorize(data.codes[:, layout.sample])[0]
    pairs = names * (loci.max() + 1) + loci
    if pd.Index(pairs).is_unique:
        return names
    keys = [key(heading) if c != layout.sample else "" for c, heading in enumerate(headings)]
    wells: NDArray[Any] = np.arange(len(data))
    if well := next((some for some in _WELL if set(some) <= set(keys)), None):
        places = pd.DataFrame({name: data.column(keys.index(name)) for name in well})
        wells = places.groupby(list(well)).ngroup().to_numpy()
    turns = pd.Series(wells).groupby(pairs).rank(method="dense").to_numpy(np.int64) - 1
    runs = pd.factorize(names * (turns.max() + 1) + turns)[0]
    n_markers = pd.Series(loci).groupby(runs).transform("nunique")
    turns[2 * n_markers <= n_markers.groupby(names).transform("max")] = 0
    return pd.factorize(names * (turns.max() + 1) + turns)[0]


def _settle_reruns(
    data: Table,
    layout: _Layout,
    cells: NDArray[Any],
    places: tuple[NDArray[Any], NDArray[Any]],
    calls: NDArray[Any],
    of_assays: bool,
) -> None:
    """A call beats a failed run. Calls that differ are no call of an assay, and else an error."""
    source = data.source
    codes = missing_codes(source.options.missing)
    made = ~data.where(lambda word: word == "0" or is_no_call(word, codes))[calls].all(axis=1)
    loci, samples = places
    cells[loci[made], samples[made]] = calls[made]
    meanings = pd.factorize(
        np.array([" ".join(sorted(split_alleles(w))) for w in data.words], object)
    )[0]
    differ = made & (np.sort(meanings[cells[places]]) != np.sort(meanings[calls])).any(axis=1)
    for row in np.flatnonzero(differ)[: int(not of_assays)]:
        last = np.flatnonzero(made & (loci == loci[row]) & (samples == samples[row]))[-1]
        raise source.error(
            f"{data.row(row)[layout.sample]} has different calls at {data.row(row)[layout.marker]} "
            f"on lines {data.line(row)} and {data.line(last)}. Keep one of them."
        )
    cells[loci[differ], samples[differ]] = 0
    if differ.any():
        source.decide(
            "repeats that disagree",
            f"counted as missing: {source.unit}s {name_some(data.lines[differ])}",
        )


FORMAT = Format(
    "long",
    "table with a row a call",
    read,
    "",
    (*SHEET, *ALLELES, "id_column"),
    fits_table=lambda table: _lay_out(_body(table)),
)
