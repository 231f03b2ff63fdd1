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

_LOCUS_AND_ALLELE = re.compile(r"(.+)[._:-]([^._:-]+)")
_NEARLY_ALL = 0.9


def read_counts(data: Table, columns: NDArray[Any], headings: Sequence[str]) -> Loci | None:
    """The loci, if headings such as RM21.151 mark runs of columns that add up to one ploidy."""
    parts = [found.groups() for found in map(_LOCUS_AND_ALLELE.fullmatch, headings) if found]
    if len(parts) < len(headings):
        return None
    stems, alleles = map(np.array, zip(*parts, strict=True))
    starts = np.flatnonzero(np.append(True, stems[1:] != stems[:-1]))
    if not 1 < len(starts) < len(stems):
        return None
    codes = missing_codes(data.source.options.missing)
    values = [0 if is_no_call(word, codes) else number(word) for word in data.words]
    whole = [value if value in range(100) else 100 for value in values]
    copies = np.array(whole, np.int8)[data.codes.T[columns]]
    totals = np.add.reduceat(copies, starts, dtype=np.int32)
    ploidy = int(np.median(totals[totals > 0])) if totals.any() else 0
    right = totals == ploidy
    if ploidy < 2 or copies.max() < 2 or right.sum() < _NEARLY_ALL * np.count_nonzero(totals):
        return None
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
