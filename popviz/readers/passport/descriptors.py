"""Give passport columns their types, and derive place and status from the usual descriptors."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from popviz.errors import name_some
from popviz.readers.cells import NO_VALUE, number
from popviz.readers.layout.names import CODES, COUNTERS, key, tokens
from popviz.readers.passport.countries import countries
from popviz.readers.source import Source

_COUNTRY = (
    *("origcty", "countryoforigin", "origincountry", "country", "countrycode", "countryname"),
    *("iso3", "iso2", "pais", "pays", "land", "origin", "origen", "origine"),
)
_PLACE = {
    "latitude": ("declatitude", "decimallatitude", "latitude", "lat", "latitud"),
    "longitude": (
        "declongitude",
        "decimallongitude",
        "longitude",
        "lon",
        "long",
        "lng",
        "longitud",
    ),
}
_ALTITUDE = ("elevation", "altitude", "altitud", "elev", "alt")
_UNITS = {"dd", "deg", "degrees", "decimal", "dms", "m", "masl"}
_STATUS = {
    "1": "wild",
    "2": "weedy",
    "3": "landrace",
    "4": "breeding or research material",
    "5": "improved cultivar",
    "6": "GMO",
    "9": "other",
}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([ ,.])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")
_MCPD_ANGLE = re.compile(r"(\d{2,3})(\d\d|--)(\d\d|--)([NSEW])")
_ANGLE = re.compile(
    r"([NSEW-]?)\s*([\d.]+)(?:[°ºd:\s]\s*(?:([\d.]+)(?:['\u2032\u2019m:\s]\s*([\d.]+)?)?)?)?"
    r"[\s\"'\u2033\u201d]*([NSEW]?)"
)


def typed(source: Source, heading: str, words: Sequence[str]) -> pd.Series:
    """A column of text as numbers if it holds amounts; ids and codes stay text."""
    parts, distinct = tokens(heading), set(words)
    absent = {word for word in distinct if word.lower() in NO_VALUE}
    is_place = key(heading) in _COUNTRY or bool({"country", "region", "continent"} & set(parts))
    if is_place and all(len(word) == 2 and word.isupper() for word in distinct - absent):
        absent.discard("NA")  # Namibia, or North America.
    text = pd.Series([None if word in absent else word for word in words], dtype="str")
    values = {word: _amount(word) for word in distinct - absent}
    is_amount = _name(heading) in (*_ALTITUDE, *_PLACE["latitude"], *_PLACE["longitude"])
    is_code = key(heading) in CODES or (parts and parts[-1] in CODES | COUNTERS - {"n"})
    is_code = is_code or any(re.fullmatch(r"0\d+|\d+[eE]\d+|\d{13,}", word) for word in values)
    if not values or None in values.values() or (is_code and not is_amount):
        return text
    marked = [word for word in values if not word.lstrip("+-").isdigit()]
    if marked and all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", word) for word in marked):
        if _name(heading) in _ALTITUDE and all(len(word) == 5 for word in marked):
            values |= {word: float(re.sub("[.,]", "", word)) for word in marked}
        elif not is_amount and "," in marked[0]:
            source.decide(
                f"column {heading}",
                f"kept as text: the comma of {marked[0]} could mark decimals or thousands",
            )
            return text
    numbers = text.map(values).astype(float)
    whole = numbers.notna().all() and (numbers % 1 == 0).all()
    return numbers.astype(np.int64) if whole else numbers


def derive(source: Source, table: pd.DataFrame) -> pd.DataFrame:
    """Add `country`, `region`, `latitude`, `longitude` and `status` where others give them."""
    table = table.copy(deep=False)
    columns = {_name(heading): heading for heading in reversed(table.columns)}
    for heading in (columns[name] for name in _COUNTRY if name in columns):
        found, given = countries(table[heading]), table[heading].notna()
        if 2 * found["iso3"].count() <= given.sum():
            continue
        region = "world_region" if "region" in columns else "region"
        made = {"country": found["name"].fillna(table[heading]), region: found["region"]}
        made = {name: column for name, column in made.items() if name not in table}
        table = table.assign(**made)
        if made:
            source.decide(" and ".join(made), f"from {heading}")
        if len(unknown := table[heading][given & found["iso3"].isna()].unique()):
            source.decide("countries not recognised", name_some(list(unknown)))
        break
    for name, limit in (("latitude", 90), ("longitude", 180)):
        if headings := [columns[spelling] for spelling in _PLACE[name] if spelling in columns]:
            _add_degrees(source, table, name, headings, limit)
    if "sampstat" in columns and "status" not in columns:
        codes = table[columns["sampstat"]].astype("str").str.extract(r"^(\d)\d\d\b")[0]
        if codes.notna().any():
            table["status"] = codes.map(_STATUS).astype("str")
    return table


def degrees(value: object) -> float:
    """Decimal degrees from a number, MCPD's DDMMSSH or degrees, minutes and seconds; else NaN.

    >>> [degrees(text) for text in ("-12,5", "1030--S", "0753000W", "12°30'N")]
    [-12.5, -10.5, -75.5, 12.5]
    """
    text = str(value).strip().replace(",", ".")
    if (plain := number(text)) is not None:
        return plain
    if found := _MCPD_ANGLE.fullmatch(text.upper()):
        *parts, side = found.groups()
    elif found := _ANGLE.fullmatch(text):
        parts, side = list(found.groups()[1:4]), found[1] + found[5]
    else:
        return np.nan
    whole, minutes, seconds = (number(part or "") or 0 for part in parts)
    angle = whole + minutes / 60 + seconds / 3600 if max(minutes, seconds) <= 60 else np.nan
    return -angle if set(side) & set("SW-") else angle


def _amount(word: str) -> float | None:
    """A number, whose thousands may be marked if that leaves no doubt: 1,234.5 or 1 234."""
    found = _GROUPED.fullmatch(word)
    if found and (found[1] == " " or found[2] or word.count(found[1]) > 1):
        return number(word.replace(found[1], ""))
    return number(word)


def _name(heading: str) -> str:
    return "".join(word for word in tokens(heading) if word not in _UNITS)


def _add_degrees(
    source: Source, table: pd.DataFrame, name: str, headings: list[str], limit: int
) -> None:
    angles = pd.Series(np.nan, table.index)
    for heading in headings:
        found = table[heading].map(degrees, na_action="ignore").astype(float)
        angles = angles.fillna(found.where(found.abs() <= limit))
    if len(lost := table.index[table[headings].notna().any(axis=1) & angles.isna()]):
        source.decide(f"{name} that is not degrees", f"{len(lost):,} left blank: {name_some(lost)}")
        if name in table:
            table[f"{name} as given"] = table[name]
    if angles.notna().any() or name in table:
        table[name] = angles
        if headings != [name]:
            source.decide(name, f"from {name_some(headings)}")
