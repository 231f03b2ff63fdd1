"""The formats, and how to tell them apart by content."""

import re
from dataclasses import dataclass

from popviz.readers.formats import (
    bcf,
    dart,
    distances,
    fstat,
    genalex,
    genepop,
    hapmap,
    long,
    structure,
)
from popviz.readers.layout.coding import find_coding
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table


@dataclass(frozen=True)
class Format:
    """A format's name in reports, the module that reads it, and the keywords it takes."""

    title: str
    module: str
    keywords: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        """Whether it can come in a workbook or a DataFrame."""
        return "sheet" in self.keywords


_TEXT = ("encoding", "n_loci")
_SHEET = (*_TEXT, "separator", "sheet")
_ALLELES = ("missing", "ploidy", "partial_calls")
_SPREAD = ("label_columns", "columns_per_locus", "rows_per_sample")
_PLACES = ("header_row", "id_column", "first_locus", "last_locus", "samples_in")
_SCORES = (*_SHEET, *_PLACES, "label_columns", "missing", "ploidy")

FORMATS = {
    "table": Format("table of alleles", "wide", (*_SCORES, *_ALLELES, *_SPREAD, "allele_digits")),
    "dosage": Format("dosage matrix", "wide", _SCORES),
    "dominant": Format("table of bands", "wide", _SCORES),
    "long": Format("table with a row a call", "long", (*_SHEET, *_ALLELES, "id_column")),
    "genalex": Format("GenAlEx", "genalex", (*_SHEET, *_ALLELES, "columns_per_locus")),
    "structure": Format("STRUCTURE", "structure", (*_TEXT, "separator", *_ALLELES, *_SPREAD)),
    "genepop": Format("Genepop", "genepop", _TEXT),
    "fstat": Format("FSTAT", "fstat", _TEXT),
    "vcf": Format("VCF", "vcf", _TEXT),
    "bcf": Format("BCF", "bcf", ("n_loci",)),
    "plink": Format("PLINK", "plink", _TEXT),
    "hapmap": Format("HapMap", "hapmap", _SHEET),
    "dart": Format("DArT", "dart", (*_SHEET, "missing")),
    "distances": Format("distance matrix", "distances", _SHEET),
}

_BY_SUFFIX = {
    **dict.fromkeys((".bed", ".bim", ".fam", ".ped", ".map"), "plink"),
    **dict.fromkeys((".str", ".stru", ".structure", ".strct_in"), "structure"),
    **dict.fromkeys((".gen", ".genepop"), "genepop"),
    ".vcf": "vcf",
}
_NOT_MARKERS = {
    rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8": "a picture or PDF. Get the table it shows as CSV or Excel",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML. Download the data file itself",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file. In R, write the genotypes to CSV",
    rb"\x6c\x1b[\x02-\x11]": "a PLINK 2 file. Convert it with plink2 --make-bed",
    rb"\x6c\x1b[\0\x01]": "a PLINK bed file. Name it .bed, beside its .bim and .fam",
    rb">\S.*\r?\n[ACGTNacgtn-]{20}|#NEXUS": "a file of sequences or trees. Use called genotypes",
    rb"(?s).{0,600}STRUCTURE by Pritchard": "a result of STRUCTURE. Use popviz.io.read_ancestry",
}


def recognise(source: Source) -> str:
    """The key in `FORMATS` of what a file holds."""
    if source.path is not None and not source.is_workbook and (found := _text_format(source)):
        return found
    table = source.table
    if not len(table):
        raise source.error("there is no data in it. Check that this is the right file.")
    return _table_format(table) or "table"


def choose_sheet(source: Source) -> None:
    """Take the first sheet of a workbook that holds genotypes."""

    def holds_genotypes(table: Table) -> int:
        if _table_format(table):
            return 2
        coding = find_coding(table)
        share = coding.columns(table.codes[:200]).mean() if coding else 0
        return int(share > 0) + int(share >= 0.5 and len(table) > 5)

    source.table = read_table(source, prefer=holds_genotypes)


def _text_format(source: Source) -> str | None:
    assert source.path is not None
    by_suffix = _BY_SUFFIX.get(source.path.suffix.lower())
    if by_suffix == "plink":
        return by_suffix
    if source.start.startswith(bcf.MAGIC):
        return "bcf"
    for pattern, what in _NOT_MARKERS.items():
        if re.match(pattern, source.start):
            raise source.error(f"this is not a marker file but {what}.")
    start = (
        source.text[: len(source.start)]
        if b"\0" in source.start
        else source.start.decode("latin-1")
    )
    if re.search(r'(^.{0,4}|[\r\n]"?)(##fileformat=VCF|#CHROM\b)', start):
        return "vcf"
    if hapmap.is_header(start[:400].split("\t")):
        return "hapmap"
    if not source.text.strip():
        raise source.error("the file is empty. Check that this is the right file.")
    for name, module in (("genepop", genepop), ("fstat", fstat)):
        if module.fits(source):
            return name
    spaced = len(source.text[-2000:].split()) > 2 * sum(map(source.text[-2000:].count, ",;"))
    if by_suffix and (spaced or by_suffix != "structure"):
        return by_suffix
    laid_out = any(getattr(source.options, name) is not None for name in _PLACES)
    if spaced and not laid_out and structure.fits(source) and not _table_format(source.table):
        return "structure"
    return None


def _table_format(table: Table) -> str | None:
    top = table.words[table.codes[:30, :11]]
    if any(hapmap.is_header(list(row)) for row in top):
        return "hapmap"
    finders = {
        "dart": dart.find_header,
        "distances": distances.find_start,
        "genalex": genalex.find_counts,
        "long": long.find_header,
    }
    return next((name for name, find in finders.items() if find(table) is not None), None)
