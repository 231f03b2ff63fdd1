"""What the views can show in place of an analysis: a bare collection, or ancestry runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection
from popviz.collection.ids import as_ids
from popviz.errors import InputError, name_some
from popviz.stats.ancestry.results import AncestryRuns
from popviz.stats.cluster.align import colour_slots, group_order
from popviz.stats.cluster.indices import about_index
from popviz.stats.cluster.tree import Tree
from popviz.stats.declared import About, Kind
from popviz.stats.distance import Distances
from popviz.stats.methods import about_method
from popviz.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Samples:
    """What is known of samples with no genotypes."""

    ids: pd.Index
    passport: pd.DataFrame
    title: str


class Explorable(Protocol):
    """What any view may ask of what it shows. `Level.analysed` has the rest, if there is more."""

    @property
    def collection(self) -> Collection | Samples: ...
    @property
    def verdict(self) -> Verdict | None: ...
    @property
    def distances(self) -> Distances | None: ...
    @property
    def methods(self) -> tuple[str, ...]: ...
    @property
    def ks(self) -> tuple[int, ...]: ...
    @property
    def groupings(self) -> Mapping[str, Mapping[int, Any]]: ...
    @property
    def trees(self) -> Mapping[str, Tree]: ...
    @property
    def ancestry(self) -> Mapping[str, AncestryRuns]: ...
    @property
    def scores(self) -> pd.DataFrame: ...
    @property
    def notes(self) -> tuple[str, ...]: ...
    @property
    def methods_text(self) -> str: ...
    def about(self, kind: Kind, name: str) -> About: ...
    def memberships(self, method: str, k: int) -> pd.DataFrame: ...
    def labels(self, method: str, k: int) -> pd.Series: ...
    def names(self, method: str, k: int) -> dict[int, str]: ...
    def colours(self, method: str, k: int) -> NDArray[np.intp]: ...


class Unanalysed:
    """A collection as one group, so that views can share a selection before any analysis."""

    verdict = None
    distances = None
    set_aside = ()

    def __init__(self, collection: Collection | Samples, method: str = "none") -> None:
        self.collection = collection
        self.methods, self.methods_text = (method,), ""
        self.ks: tuple[int, ...] = ()
        self.notes: tuple[str, ...] = ()
        self.trees: dict[str, Tree] = {}
        self.ancestry: dict[str, AncestryRuns] = {}
        self.scores = pd.DataFrame()
        self.groupings = {method: {1: (np.ones((len(collection.ids), 1)), np.zeros(1, np.intp))}}
        """For each K, the memberships and the groups' palette slots."""

    def about(self, kind: Kind, name: str) -> About:
        return about_index(name) if kind == "index" else about_method(name)

    def names(self, method: str, k: int) -> dict[int, str]:
        return {}

    def memberships(self, method: str, k: int) -> pd.DataFrame:
        return pd.DataFrame(self.groupings[method][k][0], self.collection.ids, range(1, k + 1))

    def labels(self, method: str, k: int) -> pd.Series:
        return self.memberships(method, k).idxmax(axis=1).rename("group")

    def colours(self, method: str, k: int) -> NDArray[np.intp]:
        return self.groupings[method][k][1]


class RunsAlone(Unanalysed):
    """Ancestry runs with no genotypes behind them."""

    def __init__(self, runs: AncestryRuns, passport: pd.DataFrame | None = None) -> None:
        method, ids = runs.method, as_ids(runs.ids)
        title = f"{about_method(method).title} results: {len(ids):,} samples"
        if any(fit.simulated for fit in runs.fits):
            title += " (simulated)"
        super().__init__(Samples(ids, _joined(passport, ids), title), method)
        self.ks, self.notes, self.ancestry = runs.ks, runs.notes, {method: runs}
        self.scores = runs.scores.rename_axis("k").reset_index().assign(method=method)
        self.methods_text = (
            f"{len(runs.fits)} {about_method(method).title} runs, shown without genotypes."
        )
        shares = {k: runs[k].q.to_numpy() for k in runs.ks}
        for k, slots in colour_slots({method: shares})[method].items():
            order = group_order(slots)
            self.groupings[method][k] = shares[k][:, order], slots[order]


def _joined(passport: pd.DataFrame | None, ids: pd.Index) -> pd.DataFrame:
    if passport is None:
        return pd.DataFrame(index=ids)
    if not isinstance(passport, pd.DataFrame):
        raise InputError("passport= takes a DataFrame indexed by id, such as collection.passport.")
    table = passport.set_axis(as_ids(passport.index)).rename(columns=str)
    if table.index.intersection(ids).empty:
        raise InputError(
            f"The index of the passport ({name_some(table.index, 3)}) holds none of the runs' ids "
            f"({name_some(ids, 3)})."
        )
    return table.reindex(ids)
