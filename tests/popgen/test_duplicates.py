import numpy as np
import pytest

import popviz as pv
from popviz.collection import MISSING, Genotypes


def with_copies(panel, copies, missing, error, seed=0):
    """Append a retyped copy of each of the first samples."""
    rng = np.random.default_rng(seed)
    calls = panel.genotypes.calls()
    n = len(panel)
    calls = np.concatenate([calls, calls[:, :copies]], axis=1)
    wrong = rng.random(calls.shape[:2]) < error
    calls[wrong, 0] = calls[wrong, 0] == 0
    calls[rng.random(calls.shape[:2]) < missing] = MISSING
    truth = {frozenset((f"S{i + 1}", f"S{n + i + 1}")) for i in range(copies)}
    genotypes = Genotypes.from_calls(calls, panel.genotypes.n_alleles)
    return pv.Collection.build(genotypes, panel.kind), truth


def sets(found):
    return set(map(frozenset, found.sets["ids"]))


def test_copies_are_found_with_15_ssrs_and_missing_calls():
    panel = pv.simulate.ssr_panel(n_samples=900, n_loci=15, seed=1)
    collection, truth = with_copies(panel, 100, missing=0.1, error=0)
    found = sets(pv.duplicates(collection))
    assert found <= truth
    assert len(found) >= 95


def test_copies_are_found_with_many_snps_and_genotyping_error():
    panel = pv.simulate.snp_panel(n_samples=100, n_loci=20_000, seed=1)
    collection, truth = with_copies(panel, 20, missing=0.1, error=0.02)
    found = pv.duplicates(collection)
    assert sets(found) == truth
    typed, d = collection.genotypes.typed(), pv.distance(collection).to_frame()
    for pair in found.pairs.itertuples():
        one, other = collection.ids.get_indexer([pair.id, pair.duplicate_of])
        assert pair.loci == (typed[:, one] & typed[:, other]).sum()
        assert pair.distance == d.iloc[one, other] > 0
        assert typed[:, other].sum() >= typed[:, one].sum()


def test_parents_and_offspring_are_not_duplicates():
    bred = pv.simulate.island(n_samples=300, generations=10, seed=2)
    assert pv.duplicates(bred).sets.empty


def test_one_or_two_shared_loci_prove_nothing():
    dosages = np.random.default_rng(0).integers(0, 3, (4, 100))
    dosages[2:] = -1
    dosages[2, :1], dosages[3, :2] = dosages[0, :1], dosages[0, :2]
    collection = pv.Collection.from_dosages(dosages)
    for found in (pv.duplicates(collection), pv.duplicates(collection, min_loci=3)):
        assert (found.ids, found.unproven) == ([], ("S3", "S4"))
    with pytest.raises(pv.InputError, match="3 or more"):
        pv.duplicates(collection, min_loci=2)


def test_too_few_markers_give_no_chance_matches():
    collection = pv.Collection.from_dosages(np.random.default_rng(0).integers(0, 3, (500, 6)))
    found = pv.duplicates(collection)
    assert found.sets.empty
    assert "too few loci" in found.text
    assert len(pv.duplicates(collection, min_loci=6).pairs) == len(found.unproven) > 100


def test_a_poorly_typed_sample_does_not_join_two_genotypes():
    dosages = np.random.default_rng(0).integers(0, 3, (10, 400))
    dosages[1, :200] = dosages[2, :200] = dosages[0, :200]
    dosages[2, 200:] = -1
    assert sets(pv.duplicates(pv.Collection.from_dosages(dosages))) == {frozenset({"S1", "S3"})}


def test_thousands_of_clones_give_a_row_each():
    rng = np.random.default_rng(0)
    dosages = rng.integers(0, 3, (51, 500))[np.r_[np.zeros(2000, int), 1:51]]
    dosages[rng.random(dosages.shape) < 0.003] = 1
    found = pv.duplicates(pv.Collection.from_dosages(dosages))
    assert found.sets["size"].tolist() == [2000]
    assert len(found.pairs) == len(found.redundant) == 1999
    assert len(found._repr_html_()) < 10_000


def test_ready_distances_have_duplicates_but_no_loci():
    found = pv.duplicates(pv.Collection.from_distances([[0, 1, 50], [1, 0, 50], [50, 50, 0]]))
    assert found.ids == ["S1", "S2"]
    assert found.pairs["loci"].isna().all()


def test_ready_distances_of_relatives_are_no_duplicates():
    matrix = [[0, 0.015, 0.4], [0.015, 0, 0.4], [0.4, 0.4, 0]]
    found = pv.duplicates(pv.Collection.from_distances(matrix))
    assert (found.redundant, found.near["id"].tolist()) == ([], ["S2"])


def inbred_lines(n=40, loci=4000):
    return 2 * np.random.default_rng(0).integers(0, 2, (n, loci))


@pytest.mark.parametrize(
    ("changed", "to", "reason"),
    [
        (slice(0, None, 200), None, None),
        (slice(0, None, 40), 1, None),
        (slice(1000, 1020), None, "differences lie in runs"),
        (slice(0, None, 40), None, "opposite homozygotes"),
        (slice(0, None, 14), None, "too far apart"),
    ],
)
def test_errors_are_told_from_kinship_in_inbred_lines(changed, to, reason):
    dosages = inbred_lines()
    dosages[1] = dosages[0]
    dosages[1, changed] = to or 2 - dosages[0, changed]
    collection = pv.Collection.from_dosages(dosages)
    found = pv.duplicates(collection)
    assert found.redundant == ([] if reason else ["S2"])
    assert found.near["reason"].tolist() == ([reason] if reason else [])
    assert pv.duplicates(collection, max_distance=0.1).redundant == ["S2"]


@pytest.mark.parametrize(("inbred", "error"), [(True, 0.01), (True, 0.03), (False, 0.05)])
def test_a_clear_mode_of_close_pairs_shows_the_error_rate(inbred, error):
    rng = np.random.default_rng(1)
    dosages = inbred_lines() if inbred else rng.binomial(2, 0.4, (40, 4000))
    dosages[30:] = dosages[:10]
    wrong = 2 - dosages if inbred else np.where(dosages == 1, 0, 1)
    dosages = np.where(rng.random(dosages.shape) < error, wrong, dosages)
    found = pv.duplicates(pv.Collection.from_dosages(dosages))
    assert sets(found) == {frozenset((f"S{i}", f"S{i + 30}")) for i in range(1, 11)}


@pytest.mark.parametrize("in_runs", [True, False])
def test_sister_lines_are_not_taken_for_an_error_rate(in_runs):
    """Equally close but differing in runs, or, with no map to show runs, unequally close."""
    rng = np.random.default_rng(1)
    dosages = inbred_lines()
    for line in range(10):
        loci = np.arange(300) + 99 * line if in_runs else rng.permutation(4000)[: 100 + 45 * line]
        dosages[30 + line] = dosages[line]
        dosages[30 + line, loci] = 2 - dosages[line, loci]
    found = pv.duplicates(pv.Collection.from_dosages(dosages))
    assert (found.redundant, found.max_distance) == ([], 0.05)


def test_dropout_beside_a_run_of_homozygosity_is_error():
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, 0.4, (30, 8000))
    dosages[0, :4000] = 2 * rng.integers(0, 2, 4000)
    dosages[1:5] = dosages[0]
    lost = (dosages == 1) & (rng.random(dosages.shape) < 0.08)
    dosages[lost] = 2 * rng.integers(0, 2, lost.sum())
    assert pv.duplicates(pv.Collection.from_dosages(dosages)).sets["size"].tolist() == [5]


def test_a_species_that_hardly_varies_is_not_one_clone():
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, 0.6, (80, 4000))
    dosages[:40] = 0
    dosages[:40, ::25] = rng.binomial(2, rng.beta(0.3, 0.6, 160), (40, 160))
    dosages[1] = dosages[0]
    found = pv.duplicates(pv.Collection.from_dosages(dosages))
    assert (sets(found), len(found.near)) == ({frozenset({"S1", "S2"})}, 38)


@pytest.mark.parametrize("limit", [None, 0.025])
def test_sets_do_not_chain(limit):
    dosages = np.random.default_rng(0).integers(0, 3, (40, 2000))
    dosages[0] = 0
    for step in range(1, 20):
        dosages[step] = dosages[step - 1]
        dosages[step, step::50] = 1
    collection = pv.Collection.from_dosages(dosages)
    found, d = pv.duplicates(collection, max_distance=limit), pv.distance(collection).to_frame()
    assert found.redundant or not limit
    for ids in found.sets["ids"].map(list):
        assert d.loc[ids, ids].max(axis=None) <= found.max_distance
    assert not set(found.pairs["duplicate_of"]) & set(found.redundant)


def test_inbred_groups_with_8_ssrs_give_few_chance_matches():
    true = false = identical = 0
    for seed in range(3):
        rng = np.random.default_rng(seed)
        frequencies = rng.dirichlet(np.full(16, 0.13), (4, 8))
        lines = np.array([[rng.choice(16, 125, p=p) for p in group] for group in frequencies])
        source = np.r_[:500, 0:500:20]
        calls = np.hstack(list(lines))[:, source, None].repeat(2, axis=2)
        collection = pv.Collection.build(Genotypes.from_calls(calls, np.full(8, 16)), "ssr")
        found, of = pv.duplicates(collection), dict(zip(collection.ids, source, strict=True))
        right = found.pairs["id"].map(of) == found.pairs["duplicate_of"].map(of)
        true, false = true + right.sum(), false + (~right).sum()
        identical += 500 - found.n_genotypes
    assert identical >= 25
    assert true >= 45
    assert false <= true / 10


def real(data, name):
    return pv.read(min((data.parent / "real" / name).glob("geno.*")))


def test_rice_cultivars_are_relatives_and_replicates_are_duplicates(data):
    found = pv.duplicates(real(data, "rice44k"))
    assert len(found.redundant) == 17
    assert found.pairs["distance"].max() < 0.001
    assert found.near["distance"].lt(0.03).sum() > 50


def test_a_clonal_set_reports_its_genotypes(data):
    found = pv.duplicates(real(data, "ramorum"))
    assert found.n_genotypes == 98
    assert "98 distinct genotypes in 729 samples" in found.text
    assert "No likely duplicates" not in found.text


def test_the_replicates_among_real_lizards_are_found(data):
    lizards = real(data, "horned_lizard")
    replicates = {one for one in lizards.ids if one[-1].isalpha() and one[:-1] in lizards.ids}
    assert set(pv.duplicates(lizards).redundant) == replicates != set()


def test_distances_of_another_metric_are_not_used(widiv):
    other = pv.duplicates(widiv, distances=pv.distance(widiv, "euclidean"))
    assert other.pairs.equals(pv.duplicates(widiv).pairs)
    assert {"B73", "F42"} in sets(other)
    assert "B73Htrhm" in other.near["id"].tolist()
