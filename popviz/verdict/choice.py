"""Choose, of the K and methods that were run, those that draw the structure best."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from popviz.collection import Collection
from popviz.runtime.threads import blas_threads_for
from popviz.stats.cluster.counts import nearest_k
from popviz.stats.distance.geometry import Geometry
from popviz.stats.methods import METHODS, by_preference
from popviz.verdict import effort
from popviz.verdict.evidence import Evidence, weigh
from popviz.verdict.partitions import between_groups
from popviz.verdict.technical import technical_causes

Labels = Mapping[str, Mapping[int, ArrayLike]]
"""For each method and K, a group number for each sample."""


@dataclass(frozen=True, eq=False)
class Choice:
    """The K and method to use, and the findings that `judge` puts in words."""

    collection: Collection
    seed: int
    evidence: Evidence
    k: int
    method: str
    warnings: tuple[str, ...]
    drawn: bool = True
    """Whether the method's groups at `k` show the structure that was found."""


def choose_k(
    collection: Collection, geometry: Geometry, labels: Labels, *, seed: int = 0
) -> Choice:
    """Find how many groups there are, and which of the methods in `labels` draws them best.

    `geometry` is that of the collection's Euclidean distances.
    """
    methods = by_preference(labels)
    with blas_threads_for(min(len(collection), effort.MOST_SAMPLES) ** 2):
        evidence = weigh(collection, geometry, seed)
        if evidence.k == 1:
            return Choice(
                collection, seed, evidence, 1, methods[0], technical_causes(collection, geometry)
            )
        k = nearest_k({k for by_k in labels.values() for k in by_k}, evidence.k)
        method, drawn = _best_method({m: labels[m] for m in methods if k in labels[m]}, evidence, k)
        warnings = technical_causes(collection, geometry, [labels[method][k]])
    return Choice(collection, seed, evidence, k, method, warnings, drawn)


def _best_method(labels: Labels, evidence: Evidence, k: int) -> tuple[str, bool]:
    """The method whose groups differ most over the levels, and whether it finds them at all.

    Like Fst, the difference is a variance among groups, to which a small group adds as much as a
    large one. Only methods that explain most of what the verdict's own groups do compete.
    """
    similarity = evidence.similarity
    assert similarity is not None
    ks = [one for one in {k, *evidence.levels} if all(one in by_k for by_k in labels.values())]
    explained, variance = (pd.DataFrame(0.0, list(labels), ks) for _ in range(2))
    for method, by_k in labels.items():
        for one in ks:
            codes = np.unique(np.asarray(by_k[one])[similarity.samples], return_inverse=True)[1]
            shares = np.bincount(codes) / len(codes)
            between = max(between_groups(similarity.total, codes), 1e-9)
            explained.loc[method, one] = between
            variance.loc[method, one] = between / max(1 - float(shares @ shares), 1 / len(codes))
    possible = explained[k].max()
    if k in evidence.levels:
        possible = between_groups(similarity.total, evidence.levels[k])
    able = explained.index[2 * explained[k] >= possible]
    if able.empty:
        return str(explained[k].idxmax()), False
    sound = [name for name in able if not (name in METHODS and METHODS[name].last_resort)]
    variance = variance.loc[sound or list(able)]
    return str((variance / variance.max()).sum(axis=1).idxmax()), True
