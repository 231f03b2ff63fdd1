"""Countries, however they are written, as ISO codes, names and regions."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from unicodedata import combining, normalize

import pandas as pd

from popviz.readers.passport.regions import REGIONS

_LANGUAGES = ("en", "es", "fr", "pt", "de", "it", "nl")
_SMALL_WORDS = {"the", "of", "and", "former", "formerly", "ex"}
_ABBREVIATIONS = {"rep": "republic", "dem": "democratic", "fed": "federation", "st": "saint"}

# States that genebank records still name, and that have no one successor.
_DISSOLVED = {
    "ANT": ("Netherlands Antilles", "Caribbean"),
    "CSK": ("Czechoslovakia", "Eastern Europe"),
    "SCG": ("Serbia and Montenegro", "Southern Europe"),
    "SUN": ("Soviet Union", "Eastern Europe"),
    "YUG": ("Yugoslavia", "Southern Europe"),
}
# Where ISO's name, cut at its comma, would be unusual or another country's.
_SHORT_NAMES = {
    "COD": "DR Congo",
    "RUS": "Russia",
    "VGB": "British Virgin Islands",
    "VIR": "United States Virgin Islands",
}
# Usual in passports, but in no standard.
_ALSO_CALLED = {
    "ARE": "UAE",
    "BLR": "Byelorussia|Belorussia",
    "CIV": "Ivory Coast",
    "COD": "DRC|Democratic Republic of Congo",
    "COG": "Congo Republic",
    "CPV": "Cape Verde",
    "DEU": "West Germany|East Germany",
    "GBR": "UK|Great Britain|Britain|England|Scotland|Wales|Northern Ireland",
    "IRL": "Republic of Ireland",
    "LKA": "Ceylon",
    "MKD": "Macedonia|FYROM|Republic of Macedonia|Yugoslav Republic of Macedonia",
    "NLD": "Holland",
    "PSE": "West Bank",
    "ROU": "ROM|Rumania|Roumania",
    "SWZ": "Swaziland",
    "TUR": "Turkey|Republic of Turkey",
    "VNM": "Socialist Republic of Vietnam",
    "ZAF": "RSA",
    "ZWE": "Rhodesia",
}
# Countries whose states or provinces are commonly written as two letters, with no country.
_WITH_STATE_CODES = ("US", "CA", "BR", "IN", "AU", "IT", "CH", "DE")


def countries(values: Iterable[object]) -> pd.DataFrame:
    """The `iso3` code, `name` and UN M49 `region` of each country; blank if not recognised.

    Takes ISO 3166 codes of two or three letters, withdrawn codes of three, names in the main
    western European languages, and places such as "Cusco, Peru". A Series keeps its index.

    >>> countries(["NA", "mex", "Ivory Coast", "Brasil", "Georgia, USA"])["iso3"].tolist()
    ['NAM', 'MEX', 'CIV', 'BRA', 'USA']
    """
    given = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=object)
    rows, distinct = pd.factorize(given)
    codes = [_code(str(value)) or _code_of_place(str(value)) for value in distinct]
    found = [(code, *_known()[code]) if code else (None,) * 3 for code in codes]
    table = pd.DataFrame(found, columns=["iso3", "name", "region"], dtype="str")
    return table.reindex(rows).set_axis(given.index)


def state_like(values: pd.Series, *, headed_country: bool) -> pd.Series:
    """Which values, to judge by the others, may be states of one country: IL among IA and MN.

    Codes are states if they fit one country's states better than they fit countries; unless the
    heading says country, also if they fit as well. Georgia is a state where Iowa is there too.
    """
    texts = {str(value) for value in values.dropna().unique()}
    codes = {text for text in texts if len(text) == 2 and text.upper() != "UK"}
    names = {text for text in texts if len(text) > 3}
    unknown = {text for text in codes | names if not _code(text)}
    doubtful: set[str] = set()
    for country in _WITH_STATE_CODES if unknown or (codes and not headed_country) else ():
        states = {text for text in codes | names if _key(text) in _states(country)}
        if len(states & codes) + (not headed_country) > len(codes - unknown):
            doubtful |= states & codes
        if states & names & unknown and not headed_country:
            doubtful |= states & names
    return values.isin(doubtful)


def iso_countries() -> list[Any]:
    """Today's countries, each with its `alpha_2`, `alpha_3` and `numeric` code."""
    import pycountry

    return list(pycountry.countries)


def packaged(package: str, file: str) -> Path:
    """A data file of an installed package, which need not be imported for it."""
    return Path(str(distribution(package).locate_file(f"{package}/{file}")))


def _code(text: str) -> str | None:
    """In any order of words, as "Korea, South" is."""
    keys = (_key(text), _key(text, any_order=True))
    tables = map(_spellings, (False, True))
    return next((table[key] for table in tables for key in keys if key in table), None)


def _code_of_place(text: str) -> str | None:
    """The one country among the parts of "Cusco, Peru" or "Peru: Cusco"."""
    parts = [
        part.strip() for part in re.split(r"[,;:()]| - |[_-](?=[A-Z]{2}$)", text) if part.strip()
    ]
    if len(parts) < 2:
        return None
    # A code after a town is more often that of a state: "Urbana, IL".
    codes = {p: _code(p) for p in parts if len(_key(p)) > 3 or _key(p) in ("us", "usa", "uk")}
    found = {part: code for part, code in codes.items() if code}
    if len(set(found.values())) > 1:
        two = {one.alpha_3: one.alpha_2 for one in iso_countries()}
        states = {code: _states(two.get(code, "")) for code in found.values()}
        found = {
            part: code
            for part, code in found.items()
            if not any(_key(part) in states[other] for other in states if other != code)
        }
    return next(iter(found.values())) if len(set(found.values())) == 1 else None


@cache
def _states(country: str) -> set[str]:
    import pycountry

    parts: Any = pycountry.subdivisions.get(country_code=country) or ()
    return {_key(text) for part in parts for text in (part.name, part.code.partition("-")[2])}


@cache
def _known() -> dict[str, tuple[str, str]]:
    """The short name and the region, by code."""
    regions = {code: region for region, codes in REGIONS.items() for code in codes.split()}
    known = {}
    for one in iso_countries():
        name = re.split(r",| \((?!Keeling)", getattr(one, "common_name", one.name))[0]
        known[one.alpha_3] = _SHORT_NAMES.get(one.alpha_3, name), regions[one.alpha_2]
    return known | _DISSOLVED | {"XKX": ("Kosovo", "Southern Europe")}


@cache
def _spellings(foreign: bool) -> dict[str, str]:
    """Codes and English names or else, as they are slow to load, names in other languages."""
    import pycountry
    from babel import Locale

    three = {one.alpha_2: one.alpha_3 for one in iso_countries()}
    if foreign:
        names = (pair for language in _LANGUAGES for pair in Locale(language).territories.items())
        return _unambiguous((name, three[two]) for two, name in names if two in three)
    withdrawn: list[tuple[str, str]] = []
    old: Any
    for old in pycountry.historic_countries:
        # The last two letters of a withdrawn entry's four name its successor; AA is itself.
        successor = old.alpha_2 if old.alpha_4.endswith("AA") else old.alpha_4[2:]
        if code := old.alpha_3 if old.alpha_3 in _DISSOLVED else three.get(successor):
            withdrawn += [(old.alpha_3, code), (old.name.partition(",")[0], code)]
    current = [(name, code) for code, (full, _) in _known().items() for name in (code, full)]
    current += [(name, code) for code, also in _ALSO_CALLED.items() for name in also.split("|")]
    for one in iso_countries():
        fields = ("alpha_2", "name", "official_name")
        current += [(name, one.alpha_3) for name in map(dict(one).get, fields) if name]
    return _unambiguous(withdrawn) | _unambiguous(current)


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings = defaultdict(set)
    for name, code in pairs:
        for key in (_key(name), _key(name, any_order=True)):
            meanings[key].add(code)
    return {key: codes.pop() for key, codes in meanings.items() if key and len(codes) == 1}


def _key(text: str, any_order: bool = False) -> str:
    """A name without case, accents, punctuation or small words."""
    plain = "".join(letter for letter in normalize("NFKD", text) if not combining(letter))
    plain = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain).casefold()
    words = re.findall(r"[^\W_]+", re.sub("['\u2019]", "", plain))
    if re.fullmatch(r"\s*#?n[./]\s?[a-z]\.?\s*", plain):  # n/a and n.i. are not Namibia, Nicaragua
        return ""
    if len(words) > 1:
        words = [_ABBREVIATIONS.get(word, word) for word in words if word not in _SMALL_WORDS]
    return " ".join(sorted(words)) if any_order else "".join(words)
