"""Discriminant analysis of principal components (Jombart, Devillard and Balloux 2010)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import softmax

from popviz.collection import CollectionLike, as_collection, as_labels
from popviz.collection.ids import known_groups
from popviz.collection.tally import Floats
from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.progress import progress
from popviz.stats.ordination import Ordination, pca

_FOLDS = 5
_MOST_AXES = 200
"""Tried by cross-validation, or a third of the samples if that is fewer: more only fit noise."""
_RIDGE = 1e-6
"""Of an axis's variance, added within groups, which have none if each is one clone."""


@dataclass(frozen=True, eq=False, repr=False)
class Dapc(Ordination):
    """Samples on the axes that best part the groups. `explained` is of the variance among them."""

    loadings: pd.DataFrame
    """By locus and allele, its weight in each axis."""
    memberships: pd.DataFrame
    """Each sample's probability of each group, whether it had a label or not."""
    assigned: pd.Series
    """Each sample's likeliest group."""
    axes: int
    """The principal components used."""
    cross_validation: pd.Series
    """By number of components, the share of held-out samples that go to their own group."""
    accuracy: float
    """That share at `axes`: the figure to report."""
    reassigned: float
    """The same for the samples that the model was fitted to, which flatters it."""

    def __repr__(self) -> str:
        return (
            f"<DAPC of {self.memberships.shape[1]:,} groups on {self.axes} principal components: "
            f"{self.accuracy:.1%} of held-out samples go to their own group>"
        )


def dapc(
    collection: CollectionLike, groups: Any, *, axes: int | None = None, seed: int = 0
) -> Dapc:
    """Find the axes that best part known groups, and each sample's probability of each group.

    Parameters
    ----------
    groups
        A label for each sample, or the name of a passport column. Samples with no label are placed
        and assigned too.
    axes
        The principal components to keep. By default the fewest whose five-fold cross-validated
        accuracy is within one standard error of the best.
    """
    check_counts(axes=1 if axes is None else axes)
    rng, collection = np.random.default_rng(check_seed(seed)), as_collection(collection)
    collection.require_genotypes("DAPC")
    codes, names = known_groups(as_labels(groups, collection), collection.ids, "DAPC")
    known, k = np.flatnonzero(codes >= 0), len(names)
    if len(known) < k + 2:
        raise InputError("DAPC needs at least 2 more labelled samples than groups.")
    components = pca(collection, axes or max(1, min(_MOST_AXES, len(known) // 3, len(known) - k)))
    x = np.asarray(components)[:, components.explained.to_numpy() > 0]
    if not x.size:
        raise InputError("DAPC needs loci that vary.")
    success = _held_out(x[known], codes[known], rng)
    best = success.max()
    fewest = np.argmax(success >= best - np.sqrt(best * (1 - best) / len(known))) + 1
    kept = x.shape[1] if axes else int(fewest)

    x = x[:, :kept] - x[known, :kept].mean(axis=0)
    whiten, centres, log_prior = _fit(x[known], codes[known], k)
    scores = x @ whiten @ centres.T - (centres**2).sum(axis=1) / 2 + log_prior
    _, spread, turn = linalg.svd(centres * np.exp(log_prior / 2)[:, None], full_matrices=False)
    weights = whiten @ turn[: k - 1].T
    weights *= np.sign(weights[np.abs(weights).argmax(axis=0), np.arange(weights.shape[1])])
    columns = [f"LD{axis + 1}" for axis in range(weights.shape[1])]
    loadings = components.loadings.iloc[:, :kept]
    return Dapc(
        pd.DataFrame(x @ weights, collection.ids, columns),
        pd.Series(spread[: k - 1] ** 2 / (spread @ spread or 1), columns, name="explained"),
        pd.DataFrame(loadings.to_numpy() @ weights, loadings.index, columns),
        pd.DataFrame(softmax(scores, axis=1), collection.ids, names),
        pd.Series(names[scores.argmax(axis=1)], collection.ids, name="assigned"),
        kept,
        pd.Series(success, pd.RangeIndex(1, len(success) + 1, name="axes"), name="accuracy"),
        float(success[kept - 1]),
        float((scores.argmax(axis=1) == codes)[known].mean()),
    )


def _fit(x: Floats, codes: NDArray[np.intp], k: int) -> tuple[Floats, Floats, Floats]:
    """A matrix that makes the groups round, their centres after it, and their log shares.

    The matrix is triangular, so the first j whitened axes are the model on j components.
    """
    sizes = np.bincount(codes, minlength=k)
    means = (codes == np.arange(k)[:, None]) @ x / np.maximum(sizes, 1)[:, None]
    residuals = x - means[codes]
    within = residuals.T @ residuals / max(1, len(x) - np.count_nonzero(sizes))
    within += np.diag(_RIDGE * (x.var(axis=0) + _RIDGE))
    whiten = linalg.solve_triangular(linalg.cholesky(within), np.eye(len(within)))
    with np.errstate(divide="ignore"):
        return whiten, means @ whiten, np.log(sizes / len(x))


def _held_out(x: Floats, codes: NDArray[np.intp], rng: np.random.Generator) -> Floats:
    """The accuracy with 1, 2, ... components. Each group is spread evenly over the folds."""
    order, right = np.lexsort((rng.random(len(x)), codes)), np.zeros(x.shape[1])
    for fold in progress(range(_FOLDS), "Cross-validation"):
        held = order[fold::_FOLDS]
        rest = np.setdiff1d(order, held)
        whiten, centres, log_prior = _fit(x[rest], codes[rest], codes.max() + 1)
        scores = np.tile(log_prior, (len(held), 1))
        for axis, (points, centre) in enumerate(zip((x[held] @ whiten).T, centres.T, strict=True)):
            scores += (points[:, None] - centre / 2) * centre
            right[axis] += np.count_nonzero(scores.argmax(axis=1) == codes[held])
    return right / len(x)
