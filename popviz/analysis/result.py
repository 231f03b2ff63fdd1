"""Everything `analyze` found, ready to be looked up."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.analysis.groupings import (
    Grouping,
    align_and_score,
    ancestry_groups,
    labels_of,
    unassigned_note,
)
from popviz.analysis.methods_text import methods_text
from popviz.collection import Collection, as_labels
from popviz.errors import InputError, check_choice
from popviz.stats.ancestry.results import AncestryRuns
from popviz.stats.cluster.align import one_hot
from popviz.stats.cluster.faithfulness import read_trees
from popviz.stats.cluster.indices import about_index
from popviz.stats.cluster.outside import Groups, as_groups, is_division, require_division
from popviz.stats.cluster.tree import Tree
from popviz.stats.declared import About, Kind
from popviz.stats.distance import METRICS, Distances
from popviz.stats.methods import METHODS, Method, about_method, check_free, is_free
from popviz.stats.ordination import Ordination
from popviz.verdict import Verdict


@dataclass(frozen=True)
class Settings:
    """The arguments that `analyze` was given."""

    k: tuple[int, ...]
    methods: tuple[str, ...]
    metric: str
    seed: int


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """The groups of every method at every K, and how good they are."""

    collection: Collection
    """The samples that were analysed, without those set aside."""
    settings: Settings
    distances: Distances
    trees: Mapping[str, Tree]
    ordination: Ordination
    groupings: Mapping[str, Mapping[int, Grouping]]
    scores: pd.DataFrame
    """A row for each method and K, a column for each index."""
    verdict: Verdict
    """Whether there are groups, how many, and how far to trust them."""
    ancestry: Mapping[str, AncestryRuns]
    """The runs behind each method that gives fractional memberships."""
    software: str = ""
    set_aside: tuple[str, ...] = ()
    """Samples left out because they share no typed locus with some other sample."""
    notes: tuple[str, ...] = ()
    """What a reader of the results should know, a sentence each."""
    described: Mapping[tuple[Kind, str], About] = field(default_factory=dict)
    """Titles and citations, kept for whoever opens it without the declarations; see `about`."""
    own_methods: Mapping[str, Method] = field(default_factory=dict)
    """The caller's functions and clusterers, for `within`. A file holds no code."""
    left_out_passport: pd.DataFrame | None = None
    """The passport of samples that were set aside or filtered out; see `with_left_out`."""
    choices: str = "{}"
    """As JSON, the choices of the explorer that saved it, which `explore` takes up again."""

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(self.groupings)

    @property
    def ks(self) -> tuple[int, ...]:
        """Every K that some method has groups for."""
        return tuple(sorted({k for by_k in self.groupings.values() for k in by_k}))

    @property
    def partitions(self) -> dict[str, pd.DataFrame]:
        """For each method, the labels as samples x K."""
        return {
            method: pd.DataFrame(dict(by_k), self.collection.ids)
            for method, by_k in labels_of(self.groupings).items()
        }

    @property
    def reading(self) -> str:
        """How faithful the two trees are, after Odong et al. (2011); empty without both."""
        both = {"upgma", "ward"} <= self.trees.keys()
        return read_trees(self.trees["upgma"], self.trees["ward"]) if both else ""

    @property
    def methods_text(self) -> str:
        """A paragraph that gives the settings, versions, seed and sources."""
        return methods_text(self)

    def about(self, kind: Kind, name: str) -> About:
        """The title and citation of a "method", "index" or "metric"."""
        if (kind, name) in self.described:
            return self.described[kind, name]
        if kind == "metric":
            return METRICS[name].about if name in METRICS else About("supplied as a matrix")
        if kind == "index":
            return about_index(name)
        if name in self.ancestry and is_free(name, ()):
            return About(name, phrase=f"ancestry estimates from {name}")
        return about_method(name)

    def _grouping(self, method: str, k: int) -> Grouping:
        check_choice("method", method, self.groupings)
        if k == 1:
            n = len(self.collection)
            return Grouping(np.ones(n, np.int64), np.zeros(1, np.intp), np.zeros(n))
        check_choice("k", k, self.groupings[method])
        return self.groupings[method][k]

    def labels(self, method: str, k: int) -> pd.Series:
        """Each sample's group, 1..k. With ancestry, the group of its largest share."""
        return pd.Series(self._grouping(method, k).labels, self.collection.ids, name="group")

    def names(self, method: str, k: int) -> dict[int, str]:
        """By group number, the names that groups came with or were saved with."""
        return {
            label: name for label, name in enumerate(self._grouping(method, k).names, 1) if name
        }

    def colours(self, method: str, k: int) -> NDArray[np.intp]:
        """The palette slot, from 0, of the groups 1..k; -1, grey, for the unassigned.

        A group keeps its slot as K changes, and shares it with its match in other methods.
        """
        return self._grouping(method, k).colours.copy()

    def memberships(self, method: str, k: int) -> pd.DataFrame:
        """Samples x groups 1..k: ancestry shares, or 0 and 1 for the other methods."""
        shares = one_hot(self._grouping(method, k).labels, k)
        if method in self.ancestry and k > 1:
            shares = self.ancestry[method][k].q.to_numpy()
        return pd.DataFrame(shares, self.collection.ids, range(1, k + 1))

    def silhouettes(self, method: str, k: int) -> pd.Series:
        """How well each sample fits its group, from -1 to 1."""
        widths = self._grouping(method, k).silhouettes
        return pd.Series(widths, self.collection.ids, name="silhouette")

    def within(self, ids: Iterable[object]) -> Analysis:
        """Analyse some of the samples again, with the same settings: large groups hide small.

        Groups from `with_groups` come along, if they still divide the samples.
        """
        from popviz.analysis.run import analyze

        asked = self.settings
        known = {**METHODS, **self.own_methods}
        lost = [name for name in asked.methods if name not in known]
        methods = [name for name in asked.methods if name in known]
        inner = analyze(
            self.collection.subset(ids),
            asked.k,
            methods=[(m, known[m]) if m in self.own_methods else m for m in methods] or None,
            metric=asked.metric,
            seed=asked.seed,
        )
        for name in self.methods:
            if name not in (*asked.methods, *self.ancestry, *inner.methods):
                (k,) = self.groupings[name]
                labels = self.labels(name, k).map(self.names(name, k))
                if is_division(as_groups(labels, inner.collection.ids, name)):
                    inner = inner.with_groups(labels, name)
        notes = [f"{name} was not run again: a saved analysis holds no code." for name in lost]
        return replace(inner, notes=(*inner.notes, *notes)).with_left_out(self.collection.passport)

    def with_left_out(self, passport: pd.DataFrame) -> Analysis:
        """A copy that takes from `passport` the rows of the samples set aside or filtered out."""
        filtered = (one for removal in self.collection.report.removals for one in removal.samples)
        rows = passport[passport.index.isin([*filtered, *self.set_aside])]
        return replace(self, left_out_passport=rows) if len(rows) else self

    def with_groups(self, labels: Any, name: str | None = None) -> Analysis:
        """A copy with ready groups as one more method, at the K that they have.

        `labels` are numbers or names, by id or in sample order, or a passport column's name.
        Samples labelled -1 or not at all make one more group, "Unassigned", which is not scored.
        Groups take the numbers and colours of their matches here; `names` gives their labels.
        The verdict stays as it is.
        """
        if name is None:
            name = labels if isinstance(labels, str) else "custom"
        check_free(name, self.methods)
        labels, source = as_labels(labels, self), repr(name)
        groups = require_division(as_groups(labels, self.collection.ids, source, name), source)
        by_k = {len(groups.names): groups}
        about = About(name, phrase=f'labels supplied by the user ("{name}")')
        return replace(
            self._with(name, by_k, self.ancestry, unassigned_note(name, by_k)),
            described={**self.described, ("method", name): about},
        )

    def with_ancestry(self, runs: AncestryRuns, name: str | None = None) -> Analysis:
        """A copy with one more method: runs from `popviz.admixture` or `popviz.read_ancestry`.

        Its groups take the numbers and colours of their matches here. The verdict stays as it is.
        """
        if not isinstance(runs, AncestryRuns) or max(runs.ks) < 2:
            raise InputError(
                "with_ancestry needs runs at some K above 1, from popviz.read_ancestry or from "
                "popviz.admixture with a list or range of k."
            )
        name = name or runs.method
        if name in self.methods:
            raise InputError(f"There is already a method {name!r}. Give these runs another name=.")
        runs = runs.matched_to(self.collection.ids)
        return self._with(name, ancestry_groups(runs), {**self.ancestry, name: runs}, runs.notes)

    def with_choices(
        self, choices: Mapping[str, Any], names: Mapping[tuple[str, int], Iterable[str]]
    ) -> Analysis:
        """A copy with an explorer's choices, and by method and K the `names` given in it."""

        def named(grouping: Grouping, given: Iterable[str]) -> Grouping:
            both = tuple(
                new or old for new, old in zip_longest(given, grouping.names, fillvalue="")
            )
            return replace(grouping, names=both) if any(both) else grouping

        groupings = {
            method: {k: named(one, names.get((method, k), ())) for k, one in by_k.items()}
            for method, by_k in self.groupings.items()
        }
        return replace(self, groupings=groupings, choices=json.dumps(choices))

    def _with(
        self,
        name: str,
        by_k: Mapping[int, Groups],
        ancestry: Mapping[str, AncestryRuns],
        notes: Iterable[str],
    ) -> Analysis:
        groupings, ancestry, scores = align_and_score(
            {**self.groupings, name: by_k}, ancestry, self.distances, self.verdict.k
        )
        no_longer_declared = self.scores.drop(columns=scores.columns, errors="ignore")
        return replace(
            self,
            groupings=groupings,
            ancestry=ancestry,
            scores=scores.join(no_longer_declared),
            notes=(*self.notes, *notes),
            described={("index", n): about_index(n) for n in scores.columns[2:]}
            | {**self.described},
        )

    def assign(self, new: Collection, **options: Any) -> pd.DataFrame:
        """Place new accessions in these groups; see `popviz.analysis.assign.assign`."""
        from popviz.analysis.assign import assign

        return assign(self, new, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write everything, genotypes and passport included, to one file for `popviz.load`."""
        from popviz.writers.archive import save

        save(self, path)

    def _paragraphs(self) -> list[str]:
        return [text for text in (self.verdict.text, self.reading, *self.notes) if text]

    def __repr__(self) -> str:
        return "\n".join([f"Analysis of {self.collection.title}", *self._paragraphs()])

    def _repr_html_(self) -> str:
        body = "".join(f"<p>{escape(text)}</p>" for text in self._paragraphs())
        title = f"<p><b>{escape(self.collection.title)}</b></p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{body}</div>'
