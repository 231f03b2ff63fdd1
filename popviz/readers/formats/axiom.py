"""Axiom exports: a row a probeset, a column (or one for each coding) a sample, and annotations."""

import re
from collections import Counter, defaultdict

import numpy as np

from popviz.errors import name_some
from popviz.readers.alleles import refuse_cells
from popviz.readers.cells import is_no_call, missing_codes, number
from popviz.readers.declaration import PLACES, SHEET, Format
from popviz.readers.layout.names import CHROMOSOME, POSITION, key
from popviz.readers.markers import Call, Markers, check_ids, loci_of_cells
from popviz.readers.sections import top_rows
from popviz.readers.source import Source
from popviz.readers.table import Table

_PROBESET = re.compile(r"(?i)probe.?set.?id")
_CEL = re.compile(r"(?i)(.+?)(?:\.cel(?:_(.+))?|_((?:numeric_)?call_code))")
_ANNOTATION = re.compile(
    r"probesetid|affysnpid|dbsnp.*|chr(id|om|omosome.*)?|start|stop|(physical)?pos(ition)?|strand.*|flank"
    r"|(ref|alt)?allele[ab]?|cr|fld|homfld|hetso|homro|n(aa|ab|bb|nc|clus|minorallele)|hemizygous"
    r"|conversiontype|best(and.*|probeset)|minorallelefrequency|hwpvalue|homhet|gendermetrics"
)
_CODINGS = ("bases", "letters", "numbers")
"""In order of preference. Each says the same."""
_OF_NUMBER = {"0": "AA", "1": "AB", "2": "BB"}
_NO_CALL = re.compile(r"(?i)nocall_?1?|otv_?1?|zerocn|notavailable|nn")


def _find_header(table: Table) -> tuple[int, int] | None:
    """The row and column of the heading probeset_id."""
    rows = top_rows(table)[: len(table) - 1]
    top = table.codes[rows.start : rows.stop]
    codes = [code for code in np.unique(top) if _PROBESET.fullmatch(table.words[code])]
    return next(
        ((rows.start + row, column) for row, column in np.argwhere(np.isin(top, codes))), None
    )


def _fits(table: Table) -> bool:
    """A keyword that only a plain table takes says that it is to be read as one."""
    keywords = (*PLACES, "label_columns", "columns_per_locus", "ploidy", "partial_calls")
    plain = any(getattr(table.source.options, name) is not None for name in keywords)
    return not plain and _find_header(table) is not None


def _call(word: str, codes: frozenset[str]) -> Call:
    """The alleles of a word in any coding; empty if it is no call."""
    if is_no_call(word, codes) or _NO_CALL.fullmatch(word):
        return (None,)
    if re.fullmatch("([ACGT]+|-)(/([ACGT]+|-))+", word):
        return tuple(word.split("/"))
    word = _OF_NUMBER.get(word, word)
    found = re.fullmatch("[AB]{1,8}|[ACGT]{1,8}", word)
    return () if not found else tuple(word if len(word) > 1 else 2 * word)


def _coding(words: set[str]) -> str:
    if any(re.search("[CGT/]", word.upper()) for word in words):
        return "bases"
    return "numbers" if words and words <= _OF_NUMBER.keys() else "letters"


def _sample_columns(data: Table, headings: list[str], calls: list[Call]) -> tuple[list[int], str]:
    """The columns that hold the samples' calls in the best coding, and its name."""
    is_known, is_made = (np.array([test(call) for call in calls]) for test in (bool, any))
    columns = [c for c, heading in enumerate(headings) if _CEL.fullmatch(heading)]
    if not columns:
        # The samples are one run of columns, which the first annotation ends.
        for column, heading in enumerate(headings):
            if (
                heading
                and not _ANNOTATION.fullmatch(key(heading))
                and is_known[data.codes[:, column]].any()
            ):
                columns.append(column)
            elif columns:
                break
    sets, seen = defaultdict(list), Counter[str]()
    for column in columns:
        found = _CEL.fullmatch(heading := headings[column])
        seen[heading] += 1
        sets[(found[2] or found[3]) if found else None, seen[heading]].append(column)
    by_coding: dict[str, list[int]] = defaultdict(list)
    for some in sets.values():
        used = np.flatnonzero(np.bincount(data.codes[:, some].ravel()))
        if 2 * is_known[data.codes[:, some]].sum() > len(data) * len(some):  # Not confidences.
            by_coding[_coding(set(data.words[used[is_made[used]]]))] += some
    if not by_coding:
        raise data.source.error(
            "no column holds calls such as AB, AG or 1. Export the genotypes, not the signals."
        )
    coding = min(by_coding, key=_CODINGS.index)
    return sorted(by_coding[coding]), coding


def read(source: Source) -> Markers:
    """Calls are AA, AB and BB, or 0, 1 and 2, or bases."""
    table = source.table
    if (corner := _find_header(table)) is None:
        raise source.error("no column is headed probeset_id, as in an Axiom export.")
    header, name_column = corner
    headings, data = table.row(header), table.rows(slice(header + 1, None))
    data.check_widths(headings)
    data.check_ending()
    for row in np.flatnonzero(data.codes[:, name_column] == 0)[:1]:
        raise data.error("this row names no probeset. Fill it in, or remove the row.", row)
    codes = missing_codes(source.options.missing)
    calls = [_call(word.upper(), codes) for word in data.words]
    columns, coding = _sample_columns(data, headings, calls)
    cells = data.codes[:, columns]
    used = np.bincount(cells.ravel(), minlength=len(calls)) > 0
    wrong, remedy = used & np.array([not call for call in calls]), ""
    if coding != "numbers":
        wrong |= used & np.isin(data.words, list(_OF_NUMBER.keys() - codes))
    elif wrong.any() and all(map(str.isdecimal, data.words[wrong])):
        largest = max(map(int, data.words[wrong]))
        remedy = f"For polyploid dosages pass ploidy={largest + largest % 2} (or the true ploidy)."
    refuse_cells(
        data, cells, wrong, lambda c: headings[columns[c]], "is no call", remedy, are_alleles=False
    )
    ids = [headings[column] for column in columns]
    if not source.passport_ids() & set(ids):
        ids = [found[1] if (found := _CEL.fullmatch(one)) else one for one in ids]
    ids = check_ids(source, ids, [table.line(header)] * len(ids))
    kept = {name_column, *columns}
    if others := [name for column, name in enumerate(headings) if name and column not in kept]:
        source.decide("columns left out", name_some(others))
    source.decide("coding", coding)
    loci = loci_of_cells(
        source, cells[:, :, None], [c if u else (None,) for c, u in zip(calls, used, strict=True)]
    )
    loci.names = data.column(name_column)
    keys = {key(name): column for column, name in enumerate(headings) if column not in kept}
    chromosome = next((keys[name] for name in ("chrid", *sorted(CHROMOSOME)) if name in keys), None)
    place = next((keys[name] for name in ("start", *sorted(POSITION)) if name in keys), None)
    if chromosome is not None and place is not None:
        loci.chromosomes = data.column(chromosome)
        loci.positions = np.array([number(word) or 0 for word in data.column(place)], np.int64)
    return Markers("snp", ids, loci)


FORMAT = Format(
    "axiom", "Axiom export", read, "Thermo Fisher", (*SHEET, "missing"), fits_table=_fits
)
