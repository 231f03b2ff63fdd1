"""A few samples that stand apart, such as wild relatives in a crop collection.

They can be plain one by one and yet too few to turn a principal axis, so they are sought directly.
"""

import numpy as np
from numpy.typing import NDArray

from popviz.runtime.threads import in_threads
from popviz.verdict import effort, thresholds
from popviz.verdict.axes import across_folds
from popviz.verdict.loci import Matrix
from popviz.verdict.similarity import Similarity


def distinct_few(similarity: Similarity) -> tuple[NDArray[np.bool_], float]:
    """The likeliest small group, and its eigenvalue on loci that it was not found on."""
    total = similarity.total

    def held_out(fold: Matrix) -> float:
        members = _likeliest(total - fold)
        return float(fold[np.ix_(members, members)].sum() / max(1, members.sum()))

    by_fold = list(in_threads(held_out, similarity.folds, "Seeking small groups"))
    return _likeliest(total), float(across_folds(np.array(by_fold)))


def _likeliest(similarities: Matrix) -> NDArray[np.bool_]:
    """Grow sets from the samples with the closest neighbours, as a mixture of two normals would."""
    n, fellows = len(similarities), thresholds.SMALLEST_GROUP - 1
    noise = np.vdot(similarities, similarities) / n**2
    closest = np.partition(similarities, -fellows, axis=1)[:, -fellows]
    seeds = np.argsort(-closest, kind="stable")[: effort.SEEDS]
    members = similarities[seeds] >= closest[seeds, None]
    members[np.arange(len(seeds)), seeds] = True
    for step in range(effort.STEPS + 1):
        sizes = members.sum(axis=1, keepdims=True).clip(2, n - 1)
        likeness = members.astype(np.float32) @ similarities / (sizes - members)
        inside = (likeness * members).sum(axis=1, keepdims=True) / sizes
        odds = np.log(n / sizes - 1)
        if step < effort.STEPS:
            members = likeness > inside / 2 + noise * odds
    gains = ((sizes - 1) * inside / 2 - noise * (sizes * odds - n * np.log1p(-sizes / n))).ravel()
    small = (sizes.ravel() > fellows) & (2 * sizes.ravel() < n)
    return np.asarray(members[np.where(small, gains, -np.inf).argmax()] & small.any())
