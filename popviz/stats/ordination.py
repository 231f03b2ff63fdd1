"""Samples as points in a few dimensions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from popviz.collection import CollectionLike
from popviz.errors import InputError, check_seed
from popviz.runtime.progress import waiting
from popviz.stats.arguments import as_distances
from popviz.stats.distance.geometry import Geometry


@dataclass(frozen=True, eq=False, repr=False)
class Ordination:
    """Principal coordinates; `np.asarray` gives them as samples x axes."""

    coordinates: pd.DataFrame
    explained: pd.Series
    """Each axis's share of the total sum of squares."""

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
    total = np.trace(geometry.gram, dtype=float) or 1.0
    return Ordination(
        pd.DataFrame(geometry.coordinates, distances.ids, names),
        pd.Series(geometry.eigenvalues / total, names, name="explained"),
    )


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
