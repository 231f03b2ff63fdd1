"""The verdict's sentences. The scales here only choose words; they decide nothing."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from popviz.errors import name_some
from popviz.stats.methods import about_method
from popviz.verdict import effort
from popviz.verdict.choice import Choice
from popviz.verdict.partitions import Codes
from popviz.verdict.passport import best_match, closest_column, differing_column

_STRENGTHS = {0.25: "very strong", 0.15: "strong", 0.05: "moderate", -np.inf: "weak"}
"""Wright's (1978) words for Fst."""
_STABLE = 0.85
"""The overlap from which Hennig (2007) calls a group highly stable."""
_MOST_NAMED = 4


def one_population(choice: Choice) -> Iterator[str]:
    """All there is to say when K is 1."""
    collection, evidence = choice.collection, choice.evidence
    if evidence.similarity is None:
        few = len(evidence.kin.samples) < effort.FEWEST_SAMPLES
        lack = f"{effort.FEWEST_SAMPLES} distinct samples" if few else "2 loci"
        yield "There is too little data to tell whether there are groups (K = 1)."
        yield f"The test needs at least {lack}; any groups shown may be chance."
        return
    if evidence.kind == "families":
        yield "The collection is one population (K = 1) that holds families of close relatives."
        yield "Any tight groups in the pictures are relatives."
    else:
        yield "No structure was found: treat the collection as one group (K = 1)."
        if evidence.kin.families:
            yield f"Some samples are related: it seems to hold {_families(choice)}."
        elif evidence.relatives:
            yield "Some samples are related, but they form no distinct groups."
    if evidence.kin.n_copies >= effort.FEWEST_SAMPLES:
        yield "Duplicates and near copies were counted once."
    if column := differing_column(collection.passport, evidence.similarity):
        yield f'Samples do differ by "{column}", but too little to be sorted by markers alone.'


def _families(choice: Choice) -> str:
    sizes = choice.evidence.kin.families
    count = "a family" if len(sizes) == 1 else f"{len(sizes)} families"
    return f"{count} of close relatives ({sum(sizes):,} samples)"


def structure(choice: Choice, by_k: Mapping[int, ArrayLike]) -> Iterator[str]:
    """What there is, from the top level down. `by_k` holds the chosen method's groups."""
    evidence, passport = choice.evidence, choice.collection.passport
    top, best, finest = min(evidence.levels), evidence.k, max(evidence.levels)

    def matching(k: int) -> str:
        assert evidence.similarity is not None
        if k in by_k and choice.drawn:
            return _following(passport, np.asarray(by_k[k]), k, numbered=k == choice.k)
        return _following(passport.iloc[evidence.similarity.samples], evidence.levels[k], k, False)

    groups = "overlapping groups" if evidence.kind == "overlapping" else "groups"
    if evidence.few is not None:
        ids = choice.collection.ids[evidence.few]
        yield f"The collection has 2 groups{matching(2)}."
        yield f"About {len(ids)} samples stand apart from the rest ({name_some(ids)})."
    elif evidence.kind == "families":
        yield f"The collection is made of families: it holds {_families(choice)}."
        yield f"They fall into {best} sets of related families{matching(best)}."
    elif evidence.kind == "gradient":
        yield "The samples form a gradient, not separate groups: any border is a matter of choice."
    elif top == finest:
        yield f"The collection has {top} {groups}{matching(top)}."
    else:
        yield f"The collection splits first into {top} main {groups}{matching(top)}."
        if best > top:
            yield f"Nested within them are {best} finer groups{matching(best)}."
        if finer := [k for k in evidence.levels if k > best]:
            clause = matching(finest).removeprefix(", which")
            into = f"; the {finest} groups{clause}" if clause else ""
            yield f"They divide further at K = {_listed(finer)}{into}."
    if evidence.n_midway:
        yield f"About {evidence.n_midway} samples lie midway between groups: hybrids or admixed."


def _following(passport: pd.DataFrame, groups: Codes, k: int, numbered: bool) -> str:
    """A clause that says which passport values go with k groups; empty if too few do."""
    match = best_match(passport, groups)
    if match is None or 2 * len(match.values) < k:
        column = closest_column(passport, groups)
        return f', which loosely follow "{column}"' if column else ""
    partly = "partly " * (len(match.values) < k)
    clause = f', which {partly}follow "{match.column}"'
    if k > _MOST_NAMED:
        return clause
    if numbered:
        names = (f"group {group} is {_some(values)}" for group, values in match.values.items())
        return f"{clause} ({'; '.join(names)})"
    return f"{clause} ({' against '.join(map(_some, match.values.values()))})"


def advice(
    choice: Choice, ks: list[int], fst: float | None, stability: tuple[float, ...]
) -> Iterator[str]:
    """The K and method to use and how far to trust their groups, or else what to run."""
    k, best = choice.k, choice.evidence.k
    if k != best:
        where = "which was not" if ks[0] < best < ks[-1] else "past the end of the range"
        yield f"The data point to K = {best}, {where} tried: run again with it."
        return
    if not choice.drawn:
        yield f"No method that was run draws these groups at K = {k}; try another."
        return
    use = f"K = {k} with {about_method(choice.method).in_text}"
    if choice.evidence.kind == "gradient":
        yield f"Use ancestry shares or PCoA axes; if you need groups, take {use}."
        return
    yield f"Once technical causes are ruled out, use {use}." if choice.warnings else f"Use {use}."
    if fst is None:
        return
    strength = next(word for least, word in _STRENGTHS.items() if fst >= least)
    yield f"The difference between the groups is {strength} (Fst {fst:.{3 if fst < 0.1 else 2}f})."
    shaky = {group: value for group, value in enumerate(stability, 1) if 0 < value < _STABLE}
    if not shaky:
        yield "They hold when loci are resampled."
    else:
        which = f"group{'s' * (len(shaky) > 1)} {_listed(shaky)}"
        whose = "each group" if len(shaky) == len(stability) else which
        yield f"Some members of {whose} move on resampled loci ({_span(shaky.values())} overlap)."


def limits(choice: Choice) -> Iterator[str]:
    """What the test could not see, or chose not to count."""
    if choice.collection.kind == "distances":
        yield "With distances but no loci, linkage cannot be ruled out, nor Fst measured."
    if choice.evidence.local and not choice.warnings:
        yield "One clear split is not counted, as it rests on a single stretch of loci."
    if len(choice.collection) > effort.MOST_SAMPLES:
        yield f"The test used {effort.MOST_SAMPLES:,} random samples, so may miss tiny groups."


def _span(values: Iterable[float]) -> str:
    ordered = [f"{value:.0%}" for value in sorted(values)]
    return " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))


def _some(values: list[str]) -> str:
    return _listed(
        values if len(values) < _MOST_NAMED else [*values[:2], f"{len(values) - 2} more"]
    )


def _listed(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last
