from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import popviz as pv


def naive(calls, groups, group, rarefy_to):
    he, ho, richness, private = [], [], [], 0
    for column in zip(*calls, strict=True):
        typed = {
            name: [call for call, g in zip(column, groups, strict=True) if call and g == name]
            for name in set(groups)
        }
        own = typed[group]
        if len(own) > 1:
            he += [np.mean([a != b for x, y in combinations(own, 2) for a, b in product(x, y)])]
        ho += [np.mean([a != b for call in own for a, b in combinations(call, 2)])] if own else []
        if 2 * len(own) >= rarefy_to:
            drawn = min(rarefy_to, *(len(t) for t in typed.values() if 2 * len(t) >= rarefy_to))
            richness.append(np.mean([len(set().union(*draw)) for draw in combinations(own, drawn)]))
        others = {a for name in typed if name != group for call in typed[name] for a in call}
        private += len({a for call in own for a in call} - others) if others else 0
    return [groups.count(group), np.mean(he), np.mean(ho), np.mean(richness), private]


@pytest.mark.parametrize("kind", [{}, {"alleles": (2, 6)}, {"alleles": (5,), "ploidies": (3,)}])
def test_diversity_agrees_with_enumeration(random_collection, kind):
    collection, calls = random_collection(1, n=12, missing=0.25, **kind)
    groups = list("aaabbbbccccc")
    table = pv.diversity(collection, groups, rarefy_to=3)
    expected = [naive(calls, groups, group, 3) for group in "abc"]
    np.testing.assert_allclose(table, expected, atol=1e-6)


def test_richness_does_not_favour_a_large_group_of_inbred_lines():
    """Ten lines and five, each with an allele of its own: any five show five alleles."""
    lines = pv.read(Path(__file__).with_name("inbred_richness.csv"))
    assert pv.diversity(lines, ["A"] * 10 + ["B"] * 5)["allelic_richness"].tolist() == [5, 5]


def test_a_one_sample_group_does_not_lower_the_richness_of_others(cattle):
    breeds = cattle.passport["breed"].astype(object)
    table = pv.diversity(cattle, breeds.mask(cattle.ids == cattle.ids[0], "alone"))
    assert table.attrs == {"rarefied_to_samples": 30, "rarefied_to": 60}
    assert table.loc["alone"].isna().tolist() == [False, True, False, True, False]
    usual = pv.diversity(cattle, "breed")
    assert table.loc["Zebu", "allelic_richness"] == usual.loc["Zebu", "allelic_richness"]


def test_dominant_markers_count_private_bands_only():
    bands = np.array([[1, 1, 0, 0], [1, 0, 1, 1]])[:, :, None]
    genotypes = pv.collection.Genotypes.from_calls(bands, np.array([2, 2]))
    table = pv.diversity(pv.Collection.build(genotypes, "dominant"), list("aabb"))
    assert table["private_alleles"].tolist() == [1, 0]
    assert table["he"].tolist() == [0.5, 0]
    assert table["ho"].isna().all()


def test_without_groups_all_samples_are_one(cattle):
    table = pv.diversity(cattle)
    assert table.loc["all", ["n", "private_alleles"]].tolist() == [704, 0]
    assert table.loc["all", "allelic_richness"] == pytest.approx(373 / 30)
    with pytest.raises(pv.InputError, match="no sample has a label"):
        pv.diversity(cattle, pd.Series(np.nan, cattle.ids))
    with pytest.raises(pv.InputError, match="from 1 to 61"):
        pv.diversity(cattle, "breed", rarefy_to=100)
