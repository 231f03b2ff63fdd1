"""Accessions whose genetic group contradicts their passport."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.collection.ids import align_labels, group_codes
from popviz.errors import InputError, check_choice
from popviz.stats.distance import Distances, distance

_FEWEST_PEERS = 4
_RARE = 0.1
_MOST = 0.8
_CHANCE = 0.001
_NEIGHBOURS = 10
_MOST_ANCESTRY = 0.25

_COLUMNS = [
    *("passport", "group", "usual_group", "peers", "peers_in_group"),
    *("group_mostly", "group_share", "neighbours_agreeing", "reason"),
]


def passport_conflicts(
    collection: CollectionLike, groups: Any, column: str, *, distances: Distances | None = None
) -> pd.DataFrame:
    """The samples that lie apart from their peers: the others with the same passport value.

    A sample is listed, clearest case first, when all of this holds.

    1. Its peers, at least 4, have a home: 80% of them are in the groups that each hold over a
       tenth of them, which is more than chance would put there (p < 0.001).
    2. Its own group is not one of those, and has more samples of some other value.
    3. It is no borderline case: at most 1 of its 10 nearest neighbours is a peer or lies in that
       home, and, where `groups` is a Q matrix, under a quarter of its ancestry is from there.

    Parameters
    ----------
    groups
        A label for each sample, a passport column's name, or a DataFrame of ancestry shares.
    column
        A passport column of categories, such as a country or a breed. Blanks are left out.
    distances
        The distances between the samples, if they are at hand.

    Returns
    -------
    By id: the `passport` value, the `group`, the `usual_group` of its `peers`, how many are
    `peers_in_group`, the value that the group holds most (`group_mostly`) and its `group_share`,
    the `neighbours_agreeing` with the passport, and the `reason` as a sentence.
    """
    distances = distances or getattr(collection, "distances", None)
    collection = as_collection(collection)
    ids = collection.ids
    values, value_names = _categories(collection, column)
    codes, names, shares = _groups(collection.column_or_labels(groups), ids)
    known = (values >= 0) & (codes >= 0)
    counts = np.zeros((len(value_names), len(names)), int)
    np.add.at(counts, (values[known], codes[known]), 1)

    rows = {}
    for value, group in np.argwhere(counts):
        peers, fellows = counts[value].copy(), counts[:, group].copy()
        peers[group] -= 1
        fellows[value] -= 1
        home = _home(peers, counts.sum(axis=0) - counts[value])
        if not home.any() or home[group] or fellows.max() <= max(1, fellows[value]):
            continue
        if distances is None or not distances.ids.equals(ids):
            distances = distance(collection)
        agrees = (values == value) | (home[codes] & (codes >= 0))
        for sample in np.flatnonzero((values == value) & (codes == group)).tolist():
            nearest = _nearest(distances, sample, min(_NEIGHBOURS, int(fellows.sum())))
            agreeing = int(agrees[nearest].sum())
            if agreeing > len(nearest) // 10 or shares[sample, home].sum() >= _MOST_ANCESTRY:
                continue
            usual, mostly = int(peers.argmax()), int(fellows.argmax())
            share = fellows[mostly] / fellows.sum()
            reason = (
                f"Of the {peers.sum():,} other samples with {column} {value_names[value]}, "
                f"{peers[usual]:,} are in group {names[usual]} and {peers[group] or 'none'} in "
                f"its group, {names[group]}, which is {share:.0%} {value_names[mostly]}."
            )
            rows[ids[sample]] = (
                *(value_names[value], names[group], names[usual], peers.sum(), peers[group]),
                *(value_names[mostly], share, agreeing, reason),
            )
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, dtype="str", name="id"), _COLUMNS)
    rarity = (table["peers_in_group"] + 1) / (table["peers"] + 2)
    return table.iloc[
        np.lexsort((rarity.to_numpy(float), table["neighbours_agreeing"].to_numpy(int)))
    ]


def _categories(collection: Collection, column: str) -> tuple[NDArray[np.intp], pd.Index]:
    check_choice("column", column, collection.passport.columns)
    values = collection.passport[column]
    if pd.api.types.is_float_dtype(values) and (values.dropna() % 1 != 0).any():
        raise InputError(
            f"The passport column {column!r} holds measurements, which no group can contradict. "
            "Choose a column of categories, such as a country."
        )
    return group_codes(values, collection.ids)


def _groups(groups: Any, ids: pd.Index) -> tuple[NDArray[np.intp], pd.Index, NDArray[Any]]:
    """Each sample's group code, the groups' names, and its share of each."""
    if not isinstance(groups, pd.DataFrame):
        codes, names = group_codes(groups, ids, "groups")
        return codes, names, codes[:, None] == np.arange(len(names))
    shares = np.column_stack([align_labels(groups[name], ids, "groups") for name in groups])
    known = ~np.isnan(shares).any(axis=1)
    return np.where(known, shares.argmax(axis=1), -1), groups.columns, shares


def _home(peers: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.bool_]:
    """The groups where a value's samples gather; none if they spread as the `others` do."""
    total = peers.sum()
    home = peers > max(1, _RARE * total)
    inside = peers[home].sum()
    if total < _FEWEST_PEERS or inside < _MOST * total:
        return np.zeros_like(home)
    expected = (others[home].sum() + 1) / (others.sum() + 2)
    return home & (bdtrc(inside - 1, total, expected) < _CHANCE)


def _nearest(distances: Distances, sample: int, count: int) -> NDArray[np.intp]:
    row = distances.rows(np.array([sample]))[0]
    row[sample] = np.nan
    return np.argsort(row, kind="stable")[:count]
