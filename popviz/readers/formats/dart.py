"""Reports of Diversity Arrays Technology: SNPs in one row or two, allele doses, SilicoDArT."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.readers.alleles import refuse_cells
from popviz.readers.cells import is_no_call, missing_codes, number
from popviz.readers.declaration import SHEET, Format
from popviz.readers.formats.scores import loci_of_scores
from popviz.readers.layout.names import key
from popviz.readers.markers import Markers, check_ids
from popviz.readers.sections import top_rows
from popviz.readers.source import Source
from popviz.readers.table import Table

_STATISTIC = re.compile(
    r"(allele|clone|marker)(id|name)|(allele|trimmed|clusterconsensus)?sequence.*|snp(position)?|variant"
    r"|chrom.*|aln.*|strand.*|callrate|oneratio.*|freq(hom|het).*|pic(ref|snp)?|avg(pic|count|read).*"
    r"|stdev.*|repavg|reproducibility|qpmr|rdepth|totalpic.*|discordance|ratioavg.*|[pq]"
)
# Indexed by 3 x the reference row's score + the SNP row's, where 2 stands for no score.
_COPIES_OF_TWO_ROWS = np.array([-1, 2, -1, 0, 1, -1, -1, -1, -1], np.int8)
_COPIES_OF_ONE_ROW = np.array([0, 2, 1, -1], np.int8)
_DOSAGES = np.array([0, 1, 2, -1], np.int8)
_MOST_STATISTICS = 80
"""Columns before the samples: about 20, and five more for each genome that tags are aligned to."""
_UNSTARRED = 3
"""Columns that a user may have put among the statistics, without stars above them."""
_LARGEST_DOSE = 8
"""Of an octoploid; larger numbers are counts of reads."""


def find_header(table: Table) -> int | None:
    """The row that starts AlleleID or CloneID, or that follows the rows of stars."""
    for row in top_rows(table)[: len(table) - 1]:
        keys = [key(word) for word in table.words[table.codes[row, :_MOST_STATISTICS]]]
        starred = row and table.row(row - 1)[:2] == ["*", "*"] and table.row(row)[0] != "*"
        known = sum(bool(_STATISTIC.fullmatch(name)) for name in keys)
        named = {"alleleid", "cloneid"} & set(keys[:3]) or {
            "avgcountref",
            "allelesequenceref",
        } & set(keys)
        if starred or keys[0] == "alleleid" or (named and known > 2):
            return row
    return None


def read(source: Source) -> Markers:
    """In one row, 0 is the reference homozygote, 1 the other homozygote and 2 the heterozygote."""
    table = source.table
    if (header := find_header(table)) is None:
        raise source.error(
            "no row starts with AlleleID or CloneID, as a DArT report's header does."
        )
    # R's dartR writes a row of stars and populations below the header, and then dosages.
    above, below = table.row(header - 1) if header else [], table.row(header + 1)
    by_dartr = below[:2] == ["*", "*"]
    headings, data = table.row(header), table.rows(slice(header + 1 + by_dartr, None))
    if not len(data):
        raise table.error("no markers follow the header. Use the full report.", header)
    data.check_widths(headings)
    keys = [key(heading) for heading in headings]
    stars = [c for c, word in enumerate(below if by_dartr else above) if word == "*"]
    known = [
        c
        for c, name in enumerate(keys[:_MOST_STATISTICS])
        if _STATISTIC.fullmatch(name) and len(name) > 1
    ]
    leading = next((n for n, c in enumerate(stars) if c > n + _UNSTARRED), len(stars))
    first = max(stars[:leading] or known or [0]) + 1
    if not (ids := headings[first:]):
        raise table.error("no samples follow the marker statistics. Use the full report.", header)
    source.decide("samples", f"from column {first + 1} ({ids[0]}) on")
    names = data.column(0)
    columns = {name: data.column(c) for c, name in reversed(list(enumerate(keys[:first])))}
    if "variant" in columns:  # DArTag's name for it.
        columns["snp"] = ["" if is_no_call(word) else word for word in columns["variant"]]
    is_snp = "snp" in columns or "alleleid" in columns or "snpposition" in columns
    are_doses = not is_snp and "avgcountref" in columns and "cloneid" not in columns
    labels = {"population": below[first : first + len(ids)]} if by_dartr else {}
    if are_doses and _names_samples(source, above[first:], ids):
        ids, labels = above[first:], {"DArT target": ids}
        source.decide("sample ids", "the row above the header, which has DArT's own numbers")
    ids = check_ids(source, ids, [table.line(header)] * len(ids))
    alleles, rows = columns.get("snp", names), slice(None)
    if not are_doses and source.options.ploidy not in (None, 2):
        raise source.error("only allele dose reports can be polyploid. Leave out ploidy=.")
    largest = (source.options.ploidy or _LARGEST_DOSE) if are_doses else 2
    scores = _scores(data, first, ids, largest)
    if are_doses:
        top = int(scores[scores <= largest].max(initial=2))
        ploidy = source.options.ploidy or top + top % 2
        source.decide("coding", f"DArTag doses: 0 to {ploidy} copies of the reference allele")
        copies = np.array([*range(largest + 1), -1], np.int8)
        loci, is_snp = loci_of_scores(source, scores, copies, ploidy), True
    elif is_snp and _in_pairs(data, columns, scores):
        source.decide("coding", "two rows a SNP, each the presence of one allele")
        cells = 3 * np.minimum(scores[::2], 2) + np.minimum(scores[1::2], 2)
        loci, rows = loci_of_scores(source, cells, _COPIES_OF_TWO_ROWS, 2), slice(1, None, 2)
    elif is_snp or (scores == 2).any():
        recoded = by_dartr or _is_recoded(scores, columns.get("freqhets", []))
        coding = "0 and 1 are the homozygotes, 2 the heterozygote"
        if recoded:
            coding = "recoded to 0, 1 and 2 copies, as dartR's layout or FreqHets shows"
        source.decide("coding", f"one row a SNP: {coding}")
        loci = loci_of_scores(source, scores, _DOSAGES if recoded else _COPIES_OF_ONE_ROW, 2)
        is_snp = True
    else:
        source.decide("coding", "SilicoDArT: 1 for present, 0 for absent")
        loci = loci_of_scores(source, scores, np.array([0, 1, -1, -1], np.int8), 1)
    source.decide("missing codes", "-", "missing")
    loci.names = names[rows]
    changes = [re.search(r"([ACGT]+|-)>([ACGT]+|-)", text) for text in alleles[rows]]
    if is_snp and not are_doses and all(changes):
        loci.alleles = [base for change in changes if change for base in change.groups()]
    chromosome = next((name for name in keys[:first] if re.match("chrom(?!pos)", name)), None)
    places = [n for n in keys[:first] if n.startswith("chrompossnp")] or [
        n for n in keys[:first] if n.startswith("chrompos")
    ]
    if chromosome and places:
        loci.chromosomes = columns[chromosome][rows]
        loci.positions = np.array(
            [number(word) or 0 for word in columns[places[0]][rows]], np.int64
        )
    return Markers("snp" if is_snp else "dominant", ids, loci, labels)


def _names_samples(source: Source, above: list[str], headings: list[str]) -> bool:
    """Whether the row above a header of numbers has the names, and not plates or wells."""
    known = source.passport_ids()
    if not above or not all(above) or len(known & set(headings)) > len(known & set(above)):
        return False
    return all(map(str.isdecimal, headings)) and 2 * len(set(above)) > len(above)


def _scores(data: Table, first: int, ids: list[str], largest: int) -> NDArray[np.int8]:
    """Markers x samples of 0 to `largest`, and one more for no score."""
    codes = missing_codes(data.source.options.missing)
    meanings: dict[float | None, int] = {score: score for score in range(largest + 1)}
    values = [
        largest + 1 if is_no_call(w, codes) else meanings.get(number(w), -1) for w in data.words
    ]
    cells = data.codes[:, first : first + len(ids)]
    scores = np.array(values, np.int8)[cells]
    if scores.min() < 0:
        wrong = np.array(values) < 0
        counts = all(map(number, data.words[np.unique(cells[scores < 0])]))
        remedy = "If this is a report of read counts, use the one with genotype scores." * counts
        refuse_cells(
            data,
            cells,
            wrong,
            ids.__getitem__,
            f"is not 0 to {largest} or -",
            remedy,
            are_alleles=False,
        )
    return scores


def _is_recoded(scores: NDArray[np.int8], heterozygous: list[str]) -> bool:
    """Whether the report's own shares of heterozygotes are those of the 1s, and not the 2s."""
    stated = np.array([number(word) for word in heterozygous], float)
    if np.isnan(stated).all():
        return False
    typed = np.maximum(1, (scores < 3).sum(axis=1))
    ones, twos = (np.nanmean(abs((scores == s).sum(axis=1) / typed - stated)) for s in (1, 2))
    return bool(2 * ones < twos)


def _in_pairs(data: Table, columns: dict[str, list[str]], scores: NDArray[Any]) -> bool:
    """In a two-row report, a reference row (no SNP, or "--" in its id) precedes each SNP row."""
    if "snp" in columns and not all(columns["snp"]):
        is_reference = np.array([not word for word in columns["snp"]])
    else:
        is_reference = np.array([bool(re.search(r"\|\d+-(-|$)", word)) for word in data.column(0)])
    clones = [word.partition("|")[0] for word in data.column(0)]
    if not is_reference.any():
        # Two SNPs on one clone differ in their change; the two rows of one SNP do not.
        changes = [
            re.findall(r"\d+:\w>\w", word)[-1:] for word in columns.get("snp", data.column(0))
        ]
        alike = clones[::2] == clones[1::2] and changes[::2] == changes[1::2]
        return alike and not (scores == 2).any()
    wrong = is_reference != (np.arange(len(data)) % 2 == 0)
    wrong[1::2] |= np.array(clones[: len(data) // 2 * 2 : 2]) != np.array(clones[1::2])
    wrong[-1] |= len(data) % 2 == 1
    wrong |= (scores == 2).any(axis=1)
    for row in np.flatnonzero(wrong)[:1]:
        raise data.error(
            "in a two-row report, each reference row is followed by its SNP row, both of 0, 1 "
            "and -; here it is not. Use the report as delivered, not sorted or filtered.",
            row,
        )
    return True


FORMAT = Format(
    "dart",
    "DArT",
    read,
    "Kilian et al. 2012",
    (*SHEET, "missing", "ploidy"),
    fits_table=lambda table: find_header(table) is not None,
)
