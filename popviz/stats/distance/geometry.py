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
_WHOLE_SPECTRUM_UP_TO = 1000
"""Samples. All the eigenvalues of more would take longer than the rest of an analysis."""
_PROBES, _STEPS = 32, 30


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

    def positive_total(self) -> float:
        """The sum of all positive eigenvalues, which is the trace only for Euclidean distances."""
        with waiting("Principal axes"), blas_threads_for(self.gram.size):
            if len(self.gram) <= _WHOLE_SPECTRUM_UP_TO:
                negative = np.minimum(linalg.eigvalsh(self.gram), 0).sum(dtype=float)
            else:
                negative = _negative_total(self.gram)
        return float(max(np.trace(self.gram, dtype=float) - negative, self.eigenvalues.sum()))


def _negative_total(gram: NDArray[np.float32]) -> float:
    """Estimate the sum of the negative eigenvalues by Lanczos quadrature from random vectors."""
    n = len(gram)
    now = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (n, _PROBES)) / n**0.5
    before, length = np.zeros_like(now), np.zeros(_PROBES, np.float32)
    bands = np.zeros((_PROBES, _STEPS + 1, _STEPS + 1))
    for step in range(_STEPS):
        ahead = gram @ now - length * before
        bands[:, step, step] = along = (ahead * now).sum(axis=0)
        ahead -= along * now
        bands[:, step + 1, step] = length = np.linalg.norm(ahead, axis=0)
        before, now = now, ahead / np.where(length > 0, length, 1)
    values, vectors = np.linalg.eigh(bands[:, :-1, :-1])
    return float(n * (np.minimum(values, 0) * vectors[:, 0] ** 2).sum() / _PROBES)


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
