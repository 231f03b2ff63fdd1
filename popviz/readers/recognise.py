"""The list of formats, and the choice among them by content."""

import re

from popviz.errors import InputError
from popviz.readers.declaration import Format
from popviz.readers.formats import (
    bcf,
    dart,
    distances,
    fstat,
    genalex,
    genepop,
    hapmap,
    long,
    plink,
    structure,
    vcf,
    wide,
)
from popviz.readers.layout.coding import find_coding
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table

# In the order of asking: those that the first bytes reveal come before those that need all.
_MODULES = (plink, bcf, vcf, hapmap, fstat, genepop, dart, distances, genalex, long, structure)
_BUILT_IN = (*wide.FORMATS, *(module.FORMAT for module in _MODULES))
FORMATS: dict[str, Format] = {form.name: form for form in _BUILT_IN}
"""Every format by name, those of `add_format` included."""

_NOT_MARKERS = {
    rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8": "a picture or PDF. Get the table it shows as CSV or Excel",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML. Download the data file itself",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file. In R, write the genotypes to CSV",
    rb"\x6c\x1b[\x02-\x11]": "a PLINK 2 file. Convert it with plink2 --make-bed",
    rb">\S.*\r?\n[ACGTNacgtn-]{20}|#NEXUS": "a file of sequences or trees. Use called genotypes",
    rb"(?s).{0,600}STRUCTURE by Pritchard": "a result of STRUCTURE. Use popviz.io.read_ancestry",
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
    found = next((form for form in _BUILT_IN if form.fits(source)), None)
    if not found and not source.text.strip():
        raise source.error("the file is empty. Check that this is the right file.")
    return found


def _table_format(table: Table) -> Format | None:
    return next((form for form in (*_added(), *_BUILT_IN) if form.fits_table(table)), None)
