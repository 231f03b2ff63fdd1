"""Alternating least squares: the groups as corners of a simplex, the samples as points in it."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from popviz.stats.ancestry.relationship import Relationship
from popviz.stats.ancestry.simplex_kernels import place
from popviz.stats.ancestry.sparsity import Sparsity
from popviz.stats.cluster.align import Memberships

Floats = NDArray[np.float64]

_FIRST, _LOOSE, _UNMIXED = 12.0, 2.5, 30.0
"""Squared z-scores below which a share is set to 0."""
_SETTLED = 1e-3
"""The mean share of a sample's ancestry that may still move in a step."""
_CAUTION = 0.85
"""Standard errors are understated by this, as hiding admixture is the worse mistake."""
_LEAST_TRUST = 0.1


class Simplex:
    """A corner is held as a weighted sum of the samples, so only inner products are needed."""

    def __init__(self, relationship: Relationship, q: Memberships) -> None:
        self.samples, self.q = relationship, q
        self.thresholds = np.full(len(q), _FIRST)

    def settle(self, steps: int, points: Floats | None, momentum: float = 0.0) -> int:
        """Move corners and samples in turn, on `points` or else exactly; count the steps taken."""
        q, last = self.q, None
        ridge, precision = 1e-6 * np.eye(q.shape[1]), self.samples.typed / self.thresholds
        for step in range(1, steps + 1):
            weighted = q * self.samples.weights[:, None]
            corners = weighted @ np.linalg.inv(q.T @ weighted + ridge)
            self._move(corners if last is None else corners + momentum * (corners - last), points)
            last, before = corners, q.copy()
            self.slopes = q @ self.products - self.pulls
            place(q, self.slopes, self.apart, self.noise, precision, 2)
            if np.abs(q - before).sum() < 2 * _SETTLED * len(q):
                return step
        return steps

    def _move(self, corners: Floats, points: Floats | None) -> None:
        """Work out the corners' inner products with the samples (`pulls`) and with each other."""
        samples = self.samples
        root = np.sqrt(samples.weights)[:, None]
        scaled = corners / root
        if points is None:
            self.pulls = samples.gram @ scaled.astype(np.float32) / root
        else:
            self.pulls = points @ (points.T @ corners)
        self.corners, self.products = corners, corners.T @ self.pulls
        apart = _apart(self.products)
        self.apart = np.maximum(apart, 1e-6 * apart.max() + 1e-12)
        # Along the edge between two corners, the corners' own noise adds to the sample's.
        blur = samples.scatter * _apart(scaled.T @ scaled) / self.apart
        self.noise = samples.noise * (1 + blur) + 1e-6 * self.apart

    def error(self) -> float:
        """The squared error up to a constant, plus a price for each share that is not 0."""
        squares = self.samples.weights @ np.einsum("ij,ij->i", self.slopes - self.pulls, self.q)
        return float(squares + _FIRST * self.samples.noise * np.count_nonzero(self.q))

    def _minor_shares(
        self, q: Memberships, slopes: Floats, main: NDArray[np.intp]
    ) -> tuple[Floats, Floats]:
        """The share that each other group would get if it could be negative, and its error."""
        n, k = q.shape
        minor = np.arange(k) != main[:, None]
        unbounded = q - (slopes - slopes[np.arange(n), main][:, None]) / self.apart[main]
        errors = np.sqrt((self.noise / self.apart)[main] / self.samples.typed[:, None])
        return unbounded[minor].reshape(n, -1), errors[minor].reshape(n, -1)

    def dispersion(self) -> float:
        """The samples' scatter around their main corners; about 1 where it is only noise."""
        main = self.q.argmax(axis=1)
        slopes = self.products[main] - self.pulls
        shares, errors = self._minor_shares(np.zeros_like(self.q), slopes, main)
        return float(((shares / errors) ** 2).mean())

    def loosen(self) -> None:
        """Keep all but the smallest shares, which lets the corners move outwards."""
        self.thresholds[:] = _LOOSE

    def estimate_sparsity(self, sweeps: int = 4) -> tuple[Memberships, Sparsity]:
        """Set the thresholds anew, from the plain least-squares shares, which are returned too."""
        q, slopes = self.q.copy(), self.slopes.copy()
        place(q, slopes, self.apart, np.zeros_like(self.apart), self.samples.typed, sweeps)
        shares, errors = self._minor_shares(q, slopes, q.argmax(axis=1))
        sparsity = Sparsity.of(shares, _CAUTION * errors)
        self.thresholds = np.where(sparsity.unmixed > 0.5, _UNMIXED, sparsity.threshold)
        return q, sparsity

    def shares(self, wary: bool) -> Memberships:
        """Least-squares shares if a sample is mixed, and its chance of each group if it is not.

        Noise alone can be cut into groups that look sharp. With `wary`, an edge is trusted only
        as far as it runs along the clear axes, so such groups get even shares.
        """
        mixed, sparsity = self.estimate_sparsity(sweeps=20)
        sharpness = 0.5 / self.noise
        if wary:
            clear = self.corners.T @ self.samples.coordinates[:, : self.samples.n_clear]
            sharpness *= (1.25 * _apart(clear @ clear.T) / self.apart).clip(_LEAST_TRUST, 1)
        away = self.products.diagonal() - 2 * self.pulls
        further = (away - away.min(axis=1, keepdims=True)) * self.samples.typed[:, None]
        chances = softmax(-further * sharpness[away.argmin(axis=1)], axis=1)
        unmixed = sparsity.unmixed[:, None]
        return np.asarray(unmixed * chances + (1 - unmixed) * mixed)


def _apart(products: Floats) -> Floats:
    """Squared distances from inner products."""
    own = products.diagonal()
    return np.asarray(own[:, None] + own - products - products.T)
