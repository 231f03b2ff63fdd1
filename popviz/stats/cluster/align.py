"""Give matching groups the same colour and number, across K and across methods."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Memberships = NDArray[np.float64]
"""Samples x groups; rows sum to 1."""
Slots = NDArray[np.intp]
"""For each group, its place in the palette, from 0."""

_SAME_GROUP = 0.8
_CLAIM, _FADING = 0.8, 0.8
"""The pull of a match in the reference: less than keeping a colour, and less with each step."""


def one_hot(labels: Any, k: int) -> Memberships:
    """Labels 1..k as memberships."""
    return (np.asarray(labels)[:, None] == np.arange(1, k + 1)).astype(float)


def colour_slots(
    methods: Mapping[str, Mapping[int, Memberships]], anchor: int | None = None
) -> dict[str, dict[int, Slots]]:
    """A palette slot for each group of each method and K.

    Within a method a group keeps its slot as K changes. The first method is the reference; the
    others match it at K = `anchor` if they agree with it there, or else at the lowest K. They
    follow their groups outwards from there, taking the reference's slot for the same group
    wherever that changes no group's colour.
    """
    n_slots = max(k for runs in methods.values() for k in runs)
    reference: dict[int, Memberships] = {}
    slots: dict[str, dict[int, Slots]] = {}
    for method, runs in methods.items():
        likeness = {k: _dice(runs[k], reference[k]) for k in runs if k in reference}
        found: dict[int, Slots] = {}
        if likeness:
            agreed = [k for k, alike in likeness.items() if alike.max(axis=1).min() > _SAME_GROUP]
            start = anchor if anchor in agreed else min(likeness)
            found[start] = _assign(likeness[start])
        else:
            start = min(runs)
            found[start] = np.arange(start)
        wanted = {k: runs[k] @ (alike > _SAME_GROUP) for k, alike in likeness.items()}
        ks = sorted(runs)
        at = ks.index(start)
        for path in (ks[at:], ks[at::-1]):
            for known, k in pairwise(path):
                score = _kinship(runs[k], _spread(runs[known], found[known], n_slots))
                # Where a group splits or merges, keep the slots that will be matched further on.
                ahead = [wanted[later] for later in path[path.index(k) :] if later in wanted]
                if ahead:
                    claims = np.max([claim * _FADING**i for i, claim in enumerate(ahead)], axis=0)
                    score += _CLAIM * runs[k].T @ claims / _sizes(runs[k])[:, None]
                found[k] = _assign(score)
        slots[method] = found
        reference = reference or {k: _spread(runs[k], found[k], n_slots) for k in runs}
    return slots


def group_order(slots: Slots) -> NDArray[np.intp]:
    """The order in which to number groups 1..K, so that number follows colour where it can.

    >>> group_order(np.array([5, 0, 2]))
    array([1, 0, 2])
    """
    order = np.full(len(slots), -1)
    fits = slots < len(slots)
    order[slots[fits]] = np.flatnonzero(fits)
    order[order < 0] = np.argsort(slots)[fits.sum() :]
    return order


def _spread(memberships: Memberships, slots: Slots, n_slots: int) -> Memberships:
    by_slot = np.zeros((len(memberships), n_slots))
    by_slot[:, slots] = memberships
    return by_slot


def _sizes(memberships: Memberships) -> NDArray[np.float64]:
    return np.asarray((memberships**2).sum(axis=0) + 1e-9)


def _dice(a: Memberships, b: Memberships) -> NDArray[np.float64]:
    return np.asarray(2 * a.T @ b / np.add.outer(_sizes(a), _sizes(b)))


def _kinship(a: Memberships, b: Memberships) -> NDArray[np.float64]:
    """About 1 where one group lies inside the other, and higher the closer their sizes."""
    inside = np.minimum(1, a.T @ b / np.minimum.outer(_sizes(a), _sizes(b)))
    return np.asarray(inside * np.minimum(1, 10 * _dice(a, b) + 0.75) + 0.4 * _dice(a, b))


def _assign(score: NDArray[np.float64]) -> Slots:
    lowest_first = 1e-9 * np.arange(score.shape[1])
    return linear_sum_assignment(score - lowest_first, maximize=True)[1]
