"""What the user of the upload page has chosen, as one value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from popviz.app import overrides
from popviz.app.inbox import Files
from popviz.collection import Collection
from popviz.errors import InputError, check_choice
from popviz.readers.passport.join import attach_passport
from popviz.readers.reader import read
from popviz.readers.source import Options

SLOTS = ("markers", "passport")


@dataclass(frozen=True)
class Choices:
    """Files, reader settings and filters, whether or not they can be carried out."""

    markers: Files | Collection | None = None
    passport: Files | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    """The form of `overrides`."""
    filters: Mapping[str, Any] = field(default_factory=dict)

    def with_files(self, slot: str, files: Files | None) -> Choices:
        """Other files in one slot. Its reader settings stay if they are of the same file type."""
        check_choice("slot", slot, SLOTS)
        before = getattr(self, slot)
        alike = isinstance(before, Files) and files and files.main.suffix == before.main.suffix
        changed: dict[str, Any] = {slot: files}
        return replace(self if alike else self.without_answers(slot), **changed)

    def without_answers(self, slot: str) -> Choices:
        """With all of one slot's reader settings back at automatic."""
        answers = {
            keyword: text
            for keyword, text in self.answers.items()
            if keyword.startswith("passport_") != (slot == "passport")
        }
        return replace(self, answers=answers)

    def reads_like(self, other: Choices) -> bool:
        """Whether both have the very same files, and equal reader settings."""
        same_files = self.markers is other.markers and self.passport is other.passport
        return same_files and self.answers == other.answers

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
