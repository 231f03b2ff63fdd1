"""Samples as points in a few dimensions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from popviz.collection import CollectionLike, Genotypes, as_collection
from popviz.collection.shares import Shares
from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import progress, waiting
from popviz.stats.arguments import as_distances
from popviz.stats.distance.geometry import Geometry, top_eigenpairs


@dataclass(frozen=True, eq=False, repr=False)
class Ordination:
    """Samples on a few axes; `np.asarray` gives them as samples x axes."""

    coordinates: pd.DataFrame
    explained: pd.Series
    """Each axis's share of the variance: of the sum of all positive eigenvalues."""

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.coordinates, dtype=dtype)

    def __repr__(self) -> str:
        shares = ", ".join(f"{axis} {share:.1%}" for axis, share in self.explained[:3].items())
        return f"<Ordination of {len(self.coordinates):,} samples: {shares}>"


def pcoa(distances: CollectionLike | ArrayLike, axes: int = 10) -> Ordination:
    """Principal coordinates analysis (Gower 1966). An axis that explains nothing is all 0.

    >>> pcoa([[0, 1, 3], [1, 0, 2], [3, 2, 0]]).coordinates["PCo1"].round(2).tolist()
    [-1.33, -0.33, 1.67]
    """
    distances = as_distances(distances)
    if len(distances) < 2 or axes < 1:
        raise InputError("PCoA needs at least 2 samples and 1 axis.")
    distances.require_defined("PCoA")
    geometry = Geometry.of(distances, axes)
    names = [f"PCo{axis + 1}" for axis in range(len(geometry.eigenvalues))]
    total = geometry.positive_total() or 1.0
    return Ordination(
        pd.DataFrame(geometry.coordinates, distances.ids, names),
        pd.Series(geometry.eigenvalues / total, names, name="explained"),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Pca(Ordination):
    """Principal components, and the alleles that make them."""

    loadings: pd.DataFrame
    """By locus and allele; each axis has length 1. Of two alleles, only the second is listed."""


def pca(collection: CollectionLike, axes: int = 10) -> Pca:
    """Principal components of the allele shares (copies / ploidy), centred and not scaled.

    A missing call takes the mean, which draws poorly typed samples towards the centre; `pcoa`
    does not. An axis that explains nothing is all 0.

    >>> import popviz as pv
    >>> pca(pv.Collection.from_dosages([[0, 0], [0, 0], [2, 2]]), axes=1).explained.round().tolist()
    [1.0]
    """
    check_counts(axes=axes)
    collection = as_collection(collection)
    genotypes, n = collection.require_genotypes("PCA"), len(collection)
    if n < 2:
        raise InputError("PCA needs at least 2 samples.")
    listed = _listed(genotypes)
    side = min(n, int(listed.sum()))
    require_memory(12 * n * side, f"PCA of {n:,} samples", "Work on a subset.")
    if side < n:
        x = np.vstack(list(_centred(genotypes)))
        products = x @ x.T
        values, loadings = top_eigenpairs(products, axes)
        points = x.T @ loadings
    else:
        products = np.zeros((n, n), np.float32)
        for x in _centred(genotypes):
            products += x.T @ x
        values, vectors = top_eigenpairs(products, axes)
        lengths = np.sqrt(np.maximum(values, 1e-12))
        points, weights = vectors * lengths, (vectors / lengths).astype(np.float32)
        loadings = np.vstack([x @ weights for x in _centred(genotypes)]).astype(float)
    real = values > max(0, 1e-6 * values[0])
    signs = real * np.sign(points[np.abs(points).argmax(axis=0), np.arange(len(values))])
    names = [f"PC{axis + 1}" for axis in range(len(values))]
    alleles = [collection.loci.repeat(genotypes.n_alleles)[listed], collection.alleles[listed]]
    return Pca(
        pd.DataFrame(points * signs, collection.ids, names),
        pd.Series(real * values / (np.trace(products, dtype=float) or 1), names, name="explained"),
        pd.DataFrame(
            loadings * signs, pd.MultiIndex.from_arrays(alleles, names=["locus", "allele"]), names
        ),
    )


def _listed(genotypes: Genotypes) -> NDArray[np.bool_]:
    """All alleles but the first of each two, which mirrors the second."""
    listed = np.ones(genotypes.offsets[-1], bool)
    listed[genotypes.offsets[:-1][genotypes.n_alleles == 2]] = False
    return listed


def _centred(genotypes: Genotypes) -> Iterator[NDArray[np.float32]]:
    """Blocks of `_listed` alleles x samples. Beside loci of more, one of two counts twice."""
    mixed = genotypes.n_alleles.max() > 2
    for block in progress(genotypes.blocks(), "Principal components"):
        parts = [part.deviations for part in Shares.of(block, rare=None)]
        x, rows = parts[0], np.where(block.n_alleles == 2, 1, block.n_alleles)
        if len(block.general):
            packed = np.repeat(block.is_packed, rows)
            x = np.empty((len(packed), block.n_samples), np.float32)
            x[~packed] = parts[-1][_listed(block.take_loci(~block.is_packed))]
            x[packed] = parts[0][: len(block.packed)]
        if mixed:
            x[np.repeat(block.n_alleles == 2, rows)] *= np.float32(2**0.5)
        yield x


def tsne(
    distances: CollectionLike | ArrayLike, *, perplexity: float = 30, seed: int = 0
) -> pd.DataFrame:
    """A two-dimensional t-SNE map (van der Maaten and Hinton 2008), started from the PCoA.

    It keeps neighbours together; the gaps between its clumps mean little. In small collections
    `perplexity` is lowered to a third of the samples.
    """
    from sklearn.manifold import TSNE

    distances = as_distances(distances)
    if len(distances) < 4 or perplexity <= 0:
        raise InputError("t-SNE needs at least 4 samples and a perplexity above 0.")
    distances.require_defined("t-SNE")
    start = np.asarray(pcoa(distances, axes=2))
    start = 1e-4 * start / (start[:, 0].std() or 1)
    start += np.random.default_rng(check_seed(seed)).normal(0, 1e-6, start.shape)
    perplexity = min(perplexity, (len(distances) - 1) / 3)
    model = TSNE(metric="precomputed", init=start, perplexity=perplexity, random_state=seed % 2**32)
    with waiting("t-SNE"):
        points = model.fit_transform(np.asarray(distances, dtype=np.float32))
    return pd.DataFrame(points.astype(float), distances.ids, ["tSNE1", "tSNE2"])
