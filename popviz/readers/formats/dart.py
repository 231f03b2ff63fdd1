"""Reports of Diversity Arrays Technology: SNPs in one row or two, and SilicoDArT."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import is_no_call, missing_codes, number
from popviz.readers.declaration import SHEET, Format
from popviz.readers.formats.scores import loci_of_scores
from popviz.readers.layout.names import key
from popviz.readers.markers import Markers, check_ids
from popviz.readers.source import Source
from popviz.readers.table import Table

_STATISTIC = re.compile(
    r"(allele|clone|marker)(id|name)|(allele|trimmed|clusterconsensus)?sequence.*|snp(position)?"
    r"|chrom.*|aln.*|strand.*|callrate|oneratio.*|freq(hom|het).*|pic(ref|snp)?|avg(pic|count|read).*"
    r"|stdev.*|repavg|reproducibility|qpmr|rdepth|totalpic.*|discordance|[pq]"
)
# Indexed by 3 x the reference row's score + the SNP row's, where 2 stands for no score.
_COPIES_OF_TWO_ROWS = np.array([-1, 2, -1, 0, 1, -1, -1, -1, -1], np.int8)
_COPIES_OF_ONE_ROW = np.array([0, 2, 1, -1], np.int8)
_DOSAGES = np.array([0, 1, 2, -1], np.int8)


def find_header(table: Table) -> int | None:
    """The row that starts AlleleID or CloneID, or that follows the rows of stars."""
    for row in range(min(len(table) - 1, 30)):
        first = [key(word) for word in table.words[table.codes[row, :3]]]
        starred = row and table.row(row - 1)[:2] == ["*", "*"] and table.row(row)[0] != "*"
        known = sum(bool(_STATISTIC.fullmatch(key(w))) for w in table.words[table.codes[row, :30]])
        if starred or (
            ("alleleid" in first or "cloneid" in first) and (known > 2 or first[0] == "alleleid")
        ):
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
    known = [c for c, name in enumerate(keys[:80]) if _STATISTIC.fullmatch(name) and len(name) > 1]
    leading = next((n for n, c in enumerate(stars) if c > n + 3), len(stars))
    first = max(stars[:leading] or known or [0]) + 1
    if not (ids := headings[first:]):
        raise table.error("no samples follow the marker statistics. Use the full report.", header)
    check_ids(source, ids, [table.line(header)] * len(ids))
    source.decide("samples", f"from column {first + 1} ({ids[0]}) on")
    scores = _scores(data, first, ids)
    names = data.column(0)
    columns = {name: data.column(c) for c, name in reversed(list(enumerate(keys[:first])))}
    is_snp = "snp" in columns or "alleleid" in columns or "snpposition" in columns
    alleles = columns.get("snp", names)
    if is_snp and _in_pairs(data, columns, scores):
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
        rows, is_snp = slice(None), True
    else:
        source.decide("coding", "SilicoDArT: 1 for present, 0 for absent")
        loci, rows = (
            loci_of_scores(source, scores, np.array([0, 1, -1, -1], np.int8), 1),
            slice(None),
        )
    source.decide("missing codes", "-", "missing")
    loci.names = names[rows]
    changes = [re.search(r"([ACGT])>([ACGT])", text) for text in alleles[rows]]
    if is_snp and all(changes):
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
    labels = {"population": below[first : first + len(ids)]} if by_dartr else {}
    return Markers("snp" if is_snp else "dominant", ids, loci, labels)


def _scores(data: Table, first: int, ids: list[str]) -> NDArray[np.int8]:
    """Markers x samples of 0, 1, 2, and 3 for no score."""
    codes = missing_codes(data.source.options.missing)
    meanings: dict[float | None, int] = {0: 0, 1: 1, 2: 2}
    values = [3 if is_no_call(w, codes) else meanings.get(number(w), 4) for w in data.words]
    scores = np.array(values, np.int8)[data.codes[:, first:]]
    if scores.max() == 4:
        row, sample = np.argwhere(scores == 4)[0]
        raise data.error(
            f"{data.row(row)[first + sample]!r} for {ids[sample]} is not 0, 1, 2 or -. "
            "If this is a report of read counts, use the one with genotype scores.",
            row,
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
        return clones[::2] == clones[1::2] and not (scores == 2).any()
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
    (*SHEET, "missing"),
    fits_table=lambda table: find_header(table) is not None,
)
