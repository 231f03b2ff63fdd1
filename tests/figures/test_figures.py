from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import popviz as pv
from popviz.style.palette import group_colours
from popviz.verdict.result import support_by_k

AWKWARD = ["=1+1", "<script>", "a,(b):c", r"$\frac$", "_x"]


@pytest.fixture(scope="module")
def analysis():
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, rng.beta(1, 1, (3, 80))[np.arange(20) % 3])
    col = pv.Collection.from_dosages(dosages, [*AWKWARD, *range(15)])
    passport = pd.DataFrame({"origin": AWKWARD * 4}, col.ids)
    return pv.analyze(col.with_passport(passport), k=range(2, 5))


def svg_texts(figure, folder):
    figure.save(folder / "figure.svg")
    root = ElementTree.parse(folder / "figure.svg")
    assert not root.findall(".//{*}script")
    return [node.text for node in root.findall(".//{*}text")]


@pytest.mark.parametrize(
    "draw",
    [
        lambda a: pv.figures.dendrogram(a, ["upgma", "ward"], 3),
        lambda a: pv.figures.bars(a, ["ward", "kmeans"], [2, 3], by="origin"),
        lambda a: pv.figures.makeup(a, "ward", [2, 3], by="origin"),
        lambda a: pv.figures.scatter(a, "origin"),
        lambda a: pv.figures.pairwise_fst(pv.fst(a.collection, "origin")),
        lambda a: pv.figures.confusion(
            pv.compare(a.labels("ward", 3), a.collection.passport["origin"])
        ),
    ],
)
def test_users_text_stays_text(analysis, draw, tmp_path):
    assert set(AWKWARD) <= set(svg_texts(draw(analysis), tmp_path))


@pytest.mark.parametrize(("ending", "start"), [("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_formats_follow_the_files_ending(analysis, tmp_path, ending, start):
    figure = pv.figures.k_curves(analysis)
    figure.save(tmp_path / f"curves.{ending}")
    assert (tmp_path / f"curves.{ending}").read_bytes().startswith(start)
    with pytest.raises(pv.InputError, match="svg"):
        figure.save(tmp_path / "curves.doc")


def test_bars_have_the_groups_sizes_and_colours(analysis):
    patches = pv.figures.bars(analysis, "ward", 3).axes[0].patches
    areas = [(patch.get_data().values - patch.get_data().baseline).sum() for patch in patches]
    assert areas == analysis.labels("ward", 3).value_counts().sort_index().tolist()
    colours = [to_hex(patch.get_facecolor()) for patch in patches]
    assert colours == group_colours(analysis.colours("ward", 3))


def test_simulated_data_say_so(tmp_path):
    coconut = pv.analyze(pv.datasets.coconut(), k=2, methods="ward")
    assert "Simulated data" in svg_texts(pv.figures.scatter(coconut, "region"), tmp_path)


def with_support(analysis, values):
    verdict = replace(analysis.verdict, k=3, levels=(2, 3, 9), support=support_by_k(values))
    return replace(analysis, verdict=verdict)


def test_support_is_drawn_with_its_levels(analysis):
    *_, ax = axes = pv.figures.k_curves(with_support(analysis, {2: 0.5, 3: 0.9, 4: 0.2})).axes
    assert [one.get_title("left").split()[0] for one in axes] == ["Silhouette", "PBC", "Support"]
    curve, levels = (line.get_xydata().tolist() for line in ax.lines)
    assert (curve, levels) == ([[2, 0.5], [3, 0.9], [4, 0.2]], [[2, 0.5], [3, 0.9]])
    assert [(text.get_text(), text.xy) for text in ax.texts] == [("advised", (3, 0.9))]


def test_empty_support_is_left_out(analysis):
    assert len(pv.figures.k_curves(with_support(analysis, {})).axes) == 2
    with pytest.raises(pv.InputError, match="nothing to draw"):
        pv.figures.k_curves(with_support(analysis, {}), "support")
