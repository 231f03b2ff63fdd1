"""What a tree is built from, and how often its branches come back when loci are resampled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from popviz.collection import Collection, as_collection, as_labels
from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.jit import kernel
from popviz.runtime.memory import require_memory
from popviz.runtime.threads import in_threads, thread_count
from popviz.stats.distance import Distances, distance
from popviz.stats.popgen.group_distance import group_distance

Branches = tuple[NDArray[np.float64], NDArray[np.float64]]
"""A tree's joins in SciPy's form, and the length of the branch above each node."""

_NO_LENGTH = 1e-9
"""A branch this much shorter than the longest is rounding: it only orders tied or equal tips."""


@dataclass(frozen=True)
class TreeInput:
    """Distances and, where there are genotypes, the means to measure them again."""

    distances: Distances
    collection: Collection | None
    measure: Callable[[Collection], Distances]

    @classmethod
    def of(cls, data: Any, metric: str | None) -> "TreeInput":
        """From a collection, an analysis, distances or a square matrix."""
        held = getattr(data, "collection", data)
        collection = held if isinstance(held, Collection) else None
        if collection is None and metric is not None:
            raise InputError("metric= needs genotypes, but these are ready distances.")
        if collection is not None and (collection is data or metric is not None):
            distances = distance(collection, metric or "shared_alleles")
        else:
            distances = Distances.from_matrix(data)
        if (n := len(distances)) < 2:
            raise InputError("A tree needs at least 2 samples.")
        distances.require_defined("A tree")
        require_memory(5 * n * n, f"A tree of {n:,} samples", "Work on a subset.")
        if collection is not None:
            distances = replace(distances, passport=collection.passport)
        return cls(distances, collection, partial(distance, metric=distances.metric))

    @classmethod
    def among(cls, data: Any, groups: Any, metric: str | None) -> "TreeInput":
        """With groups for tips."""
        collection = as_collection(data)
        labels = as_labels(groups, collection)
        table = partial(group_distance, groups=labels, metric=metric or "nei")
        distances = cls.of(table(collection), None).distances

        def measure(drawn: Collection) -> Distances:
            return replace(distances, condensed=squareform(table(drawn), checks=False))

        return cls(distances, collection, measure)

    @property
    def has_loci(self) -> bool:
        return self.collection is not None and len(self.collection.loci) > 1

    @property
    def simulated(self) -> bool:
        return self.collection is not None and self.collection.simulated

    def support(
        self,
        tree: Branches,
        build: Callable[[Distances], Branches],
        replicates: int,
        seed: int,
        *,
        rooted: bool,
    ) -> NDArray[np.float64] | None:
        """For each join, the percentage of replicates whose tree has the branch above it.

        Each replicate takes the tips in a new order, or ties would always break the same way and
        pass for support. A pair that shares none of the loci drawn is put at the mean distance,
        and groups that share no allele at twice the largest.
        """
        check_counts(0, bootstrap=replicates)
        check_seed(seed)
        if not replicates:
            return None
        collection, n = self.collection, len(self.distances)
        if collection is None or not self.has_loci:
            raise InputError(
                "Bootstrap support needs two or more loci to resample, which distances alone do "
                "not have. Pass the collection, or bootstrap=0."
            )
        job = f"Bootstrapping a tree of {n:,} samples"
        require_memory(16 * n * n * thread_count(), job, "Use bootstrap=0, or a subset.")
        keys = np.random.default_rng(0).integers(1, 2**62, n)
        wanted = _name_branches(*tree, keys, rooted)
        mean, far = self.distances.condensed.mean(), 2 * self.distances.condensed.max()

        def replicate(number: int) -> NDArray[np.bool_]:
            rng = np.random.default_rng([seed, number])
            drawn, order = self.measure(_resampled(collection, rng)), rng.permutation(n)
            shuffled = _reordered(drawn.condensed, drawn.row_starts, order, mean, far)
            drawn = replace(drawn, condensed=shuffled)
            return np.isin(wanted, _name_branches(*build(drawn), keys[order], rooted))

        found = sum(in_threads(replicate, range(replicates), "Bootstrapping the tree"))
        return np.where(wanted == 0, np.nan, 100 * found / replicates)


def _resampled(collection: Collection, rng: np.random.Generator) -> Collection:
    old = collection.genotypes
    loci = np.sort(rng.integers(0, old.n_loci, old.n_loci))
    new = old.take_loci(loci)
    shifts = np.repeat(old.offsets[loci] - new.offsets[:-1], new.n_alleles)
    return replace(
        collection,
        genotypes=new,
        _locus_table=collection.locus_table.iloc[loci],
        alleles=collection.alleles[shifts + np.arange(len(shifts))],
    )


@kernel
def _reordered(
    condensed: NDArray[np.float64],
    starts: NDArray[np.int64],
    order: NDArray[np.int64],
    unknown: float,
    infinite: float,
) -> NDArray[np.float64]:
    result = np.empty(len(condensed))
    for i in range(len(order)):
        for j in range(i + 1, len(order)):
            value = condensed[starts[min(order[i], order[j])] + max(order[i], order[j])]
            result[starts[i] + j] = (
                value if np.isfinite(value) else infinite if value > 0 else unknown
            )
    return result


def _name_branches(
    linkage: NDArray[np.float64],
    lengths: NDArray[np.float64],
    keys: NDArray[np.int64],
    rooted: bool,
) -> NDArray[np.int64]:
    """For each join, the exclusive or of its tips' random keys; 0 if there is no inner branch.

    Without a root, a branch has one name from either side, and the top two branches are one.
    """
    n = len(keys)
    found = keys.tolist()
    for left, right in linkage[:, :2].astype(int).tolist():
        found.append(found[left] ^ found[right])
    names, spans = np.array(found), np.abs(lengths)
    if not rooted:
        left, right = int(linkage[-1, 0]), int(linkage[-1, 1])
        inner = min(left, right) >= n
        spans[left] = spans[right] = abs(lengths[left] + lengths[right]) * inner
        names = np.minimum(names, names ^ names[-1])
    return (names * (spans > _NO_LENGTH * np.abs(lengths).max()))[n:]
