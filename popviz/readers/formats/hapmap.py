"""HapMap, as TASSEL and GAPIT write it: 11 columns about each SNP, then a column a sample."""

import re
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.collection import Genotypes
from popviz.readers import records
from popviz.readers.cells import IUPAC, is_no_call, number
from popviz.readers.declaration import SHEET, Format
from popviz.readers.layout.names import key
from popviz.readers.markers import Call, Loci, Markers, check_ids, loci_of_cells
from popviz.readers.records import BadRecord, Dialect
from popviz.readers.sections import top_rows
from popviz.readers.source import MAX_PLOIDY, Source
from popviz.readers.table import Table

_N_FIXED = 11
_ONE_LETTER = IUPAC | {"0": "+-"} | dict.fromkeys("BDHV", "NN")
_CHARACTERS = pa.array([chr(code) for code in range(128)], pa.large_string())


def is_header(cells: list[str]) -> bool:
    """Whether these are the headings that open a HapMap file."""
    keys = [key(cell) for cell in cells[:_N_FIXED]]
    return (
        len(keys) == _N_FIXED
        and keys[1] == "alleles"
        and keys[4] == "strand"
        and (keys[5].startswith("assembly"))
    )


def _fits(source: Source) -> bool:
    """TASSEL puts a ##SAMPLE line above the header for each annotated sample."""
    if source.head.startswith("##SAMPLE=") and records.streams(source):
        return True
    return is_header(re.sub(r"\A(##.*\n)+", "", source.head).split("\t", _N_FIXED))


def _find_header(table: Table) -> int | None:
    return next((row for row in top_rows(table) if is_header(table.row(row)[:_N_FIXED])), None)


def read(source: Source) -> Markers:
    """Calls are two letters (more for polyploids) or one IUPAC letter."""
    source.decide("missing codes", "N, Z, and - unless the alleles column lists it as a deletion")
    if records.streams(source):
        with source.open() as stream:
            line, raw = next(records.header_lines(source, stream), (0, b""))
            cells = [cell.strip() for cell in records.as_text(source, raw).rstrip().split("\t")]
            if is_header(cells):
                ids = _ids(source, cells, line)
                of_cells, of_packed = partial(_of_cells, source), partial(_of_packed, len(ids))
                dialect = Dialect(_N_FIXED, False, of_cells, of_packed)
                loci = records.read_records(source, stream, line + 1, len(ids), dialect)
                return Markers("snp", ids, loci)
    table = source.table
    header = _find_header(table)
    if header is None:
        raise source.error("no line starts rs#, alleles, chrom, pos, strand, as HapMap files do.")
    ids = _ids(source, table.row(header), table.line(header))
    data = table.rows(slice(header + 1, None))
    if not len(data):
        raise source.error("there is a header but no loci. Check that the file is whole.")
    data.check_widths(table.row(header))
    data.check_ending()
    fields = [pa.array(data.column(place), pa.large_string()) for place in range(4)]
    try:
        loci = _of_words(source, fields[1], list(data.words), data.codes[:, _N_FIXED:])
    except BadRecord as fault:
        raise data.error(fault.problem, fault.row) from None
    return Markers("snp", ids, _describe(loci, fields))


def _ids(source: Source, header: list[str], line: int) -> list[str]:
    if not (ids := header[_N_FIXED:]):
        raise source.error("no samples follow the 11 columns about each SNP. Add them.", line)
    return check_ids(source, ids, [line] * len(ids))


def _describe(loci: Loci, fields: list[Any]) -> Loci:
    loci.names, _, loci.chromosomes, places = fields
    try:
        loci.positions = places.cast(pa.int64())
    except pa.ArrowInvalid:  # Unmapped SNPs have NA or nothing, and some maps are in cM.
        loci.positions = pa.array([round(number(place) or 0) for place in places.to_pylist()])
    return loci


def _first_fields(fields: Any) -> list[Any]:
    return [records.field(fields, place) for place in range(4)]


def _of_packed(n_samples: int, fields: Any, packed: Any, letters: NDArray[np.uint8]) -> Loci:
    loci = Loci(Genotypes.from_packed(packed, n_samples), _CHARACTERS.take(letters.ravel()))
    return _describe(loci, _first_fields(fields))


def _of_cells(source: Source, fields: Any, cells: Any) -> Loci:
    encoded, first = cells.dictionary_encode(), _first_fields(fields)
    words = [word.strip(' "') for word in encoded.dictionary.to_pylist()]
    codes = encoded.indices.to_numpy().reshape(len(fields), -1)
    return _describe(_of_words(source, first[1], words, codes), first)


def _of_words(source: Source, declared: Any, words: list[str], codes: NDArray[Any]) -> Loci:
    used = np.zeros(len(words), bool)
    used[codes] = True
    calls: list[Call] = [(None,)] * (2 * len(words))
    for code in np.flatnonzero(used):
        # TASSEL's Z stands for any rare allele, so two of them need not be alike.
        letters = re.sub("[/|:]", "", word := words[code].upper()).replace("Z", "N")
        letters = _ONE_LETTER.get(letters, 2 * letters) if len(letters) == 1 else letters
        if re.fullmatch(rf"[ACGTNID+-]{{2,{MAX_PLOIDY}}}", letters) and word != "N/A":
            calls[code] = tuple(None if letter in "N-" else letter for letter in letters)
            calls[len(words) + code] = tuple(None if one == "N" else one for one in letters)
        elif not is_no_call(word) and letters not in ("XX", "00"):
            row, sample = np.argwhere(codes == code)[0]
            raise BadRecord(
                f"{words[code]!r}, in sample column {sample + 1}, is not a call like AG, R or NN. "
                "Correct it or, for a table of numbers, pass format='dosage'.",
                row,
            )
    has_deletion = np.asarray(pc.match_substring_regex(declared, r"[ACGT+]/-|-/[ACGT+]"))
    if has_deletion.any():
        codes = codes + len(words) * has_deletion[:, None].astype(np.int32)
    return loci_of_cells(source, codes[:, :, None], calls)


FORMAT = Format(
    "hapmap",
    "HapMap",
    read,
    "Bradbury et al. 2007",
    SHEET,
    fits=_fits,
    fits_table=lambda table: _find_header(table) is not None,
)
