import re
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import popviz as pv
from popviz.stats.cluster.faithfulness import read_trees


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=30))
def test_equals_the_definitions(pairs):
    found, known = np.array(pairs).T
    result = pv.compare(found, known)
    matched = max((np.array(pairing)[found] == known).mean() for pairing in permutations(range(4)))
    commonest = sum(np.bincount(known[found == group]).max() for group in set(found))
    assert result.misclassification == pytest.approx(1 - matched)
    assert result.purity == pytest.approx(commonest / len(found))
    assert result.adjusted_rand == pytest.approx(adjusted_rand_score(known, found))


def test_series_are_matched_by_id_and_blanks_left_out():
    found = pd.Series([1, 1, 2, 2], list("abcd"))
    result = pv.compare(found, pd.Series(["y", None, "x", "x"], list("dcba")))
    assert result.n_samples == 3
    assert result.confusion.to_dict() == {"x": {1: 2, 2: 0}, "y": {1: 0, 2: 1}}


@pytest.mark.parametrize(
    ("upgma", "ward", "ac", "says", "unique"),
    [
        (0.9, 0.85, 0.8, "Both trees follow the distances closely", False),
        (0.83, 0.55, 0.5, "UPGMA is the more faithful", True),
        (0.82, 0.74, 0.58, "fairly well", True),
        (0.73, 0.68, 0.41, "only rough", False),
        (np.nan, np.nan, np.nan, "equally far apart", False),
    ],
)
def test_the_reading_of_the_trees_follows_the_paper(upgma, ward, ac, says, unique):
    text = read_trees(
        SimpleNamespace(cpcc=upgma, agglomerative_coefficient=ac), SimpleNamespace(cpcc=ward)
    )
    assert says in text
    assert ("unique" in text) == unique
    assert not re.search(r"\b(use|structure|reliable|purer|no groups)\b", text, re.IGNORECASE)
