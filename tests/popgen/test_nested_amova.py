import numpy as np
import pandas as pd
import pytest

import popviz as pv


def simulated(region=0.0, site=0.0, selfed=0.0, seed=0):
    """Two regions of four sites of ten plants; the first two arguments spread the frequencies."""
    rng, sites = np.random.default_rng(seed), np.arange(80) // 10
    p = 0.5 + rng.normal(0, region, (2, 60))[sites // 4] + rng.normal(0, site, (8, 60))[sites]
    one, two = rng.random((2, 80, 60)) < p
    col = pv.Collection.from_dosages(1 * one + np.where(rng.random((80, 60)) < selfed, one, two))
    return col.with_passport(pd.DataFrame({"region": sites // 4, "site": sites % 4}, col.ids))


def test_cattle_agree_with_poppr(cattle):
    complete = cattle.subset(cattle.genotypes.typed_per_sample == 30)
    table = pv.amova(complete, ["country", "breed"], permutations=0).table
    expected = [10.0511, 7.6249, 4.6150, 77.7090, 100]
    np.testing.assert_allclose(table["percent"], expected, atol=1e-4)
    assert table["df"].tolist() == [1, 13, 482, 497, 993]


@pytest.mark.parametrize(
    ("cause", "significant"),
    [
        ({}, [False, False, False]),
        ({"region": 0.2}, [True, False, False]),
        ({"site": 0.2}, [False, True, False]),
        ({"selfed": 0.3}, [False, False, True]),
    ],
)
def test_each_level_is_tested_apart_from_the_others(cause, significant):
    p = [
        pv.amova(simulated(**cause, seed=seed), ["region", "site"], permutations=199).table
        for seed in range(5)
    ]
    assert (np.median([one["p_value"][:3] for one in p], axis=0) < 0.08).tolist() == significant


def test_whole_sites_are_shuffled_among_regions():
    """Eight sites fall into two fours in 35 ways."""
    table = pv.amova(simulated(region=0.3), ["region", "site"], permutations=2000).table
    assert table["p_value"].iloc[0] == pytest.approx(1 / 35, abs=0.01)


@pytest.mark.parametrize("ploidy", [2, 4])
@pytest.mark.parametrize("kind", ["snp", "ssr"])
def test_with_gene_copies_it_gives_weir_and_cockerhams_values(random_collection, ploidy, kind):
    col, _ = random_collection(0, 25, 20, (2, 4), (ploidy,), missing=0, kind=kind)
    groups = np.arange(25) // 9
    found, expected = pv.amova(col, groups, within=True, permutations=9), pv.fst(col, groups)
    assert found.table["phi"][:2].tolist() == pytest.approx([expected.overall, expected.fis])


def test_distances_and_tables_of_labels_serve():
    col = simulated(site=0.1)
    by_name = pv.amova(pv.distance(col), ["region", "site"]).table
    assert by_name.index.tolist() == [
        "among region",
        "among site within region",
        "within site",
        "total",
    ]
    assert by_name.equals(pv.amova(col, col.passport, within=False).table)


@pytest.mark.parametrize("metric", ["rogers", "bruvo"])
def test_shares_of_differences_are_not_squared_again(metric):
    lines = simulated(site=0.1, selfed=1)
    lines = pv.Collection.build(lines.genotypes, "ssr", alleles=["100", "102"] * 60)
    groups = np.arange(80) // 10
    found = pv.amova(pv.distance(lines, metric), groups, permutations=0)
    assert found.phi_st == pytest.approx(pv.fst(lines, groups).overall)
    assert pv.amova(pv.distance(lines, "dice"), groups, permutations=0).squared


def test_what_cannot_be_done_is_explained():
    col = simulated()
    col = col.with_passport(col.passport.assign(plot=np.arange(80) // 10))
    with pytest.raises(pv.InputError, match="widest"):
        pv.amova(col, ["plot", "region"])
    with pytest.raises(pv.InputError, match="Choose from"):
        pv.amova(col, ["region", "breed"])
    with pytest.raises(pv.InputError, match="heterozygotes"):
        pv.amova(pv.distance(col), "region", within=True)
