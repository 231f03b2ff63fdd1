"""Derive place and status from the descriptors of MCPD, Genesys, GRIN and home-made tables."""

import re

import numpy as np
import pandas as pd

from popviz.errors import name_some
from popviz.readers.layout.names import key, tokens
from popviz.readers.passport.angles import degrees, two_angles
from popviz.readers.passport.countries import countries, state_like
from popviz.readers.source import Source

_WORDS = {
    "country": "country countries cty ctry origcty pais pays paese iso countrycode countryname "
    "countryoforigin origincountry herkunftsland",
    "origin": "origin origen origine origem orig provenance procedencia herkunft land",
    "latitude": "lat latitude latitud latitudine declatitude decimallatitude breitengrad",
    "longitude": "lon long lng longitude longitud longitudine declongitude decimallongitude "
    "langengrad",
    "pair": "coordinates coords coordenadas coordonnees latlon latlong gps",
    "altitude": "elevation altitude altitud elev alt",
    # Words that leave the meaning of a heading as it is.
    "": "of de d do di or code name alpha a 2 3 3166 geo geographic geographical collection "
    "collecting collected site accession dd deg degrees dec decimal dms m masl n e x y wgs 84",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
# Words that make a column look like a place, so that the report says when it was not used.
_LOOKS_LIKE = {
    "country": {*_WORDS["country"].split(), *_WORDS["origin"].split()} - {"iso", "land", "orig"},
    "coordinates": {
        *" ".join(_WORDS[name] for name in ("latitude", "longitude", "pair")).split(),
        *("coordinate", "utm", "utmx", "utmy", "easting", "northing"),
    }
    - {"long"},
}
_ADVICE = {
    "country": "If these are countries, write their names or ISO codes under the heading Country.",
    "coordinates": "For a map, give degrees under the headings Latitude and Longitude.",
}
_LIMITS = {"latitude": (90, "NS"), "longitude": (180, "EWO")}
_STATUS_HEADING = re.compile("sampstat|biologicalstatus.*|improvement(level|status)")
# By the first digit of MCPD's code, or the first word of its or GRIN's term.
_STATUS = {
    "wild": "1 wild",
    "weedy": "2 weedy",
    "landrace": "3 landrace traditional",
    "breeding or research material": "4 breeding genetic",
    "improved cultivar": "5 cultivar advanced improved",
    "GMO": "6 gmo",
    "other": "9 other",
}
# In a longitude, O is west in Romance languages and east in Germanic ones. Only in these regions
# and countries can it be west.
_REACH_WEST = "America|Caribbean|Polynesia|(?:Western|Northern) Africa|ESP|PRT|FRA|GBR|IRL|ISL"


def meaning(heading: str) -> str:
    """What a column holds by its heading: a key of `_WORDS`, or "" if it is none of them.

    >>> [meaning(one) for one in ("countryOfOrigin.code3", "geo.latitude", "Donor country")]
    ['country', 'latitude', '']
    """
    found = {_MEANINGS.get(word, "unknown") for word in tokens(heading)} - {""}
    if len(found) > 1:
        found -= {"origin", "pair"}
    if found == {"latitude", "longitude"}:
        return "pair"
    return found.pop() if len(found) == 1 and found != {"unknown"} else ""


def derive(source: Source, given: pd.DataFrame) -> pd.DataFrame:
    """Add `country`, `region`, `latitude`, `longitude` and `status` where others give them."""
    table = given.copy(deep=False)
    filled = [heading for heading in given.columns if given[heading].notna().any()]
    found = _add_country(source, table, filled)
    is_east = found["iso3"].notna() & ~(found["region"] + found["iso3"]).str.contains(_REACH_WEST)
    has_spots = [_add_degrees(source, table, filled, name, is_east) for name in _LIMITS]
    for topic, is_read in (("country", found["iso3"].count()), ("coordinates", all(has_spots))):
        alike = [heading for heading in filled if _LOOKS_LIKE[topic] & set(tokens(heading))]
        if alike and not is_read:
            examples = [f"{one} ({name_some(given[one].dropna().unique(), 3)})" for one in alike]
            source.decide(f"not understood as {topic}", f"{name_some(examples)}. {_ADVICE[topic]}")
    for heading in filled if "status" not in map(key, given.columns) else ():
        if _STATUS_HEADING.fullmatch(key(heading)):
            starts = given[heading].astype("str").str.lower().str.extract(r"^(\d(?=\d\d\b)|[a-z]+)")
            names = {start: name for name, words in _STATUS.items() for start in words.split()}
            if (status := starts[0].map(names).astype("str")).notna().any():
                table["status"] = status
                break
    return table


def _add_country(source: Source, table: pd.DataFrame, headings: list[str]) -> pd.DataFrame:
    """Use the first column that holds mostly countries, and return what `countries` says of it."""

    def rank(heading: str) -> tuple[bool, bool]:
        return meaning(heading) != "country", "orig" not in key(heading)

    for heading in sorted((h for h in headings if meaning(h) in ("country", "origin")), key=rank):
        column = table[heading]
        states = state_like(column, headed_country=meaning(heading) == "country")
        found = countries(column.mask(states))
        unknown = column[found["iso3"].isna()].dropna()
        # One word for "unknown" can fill most rows, and one stray row can bring many words.
        if 2 * len(unknown) >= column.count() and 2 * unknown.nunique() >= column.nunique():
            continue
        region = "world_region" if "region" in map(key, table.columns) else "region"
        made = {"country": found["name"].fillna(column.mask(states)), region: found["region"]}
        if added := [name for name in made if name not in table]:
            table[added] = pd.DataFrame(made)[added]
            source.decide(" and ".join(added), f"from {heading}")
        if len(unknown):
            source.decide("countries not recognised", name_some(unknown.unique()))
        return found
    return pd.DataFrame(None, table.index, ["iso3", "region"], dtype="str")


def _add_degrees(
    source: Source, table: pd.DataFrame, headings: list[str], name: str, is_east: pd.Series
) -> bool:
    """Add the latitude or longitude, from the first column that gives it for each sample."""
    limit, sides = _LIMITS[name]
    given = {heading: table[heading] for heading in headings if meaning(heading) == name}
    given = dict(sorted(given.items(), key=lambda pair: "dec" not in key(pair[0])))
    for heading in (one for one in headings if meaning(one) == "pair" and not given):
        given[heading] = _halves(heading, table[heading])[name]
    angles, is_given = pd.Series(np.nan, table.index), pd.Series(False, table.index)
    for column in given.values():
        found = column.map(lambda cell: degrees(cell, sides), na_action="ignore").astype(float)
        has_o = column.astype("str").str.contains(r"^[Oo]|[Oo]$")
        found = found.mask(has_o & is_east, -found)
        angles, is_given = (
            angles.fillna(found.where(found.abs() <= limit)),
            is_given | column.notna(),
        )
    if len(lost := table.index[is_given & angles.isna()]):
        source.decide(f"{name} that is not degrees", f"{len(lost):,} left blank: {name_some(lost)}")
        if name in table:
            table[f"{name} as given"] = table[name]
    if angles.notna().any() or name in table:
        table[name] = angles
        if given and list(given) != [name]:
            source.decide(name, f"from {name_some(given)}")
    return bool(angles.notna().any())


def _halves(heading: str, column: pd.Series) -> pd.DataFrame:
    """The latitude is first unless the heading says otherwise; if it cannot be, none is read."""
    order = list(_LIMITS)[:: -1 if re.search("l(on|ng).*lat|xy", key(heading)) else 1]
    pairs = column.dropna()
    halves = pd.DataFrame(map(two_angles, pairs), pairs.index, order).reindex(column.index)
    if any(abs(degrees(one)) > _LIMITS["latitude"][0] for one in halves["latitude"].dropna()):
        return halves.mask(halves.notna(), "?")
    return halves
