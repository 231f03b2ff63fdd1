"""Variant Call Format, versions 4.0 to 4.5. Only the GT field is read."""

import re
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.collection import MISSING, Genotypes
from popviz.collection.genotypes import NO_ALLELE
from popviz.readers.cells import is_cut, is_date, why_not_a_call
from popviz.readers.declaration import Format
from popviz.readers.markers import MAX_ALLELES, Loci, Markers, check_ids, slot_table
from popviz.readers.records import (
    BLOCK_BYTES,
    BadRecord,
    Dialect,
    as_text,
    field,
    header_lines,
    open_lines,
    positions,
    read_records,
    streams,
)
from popviz.readers.source import MAX_PLOIDY, Source
from popviz.readers.table import CUT_SHORT

_FIXED = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_CALL = re.compile(r"[/|]?(\d{1,5}|\.)([/|](\d{1,5}|\.))*", re.ASCII)
CLEAR_UNREAD = "bcftools +setGT in.vcf -o out.vcf -- -t q -n . -i 'FMT/DP=0'"
_BGZF_START, _BGZF_END = b"\x1f\x8b\x08\x04", b"BC\x02\x00\x1b\x00\x03" + bytes(9)


def read(source: Source) -> Markers:
    """Read every record, whatever its FILTER."""
    check_whole(source)
    with open_lines(source) as stream:
        ids, line = _read_header(source, stream)
        bare: list[int] = []
        of_cells = partial(_of_cells, ids, bare)
        dialect = Dialect(len(_FIXED), True, of_cells, partial(_of_packed, len(ids)))
        loci = read_records(source, stream, line + 1, len(ids), dialect)
    if not streams(source) and not source.text.endswith("\n"):
        *others, last = source.text.rsplit("\n", 1)[-1].split("\t")[len(_FIXED) :]
        if is_cut(last, others):
            raise source.error(CUT_SHORT.format(last), source.text.count("\n") + 1)
    report(source, loci, sum(bare), _count_unread(source))
    return Markers("snp", ids, loci)


def report(source: Source, loci: Loci, n_bare: int, unread: tuple[int, int]) -> None:
    """Say what was made of the records without GT, and of what `_count_unread` found."""
    if n_bare == loci.genotypes.n_loci:
        raise source.error("no record has genotype calls (GT). Call genotypes first.")
    source.decide("missing codes", ". for any allele of a call")
    source.decide("records", "all kept, whatever their FILTER")
    if n_bare:
        source.decide("records without GT", f"{n_bare:,}, whose calls count as missing")
    n_calls, n_records = unread
    if n_calls:
        part = f" in the first {n_records:,} records" if n_records < loci.genotypes.n_loci else ""
        source.decide(
            "0/0 calls with no reads",
            f"{n_calls:,}{part}, kept as written. Some releases of GATK write no-calls so; to "
            f"make them missing, run: {CLEAR_UNREAD}",
        )


def _count_unread(source: Source) -> tuple[int, int]:
    """The reference calls with DP=0 near the top of the file, and the records looked at."""
    with open_lines(source) as stream:
        _read_header(source, stream)
        lines = (stream.read(BLOCK_BYTES) + source.rest_of_line(stream)).splitlines()
    count = 0
    for cells in (line.split(b"\t", len(_FIXED)) for line in lines if b":DP" in line):
        if len(cells) > len(_FIXED) and b"DP" in (keys := cells[-2].split(b":"))[1:]:
            call = rb"\t0(?:[/|]0)*(?::[^:\t]*){%d}:0(?![^:\t])" % (keys.index(b"DP", 1) - 1)
            count += len(re.findall(call, b"\t" + cells[-1]))
    return count, len(lines)


def check_whole(source: Source) -> None:
    """A bgzip file ends with an empty block, without which a cut could go unseen."""
    assert source.path is not None
    with source.path.open("rb") as raw:
        start = raw.read(14)
        raw.seek(max(0, source.path.stat().st_size - len(_BGZF_END)))
        if start.startswith(_BGZF_START) and start.endswith(b"BC") and raw.read() != _BGZF_END:
            raise source.error("the end of the file is missing. Copy or download it again.")


def name_loci(names: Any, chromosomes: Any, places: Any) -> Any:
    """Records without an ID are named chromosome:position."""
    unnamed = pc.equal(names, ".")
    if not pc.any(unnamed).as_py():
        return names
    text = pa.large_string()
    made = pc.binary_join_element_wise(chromosomes, places.cast(text), pa.scalar(":", text))
    return pc.if_else(unnamed, made, names)


def _read_header(source: Source, stream: IO[bytes]) -> tuple[list[str], int]:
    for line, raw in header_lines(source, stream):
        if raw.lstrip(b'\xef\xbb\xbf" ')[:6].upper() != b"#CHROM":
            if raw.count(b"\t") < len(_FIXED) or raw.lstrip(b'" ')[:1] in b"#\t":
                continue
            break
        text = as_text(source, raw)
        cells = [cell.strip(' "') for cell in text.rstrip().split("\t")]
        if tuple(cell.upper() for cell in cells[:8]) != _FIXED[:8]:
            raise source.error(f"the header must start {', '.join(_FIXED)}, parted by tabs.", line)
        if not (ids := cells[len(_FIXED) :]):
            raise source.error("this VCF lists sites but no samples. Use one with genotypes.", line)
        return check_ids(source, ids, [line] * len(ids)), line
    raise source.error("no #CHROM line names the samples. Check that the VCF is whole.")


def _describe(fields: Any, genotypes: Genotypes, alleles: Any) -> Loci:
    chromosomes, places = field(fields, 0), positions(field(fields, 1))
    names = name_loci(field(fields, 2), chromosomes, places)
    return Loci(genotypes, alleles.flatten(), names, chromosomes, places)


def _alleles(fields: Any) -> Any:
    comma = pa.scalar(",", pa.large_string())
    both = pc.binary_join_element_wise(field(fields, 3), field(fields, 4), comma)
    return pc.split_pattern(both, ",")


def _of_packed(n_samples: int, fields: Any, packed: NDArray[np.uint8], _letters: Any) -> Loci:
    return _describe(fields, Genotypes.from_packed(packed, n_samples), _alleles(fields))


def _of_cells(ids: list[str], bare: list[int], fields: Any, cells: Any) -> Loci:
    """Records without GT have no calls; their number is added to `bare`."""
    layouts = field(fields, 8)
    if (row := pc.index(pc.match_substring_regex(layouts, ":GT(:|$)"), True).as_py()) >= 0:
        raise BadRecord(
            f"FORMAT is {layouts[row].as_py()!r}, but genotype calls (GT) must come first. "
            "Write the file again with the program that called them.",
            row,
        )
    if pc.any(pc.not_equal(layouts, "GT")).as_py():
        cells = pc.list_element(pc.split_pattern(cells, ":", max_splits=1), 0)
    if not (called := np.asarray(pc.match_substring_regex(layouts, "^GT(:|$)"))).all():
        bare.append(int((~called).sum()))
        cells = pc.if_else(np.repeat(called, len(ids)), cells, pa.scalar(".", cells.type))
    encoded = cells.dictionary_encode()
    words = [word.strip(' "') for word in encoded.dictionary.to_pylist()]
    codes = encoded.indices.to_numpy().reshape(len(fields), len(ids))

    def refuse(wrong: NDArray[np.bool_], problem: str) -> None:
        if wrong.any():
            row, sample = np.argwhere(wrong)[0]
            word = words[codes[row, sample]]
            remedy = why_not_a_call(word) if is_date(word) else "Correct it, or write ./. instead."
            raise BadRecord(f"the call {word!r} of {ids[sample]} {problem}. {remedy}", row)

    if not all(readable := [bool(_CALL.fullmatch(word)) for word in words]):
        refuse(~np.array(readable)[codes], "is not like 0/1")
    parts = [re.findall(r"\d+|\.", word) for word in words]
    if max(map(len, parts)) > MAX_PLOIDY:
        too_long = np.array([len(some) > MAX_PLOIDY for some in parts])
        refuse(too_long[codes], f"has more than the limit of {MAX_PLOIDY} alleles")
    table = slot_table([[MISSING if part == "." else int(part) for part in some] for some in parts])
    alleles = _alleles(fields)
    n_alleles = np.asarray(alleles.value_lengths())
    listed = np.minimum(n_alleles, MAX_ALLELES) - np.asarray(pc.equal(field(fields, 4), NO_ALLELE))
    refuse(table.max(axis=1)[codes] >= listed[:, None], "names an allele that ALT does not list")
    return _describe(fields, Genotypes.from_calls(table[codes], n_alleles), alleles)


def _fits(source: Source) -> object:
    return re.search(r'(^|\n)"?(##fileformat=VCF|#CHROM\b)', source.head)


FORMAT = Format(
    "vcf",
    "VCF",
    read,
    "Danecek et al. 2011",
    fits=_fits,
    resembles=lambda source: source.suffix == ".vcf",
)
