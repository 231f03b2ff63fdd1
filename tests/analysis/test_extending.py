import base64
import gzip
import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

import popviz as pv
from popviz import cli
from popviz.stats.cluster.indices import INDICES
from popviz.stats.distance import METRICS
from popviz.stats.methods import METHODS
from popviz.style.palette import NEUTRAL
from popviz.views import payload

TRUTH = np.arange(60) % 3
NAMES = np.array(["Andes", "<b>Coast", "Plain"], object)[TRUTH]


@pytest.fixture(scope="module")
def col():
    rng = np.random.default_rng(0)
    simulated = pv.Collection.from_dosages(rng.binomial(2, rng.beta(1, 1, (3, 200))[TRUTH]))
    return simulated.with_passport(pd.DataFrame({"region": NAMES}, simulated.ids))


@pytest.fixture(scope="module")
def ward(col):
    return pv.analyze(col, k=[2, 3, 4], methods="ward")


def slices(points, k):
    return pd.qcut(points[:, 0], k, labels=False)


def forget():
    for declared, name in ((METHODS, "slices"), (INDICES, "largest"), (METRICS, "root")):
        declared.pop(name, None)


@pytest.fixture
def added():
    pv.add_method("slices", slices, title="Axis slices", citation="Source A")
    pv.add_index(
        "largest",
        lambda distances, labels: np.bincount(labels).max(),
        title="Largest group",
        citation="Source B",
        best="lowest",
    )
    pv.add_metric(
        "root", lambda c: np.sqrt(pv.distance(c)), title="Root of unshared", citation="Source C"
    )
    yield
    forget()


def sent(page):
    """Everything that a saved page hands to its scripts."""
    packs = re.findall(r"H4sI[A-Za-z0-9+/=]+", page.read_text("utf-8"))
    return " ".join(gzip.decompress(base64.b64decode(pack)).decode() for pack in packs)


def assert_everywhere(a):
    for cited in ("Axis slices (Source A)", "Largest group (Source B)", "unshared (Source C)"):
        assert cited in a.methods_text
    explorer = pv.explore(a, method="slices")
    assert "Axis slices" in [m["name"] for m in payload.samples(explorer.state.level)["methods"]]
    assert "Axis slices" in explorer.ipywidgets.method.options
    curve = explorer.curves.draw().data["indices"]["largest"]
    assert (curve["name"], curve["better"]) == ("Largest group", "lower")
    figure = pv.figures.k_curves(a, "largest")
    assert figure.axes[0].get_title("left") == "Largest group\n(lowest is best)"
    assert "Axis slices" in [text.get_text() for text in figure.legends[0].texts]
    assert pv.figures.bars(a, "slices", 3).axes[0].get_ylabel() == "Axis slices\nK = 3"


@pytest.mark.usefixtures("added")
def test_one_of_each_added_from_outside_is_found_everywhere(col, tmp_path):
    a = pv.analyze(col, k=[2, 3], metric="root")
    assert a.methods == ("upgma", "ward", "kmeans", "admixture", "slices")
    np.testing.assert_allclose(a.distances.condensed**2, pv.distance(col).condensed)
    assert a.scores.query("method == 'slices'")["largest"].tolist() == [30, 20]
    assert pv.indices(a.distances, TRUTH)["largest"] == 20
    assert a.verdict.picks["largest"] == 3
    assert "with Axis slices" in pv.analyze(col, k=[2, 3], methods="slices").verdict.text
    assert_everywhere(a)

    a.save(tmp_path / "a.popviz")
    forget()
    assert_everywhere(pv.load(tmp_path / "a.popviz").with_groups("region"))


@pytest.mark.usefixtures("added")
def test_the_command_line_and_its_page_offer_them(col, tmp_path):
    pv.io.write(col, tmp_path / "a.gen")
    page = tmp_path / "a.html"
    options = ["--method", "slices", "--metric", "root", "--max-k", "3", "-o", str(page)]
    assert cli.main(["report", str(tmp_path / "a.gen"), *options]) == 0
    assert "Root of unshared (Source C)" in page.read_text("utf-8")
    assert '"name":"Axis slices"' in sent(page)
    assert '"name":"Largest group"' in sent(page)


@pytest.mark.usefixtures("added")
def test_bad_declarations_are_refused(col):
    for name in ("ward", "structure", "all", "two words"):
        with pytest.raises(pv.InputError, match="name"):
            pv.add_method(name, slices)
    pv.add_metric("root", lambda c: np.zeros((2, 2)))
    with pytest.raises(pv.InputError, match="60 x 60"):
        pv.distance(col, "root")
    pv.add_index("largest", lambda distances, labels: labels)
    with pytest.raises(pv.InputError, match="one number"):
        pv.indices(pv.distance(col), TRUTH)


@pytest.mark.parametrize(
    ("method", "name"),
    [
        (KMeans(), "KMeans"),
        (KMeans, "KMeans"),
        (GaussianMixture(covariance_type="spherical"), "GaussianMixture"),
        (
            AgglomerativeClustering(metric="precomputed", linkage="complete"),
            "AgglomerativeClustering",
        ),
        (SpectralClustering(affinity="precomputed"), "SpectralClustering"),
        (make_pipeline(MaxAbsScaler(), KMeans(n_init=30)), "KMeans"),
        (lambda x, n: KMeans(n, random_state=0).fit_predict(x), "custom"),
        (lambda distances, k: pv.tree(distances).cut(k)[::-1], "custom"),
        (pv.kmeans, "kmeans_2"),
        (partial(pv.kmeans, seed=3), "kmeans_2"),
    ],
)
def test_clusterers_and_functions_are_run_at_every_k(col, method, name):
    a = pv.analyze(col, k=[2, 3], methods=["ward", method])
    assert a.methods == ("ward", name)
    assert a.labels(name, 3).equals(a.labels("ward", 3))
    assert a.labels(name, 2).nunique() == 2
    assert re.search(f"user-supplied (function|clusterer) {name}", a.methods_text)


def test_the_callers_clusterer_is_left_unfitted(col):
    model = KMeans()
    pv.analyze(col, k=2, methods=model)
    assert vars(model) == vars(KMeans())


def test_a_clusterer_without_k_gives_its_own_and_does_not_sway_the_verdict(col, ward):
    a = pv.analyze(col, k=[2, 3, 4], methods=["ward", ("dense", DBSCAN(0.3, metric="precomputed"))])
    assert list(a.groupings["dense"]) == [3]
    assert a.verdict == ward.verdict
    assert "K = 3 came from the user-supplied clusterer dense" in a.methods_text


def test_noise_is_one_grey_group_that_is_not_scored(col):
    def trimmed(points, k):
        return np.where(np.arange(60) < 5, -1, slices(points, k))

    a = pv.analyze(col, k=[2, 3], methods=["ward", trimmed])
    assert list(a.groupings["trimmed"]) == [3, 4]
    ((label, name),) = a.names("trimmed", 4).items()
    labels = a.labels("trimmed", 4)
    assert (name, np.flatnonzero(labels == label).tolist()) == ("Unassigned", [0, 1, 2, 3, 4])
    expected = pv.indices(a.distances, labels.mask(labels == label))
    np.testing.assert_allclose(a.scores.iloc[-1][expected.index].astype(float), expected)
    shown = payload.samples(pv.explore(a).state.level)["methods"][1]["partitions"][-1]
    assert shown["colours"][label - 1] == NEUTRAL


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda points, k: None, "one label for each of the 60"),
        (lambda points, k: points, "one label for each of the 60"),
        (lambda points, k: (TRUTH, k), "a number or a name"),
        (lambda points, k: points[:, 0], "fractions"),
        (lambda points, k: TRUTH, "3 groups from the method 'custom' at K = 2"),
        (lambda points, k: TRUTH * 0, "gave 1 group for"),
        (lambda points, k, depth: TRUTH, "needs 'depth'"),
        (DBSCAN(), "gave 0 groups"),
        (TRUTH, "with_groups"),
        (("ward", slices), "already in use"),
    ],
)
def test_bad_methods_get_clear_errors(col, method, message):
    with pytest.raises(pv.InputError, match=message):
        pv.analyze(col, k=2, methods=[method])


def test_ready_groups_keep_their_names_on_screen_in_print_and_in_files(ward, tmp_path):
    labels = pd.Series(NAMES, ward.collection.ids)[4:][::-1]
    ward.with_groups(labels, "My regions").save(tmp_path / "a")
    a = pv.load(tmp_path / "a")
    expected = ["Unassigned"] * 4 + NAMES[4:].tolist()
    assert a.labels("My regions", 4).map(a.names("My regions", 4)).tolist() == expected
    assert pv.indices(a.distances, "region").equals(pv.indices(ward.distances, NAMES))
    assert a.verdict == ward.verdict
    pd.testing.assert_frame_equal(a.scores[:-1], ward.scores)
    assert 'K = 4 came from labels supplied by the user ("My regions")' in a.methods_text
    explorer = pv.explore(a, k=2)
    explorer.method = "My regions"
    assert explorer.groups.tolist() == expected
    legend = pv.figures.bars(a, "My regions", 4).legends[0]
    assert {text.get_text() for text in legend.texts} == set(expected)
    assert json.dumps("<b>Coast") in sent(explorer.save(tmp_path / "a.html") or tmp_path / "a.html")


def test_within_runs_own_methods_again_and_keeps_ready_groups(col, tmp_path):
    a = pv.analyze(col, k=[2, 3], methods=["ward", slices]).with_groups(TRUTH, "plot")
    inner = a.within(col.ids[TRUTH > 0])
    assert inner.methods == ("ward", "slices", "plot")
    assert sorted(inner.names("plot", 2).values()) == ["plot 1", "plot 2"]
    assert inner.within(col.ids[TRUTH == 1]).methods == ("ward", "slices")
    a.save(tmp_path / "a")
    inner = pv.load(tmp_path / "a").within(col.ids[TRUTH > 0])
    assert inner.methods == ("ward", "plot")
    assert "slices was not run again" in inner.notes[-1]


def test_bars_stand_in_the_same_order_on_screen_and_in_print(ward):
    a = ward.with_groups(np.arange(60) % 2, "odd")
    on_screen = payload.samples(pv.explore(a).state.level)["methods"][0]["partitions"][1]["order"]
    first_group = pv.figures.bars(a, ["ward", "odd"], 2).axes[1].patches[0].get_data().values
    assert first_group.tolist() == (a.labels("odd", 2).to_numpy()[on_screen] == 1).tolist()


@pytest.mark.parametrize("seed", [-1, 0.5, None])
def test_a_bad_seed_is_an_input_error(col, seed):
    with pytest.raises(pv.InputError, match="seed"):
        pv.analyze(col, seed=seed)


def test_a_bad_seed_is_a_message_on_the_command_line(capsys):
    assert cli.main(["report", "any.csv", "--seed", "-1"]) == 2
    assert "seed" in capsys.readouterr().err
