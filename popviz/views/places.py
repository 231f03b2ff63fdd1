"""Where the samples of a passport were collected, and the outlines to draw them on."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.readers.passport.countries import countries


@dataclass(frozen=True)
class Places:
    """A spot for each sample, in degrees; NaN where the passport gives none."""

    longitude: NDArray[np.float64]
    """Runs on past 180 where that keeps a collection from the Pacific in one piece."""
    latitude: NDArray[np.float64]
    exact: NDArray[np.bool_]
    """Whether the spot is the sample's own, and not the middle of its country."""
    country: pd.Series


def places(passport: pd.DataFrame) -> Places:
    """Each sample's coordinates, or else the middle of its country.

    It reads the columns `latitude`, `longitude` and `country`, which `popviz.read` derives from the
    usual descriptors. 0, 0 is in the sea, and in genebank records stands for "not known".

    >>> passport = pd.DataFrame({"Latitude": [-17.5, None], "Longitude": [-149.6, None]})
    >>> places(passport.assign(country=[None, "Fiji"])).longitude.tolist()
    [210.4, 175.0]
    """
    x, y = (
        pd.to_numeric(_column(passport, name), errors="coerce").to_numpy(float, na_value=np.nan)
        for name in ("longitude", "latitude")
    )
    exact = (np.abs(y) <= 90) & (x >= -180) & (x <= 360) & ((x != 0) | (y != 0))
    found = countries(_column(passport, "country"))
    middles = pd.DataFrame(_middles(), index=["y", "x"]).T.reindex(found["iso3"])
    x, y = np.where(exact, x, middles["x"]), np.where(exact, y, middles["y"])
    return Places(_in_one_piece(x), y, exact, found["name"])


def _column(passport: pd.DataFrame, name: str) -> pd.Series:
    given = [name] if name in passport else [one for one in passport if str(one).lower() == name]
    return passport[given[0]] if given else pd.Series(None, passport.index, dtype=object)


def _in_one_piece(longitude: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cut the globe at the widest stretch with no sample."""
    longitude = np.where(longitude > 180, longitude - 360, longitude)
    spots = np.unique(longitude[np.isfinite(longitude)])
    if len(spots) < 2:
        return longitude
    west = spots[np.diff(spots, prepend=spots[-1] - 360).argmax()]
    return np.where(longitude < west, longitude + 360, longitude)


@cache
def _records() -> list[Any]:
    from countryinfo import all_countries

    return [country.info() for country in all_countries()]


@cache
def _middles() -> dict[str, list[float]]:
    placed = [one for one in _records() if one.get("latlng") and one.get("ISO")]
    largest_last = sorted(placed, key=lambda one: one.get("area") or 0)
    return {one["ISO"]["alpha3"]: one["latlng"] for one in largest_last if one["ISO"].get("alpha3")}


@cache
def outlines() -> NDArray[np.float32]:
    """Coasts and borders as (longitude, latitude) points, with a row of NaN after each line."""
    points = []
    for record in _records():
        for feature in (record.get("geoJSON") or {}).get("features", ()):
            shape = feature["geometry"]
            several = shape["type"] == "MultiPolygon"
            for polygon in shape["coordinates"] if several else [shape["coordinates"]]:
                points += [*polygon[0], [np.nan, np.nan]]
    return np.array(points, np.float32)
