"""Countries, however they are written, as ISO codes, names and regions."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

import pandas as pd

_LANGUAGES = ("en", "es", "fr", "pt", "de", "it", "nl")

# Withdrawn codes and names that genebank records still carry.
_RENAMED = {"BUR": "MMR", "DDR": "DEU", "HVO": "BFA", "ROM": "ROU", "TMP": "TLS", "ZAR": "COD"}
_DISSOLVED = {
    "CSK": ("Czechoslovakia", "Eastern Europe"),
    "SCG": ("Serbia and Montenegro", "Southern Europe"),
    "SUN": ("Soviet Union", "Eastern Europe"),
    "YUG": ("Yugoslavia", "Southern Europe"),
}
_FORMER_NAMES = {"USSR": "SUN", "Former Soviet Union": "SUN", "Zaire": "COD", "UK": "GBR"}


def countries(values: Iterable[object]) -> pd.DataFrame:
    """The `iso3` code, `name` and UN M49 `region` of each country; blank if not recognised.

    Takes ISO 3166 codes of two or three letters, and names in the main western European
    languages. A Series keeps its index.

    >>> countries(["NA", "mex", "Ivory Coast", "Brasil"])["iso3"].tolist()
    ['NAM', 'MEX', 'CIV', 'BRA']
    """
    given = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=object)
    rows, distinct = pd.factorize(given)
    keys = [_plain(str(value)) for value in distinct]
    codes = [_spellings().get(key) or _translations().get(key) for key in keys]
    found = [(code, *_known()[code]) if code else (None,) * 3 for code in codes]
    table = pd.DataFrame(found, columns=["iso3", "name", "region"], dtype="str")
    return table.reindex(rows).set_axis(given.index)


@cache
def _records() -> dict[str, Any]:
    from countryinfo import all_countries

    # Where two records share a code (Wales, the United Kingdom), the one with a region stands.
    records = sorted((one.info() for one in all_countries()), key=lambda one: bool(_region(one)))
    return {iso3: one for one in records if (iso3 := (one.get("ISO") or {}).get("alpha3"))}


@cache
def _known() -> dict[str, tuple[str, str | None]]:
    return {code: (one["name"], _region(one)) for code, one in _records().items()} | _DISSOLVED


def _region(record: Any) -> str | None:
    region = record.get("intermediateregion") or record.get("subregion")
    return region.replace("-Eastern", "-eastern") if region else None


@cache
def _spellings() -> dict[str, str]:
    records = _records().items()
    others = [(name, code) for code, one in records for name in one.get("altSpellings") or ()]
    certain = [(one["ISO"]["alpha2"], code) for code, one in records]
    certain += [(name, code) for code, (full, _) in _known().items() for name in (code, full)]
    return _unambiguous(others) | _unambiguous([*certain, *(_RENAMED | _FORMER_NAMES).items()])


@cache
def _translations() -> dict[str, str]:
    from babel import Locale

    codes = {one["ISO"]["alpha2"]: code for code, one in _records().items()}
    names = (pair for language in _LANGUAGES for pair in Locale(language).territories.items())
    return _unambiguous((name, codes[two]) for two, name in names if two in codes)


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings = defaultdict(set)
    for name, code in pairs:
        meanings[_plain(name)].add(code)
    return {name: codes.pop() for name, codes in meanings.items() if name and len(codes) == 1}


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.replace("&", "and")).casefold()
    return "" if letters == "n/a" else re.sub(r"[\W_]", "", letters)
