"""How much of the apparent admixture is only noise, estimated from the samples themselves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import erfcx

Floats = NDArray[np.float64]

_ROOT_TWO_PI = np.sqrt(2 * np.pi)
_ROUNDS = 12
_USUAL_OTHERS = 4


@dataclass(frozen=True, eq=False)
class Sparsity:
    """Some samples are unmixed; in the others, each minor share is either 0 or anywhere above."""

    unmixed: Floats
    """For each sample, the chance that it is unmixed."""
    threshold: float
    """The squared z-score above which a mixed sample's minor share is more likely real than 0."""

    @classmethod
    def of(cls, shares: Floats, errors: Floats) -> Sparsity:
        """Fit by EM to samples x (K - 1) unbounded minor shares and their standard errors."""
        others = max(2, shares.shape[1])
        few = cls._fit(shares, errors, min(others, _USUAL_OTHERS))
        # Where nobody is unmixed, samples tend to have some of every group.
        thorough = others > _USUAL_OTHERS and few.unmixed.mean() < 0.02
        return cls._fit(shares, errors, others) if thorough else few

    @classmethod
    def _fit(cls, shares: Floats, errors: Floats, m: int) -> Sparsity:
        """A real share s has the density m (1 - s)^(m - 1), as in a random mix of m + 1 groups."""
        z = (shares / errors).clip(-3, 8)
        width = np.minimum(1, m * _ROOT_TWO_PI * errors)
        thinning = (1 - shares.clip(0, 0.3)) ** (m - 1)
        odds_real = np.ascontiguousarray((erfcx(-z / np.sqrt(2)) / 2 * width * thinning).T)
        # With more zeros than this, mixed samples could not be told from unmixed ones.
        most_zero = max(0.5, 1 - 2 / shares.shape[1])
        share_unmixed = share_zero = 0.5
        for _ in range(_ROUNDS):
            either = share_zero + (1 - share_zero) * odds_real
            with np.errstate(over="ignore"):
                unmixed = 1 / (1 + either.prod(axis=0) * (1 / share_unmixed - 1))
            share_unmixed = min(max(unmixed.mean(), 0.001), 0.999)
            mixed = 1 + 1e-9 - unmixed
            zero = ((share_zero / either) @ mixed).mean() / mixed.sum()
            share_zero = min(max(zero, 0.001), most_zero)
        threshold = 2 * np.log(share_zero / (1 - share_zero) / np.median(width))
        # Without some threshold the corners would drift outwards, the faster the more noise.
        least = np.clip(8 * np.median(errors), 0.3, 1)
        return cls(unmixed, float(np.clip(threshold, least, 16)))
