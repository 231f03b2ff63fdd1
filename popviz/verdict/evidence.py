"""Ask the questions in turn: is there a pattern, at which K, and of what kind?"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from popviz.collection import Collection
from popviz.stats.distance.geometry import Geometry
from popviz.verdict import effort, thresholds
from popviz.verdict.axes import Axes, without_local_axes
from popviz.verdict.few import distinct_few
from popviz.verdict.kin import Kin, is_family
from popviz.verdict.levels import Levels, support_needed
from popviz.verdict.loci import Positions
from popviz.verdict.partitions import Codes, grouped
from popviz.verdict.result import Kind
from popviz.verdict.shape import Shape
from popviz.verdict.similarity import Similarity
from popviz.verdict.support import support


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the markers show, whichever methods and K the user ran."""

    kin: Kin
    similarity: Similarity | None = None
    """None where the data are too few to test."""
    kind: Kind = "none"
    k: int = 1
    support: Mapping[int, float] = field(default_factory=dict)
    levels: Mapping[int, Codes] = field(default_factory=dict)
    """The groups at each level of the structure, coarse to fine."""
    n_midway: int = 0
    few: Positions | None = None
    """Where the only structure is a few samples that stand apart, those samples."""
    relatives: bool = False
    """Whether some likeness between samples holds on other loci."""
    local: bool = False
    """Whether a striking split does not count because only a few loci carry it."""


def weigh(collection: Collection, geometry: Geometry, seed: int) -> Evidence:
    """`geometry` is that of the collection's Euclidean distances."""
    rng = np.random.default_rng(seed)
    among = np.sort(rng.permutation(len(collection))[: effort.MOST_SAMPLES])
    kin = Kin.of(collection, geometry.gram, among)
    if len(kin.samples) < effort.FEWEST_SAMPLES or collection.genotypes.n_loci == 1:
        return Evidence(kin)
    similarity, local = without_local_axes(Similarity.of(collection, geometry, kin.samples))
    axes = Axes.of(similarity)

    found = Evidence(
        kin,
        similarity,
        kind="families" if kin.family_share >= thresholds.FAMILIES else "none",
        support=dict.fromkeys(range(2, len(axes.values) + 1), 0.0),
        local=local,
    )

    # K groups need K - 1 axes that hold on other loci; past that, support stays 0.
    if tested := range(2, min(axes.n_holding + 1, len(axes.values)) + 1):
        read = partial(Levels.of, needed=support_needed(kin), values=axes.values)
        curves = support(similarity.total, tested, seed, lambda one: read(one).k)
        levels = read(curves)
        by_k = {**found.support, **dict(zip(tested, curves[0].tolist(), strict=True))}
        found = replace(found, support=by_k, relatives=True)
        if levels.k > 1:
            gram = similarity.total
            codes = {k: grouped(gram, axes.points, k, rng, effort.SEEDS) for k in levels.ks}
            if kin.mostly_families:
                return replace(found, kind="families", k=levels.k, levels=codes)
            if _only_families(collection, geometry, kin.samples, codes[levels.ks[-1]]):
                return replace(found, kind="families")
            return _with_kind(replace(found, k=levels.k, levels=codes), axes)
    return _with_few(found, collection, geometry, axes)


def _only_families(
    collection: Collection, geometry: Geometry, samples: Positions, codes: Codes
) -> bool:
    """Whether all groups but the largest are families, which few loci hid from `Kin`."""
    largest, *others = (samples[codes == group] for group in np.argsort(-np.bincount(codes)))
    return all(is_family(collection, geometry.gram, members, largest) for members in others)


def _with_kind(found: Evidence, axes: Axes) -> Evidence:
    """Say how the groups meet. A gradient has no count of its own, so its coarsest cut will do.

    It runs along a line or over a map, so mostly on two axes. Many groups also fill one cut.
    """
    assert found.similarity is not None
    shape = Shape.of(found.similarity, found.levels[found.k], found.levels.get(found.k + 1))
    if shape.kind != "gradient":
        return replace(found, kind=shape.kind, n_midway=shape.n_midway)
    if axes.strength[:2].sum() > axes.strength[2 : axes.n_holding].sum():
        return replace(found, kind="gradient", k=min(found.levels))
    return replace(found, kind="overlapping")


def _with_few(found: Evidence, collection: Collection, geometry: Geometry, axes: Axes) -> Evidence:
    """Where no K is supported, a few samples may still stand apart.

    They must be no family, and outweigh the kinship among the rest
    by as much as the smallest group of identical samples would.
    """
    assert found.similarity is not None
    if len(found.similarity.folds) == 1 or len(found.kin.samples) < 2 * thresholds.SMALLEST_GROUP:
        return found
    members, strength = distinct_few(found.similarity)
    few, rest = found.similarity.samples[members], found.similarity.samples[~members]
    if (
        not members.any()
        or strength - axes.strength[1:].mean() < thresholds.SMALLEST_GROUP - 1
        or is_family(collection, geometry.gram, few, rest)
    ):
        return found
    return replace(found, kind="groups", k=2, levels={2: members.astype(np.int64)}, few=few)
