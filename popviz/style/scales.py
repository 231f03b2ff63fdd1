"""Turn a passport column into colours and a few classes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.style.palette import BLANK, NEUTRAL, PASSPORT, RAMP

_SHADES = 64
_MOST_NUMBER_CLASSES = 12
_NUMBER_BANDS = 5


@dataclass(frozen=True)
class Scale:
    """How one passport column is shown.

    Samples fall into classes, the rows of a legend, and into the sections of a bar chart. The two
    differ where colours run out: rare values then share a class, but each keeps its section.
    A sample's own colour is `shades[shade]`: its class's for text, a step of the ramp for numbers.
    """

    names: list[str]
    colours: list[str]
    """One name and one colour for each class."""
    classes: NDArray[np.intp]
    """The class of each sample."""
    shades: list[str]
    shade: NDArray[np.intp]
    sections: list[str]
    section: NDArray[np.intp]
    limits: tuple[float, float] | None = None
    """The ends of the ramp; None unless the column holds measurements."""

    def of(self, samples: NDArray[np.intp]) -> "Scale":
        """The scale for the samples at some positions, each in the colour that it has here."""
        used, classes = np.unique(self.classes[samples], return_inverse=True)
        left, section = np.unique(self.section[samples], return_inverse=True)
        return replace(
            self,
            names=[self.names[i] for i in used],
            colours=[self.colours[i] for i in used],
            classes=classes,
            shade=self.shade[samples],
            sections=[self.sections[i] for i in left],
            section=section,
        )


def passport_scale(column: pd.Series) -> Scale:
    """The scale for a column. Rare values share one class when colours run out; blanks get one.

    Whole numbers are codes, not measurements, if there is a colour for each.

    >>> scale = passport_scale(pd.Series(["Peru", None, "Chile", "Peru"]))
    >>> scale.names, scale.classes.tolist()
    (['Chile', 'Peru', 'Not given'], [1, 2, 0, 1])
    """
    if holds_numbers(column):
        values = column.to_numpy(float, na_value=np.nan)
        distinct = np.unique(values[np.isfinite(values)])
        if len(distinct) > len(PASSPORT) or (distinct % 1).any():
            return _number_scale(values)
    return _text_scale(column)


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is measured, not named."""
    return pd.api.types.is_any_real_numeric_dtype(column)


def as_text(column: pd.Series) -> pd.Series:
    """A column as it is printed, with "" for blanks."""
    if pd.api.types.is_float_dtype(column):
        column = column.map("{:.10g}".format, na_action="ignore")
    return column.astype("str").fillna("").str.strip()


def default_column(passport: pd.DataFrame) -> str | None:
    """The column to colour by until the user picks one: a region, or else one with few values."""
    counts = passport.nunique()
    varied = [str(name) for name in passport.columns if counts[name] > 1]
    few = [name for name in varied if counts[name] <= len(PASSPORT)]
    named = [name for name in few if not holds_numbers(passport[name])]
    regions = [name for name in named if name.lower() == "region"]
    return next(iter(regions + named + few + varied), None)


def ramp(shares: NDArray[np.float64]) -> list[str]:
    """Colours along `RAMP` for numbers from 0 to 1."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP])
    places = np.linspace(0, 1, len(stops))
    channels = np.column_stack([np.interp(shares, places, channel) for channel in stops.T])
    return ["#" + rgb.tobytes().hex() for rgb in channels.round().astype(np.uint8)]


def _text_scale(column: pd.Series) -> Scale:
    text = as_text(column)
    counts = text[text != ""].value_counts()
    kept = counts.index if len(counts) <= len(PASSPORT) else counts.index[: len(PASSPORT) - 1]
    sections = sorted(counts.index, key=float if holds_numbers(column) else str.casefold)
    names = [name for name in sections if name in kept]
    section = pd.Index([*sections, ""], dtype="str").get_indexer(pd.Index(text))
    sections += ["Not given"] * bool((text == "").any())
    colours = list(PASSPORT[: len(names)])
    classes = pd.Index(names, dtype="str").get_indexer(pd.Index(text))
    for name, colour, members in (
        ("Others", NEUTRAL, (classes < 0) & (text != "").to_numpy()),
        ("Not given", BLANK, (text == "").to_numpy()),
    ):
        if members.any():
            classes[members] = len(names)
            names.append(name)
            colours.append(colour)
    return Scale(names, colours, classes, colours, classes, sections, section)


def _number_scale(values: NDArray[np.float64]) -> Scale:
    given = np.isfinite(values)
    numbers = values[given]
    low, high = numbers.min(), numbers.max()
    shares = (numbers - low) / ((high - low) or 1)
    starts = np.unique(numbers)
    if len(starts) > _MOST_NUMBER_CLASSES:
        steps = np.arange(_NUMBER_BANDS) / _NUMBER_BANDS
        starts = np.unique(np.quantile(numbers, steps, method="lower"))
    bands = np.searchsorted(starts, numbers, side="right") - 1
    ends = pd.Series(numbers).groupby(bands).max()
    names = [f"{a:g}" if a == b else f"{a:g} to {b:g}" for a, b in zip(starts, ends, strict=True)]
    colours = ramp(np.bincount(bands, shares) / np.bincount(bands))

    classes, shade = np.full(len(values), len(names)), np.full(len(values), _SHADES)
    classes[given], shade[given] = bands, np.round(shares * (_SHADES - 1))
    if not given.all():
        names.append("Not given")
        colours.append(BLANK)
    shades = [*ramp(np.linspace(0, 1, _SHADES)), BLANK]
    return Scale(names, colours, classes, shades, shade, names, classes, (float(low), float(high)))
