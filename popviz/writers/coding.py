"""What the writers share: alleles as numbers, populations in blocks, and names that fit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection
from popviz.collection.genotypes import NO_ALLELE
from popviz.errors import InputError, name_some
from popviz.readers.table import as_text
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans

_BASES = {"A": 1, "C": 2, "G": 3, "T": 4}
_CALLS_AT_A_TIME = 2**24


def refuse(holder: str, what: str, remedy: str) -> NoReturn:
    raise InputError(f"{holder} cannot hold {what}. {remedy}")


def plain_names(names: pd.Index, format: str, what: str, banned: str = r'\s|^"') -> list[str]:
    """The names, if none has a character that would break the format."""
    listed = names.tolist()
    if wrong := list(filter(re.compile(f"{banned}|^$").search, listed)):
        shown = name_some([repr(name) for name in wrong], 4)
        refuse(
            format,
            f"these {what}, because of spaces or punctuation: {shown}",
            "Pass underscores=True to write _ in their place, or write format='genalex'.",
        )
    return listed


def populations(collection: Collection) -> tuple[NDArray[np.intp], list[str]]:
    """The samples' order when populations stand in blocks, and the population of each."""
    column = collection.passport.get("population")
    groups = [""] * len(collection) if column is None else [as_text(value) for value in column]
    return np.argsort(pd.factorize(np.array(groups, object))[0], kind="stable"), groups


@dataclass(frozen=True)
class AlleleNumbers:
    """A positive whole number for each allele of a collection."""

    collection: Collection
    numbers: NDArray[np.int32]

    @property
    def largest(self) -> int:
        return int(self.numbers.max())

    def by_sample(self, order: NDArray[np.intp]) -> Iterator[tuple[int, NDArray[np.int32]]]:
        """Each sample's position and its loci x ploidy numbers, with 0 where there is no allele."""
        genotypes = self.collection.genotypes
        for some in progress(spans(len(order), _CALLS_AT_A_TIME // genotypes.n_loci), "Writing"):
            calls = genotypes.take_samples(order[some]).calls()
            for place, own in zip(order[some].tolist(), np.moveaxis(calls, 1, 0), strict=True):
                yield place, np.where(own < 0, 0, self.numbers[genotypes.offsets[:-1, None] + own])

    def ploidies(self) -> NDArray[np.bool_]:
        """Loci x (1 + ploidy): whether any call at the locus has that many alleles."""
        genotypes = self.collection.genotypes
        found = np.zeros((genotypes.n_loci, genotypes.ploidy + 1), bool)
        found[genotypes.is_packed, genotypes.packed_ploidy] = True
        counts = (genotypes.general >= 0).sum(axis=2, dtype=np.int8)
        for ploidy in range(1, genotypes.ploidy + 1):
            found[~genotypes.is_packed, ploidy] = (counts == ploidy).any(axis=1)
        return found

    def haploid_loci(self, format: str) -> NDArray[np.bool_]:
        """Which loci are haploid; a locus with both haploid and diploid calls is refused."""
        found = self.ploidies()
        if len(mixed := self.collection.loci[found.sum(axis=1) > 1]):
            refuse(
                format,
                f"haploid and diploid calls at one locus ({name_some(mixed, 4)})",
                "Leave those loci out.",
            )
        return found[:, 1] | (self.collection.genotypes.ploidy == 1)

    def require_one_ploidy(self, format: str) -> None:
        """Refuse haploid calls among diploid ones, which would read as half missing."""
        found = self.ploidies()
        if self.collection.genotypes.ploidy == 2 and len(
            haploid := self.collection.loci[found[:, 1]]
        ):
            refuse(
                format,
                f"haploid calls among diploid ones ({name_some(haploid, 4)})",
                "Leave those loci out.",
            )


def allele_numbers(collection: Collection, largest: int) -> AlleleNumbers:
    """Whole-number alleles keep their names, and A, C, G, T are 1 to 4; others count from 1."""
    genotypes = collection.genotypes
    codes, names = pd.factorize(collection.alleles)
    known = [
        int(name) if name.isdecimal() and name.isascii() and len(name) < 9 else _BASES.get(name, 0)
        for name in names
    ]
    numbers = np.array(known, np.int32)[codes]
    unusable = ((numbers < 1) | (numbers > largest) | (numbers == 999)) & np.asarray(
        names != NO_ALLELE
    )[codes]
    renumbered = np.repeat(
        np.logical_or.reduceat(unusable, genotypes.offsets[:-1]), genotypes.n_alleles
    )
    counted = np.arange(len(codes)) - np.repeat(genotypes.offsets[:-1], genotypes.n_alleles) + 1
    if counted.max() >= min(largest, 999):
        refuse("This format", f"a locus with {counted.max():,} alleles", "Leave it out.")
    return AlleleNumbers(collection, np.where(renumbered, counted, numbers).astype(np.int32))
