"""What a user has chosen, as plain data that speaks of samples by id and so outlives an analysis.

The choices of one level are its settings, and:

- `samples`: the ids that were analysed;
- `names`: for each named group its `name`, its `members` and the `cuts` (method, K) that have it;
- `within`: the choices of each part analysed again, with its `title` and whether it is `open`.
"""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from popviz.errors import InputError
from popviz.views.drill_down import Level

Choices = dict[str, Any]

SAME_GROUP = 2 / 3
"""The overlap above which two sets of samples are one group. Over a half, so that a group has one
heir, and well over, so that neither half of a group that has split takes its name."""
_LISTS = ("samples", "selected", "names", "within", "members", "cuts")


def checked(choices: object) -> Choices:
    """A copy, once it is known to have the form of choices."""

    def sound(one: Any, *keys: str) -> bool:
        return (
            isinstance(one, dict)
            and all(key in one for key in keys)
            and all(isinstance(one.get(key, []), list) for key in _LISTS)
            and all(sound(name, "name", "members", "cuts") for name in one.get("names", ()))
            and all(sound(part, "samples", "title") for part in one.get("within", ()))
        )

    if not (isinstance(choices, dict) and sound(choices)):
        raise InputError("These are not an explorer's choices. Take them from explorer.choices.")
    return deepcopy(choices)


def overlap(one: Iterable[str], other: Iterable[str]) -> float:
    """The share of the samples in either that are in both."""
    first, second = set(one), set(other)
    return len(first & second) / (len(first | second) or 1)


def names_by_members(level: Level, named: Mapping[str, str]) -> list[Choices]:
    """The `names` of choices, from names by `Level.keys`."""
    found: dict[str, Choices] = {}
    for method, k in level.cuts if named else ():
        for label, key in enumerate(level.keys(method, k), 1):
            if key not in named:
                continue
            if key not in found:
                members = level.ids[level.analysis.labels(method, k) == label].tolist()
                found[key] = {"name": named[key], "members": members, "cuts": []}
            found[key]["cuts"].append([method, k])
    return list(found.values())


def names_by_key(level: Level, choices: Choices) -> tuple[dict[str, str], list[Choices]]:
    """Names by `Level.keys` for the groups that are still there, and the names that have no group.

    Only samples in both analyses count. A name is looked for at its own cuts, then at any.
    """
    shared = level.ids.isin(choices.get("samples", level.ids))
    claims = []
    for entry in choices.get("names", ()):
        members = level.ids.isin(entry["members"])
        own = [(method, k) for method, k in entry["cuts"] if (method, k) in level.cuts]
        heirs = _heirs(level, own, members, shared)
        heirs = heirs or sorted(_heirs(level, level.cuts, members, shared))[-1:]
        claims += [(fit, key, entry) for fit, key in heirs]
    winners = {key: entry for _, key, entry in sorted(claims, key=lambda claim: claim[0])}
    unplaced = [entry for entry in choices.get("names", ()) if entry not in winners.values()]
    return {key: str(entry["name"]) for key, entry in winners.items()}, unplaced


def _heirs(
    level: Level, cuts: Iterable[tuple[str, int]], members: np.ndarray, shared: np.ndarray
) -> list[tuple[float, str]]:
    heirs = []
    for method, k in cuts:
        groups = level.analysis.labels(method, k).to_numpy() - 1
        both = np.bincount(groups[members], minlength=k)
        either = np.bincount(groups[shared | members], minlength=k) + members.sum() - both
        fits = both / np.maximum(either, 1)
        if fits.max() > SAME_GROUP:
            heirs.append((float(fits.max()), level.keys(method, k)[fits.argmax()]))
    return heirs
