"""Tables of numbers that count copies of an allele (dosages) or mark a band (0/1)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from popviz.collection import MISSING, Genotypes, MarkerKind, packing
from popviz.collection.genotypes import BLOCK_CELLS
from popviz.errors import name_some
from popviz.readers.alleles import missing_with, refuse_cells, used_words
from popviz.readers.cells import canonical, is_no_call, missing_codes, number
from popviz.readers.layout.coding import NO_SCORE, SURVEY
from popviz.readers.markers import Loci
from popviz.readers.source import Source
from popviz.readers.table import Table
from popviz.runtime.threads import in_threads, spans

_HIGH_DOSAGES = range(5, NO_SCORE)
"""Where these occur, a 9 is one more of them."""
_MOST_GAPS = 0.4
"""A code that fills a greater share of the cells is a genotype."""
_FAR_FEWER = 20
"""No breeding system leaves so many times fewer homozygotes than random mating, but some."""


def read_scores(
    data: Table, columns: NDArray[Any], names: Sequence[str], form: str | None = None
) -> tuple[MarkerKind, Loci]:
    """Read columns as the `form` "dosage", "dominant" or "shares" (0, 0.5, 1), or as they seem."""
    source, cells, options = data.source, data.codes.T[columns], data.source.options
    form, given = form or options.format, missing_codes(options.missing)
    used = used_words(data.words, cells)
    values = np.full(len(data.words), np.nan)
    for code, word in used.items():
        if not is_no_call(word, given):
            values[code] = np.inf if (value := number(word)) is None else value

    def refuse(wrong: NDArray[np.bool_], problem: str, remedy: str = "") -> None:
        refuse_cells(
            data, cells.T, wrong, names.__getitem__, problem, remedy, columns, are_alleles=False
        )

    refuse(np.isinf(values), "is not a number")
    if (options.ploidy or 2) < NO_SCORE and not np.isin(values, _HIGH_DOSAGES).any():
        values[values == NO_SCORE] = np.nan
    may_be_recoded = form != "dominant" and options.ploidy in (None, 2) and not (values > 1).any()
    minus = [code for code, word in used.items() if number(word) == -1 and "-1" not in given]
    if (
        may_be_recoded
        and minus
        and _is_centred(source, cells, minus, np.isnan(values[list(used)]).sum(), form)
    ):
        values[minus] = -1
        values, form = values + 1, "dosage"
        source.decide("coding", "-1, 0, 1 for 0, 1, 2 copies", "missing")
    elif may_be_recoded and (form == "shares" or set(values[values % 1 > 0]) == {0.5}):
        values, form = 2 * values, "dosage"
        source.decide("coding", "0, 0.5, 1 for 0, 1, 2 copies")
    refuse(values % 1 > 0, "is not a whole number", "Round imputed dosages, or leave them empty.")
    largest = int(np.nanmax(values, initial=0))
    are_bands = form == "dominant" or (form is None and largest <= 1 and options.ploidy is None)
    ploidy = 1 if are_bands else options.ploidy or 2
    if are_bands:
        refuse(values > 1, "is neither 0 nor 1")
        if 0 in used and largest and not (values == 0).any():
            raise source.error(
                "there are 1s and empty cells but no 0, so no two samples would differ. "
                "Write 0 where a band is absent, and leave only missing calls empty."
            )
    excess = np.unique(values[values > ploidy]).astype(int).tolist()
    refuse(
        values > ploidy,
        f"is more than the {ploidy} copies of a call",
        f"For polyploid dosages pass ploidy={largest + largest % 2} (or the true ploidy); if it "
        f"means no call, pass {missing_with(source, excess)}; if the numbers name alleles, pass "
        "format='table'.",
    )
    copies = np.nan_to_num(values, nan=MISSING).astype(np.int8)
    if form is None and ploidy == 2 and _has_stray_twos(copies[cells[:SURVEY, :SURVEY]]):
        refuse(
            values == 2,
            "is one of very few 2s among 0s and 1s",
            "If these are bands, correct it; if they are dosages, pass format='dosage'.",
        )
    gaps = sorted({canonical(word) or "empty" for code, word in used.items() if copies[code] < 0})
    source.decide("missing codes", name_some(gaps) or "none found", "missing")
    return "dominant" if are_bands else "snp", loci_of_scores(source, cells, copies, ploidy)


def loci_of_scores(
    source: Source, cells: NDArray[Any], copies: NDArray[np.int8], ploidy: int
) -> Loci:
    """Loci x samples positions in `copies`, which counts allele "1"; -1 is a missing call."""
    n_loci, n_samples = cells.shape

    def convert(loci: slice) -> Genotypes:
        counts = copies[np.ascontiguousarray(cells[loci])]
        if ploidy <= 2:
            dosages = counts + (counts > 0) if ploidy == 1 else counts
            return Genotypes.from_packed(packing.pack(dosages), n_samples, ploidy)
        calls = np.where(counts[:, :, None] < 0, MISSING, np.arange(ploidy) < counts[:, :, None])
        return Genotypes.from_calls(calls, np.full(len(calls), 2))

    blocks = spans(n_loci, BLOCK_CELLS // n_samples)
    parts = list(in_threads(convert, blocks, f"Reading {source.name}"))
    alleles = pa.array(["0", "1"], pa.large_string()).take(np.tile([0, 1], n_loci))
    return Loci(Genotypes.concatenate(parts), alleles)


def _is_centred(
    source: Source, cells: NDArray[Any], minus: list[int], n_gaps: int, form: str | None
) -> bool:
    """Whether -1 among 0 and 1 is a homozygote, as rrBLUP has it, and not a missing band."""
    if source.path is None:  # As in `Collection.from_dosages`.
        return bool(np.isin(cells[:SURVEY], minus).mean() > _MOST_GAPS)
    if form or n_gaps > len(minus) or np.isin(cells[:SURVEY], minus).mean() > _MOST_GAPS:
        return True
    raise source.error(
        "-1, 0 and 1 could be the three genotypes of a SNP, or bands with -1 for missing. "
        "Pass format='dosage' or format='dominant'."
    )


def _has_stray_twos(copies: NDArray[np.int8]) -> bool:
    """Among so many 1s, real dosages would have far more 2s: these are slips in a band table."""
    ones, typed = (copies == 1).sum(axis=1), (copies >= 0).sum(axis=1)
    expected = (ones**2 / (4 * np.maximum(typed, 1))).sum()
    return bool(expected >= _FAR_FEWER and _FAR_FEWER * np.count_nonzero(copies == 2) <= expected)
