"""Tables with a column for each allele, which counts its copies, as R's adegenet holds them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from popviz.collection import MISSING, Genotypes
from popviz.readers.cells import is_no_call, missing_codes, number
from popviz.readers.markers import Loci, check_ploidy
from popviz.readers.table import Table

_LOCUS_AND_ALLELE = (
    r"(.+)[._: -]([^._: -]+)",  # RM21.151
    r"(.*\d)([A-Za-z]+\d*)",  # L0A2, RM21b
    r"(.+)([A-Za-z]|\d{3})",  # Gpib, RM21151
)
_NEARLY_ALL = 0.9
"""The share of calls that must add up. Dosages of separate SNPs do so far less often."""
_NO_COUNT = 100
"""Stands for any other word: more than a ploidy, and small enough for a byte."""


def read_counts(data: Table, columns: NDArray[Any], headings: Sequence[str]) -> Loci | None:
    """The loci, if headings such as RM21.151 mark runs of columns that add up to one ploidy."""
    if data.source.options.format or data.source.options.columns_per_locus:
        return None
    for pattern in map(re.compile, _LOCUS_AND_ALLELE):
        if all(map(pattern.fullmatch, headings)):
            parts = [found.groups() for found in map(pattern.fullmatch, headings) if found]
            if loci := _read(data, columns, *map(np.array, zip(*parts, strict=True))):
                return loci
    return None


def _read(
    data: Table, columns: NDArray[Any], stems: NDArray[Any], alleles: NDArray[Any]
) -> Loci | None:
    starts = np.flatnonzero(np.append(True, stems[1:] != stems[:-1]))
    if not 1 < len(starts) < len(stems):
        return None
    codes = missing_codes(data.source.options.missing)
    values = [0 if is_no_call(word, codes) else number(word) for word in data.words]
    whole = [value if value in range(_NO_COUNT) else _NO_COUNT for value in values]
    copies = np.array(whole, np.int8)[data.codes.T[columns]]
    totals = np.add.reduceat(copies, starts, dtype=np.int32)
    ploidy = int(np.median(totals[totals > 0])) if totals.any() else 0
    right = totals == ploidy
    if ploidy < 2 or copies.max() < 2 or right.sum() < _NEARLY_ALL * np.count_nonzero(totals):
        return None
    if not (right & (np.minimum.reduceat(copies, starts) == 0)).any():
        return None  # Mostly 1 and 1, with never a 2 beside a 0: these are alleles.
    for locus, row in np.argwhere(~right & (totals > 0))[:1]:
        raise data.error(
            f"the columns of {stems[starts[locus]]} do not add up to {ploidy} copies here, as they "
            "do elsewhere. Correct them or leave them empty; if each column is a locus of its "
            "own, pass format='dosage'.",
            row,
            columns[starts[locus]],
        )
    check_ploidy(data.source, ploidy)
    n_alleles = np.diff(starts, append=len(stems))
    reached = np.cumsum(copies, axis=0, dtype=np.int32)
    reached -= np.repeat(np.cumsum(totals, axis=0, dtype=np.int32) - totals, n_alleles, axis=0)
    slots = [np.add.reduceat(reached <= slot, starts, dtype=np.int16) for slot in range(ploidy)]
    calls = np.where(right[:, :, None], np.stack(slots, axis=2), MISSING)
    data.source.decide("format", f"allele counts that add up to {ploidy} at each locus", "format")
    return Loci(Genotypes.from_calls(calls, n_alleles), pa.array(alleles), stems[starts].tolist())
