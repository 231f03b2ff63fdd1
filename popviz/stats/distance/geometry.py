"""Samples as points: the Gram matrix of a set of distances, and its principal axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.sparse.linalg import eigsh

from popviz.collection.distances import Distances
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import waiting
from popviz.runtime.threads import blas_threads_for

_DENSE_UP_TO = 400


@dataclass(frozen=True, eq=False)
class Geometry:
    """After this is built, no step depends on the number of markers."""

    gram: NDArray[np.float32]
    """Inner products of the centred points, n x n."""
    eigenvalues: NDArray[np.float64]
    """The largest, in descending order; those that are not positive are 0."""
    coordinates: NDArray[np.float64]
    """Samples x axes."""

    @classmethod
    def of(cls, distances: Distances, axes: int) -> "Geometry":
        """Double-centre the squared distances (Gower 1966) and find the first `axes` axes."""
        n = len(distances)
        require_memory(6 * n * n, f"Ordination of {n:,} samples", "Work on a subset.")
        gram = np.asarray(distances, dtype=np.float32)
        gram *= gram
        means = gram.mean(axis=1, dtype=float)
        offsets = (means - means.mean() / 2).astype(np.float32)
        gram -= offsets
        gram -= offsets[:, None]
        gram *= -0.5
        values, vectors = top_eigenpairs(gram, axes)
        values[values < 1e-6 * values[0]] = 0
        return cls(gram, values, vectors * np.sqrt(values))


def top_eigenpairs(
    matrix: NDArray[np.floating[Any]], count: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The largest eigenvalues of a symmetric matrix, descending, and their vectors as columns.

    Each vector's largest entry is positive, so that signs do not vary from run to run.
    """
    n = len(matrix)
    count = min(count, n)
    with waiting("Principal axes"), blas_threads_for(matrix.size):
        if n <= _DENSE_UP_TO or 8 * count > n:
            values, vectors = linalg.eigh(matrix, subset_by_index=(n - count, n - 1))
        elif not matrix.any():
            values, vectors = np.zeros(count), np.eye(n, count)
        else:
            start = np.random.default_rng(0).standard_normal(n).astype(matrix.dtype)
            values, vectors = eigsh(matrix, count, which="LA", v0=start, tol=1e-5)
    values, vectors = values[::-1].astype(float), vectors[:, ::-1].astype(float)
    return values, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
