"""The analysis on show, and the way back up from it to the whole collection."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from popviz.analysis import Analysis, analyze
from popviz.collection import Collection
from popviz.errors import InputError
from popviz.stats.ancestry.results import AncestryRuns
from popviz.views.standins import Explorable, RunsAlone, Unanalysed

Source = Analysis | Collection | AncestryRuns | Unanalysed
_NO_GENOTYPES = "This needs genotypes, and there are only ancestry runs here."


@dataclass(frozen=True)
class Step:
    """Where an analysis of a selection came from, and how the views stood there."""

    level: Level
    choices: dict[str, Any]
    name: str
    """What was selected, such as "Group 2 (Ward, K = 3)"."""


class Level:
    """An analysis as the views need it. K = 1, everything in one group, is always on offer."""

    def __init__(self, analysis: Explorable, above: Step | None = None) -> None:
        self.analysis = analysis
        self.above = above
        self.ids = analysis.collection.ids
        self.passport = analysis.collection.passport
        self.title = analysis.collection.title
        self.token = uuid4().hex
        """Tells the browser which outputs belong together."""
        self.heard: dict[str, int] = {}
        """The number of the last edit received from each browser."""
        self.ks = {method: sorted({1, *by_k}) for method, by_k in analysis.groupings.items()}
        self.cuts = [(method, k) for method, ks in self.ks.items() for k in ks]

    @property
    def top(self) -> Level:
        """The level of the whole collection."""
        return self.above.level.top if self.above else self

    @property
    def trail(self) -> str:
        """The way here from the whole collection."""
        step = self.above
        return (
            f"{step.level.trail} \N{RIGHTWARDS ARROW} {step.name}" if step else "Whole collection"
        )

    @property
    def divisible(self) -> bool:
        """Whether a part of it can be analysed again."""
        return isinstance(self.analysis, Analysis)

    @property
    def analysed(self) -> Analysis:
        """For views that need a whole analysis."""
        if not isinstance(self.analysis, Analysis):
            raise InputError(_NO_GENOTYPES)
        return self.analysis

    @property
    def collection(self) -> Collection:
        """For views that need genotypes."""
        if not isinstance(self.analysis.collection, Collection):
            raise InputError(_NO_GENOTYPES)
        return self.analysis.collection

    def title_of(self, method: str) -> str:
        """A method as it is written on screen."""
        return self.analysis.about("method", method).title

    def given_names(self) -> dict[str, str]:
        """By `keys`, the names that groups came with."""
        return {
            self.keys(method, k)[label - 1]: name
            for method, k in self.cuts
            for label, name in self.analysis.names(method, k).items()
        }

    def keys(self, method: str, k: int) -> list[str]:
        """A key for each group that depends only on who is in it, so a name can follow it."""
        sums = np.bincount(self.analysis.labels(method, k) - 1, self._weights, minlength=k)
        return [f"{int(total) or -label:x}" for label, total in enumerate(sums, 1)]

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.random.default_rng(0).integers(1, 2**53 // len(self.ids), len(self.ids))


def as_explorable(source: Source, passport: pd.DataFrame | None) -> Explorable:
    """What to show of a source; a Collection is analysed."""
    if isinstance(source, Unanalysed):
        return source
    if isinstance(source, AncestryRuns):
        return RunsAlone(source, passport)
    if not isinstance(source, Analysis | Collection):
        raise InputError(
            f"Expected an Analysis, a Collection or ancestry runs, not {type(source).__name__}. "
            "Load a file with popviz.read first."
        )
    if passport is not None and not isinstance(passport, pd.DataFrame):
        raise InputError("passport= takes a DataFrame indexed by id, such as collection.passport.")
    analysis = source
    if isinstance(analysis, Collection):
        analysis = analyze(analysis).with_left_out(analysis.passport)
    if passport is None:
        return analysis
    if not passport.columns.equals(analysis.collection.passport.columns):
        raise InputError("A collection brings its own passport: give it to popviz.read.")
    return analysis.with_left_out(passport)
