"""The power check: how distinct would groups have to be to show in this collection?"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from popviz.collection import CollectionLike, as_collection
from popviz.errors import InputError, check_between, check_counts
from popviz.simulate.runner import study
from popviz.simulate.scoring import VERDICT, score
from popviz.simulate.template import Template

ENOUGH = 0.8
"""A method finds the groups at an Fst if it does so in this share of the replicates."""


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """How often each method found simulated groups, at each Fst.

    `popviz.figures.power_curves` draws it.
    """

    table: pd.DataFrame
    """The replicates, with the columns of `score`."""
    title: str
    n_groups: int
    tolerance: float

    @property
    def curves(self) -> pd.DataFrame:
        """Fst x methods: the share of replicates with at most `tolerance` misclassified.

        The methods are told the true K. The verdict must also name it.
        """
        rows = self.table
        right_k = (rows["method"] != VERDICT) | (rows["k"] == self.n_groups)
        found = rows.assign(found=right_k & (rows["misclassification"] <= self.tolerance + 1e-9))
        return found.pivot_table("found", "fst", "method", sort=False).sort_index()

    @property
    def thresholds(self) -> pd.Series:
        """For each method, the Fst tried from which it succeeds in 80%; NaN if there is none."""
        holds = (self.curves >= ENOUGH)[::-1].cummin()[::-1]
        return holds.idxmax().where(holds.any()).rename("from Fst")

    @property
    def text(self) -> str:
        """The verdict's threshold in plain words."""
        tried, needed = self.curves.index, self.thresholds[VERDICT]
        start = f"In simulations of {self.title}, the verdict"
        groups = f"{self.n_groups} equal groups"
        if np.isnan(needed):
            return (
                f"{start} does not reliably find {groups} at Fst {tried[-1]:g}, the highest tried."
            )
        if needed == tried[0]:
            return f"{start} finds {groups} already at Fst {needed:g}, the lowest tried."
        return (
            f"{start} finds {groups} from about Fst {needed:g}. "
            f"At {tried[tried < needed][-1]:g} it often misses them, or misplaces too many samples."
        )

    def __repr__(self) -> str:
        return f"{self.text}\n{self.thresholds.to_string()}"

    def _repr_html_(self) -> str:
        table = self.thresholds.to_frame().T.to_html(
            na_rep="not reached", float_format="{:g}".format
        )
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.text)}</p>{table}</div>'


def power(
    collection: CollectionLike,
    *,
    n_groups: int = 3,
    fst: float | Iterable[float] | None = None,
    replicates: int = 10,
    tolerance: float = 0.1,
    **options: Any,
) -> Power:
    """Find how distinct groups must be for each method to recover them in a collection like this.

    The simulations have its size, markers, allele frequencies, ploidy, inbreeding, share of
    missing calls and strength of linkage. Their groups are equal, unmixed and free of relatives,
    so real groups may need a higher Fst.

    Parameters
    ----------
    fst
        One or more values; by default eight, from near the limit that theory sets for this size.
    tolerance
        The share of samples that may be misclassified in groups that count as found.
    options
        `seed`, `folder` and `client`, as in `study`.
    """
    collection = as_collection(collection)
    check_counts(2, n_groups=n_groups)
    check_between(0, 1, tolerance=tolerance)
    if len(collection) < 3 * n_groups:
        raise InputError(f"{len(collection)} samples are too few for {n_groups} groups of 3.")
    template = Template.of(collection)
    levels = _levels(template, n_groups) if fst is None else _listed(fst)
    for level in levels:
        check_between(0, 0.99, fst=level)
    table = study(
        partial(template.simulate, n_groups=n_groups),
        {"fst": levels},
        replicates=replicates,
        evaluate=partial(score, k=range(2, n_groups + 4)),
        **options,
    )
    return Power(table, collection.title, n_groups, tolerance)


def _listed(fst: Any) -> list[float]:
    several = isinstance(fst, Iterable) and not isinstance(fst, str)
    if not (levels := list(np.ravel([*fst] if several else fst).tolist())):
        raise InputError("fst= needs at least one value to try, such as 0.05.")
    return levels


def _levels(template: Template, n_groups: int) -> list[float]:
    """Groups show from K / (2 sqrt(n m)) (Patterson et al. 2006); placing samples takes ~2 / m."""
    markers = len(template.two_allele) / (1 + template.linkage / 3)
    markers += max(0, (template.other > 0.01).sum() - len(template.other))
    limit = max(n_groups / (2 * np.sqrt(template.n_samples * markers)), 2 / markers)
    lowest = min(0.05, 0.7 * limit * (1 + template.inbreeding))
    return [float(f"{level:.2g}") for level in np.geomspace(lowest, min(0.6, 25 * lowest), 8)]
