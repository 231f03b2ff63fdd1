"""What every reader hands back, and the checks that all formats share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from popviz.collection import MISSING, PADDING, Genotypes, MarkerKind
from popviz.collection.genotypes import BLOCK_CELLS, NO_ALLELE
from popviz.errors import name_some
from popviz.readers.source import MAX_PLOIDY, Source
from popviz.runtime.threads import in_threads, spans

MAX_ALLELES = 32_767

Call = tuple[str | None, ...]
"""The names of the alleles in a cell, with None for one that is missing."""
Point = Literal["orientation", "ploidy", "width", "pairing", "gaps"]
"""What a reader may have had to guess, and `outcome.checked` can doubt."""
Guesses = dict[Point, dict[str, str]]
"""For each point, the keywords that would settle it ("ploidy=2"), and when each is right."""


@dataclass
class Loci:
    """A run of loci: their calls, and what is known about them."""

    genotypes: Genotypes
    alleles: Any
    names: Any = None
    chromosomes: Any = None
    positions: Any = None

    @classmethod
    def concatenate(cls, parts: Sequence[Loci]) -> Loci:
        """Join runs whose text is in Arrow arrays."""
        columns = {
            key: pa.chunked_array(
                [chunk for part in parts for chunk in _chunks(getattr(part, key))]
            )
            for key in ("alleles", "names", "chromosomes", "positions")
            if getattr(parts[0], key) is not None
        }
        return cls(Genotypes.concatenate([part.genotypes for part in parts]), **columns)

    def take(self, order: NDArray[np.intp]) -> Loci:
        """The loci in another order; their text must be in Arrow arrays."""
        genotypes = self.genotypes.take_loci(order)
        shifts = self.genotypes.offsets[order] - genotypes.offsets[:-1]
        alleles = np.arange(genotypes.offsets[-1]) + np.repeat(shifts, genotypes.n_alleles)
        columns = (column.take(order) for column in (self.names, self.chromosomes, self.positions))
        return Loci(genotypes, self.alleles.take(alleles), *columns)


@dataclass
class Markers:
    """The content of a marker file."""

    kind: MarkerKind
    ids: Sequence[str]
    loci: Loci
    labels: dict[str, list[str]] = field(default_factory=dict)
    """Columns that describe the samples, which go to the passport."""
    guesses: Guesses = field(default_factory=dict)


def check_ids(source: Source, ids: Sequence[str], lines: Sequence[int] | NDArray[Any]) -> list[str]:
    """The ids to use: a replicate of "B73" becomes "B73_2", and the report says where it stands.

    Blank ids are refused. `lines` has each id's line; if all are one, columns are named instead.
    """
    if all(ids) and len(set(ids)) == len(ids):
        return list(ids)
    across = len(set(lines)) == 1 and len(ids) > 1
    unit = "sample column" if across else source.unit
    places = defaultdict(list)
    for number, (one, line) in enumerate(zip(ids, lines, strict=True), 1):
        places[one].append(str(number if across else line))
    if "" in places:
        raise source.error(f"there is no id on {unit} {name_some(places[''])}. Fill it in.")
    made = numbered(ids)
    repeats = [
        f"{one} on {unit}s {name_some(found[:-1])} and {found[-1]}"
        for one, found in places.items()
        if len(found) > 1
    ]
    new = {one: old for one, old in zip(made, ids, strict=True) if one != old}
    source.replicates.update(new)
    source.decide(
        "repeated ids", f"{name_some(repeats)}; all kept, the later ones as {name_some(new)}"
    )
    return made


def numbered(names: Sequence[str]) -> list[str]:
    """Number the repeats, with names that are not taken.

    >>> numbered(["a", "a", "a_2", "a"])
    ['a', 'a_3', 'a_2', 'a_4']
    """
    taken, uses, made = set(names), Counter[str](), []
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name}_{uses[name]}" in taken:
            uses[name] += 1
        made.append(f"{name}_{uses[name]}" if uses[name] > 1 else name)
    return made


def qualified_ids(
    source: Source, ids: list[str], groups: Sequence[str], repeats: float = 0.2
) -> list[str]:
    """Where numbering starts again in each population or family, put its name before each id.

    Up to the share `repeats`, repeated ids are taken for replicates and left as they are.
    """
    restarts = len(set(ids)) < (1 - repeats) * len(ids) and all(ids) and len(groups) == len(ids)
    if not restarts or len(set(zip(groups, ids, strict=True))) < len(ids):
        return ids
    made = [f"{group}_{one}" for group, one in zip(groups, ids, strict=True)]
    source.decide("sample ids", f"population and id, as ids repeat across them: {made[0]}, ...")
    return made


def kind_of(loci: Loci) -> MarkerKind:
    """SNPs if the alleles are bases, or at most two small numbers a locus; otherwise SSRs."""
    names = set(loci.alleles.unique().to_pylist()) - {NO_ALLELE}
    if set("".join(names)) <= set("ACGTID+-"):
        return "snp"
    return "snp" if loci.genotypes.n_alleles.max() <= 2 and not _sized(names) else "ssr"


def _sized(names: Iterable[str]) -> bool:
    return any(10 <= natural_order(name)[0] < np.inf for name in names)


def slot_table(calls: Sequence[Sequence[int]]) -> NDArray[np.int32]:
    """One row of allele numbers for each call, filled out with `PADDING`."""
    table = np.full((len(calls), max(map(len, calls), default=1)), PADDING, np.int32)
    for row, call in zip(table, calls, strict=True):
        row[: len(call)] = call
    return table


def check_ploidy(source: Source, ploidy: int) -> None:
    """Refuse calls with more alleles than `MAX_PLOIDY`."""
    if ploidy > MAX_PLOIDY:
        raise source.error(
            f"a call has {ploidy} alleles, but the limit is {MAX_PLOIDY}. Check the layout."
        )


def loci_of_cells(
    source: Source,
    cells: NDArray[Any],
    calls: Sequence[Call],
    mend: Callable[[NDArray[Any]], NDArray[Any]] = lambda slots: slots,
) -> Loci:
    """Number the alleles at each locus, in ascending order.

    `cells` is loci x samples x cells-a-call, and holds positions in `calls`. `mend` may change
    each block of loci x samples x slots before calls with a missing allele are dropped.
    """
    names = sorted({name for call in calls for name in call if name}, key=natural_order)
    numbers = {None: MISSING} | {name: number for number, name in enumerate(names)}
    check_ploidy(source, ploidy := cells.shape[2] * max(map(len, calls)))
    table = slot_table([[numbers[name] for name in call] for call in calls])
    all_names = pa.array([*names, NO_ALLELE], pa.large_string())
    n_loci, n_samples, _ = cells.shape
    fewest = 1 if _sized(names) else 2

    def convert(loci: slice) -> Loci:
        slots = mend(table[cells[loci]].reshape(loci.stop - loci.start, n_samples, ploidy))
        slots[reduce(np.logical_or, np.moveaxis(slots == MISSING, 2, 0))] = MISSING
        ranks, counts, seen = _rank(slots, len(names))
        if counts.max() > MAX_ALLELES:
            raise source.error(
                f"a locus has {counts.max():,} alleles, but the limit is {MAX_ALLELES:,}. "
                "Check the layout."
            )
        n_alleles = np.maximum(counts, fewest)
        alleles = np.full(n_alleles.sum(), len(names))
        unseen = np.cumsum(n_alleles - counts) - (n_alleles - counts)
        alleles[np.arange(len(seen)) + np.repeat(unseen, counts)] = seen
        return Loci(Genotypes.from_calls(ranks, n_alleles), all_names.take(alleles))

    source.require_memory(n_loci * n_samples * (0.5 if fewest == ploidy == 2 else 4 * ploidy))
    blocks = spans(n_loci, BLOCK_CELLS // max(n_samples * ploidy, len(names)))
    return Loci.concatenate(list(in_threads(convert, blocks, f"Reading {source.name}")))


def _rank(slots: NDArray[Any], n_names: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Renumber each locus's alleles from 0; also give how many it has, and their old numbers."""
    width = n_names - PADDING
    places = slots + (np.arange(len(slots), dtype=np.int32) * width - PADDING)[:, None, None]
    present = np.zeros((len(slots), width), bool)
    present.ravel()[places] = True
    present[:, :-PADDING] = False
    ranks = np.cumsum(present, axis=1, dtype=np.int16) - 1
    ranks[:, :-PADDING] = PADDING, MISSING
    return ranks.ravel()[places], present.sum(axis=1), np.nonzero(present)[1] + PADDING


def natural_order(name: str) -> tuple[float, str]:
    """A sort key that puts numbers first, by value."""
    return (float(name) if name.replace(".", "", 1).isdecimal() else np.inf, name)


def _chunks(array: Any) -> list[Any]:
    return array.chunks if isinstance(array, pa.ChunkedArray) else [array]
