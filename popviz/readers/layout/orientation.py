"""Whether the samples of a table are its rows or its columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection.matching import loose_key
from popviz.readers.cells import FOUR_DIGITS, SMALLEST_SIZE, number, split_alleles
from popviz.readers.formats.counts import read_counts
from popviz.readers.layout.coding import GLANCE
from popviz.readers.layout.grouping import SOME_COLUMNS, by_name
from popviz.readers.layout.header import Sheet
from popviz.readers.layout.names import (
    CHROMOSOME,
    POSITION,
    id_rank,
    is_label,
    key,
    lean_of_names,
    names_loci,
)

_OF_SNPS = set("ACGTBNID012.-?")
_IN_PASSPORT = 0.25
"""The share of names that a passport must hold, and the most that the other side has of that."""
_MAP_COLUMNS = 12
"""HapMap, which has the most, puts 11 columns about the locus before the samples."""
_ENOUGH_ROWS = 30
"""To see that counts add up; and more than a small trial has loci, if they are in rows."""
_SIDE = 150
"""Rows and columns compared: the noise is then far below `_CLEAR_GAP`."""
_TIGHTER, _DECISIVE = 3, 3
"""Sizes that spread so many times less down a column than along a row outvote all names."""
_FEWEST_CALLS, _CALLS_TO_VOTE = 18, 90
"""For a hint and for a vote; with fewer calls the standard error itself is unsure."""
_LIKELY, _SURE = 1.5, 4
"""Standard errors for a hint and for a vote; relatives make the true error larger."""
_SOME_LIKENESS, _A_CASE = 0.01, 0.125
"""Agreement beyond the whole table's, and its ratio to the other way's, that real loci reach
when real samples beat them (rice, oil palm)."""
_LEAST_VARIANCE = 0.01
"""Keeps the standard error above 0 where nearly all calls are the same."""
_CLEAR_GAP = 0.04
"""Linkage in a biparental family makes gaps of about half this, the wrong way round."""


def samples_in_rows(sheet: Sheet) -> bool:
    """Weigh the headings, the names and the calls; stop if they leave the question open."""
    source, data, first = sheet.data.source, sheet.data, sheet.data.first_column
    if source.options.samples_in:
        return source.options.samples_in == "rows"
    loci, corner = sheet.coding.columns(data.codes[:GLANCE]), sheet.headings[first]
    starts_with_locus = loci[first] and corner and len(set(data.column(first))) < len(data)
    loci[first] = False
    others = [name for name, locus in zip(sheet.headings, loci, strict=True) if not locus]
    across = [name for name, locus in zip(sheet.headings, loci, strict=True) if locus]
    if by_passport := _lean_of_passport(source.passport_ids(), data.column(first), across):
        return by_passport > 0
    if corner in ("<Marker>", "<Trait>"):  # TASSEL's corner heads the row, not the column.
        return True
    keys = {key(name) for name in [*others, *sheet.headings[:_MAP_COLUMNS]]}
    if (keys & CHROMOSOME and keys & POSITION) or "alleles" in keys:
        return False
    if starts_with_locus or not across:
        return True
    top = data.rows(slice(_ENOUGH_ROWS))
    if sheet.coding.family == "scores" and read_counts(top, np.flatnonzero(loci), across):
        return True

    # Each vote is 1 for rows, -1 for columns or 0.
    by_heading = -1 if names_loci(corner) else int(any(id_rank(name) == 2 for name in others))
    by_names = int(np.sign(lean_of_names(across) - lean_of_names(data.column(first))))
    by_calls, hint, is_torn = _lean_of_calls(sheet, np.flatnonzero(loci))
    labelled = any(map(is_label, others)) or not source.path
    # SNP tables come either way round; tables of SSRs have their samples in rows by custom.
    family, alleles = sheet.coding.family, _alleles(sheet, loci)
    are_snps = family in ("scores", "letters") or (family == "pairs" and alleles <= _OF_SNPS)
    largest = max((number(allele) or 0 for allele in alleles), default=0)
    are_sizes = largest > (FOUR_DIGITS if family == "joined" else SMALLEST_SIZE)
    if are_sizes and labelled and len(data) >= len(across):
        # Groups far apart also make rows look alike, and such tables have more samples than loci.
        by_calls, hint = max(by_calls, 0), max(hint, 0)
    is_open = is_torn and are_snps and source.path is not None
    if is_open:
        by_calls = hint = 0
    votes = by_heading + by_names + by_calls
    has_labels = any(map(is_label, others[1:]))
    if not (by_heading or by_calls) and (by_names * hint < 0 or (by_names < 0 and has_labels)):
        votes = 0  # The look of the names is all there is, and something speaks against it.
    if votes > 0:
        return True
    if votes < 0 and (by_heading or by_names or not labelled):
        return False
    tall = len(data) > max(_ENOUGH_ROWS, 2 * len(across)) and hint <= 0
    customary = hint >= 0 and not is_open and (not are_snps or (labelled and not tall))
    if customary and not (by_heading or by_names or by_calls):
        return True
    raise source.error(
        f"this could be {len(data):,} samples (rows) x {len(across):,} loci, or "
        f"{len(across):,} samples (columns) x {len(data):,} loci. "
        "Pass samples_in='rows' or samples_in='columns'."
    )


def _lean_of_passport(known: frozenset[str], down: list[str], across: list[str]) -> int:
    """1 if the passport names the rows, -1 if the columns. Bare numbers match by chance."""
    keys = {loose_key(word) for word in known}
    shares = []
    for names in (set(down) - {""}, set(across) - {""}):
        found = [name for name in names if loose_key(name) in keys]
        are_numbers = all(number(name) is not None for name in found)
        shares.append((len(found) / max(len(names), 1), not are_numbers))
    for lean, ((share, is_telling), (other, _)) in ((1, shares), (-1, shares[::-1])):
        if is_telling and share >= _IN_PASSPORT and other <= share * _IN_PASSPORT:
            return lean
    return 0


def _alleles(sheet: Sheet, loci: NDArray[np.bool_]) -> set[str]:
    used = np.unique(sheet.data.codes[:GLANCE, np.flatnonzero(loci)[:SOME_COLUMNS]])
    words = sheet.data.words[used[sheet.coding.is_call[used]]]
    return {allele.upper() for word in words for allele in split_alleles(word)}


def _lean_of_calls(sheet: Sheet, loci: NDArray[np.intp]) -> tuple[int, int, bool]:
    """A vote, a hint that is too weak to decide by, and whether both ways have a case.

    Calls are more alike within a locus than within a sample, as allele frequencies differ.
    But where SNPs are coded against a reference, a sample far from it is alike throughout.
    """
    codes, groups = (
        sheet.data.codes,
        by_name([sheet.headings[column] for column in loci[:SOME_COLUMNS]]),
    )
    if sheet.coding.family == "sizes" and all(group.how for group in groups[1:-1] or groups):
        loci = loci[[group.members[0] for group in groups]]  # One column of each pair.
    some = codes[:: max(1, len(codes) // _SIDE)][:, loci[:: max(1, len(loci) // _SIDE)]]
    used, places = np.unique(some, return_inverse=True)
    firsts = [max(split_alleles(word)) for word in sheet.data.words[used]]  # Never a padding 0.
    sizes = np.array([number(allele) or 0 for allele in firsts])
    made = sheet.coding.is_call[used] & (
        (sizes > 0) | (sizes.max() <= 2) | (sheet.coding.family == "scores")
    )
    values = np.where(made, sizes, np.nan)[places]
    if sizes[made].max(initial=0) >= SMALLEST_SIZE:
        down, along = _spread(values.T), _spread(values)
        if down > _TIGHTER * along or along > _TIGHTER * down:
            return (_DECISIVE, 1, False) if down < along else (-1, -1, False)
    alleles = np.where(made, np.unique(firsts, return_inverse=True)[1], -1)[places]
    in_columns, in_rows = _agreement(alleles.T), _agreement(alleles)
    n_columns, n_rows = len(in_columns), len(in_rows)
    if min(n_columns, n_rows) < 2 or n_columns * n_rows < _FEWEST_CALLS:
        return 0, 0, False
    gap, level = np.mean(in_columns) - np.mean(in_rows), np.mean([*in_columns, *in_rows])
    pairs = n_columns * n_rows * (n_rows - 1), n_columns * n_rows * (n_columns - 1)
    noise = np.sqrt(2 * max(level * (1 - level), _LEAST_VARIANCE) * (1 / pairs[0] + 1 / pairs[1]))
    vote = abs(gap) > max(_CLEAR_GAP, _SURE * noise) and n_columns * n_rows >= _CALLS_TO_VOTE
    weaker = min(np.mean(in_columns), np.mean(in_rows)) - _agreement(alleles.reshape(1, -1))[0]
    is_torn = weaker > max(_SOME_LIKENESS, _LIKELY * noise, _A_CASE * (weaker + abs(gap)))
    lean = int(np.sign(gap))
    return lean * bool(vote), lean * bool(abs(gap) > _LIKELY * noise), bool(is_torn)


def _spread(lines: NDArray[Any]) -> float:
    """The typical standard deviation within a line; NaN if none has three calls."""
    spreads = [np.nanstd(line) for line in lines if np.isfinite(line).sum() > 2]
    return float(np.median(spreads)) if spreads else np.nan


def _agreement(lines: NDArray[Any]) -> list[float]:
    """For each line with two calls or more, the chance that two of them are the same."""
    shares = []
    for line in lines:
        counts = np.unique(line[line >= 0], return_counts=True)[1]
        if (total := counts.sum()) > 1:
            shares.append((counts * (counts - 1)).sum() / (total * (total - 1)))
    return shares
