"""Cells that name alleles: which codes are missing, and what a call with a gap means."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from popviz.collection import MISSING, PADDING, MarkerKind
from popviz.collection.genotypes import BLOCK_CELLS
from popviz.errors import name_some
from popviz.readers.cells import (
    IUPAC,
    SMALL_ALLELE,
    SMALLEST_SIZE,
    SURE_SIZE,
    Cell,
    canonical,
    classify,
    is_no_call,
    missing_codes,
    number,
    split_alleles,
    why_not_a_call,
    without_extra_allele,
)
from popviz.readers.markers import Call, Loci, kind_of, loci_of_cells, natural_order, slot_table
from popviz.readers.source import Source
from popviz.readers.table import Table
from popviz.runtime.threads import spans

Custom = Literal["none", "zero is missing", "zero may be an allele"]
"""What a format makes of 0. Formats with a custom also pad lower ploidies with missing codes."""

_LISTED = 30
"""Bad cells, or words, that one message spells out."""
_NEAR_999 = 900
"""Beside fragments this long, 999 may be one too."""
_MIXED_ZEROS = 0.2
"""If 0 meant no call, fewer of its calls than this would have a second allele."""
_SLIPS, _FAILED_PEAKS = 0.05, 0.02
"""Shares that accidents explain: of calls written oddly, and of polyploids short of an allele."""
_A_HABIT = 5
"""So many calls with one allele show a way of writing homozygotes."""
_PARTIAL_REPEATS = 5
"""Named alleles end in .1 to .5 at most (14.2); measured sizes end in any digit."""
_LETTER_GAPS = {"N", "0", "?"}


def read_alleles(
    source: Source,
    words: NDArray[np.object_],
    cells: NDArray[Any],
    names: Sequence[str],
    split: Callable[[str], Sequence[str]] = split_alleles,
    custom: Custom = "none",
) -> tuple[MarkerKind, Loci]:
    """Read loci x samples x cells-a-call positions in `words`."""
    used = used_words(words, cells)
    given = missing_codes(source.options.missing)
    parts = {
        code: [word] if is_no_call(word, given) else [canonical(part) for part in split(word)]
        for code, word in used.items()
    }
    tokens = {part for some in parts.values() for part in some}
    gaps = {token for token in tokens if is_no_call(token, given)}
    gaps |= _coded_gaps(source, tokens - gaps, gaps, cells, parts, custom)
    alleles = sorted(tokens - gaps, key=natural_order)
    _refuse_raw_sizes(source, alleles)
    shown = [gap or "empty" for gap in sorted(gaps)]
    source.decide("missing codes", name_some(shown) or "none found", "missing")

    calls: list[Call] = [(None,)] * len(words)
    for code, some in parts.items():
        calls[code] = tuple(None if part in gaps else part for part in some)
    if (
        custom == "zero may be an allele"
        and "0" in gaps - given
        and any(g[:1] == "-" for g in gaps)
    ):
        cells = _with_zero_alleles(source, cells, calls, used)
    room = cells.shape[2] * max(len(call) for call in calls)
    if cells.shape[2] == 1 and room == 2 and source.options.partial_calls != "keep":
        cells = _without_half_calls(source, cells, calls, used)
    if noted := [code for code, word in used.items() if without_extra_allele(word) != word]:
        found = [
            f"{used[cells[locus, sample, cell]]} at {names[locus]} in sample {sample + 1}"
            for locus, sample, cell in np.argwhere(np.isin(cells, noted))
        ]
        source.decide("alleles in brackets, left out", name_some(found, _LISTED))
    keep = _keep_partial_calls(source, cells, calls, room, custom)
    ploidy = source.options.ploidy or (2 if room == 2 else None)

    def mend(slots: NDArray[Any]) -> NDArray[Any]:
        if keep:
            slots[slots == MISSING] = PADDING
        if ploidy is None or (ploidy == room and slots.min() > PADDING):
            return slots
        return _as_ploidy(source, slots, ploidy)

    loci = loci_of_cells(source, cells, calls, mend)
    loci.names = names
    if source.options.missing is None:
        _refuse_stray_codes(source, loci, alleles)
    return kind_of(loci), loci


def check_alleles(data: Table, block: NDArray[Any], locus_of: Callable[[int], str]) -> None:
    """Refuse the cells that are neither an allele nor a missing code; `block` has its rows."""
    codes, wrong = missing_codes(data.source.options.missing), np.zeros(len(data.words), bool)
    for code, word in used_words(data.words, block).items():
        wrong[code] = classify(word, codes) == Cell.OTHER
    refuse_cells(data, block, wrong, locus_of, "is no allele")


def refuse_cells(
    data: Table,
    block: NDArray[Any],
    wrong: NDArray[np.bool_],
    locus_of: Callable[[int], str],
    problem: str,
    remedy: str = "",
    columns: NDArray[Any] | None = None,
    are_alleles: bool = True,
    also: str = "",
) -> None:
    """Refuse, in one message, all cells of `block` (the `columns` of `data`) with `wrong` words."""
    if not wrong.any() or not len(places := np.argwhere(wrong[block])):
        return
    codes, firsts = np.unique(block[tuple(places.T)], return_index=True)
    words = list(data.words[codes[np.argsort(firsts)]])
    lines, cells = [], []
    for row, column in places[:_LISTED]:
        lines.append(data.line(row, column if columns is None else columns[column]))
        cells.append(f"{data.words[block[row, column]]!r} at {locus_of(column)}")
    others = [f"{c} ({data.source.unit} {n})" for c, n in zip(cells[1:], lines[1:], strict=True)]
    more = f" and {len(places) - _LISTED:,} more" if len(places) > _LISTED else ""
    likewise = f"; likewise {', '.join(others)}{more}" if others else ""
    causes = {word: remedy or why_not_a_call(word) for word in words}
    advice = [cause for cause in dict.fromkeys(causes.values()) if cause]
    if 0 < len(gaps := [word for word in words if not causes[word]]) <= _LISTED:
        if are_alleles and data.source.options.missing is None:
            gaps += _zero_to_list(used_words(data.words, block).values())
        advice.append(
            f"Correct such cells or, for no call, pass {missing_with(data.source, gaps)}."
        )
    advice = [*(advice or ["Correct such cells."]), *filter(None, [also])]
    raise data.source.error(f"{cells[0]} {problem}{likewise}. {' '.join(advice)}", lines[0])


def missing_with(source: Source, words: Iterable[object]) -> str:
    """The `missing=` to advise, which keeps the codes that the user has given already."""
    return f"missing={[*sorted(missing_codes(source.options.missing)), *words]}"


def _zero_to_list(words: Iterable[str]) -> list[str]:
    """Among small numbers, `missing=` makes an allele of a 0 that it does not list."""
    calls = [{number(part) for part in split_alleles(word)} for word in words]
    calls = [call for call in calls if None not in call]
    values = {value or 0 for call in calls for value in call}
    is_gap = {0} in calls and not any(0 in call and len(call) > 1 for call in calls)
    return ["0"] * (is_gap and min(values) == 0 and 1 < max(values) < SMALLEST_SIZE)


def used_words(words: NDArray[np.object_], cells: NDArray[Any]) -> dict[int, str]:
    """The words that occur in `cells`, by position."""
    used = np.zeros(len(words), bool)
    used[cells] = True
    return {int(code): words[code] for code in np.flatnonzero(used)}


def letter_splitter(source: Source, words: Iterable[str]) -> Callable[[str], Sequence[str]]:
    """How to part whole calls: AG, A:G and the one-letter forms A, R (IUPAC) and H (A and B)."""
    singles = {word.upper() for word in words if len(word) == 1 and word.isalpha()}
    singles -= missing_codes(source.options.missing)
    if "B" in singles and (partly := singles & set("CD")) and not singles & set("GT"):
        raise source.error(
            f"among A, B and H, {min(partly)} tells only one allele of the call. "
            f"Pass {missing_with(source, sorted(partly))} to leave such calls out."
        )
    two = {"H": "AB"} if singles <= set("ABHN") else IUPAC | dict.fromkeys("BHV", "NN")

    def split(word: str) -> Sequence[str]:
        parts = split_alleles(word.upper())
        if len(parts) > 1 or not (letters := parts[0]).replace("-", "").isalpha():
            return parts
        return list(two.get(letters, 2 * letters) if len(letters) == 1 else letters)

    return split


def digit_splitter(digits: int) -> Callable[[str], Sequence[str]]:
    """How to part 151153 or 0102, even if a spreadsheet has dropped the leading zeros."""

    def split(word: str) -> Sequence[str]:
        whole = canonical(word).zfill(2 * digits)
        return whole[:-digits], whole[-digits:]

    return split


def _with_zero_alleles(
    source: Source, cells: NDArray[Any], calls: list[Call], used: dict[int, str]
) -> NDArray[Any]:
    """Where -9 marks the gaps, 0 is an allele at loci of small numbers; it joins `calls`."""
    values = np.full(len(calls), -1.0, np.float32)
    values[list(used)] = [
        -1 if (value := number(word)) is None else value for word in used.values()
    ]
    found = values[cells]
    largest = found.max(axis=(1, 2), keepdims=True)
    are_alleles = (found == 0) & (largest > 0) & (largest < SMALL_ALLELE)
    if not are_alleles.any():
        return cells
    source.decide("the code 0", "an allele at loci whose alleles are below 10", "missing")
    calls.append(("0",))
    return np.where(are_alleles, len(calls) - 1, cells)


def _without_half_calls(
    source: Source, cells: NDArray[Any], calls: list[Call], used: dict[int, str]
) -> NDArray[Any]:
    """Where homozygotes are written out (T/T), a lone T is half a call, and so missing.

    A locus or a sample with mostly lone alleles is haploid, or was typed by another hand.
    """
    is_lone, is_double, is_made = np.zeros((3, len(calls)), bool)
    for code, word in used.items():
        is_made[code] = None not in (call := calls[code])
        if is_made[code] and len(set(call)) == 1:
            (is_lone if len(call) == 1 or len(word) == 1 else is_double)[code] = True
    if not is_lone.any() or not is_double.any():
        return cells
    lone, made = is_lone[cells], is_made[cells]
    half = lone.copy()
    for axis in (0, 1):
        half &= 2 * lone.sum(axis, keepdims=True) <= made.sum(axis, keepdims=True)
    if not 0 < half.sum() <= is_double[cells].sum() and not source.options.partial_calls:
        source.decide("lone alleles", f"{lone.sum():,}, read as homozygotes", "partial_calls")
        return cells
    source.decide("lone alleles", f"{half.sum():,}, counted as missing", "partial_calls")
    return np.where(half, 0, cells)


def _as_ploidy(source: Source, slots: NDArray[Any], ploidy: int) -> NDArray[Any]:
    """Make homozygotes of calls with a single allele, and refuse calls with too many."""
    counts = (slots >= 0).sum(axis=2)
    if counts.max() > ploidy:
        raise source.error(f"a call has {counts.max()} alleles, but ploidy={ploidy} was given.")
    more = max(0, ploidy - slots.shape[2])
    slots = np.pad(slots, ((0, 0), (0, 0), (0, more)), constant_values=PADDING)
    single = (counts == 1) & (slots != MISSING).all(axis=2)
    alleles = slots[single].max(axis=1)[:, None]
    slots[single] = np.where(np.arange(slots.shape[2]) < ploidy, alleles, PADDING)
    return slots


def _coded_gaps(
    source: Source,
    tokens: set[str],
    gaps: set[str],
    cells: NDArray[Any],
    parts: dict[int, list[str]],
    custom: Custom,
) -> set[str]:
    """The codes that mean "missing" in some files and are alleles in others: N, 0 and 999."""
    values = {value for token in tokens if (value := number(token))}
    if not values and tokens - {"0"}:
        return tokens & _LETTER_GAPS if tokens <= set("ACGTBID+") | _LETTER_GAPS else tokens & {"0"}
    nines = tokens & {"999"} if max(values - {999}, default=0) < _NEAR_999 else set()
    nines |= tokens & {"N"} if tokens & set("ACGT") else set()
    largest = max(values, default=0)
    if "0" not in tokens or largest >= SMALLEST_SIZE or custom == "zero is missing":
        return nines | tokens & {"0"}
    if source.options.missing is not None or values == {1}:
        return nines
    if (
        custom == "zero may be an allele"
        and any(gap.startswith("-") for gap in gaps)
        and largest < SMALL_ALLELE
    ):
        return nines
    has = np.zeros((2, max(parts) + 1), bool)
    for code, some in parts.items():
        has[:, code] = "0" in some, any(part != "0" and part not in gaps for part in some)
    some_loci = cells[: max(1, BLOCK_CELLS // cells[0].size)]
    zeros, other = (np.asarray(flags[some_loci].any(axis=2)) for flags in has)
    diploid = cells.shape[2] * max(map(len, parts.values())) == 2
    mixed = (zeros & other).sum()
    if (
        largest < SMALL_ALLELE
        and diploid
        and mixed > max(2, _MIXED_ZEROS * zeros.sum(), _SLIPS * zeros.size)
    ):
        if custom == "zero may be an allele" or "." in gaps:
            return nines
        raise source.error(
            "0 often stands beside another allele, so it could be an allele or a missing one. "
            "Pass missing=[0] if it is missing, or missing=[] if it is an allele."
        )
    return nines | {"0"}


def _refuse_raw_sizes(source: Source, alleles: Sequence[str]) -> None:
    decimals = [allele for allele in alleles if "." in allele and number(allele)]
    if len({allele[-1] for allele in decimals}) > _PARTIAL_REPEATS and 2 * len(decimals) > len(
        alleles
    ):
        raise source.error(
            f"the alleles ({name_some(decimals, 4)}) look like raw fragment sizes, each of which "
            "would count as a different allele. Bin them to whole alleles first."
        )


def _refuse_stray_codes(source: Source, loci: Loci, alleles: Sequence[str]) -> None:
    """A 9 or a 1 at a locus of fragment sizes is more likely a code than an allele."""
    sizes = [value for allele in alleles if (value := number(allele))]
    if not sizes or min(sizes) >= SMALL_ALLELE or max(sizes) < SURE_SIZE:
        return
    flat, offsets = loci.alleles.to_pylist(), loci.genotypes.offsets
    for name, start, stop in zip(loci.names, offsets, offsets[1:], strict=False):
        first, *others = (number(allele) or 0 for allele in flat[start:stop][:2])
        if 0 < first < SMALL_ALLELE and others and others[0] >= SURE_SIZE:
            raise source.error(
                f"{first:g} at {name} is far below its other alleles. If it means no call, pass "
                f"missing=[{first:g}]; if it is an allele, pass missing=[]."
            )


def _keep_partial_calls(
    source: Source, cells: NDArray[Any], calls: list[Call], room: int, custom: Custom
) -> bool:
    """Whether a call with gaps lists all its alleles, as homozygotes and polyploids often do."""
    if cells.shape[2] == 1 and not any(None in call and any(call) for call in calls):
        return False
    gap = np.array([None in call for call in calls])[cells]
    if cells.shape[2] > 1 and all(
        (gap[:, :, 0] == gap[:, :, n]).all() for n in range(1, gap.shape[2])
    ):
        return False
    numbers: dict[str, int] = {}
    table = slot_table(
        [[MISSING if a is None else numbers.setdefault(a, len(numbers)) for a in c] for c in calls]
    )
    made = partial = repeats = 0
    for loci in spans(len(cells), BLOCK_CELLS // cells[0].size):
        slots = np.sort(table[cells[loci]].reshape(-1, room), axis=1)
        made += int(np.count_nonzero(slots[:, -1] >= 0))
        partial += int(np.count_nonzero((slots[:, -1] >= 0) & (slots == MISSING).any(axis=1)))
        repeats += int(np.count_nonzero((slots[:, 1:] == slots[:, :-1]) & (slots[:, 1:] >= 0)))
    if not partial:
        return False
    if source.options.partial_calls:
        keep = source.options.partial_calls == "keep"
    elif room > 2:
        keep = custom != "none" or not repeats or partial > _FAILED_PEAKS * made
    else:
        keep = partial >= _A_HABIT and repeats < _SLIPS * partial
    kept = "read as homozygotes" if room == 2 else "kept, with the alleles they list"
    verdict = kept if keep else "counted as missing"
    source.decide("calls with an allele left out", f"{partial:,}, {verdict}", "partial_calls")
    return bool(keep)
