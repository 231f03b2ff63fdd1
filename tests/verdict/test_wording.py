"""What the verdict says about levels, gradients, the range and the passport."""

import numpy as np
import pytest

import popviz as pv


def drifted(rng, start, spread, count):
    return start + rng.normal(0, spread, (count, len(start)))


def test_figures_agree_with_the_public_functions(four_groups):
    analysis = pv.analyze(four_groups, k=range(2, 7))
    verdict = analysis.verdict
    assert (verdict.k, verdict.levels, verdict.at_range_end) == (4, (4,), False)
    assert verdict.fst == pv.fst(four_groups, analysis.labels(verdict.method, 4)).overall
    assert f"Fst {verdict.fst:.2f}" in verdict.text
    scores = analysis.scores.set_index(["method", "k"])
    assert verdict.picks["silhouette"] == scores.loc[verdict.method, "silhouette"].idxmax()
    assert verdict.picks["connectivity"] == scores.loc[verdict.method, "connectivity"].idxmin()
    assert verdict.picks["cross_entropy"] == scores.loc["admixture", "cross_entropy"].idxmin()
    assert verdict == pv.analyze(four_groups, k=range(2, 7)).verdict


def test_groups_are_named_by_their_numbers_in_the_labels(four_groups):
    analysis = pv.analyze(four_groups, k=4, methods=["ward", "kmeans"])
    labels = analysis.labels(analysis.verdict.method, 4)
    for group, values in four_groups.passport["population"].groupby(labels):
        assert f"group {group} is {values.mode()[0]}" in analysis.verdict.headline


def test_only_the_halves_of_a_group_cut_in_two_are_unstable(four_groups):
    analysis = pv.analyze(four_groups, k=5, methods="kmeans")
    counts = pv.compare(analysis.labels("kmeans", 5), four_groups.passport["population"]).confusion
    whole = (counts.max(axis=1) > 45).to_numpy()
    stability = np.array(analysis.verdict.stability)
    assert whole.sum() == 3
    assert stability[whole].min() > 0.9 > 0.85 > stability[~whole].max()


@pytest.mark.parametrize(
    ("ks", "k", "at_end", "words"),
    [
        ([2, 3], 3, True, "K = 4, past the end of the range"),
        ([6, 7], 6, True, "K = 4, past the end of the range"),
        ([2, 5, 9], 5, False, "K = 4, which was not tried"),
        ([2, 3, 4], 4, True, "Use K = 4"),
    ],
)
def test_k_is_one_that_was_run(verdict_of, four_groups, ks, k, at_end, words):
    verdict = verdict_of(four_groups, k=ks, methods=["ward", "admixture"])
    assert (verdict.k, verdict.best_k, verdict.at_range_end) == (k, 4, at_end)
    assert words in verdict.text


def test_a_method_that_misses_the_groups_is_not_trusted(verdict_of):
    verdict = verdict_of(pv.simulate.ssr_panel(n_samples=300, fst=0.06), methods="upgma")
    assert (verdict.k, verdict.method) == (5, "upgma")
    assert "No method that was run draws these groups" in verdict.text
    assert "Use" not in verdict.text


def test_clear_cut_nested_levels_give_the_finest_k(verdict_of, from_frequencies):
    rng = np.random.default_rng(0)
    clans = drifted(rng, rng.uniform(0.3, 0.7, 1000), 0.15, 2)
    frequencies = np.vstack([drifted(rng, clan, 0.07, 3) for clan in clans])
    verdict = verdict_of(from_frequencies(frequencies, 40, ocean=["East"] * 3 + ["West"] * 3))
    assert (verdict.k, verdict.levels, verdict.nested) == (6, (2, 6), True)
    assert '2 main groups, which follow "ocean"' in verdict.headline


def test_a_cline_is_a_gradient_and_a_row_of_demes_is_not(verdict_of, from_frequencies):
    rng = np.random.default_rng(0)
    start = rng.uniform(0.3, 0.7, 1500)
    cline = start + np.outer(rng.uniform(-0.5, 0.5, 300), rng.normal(0, 0.2, 1500))
    verdict = verdict_of(from_frequencies(cline, 1))
    assert verdict.gradient
    assert "gradient" in verdict.headline
    row = start + rng.normal(0, 0.08, (5, 1500)).cumsum(axis=0)
    verdict = verdict_of(from_frequencies(row, 60))
    assert (verdict.kind, verdict.k, verdict.levels[-1]) == ("groups", 5, 5)


def test_a_difference_too_faint_for_groups_is_still_reported(verdict_of):
    verdict = verdict_of(pv.simulate.ssr_panel(n_samples=300, n_groups=10, fst=0.008))
    assert verdict.k == 1
    assert 'do differ by "population"' in verdict.text


def test_passport_text_stays_text(verdict_of, from_frequencies):
    frequencies = np.random.default_rng(0).uniform(0.1, 0.9, (2, 100))
    verdict = verdict_of(from_frequencies(frequencies, 20, origin=["<script>", "a & b"]))
    assert "<script>" in repr(verdict)
    assert "&lt;script&gt;" in verdict._repr_html_()
    assert "<script>" not in verdict._repr_html_()


def test_cattle_split_into_africa_and_france_with_breeds_below(cattle):
    analysis = pv.analyze(cattle, k=range(2, 5))
    verdict = analysis.verdict
    assert (verdict.k, verdict.nested) == (2, True)
    assert all(word in verdict.headline for word in ("2 main groups", "Africa", "France"))
    assert "breed" in verdict.sentences[1]
    labels = analysis.labels(verdict.method, 2)
    assert pv.compare(labels, cattle.passport["country"]).misclassification < 0.01


def test_simulated_coconuts_split_in_two_and_then_in_three(verdict_of):
    verdict = verdict_of(pv.datasets.coconut(), k=[2, 3])
    assert (verdict.k, verdict.nested) == (2, True)
    assert verdict.levels[:2] == (2, 3)


def test_real_maize(verdict_of, widiv):
    assert verdict_of(pv.datasets.landraces()).kind in ("gradient", "overlapping")
    assert verdict_of(pv.datasets.maize282()).k == 3
    assert verdict_of(widiv, k=2).levels[-1] >= 8


def test_support_peaks_at_the_true_k_and_is_nil_without_structure(verdict_of, four_groups):
    support = verdict_of(four_groups, k=2).support
    assert list(support.index) == list(range(2, 16))
    assert support[4] > 0.95 > 0.05 > support.loc[5:].max()
    assert verdict_of(pv.simulate.ssr_panel(n_samples=200, n_groups=1)).support.max() < 0.05
