"""Where the samples of a passport were collected, and the outlines to draw them on."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.readers.passport.angles import degrees
from popviz.readers.passport.countries import countries, iso_countries, packaged, state_like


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
    [210.4, 178.0]
    """
    x, y = (
        pd.to_numeric(_column(passport, name), errors="coerce").to_numpy(float, na_value=np.nan)
        for name in ("longitude", "latitude")
    )
    exact = (np.abs(y) <= 90) & (x >= -180) & (x <= 360) & ((x != 0) | (y != 0))
    given = _column(passport, "country")
    found = countries(given.mask(state_like(given, headed_country=True)))
    middles = pd.DataFrame(_middles(), index=["x", "y"]).T.reindex(found["iso3"])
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
def _shapes() -> tuple[list[NDArray[np.float64]], list[Any]]:
    """Natural Earth's countries at 1:110 million, from TopoJSON: lines, and shapes made of them."""
    world = json.loads(packaged("bqplot", "map_data/WorldMap.json").read_bytes())
    scale, shift = world["transform"]["scale"], world["transform"]["translate"]
    lines = [np.cumsum(steps, axis=0) * scale + shift for steps in world["arcs"]]
    return lines, world["objects"]["subunits"]["geometries"]


@cache
def _middles() -> dict[str, tuple[float, float]]:
    """The centroid of each country's largest part or, if it has no outline, its chief town."""
    zones = packaged("tzdata", "zoneinfo/zone.tab").read_text("utf-8")
    found = re.findall(r"^(\w\w)\t([+-]\d\d)(\d\d)\d*([+-]\d{3})(\d\d)", zones, re.MULTILINE)
    towns = {
        code: (degrees(f"{x} {x_minutes}"), degrees(f"{y} {y_minutes}"))
        for code, y, y_minutes, x, x_minutes in reversed(found)
    }
    lines, shapes = _shapes()
    centroids = {}
    for shape in shapes:
        parts = shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]
        rings = ([lines[i] if i >= 0 else lines[~i][::-1] for i in part[0]] for part in parts)
        centroids[shape["id"]] = max(_area_and_centroid(np.vstack(ring)) for ring in rings)[1]
    return {
        one.alpha_3: middle
        for one in iso_countries()
        if (middle := centroids.get(int(one.numeric)) or towns.get(one.alpha_2))
    }


def _area_and_centroid(ring: NDArray[np.float64]) -> tuple[float, tuple[float, float]]:
    x, y = np.unwrap(ring[:, 0], period=360), ring[:, 1]
    cross = x[:-1] * y[1:] - x[1:] * y[:-1]
    if not (twice_area := cross.sum()) or abs(x[0] - x[-1]) > 180:  # a line, or round the pole
        return 0, (x[0], y[0])
    east, north = (float((v[:-1] + v[1:]) @ cross / (3 * twice_area)) for v in (x, y))
    return abs(twice_area) / 2, (round((east + 180) % 360 - 180, 1), round(north, 1))


@cache
def outlines() -> NDArray[np.float32]:
    """Coasts and borders as (longitude, latitude) points, with a row of NaN after each line."""
    points = np.vstack([part for line in _shapes()[0] for part in (line, [np.nan, np.nan])])
    jumps = np.flatnonzero(np.abs(np.diff(points[:, 0])) > 180) + 1  # across the date line
    return np.insert(points, jumps, np.nan, axis=0).astype(np.float32)
