"""Latitudes and longitudes as people write them."""

import re

import numpy as np

from popviz.readers.cells import number

_MCPD = re.compile(r"(\d{2,3})(\d\d|--)(\d\d|--)([NSEW])")
_NUMBER = r"(\d+(?:\.\d*)?)"
_MARK = r"[°º˚:'\"`\u00b4\u2032\u2033\u2019\u201d\s]"
_ANGLE = re.compile(
    rf"([NSEWO+-]?)\s*{_NUMBER}(?:{_MARK}+{_NUMBER})?(?:{_MARK}+{_NUMBER})?{_MARK}*([NSEWO]?)"
)
_LETTERED = re.compile(r"(\d)\s?D\s?([\d.]+)\s?M(?:\s?([\d.]+)\s?S)?")
# What parts a latitude from a longitude in one cell, the surest first.
_BETWEEN = (r"\s*[;/|]\s*", r",\s+", r"(?<=[NS])[\s,]+", r"[\s,]+(?=[EW])", r"\s+", ",")
_LONGEST = 80  # characters; no pair of angles is longer


def degrees(value: object, sides: str = "NSEWO") -> float:
    """Decimal degrees from a number, MCPD's DDMMSSH or degrees, minutes and seconds; else NaN.

    `sides` are the letters allowed for the hemisphere. O is west, as in oeste and ouest.

    >>> [degrees(text) for text in ("-12,5", "1030--S", "0753000W", "12°30'n")]
    [-12.5, -10.5, -75.5, 12.5]
    """
    text = str(value).strip().replace(",", ".").replace("\u2212", "-")
    if (plain := number(text)) is not None:
        return plain
    if len(text) > _LONGEST:
        return np.nan
    text = _LETTERED.sub(r"\1 \2 \3 ", text.upper())
    if found := _MCPD.fullmatch(text):
        *parts, side = found.groups()
    elif found := _ANGLE.fullmatch(text):
        parts, side = list(found.groups()[1:4]), found[1] + found[5]
    else:
        return np.nan
    whole, minutes, seconds = (float((part or "").strip("-") or 0) for part in parts)
    is_negative = bool(set(side) & set("SWO-"))
    contradicts = is_negative and bool(set(side) & set("NE"))
    if max(minutes, seconds) > 60 or contradicts or not set(side) <= set(f"{sides}+-"):
        return np.nan
    return (-1 if is_negative else 1) * (whole + minutes / 60 + seconds / 3600)


def two_angles(value: object) -> tuple[str, str]:
    """The halves of a pair of coordinates, or two question marks if it is no such pair.

    >>> two_angles("42.0, -93.6"), two_angles("12 30 S 70 12 W")
    (('42.0', '-93.6'), ('12 30 S', '70 12 W'))
    """
    text = str(value).strip("()[] ")[:_LONGEST]
    for between in _BETWEEN:
        if len(halves := re.split(between, text, flags=re.IGNORECASE)) == 2:
            return halves[0], halves[1]
    return "?", "?"
