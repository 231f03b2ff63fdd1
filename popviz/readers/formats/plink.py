"""PLINK 1 filesets: binary (bed, bim, fam) and text (ped and map, tped and tfam)."""

from collections.abc import Callable
from dataclasses import replace
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from popviz.collection import Genotypes, packing
from popviz.errors import name_some
from popviz.readers.alleles import used_words
from popviz.readers.cells import canonical, is_no_call, missing_codes
from popviz.readers.declaration import SCORES, TEXT, Format
from popviz.readers.formats import wide
from popviz.readers.markers import (
    Call,
    Loci,
    Markers,
    check_ids,
    kind_of,
    loci_of_cells,
    qualified_ids,
)
from popviz.readers.records import BYTES_OF_TEXT_A_LOCUS, BadRecord, positions
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table
from popviz.runtime.threads import in_threads, spans

MAGIC = b"\x6c\x1b\x01"
_SUFFIXES = (".bed", ".bim", ".fam", ".ped", ".map", ".tped", ".tfam")
_N_LABELS = 6
"""Family, sample, father, mother, sex and phenotype."""


def read(source: Source) -> Markers:
    """Read the fileset that the file belongs to."""
    if source.suffix in (".ped", ".map"):
        markers = _read_ped(source)
    elif source.suffix in (".tped", ".tfam"):
        markers = _read_tped(source)
    else:
        markers = _read_bed(source)
    skipped = np.asarray(markers.loci.positions) < 0
    if skipped.all():
        raise source.error(
            "every position is negative, which tells PLINK to skip the SNP. Correct them."
        )
    if skipped.any():
        source.decide("SNPs left out", f"{skipped.sum():,} with a negative position, as in PLINK")
        markers.loci = markers.loci.take(np.flatnonzero(~skipped))
    return markers


def _read_bed(source: Source) -> Markers:
    if source.options.missing is not None:
        raise source.error("a bed file marks its own missing calls. Leave out missing=.")
    bed, bim, fam = (_companion(source, suffix) for suffix in (".bed", ".bim", ".fam"))
    if bed.start[:3] != MAGIC:
        raise bed.error(
            "this is not a PLINK bed file in today's layout, with a row for each SNP. "
            "Write it again with plink --make-bed."
        )
    ids, labels = _samples(source, _columns(fam, _N_LABELS - 1))
    size = bed.size - len(MAGIC)
    row = -(-len(ids) // 4)
    source.require_memory(size / row * (packing.row_bytes(len(ids)) + BYTES_OF_TEXT_A_LOCUS))
    jobs: list[Callable[[], Any]] = [
        lambda: _read_bim(bim),
        lambda: _read_rows(bed, size // row, len(ids)),
    ]
    (chromosomes, names, places, alleles), packed = in_threads(call, jobs, f"Reading {bed.name}")
    if size != len(names) * row:
        raise bed.error(
            f"{len(ids):,} samples ({fam.name}) x {len(names):,} SNPs ({bim.name}) take "
            f"{len(names) * row + len(MAGIC):,} bytes, but it has {size + len(MAGIC):,}. One of "
            "the three files is cut short or belongs to another set; copy them again."
        )
    genotypes = Genotypes.from_packed(packed, len(ids))
    return Markers("snp", ids, Loci(genotypes, alleles, names, chromosomes, places), labels)


def _companion(source: Source, suffix: str) -> Source:
    found = source if source.suffix == suffix else source.beside(suffix)
    if found is None:
        name = Path(source.name).with_suffix(suffix)
        raise source.error(f"a PLINK fileset needs {name} beside it. Put it there.")
    return found


def _columns(source: Source, least: int) -> Table:
    """A file of `least` columns or more, parted by tabs or else by any white space."""
    tabbed = source.text.lstrip().partition("\n")[0].rstrip().count("\t") >= least - 1
    table = read_table(source, separator="\t" if tabbed else " ")
    if len(table):
        table = table.rows(~table.where(lambda word: word.startswith("#"))[table.codes[:, 0]])
    table.check_widths()
    if (width := _width(table)) < least:
        raise source.error(f"this needs {least} columns or more, but has {width}. Export it again.")
    return table


def _width(table: Table) -> int:
    return int(np.flatnonzero(table.codes.any(axis=0)).max(initial=-1)) + 1


def _samples(source: Source, table: Table) -> tuple[list[str], dict[str, list[str]]]:
    families, ids = table.column(0), table.column(1)
    distinct = set(families)
    ids = qualified_ids(source, ids, families, repeats=0)
    ids = check_ids(source, ids, table.lines)
    counted = len(distinct) > 0.9 * len(ids) and all(name.isdigit() for name in distinct)
    if counted or families == ids or distinct <= {"0", "-9", "NA"}:
        return ids, {}
    source.decide("population", "the family id")
    return ids, {"population": ["" if name == "0" else name for name in families]}


def _read_bim(bim: Source) -> tuple[Any, Any, Any, Any]:
    types = {
        f"f{place}": pa.int64() if place == 3 else pa.large_string() for place in (0, 1, 3, 4, 5)
    }
    try:
        columns = pyarrow.csv.read_csv(
            pa.py_buffer(bim.text.encode())
            if bim.archived or bim.options.encoding
            else str(bim.path),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True, block_size=2**24),
            pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=[]
            ),
        ).columns
    except pa.ArrowException:  # Not as PLINK writes it: spaces, or a fault to be named.
        table = _columns(bim, 5)
        place = 2 if _width(table) == 5 else 3  # The centimorgans may be left out.
        columns = _map_columns(table, (0, 1, place, place + 1, place + 2))
    chromosomes, names, places, first, second = columns
    second = pc.ascii_rtrim_whitespace(second)
    in_turn = np.arange(2 * len(names)).reshape(2, -1).T.ravel()
    return chromosomes, names, places, pa.chunked_array(first.chunks + second.chunks).take(in_turn)


def _map_columns(table: Table, wanted: tuple[int, ...]) -> list[Any]:
    """The wanted columns, of which the third holds the positions."""
    columns = [pa.chunked_array([table.column(place)], pa.large_string()) for place in wanted]
    try:
        columns[2] = positions(columns[2])
    except BadRecord as fault:
        raise table.error(fault.problem, fault.row) from None
    return columns


def _read_rows(bed: Source, n_loci: int, n_samples: int) -> NDArray[np.uint8]:
    packed = np.empty((n_loci, packing.row_bytes(n_samples)), np.uint8)
    row = -(-n_samples // 4)
    with bed.open() as stream:
        stream.read(len(MAGIC))
        for loci in spans(n_loci, 2**18 // row):
            rows = np.frombuffer(stream.read((loci.stop - loci.start) * row), np.uint8)
            packed[loci] = packing.pad(rows.reshape(-1, row), n_samples)
    return packed


def _read_ped(source: Source) -> Markers:
    ped, genetic_map = (_companion(source, suffix) for suffix in (".ped", ".map"))
    layout = _columns(genetic_map, 3)
    chromosomes, names, places = _map_columns(layout, (0, 1, 2 if _width(layout) == 3 else 3))
    table = read_table(ped, separator=" ")
    if not len(table):
        raise ped.error("the file is empty. Check that this is the right file.")
    table = table.rows(~table.where(lambda word: word.startswith("#"))[table.codes[:, 0]])
    compound = len(table) and (table.widths == 6 + len(names)).all()
    for row in np.flatnonzero(table.widths != 6 + (2 - bool(compound)) * len(names))[:1]:
        raise table.error(
            f"6 label columns and 2 alleles for each of the {len(names):,} SNPs in "
            f"{genetic_map.name} are expected, but this line has {table.widths[row]:,} cells. "
            "Repair it, or use the map file that belongs to it.",
            row,
        )
    if not len(table):
        raise ped.error("there are no samples. Check that the file is whole.")
    ids, labels = _samples(source, table)
    cells = table.codes[:, 6 : table.widths[0]].reshape(len(ids), len(names), -1).transpose(1, 0, 2)
    loci = _text_calls(source, table, cells)
    loci.names, loci.chromosomes, loci.positions = names, chromosomes, places
    return Markers(kind_of(loci), ids, loci, labels)


def _read_tped(source: Source) -> Markers:
    tped, tfam = (_companion(source, suffix) for suffix in (".tped", ".tfam"))
    ids, labels = _samples(source, _columns(tfam, _N_LABELS - 1))
    table = read_table(tped, separator=" ")
    table.check_widths()
    if table.width != 4 + 2 * len(ids):
        raise tped.error(
            f"4 columns about the SNP and 2 for each of the {len(ids):,} samples in {tfam.name} "
            f"are expected, but there are {table.width:,}. Use the tfam file that belongs to it."
        )
    loci = _text_calls(source, table, table.codes[:, 4:].reshape(len(table), len(ids), 2))
    loci.chromosomes, loci.names, loci.positions = _map_columns(table, (0, 1, 3))
    return Markers(kind_of(loci), ids, loci, labels)


def _text_calls(source: Source, table: Table, cells: NDArray[Any]) -> Loci:
    """Loci x samples x two alleles, or x one cell of two letters.

    0 is missing, except after --recode 01, which leaves only 0, 1 and another code for missing.
    """
    given = missing_codes(source.options.missing)
    parts = {
        code: list(word) if cells.shape[2] == 1 else [canonical(word)]
        for code, word in used_words(table.words, cells).items()
    }
    if cells.shape[2] == 1 and (odd := ["".join(p) for p in parts.values() if len(p) != 2]):
        raise source.error(
            f"each SNP has one cell, but {name_some(odd)} are not two letters. Correct them."
        )
    tokens = {part for some in parts.values() for part in some}
    gaps = {token for token in tokens if token == "N" or is_no_call(token, given)}
    if tokens - gaps <= set("012349ACGT"):  # Beside these, 9 is --output-missing-genotype.
        gaps |= tokens & {"9"}
    if tokens - gaps != {"0", "1"}:
        gaps |= tokens & {"0"}
    is_gap = table.where(gaps.__contains__)[cells]
    if halves := np.count_nonzero(is_gap[:, :, 0] != is_gap[:, :, -1]):
        if len(others := sorted(tokens - gaps - {"1"})) == 1 and {"0", "1"} <= tokens - given:
            (other,) = others
            is_other = table.where(other.__eq__)[cells]
            if (is_other[:, :, 0] == is_other[:, :, -1]).all():
                raise source.error(
                    f"0 stands beside 1 as an allele would, and {other} never does. If {other} "
                    f"means no call, pass missing=[{other!r}]; if 0 does, pass missing=[0]."
                )
        source.decide("calls with an allele left out", f"{halves:,}, counted as missing")
    source.decide("missing codes", name_some(sorted(gaps)) or "none found", "missing")
    calls: list[Call] = [(None,)] * len(table.words)
    for code, some in parts.items():
        calls[code] = tuple(None if part in gaps else part for part in some)
    return loci_of_cells(source, cells, calls)


def _fits(source: Source) -> bool:
    if source.suffix not in _SUFFIXES and source.start.startswith(MAGIC):
        raise source.error("this is a PLINK bed file. Name it .bed, beside its .bim and .fam.")
    return source.suffix in _SUFFIXES


def _dominance_columns(table: Table) -> list[int]:
    """--recode AD follows the dosage of each SNP with a column that marks its heterozygotes."""
    headings = table.row(0)
    marked = [column for column, name in enumerate(headings) if name.endswith("_HET")]
    return marked if "IID" in headings[:3] else []


def _read_raw(source: Source) -> Markers:
    table, marked = source.table, _dominance_columns(source.table)
    table.check_widths()
    source.decide("columns left out", f"{len(marked):,} that end in _HET and repeat the dosages")
    dosages = replace(
        table, codes=np.delete(table.codes, marked, axis=1), widths=table.widths - len(marked)
    )
    return wide.read(source.recast(dosages, format="dosage", samples_in="rows"))


FORMAT = Format("plink", "PLINK", read, "Chang et al. 2015", (*TEXT, "missing"), fits=_fits)
RAW = Format(
    "plink-ad",
    "PLINK's --recode AD",
    _read_raw,
    "Chang et al. 2015",
    SCORES,
    fits_table=_dominance_columns,
)
