"""Isolation by distance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

from popviz.collection import CollectionLike, as_collection
from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.jit import fast_kernel
from popviz.runtime.memory import require_memory
from popviz.stats.arguments import as_distances
from popviz.stats.popgen.permutation import Codes, Floats, block_sums, permutation_p

_EARTH_KM = 6371.0088
"""The mean radius."""


@dataclass(frozen=True, eq=False, repr=False)
class Mantel:
    """Whether samples from further apart differ more."""

    r: float
    """Pearson's correlation of genetic with great-circle distance, over pairs of samples."""
    p_value: float
    """How often shuffled sites give as high an r; at least 1 / (permutations + 1)."""
    slope: float
    """Of the least-squares line, in genetic distance per kilometre."""
    intercept: float
    pairs: pd.DataFrame
    """`km` and `genetic` for each two of `ids`, in the order of SciPy's condensed distances."""
    ids: pd.Index
    """The samples that have coordinates."""
    sites: int

    def __repr__(self) -> str:
        size = f"{len(self.ids):,} samples from {self.sites:,} sites"
        return f"<Mantel test of {size}: r = {self.r:.3f}, p = {self.p_value:.3g}>"


def mantel(collection: CollectionLike, *, permutations: int = 999, seed: int = 0) -> Mantel:
    """Mantel's (1967) test of genetic against geographic distance.

    It reads the passport's `latitude` and `longitude`, and leaves out samples that lack them. For
    another metric, pass `popviz.distance(collection, metric)`. Samples from one site are shuffled
    together: otherwise any difference between sites would pass for isolation by distance.
    """
    check_counts(0, permutations=permutations, seed=check_seed(seed))
    degrees = _coordinates(as_collection(collection).passport)
    rows = np.flatnonzero(np.isfinite(degrees).all(axis=1))
    places, site = np.unique(degrees[rows], axis=0, return_inverse=True)
    if len(places) < 3:
        raise InputError(
            "A Mantel test needs samples from at least 3 places, in the passport's columns "
            f"latitude and longitude (in degrees); found {len(places)}."
        )
    require_memory(40 * len(rows) ** 2, f"A Mantel test of {len(rows):,} samples", "Use a subset.")
    distances = as_distances(collection)
    distances = distances.take(rows) if len(rows) < len(distances) else distances
    distances.require_defined("A Mantel test")
    if not distances.spread:
        raise InputError("A Mantel test needs genetic distances that vary; these are all equal.")

    north, east = np.radians(places.T)
    points = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    between = squareform(2 * _EARTH_KM * np.arcsin(np.minimum(pdist(points) / 2, 1)))
    km, genetic = squareform(between[site][:, site], checks=False), distances.condensed
    centred = genetic - genetic.mean()
    p_value = _test(centred, site, between, permutations, seed)
    slope = float(centred @ km / len(km) / km.var())
    return Mantel(
        float(slope * km.std() / distances.spread),
        p_value,
        slope,
        float(genetic.mean() - slope * km.mean()),
        pd.DataFrame({"km": km, "genetic": genetic}),
        distances.ids,
        len(places),
    )


def _coordinates(passport: pd.DataFrame) -> Floats:
    """Samples x (latitude, longitude); NaN where absent or impossible, or 0, 0 for unknown."""
    named = {str(name).lower(): passport[name] for name in sorted(passport.columns, key=str)}
    degrees = np.full((len(passport), 2), np.nan)
    for column, name in zip(degrees.T, ("latitude", "longitude"), strict=True):
        if name in named:
            column[:] = pd.to_numeric(named[name].astype(object), errors="coerce").astype(float)
    degrees[(np.abs(degrees) > [90, 360]).any(axis=1) | (degrees == 0).all(axis=1)] = np.nan
    return degrees


def _test(centred: Floats, site: Codes, km: Floats, permutations: int, seed: int) -> float:
    """Shuffle the sites. Those of unequal size weigh unequally, so r's denominator varies too."""
    sums, sizes = block_sums(centred, site, len(km)), np.bincount(site).astype(float)
    compact = (sums + sums.T).astype(np.float32), km.astype(np.float32)

    def agreement(orders: NDArray[np.int32]) -> Floats:
        products = _products(*compact, orders)
        if sizes.min() == sizes.max():
            return products
        moved = sizes[np.argsort(orders, axis=1)]
        total, squares = ((moved @ power * moved).sum(axis=1) / 2 for power in (km, km * km))
        return np.asarray(products / np.sqrt(squares - total**2 / len(centred)))

    return permutation_p(agreement, np.arange(len(km)), permutations, seed)


@fast_kernel
def _products(
    genetic: NDArray[np.float32], km: NDArray[np.float32], orders: NDArray[np.int32]
) -> Floats:
    """For each order of the sites, the sum over pairs of genetic x geographic distance."""
    totals = np.zeros(len(orders))
    for one in range(1, len(km)):
        own = genetic[one].astype(np.float64)
        for turn in range(len(orders)):
            order, row, total = orders[turn], km[orders[turn, one]], 0.0
            for other in range(one):
                total += own[other] * row[np.uint32(order[other])]
            totals[turn] += total
    return totals
