"""The verdict as it is kept and shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Literal

import pandas as pd

Kind = Literal["none", "groups", "overlapping", "gradient", "families"]


def support_by_k(values: Mapping[int, float]) -> pd.Series:
    """`values` in the form of `Verdict.support`."""
    ks = pd.Index(sorted(values), dtype="int64", name="k")
    return pd.Series([values[k] for k in ks], ks, dtype="float64", name="support")


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """Whether a collection has groups, how many, and how far to trust them."""

    kind: Kind
    """What sort of structure there is."""
    k: int
    """The number of groups to use: 1 for one population, or else one of the K that were run.

    Where levels nest, it is the finest if that is clear-cut, or else the coarsest well supported.
    """
    method: str
    """Of the methods run, the one whose groups differ most, over the levels."""
    sentences: tuple[str, ...]
    """The warnings, if any, then the finding, then the rest."""
    best_k: int
    """What `k` would be had every K been run."""
    levels: tuple[int, ...]
    """The K of each level of the structure, coarse to fine; empty where there is none."""
    fst: float | None
    """Among the groups; None with no structure, or with ready distances."""
    stability: tuple[float, ...]
    """For the groups 1..k, from 0 to 1: the mean Jaccard overlap when loci are resampled."""
    picks: dict[str, int]
    """The K that each other criterion prefers."""
    at_range_end: bool
    """Whether `best_k` is the largest K that was run, or outside those run."""
    support: pd.Series
    """By K, from 0 to 1: how reproducibly the samples fall into K groups. Empty where unknown."""
    warnings: tuple[str, ...]
    """Likely technical causes of the pattern, a sentence each."""

    @property
    def gradient(self) -> bool:
        """Whether the groups only slice continuous variation."""
        return self.kind == "gradient"

    @property
    def nested(self) -> bool:
        """Whether there are groups within groups."""
        return len(self.levels) > 1

    @property
    def text(self) -> str:
        """The verdict in plain words."""
        return " ".join(self.sentences)

    @property
    def headline(self) -> str:
        return self.sentences[0]

    @property
    def findings(self) -> tuple[str, ...]:
        """The sentences that are not warnings; the first says what was found."""
        return tuple(sentence for sentence in self.sentences if sentence not in self.warnings)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Verdict):
            return NotImplemented
        mine, theirs = ({**vars(one), "support": None} for one in (self, other))
        return mine == theirs and self.support.equals(other.support)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        lead = escape(" ".join(self.warnings + self.findings[:1]))
        rest = escape(" ".join(self.findings[1:]))
        return f'<p class="tex2jax_ignore mathjax_ignore"><b>{lead}</b> {rest}</p>'
