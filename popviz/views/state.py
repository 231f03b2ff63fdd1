"""The one object that all linked views read and write. It holds no widgets."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from numbers import Real
from typing import Any

import pandas as pd
import param

from popviz.collection import Collection
from popviz.collection.ids import align_labels, as_ids, positions_of
from popviz.errors import InputError, check_choice
from popviz.stats.cluster.counts import nearest_k
from popviz.stats.methods import by_preference
from popviz.style.scales import default_column
from popviz.views.choices import (
    SAME_GROUP,
    Choices,
    checked,
    names_by_key,
    names_by_members,
    overlap,
)
from popviz.views.drill_down import Level, Source, Step, as_explorable
from popviz.views.standins import Explorable

ORDERS = ("passport", "group", "tree")
SETTINGS = ("method", "k", "color_by", "selected", "order", "mixed", "views", "named")
"""The parameters kept equal in Python and in the browser."""


class State(param.Parameterized):
    """What is being looked at. Watch it with `state.param.watch(callback, "k")`.

    A value that the analysis does not offer raises `InputError` and changes nothing.
    """

    level = param.Parameter(doc="The analysis on show; change it with `show`.")
    method = param.String(doc="The clustering method.")
    k = param.Integer(doc="The number of groups.")
    color_by = param.String(default=None, allow_None=True, doc="A passport column.")
    selected = param.List(doc="The ids of the highlighted samples.")
    order = param.String(default="passport", doc="Bars by 'passport', 'group' or 'tree'.")
    mixed = param.Number(default=0.5, doc="A sample with no ancestry share this large is mixed.")
    views = param.Dict(default={}, doc="The tab, and each view's menus, search and sort.")
    named = param.Dict(default={}, doc="Group names by `Level.keys`; see `names`.")
    replaced = param.Boolean(doc="Whether the cell that made it has since made another.")
    keep: Callable[[Iterable[str]], None] | None = None
    """Told which settings were changed by hand; see `keeper.py`."""
    _within: list[Choices]

    def __init__(self, source: Source, **settings: Any) -> None:
        super().__init__()
        self.show(source, **settings)

    def show(
        self,
        source: Source,
        passport: pd.DataFrame | None = None,
        choices: Choices | None = None,
        **settings: Any,
    ) -> None:
        """Turn every view to another analysis; a Collection is analysed first.

        Ancestry runs can be shown with no genotypes, and then take a `passport` indexed by id.
        `choices` are by default those saved with the analysis; `settings` go before them.
        """
        given = {name: value for name, value in settings.items() if value is not None}
        if isinstance(source, Collection) and "color_by" in given:
            check_choice("color_by", given["color_by"], source.passport.columns)
        level = Level(as_explorable(source, passport))
        if choices is None:
            choices = json.loads(level.analysed.choices) if level.divisible else {}
        with param.parameterized.batch_call_watchers(self):
            self._enter(level, checked(choices), given.get("method"))
            self.update(given)
            if not given.keys() & {"method", "k"}:
                self._reopen()

    @property
    def choices(self) -> Choices:
        """All that has been chosen, at every level, as plain data; see `choices.py`."""
        choices, step = self._here(), self.level.above
        while step:
            choices, step = _holding(step, choices, is_open=True), step.level.above
        return deepcopy(choices)

    @choices.setter
    def choices(self, choices: Choices) -> None:
        with param.parameterized.batch_call_watchers(self):
            self._enter(Level(self.level.top.analysis), checked(choices))
            self._reopen()

    def drill_down(self, ids: Iterable[object] | None = None) -> None:
        """Analyse some samples again on their own, by default the selected ones, and show that."""
        chosen = self.level.ids.isin(self.selected if ids is None else self._known_ids(ids))
        if not chosen.any():
            raise InputError("Select a group or a branch first, or pass the ids to analyse.")
        name = "Selection"
        label = self.labels[chosen].iloc[0]
        if (chosen == (self.labels == label)).all():
            name = f"{self.legend[label]} ({self.level.title_of(self.method)}, K = {self.k})"
        self._descend(self.level.ids[chosen], name)

    def back(self) -> None:
        """Go back to the analysis that `drill_down` left, as it was."""
        step = self.level.above
        if step is None:
            raise InputError("This is already the whole collection.")
        choices = _holding(step, self._here(), is_open=False)
        self._enter(Level(step.level.analysis, step.level.above), choices)

    def _here(self) -> Choices:
        return {name: getattr(self, name) for name in SETTINGS[:-1]} | {
            "samples": self.level.ids.tolist(),
            "names": [*self._unplaced, *names_by_members(self.level, self.named)],
            "within": self._within,
        }

    def _descend(self, ids: pd.Index, name: str) -> None:
        inner = self.level.analysed.within(ids)
        fits = [overlap(part["samples"], inner.collection.ids) for part in self._within]
        choices = {"color_by": self.color_by}
        if max(fits, default=0) > SAME_GROUP:
            choices = self._within[fits.index(max(fits))]
        self._enter(Level(inner, Step(self.level, self._here(), name)), choices)

    def _reopen(self) -> None:
        """Go down again to the part that was open, if enough of it is left to analyse."""
        part = next((part for part in self._within if part.get("open")), None)
        self._within = [other | {"open": False} for other in self._within]
        if part:
            with suppress(InputError):
                self._descend(self.level.ids[self.level.ids.isin(part["samples"])], part["title"])
                self._reopen()

    def _enter(self, level: Level, choices: Choices, method: str | None = None) -> None:
        """Show a level with as much of the choices as fits it. Names that do not fit are kept."""
        opening = _opening(level, method)
        named, self._unplaced = names_by_key(level, choices)
        self._within = choices.get("within", [])
        selected = pd.Index(choices.get("selected", []), dtype="str")
        wanted = choices | {"selected": selected[selected.isin(level.ids)]}
        with param.parameterized.batch_call_watchers(self):
            self.level = level
            self.update(opening | {"named": level.given_names() | named})
            if not level.ids.isin(choices.get("samples", level.ids)).any():
                return
            for name in SETTINGS[:-1]:
                with suppress(KeyError, InputError):
                    setattr(self, name, wanted[name])

    def update(self, settings: Mapping[str, Any]) -> None:
        """Change several settings at once, so that views follow in one step."""
        for name in settings:
            check_choice("setting", name, SETTINGS)
        with param.parameterized.batch_call_watchers(self):
            for name in SETTINGS:
                if name in settings:
                    setattr(self, name, settings[name])

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in SETTINGS:
            super().__setattr__(name, value)
            return
        with param.parameterized.batch_call_watchers(self):
            super().__setattr__(name, self._checked(name, value))
            if name == "method":
                self.k = nearest_k(self.ks, self.k)

    def _checked(self, name: str, value: Any) -> Any:
        match name:
            case "method":
                check_choice(name, value, self.level.ks)
            case "k":
                check_choice(name, value, self.ks)
                return int(value)
            case "color_by":
                check_choice(name, value, [*self.level.passport.columns, None])
            case "order":
                check_choice(name, value, ORDERS)
            case "mixed":
                if not (isinstance(value, Real) and 0 <= float(value) <= 1):
                    raise InputError(f"mixed={value!r} must be a share from 0 to 1.")
                return float(value)
            case "views" if not isinstance(value, dict):
                raise InputError(f"views={value!r} must be a dict.")
            case "selected":
                return self._known_ids(value)
        return value

    def _known_ids(self, ids: Any) -> list[str]:
        if ids is None:
            return []
        if pd.api.types.is_bool_dtype(ids):
            ids = self.level.ids[align_labels(ids, self.level.ids, "selected").eq(True)]
        wanted = as_ids(ids if isinstance(ids, str) else dict.fromkeys(map(str, ids)))
        positions_of(wanted, self.level.ids)
        return wanted.tolist()

    @property
    def analysis(self) -> Explorable:
        """The analysis on show."""
        return self.level.analysis

    @property
    def ks(self) -> list[int]:
        """The values K can take with the current method."""
        return self.level.ks[self.method]

    @property
    def labels(self) -> pd.Series:
        """Each sample's group, 1..K, by the current method and K."""
        return self.analysis.labels(self.method, self.k)

    @property
    def names(self) -> dict[int, str]:
        """The names given to the current groups, by group number.

        A name stays with a group at any K and in any method where it has the same members.
        """
        keys = enumerate(self.level.keys(self.method, self.k), 1)
        return {label: self.named[key] for label, key in keys if key in self.named}

    @names.setter
    def names(self, names: Mapping[int, str]) -> None:
        keys = self.level.keys(self.method, self.k)
        named = {key: name for key, name in self.named.items() if key not in keys}
        for label, name in names.items():
            check_choice("group", label, range(1, self.k + 1))
            named[keys[label - 1]] = str(name).strip()
        self.named = {key: name for key, name in named.items() if name}

    @property
    def legend(self) -> dict[int, str]:
        """What each current group is called on screen: its name, or "Group 3"."""
        return {label: f"Group {label}" for label in range(1, self.k + 1)} | self.names

    @property
    def groups(self) -> pd.Series:
        """Each sample's group: its number, or its name once any current group has one."""
        return self.labels.map(self.legend) if self.names else self.labels


def _opening(level: Level, method: str | None) -> dict[str, Any]:
    verdict = level.analysis.verdict
    advised = (verdict.method if verdict else None, *by_preference(level.ks))
    method = method or next(name for name in advised if name in level.ks)
    check_choice("method", method, level.ks)
    return {
        "method": method,
        "k": nearest_k(level.ks[method], verdict.k if verdict else 2),
        "color_by": default_column(level.passport),
        "selected": [],
        "order": "passport",
        "mixed": 0.5,
        "views": {},
    }


def _holding(step: Step, inner: Choices, *, is_open: bool) -> Choices:
    """The choices of the level above, with those made in one of its parts."""
    others = [
        part | {"open": False}
        for part in step.choices["within"]
        if overlap(part["samples"], inner["samples"]) < 1
    ]
    return step.choices | {"within": [*others, inner | {"title": step.name, "open": is_open}]}
