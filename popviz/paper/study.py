"""What a paper is about, and the results that its tables and figures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from popviz.analysis import Analysis
from popviz.errors import InputError, check_choice
from popviz.stats.cluster.nj import NeighbourTree, nj_tree
from popviz.stats.dapc import Dapc, dapc
from popviz.stats.ordination import Pca, pca
from popviz.stats.popgen.fst import Fst, fst
from popviz.stats.popgen.loci import locus_summary
from popviz.stats.popgen.mantel import Mantel, mantel
from popviz.style.palette import PASSPORT, group_colours
from popviz.style.scales import as_text, holds_numbers

MOST_ROWS = 20_000
"""A longer table would make the workbook slow to write and to open."""
_MOST_POPULATIONS, _LEAST_MEAN_SIZE, _LEAST_LABELLED = 100, 4, 0.5
"""What a passport column must meet to be taken for populations without being asked for."""
_POPULATION_WORDS = ("pop", "breed", "race", "group", "site", "region", "country", "species")
"""Parts of column names that suggest populations, the likeliest first."""


@dataclass(frozen=True)
class Item:
    """A table or a figure."""

    content: Any
    caption: str
    method: str = ""
    """Its sentence in the methods paragraph."""


@dataclass(frozen=True)
class Study:
    """A result that the data cannot give raises an `InputError` that says why."""

    analysis: Analysis
    levels: list[str]
    """Passport columns, the widest first. With none, the verdict's groups are the populations."""
    bootstrap: int
    permutations: int
    seed: int

    @cached_property
    def found(self) -> pd.Series | None:
        """The verdict's groups, if it has any."""
        verdict = self.analysis.verdict
        if verdict.k < 2:
            return None
        labels = self.analysis.labels(verdict.method, verdict.k)
        name = f"Group {{:0{len(str(verdict.k))}}}".format
        colours = group_colours(self.analysis.colours(verdict.method, verdict.k))
        named = labels.map(name).rename("genetic group")
        named.attrs["colours"] = {name(group): one for group, one in enumerate(colours, 1)}
        return named

    @cached_property
    def labels(self) -> pd.Series | None:
        """The populations, if there are any."""
        if not self.levels:
            return self.found
        return self._column(self.levels[-1])

    @cached_property
    def colours(self) -> pd.Series | None:
        """The finest grouping that the palette has colours enough for, or else the populations."""
        options = [*map(self._column, reversed(self.levels)), self.found]
        fitting = (one for one in options if one is not None and one.nunique() <= len(PASSPORT))
        return next(fitting, self.labels)

    @property
    def section(self) -> str | None:
        """The passport column by which to colour a strip or to order bars."""
        name = None if self.colours is None else str(self.colours.name)
        return name if name in self.levels else None

    def _column(self, name: str) -> pd.Series:
        return as_text(self.analysis.collection.passport[name]).replace("", None)

    @property
    def populations(self) -> pd.Series:
        if self.labels is None:
            raise InputError(
                "No passport column names populations, and the verdict found no groups. "
                "Name a column with groups=."
            )
        return self.labels

    @property
    def unit(self) -> str:
        return str(self.populations.name)

    @property
    def tests(self) -> int:
        """Groups that were drawn from the markers differ by construction, so get no p-values."""
        return self.permutations if self.levels else 0

    @cached_property
    def fst(self) -> Fst:
        options = {"bootstrap": self.bootstrap, "permutations": self.tests, "seed": self.seed}
        return fst(self.analysis, self.populations, **options)

    @cached_property
    def loci_by_population(self) -> pd.DataFrame:
        rows = self.populations.nunique() * len(self.analysis.collection.loci)
        if rows > MOST_ROWS:
            raise InputError(f"It would have {rows:,} rows; popviz.locus_summary gives them.")
        return locus_summary(self.analysis, self.populations, seed=self.seed)

    @cached_property
    def tree(self) -> NeighbourTree:
        return nj_tree(self.analysis, self.bootstrap, seed=self.seed)

    @cached_property
    def pca(self) -> Pca:
        return pca(self.analysis, 3)

    @cached_property
    def dapc(self) -> Dapc:
        return dapc(self.analysis, self.populations, seed=self.seed)

    @cached_property
    def mantel(self) -> Mantel:
        return mantel(self.analysis, permutations=self.permutations, seed=self.seed)


def levels_of(passport: pd.DataFrame, groups: str | Sequence[str] | None) -> list[str]:
    """The columns asked for, or the likeliest populations and a column that they nest in."""
    if groups is not None:
        names = [groups] if isinstance(groups, str) else groups
        if not isinstance(names, list | tuple):
            raise InputError("groups= takes the name of a passport column, or a list of names.")
        for name in names:
            check_choice("groups", name, passport.columns)
        return list(names)

    usable = {}
    for name, column in passport.items():
        if not holds_numbers(column) or str(name).lower() in ("pop", "population"):
            labels = as_text(column).replace("", None)
            most = min(_MOST_POPULATIONS, labels.count() / _LEAST_MEAN_SIZE)
            if 1 < labels.nunique() <= most and labels.notna().mean() >= _LEAST_LABELLED:
                usable[str(name)] = labels
    likely = [name for word in _POPULATION_WORDS for name in usable if word in name.lower()]
    if not likely:
        return []
    inner = usable[likely[0]]
    wider = [
        name
        for name in likely
        if usable[name].nunique() < inner.nunique()
        and usable[name][inner.notna()].notna().all()
        and usable[name].groupby(inner).nunique().max() == 1
    ]
    return [*wider[:1], likely[0]]
