"""Does a pattern hold on other loci? Principal axes, measured on loci they were not found on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from popviz.runtime.threads import in_threads
from popviz.verdict import effort, thresholds
from popviz.verdict.loci import Floats, Matrix
from popviz.verdict.similarity import Similarity, centre


@dataclass(frozen=True, eq=False)
class Axes:
    """The leading axes of the similarities. K groups give K - 1 of them."""

    values: Floats
    points: Matrix
    """Axes x samples."""
    strength: Floats
    """What is left of each eigenvalue on other loci: all of it, with ready distances."""
    error: float
    """The standard error of `strength` for an axis that is only noise."""

    @classmethod
    def of(cls, similarity: Similarity) -> "Axes":
        """The usual number of axes, or more if all those hold and a drop comes later."""
        most = max(2, len(similarity.samples) // 3)
        axes = cls._measured(similarity, min(most, effort.USUAL_GROUPS))
        if axes.n_holding < effort.USUAL_GROUPS:
            return axes
        values = leading_axes(similarity.total, min(most, effort.MOST_GROUPS))[0]
        last = max(levels_by_drop(values), default=0)
        return cls._measured(similarity, last + 1) if last >= effort.USUAL_GROUPS else axes

    @classmethod
    def _measured(cls, similarity: Similarity, count: int) -> "Axes":
        """Find the axes without each fold in turn, and measure them on that fold."""
        folds, total = similarity.folds, similarity.total
        values, points = leading_points(total, count)
        if len(folds) == 1:
            return cls(values, points, values, 0.0)

        def held_out(place: int) -> tuple[Floats, float]:
            fold, margin = folds[place], int(similarity.linked)
            others = total - folds[max(0, place - margin) : place + margin + 1].sum(axis=0)
            found, noise = leading_axes(others, count)[1], fold - total / len(folds)
            return ((fold @ found) * found).sum(axis=0), float(np.vdot(noise, noise))

        measured = in_threads(held_out, range(len(folds)), "Testing for structure")
        along, noises = zip(*measured, strict=True)
        error = np.sqrt(2 * sum(noises) * len(folds) / (len(folds) - 1)) / len(total)
        return cls(values, points, across_folds(np.array(along)), error)

    @property
    def n_holding(self) -> int:
        """How many axes, from the first, hold on other loci."""
        needed = np.maximum(thresholds.CHANCE * self.error, thresholds.SUPPORT * self.values)
        return int(np.cumprod(self.strength > needed).sum())


def across_folds(by_fold: Floats) -> Floats:
    """A sum over folds (the first axis) that no few stretches of loci can carry."""
    return np.asarray(len(by_fold) * np.median(by_fold, axis=0), float)


def levels_by_drop(values: Floats) -> list[int]:
    """Each K whose K - 1 axes stand clear of the next. The 1 is a sample's own similarity."""
    return (
        2 + np.flatnonzero(1 + values[:-1] > thresholds.DROP * (1 + values[1:].clip(0)))
    ).tolist()


def without_local_axes(similarity: Similarity) -> tuple[Similarity, bool]:
    """Take out the axes that a few stretches of loci carry; say if the first stood out as one."""
    folds, few = similarity.folds, len(similarity.folds) // 4
    values, vectors = leading_axes(similarity.total, effort.USUAL_GROUPS)
    by_fold = np.sort(((folds @ vectors) * vectors).sum(axis=1), axis=0)[::-1]
    local = (by_fold[:few].sum(axis=0) > thresholds.LOCAL * values) & (values > 0)
    if not local.any():
        return similarity, False
    gone = vectors[:, local]
    for fold in folds:
        fold -= gone @ (gone.T @ fold)
        fold -= (fold @ gone) @ gone.T
        centre(fold)
    striking = any(local[: k - 1].all() for k in levels_by_drop(values))
    return replace(similarity, folds=folds), striking


def leading_points(matrix: Matrix, count: int) -> tuple[Floats, Matrix]:
    """The largest eigenvalues, and the samples' places on their axes: axes x samples."""
    values, vectors = leading_axes(matrix, count)
    return values, np.ascontiguousarray((vectors * np.sqrt(values.clip(0))).T, np.float32)


def leading_axes(matrix: Matrix, count: int) -> tuple[Floats, Matrix]:
    """The largest eigenvalues, descending, and their vectors, by a few block Lanczos steps.

    Axes that stand out come exactly. Those of noise, which would take long to part, stay blended.
    """
    n, width = len(matrix), max(count, effort.USUAL_GROUPS)
    basis = None
    if n > 2 * width * effort.STEPS:
        basis, images = np.empty((2, width * effort.STEPS, n), np.float32)
        block = np.random.default_rng(0).standard_normal((width, n), np.float32)
        for done in range(0, len(basis), width):
            for _ in range(2):  # once leaves too much rounding error
                block = block - block @ basis[:done].T @ basis[:done]
                block = np.linalg.qr(block.T)[0].T
            basis[done : done + width] = block
            block = images[done : done + width] = block @ matrix
        matrix = images @ basis.T
    values, vectors = linalg.eigh(matrix, driver="evd")
    vectors = np.asarray(vectors[:, ::-1][:, :count], np.float32)
    return values[::-1][:count].astype(float), vectors if basis is None else np.asarray(
        basis.T @ vectors
    )
