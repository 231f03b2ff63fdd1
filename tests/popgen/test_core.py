import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.collection import MISSING, Genotypes


@pytest.fixture(scope="module")
def analyses(cattle, widiv):
    sets = {"cattle": cattle, "widiv": widiv}
    return {name: pv.analyze(one, k=range(2, 7), methods="ward") for name, one in sets.items()}


def scores(calls, matrix, entries):
    def alleles(samples):
        return {(i, a) for s in samples for i, call in enumerate(calls[s]) for a in call or ()}

    share = len(alleles(entries)) / len(alleles(range(len(calls))))
    return matrix[list(entries)].min(axis=0).mean(), share


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("objective", ["distance", "coverage"])
@pytest.mark.parametrize("kind", [{}, {"alleles": (2, 12), "ploidies": (2, 4), "kind": "ssr"}])
def test_no_single_swap_improves_the_result(random_collection, kind, objective, size):
    collection, calls = random_collection(size, n=30, **kind)
    groups, matrix = np.arange(30) % 2, np.asarray(pv.distance(collection))
    core = pv.core_set(collection, size, groups=groups, objective=objective)
    entries = set(collection.ids.get_indexer(core.ids))
    reported = core.comparison.loc["core set"].tolist()
    assert reported == pytest.approx(scores(calls, matrix, entries))
    trust = np.sqrt([[1 - sample.count(None) / len(sample)] for sample in calls])
    matrix = np.maximum(matrix, trust * matrix + (1 - trust) * matrix.mean(axis=0))
    apart, covered = scores(calls, matrix, entries)
    for out in entries:
        for new in set(np.flatnonzero(groups == groups[out])) - entries:
            new_apart, new_covered = scores(calls, matrix, entries - {out} | {new})
            if objective == "coverage":
                assert new_covered <= covered
            if objective == "distance" or new_covered == covered:
                assert new_apart > apart - 1e-6


@pytest.mark.parametrize(
    ("name", "objective", "size", "measures"),
    [
        ("cattle", "distance", 0.1, ["distance"]),
        ("cattle", "coverage", 0.1, ["coverage"]),
        ("cattle", "balanced", 0.1, ["distance", "coverage"]),
        ("widiv", "distance", 0.1, ["distance"]),
        ("widiv", "balanced", 0.1, ["distance"]),
        # Any tenth of these lines holds every allele, so only smaller cores differ in coverage.
        ("widiv", "coverage", 0.1, ["distance"]),
        ("widiv", "coverage", 0.01, ["coverage"]),
    ],
)
def test_it_beats_every_random_draw(analyses, name, objective, size, measures):
    table = pv.core_set(analyses[name], size, objective=objective).comparison * [-1, 1]
    assert (table.loc["core set", measures] > table.drop("core set")[measures].max()).all()


@pytest.mark.parametrize(
    ("allocation", "entries"),
    [("proportional", [17, 2, 1]), ("logarithmic", [12, 6, 2]), ("constant", [9, 9, 2])],
)
def test_allocation(random_collection, allocation, entries):
    collection, groups = random_collection(0, n=112)[0], np.repeat(list("abc"), [100, 10, 2])
    core = pv.core_set(collection, 20, groups=groups, allocation=allocation)
    assert core.allocation["entries"].tolist() == entries
    assert (
        pd.Series(groups, collection.ids)[core.ids].value_counts().sort_index().tolist() == entries
    )


@pytest.mark.parametrize("objective", ["balanced", "distance", "coverage"])
@pytest.mark.parametrize("lacking", [0.2, 0.5, 0.7])
def test_badly_typed_samples_get_no_more_than_their_share(objective, lacking):
    places = 0
    for seed in range(4):
        panel = pv.simulate.ssr_panel(n_samples=300, n_loci=40, seed=seed).genotypes
        calls, rng = panel.calls(), np.random.default_rng(seed)
        for sample in range(0, 300, 20):
            calls[1 + rng.permutation(39)[: int(40 * lacking)], sample] = MISSING
        collection = pv.Collection.build(Genotypes.from_calls(calls, panel.n_alleles), "ssr")
        core = pv.core_set(collection, 30, objective=objective)
        places += len(core.ids.intersection(collection.ids[::20]))
    assert places <= 4 * 30 * 15 / 300


def test_a_lineage_that_lacks_many_calls_is_still_represented():
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, np.repeat(rng.beta(0.3, 0.3, (2, 200)), [90, 10], axis=0))
    dosages[90:, :100] = -1
    collection = pv.Collection.from_dosages(dosages)
    assert len(pv.core_set(collection, 10).ids.intersection(collection.ids[90:])) == 1


def test_allocation_by_diversity_follows_the_distances_within_groups():
    matrix = np.full((40, 40), 9.0)
    matrix[:20, :20], matrix[20:, 20:] = 1, 3
    np.fill_diagonal(matrix, 0)
    ready = pv.Collection.from_distances(matrix)
    core = pv.core_set(ready, 12, groups=np.arange(40) // 20, allocation="diversity")
    assert core.allocation["entries"].tolist() == [3, 9]
    assert core.comparison["coverage"].isna().all()
    assert "alleles" not in core._repr_html_()


def test_must_keep_seed_and_use_as_ids(analyses):
    a = analyses["cattle"]
    keep = a.collection.ids[:12].tolist()
    core = pv.core_set(a, 15, k=3, keep=keep, seed=4)
    assert set(keep) < set(core)
    assert len(a.collection.subset(core)) == len(core) == 15
    assert core.allocation["kept"].sum() == 12
    assert core.allocation["entries"].min() >= 1
    assert list(core) == list(pv.core_set(a, 15, k=3, keep=keep, seed=4))


def test_groups_default_to_the_verdict_and_blanks_form_a_group(analyses):
    a = analyses["widiv"]
    sizes = a.labels(a.verdict.method, a.verdict.k).value_counts().sort_index()
    core = pv.core_set(a)
    assert (len(core), core.allocation["samples"].tolist()) == (94, sizes.tolist())
    blank = a.collection.passport["group"].isna().sum()
    assert pv.core_set(a, groups="group").allocation.loc["(no label)", "samples"] == blank


def test_clones_and_the_whole_collection():
    clones = pv.Collection.from_dosages(np.ones((6, 5)), ids=[f"<{i}>" for i in range(6)])
    assert len(pv.core_set(clones, 3)) == 3
    assert len(pv.core_set(clones, 1.0, objective="coverage")) == 6
    assert "&lt;0&gt;" in pv.core_set(clones, 6)._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "count from 1 to 704"),
        ({"size": 705}, "count from 1 to 704"),
        ({"size": 2.5}, "share"),
        ({"size": "10%"}, "share"),
        ({"keep": ["nobody"]}, "nobody"),
        ({"size": 1, "keep": ["AFBIBOR9503", "AFBIBOR9504"]}, "room for 1"),
        ({"groups": "breed", "k": 3}, "not with groups="),
        ({"allocation": "log"}, "logarithmic"),
    ],
)
def test_refusals(analyses, options, message):
    with pytest.raises(pv.InputError, match=message):
        pv.core_set(analyses["cattle"], **options)
