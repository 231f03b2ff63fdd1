"""What the passport says about the groups."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from popviz.verdict import partitions, thresholds
from popviz.verdict.partitions import Codes
from popviz.verdict.similarity import Similarity

_MOSTLY = 0.75
"""The share of its samples that makes a passport value one group's, for naming it."""


@dataclass(frozen=True)
class Match:
    """The values of one passport column that go with each group."""

    column: str
    values: dict[int, list[str]]
    """Only the groups that the column accounts for; commonest value first."""
    agreement: float
    """The samples that have both such a group and one of its values, over those with either."""


def best_match(passport: pd.DataFrame, groups: Codes) -> Match | None:
    """The column that accounts for the most groups with the fewest values.

    A value goes with a group that holds most of its samples, and a column accounts for a group
    that is mostly made of such values. One group of several is not enough: a large group holds
    most of many values by chance.
    """
    matches = [_match(column, values, groups) for column, values in _categories(passport)]
    return max(
        (match for match in matches if len(match.values) >= 2),
        key=lambda one: (len(one.values), -sum(map(len, one.values.values())), one.agreement),
        default=None,
    )


def _match(column: str, values: pd.Series, groups: Codes) -> Match:
    codes, names = pd.factorize(values)
    counts = np.zeros((groups.max() + 1, len(names)))
    np.add.at(counts, (groups[codes >= 0], codes[codes >= 0]), 1)
    own = counts * (counts >= _MOSTLY * counts.sum(axis=0))
    needed = np.maximum(_MOSTLY * counts.sum(axis=1), np.bincount(groups) / 2).clip(1)
    named = [g for g in range(len(own)) if own[g].sum() >= needed[g]]
    found = {
        g: [str(names[i]) for i in np.argsort(-own[g], kind="stable") if own[g, i]] for g in named
    }
    both = own[named].sum()
    either = counts[named].sum() + counts[:, own[named].any(axis=0)].sum() - both
    return Match(column, found, both / max(1, either))


def closest_column(passport: pd.DataFrame, groups: Codes) -> str | None:
    """The column that the groups predict best, if they spare a third of the wrong guesses."""
    spared = {}
    for column, values in _categories(passport):
        counts = pd.crosstab(groups, values.to_numpy()).to_numpy()
        blind = counts.sum(axis=0).max()
        spared[column] = (counts.max(axis=1).sum() - blind) / (counts.sum() - blind)
    return _best_above(spared, 1 / 3)


def differing_column(passport: pd.DataFrame, similarity: Similarity) -> str | None:
    """The column whose values differ most surely in their markers, if any does."""
    passport, total = passport.iloc[similarity.samples], similarity.total
    n = len(total)
    spread = float(np.linalg.norm(total)) / n + 1e-12
    scores = {}
    for column, values in _categories(passport):
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        # A chi-square, made normal by its cube root (Wilson and Hilferty 1931).
        mean_square = 1 + partitions.between_groups(total, codes) / spread / codes.max()
        variance = 2 / (9 * codes.max())
        scores[column] = (np.cbrt(mean_square) - 1 + variance) / np.sqrt(variance)
    return _best_above(scores, thresholds.CHANCE)


def _best_above(scores: dict[str, float], least: float) -> str | None:
    return max((one for one in scores if scores[one] > least), key=scores.__getitem__, default=None)


def _categories(passport: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """The columns that sort the samples into a few kinds."""
    for column, values in passport.items():
        few = 2 <= values.nunique() <= min(100, values.count() / 4)
        if few and not pd.api.types.is_float_dtype(values):
            yield str(column), values
