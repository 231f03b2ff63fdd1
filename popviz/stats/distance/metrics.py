"""Each metric as a ratio of bit counts over the planes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Collection
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import progress
from popviz.runtime.threads import run_in_threads, spans
from popviz.stats.distance.kernels import Bits, add_crossings
from popviz.stats.distance.planes import Planes, bit_planes
from popviz.stats.distance.tables import add_bruvo, add_rogers

Term = tuple[Bits, Bits, float]
"""Planes x and y and a weight: counts where one sample has x and the other has y."""

_ROWS_A_TASK = 64


class _PairSum:
    """A running sum for each pair of samples."""

    def __init__(self, n_samples: int) -> None:
        self.n_samples = n_samples
        self.values = np.zeros(n_samples * (n_samples - 1) // 2)

    def add(self, terms: list[Term]) -> None:
        def add_rows(rows: slice) -> None:
            for x, y, weight in terms:
                add_crossings(x, y, float(weight), self.values, rows.start, rows.stop)

        run_in_threads(add_rows, spans(self.n_samples, _ROWS_A_TASK), "Comparing samples")


def measure(collection: Collection, metric: str, repeats: Any = None) -> NDArray[np.float64]:
    """Condensed distances; NaN for a pair with no locus typed in both."""
    genotypes, n = collection.genotypes, len(collection)
    if metric == "rogers" and genotypes.n_alleles.max() <= 2:
        metric = "shared_alleles"  # The same, with two alleles.
    by_presence = metric in ("jaccard", "dice")
    require_memory(
        (12 if by_presence else 8) * n * n,
        f"Comparing {n:,} samples",
        "Work on a subset, or on a larger machine.",
    )
    whole = math.lcm(2, *range(1, genotypes.ploidy + 1))
    apart, typed, common = _PairSum(n), _PairSum(n), _PairSum(n)
    if metric == "bruvo":
        add_bruvo(apart.values, collection, 2 * whole, repeats)
    elif metric == "rogers":
        add_rogers(apart.values, collection, 2 * whole)
    complete_loci = 0
    for planes in progress(bit_planes(genotypes, whole), "Distances"):
        if planes.typed is None:
            complete_loci += planes.n_loci
        else:
            typed.add([(planes.typed, planes.typed, 1)])
        if by_presence:
            bands = list(presence_planes(planes, collection.kind == "dominant"))
            apart.add([(present, absent, 1) for present, absent in bands])
            common.add([(present, present, 2 if metric == "dice" else 1) for present, _ in bands])
        elif metric != "bruvo" and (metric != "rogers" or planes.mirrored):
            apart.add(list(_differences(planes, squared=metric == "euclidean")))

    loci: float | NDArray[np.float64] = complete_loci
    if complete_loci < genotypes.n_loci:
        loci = np.add(typed.values, complete_loci, out=typed.values)
        loci[loci == 0] = np.nan
    values = apart.values
    if by_presence:
        values /= np.maximum(np.add(common.values, values, out=common.values), 1)
        values[np.isnan(loci)] = np.nan
        return values
    values /= loci
    if metric != "euclidean":
        return np.divide(values, 2 * whole, out=values)
    # A SNP's dosage or a band counts one of two alleles; SSRs count all theirs.
    per_allele = 1 if collection.kind == "ssr" else 0.5
    values *= per_allele * genotypes.n_loci * (genotypes.ploidy / whole) ** 2
    return np.sqrt(values, out=values)


def _differences(planes: Planes, squared: bool) -> Iterator[Term]:
    """Terms that sum, over alleles, the difference of two samples' shares, or its square."""
    alleles = 2 if planes.mirrored else 1
    for k, step in enumerate(planes.steps):
        yield planes.at_least[k], planes.below[k], alleles * step * (step if squared else 1)
        for lower in range(k if squared else 0):
            yield planes.at_least[k], planes.below[lower], alleles * 2 * step * planes.steps[lower]


def presence_planes(planes: Planes, dominant: bool) -> Iterator[tuple[Bits, Bits]]:
    """Where each allele is present, and where it is absent."""
    if planes.steps:
        yield planes.at_least[0], planes.below[0]
    if planes.mirrored and not dominant:
        yield planes.below[-1], planes.at_least[-1]
