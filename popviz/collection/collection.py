"""Genotypes with their sample ids, locus names and passport."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from popviz.collection import packing
from popviz.collection.distances import Distances
from popviz.collection.genotypes import BLOCK_CELLS, Genotypes
from popviz.collection.ids import as_ids, chosen_loci, chosen_samples
from popviz.collection.report import Report
from popviz.errors import InputError, check_choice
from popviz.runtime.threads import spans

MarkerKind = Literal["snp", "ssr", "dominant", "distances"]

_CONTENTS = {
    "snp": "x {:,} SNPs",
    "ssr": "x {:,} SSRs",
    "dominant": "x {:,} dominant markers",
    "distances": "with ready distances",
}


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """A germplasm collection. It never changes: every method returns a new one.

    Get one from `popviz.read`, `popviz.datasets`, `popviz.simulate` or `from_dosages`.
    """

    genotypes: Genotypes
    kind: MarkerKind
    """Dominant markers are haploid loci whose alleles are "0" (no band) and "1" (band)."""
    _passport: pd.DataFrame
    _locus_table: pd.DataFrame
    alleles: pd.Index
    """The allele names of all loci, one locus after another (see `Genotypes.offsets`)."""
    name: str = ""
    simulated: bool = False
    report: Report = field(default_factory=Report)
    given_distances: Distances | None = None
    """A ready distance matrix, in a collection of the kind "distances", which has no loci."""

    @classmethod
    def build(
        cls,
        genotypes: Genotypes,
        kind: MarkerKind,
        *,
        ids: Iterable[object] | None = None,
        loci: Any = None,
        alleles: Any = None,
        chromosomes: Any = None,
        positions: Any = None,
        name: str = "",
        simulated: bool = False,
        report: Report | None = None,
    ) -> Collection:
        """Name the rows and columns of `genotypes`; anything left out is numbered."""
        n_samples, n_loci = genotypes.n_samples, genotypes.n_loci
        if not n_samples or not n_loci:
            raise InputError(
                f"{name or 'The collection'} has {n_samples} samples and {n_loci} loci; "
                "it needs at least one of each."
            )
        sample_ids = _numbered("S", n_samples) if ids is None else as_ids(ids)
        locus_names = _numbered("L", n_loci) if loci is None else pd.Index(loci, dtype="str")
        if alleles is None:
            first = np.repeat(genotypes.offsets[:-1], genotypes.n_alleles)
            numbers = pd.Index(np.arange(genotypes.n_alleles.max()), dtype="str")
            alleles = numbers.take(np.arange(len(first)) - first)
        for what, given, needed in (
            ("ids", len(sample_ids), n_samples),
            ("locus names", len(locus_names), n_loci),
            ("allele names", len(alleles), genotypes.offsets[-1]),
        ):
            if given != needed:
                raise InputError(f"Got {given:,} {what}, but the genotypes need {needed:,}.")
        mapped = {"chromosome": chromosomes, "position": positions}
        columns = {key: pd.array(values) for key, values in mapped.items() if values is not None}
        return cls(
            genotypes,
            kind,
            pd.DataFrame(index=sample_ids.rename("id")),
            pd.DataFrame(columns, index=locus_names.rename("locus")),
            pd.Index(alleles, dtype="str"),
            name,
            simulated,
            report or Report(),
        )

    @classmethod
    def from_dosages(
        cls,
        array: ArrayLike,
        ids: Iterable[object] | None = None,
        *,
        loci: Iterable[object] | None = None,
    ) -> Collection:
        """Make a collection from a samples x SNPs array of 0, 1, 2; NaN or negative is missing.

        A DataFrame's index and columns serve as ids and locus names.

        >>> Collection.from_dosages([[0, 1, 2], [2, -1, 0]], ids=["007", "B73"])
        <Collection: 2 samples x 3 SNPs>
        """
        if isinstance(array, pd.DataFrame):
            ids = array.index if ids is None else ids
            loci = array.columns if loci is None else loci
        values = _numeric_matrix(array)
        packed = np.empty((values.shape[1], packing.row_bytes(len(values))), np.uint8)
        for columns in spans(len(packed), BLOCK_CELLS // max(1, len(values))):
            block = values[:, columns]
            one, two, typed = block == 1, block == 2, block >= 0
            if (wrong := typed & ~(one | two | (block == 0))).any():
                row, column = np.argwhere(wrong)[0]
                raise InputError(
                    f"Row {row + 1}, column {columns.start + column + 1} of the dosages holds "
                    f"{block[row, column]}. Use 0, 1 or 2, and NaN or a negative number for a "
                    "missing call; for polyploid dosages use popviz.read(array, ploidy=...)."
                )
            dosages = one.view(np.int8) + 2 * two.view(np.int8) - (~typed).view(np.int8)
            packed[columns] = packing.pack(np.ascontiguousarray(dosages.T))
        return cls.build(Genotypes.from_packed(packed, len(values)), "snp", ids=ids, loci=loci)

    @classmethod
    def from_distances(cls, matrix: Any, ids: Iterable[object] | None = None) -> Collection:
        """Make a collection that has a square matrix of distances in place of genotypes."""
        distances = Distances.from_matrix(matrix, ids)
        n, none = len(distances), pd.Index([], dtype="str", name="locus")
        genotypes = Genotypes.from_packed(np.empty((0, packing.row_bytes(n)), np.uint8), n)
        passport = pd.DataFrame(distances.passport, index=distances.ids)
        loci = pd.DataFrame(index=none)
        return cls(genotypes, "distances", passport, loci, none, given_distances=distances)

    def require_genotypes(self, job: str) -> Genotypes:
        """The genotypes, or an `InputError` when the collection has only distances."""
        if self.given_distances is not None:
            raise InputError(f"{job} needs genotypes, not ready distances. Read the marker file.")
        return self.genotypes

    @property
    def ids(self) -> pd.Index:
        """The sample ids, as text, in file order."""
        return self._passport.index

    @property
    def loci(self) -> pd.Index:
        """The locus names, as text, in file order."""
        return self._locus_table.index

    @property
    def passport(self) -> pd.DataFrame:
        """What is known about each sample, indexed by id. Change it with `with_passport`."""
        return self._passport.copy(deep=False)

    @property
    def locus_table(self) -> pd.DataFrame:
        """Indexed by locus; has `chromosome` and `position` where the file gave them."""
        return self._locus_table.copy(deep=False)

    def __len__(self) -> int:
        return self.genotypes.n_samples

    def column_or_labels(self, groups: Any) -> Any:
        """The passport column that `groups` names; anything but a name is handed back."""
        return as_labels(groups, self)

    def with_passport(self, passport: pd.DataFrame) -> Collection:
        """Replace the passport with a table indexed by sample id; absent samples get blanks."""
        table = passport.set_axis(as_ids(passport.index)).rename(columns=str)
        return replace(self, _passport=table.reindex(self.ids))

    def subset(
        self, ids: Iterable[object] | None = None, *, loci: Iterable[object] | None = None
    ) -> Collection:
        """Some of the samples, of the loci, or of both, each chosen by name or by a mask.

        Samples come in the order of `ids`; loci keep their order. An unknown name is an error.

        >>> col = Collection.from_dosages([[0, 1, 2], [2, -1, 0]])
        >>> col.subset(col.ids != "S1", loci=["L1", "L3"])
        <Collection: 1 samples x 2 SNPs>
        """
        if loci is not None:
            self.require_genotypes("Choosing loci")
            fewer = self.take_loci(chosen_loci(loci, self.loci))
            return fewer if ids is None else fewer.subset(ids)
        chosen = chosen_samples(() if ids is None else ids, self.ids)
        given = self.given_distances
        return replace(
            self,
            genotypes=self.genotypes.take_samples(chosen),
            _passport=self._passport.iloc[chosen],
            given_distances=None if given is None else given.take(chosen),
        )

    def filter(
        self,
        max_missing: float | None = None,
        min_maf: float | None = None,
        *,
        max_missing_loci: float | None = None,
        max_missing_samples: float | None = None,
    ) -> Collection:
        """Drop poorly typed loci, then poorly typed samples, then loci that hardly vary.

        Limits are shares from 0 to 1; the last two set `max_missing` for one axis. What went is
        listed in the new collection's `report`.
        """
        from popviz.collection.filters import filter_collection

        return filter_collection(
            self,
            max_missing=max_missing,
            min_maf=min_maf,
            max_missing_loci=max_missing_loci,
            max_missing_samples=max_missing_samples,
        )

    def prune_ld(self, r2: float = 0.1, *, window: int = 50) -> Collection:
        """Drop loci until no two within `window` loci have a squared correlation above `r2`."""
        from popviz.collection.pruning import prune_ld

        return prune_ld(self, r2, window=window)

    def take_loci(self, keep: NDArray[np.bool_]) -> Collection:
        """The loci where `keep` is true."""
        return replace(
            self,
            genotypes=self.genotypes.take_loci(keep),
            _locus_table=self._locus_table[keep],
            alleles=self.alleles[np.repeat(keep, self.genotypes.n_alleles)],
        )

    @property
    def title(self) -> str:
        """The name and size in a line, which always says so when the data are simulated."""
        size = f"{len(self):,} samples " + _CONTENTS[self.kind].format(len(self.loci))
        unsaid = self.simulated and "simulated" not in self.name.lower()
        return (f"{self.name}: " if self.name else "") + size + (" (simulated)" if unsaid else "")

    def __repr__(self) -> str:
        return f"<Collection: {self.title}>"

    def _repr_html_(self) -> str:
        columns = ", ".join(self._passport.columns) or "none"
        return (
            f'<p class="tex2jax_ignore mathjax_ignore"><b>{escape(self.title)}</b><br>'
            f"Passport columns: {escape(columns)}</p>"
        )


class Analysed(Protocol):
    """What the layers below `Analysis` know of it."""

    @property
    def collection(self) -> Collection: ...
    @property
    def distances(self) -> Distances: ...


CollectionLike = Collection | Analysed | Distances


def as_collection(data: object) -> Collection:
    """The collection itself, an analysis's collection, or one that holds the given distances."""
    if isinstance(data, Distances):
        return Collection.from_distances(data)
    if isinstance(collection := getattr(data, "collection", data), Collection):
        return collection
    raise InputError(
        f"Expected a Collection or an Analysis, got {type(data).__name__}. "
        "Load the data with popviz.read(...)."
    )


def as_labels(groups: Any, data: object) -> Any:
    """The column of `data`'s passport that `groups` names; anything but a name is handed back."""
    if not isinstance(groups, str):
        return groups
    known = isinstance(data, Collection | Distances) or hasattr(data, "collection")
    if not known or (passport := as_collection(data).passport).columns.empty:
        raise InputError(
            f"There is no passport to look up the column {groups!r} in. Pass a Collection or an "
            "Analysis that has one, or a label for each sample."
        )
    check_choice("passport column", groups, passport.columns)
    return passport[groups]


def _numbered(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)], dtype="str")


def _numeric_matrix(array: ArrayLike) -> NDArray[Any]:
    try:
        values = np.asarray(array)
        if np.ma.isMaskedArray(array):
            values = np.where(np.ma.getmaskarray(array), np.nan, values)
        if values.dtype.kind not in "biuf":
            values = np.where(pd.isna(values), np.nan, values.astype(object)).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The dosages must be a table of numbers: {error}") from error
    if values.ndim != 2:
        raise InputError(f"The dosages must be samples x SNPs, but have shape {values.shape}.")
    return values
