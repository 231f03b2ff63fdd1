"""Passport columns as people have them."""

import numpy as np
import pandas as pd
import pytest

from popviz.style.palette import BLANK, PASSPORT, RAMP
from popviz.style.scales import as_text, default_column, passport_scale


def test_rare_values_share_a_class_and_common_ones_keep_theirs():
    scale = passport_scale(pd.Series([f"village {i}" for i in range(300)] + ["Zomba"] * 5 + [" "]))
    assert len(scale.names) == len(PASSPORT) + 1 == len(set(scale.colours))
    assert scale.names[-3:] == ["Zomba", "Others", "Not given"]
    assert len(scale.sections) == 302 and np.bincount(scale.section).max() == 5
    assert np.bincount(scale.classes)[-3:].tolist() == [5, 282, 1]


def test_numbers_get_a_ramp_and_bands():
    scale = passport_scale(pd.Series([*range(100), None, np.inf]))
    colours = [scale.shades[shade] for shade in scale.shade]
    assert scale.limits == (0, 99)
    assert (colours[0], *colours[-3:]) == (RAMP[0], RAMP[-1], BLANK, BLANK)
    assert len(set(colours)) > 50
    assert scale.names == ["0 to 18", "19 to 38", "39 to 58", "59 to 78", "79 to 99", "Not given"]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([None, None], ["Not given"]),
        ([np.nan, np.nan], ["Not given"]),
        ([7, 7], ["7"]),
        (pd.array([300, None], "Int64"), ["300", "Not given"]),
        ([True, False], ["False", "True"]),
        (pd.Categorical(["b", None]), ["b", "Not given"]),
        (pd.to_datetime(["2001-02-03", None]), ["2001-02-03", "Not given"]),
    ],
)
def test_any_kind_of_column(values, names):
    assert passport_scale(pd.Series(values)).names == names


def test_numbers_print_as_typed():
    assert as_text(pd.Series([182.0, 0.1 + 0.2, None])).tolist() == ["182", "0.3", ""]


def test_default_column_prefers_a_region_then_few_values():
    passport = pd.DataFrame({"name": map(str, range(40)), "crop": "maize", "kind": ["a", "b"] * 20})
    assert default_column(passport) == "kind"
    assert default_column(passport.assign(Region=["N", "S"] * 20)) == "Region"
    assert default_column(passport[["crop"]]) is None


def test_whole_number_codes_are_categories():
    scale = passport_scale(pd.Series([300, 100, 20, 300]))
    assert (scale.names, scale.colours) == (["20", "100", "300"], list(PASSPORT[:3]))


def test_a_part_keeps_its_colours():
    whole = passport_scale(pd.Series(["a", "b", "c", "c"]))
    part = whole.of(np.array([3, 1]))
    assert (part.names, part.colours) == (["b", "c"], whole.colours[1:])
    assert [part.shades[shade] for shade in part.shade] == [PASSPORT[2], PASSPORT[1]]
