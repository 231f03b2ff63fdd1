"""One user's way from files to groups. A step that fails keeps the earlier results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from popviz import datasets
from popviz.analysis import Analysis, analyze
from popviz.app.choices import SLOTS, Choices
from popviz.app.demos import demos
from popviz.app.filters import apply_filters
from popviz.app.inbox import LIMIT, Arrival, Files
from popviz.app.wording import plain
from popviz.collection import Collection, Report
from popviz.errors import InputError, check_choice, name_some
from popviz.views.explorer import explore
from popviz.views.quality import Quality


class Flow:
    """The choices, and the results of those that have been carried out.

    Parameters
    ----------
    trusted
        Whether the user owns this process, as in a notebook, and so may read its files by path
        and download demo sets.
    start
        A finished analysis to begin with.
    """

    def __init__(self, *, trusted: bool, start: Analysis | None = None) -> None:
        self.trusted = trusted
        self.analysis = start
        self.explorer = None if start is None else explore(start)
        self.collection = self.unfiltered = self._analysed = start.collection if start else None
        self.choices = self._done = Choices(self.collection)
        self._quality: tuple[Collection, Quality] | None = None
        self._explored: list[tuple[pd.Index, dict[str, Any]]] = []
        """What was chosen in each earlier explorer, and the samples that it showed."""
        self._arrival: Arrival | None = None

    def choose(self, **changes: Any) -> None:
        """Change some of the `choices`, without carrying them out yet."""
        self.choices = replace(self.choices, **changes)

    def revert(self) -> None:
        """Go back to the files and reader settings that were last read."""
        self.choices = replace(self._done, filters=self.choices.filters)

    def begin(self, sizes: Mapping[str, int]) -> None:
        """Make room for files of these names and sizes, or refuse them before a byte is sent."""
        self._arrival = None
        total = sum(sizes.values())
        if total > LIMIT or min(sizes.values(), default=0) < 0:
            remedy = (
                "Type its path in the box instead, which has no limit."
                if self.trusted
                else "Compress it with gzip, save it as PLINK bed, or give it to popviz serve "
                "on the command line."
            )
            raise InputError(
                f"{name_some(sizes)}: {total / 1e6:,.0f} MB is over the upload limit of "
                f"{LIMIT / 1e6:,.0f} MB. {remedy}"
            )
        self._arrival = Arrival(sizes)

    def add(self, name: str, offset: int, piece: bytes) -> None:
        """Take the next piece of a file."""
        self._under_way().add(name, offset, piece)

    def finish(self, slot: str) -> None:
        """Put the files that have arrived in a slot."""
        files = self.arrived(self.choices.markers if slot == "markers" else None)
        self.choices = self.choices.with_files(slot, files)

    def arrived(self, before: object = None) -> Files:
        """End an upload, and hand over its files."""
        arrival = self._under_way()
        self.abandon()
        return arrival.finish(before)

    def abandon(self) -> None:
        """Remove what has arrived of an unfinished upload."""
        self._arrival = None

    def _under_way(self) -> Arrival:
        if self._arrival is None:
            raise InputError("The upload broke off. Choose the file again.")
        return self._arrival

    def use_path(self, slot: str, path: str) -> None:
        """Put a file of this machine in a slot; it is read where it is."""
        if not self.trusted:
            raise InputError("This page reads only the files you upload.")
        found = Path(path.strip().strip("\"'"))
        self.choices = self.choices.with_files(slot, Files({found.name: found}))

    def use_demo(self, name: str) -> None:
        """Start afresh with a demo set."""
        check_choice("demo", name, demos(download=self.trusted))
        self.choices = Choices(getattr(datasets, name)())

    def read(self) -> None:
        """Read the files. The filters stay chosen, for `filter` to apply."""
        choices, done = self.choices, self._done
        found = choices.read()
        inherited = choices.markers is not done.markers and choices.answers == done.answers
        automatic = choices.without_answers("markers")
        if inherited and automatic.answers != choices.answers and not self._corrected_by(found):
            self.choose(answers=automatic.answers)
            choices, found = automatic, automatic.read()
        self.collection = self.unfiltered = found
        self._done = replace(choices, filters={})

    def _corrected_by(self, found: Collection) -> bool:
        """Whether new markers are a version of those loaded, so that the same settings hold."""
        same_name = _names(self.choices.markers) == _names(self._done.markers)
        return same_name or _alike(found.ids, _loaded(self.unfiltered).ids)

    def filter(self) -> None:
        """Filter the collection as it was read, so that a filter can be loosened again."""
        filters = self.choices.filters
        if filters != self._done.filters:
            self.collection = apply_filters(_loaded(self.unfiltered), filters)
            self._done = replace(self._done, filters=filters)

    def analyse(self) -> None:
        """Find the groups in what the filters leave, and show them as they were last shown."""
        self.filter()
        collection = _loaded(self.collection)
        if collection is self._analysed:
            return
        analysis = analyze(collection)
        if self.explorer is not None:
            self._explored.append((_loaded(self._analysed).ids, self.explorer.choices))
        fitting = (chosen for ids, chosen in self._explored[::-1] if _alike(ids, collection.ids))
        passport = _loaded(self.unfiltered).passport
        self.explorer = explore(analysis, passport=passport, choices=next(fitting, None))
        self.analysis, self._analysed = analysis, collection

    @property
    def quality(self) -> Quality | None:
        """The quality view of the filtered collection."""
        if self.collection is None:
            return None
        if self._quality is None or self._quality[0] is not self.collection:
            self._quality = self.collection, Quality(self.collection)
        return self._quality[1]

    def describe(self) -> dict[str, Any]:
        """What the page shows of all this."""
        choices, collection = self.choices, self.collection
        same_markers = self.unfiltered is not None and choices.markers is self._done.markers
        report = _loaded(self.unfiltered).report.rows() if same_markers else []
        removals = () if collection is None else collection.report.removals
        filtered = choices.filters == self._done.filters
        return {
            "markers": _names(choices.markers),
            "passport": _names(choices.passport),
            "receiving": self._arrival is not None,
            "adjustable": [slot for slot in SLOTS if isinstance(getattr(choices, slot), Files)],
            "answers": dict(choices.answers),
            "report": [asdict(row) | {"value": plain(row.value)} for row in report],
            "loaded": "" if collection is None else collection.title,
            "current": choices.reads_like(self._done),
            "kind": "" if collection is None else collection.kind,
            "filters": dict(choices.filters),
            "filtered": filtered,
            "removed": [asdict(row) for row in Report(removals=removals).rows()],
            "analysed": "" if self._analysed is None else self._analysed.title,
            "outdated": collection is not self._analysed or not filtered,
        }


def _alike(one: pd.Index, other: pd.Index) -> bool:
    """Whether these are one collection's samples: most of the shorter list are in the longer."""
    return 2 * len(one.intersection(other)) > min(len(one), len(other))


def _loaded(collection: Collection | None) -> Collection:
    if collection is None:
        raise InputError("Choose a marker file first, or try a demo set.")
    return collection


def _names(given: Files | Collection | None) -> list[str]:
    if isinstance(given, Collection):
        return [given.title]
    return list(given.paths) if given else []
