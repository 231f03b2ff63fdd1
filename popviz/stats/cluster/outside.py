"""Groups from outside popviz: a function, a scikit-learn clusterer or ready labels."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection
from popviz.collection.ids import align_labels
from popviz.errors import InputError
from popviz.runtime.progress import progress
from popviz.stats.cluster.kmeans import AXES
from popviz.stats.distance import Distances, distance
from popviz.stats.distance.geometry import Geometry

UNASSIGNED = "Unassigned"
"""The name of the extra group that holds noise and samples with no label."""
_ARGUMENTS = {name: name for name in ("points", "distances", "collection", "k", "seed")} | {
    "d": "distances",
    "col": "collection",
    "n_clusters": "k",
}


@dataclass(frozen=True, eq=False)
class Inputs:
    """What a method can work from."""

    collection: Collection
    distances: Distances
    ks: list[int]
    seed: int

    @cached_property
    def geometry(self) -> Geometry:
        """Of the Euclidean distances."""
        return Geometry.of(distance(self.collection, "euclidean"), AXES)

    @property
    def points(self) -> NDArray[np.float64]:
        """A copy of the leading principal components: samples x axes."""
        return self.geometry.coordinates[:, self.geometry.eigenvalues > 0]


@dataclass(frozen=True, eq=False)
class Groups:
    """One division of the samples."""

    labels: NDArray[np.int64]
    """1..K for each sample."""
    names: tuple[str, ...] = ()
    """For each label its name, or ""; may be empty if none has one."""


def as_groups(labels: Any, ids: pd.Index, source: str, prefix: str = "") -> Groups:
    """Number any labels from 1. Those that are -1, blank or missing make a last group.

    Text labels name their groups; so do numbers, after a `prefix`, if one is given.

    >>> as_groups(["b", None, "a", "b"], pd.Index([*"wxyz"]), "mine")
    Groups(labels=array([2, 3, 1, 2]), names=('a', 'b', 'Unassigned'))
    """
    try:
        values = align_labels(labels, ids, f"The labels of {source}").astype(object)
        values = values.mask(values.isin([-1, "-1", "", UNASSIGNED]))
        codes, found = pd.factorize(values, sort=True)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} must give a number or a name for each sample.") from error
    numbers = [one for one in found if isinstance(one, Real) and not isinstance(one, bool)]
    if not all(float(one).is_integer() for one in numbers):
        raise InputError(f"{source} gave fractions. Labels are whole numbers or names.")
    named = {one: prefix and f"{prefix} {float(one):.0f}" for one in numbers}
    names = (*(named.get(one, str(one)) for one in found), *[UNASSIGNED] * bool((codes < 0).any()))
    return Groups(np.where(codes < 0, len(found), codes).astype(np.int64) + 1, names)


def count_groups(groups: Groups) -> int:
    """Without the unassigned."""
    return len(groups.names) - (UNASSIGNED in groups.names)


def is_division(groups: Groups) -> bool:
    """Whether there are two groups to compare, and two samples that share one."""
    sizes = np.bincount(groups.labels)[1 : count_groups(groups) + 1]
    return len(sizes) > 1 and bool(sizes.max() > 1)


def require_division(groups: Groups, source: str) -> Groups:
    """Refuse groups that cannot be scored."""
    if not is_division(groups):
        count = count_groups(groups)
        raise InputError(
            f"{source} gave {count:,} group{'s' * (count != 1)} for {len(groups.labels):,} "
            "samples. Scoring needs at least 2 groups, and one with 2 samples."
        )
    return groups


def name_of(method: Any) -> str:
    """What a function or clusterer calls itself."""
    if isinstance(method, partial):
        return name_of(method.func)
    if hasattr(method, "steps"):
        return name_of(method.steps[-1][1])
    name = getattr(method, "__name__", type(method).__name__)
    return name if name.isidentifier() else "custom"


def adapt(method: Any, name: str) -> Callable[[Inputs], dict[int, Groups]]:
    """A function or clusterer as something that gives checked groups by K."""
    if hasattr(method, "fit_predict"):
        divide, takes_k = _clusterer(method() if isinstance(method, type) else method)
    elif callable(method):
        divide, takes_k = _function(method, name)
    else:
        raise InputError(
            "A method is a name, a function or a clusterer with fit_predict; got "
            f"{type(method).__name__}. For ready labels, use analysis.with_groups."
        )

    def run(inputs: Inputs) -> dict[int, Groups]:
        def at(k: int) -> Groups:
            source = f"the method {name!r}" + f" at K = {k}" * takes_k
            try:
                labels = divide(inputs, k)
            except Exception as error:
                error.add_note(f"This was raised by {source}.")
                raise
            groups = as_groups(labels, inputs.collection.ids, source)
            if takes_k and count_groups(groups) > k:
                raise InputError(f"Got {count_groups(groups):,} groups from {source}.")
            return groups

        found = {k: at(k) for k in progress(inputs.ks if takes_k else [0], name)}
        most = require_division(max(found.values(), key=count_groups), f"The method {name!r}")
        if not takes_k:
            return {len(most.names): most}
        extra = any(UNASSIGNED in one.names for one in found.values())
        return {k + extra: one for k, one in found.items()}

    return run


def _function(function: Any, name: str) -> tuple[Callable[[Inputs, int], Any], bool]:
    """Arguments are filled by name; failing that, the first is `points` and the second `k`."""
    signature, wanted = inspect.signature(function), {}
    fixed = getattr(function, "keywords", {})
    for place, one in enumerate(signature.parameters.values()):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) or one.name in fixed:
            continue
        if one.name in _ARGUMENTS:
            wanted[one.name] = _ARGUMENTS[one.name]
        elif one.default is one.empty:
            if place > 1:
                raise InputError(
                    f"The method {name!r} needs {one.name!r}, which popviz cannot supply. It may "
                    "take points, distances, collection, k and seed; give the rest defaults."
                )
            wanted[one.name] = ("points", "k")[place]

    def divide(inputs: Inputs, k: int) -> Any:
        call = signature.bind_partial()
        for argument, what in wanted.items():
            call.arguments[argument] = k if what == "k" else getattr(inputs, what)
        return function(*call.args, **call.kwargs)

    return divide, "k" in wanted.values()


def _clusterer(model: Any) -> tuple[Callable[[Inputs, int], Any], bool]:
    """Each K is fitted on a copy. In a pipeline, K is that of the last step."""
    from sklearn.base import clone

    model = clone(model, safe=False)

    def last(one: Any) -> Any:
        return one.steps[-1][1] if hasattr(one, "steps") else one

    size = next((one for one in ("n_clusters", "n_components") if hasattr(last(model), one)), "")
    takes_k = getattr(last(model), size, None) is not None

    def divide(inputs: Inputs, k: int) -> Any:
        copy = clone(model, safe=False)
        if takes_k:
            setattr(last(copy), size, k)
        for _, step in getattr(copy, "steps", [("", copy)]):
            if getattr(step, "random_state", 0) is None:
                step.random_state = inputs.seed % 2**32
        if getattr(copy, "metric", "") == "precomputed":
            return copy.fit_predict(np.asarray(inputs.distances))
        if getattr(copy, "affinity", "") == "precomputed":
            square = np.asarray(inputs.distances)
            return copy.fit_predict(1 - square / square.max())
        return copy.fit_predict(inputs.points)

    return divide, takes_k
