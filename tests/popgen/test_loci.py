from collections import Counter
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import popviz as pv
from popviz.collection import Genotypes


def one_locus(calls, n_alleles):
    return pv.Collection.build(Genotypes.from_calls(np.array([calls]), [n_alleles]), "ssr")


def exact_p(calls):
    """From every order of the gene copies."""
    ploidy = len(calls[0])

    def table(copies):
        runs = (copies[i : i + ploidy] for i in range(0, len(copies), ploidy))
        return tuple(sorted(tuple(sorted(run)) for run in runs))

    copies = [allele for call in calls for allele in call]
    ways = Counter(map(table, set(permutations(copies))))
    return sum(n for n in ways.values() if n <= ways[table(copies)]) / ways.total()


def test_cattle_agree_with_r(cattle, reference):
    expected = pd.read_csv(reference / "cattle_loci.csv", index_col=0)
    columns = ["na", "ne", "shannon", "ho", "he", "pic", "pid"]
    np.testing.assert_allclose(pv.locus_summary(cattle, draws=0)[columns], expected[columns])
    salers = pv.locus_summary(cattle, "breed").loc["Salers"]
    np.testing.assert_allclose(salers["hwe_p"], expected["salers_hwe_exact_p"], atol=0.035)
    np.testing.assert_allclose(salers["fst"], expected["wc_fst_breed"])
    np.testing.assert_allclose(pv.fst(cattle, "breed").by_locus["fis"], expected["wc_fis_breed"])


@pytest.mark.parametrize(
    ("calls", "n_alleles", "tolerance"),
    [
        ([(0, 0), (0, 0), (1, 1), (1, 1)], 2, 1e-9),
        ([(0, 1), (0, 1), (0, 1), (0, 1)], 2, 1e-9),
        ([(0, 0), (0, 1), (1, 1), (2, 2)], 3, 0.01),
        ([(0, 0, 0), (0, 1, 2), (1, 1, 2)], 3, 0.01),
        ([(0, 0, 0, 1), (0, 1, 1, 1)], 2, 0.01),
    ],
)
def test_the_test_is_exact(calls, n_alleles, tolerance):
    col = one_locus([*calls, (-1,) * len(calls[0])], n_alleles)
    found = pv.locus_summary(col, draws=150_000)["hwe_p"].item()
    assert found == pytest.approx(exact_p(calls), abs=tolerance)


@pytest.mark.parametrize("ploidy", [1, 2, 3, 4])
def test_identity_is_the_chance_that_two_random_genotypes_match(random_collection, ploidy):
    col, plain = random_collection(0, 30, 1, (4,), (ploidy,), kind="ssr")
    copies = Counter(allele for (call,) in plain if call for allele in call)
    chances = Counter()
    for call in product(copies, repeat=ploidy):
        chances[tuple(sorted(call))] += np.prod([copies[a] / copies.total() for a in call])
    assert pv.locus_summary(col)["pid"].item() == pytest.approx(sum(p**2 for p in chances.values()))


def test_groups_are_summarised_apart_and_corrected_together(random_collection):
    col, _ = random_collection(1, n=60, loci=30, alleles=(1, 2, 5))
    groups = np.arange(60) % 2
    table = pv.locus_summary(col, groups, draws=500)
    assert table.equals(pv.locus_summary(col, groups, draws=500))
    alone = pv.locus_summary(col.subset(groups == 1), draws=0).loc[:, :"fis"]
    pd.testing.assert_frame_equal(table.loc[1].loc[:, :"fis"], alone)
    tested = table[table["na"] > 1]
    np.testing.assert_allclose(tested["hwe_q"], false_discovery_control(tested["hwe_p"]))
    assert (table.loc[table["na"] == 1, "hwe_q"] == 1).all()


def test_what_cannot_be_known_is_blank(random_collection):
    bands = pv.locus_summary(random_collection(0, ploidies=(1,), kind="dominant")[0])
    assert bands[["ho", "fis", "hwe_p", "hwe_q"]].isna().all(axis=None)
    assert bands["pic"].equals(bands["he"])
    mixed, _ = random_collection(0, n=40, alleles=(5,), ploidies=(2, 3, 4), kind="ssr")
    assert pv.locus_summary(mixed)["hwe_p"].isna().all()
    untyped = pv.locus_summary(pv.Collection.from_dosages([[-1, 0], [-1, 2]])).iloc[0]
    assert untyped.dropna().to_dict() == {"n": 0, "na": 0}
