"""Groupings of the similarities: finding them, and how firmly they stand."""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.threads import in_threads
from popviz.stats.cluster.hartigan import improve
from popviz.verdict import effort
from popviz.verdict.lloyd import lloyd
from popviz.verdict.loci import Floats, Matrix
from popviz.verdict.similarity import Similarity

Codes = NDArray[np.int64]
"""A group number from 0 for each of `Similarity.samples`; no number is skipped."""


def grouped(gram: Matrix, points: Matrix, k: int, rng: np.random.Generator, starts: int) -> Codes:
    """K-means on the first k - 1 axes, then finished on all of `gram`."""
    codes = lloyd(points[: k - 1], rng.random((starts, k, effort.TRIES)))
    improve(gram, codes, k)
    return codes


def means(codes: Codes) -> Matrix:
    """Groups x samples: the weights that average over each group."""
    members = codes == np.arange(codes.max() + 1)[:, None]
    return np.asarray(members / members.sum(axis=1, keepdims=True), np.float32)


def between_groups(similarities: Matrix, codes: Codes) -> float:
    """The sum of squares between groups."""
    weights = means(codes)
    return float(((weights @ similarities) * weights).sum(axis=1) @ np.bincount(codes))


def stability(similarity: Similarity, codes: Codes, seed: int) -> Floats:
    """Each group's mean Jaccard overlap with what it becomes on resampled loci (Hennig 2007).

    K-means moves samples from where `codes` put them, once with all loci and then with a quarter
    of the folds left out, so that only the change of loci counts against a group.
    """
    folds, k = similarity.folds, codes.max() + 1

    def settled(similarities: Matrix, start: Codes) -> Codes:
        moved = start.copy()
        improve(similarities, moved, k)
        return moved

    whole = settled(similarity.total, codes)

    def overlap(left_out: Codes) -> Floats:
        moved = settled(similarity.total - folds[left_out].sum(axis=0), whole)
        stayed = np.bincount(whole, moved == whole)
        return np.asarray(stayed / (np.bincount(whole) + np.bincount(moved) - stayed))

    rng = np.random.default_rng(seed)
    draws = [rng.permutation(len(folds))[: -(-len(folds) // 4)] for _ in range(effort.RESAMPLES)]
    return np.asarray(np.mean(list(in_threads(overlap, draws, "Resampling loci")), axis=0))
