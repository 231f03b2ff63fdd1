"""Genepop: a title, the locus names, then "Pop" lines, each followed by "name , calls"."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from popviz.errors import name_some
from popviz.readers.alleles import refuse_cells
from popviz.readers.cells import number
from popviz.readers.declaration import SHEET, Format
from popviz.readers.markers import Call, Markers, check_ids, kind_of, loci_of_cells
from popviz.readers.source import Source
from popviz.readers.table import Table, table_of_lines

_POP = re.compile(r'[ \t"]*pop(?:[ \t]++([^,\n]{,200}?))?[ \t,;"]*', re.IGNORECASE)
NAMED = " Populations: "
"""In the title of a file written here, what precedes the names that the format has no place for."""


def fits(source: Source) -> bool:
    """Whether a "Pop" line is followed by a name, a comma and numbers."""
    return bool(
        re.search(
            r'\n[ \t"]*pop([ \t][^,\n]*+)?[ \t,;"]*\n\s*+[^,\n]*,[ \t";]*\d{2,6}([ \t";.]|$)',
            source.text,
            re.IGNORECASE | re.MULTILINE,
        )
    )


def read(source: Source) -> Markers:
    """Alleles have two or three digits, locus by locus; a locus of 2 or 3 digits is haploid."""
    in_cells = source.path is None or source.is_workbook or _is_spreadsheet(source)
    lines = _lines_of_cells(source.table) if in_cells else source.text.split("\n")
    marks = {n: found for n, line in enumerate(lines) if n and (found := _POP.fullmatch(line))}
    if not marks:
        raise source.error("no line says Pop. Put one before the samples of each population.")
    starts = list(marks)
    names, groups, data = _samples(source, lines, starts)
    loci_names = _locus_names(lines[: starts[0]], int(np.bincount(data.widths).argmax()))
    for row in np.flatnonzero(data.widths != len(loci_names))[:1]:
        raise data.error(
            f"this sample has {data.widths[row]:,} calls, but {len(loci_names):,} loci are named "
            f"({name_some(loci_names, 3)}; line 1 is the title). Repair the line or the list.",
            row,
        )
    calls, cells = _calls(_with_zeros(data) if in_cells else data, loci_names)
    loci = loci_of_cells(source, cells, calls)
    loci.names = loci_names
    source.decide("missing codes", "00 or 000 for an allele")
    titles = _population_names(lines[0], [mark[1] for mark in marks.values()], names, groups)
    ids, labels = (
        _ids(source, names, data),
        {"population": [titles[group] for group in groups]} if any(titles) else {},
    )
    labels |= {"name": names} if ids != names else {}
    return Markers(kind_of(loci), ids, loci, labels)


def _is_spreadsheet(source: Source) -> bool:
    """A spreadsheet fills the line of "Pop" with empty cells, and here gave each call its own."""
    padded = re.search(r'\n"?pop[" ]*+[,;\t][ ",;\t]*+\n', source.text, re.IGNORECASE)
    return bool(padded) and fits_table(source.table)


def fits_table(table: Table) -> bool:
    """Whether a row that only says "Pop" is followed by a name and numbers, below locus names."""
    is_pop = table.where(lambda word: word.lower() == "pop")[table.codes[:-1, 0]]
    for row in np.flatnonzero(is_pop & ~table.codes[:-1, 1:].any(axis=1))[:1]:
        calls = [word for word in table.row(row + 1)[1:] if word.strip(",")]
        return bool(row > 1 and 2 * sum(number(word) is not None for word in calls) > len(calls))
    return False


def _lines_of_cells(table: Table) -> list[str]:
    """The lines that a spreadsheet cut into cells; the comma after a name may be lost."""
    lines, begun = [""] * (int(table.lines.max(initial=0)) + (table.source.path is None)), False
    for row in range(len(table)):
        name, *rest = table.row(row)
        rest = [word for cell in rest if (word := cell.strip(", "))]
        begun = begun or name.lower() == "pop"
        line = f"{name.rstrip(',')}, {(' ' if begun else ',').join(rest)}" if rest else name
        lines[table.line(row) - (table.source.path is not None)] = line
    return lines


def _with_zeros(data: Table) -> Table:
    """Put back the leading zeros that a spreadsheet drops. One allele alone stays haploid."""
    words = [word.removesuffix(".0") for word in data.words]
    if any(word.startswith("0") and word.strip("0") for word in words):
        return data
    lengths = np.array([len(word.lstrip("0")) for word in words])
    widest, given = lengths[data.codes].max(axis=0), data.source.options.allele_digits
    if given is None and widest.max() == 3:
        raise data.source.error(
            "calls of three digits could be one allele, or two that have lost a leading zero. "
            "Pass allele_digits=3 or allele_digits=2."
        )
    padded = np.array([bool(re.fullmatch(r"0*|\d0\d\d", word)) for word in words])  # 001002
    are_long = (widest > 4) | ((widest == 4) & padded[data.codes].all(axis=0))
    digits = given or np.where(are_long | ((widest == 3) & are_long.any()), 3, 2)
    widths = np.where(widest > digits, 2 * digits, digits)
    widths, which = np.unique(widths, return_inverse=True)
    every = np.array([word.zfill(width) for width in widths for word in words], object)
    return replace(data, codes=(data.codes + len(words) * which).astype(np.int32), words=every)


def _samples(
    source: Source, lines: list[str], starts: list[int]
) -> tuple[list[str], list[int], Table]:
    """Each sample's name, population and calls, which may run on over several lines."""
    names: list[str] = []
    groups: list[int] = []
    texts: dict[int, str] = {}
    for group, (start, stop) in enumerate(pairwise([*starts, len(lines)])):
        for place, line in enumerate(lines[start + 1 : stop], start + 2):
            name, comma, calls = line.rstrip(",; \t").rpartition(",")
            calls = calls.replace('"', "").replace(";", " ").strip()
            if comma:
                names.append(name.strip(' \t";'))
                groups.append(group)
                texts[place] = calls
            elif calls and groups[-1:] == [group] and calls.split()[0].isdecimal():
                texts[next(reversed(texts))] += " " + calls
            elif calls:
                raise source.error("a comma and calls must follow the name. Add them.", place)
    if not texts:
        raise source.error("no samples follow Pop. Check that the file is whole.")
    for place in (place for place, text in texts.items() if not text):
        raise source.error("this sample has no calls. Write 0000 for a missing call.", place)
    return names, groups, table_of_lines(source, list(texts.values()), list(texts))


def _locus_names(lines: list[str], n_calls: int) -> list[str]:
    def names_in(some: list[str], marks: str) -> list[str]:
        return [name for part in re.split(marks, "\n".join(some)) if (name := part.strip(' \t";'))]

    titled = lines[next((n for n, line in enumerate(lines) if line.strip()), 0) + 1 :]
    readings = (
        names_in(some, marks) for marks in ("[,\n]", r"[,\s]") for some in (lines[1:], titled)
    )
    return next(
        (names for names in readings if len(names) == n_calls), names_in(lines[1:], "[,\n]")
    )


def _calls(data: Table, names: list[str]) -> tuple[list[Call], np.ndarray]:
    """Each word is read in two ways, as one allele and as two; a locus takes one of them."""
    lengths = np.array([len(word) if word.strip("0") else 0 for word in data.words])
    wrong = ~data.where(lambda word: word.isascii() and word.isdecimal() and len(word) <= 6)
    found = lengths[data.codes]
    widest = found.max(axis=0)
    wrong = wrong[data.codes] | ((found > 0) & ((found != widest) | np.isin(found, (1, 5))))
    if wrong.any():
        usual = np.array([np.bincount(own[own > 0], minlength=1).argmax() for own in found.T])
        odd = wrong & ((found != usual) | np.isin(found, (1, 5)))
        marked = data.codes + len(data.words) * (odd if odd.any() else wrong)
        refuse_cells(
            replace(data, words=np.tile(data.words, 2)),  # A word may be wrong at one locus only.
            marked,
            np.repeat([False, True], len(data.words)),
            names.__getitem__,
            "is not a call of two or three digits an allele, as wide as the others at the locus",
            "If a spreadsheet dropped leading zeros, put them back.",
        )
    calls: list[Call] = []
    for word in data.words:
        half = len(word) // 2
        parts = (word[:half], word[half:]) if len(word) > 3 else (word,)
        calls.append(tuple(part.lstrip("0") or None for part in parts))
    digits = sorted({int(width) // 2 if width > 3 else int(width) for width in widest if width})
    data.source.decide("digits an allele", " or ".join(map(str, digits)))
    return calls, data.codes.T[:, :, None]


def _population_names(
    title: str, marked: list[str | None], names: list[str], groups: list[int]
) -> list[str]:
    if len(listed := title.partition(NAMED)[2].split("; ")) == len(marked) and NAMED in title:
        return [name.strip() for name in listed]
    members: list[set[str]] = [set() for _ in marked]
    for name, group in zip(names, groups, strict=True):
        members[group].add(name)
    sizes = Counter(groups)
    shared = [min(own) if len(own) == 1 < sizes[n] else "" for n, own in enumerate(members)]
    titles = [mark or name for mark, name in zip(marked, shared, strict=True)]
    if all(titles) and len(set(titles)) == len(titles):
        return titles
    return [str(place + 1) for place in range(len(marked))]


def _ids(source: Source, names: list[str], data: Table) -> list[str]:
    """Many files name each sample after its population or place; those names get a number."""
    uses = Counter(names)
    places = all(re.fullmatch(r"-?[\d.]+\s+-?[\d.]+", name) for name in names)
    if not places and all(names) and 2 * len(uses) > len(names):
        return check_ids(source, names, data.lines)
    seen: Counter[str] = Counter()
    ids = []
    for name in names:
        seen[name] += 1
        ids.append(name if name and uses[name] == 1 else f"{name or 'S'}_{seen[name]}")
    ids = check_ids(source, ids, data.lines)
    if ids != names:
        first = next(one for one, name in zip(ids, names, strict=True) if one != name)
        source.decide(
            "sample ids", f"names repeat, as Genepop allows, so they are numbered: {first}, ..."
        )
    return ids


FORMAT = Format(
    "genepop",
    "Genepop",
    read,
    "Rousset 2008",
    (*SHEET, "allele_digits"),
    fits_table=fits_table,
    fits=lambda source: source.suffix in (".gen", ".genepop") or fits(source),
)
