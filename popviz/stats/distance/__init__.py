"""Genetic distances between samples."""

from typing import Literal, get_args

from popviz.collection import Collection, as_collection
from popviz.collection.distances import Distances
from popviz.errors import check_choice
from popviz.stats.distance.metrics import measure

__all__ = ["Distances", "Metric", "distance"]

Metric = Literal["shared_alleles", "jaccard", "euclidean"]


def distance(collection: Collection, metric: Metric = "shared_alleles") -> Distances:
    """Measure the distance between every two samples, over the loci typed in both.

    Parameters
    ----------
    metric
        "shared_alleles": 1 - the mean proportion of alleles shared.
        "jaccard": 1 - present in both / present in either. What is present is a band for
        dominant markers, and each allele that a sample carries for SNPs and SSRs.
        "euclidean": between dosages (SNPs), bands or allele counts (SSRs), scaled up to all
        loci where calls are missing.
        A collection read from a distance matrix gives those distances, whatever the metric.

    Examples
    --------
    >>> import popviz as pv
    >>> pv.distance(pv.Collection.from_dosages([[0, 1, 2], [2, 1, -1]])).condensed
    array([0.5])
    """
    check_choice("metric", metric, get_args(Metric))
    collection = as_collection(collection)
    if collection.given_distances is not None:
        return collection.given_distances
    return Distances(measure(collection, metric), collection.ids, metric)
