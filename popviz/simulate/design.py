"""Who is in a simulated collection: group sizes, ancestry and clones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.errors import InputError, check_between, check_counts

_ANCESTRY = "ancestry from "


def group_sizes(n_samples: int, n_groups: int, sizes: Sequence[int] | None) -> NDArray[np.int64]:
    """`sizes` if given, or else `n_samples` shared out as evenly as possible."""
    if sizes is None:
        check_counts(n_groups=n_groups)
        check_counts(n_groups, n_samples=n_samples)
        return (n_samples + np.arange(n_groups)[::-1]) // n_groups
    if np.ndim(sizes) != 1 or not len(sizes):
        raise InputError(f"sizes must list each group's size, such as [200, 50], not {sizes!r}.")
    check_counts(**{f"sizes[{group}]": size for group, size in enumerate(sizes)})
    return np.array(sizes, np.int64)


@dataclass(frozen=True)
class Design:
    """The truth about each sample."""

    group: NDArray[np.int64]
    q: NDArray[np.float64]
    source: NDArray[np.int64]
    """The sample whose genotype it has: itself, unless it is a clone."""

    @classmethod
    def draw(
        cls,
        rng: np.random.Generator,
        sizes: NDArray[np.int64],
        admixed: float = 0.0,
        clones: float = 0.0,
    ) -> Design:
        """Make a share `admixed` of the samples mixed, and `clones` copies of a group mate.

        Mixed ancestry is uniform on the simplex, with the largest part in the sample's own group.
        """
        check_between(0, 1, admixed=admixed, clones=clones)
        group = np.repeat(np.arange(len(sizes)), sizes)
        n = len(group)
        q = np.eye(len(sizes))[group]
        for sample in rng.choice(n, round(admixed * n), replace=False):
            parts = rng.dirichlet(np.ones(len(sizes)))
            q[sample] = np.roll(parts, group[sample] - parts.argmax())
        spare = np.flatnonzero(np.diff(group, prepend=-1) == 0)
        copies = rng.permutation(spare)[: round(clones * n)]
        source = np.arange(n)
        originals = np.delete(source, copies)
        for sample in copies:
            source[sample] = rng.choice(originals[group[originals] == group[sample]])
        return cls(group, q[source], source)

    def label(self, collection: Collection) -> Collection:
        """Write the truth into the collection's passport."""
        count = self.q.shape[1]
        names = np.array([f"P{number:0{len(str(count))}}" for number in range(1, count + 1)])
        passport = pd.DataFrame({"population": names[self.group]}, collection.ids)
        if (is_clone := self.source != np.arange(len(self.source))).any():
            passport["clone of"] = collection.ids[self.source].where(is_clone)
        if (self.q.max(axis=1) < 1).any():
            passport[[_ANCESTRY + name for name in names]] = self.q
        return collection.with_passport(passport)


def true_q(collection: CollectionLike) -> pd.DataFrame:
    """The ancestry that each sample was drawn with: samples x populations, rows summing to 1.

    Bred collections (`island`, `stepping_stone`) and `coconut` record membership only, so their
    rows are 0 and 1 even for the descendants of migrants.

    >>> from popviz.simulate import ssr_panel
    >>> true_q(ssr_panel(sizes=[2, 1])).to_numpy().tolist()
    [[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    """
    collection = as_collection(collection)
    passport = collection.passport
    if not collection.simulated or "population" not in passport:
        raise InputError("Only a collection from popviz.simulate has a known true ancestry.")
    mixed = passport.filter(like=_ANCESTRY)
    if len(mixed.columns):
        return mixed.rename(columns=lambda column: column.removeprefix(_ANCESTRY))
    return pd.get_dummies(passport["population"], dtype=float)
