"""What the map, heat map, comparison, diversity, list and quality views hand to the page."""

import re

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.views.heatmap import block_means
from popviz.views.page import Page
from popviz.views.places import places

VIEWS = ["Map", "HeatMap", "Comparison", "Diversity", "Contradictions", "Duplicates", "Quality"]


@pytest.fixture(scope="module")
def planted():
    """Three clear groups, with clones and one wrong passport entry."""
    col = pv.simulate.ssr_panel(n_samples=90, n_groups=3, fst=0.4, clones=0.05, missing=0.02)
    passport = col.passport
    passport.iloc[0, 0] = "P2" if passport.iloc[0, 0] != "P2" else "P1"
    return pv.analyze(col.with_passport(passport), k=range(2, 5), methods=["ward", "kmeans"])


def test_places_prefer_coordinates_and_leave_out_the_impossible():
    passport = pd.DataFrame(
        {
            "latitude": [-12.0, 0, 95, None, None],
            "longitude": [-77.0, 0, 10, None, None],
            "country": ["Peru", "KEN", None, "Atlantis", "Hungary"],
        }
    )
    found = places(passport)
    np.testing.assert_allclose(found.latitude, [-12, 0.6, np.nan, np.nan, 47.2])
    assert found.exact.tolist() == [True, False, False, False, False]


@pytest.mark.parametrize("side", [23, 7])
def test_block_means_match_a_plain_average(side):
    rng = np.random.default_rng(0)
    distances = pv.distance(pv.Collection.from_dosages(rng.integers(0, 3, (23, 40))))
    order = rng.permutation(23)
    runs = [order[np.arange(23) * side // 23 == run] for run in range(side)]
    square = np.asarray(distances)
    expected = [
        np.mean([square[i, j] for i in runs[a] for j in runs[b] if i != j] or [0])
        for a, b in zip(*np.triu_indices(side), strict=True)
    ]
    np.testing.assert_allclose(block_means(distances, order, side), expected)


def test_the_lists_hold_what_was_planted(planted):
    wrong = pv.views.Contradictions(planted, method="ward", k=3, color_by="population").draw()
    assert wrong.data["samples"] == [[0]]
    sets = pv.views.Duplicates(planted).draw().data["samples"]
    square = np.asarray(planted.distances)
    assert sets and all(square[np.ix_(one, one)].max() == 0 for one in sets)


def test_diversity_keeps_names_as_text(planted):
    view = pv.views.Diversity(planted, method="ward", k=3)
    view.state.names = {2: "<b>x"}
    assert "<b>x" not in view.draw().html and view.draw().html.count("data-group") == 3


def test_quality_of_a_collection_runs_no_analysis(tmp_path):
    # Nothing could be clustered here: one sample has no call, and no locus varies.
    view = pv.views.Quality(pv.Collection.from_dosages([[0, 2], [-1, -1]], ids=["a", "b"]))
    assert view.draw().parts["worst"].draw().data["rows"][0] == ["b", "100.0%", ""]
    assert view.save(tmp_path / "quality.html").stat().st_size


@pytest.mark.parametrize("name", VIEWS)
def test_every_view_draws_without_passport_genotypes_or_groups(planted, name):
    bare = planted.collection.with_passport(pd.DataFrame(index=planted.collection.ids))
    ready = pv.Collection.from_distances(planted.distances)
    for collection, method in ((bare, "kmeans"), (ready, "ward")):
        analysis = pv.analyze(collection, k=[2], methods=method)
        for k in (1, 2):
            view = getattr(pv.views, name)(analysis, k=k)
            drawing = view.draw()
            assert (
                drawing.figures
                or drawing.data
                or drawing.parts
                or re.search("note|<td>", drawing.html)
            )
            assert Page(view, complete=True).whole()
