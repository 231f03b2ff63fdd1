"""FSTAT: a line of four counts, the locus names, then a population number and calls a line."""

import re

import numpy as np

from popviz.readers.alleles import refuse_cells
from popviz.readers.declaration import Format
from popviz.readers.markers import Call, Markers, kind_of, loci_of_cells
from popviz.readers.source import Source
from popviz.readers.table import table_of_lines

_COUNTS = re.compile(r"\s*(\d+)[ \t]+(\d+)[ \t]+(\d+)[ \t]+([123])[ \t]*\n(?=\s*\S+[ \t]*\n)")


def fits(source: Source) -> bool:
    """Whether four counts are followed by a line with one name."""
    return bool(_COUNTS.match(source.text))


def read(source: Source) -> Markers:
    """The format has no sample names, so they are made of the population and a number."""
    filled = [(n, line) for n, line in enumerate(source.text.split("\n"), 1) if line.strip()]
    first, counts = (filled[0][0], filled[0][1].split()) if filled else (1, [])
    if len(counts) != 4 or not all(map(str.isdecimal, counts)) or int(counts[3]) not in (1, 2, 3):
        raise source.error(
            "an FSTAT file starts with four numbers: populations, loci, the highest allele and "
            "the digits an allele (1 to 3). Add them.",
            first,
        )
    n_groups, n_loci, _, digits = map(int, counts)
    names, rest = [line.strip() for _, line in filled[1 : n_loci + 1]], filled[n_loci + 1 :]
    if not rest or not n_loci:
        raise source.error(f"no samples follow the {n_loci} locus names. Check that it is whole.")
    data = table_of_lines(source, [line for _, line in rest], [number for number, _ in rest])
    for row in np.flatnonzero(data.widths != n_loci + 1)[:1]:
        raise data.error(
            f"a population and {n_loci:,} calls are expected, but this line has "
            f"{data.widths[row]:,} cells. Repair it, or the count on the first line.",
            row,
        )
    data.check_ending()
    cells = data.codes[:, 1:]
    good = data.where(lambda word: re.fullmatch(f"[0-9]{{1,{2 * digits}}}|NA", word))
    problem = f"is not two alleles of {digits} digit(s)"
    remedy = "Correct such cells, or write 0 for a missing call."
    refuse_cells(data, cells, ~good, names.__getitem__, problem, remedy)
    words = np.where(data.words == "NA", "0", data.words)
    haploid = max(len(word.lstrip("0")) for word in words[np.unique(cells)]) <= digits
    calls: list[Call] = [
        tuple(part.lstrip("0") or None for part in (word[:-digits], word[-digits:])[haploid:])
        for word in words
    ]
    loci = loci_of_cells(source, cells.T[:, :, None], calls)
    loci.names = names
    groups = data.column(0)
    if len(set(groups)) < n_groups and groups[-1].isdecimal() and int(groups[-1]) < n_groups:
        raise data.error(
            f"the file ends in population {groups[-1]}, but its first line announces {n_groups}. "
            "If it was cut short, copy it again; otherwise correct the count.",
            len(data) - 1,
        )
    seen = dict.fromkeys(groups, 0)
    ids = []
    for group in groups:
        seen[group] += 1
        ids.append(f"{group}_{seen[group]}")
    source.decide("digits an allele", digits)
    source.decide("missing codes", "0")
    source.decide("sample ids", f"none in the file, so population and number: {ids[0]}, ...")
    return Markers(kind_of(loci), ids, loci, {"population": groups})


FORMAT = Format("fstat", "FSTAT", read, "Goudet 1995", fits=fits)
