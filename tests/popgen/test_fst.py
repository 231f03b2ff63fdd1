import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popviz as pv


def weir_cockerham(plain, groups):
    """Equations 2 to 4 of the 1984 paper, for diploids."""
    a = b = c = 0
    for calls in zip(*plain, strict=True):
        by_group = [
            [call for call, g in zip(calls, groups, strict=True) if call and g == name]
            for name in set(groups)
        ]
        by_group = [members for members in by_group if members]
        n, r = np.array([len(members) for members in by_group]), len(by_group)
        if r < 2 or n.sum() == r:
            continue
        n_c = (n.sum() - (n**2).sum() / n.sum()) / (r - 1)
        for allele in {x for call in calls if call for x in call}:
            copies = [np.array([call.count(allele) for call in members]) for members in by_group]
            p = np.array([x.mean() / 2 for x in copies])
            p_bar, h = n @ p / n.sum(), sum((x == 1).sum() for x in copies) / n.sum()
            s2 = n @ (p - p_bar) ** 2 / ((r - 1) * n.mean())
            core = p_bar * (1 - p_bar) - (r - 1) / r * s2
            a += n.mean() / n_c * (s2 - (core - h / 4) / (n.mean() - 1))
            b += n.mean() / (n.mean() - 1) * (core - (2 * n.mean() - 1) / (4 * n.mean()) * h)
            c += h / 2
    return a / (a + b + c), b / (b + c)


@given(st.integers(0, 10**6), st.sampled_from([(2,), (1, 2, 5)]))
def test_equals_the_papers_equations(random_collection, seed, alleles):
    col, plain = random_collection(seed, n=15, loci=20, alleles=alleles)
    groups = ["a"] * 8 + ["b"] * 6 + ["c"]
    result = pv.fst(col, groups)
    assert (result.overall, result.fis) == pytest.approx(weir_cockerham(plain, groups))
    assert result.pairwise.loc["c", "b"] == pytest.approx(weir_cockerham(plain[8:], groups[8:])[0])


@pytest.mark.parametrize(
    ("column", "fst", "fis"), [("breed", 0.129526, 0.052323), ("country", 0.111565, 0.121211)]
)
def test_cattle_agree_with_hierfstat(cattle, column, fst, fis):
    result = pv.fst(cattle, column)
    assert (result.overall, result.fis) == pytest.approx((fst, fis), abs=1e-6)


@pytest.mark.parametrize("ploidy", [1, 4])
def test_random_groups_of_any_ploidy_have_fst_near_zero(random_collection, ploidy):
    col, _ = random_collection(0, n=60, loci=500, alleles=(2, 4), ploidies=(ploidy,))
    assert abs(pv.fst(col, np.arange(60) % 3).overall) < 0.005


def test_monomorphic_loci_give_nan_and_one_group_is_refused():
    col = pv.Collection.from_dosages(np.zeros((4, 3)))
    assert np.isnan(pv.fst(col, [1, 1, 2, 2]).overall)
    with pytest.raises(pv.InputError, match="at least 2"):
        pv.fst(col, [1, 1, 1, None])


def test_intervals_are_those_of_resampled_loci():
    col = pv.simulate.ssr_panel(n_samples=45, n_groups=3, n_loci=20, fst=0.1)
    result, rng = pv.fst(col, "population", bootstrap=4000), np.random.default_rng(0)
    drawn = [col.genotypes.take_loci(rng.integers(0, 20, 20)) for _ in range(300)]
    groups = col.passport["population"].tolist()
    again = [pv.fst(pv.Collection.build(one, "ssr"), groups) for one in drawn]
    for found, values in (
        (result.interval, [one.overall for one in again]),
        (result.fis_interval, [one.fis for one in again]),
        (result.table.iloc[1][["low", "high"]], [one.pairwise.iloc[0, 2] for one in again]),
    ):
        expected = np.quantile(values, [0.025, 0.975])
        np.testing.assert_allclose(found, expected, atol=0.5 * np.std(values))


def test_p_values_tell_a_real_split_from_a_random_one():
    col = pv.simulate.snp_panel(
        n_samples=60, n_groups=2, n_loci=700, fst=0.2, inbreeding=1, missing=0.1
    )
    first = col.passport["population"] == col.passport["population"].iloc[0]
    result = pv.fst(col, np.where(first, np.arange(60) % 2, 2), permutations=199)
    assert result.p_value == result.pairwise_p.loc[2, 0] == 1 / 200
    assert result.table.loc[(0, 1), "p_value"] > 0.05
    assert np.isnan(result.interval).all()
