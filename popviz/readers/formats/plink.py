"""PLINK 1 filesets: binary (bed, bim, fam) and text (ped, map)."""

import os
from collections.abc import Callable
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from popviz.collection import Genotypes, packing
from popviz.readers.alleles import read_alleles
from popviz.readers.declaration import Format
from popviz.readers.markers import Loci, Markers, check_ids, qualified_ids
from popviz.readers.records import BadRecord, positions
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table
from popviz.runtime.threads import in_threads, spans

MAGIC = b"\x6c\x1b\x01"


def read(source: Source) -> Markers:
    """Read the fileset that the file belongs to."""
    if source.name.lower().endswith((".ped", ".map")):
        return _read_ped(source)
    bed, bim, fam = (_companion(source, suffix) for suffix in (".bed", ".bim", ".fam"))
    if bed.start[:3] != MAGIC:
        raise bed.error(
            "this is not a PLINK bed file in today's layout, with a row for each SNP. "
            "Write it again with plink --make-bed."
        )
    ids, labels = _samples(source, _columns(fam, 6))
    size = os.path.getsize(str(bed.path)) - len(MAGIC)
    row = -(-len(ids) // 4)
    source.require_memory(size / row * (packing.row_bytes(len(ids)) + 120))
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
    assert source.path is not None
    spellings = (source.path.with_suffix(suffix), source.path.with_suffix(suffix.upper()))
    if (path := next((one for one in spellings if one.is_file()), None)) is None:
        raise source.error(f"a PLINK fileset needs {spellings[0].name} beside it. Put it there.")
    return source if path == source.path else Source.at(path, source.options)


def _columns(source: Source, count: int) -> Table:
    """A file of `count` columns, parted by tabs or else by any white space."""
    tabbed = source.text.lstrip().partition("\n")[0].rstrip().count("\t") == count - 1
    table = read_table(source, separator="\t" if tabbed else " ")
    table.check_widths()
    if table.width != count:
        raise source.error(f"this needs {count} columns, but has {table.width}. Export it again.")
    return table


def _samples(source: Source, table: Table) -> tuple[list[str], dict[str, list[str]]]:
    families, ids = table.column(0), table.column(1)
    distinct = set(families)
    ids = qualified_ids(source, ids, families, repeats=0)
    check_ids(table.source, ids, table.lines)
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
            Path(str(bim.path)),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True, block_size=2**24),
            pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=[]
            ),
        ).columns
    except pa.ArrowException:  # Not as PLINK writes it: spaces, or a fault to be named.
        columns = _map_columns(_columns(bim, 6), (0, 1, 3, 4, 5))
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
    layout = read_table(genetic_map, separator=" ")
    has_centimorgans = layout.width != 3
    layout = _columns(genetic_map, 3 + has_centimorgans)
    chromosomes, names, places = _map_columns(layout, (0, 1, 2 + has_centimorgans))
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
    split = list if compound else lambda word: [word]
    kind, loci = read_alleles(
        source, table.words, cells, names.to_pylist(), split, custom="zero is missing"
    )
    return Markers(
        kind, ids, Loci(loci.genotypes, loci.alleles, names, chromosomes, places), labels
    )


def _fits(source: Source) -> bool:
    if source.suffix in (".bed", ".bim", ".fam", ".ped", ".map"):
        return True
    if source.start.startswith(MAGIC):
        raise source.error("this is a PLINK bed file. Name it .bed, beside its .bim and .fam.")
    return False


FORMAT = Format("plink", "PLINK", read, "Chang et al. 2015", fits=_fits)
