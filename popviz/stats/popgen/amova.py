"""Analysis of molecular variance (Excoffier, Smouse and Quattro 1992)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from popviz.collection import CollectionLike, as_labels
from popviz.collection.ids import known_groups
from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.jit import fast_kernel
from popviz.runtime.threads import in_threads, spans
from popviz.stats.arguments import as_distances
from popviz.stats.distance import Distances


@dataclass(frozen=True, eq=False, repr=False)
class Amova:
    """How the variance divides among and within groups."""

    table: pd.DataFrame
    """Rows: among groups, within groups, total. Columns: df, sum_of_squares, variance, percent."""
    phi_st: float
    """The share of the variance that lies among groups."""
    p_value: float
    """How often shuffled labels separate the samples as well; at least 1 / (permutations + 1)."""
    squared: bool
    """Whether the distances were taken to be squared already, and so were summed as they came."""

    def _summary(self) -> str:
        reading = "taken as already squared" if self.squared else "squared first"
        return f"Phi-ST = {self.phi_st:.3f}, p = {self.p_value:.3g} (distances {reading})"

    def __repr__(self) -> str:
        return f"{self.table.round(4)}\n{self._summary()}"

    def _repr_html_(self) -> str:
        return f"{self.table.round(4).to_html()}<p>{self._summary()}</p>"


def amova(
    distances: CollectionLike | ArrayLike,
    groups: Any,
    *,
    squared: bool | None = None,
    permutations: int = 999,
    seed: int = 0,
) -> Amova:
    """Divide the squared distances among and within groups. Unlabelled samples are left out.

    Parameters
    ----------
    groups
        A label for each sample, or the name of a passport column.
    squared
        Whether the distances are squared already, as in poppr. A count or share of differences is:
        it sums over loci, as a squared Euclidean distance does. So by default every metric but
        "euclidean" is used as it is, and so is a ready matrix of shares (none above 1) or of counts
        (whole numbers). Any other ready matrix is taken for Euclidean, and is squared first.

    Examples
    --------
    >>> points = np.array([0, 0.5, 5, 5.5])
    >>> round(amova(abs(points - points[:, None]), ["a", "a", "b", "b"]).phi_st, 2)
    0.99
    """
    check_seed(seed)
    check_counts(0, permutations=permutations)
    groups, distances = as_labels(groups, distances), as_distances(distances)
    squared = _counts_differences(distances) if squared is None else bool(squared)
    codes, names = known_groups(groups, distances.ids, "AMOVA")
    if (codes < 0).any():
        distances, codes = distances.take(np.flatnonzero(codes >= 0)), codes[codes >= 0]
    distances.require_defined("AMOVA")
    n, k, sizes = len(codes), len(names), np.bincount(codes)
    if n == k:
        raise InputError("AMOVA needs a group of at least 2 samples.")
    values, starts = distances.condensed, distances.row_starts

    def within_groups(*labellings: NDArray[np.intp]) -> NDArray[np.float64]:
        return _within(values, squared, starts, np.array(labellings, np.int32), sizes)

    def shuffled(batch: slice) -> NDArray[np.float64]:
        rng = np.random.default_rng([seed, batch.start])
        return within_groups(*(rng.permutation(codes) for _ in range(batch.start, batch.stop)))

    within, total = within_groups(codes)[0], (values.sum() if squared else values @ values) / n
    batches = in_threads(shuffled, spans(permutations, 20), "AMOVA permutations")
    as_good = sum(value <= within * (1 + 1e-9) for batch in batches for value in batch)
    inside = within / (n - k)
    among = ((total - within) / (k - 1) - inside) / ((n - sizes @ sizes / n) / (k - 1))
    variance = np.array([among, inside, among + inside])
    shares = variance / (variance[2] or np.nan)
    table = pd.DataFrame(
        {
            "df": [k - 1, n - k, n - 1],
            "sum_of_squares": [total - within, within, total],
            "variance": variance,
            "percent": 100 * shares,
        },
        index=["among groups", "within groups", "total"],
    )
    p_value = (as_good + 1) / (permutations + 1) if permutations else np.nan
    return Amova(table, float(shares[0]), float(p_value), squared)


def _counts_differences(distances: Distances) -> bool:
    if distances.metric != "given":
        return distances.metric != "euclidean"
    values = distances.condensed
    return not (values > 1).any() or not (values % 1 > 0).any()


@fast_kernel
def _within(
    condensed: NDArray[np.float64],
    squared: bool,
    row_starts: NDArray[np.int64],
    labellings: NDArray[np.int32],
    sizes: NDArray[np.int64],
) -> NDArray[np.float64]:
    """The sum of squares within groups for each row of labels, in one pass over the distances."""
    count, n = labellings.shape
    totals = np.zeros(count)
    for one in range(n - 1):
        row = condensed[row_starts[one] + one + 1 : row_starts[one] + n]
        row = row.copy() if squared else row * row
        for labelling in range(count):
            own, others = labellings[labelling, one], labellings[labelling, one + 1 :]
            squares = 0.0
            for other in range(len(row)):
                squares += row[other] * (others[other] == own)
            totals[labelling] += squares / sizes[own]
    return totals
