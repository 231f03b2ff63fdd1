"""The list of formats, and the choice among them by content."""

import re

from popviz.errors import InputError
from popviz.readers.declaration import Format
from popviz.readers.formats import (
    axiom,
    bcf,
    dart,
    distances,
    fstat,
    genalex,
    genepop,
    grid,
    hapmap,
    long,
    plink,
    structure,
    vcf,
    wide,
)
from popviz.readers.layout.coding import find_coding
from popviz.readers.layout.spelling import respelled
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table

# In the order of asking: those that the first bytes reveal come before those that need all.
_BY_START = (plink, bcf, vcf, hapmap)
_BY_WHOLE = (fstat, genepop, dart, axiom, distances, genalex, long, grid, structure)
_BUILT_IN = (*wide.FORMATS, *(module.FORMAT for module in _BY_START + _BY_WHOLE), plink.RAW)
FORMATS: dict[str, Format] = {form.name: form for form in _BUILT_IN}
"""Every format by name, those of `add_format` included."""

_NOT_MARKERS = {
    rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8": "a picture or PDF. Get the table it shows as CSV or Excel",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML. Download the data file itself",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file. In R, write the genotypes to CSV",
    rb">\S.*\r?\n[ACGTNacgtn-]{20}|#NEXUS": "a file of sequences or trees. Use called genotypes",
    rb"(?s).{0,600}STRUCTURE by Pritchard": "a result of STRUCTURE. Use popviz.io.read_ancestry",
}


_TO_BED = "Convert it to PLINK bed with"
_UNREAD = {
    # By name: its suffixes, its first bytes, and the way round.
    "PLINK 2 (pgen)": (
        (".pgen", ".pvar", ".psam"),
        rb"\x6c\x1b[\x02-\x21]",
        f"{_TO_BED} plink2 --pfile NAME --max-alleles 2 --make-bed",
    ),
    "EIGENSTRAT": (
        (".eigenstratgeno", ".packedancestrymapgeno"),
        rb"T?GENO +\d+ +\d+ |([0129]{2,}\r?\n){2}",
        f"{_TO_BED} EIGENSOFT's convertf (outputformat: PACKEDPED)",
    ),
    "GENETIX": (
        (".gtx",),
        rb" *\d+[^\n,;]*\n *\d+[^\n,;]*\n\S+\s*\n *\d+([ \t]+\d{3})+\s*\n",
        "Export it from GENETIX as Genepop or FSTAT",
    ),
    "Arlequin": ((".arp",), rb"(?i)\s*\[Profile\]", "Convert it to Genepop with PGDSpider"),
    "BGEN": ((".bgen",), rb"(?s).{7}\0.{8}bgen", f"{_TO_BED} plink2 --bgen"),
}


def add_format(form: Format) -> None:
    """Teach `popviz.read` a format, which is asked before the built-in ones."""
    if any(form.name == own.name for own in _BUILT_IN):
        raise InputError(f"{form.name!r} is a built-in format. Choose another name.")
    FORMATS[form.name] = form


def recognise(source: Source) -> Format:
    """The format of what a source holds."""
    is_file = source.path is not None and not source.is_workbook
    if is_file and (found := _file_format(source)):
        return found
    if not len(source.table):
        raise source.error("there is no data in it. Check that this is the right file.")
    alike = (form for form in FORMATS.values() if is_file and form.resembles(source))
    return _table_format(source.table) or next(alike, FORMATS["table"])


def choose_sheet(source: Source) -> None:
    """Take the first sheet of a workbook that holds genotypes."""

    def holds_genotypes(table: Table) -> int:
        if _table_format(table):
            return 2
        table = respelled(table)
        coding = find_coding(table)
        share = coding.columns(table.codes[:200]).mean() if coding else 0
        return int(share > 0) + int(share >= 0.5 and len(table) > 5)

    source.table = read_table(source, prefer=holds_genotypes)


def _added() -> list[Format]:
    return list(FORMATS.values())[len(_BUILT_IN) :]


def _file_format(source: Source) -> Format | None:
    if found := next((form for form in _added() if form.fits(source)), None):
        return found
    for pattern, what in _NOT_MARKERS.items():
        if re.match(pattern, source.start):
            raise source.error(f"this is not a marker file but {what}.")
    is_eigenstrat = source.suffix in (".geno", ".ind", ".snp") and all(
        map(source.beside, (".geno", ".ind", ".snp"))
    )
    for name, (suffixes, pattern, remedy) in _UNREAD.items():
        if (
            source.suffix in suffixes
            or re.match(pattern, source.start)
            or (is_eigenstrat and name == "EIGENSTRAT")
        ):
            raise source.error(
                f"this is in the format {name}, which popviz does not read. {remedy}."
            )
    found = next((form for form in _BUILT_IN if form.fits(source)), None)
    if not found and not source.text.strip():
        raise source.error("the file is empty. Check that this is the right file.")
    return found


def _table_format(table: Table) -> Format | None:
    return next((form for form in (*_added(), *_BUILT_IN) if form.fits_table(table)), None)
