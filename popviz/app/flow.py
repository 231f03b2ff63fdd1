"""One user's way from files to groups. A step that fails keeps the earlier results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from popviz import datasets
from popviz.analysis import Analysis, analyze
from popviz.app import overrides
from popviz.app.demos import demos
from popviz.app.filters import apply_filters
from popviz.app.inbox import LIMIT, Arrival, Files
from popviz.collection import Collection, Report
from popviz.errors import InputError, check_choice, name_some
from popviz.readers.passport.join import attach_passport
from popviz.readers.reader import read
from popviz.readers.source import Options

SLOTS = ("markers", "passport")


@dataclass(frozen=True)
class Inputs:
    """What the user has chosen, whether or not it can be read yet."""

    markers: Files | Collection | None = None
    passport: Files | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    """The form of `overrides`."""

    def with_files(self, slot: str, files: Files | None) -> Inputs:
        """Other files in one slot. Answers that were about the earlier ones are dropped."""
        check_choice("slot", slot, SLOTS)
        answers = {
            keyword: text
            for keyword, text in self.answers.items()
            if keyword.startswith("passport_") != (slot == "passport")
        }
        changed: dict[str, Any] = {slot: files}
        return replace(self, answers=answers, **changed)

    def read(self) -> Collection:
        """The collection, with the user's own file names in its title, report and errors."""
        try:
            found = self._read(overrides.keywords(self.answers))
        except InputError as error:
            raise InputError(self._in_own_words(str(error))) from error
        decisions = [replace(d, value=self._in_own_words(d.value)) for d in found.report.decisions]
        report = replace(found.report, decisions=tuple(decisions))
        return replace(found, name=self._in_own_words(found.name), report=report)

    def _read(self, keywords: dict[str, Any]) -> Collection:
        passport = self.passport.main if self.passport else None
        if self.markers is None:
            raise InputError("Choose a marker file, or try a demo set.")
        if isinstance(self.markers, Files):
            return read(self.markers.main, passport, **keywords)
        if passport is None:
            return self.markers
        options = {name.removeprefix("passport_"): value for name, value in keywords.items()}
        return attach_passport(self.markers, passport, options=Options(**options))

    def _in_own_words(self, text: str) -> str:
        for files in (self.markers, self.passport):
            text = files.in_own_words(text) if isinstance(files, Files) else text
        return text


class Flow:
    """The inputs and results so far.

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
        self.demos = demos(download=trusted)
        self.analysis = start
        self.collection = self.unfiltered = self._analysed = start.collection if start else None
        self.inputs = self._read_from = Inputs(self.collection)
        self.filters: Mapping[str, Any] = {}
        self._readings = 0
        self._arrival: Arrival | None = None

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
        arrival = self._under_way()
        self.abandon()
        files = arrival.finish(self.inputs.markers if slot == "markers" else None)
        self.inputs = self.inputs.with_files(slot, files)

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
        self.inputs = self.inputs.with_files(slot, Files({found.name: found}))

    def use_demo(self, name: str) -> None:
        """Replace all inputs with a demo set."""
        check_choice("demo", name, self.demos)
        self.inputs = Inputs(getattr(datasets, name)())

    def read(self) -> None:
        """Read the inputs. Filters start blank again."""
        inputs = self.inputs
        self.collection = self.unfiltered = inputs.read()
        self.filters = {}
        self._read_from = inputs
        self._readings += 1

    def filter(self, answers: Mapping[str, Any]) -> None:
        """Filter the collection as it was read, so that a filter can be loosened again."""
        if answers != self.filters:
            self.collection = apply_filters(_loaded(self.unfiltered), answers)
            self.filters = answers

    def analyse(self, filters: Mapping[str, Any]) -> None:
        """Find the groups in what these filters leave, unless that is done already."""
        self.filter(filters)
        collection = _loaded(self.collection)
        if self.outdated:
            self.analysis, self._analysed = analyze(collection), collection

    @property
    def outdated(self) -> bool:
        """Whether the analysis is missing, or is of other data than are now loaded."""
        return self._analysed is not self.collection

    def describe(self) -> dict[str, Any]:
        """What the page shows of all this."""
        inputs, collection = self.inputs, self.collection
        same_markers = self.unfiltered is not None and inputs.markers is self._read_from.markers
        report = _loaded(self.unfiltered).report.rows() if same_markers else []
        removals = () if collection is None else collection.report.removals
        return {
            "markers": _names(inputs.markers),
            "passport": _names(inputs.passport),
            "adjustable": [slot for slot in SLOTS if isinstance(getattr(inputs, slot), Files)],
            "answers": dict(inputs.answers),
            "report": [asdict(row) for row in report],
            "loaded": "" if collection is None else collection.title,
            "readings": self._readings,
            "current": inputs is self._read_from,
            "kind": "" if collection is None else collection.kind,
            "filters": dict(self.filters),
            "removed": [asdict(row) for row in Report(removals=removals).rows()],
            "analysed": self.analysis is not None,
            "outdated": self.outdated,
        }


def _loaded(collection: Collection | None) -> Collection:
    if collection is None:
        raise InputError("Choose a marker file first, or try a demo set.")
    return collection


def _names(given: Files | Collection | None) -> list[str]:
    if isinstance(given, Collection):
        return [given.title]
    return list(given.paths) if given else []
