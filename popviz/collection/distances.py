"""Pairwise distances between samples."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from popviz.errors import InputError, name_some

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Distances:
    """Distances between all pairs of samples; `np.asarray(d)` is the n x n matrix.

    A pair with no locus typed in both has the distance NaN.
    """

    condensed: NDArray[np.float64]
    """The upper triangle row by row, as SciPy stores it."""
    ids: pd.Index
    metric: str
    passport: pd.DataFrame | None = None
    """That of the collection measured, so that groups can be named by a column."""

    def __post_init__(self) -> None:
        self.condensed.flags.writeable = False

    @classmethod
    def from_matrix(cls, matrix: Any, ids: Iterable[object] | None = None) -> Distances:
        """Check and wrap a square matrix. A DataFrame's index serves as the ids."""
        import pandas as pd
        from scipy.spatial.distance import squareform

        from popviz.collection.ids import as_ids

        # A collection of ready distances, or an analysis, holds them.
        for held in ("given_distances", "distances"):
            if isinstance(inside := getattr(matrix, held, None), Distances):
                return inside
        if isinstance(matrix, Distances):
            return matrix
        if hasattr(matrix, "genotypes"):
            raise InputError("Expected distances, got genotypes. Use popviz.distance(collection).")
        if isinstance(matrix, pd.DataFrame) and ids is None:
            ids = matrix.index
        try:
            square = np.asarray(matrix, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"A distance matrix must hold only numbers: {error}") from error
        if square.ndim != 2 or square.shape[0] != square.shape[1]:
            raise InputError(f"A distance matrix must be square; this has shape {square.shape}.")
        index = as_ids((f"S{i + 1}" for i in range(len(square))) if ids is None else ids)
        if len(index) != len(square):
            raise InputError(f"Got {len(index):,} ids for {len(square):,} rows of distances.")
        for fault, wrong in (
            ("differs from its mirror image", ~np.isclose(square, square.T, equal_nan=True)),
            ("is negative or infinite", (square < 0) | np.isinf(square)),
            ("is not 0 (is this a similarity matrix?)", np.diag(np.diag(square) > 1e-6)),
        ):
            if wrong.any():
                i, j = np.argwhere(wrong)[0]
                raise InputError(
                    f"The distance from {index[i]} to {index[j]}, {square[i, j]:g}, {fault}."
                )
        return cls(squareform(square, checks=False), index.rename("id"), "given")

    def __len__(self) -> int:
        return len(self.ids)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        from scipy.spatial.distance import squareform

        return squareform(self.condensed.astype(dtype or float, copy=False), checks=False)

    def to_frame(self) -> pd.DataFrame:
        """The square matrix with ids on both axes."""
        import pandas as pd

        return pd.DataFrame(np.asarray(self), self.ids, self.ids, copy=False)

    @property
    def row_starts(self) -> NDArray[np.int64]:
        """The pair i < j is at `condensed[row_starts[i] + j]`."""
        return row_starts(len(self))

    def rows(self, samples: NDArray[np.integer[Any]]) -> NDArray[np.float64]:
        """The given rows of the square matrix, without building the rest."""
        starts = self.row_starts
        rows = np.zeros((len(samples), len(self)))
        for row, i in zip(rows, samples.tolist(), strict=True):
            row[:i] = self.condensed[starts[:i] + i]
            row[i + 1 :] = self.condensed[starts[i] + i + 1 : starts[i] + len(self)]
        return rows

    def take(self, samples: NDArray[np.integer[Any]]) -> Distances:
        """The distances among the samples at the given positions, none of them repeated."""
        starts, n = self.row_starts, len(samples)
        condensed = np.empty(n * (n - 1) // 2)
        for i, start in enumerate(row_starts(n)[:-1]):
            one, rest = samples[i], samples[i + 1 :]
            pairs = starts[np.minimum(one, rest)] + np.maximum(one, rest)
            condensed[start + i + 1 : start + n] = self.condensed[pairs]
        return Distances(condensed, self.ids[samples], self.metric, self.passport)

    def pairs(self, where: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The positions (i < j) of the pairs at which a condensed mask is true: pairs x 2."""
        found, starts = np.flatnonzero(where), self.row_starts
        first = np.searchsorted(starts + np.arange(len(self)) + 1, found, side="right") - 1
        return np.column_stack([first, found - starts[first]])

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the distances; 0 when they differ only by rounding."""
        mean, size = self.condensed.mean(), len(self.condensed)
        pieces = np.array_split(self.condensed, 1 + size // 2**16)
        spread = float(np.sqrt(sum(((piece - mean) ** 2).sum() for piece in pieces) / size))
        return spread if spread > 1e-12 * mean else 0.0

    def count_distinct(self) -> int:
        """The samples that are not at distance 0 from an earlier one."""
        return len(self) - len(np.unique(self.pairs(self.condensed == 0)[:, 1]))

    def require_defined(self, job: str) -> None:
        """Raise an `InputError` naming the pairs that have no distance, if there are any."""
        if not np.isnan(self.condensed.sum()):
            return
        pairs = self.pairs(np.isnan(self.condensed))
        named = [f"{self.ids[i]} and {self.ids[j]}" for i, j in pairs[:3]]
        raise InputError(
            f"{job} needs a distance for every pair, but {len(pairs):,} "
            f"{'pair shares' if len(pairs) == 1 else 'pairs share'} no typed locus "
            f"({name_some(named)}{', ...' if len(pairs) > 3 else ''}). Drop poorly typed samples "
            "with collection.filter(max_missing=...), or let popviz.analyze set them aside."
        )

    def __repr__(self) -> str:
        return f"<Distances: {self.metric}, {len(self):,} samples>"


def row_starts(n: int) -> NDArray[np.int64]:
    """See `Distances.row_starts`."""
    rows = np.arange(n)
    return rows * (2 * n - rows - 3) // 2 - 1
