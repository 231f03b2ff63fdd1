"""Genetic distances between samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.collection.distances import Distances
from popviz.errors import InputError, check_choice
from popviz.stats.declared import About, Declarations, require_function
from popviz.stats.distance.metrics import measure

__all__ = ["METRICS", "Distances", "Metric", "add_metric", "distance"]


@dataclass(frozen=True)
class Metric:
    """A way to measure distances."""

    about: About
    """Its phrase completes "Distances were ..."."""
    function: Callable[[Collection], NDArray[np.float64]]
    """Gives condensed distances, NaN for a pair with no locus typed in both."""


_PAIRWISE = "over loci typed in both samples"
METRICS = Declarations(
    {
        "shared_alleles": Metric(
            About(
                "Shared alleles", phrase=f"one minus the proportion of shared alleles, {_PAIRWISE}"
            ),
            partial(measure, metric="shared_alleles"),
        ),
        "jaccard": Metric(
            About("Jaccard", phrase=f"Jaccard distances, {_PAIRWISE}"),
            partial(measure, metric="jaccard"),
        ),
        "euclidean": Metric(
            About("Euclidean", phrase=f"Euclidean, {_PAIRWISE}"),
            partial(measure, metric="euclidean"),
        ),
        "dice": Metric(
            About("Dice", "Dice 1945", f"one minus Dice's similarity, {_PAIRWISE}"),
            partial(measure, metric="dice"),
        ),
        "rogers": Metric(
            About("Rogers", "Rogers 1972", f"Rogers' distances, {_PAIRWISE}"),
            partial(measure, metric="rogers"),
        ),
        "bruvo": Metric(
            About("Bruvo", "Bruvo et al. 2004", f"Bruvo's distances, {_PAIRWISE}"),
            partial(measure, metric="bruvo"),
        ),
    }
)


def add_metric(
    name: str, function: Callable[[Collection], Any], *, title: str = "", citation: str = ""
) -> None:
    """Offer a distance of your own wherever `metric=` is taken, until Python exits.

    `function(collection)` returns a square matrix in sample order, or SciPy's condensed form.
    """
    require_function(function)

    def checked(collection: Collection) -> NDArray[np.float64]:
        found, n = function(collection), len(collection)
        if np.shape(found) == (n * (n - 1) // 2,):
            found = squareform(found)
        if np.shape(found) != (n, n):
            raise InputError(
                f"The metric {name!r} must return {n:,} x {n:,} distances, "
                f"but gave shape {np.shape(found)}."
            )
        return Distances.from_matrix(found, collection.ids).condensed

    title = title or name
    METRICS.add(name, Metric(About(title, citation, f"measured by {title}"), checked))


def distance(
    collection: CollectionLike, metric: str = "shared_alleles", *, repeats: Any = None
) -> Distances:
    """Measure the distance between every two samples, over the loci typed in both.

    Parameters
    ----------
    metric
        "shared_alleles": 1 - the mean proportion of alleles shared.
        "jaccard": 1 - present in both / present in either. What is present is a band for
        dominant markers, and each allele that a sample carries for SNPs and SSRs.
        "euclidean": between dosages (SNPs), bands or allele counts (SSRs), scaled up to all
        loci where calls are missing.
        "dice": as "jaccard", with what is present in both counted twice.
        "rogers": the mean over loci of sqrt(sum of squared differences in allele shares / 2).
        "bruvo": for SSRs; alleles x repeats apart differ by 1 - 2^-x.
        Or a name given to `add_metric`.
        A collection read from a distance matrix gives those distances, whatever the metric.
    repeats
        For "bruvo", the motif's length: one number, one for each locus, or a dict by locus name.
        Any that is not given is inferred from the allele sizes.

    Examples
    --------
    >>> import popviz as pv
    >>> pv.distance(pv.Collection.from_dosages([[0, 1, 2], [2, 1, -1]])).condensed
    array([0.5])
    """
    check_choice("metric", metric, METRICS)
    collection = as_collection(collection)
    if collection.given_distances is not None:
        return replace(collection.given_distances, passport=collection.passport)
    if repeats is not None and metric != "bruvo":
        raise InputError(f"Only the metric 'bruvo' uses repeats, not {metric!r}.")
    function = METRICS[metric].function
    values = function(collection) if repeats is None else measure(collection, metric, repeats)
    return Distances(values, collection.ids, metric, collection.passport)
