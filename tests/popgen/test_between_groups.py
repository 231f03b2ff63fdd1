"""Nei's distance, clone correction and the Mantel test."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import haversine_distances

import popviz as pv


def test_nei_agrees_with_adegenet(cattle, reference):
    expected = pd.read_csv(reference / "cattle_breed_nei.csv", index_col=0)
    found = pv.group_distance(cattle, "breed", "nei").loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_nei_leaves_out_a_locus_only_for_the_group_that_lacks_it():
    col = pv.Collection.from_dosages([[0, 0], [1, -1], [0, 2]])
    found = pv.group_distance(col, list("abc"))
    assert found.loc["a"].tolist() == pytest.approx([0, np.log(2) / 2, np.log(2)])


def test_clone_correction_keeps_the_best_typed_in_each_group():
    dosages = np.random.default_rng(0).integers(0, 3, (5, 200))[[0, 1, 0, 2, 0, 3, 4]]
    dosages[0, :9] = -1
    col = pv.Collection.from_dosages(dosages)
    assert pv.clone_correct(col).ids.tolist() == ["S2", "S3", "S4", "S6", "S7"]
    assert col.ids.difference(pv.clone_correct(col, list("aaaabbb")).ids).tolist() == ["S1"]


@pytest.mark.parametrize("site", [[0, 1, 2, 3, 4], [0, 0, 0, 0, 1, 2, 2, 3, 4, 4]])
def test_mantel_equals_a_count_over_all_orders_of_the_sites(random_collection, site):
    col, _ = random_collection(2, n=len(site) + 2, loci=60)
    places = np.random.default_rng(0).uniform([-80, -180], [80, 180], (5, 2))
    degrees = [*places[site], (0, 0), (np.nan, 5)]
    col = col.with_passport(pd.DataFrame(degrees, col.ids, ["Latitude", "Longitude"]))
    genetic = pv.distance(col.subset(col.ids[:-2])).condensed
    km = [
        squareform(6371.0088 * haversine_distances(np.radians(order)[site]), checks=False)
        for order in permutations(places)
    ]
    r = np.array([np.corrcoef(one, genetic)[0, 1] for one in km])
    found = pv.mantel(col, permutations=20_000)
    np.testing.assert_allclose(found.pairs["km"], km[0])
    assert (found.slope, found.intercept) == pytest.approx(np.polyfit(km[0], genetic, 1))
    assert found.r == pytest.approx(r[0])
    assert found.p_value == pytest.approx((r >= r[0]).mean(), abs=0.012)


def test_mantel_asks_for_coordinates(random_collection):
    with pytest.raises(pv.InputError, match="latitude and longitude"):
        pv.mantel(random_collection(0)[0])
