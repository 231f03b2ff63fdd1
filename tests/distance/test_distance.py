from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import popviz as pv
from popviz.runtime import memory


def naive(one, other, metric, kind, ploidy):
    both = [(a, b) for a, b in zip(one, other, strict=True) if a and b]
    if not both:
        return np.nan
    if metric == "rogers":
        gaps = [[a.count(x) / len(a) - b.count(x) / len(b) for x in {*a, *b}] for a, b in both]
        return np.mean([np.linalg.norm(gap) for gap in gaps]) / np.sqrt(2)
    if metric in ("jaccard", "dice"):
        ignored = {0} if kind == "dominant" else set()
        either = sum(len({*a, *b} - ignored) for a, b in both)
        common = sum(len({*a} & {*b} - ignored) for a, b in both)
        return (either - common) / (either + common * (metric == "dice")) if either else 0
    shares = [
        (Counter(a)[allele] / len(a), Counter(b)[allele] / len(b))
        for a, b in both
        for allele in {*a, *b}
    ]
    if metric == "shared_alleles":
        return 1 - sum(map(min, shares)) / len(both)
    squares = sum((ploidy * (x - y)) ** 2 for x, y in shares) / (1 if kind == "ssr" else 2)
    return np.sqrt(squares * len(one) / len(both))


@pytest.mark.parametrize("metric", ["shared_alleles", "jaccard", "euclidean", "dice", "rogers"])
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(2, 12),
    loci=st.sampled_from([1, 5, 70]),
    missing=st.sampled_from([0, 0.2, 0.8]),
    markers=st.sampled_from(
        [
            ("snp", (2,), (2,)),
            ("snp", (2, 2, 3), (2,)),
            ("snp", (2,), (4,)),
            ("dominant", (2,), (1,)),
            ("ssr", (1, 2, 9), (2,)),
            ("ssr", (2, 6), (1, 2, 3, 4)),
        ]
    ),
)
def test_equals_the_definition(random_collection, metric, seed, n, loci, missing, markers):
    kind, alleles, ploidies = markers
    col, plain = random_collection(seed, n, loci, alleles, ploidies, missing, kind)
    expected = [naive(a, b, metric, kind, col.genotypes.ploidy) for a, b in combinations(plain, 2)]
    np.testing.assert_allclose(pv.distance(col, metric).condensed, expected, atol=1e-12)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_many_blocks_of_samples_and_loci_agree_with_scipy(monkeypatch, threads):
    monkeypatch.setenv("POPVIZ_THREADS", threads)
    dosages = np.random.default_rng(0).integers(0, 3, (135, 28_001))
    dosages[0, -1] = -1
    col = pv.Collection.from_dosages(dosages)
    shared = np.asarray(pv.distance(col))
    assert shared[0, 1] == pytest.approx(np.abs(dosages[0] - dosages[1])[:-1].mean() / 2)
    upper = np.triu_indices(134, 1)
    np.testing.assert_allclose(shared[1:, 1:][upper], pdist(dosages[1:], "cityblock") / 56_002)
    euclidean = np.asarray(pv.distance(col, "euclidean"))
    np.testing.assert_allclose(euclidean[1:, 1:][upper], pdist(dosages[1:]))


@pytest.mark.parametrize("name", ["cattle", "widiv"])
def test_mean_distance_agrees_with_r(request, reference, name):
    expected = pd.read_csv(reference / "trees.csv").query("data == @name")["mean_distance"].iloc[0]
    assert pv.distance(request.getfixturevalue(name)).condensed.mean() == pytest.approx(
        expected, abs=1e-6
    )


def test_rows_and_subsets_match_the_square_matrix(random_collection):
    d = pv.distance(random_collection(1, n=20, loci=40)[0])
    square, some = np.asarray(d), np.array([19, 3, 0, 7])
    np.testing.assert_array_equal(d.rows(some), square[some])
    np.testing.assert_array_equal(np.asarray(d.take(some)), square[np.ix_(some, some)])
    np.testing.assert_array_equal(d.pairs(d.condensed > 0.4), np.argwhere(np.triu(square > 0.4)))


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 1], [2, 0]], "mirror image"),
        ([[0, -1], [-1, 0]], "negative"),
        ([[1, 0.5], [0.5, 1]], "similarity"),
        ([[0, 1, 2]], "square"),
    ],
)
def test_what_is_no_distance_matrix_is_refused(matrix, message):
    with pytest.raises(pv.InputError, match=message):
        pv.tree(matrix)


def test_work_beyond_a_containers_limit_is_refused_with_the_figure(monkeypatch, tmp_path):
    (tmp_path / "memory.max").write_text("2000000000\n")
    monkeypatch.setattr(memory, "CGROUP_LIMITS", (tmp_path / "memory.max",))
    with pytest.raises(pv.InputError, match=r"20,000 samples needs about 3\.2 GB"):
        pv.distance(pv.Collection.from_dosages(np.zeros((20_000, 1))))


def test_a_collection_is_measured_where_distances_are_wanted():
    collection = pv.Collection.from_dosages([[0], [1]])
    assert pv.tree(collection).linkage[0, 2] == 0.5
