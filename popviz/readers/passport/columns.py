"""Give passport columns their types."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from popviz.readers.cells import NO_VALUE, number
from popviz.readers.layout.names import CODES, COUNTERS, key, tokens
from popviz.readers.passport.descriptors import meaning
from popviz.readers.source import Source

_GROUPED = re.compile(r"-?[1-9]\d{0,2}([ ,.])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")


def typed(source: Source, heading: str, words: Sequence[str]) -> pd.Series:
    """A column of text as numbers if it holds amounts; ids and codes stay text."""
    parts, holds, distinct = tokens(heading), meaning(heading), set(words)
    absent = {word for word in distinct if word.lower() in NO_VALUE}
    is_place = holds in ("country", "origin") or bool(
        {"country", "region", "continent"} & set(parts)
    )
    if is_place and all(len(word) == 2 and word.isupper() for word in distinct - absent):
        absent.discard("NA")  # Namibia, or North America.
    text = pd.Series([None if word in absent else word for word in words], dtype="str")
    values = {word: _amount(word) for word in distinct - absent}
    is_amount = holds in ("altitude", "latitude", "longitude")
    is_code = key(heading) in CODES or (parts and parts[-1] in CODES | COUNTERS - {"n"})
    is_code = is_code or any(re.fullmatch(r"0\d+|\d+[eE]\d+|\d{13,}", word) for word in values)
    if not values or None in values.values() or (is_code and not is_amount):
        return text
    marked = [word for word in values if not word.lstrip("+-").isdigit()]
    if marked and all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", word) for word in marked):
        if holds == "altitude" and all(len(word) == 5 for word in marked):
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


def _amount(word: str) -> float | None:
    """A number, whose thousands may be marked if that leaves no doubt: 1,234.5 or 1 234."""
    found = _GROUPED.fullmatch(word)
    if found and (found[1] == " " or found[2] or word.count(found[1]) > 1):
        return number(word.replace(found[1], ""))
    return number(word)
