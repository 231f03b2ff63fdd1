"""Sparse least-squares factorisation of the genotypes, computed on their inner products.

The groups are the corners of a simplex and each sample is a point in it. Plain least squares
pushes the corners outwards until the simplex holds all the noise, which makes every sample look
mixed. So while the corners are sought, shares that noise explains are set to 0.
"""

import numpy as np

from popviz.stats.ancestry.likelihood import Likelihood
from popviz.stats.ancestry.relationship import Relationship
from popviz.stats.ancestry.simplex import Floats, Simplex
from popviz.stats.ancestry.starts import cluster_starts, corner_start, split_start
from popviz.stats.cluster.align import Memberships, one_hot

_TRIAL_STEPS = 4
_ROUNDS = 4
_STEPS_A_ROUND = 8
_MOMENTUM = 0.7
_OVERDISPERSED = 1.1
_MOST_HIDDEN = 3
"""How many groups to seek beyond those that the clear axes show."""


def factorise(
    relationship: Relationship,
    k: int,
    rng: np.random.Generator,
    *,
    wary: bool = True,
    likelihood: Likelihood | None = None,
) -> tuple[Memberships, float]:
    """Q, and its penalised squared error up to a constant.

    With a `likelihood`, least squares only finds the groups. Otherwise see `Simplex.shares`.
    """
    n, axes = len(relationship.weights), relationship.coordinates
    if k == 1 or not axes.any():
        return np.full((n, k), 1 / k), 0.0
    points = axes[:, : k - 1]
    starts = [corner_start(points, k), *cluster_starts(points, k, rng)]
    trials = [Simplex(relationship, one_hot(labels + 1, k)) for labels in starts]
    for trial in trials:
        trial.settle(_TRIAL_STEPS, points)
        trial.settle(1, axes)
    best = min(trials, key=Simplex.error)
    space: Floats | None = axes
    if relationship.n_clear and 0 < k - 1 - relationship.n_clear <= _MOST_HIDDEN:
        split = Simplex(relationship, one_hot(split_start(relationship, k, rng) + 1, k))
        for trial in best, split:
            trial.settle(_STEPS_A_ROUND, None)
        best, space = min(best, split, key=Simplex.error), None
    if likelihood:
        return likelihood.shares(best.q, relationship), best.error()
    # Corners that lie too far in make mixed samples look unmixed, and would then stay there.
    if best.dispersion() > _OVERDISPERSED:
        best.loosen()
        best.settle(_STEPS_A_ROUND, space, _MOMENTUM)
    for _ in range(_ROUNDS):
        best.estimate_sparsity()
        if best.settle(_STEPS_A_ROUND, space, _MOMENTUM) == 1:
            break
    best.settle(_STEPS_A_ROUND, None)
    return best.shares(wary), best.error()
