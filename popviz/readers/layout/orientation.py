"""Whether the samples of a table are its rows or its columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import number, split_alleles
from popviz.readers.layout.grouping import by_name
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

_FEWEST_CALLS = 18
_CLEAR_GAP = 0.04
"""Linkage in a biparental family makes gaps of about half this, the wrong way round."""


def samples_in_rows(sheet: Sheet) -> bool:
    """Weigh the headings, the names and the calls; stop if they leave the question open."""
    source, data, first = sheet.data.source, sheet.data, sheet.data.first_column
    if source.options.samples_in:
        return source.options.samples_in == "rows"
    loci, corner = sheet.coding.columns(data.codes[:200]), sheet.headings[first]
    starts_with_locus = loci[first] and corner and len(set(data.column(first))) < len(data)
    loci[first] = False
    others = [name for name, locus in zip(sheet.headings, loci, strict=True) if not locus]
    across = [name for name, locus in zip(sheet.headings, loci, strict=True) if locus]
    keys = {key(name) for name in [*others, *sheet.headings[:12]]}
    if (keys & CHROMOSOME and keys & POSITION) or "alleles" in keys:
        return False
    if starts_with_locus or not across:
        return True

    # Each vote is 1 for rows, -1 for columns or 0.
    by_heading = -1 if names_loci(corner) else int(any(id_rank(name) == 2 for name in others))
    by_names = int(np.sign(lean_of_names(across) - lean_of_names(data.column(first))))
    by_calls, hint = _lean_of_calls(sheet, np.flatnonzero(loci))
    labelled = any(map(is_label, others)) or not source.path
    # SNP tables come either way round; tables of SSRs have their samples in rows by custom.
    are_snps = sheet.coding.family in ("scores", "letters")
    if not are_snps and labelled and len(data) >= len(across):
        # Groups far apart also make rows look alike, and such tables have more samples than loci.
        by_calls, hint = max(by_calls, 0), max(hint, 0)
    if (votes := by_heading + by_names + by_calls) > 0:
        return True
    if votes < 0 and (by_heading or by_names or not labelled):
        return False
    tall = len(data) > max(30, 2 * len(across)) and hint <= 0
    customary = hint >= 0 and (not are_snps or (labelled and not tall))
    if customary and not (by_heading or by_names or by_calls):
        return True
    raise source.error(
        f"this could be {len(data):,} samples (rows) x {len(across):,} loci, or "
        f"{len(across):,} samples (columns) x {len(data):,} loci. "
        "Pass samples_in='rows' or samples_in='columns'."
    )


def _lean_of_calls(sheet: Sheet, loci: NDArray[np.intp]) -> tuple[int, int]:
    """A vote, and a hint that is too weak to decide by.

    Calls are more alike within a locus than within a sample, as allele frequencies differ.
    """
    codes, groups = sheet.data.codes, by_name([sheet.headings[column] for column in loci[:300]])
    if sheet.coding.family == "sizes" and all(group.how for group in groups[1:-1] or groups):
        loci = loci[[group.members[0] for group in groups]]  # One column of each pair.
    some = codes[:: max(1, len(codes) // 150)][:, loci[:: max(1, len(loci) // 150)]]
    used, places = np.unique(some, return_inverse=True)
    firsts = [split_alleles(word)[0] for word in sheet.data.words[used]]
    sizes = np.array([number(allele) or 0 for allele in firsts])
    made = sheet.coding.is_call[used] & (
        (sizes > 0) | (sheet.coding.family == "scores") | ~sizes.any()
    )
    values = np.where(made, sizes, np.nan)[places]
    if sizes[made].max(initial=0) >= 50:
        down, along = _spread(values.T), _spread(values)
        if down > 3 * along or along > 3 * down:
            return (1, 1) if down < along else (-1, -1)
    alleles = np.where(made, np.unique(firsts, return_inverse=True)[1], -1)[places]
    in_columns, in_rows = _agreement(alleles.T), _agreement(alleles)
    n_columns, n_rows = len(in_columns), len(in_rows)
    if min(n_columns, n_rows) < 2 or n_columns * n_rows < _FEWEST_CALLS:
        return 0, 0
    gap, level = np.mean(in_columns) - np.mean(in_rows), np.mean([*in_columns, *in_rows])
    pairs = n_columns * n_rows * (n_rows - 1), n_columns * n_rows * (n_columns - 1)
    noise = np.sqrt(2 * max(level * (1 - level), 0.01) * (1 / pairs[0] + 1 / pairs[1]))
    vote = abs(gap) > max(_CLEAR_GAP, 4 * noise) and n_columns * n_rows >= 5 * _FEWEST_CALLS
    return int(np.sign(gap)) * bool(vote), int(np.sign(gap)) * bool(abs(gap) > 1.5 * noise)


def _spread(lines: NDArray[Any]) -> float:
    """The typical standard deviation within a line; NaN if none has three calls."""
    spreads = [np.nanstd(line) for line in lines if np.isfinite(line).sum() >= 3]
    return float(np.median(spreads)) if spreads else np.nan


def _agreement(lines: NDArray[Any]) -> list[float]:
    """For each line with two calls or more, the chance that two of them are the same."""
    shares = []
    for line in lines:
        counts = np.unique(line[line >= 0], return_counts=True)[1]
        if (total := counts.sum()) > 1:
            shares.append((counts * (counts - 1)).sum() / (total * (total - 1)))
    return shares
