"""Agreement between a grouping and known groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from popviz.collection import CollectionLike, as_labels
from popviz.collection.ids import group_codes, is_keyed_by_id
from popviz.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """How two groupings of the same samples agree."""

    confusion: pd.DataFrame
    """Sample counts: a row for each group found, a column for each known group."""

    @property
    def n_samples(self) -> int:
        """The samples that have a label in both groupings."""
        return int(self.confusion.to_numpy().sum())

    @property
    def purity(self) -> float:
        """The share of samples that belong to the commonest known group of their group."""
        return float(self.confusion.to_numpy().max(axis=1).sum() / self.n_samples)

    @property
    def misclassification(self) -> float:
        """The share left over by the best one-to-one pairing of found and known groups."""
        counts = self.confusion.to_numpy()
        return float(1 - counts[linear_sum_assignment(-counts)].sum() / self.n_samples)

    @property
    def adjusted_rand(self) -> float:
        """1 for the same grouping, about 0 for chance (Hubert and Arabie 1985)."""
        counts = self.confusion.to_numpy(float)
        both, found, known, pairs = (
            np.sum(sizes * (sizes - 1)) / 2
            for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
        )
        if both == found == known:
            return 1.0
        chance = found * known / pairs
        return float((both - chance) / ((found + known) / 2 - chance))

    def __repr__(self) -> str:
        return (
            f"<Comparison of {self.n_samples:,} samples: purity {self.purity:.1%}, "
            f"misclassification {self.misclassification:.1%}, "
            f"adjusted Rand {self.adjusted_rand:.2f}>"
        )


def compare(labels: Any, truth: Any, *, collection: CollectionLike | None = None) -> Comparison:
    """Compare found groups with known ones. Samples that lack either label are left out.

    An analysis in place of `labels` stands for its verdict's groups. Either grouping may name a
    passport column of that analysis, or of `collection`.

    >>> compare([1, 1, 2, 2], ["a", "a", "a", "b"]).misclassification
    0.25
    """
    if hasattr(labels, "groupings") and hasattr(labels, "verdict"):
        collection = labels if collection is None else collection
        labels = labels.labels(labels.verdict.method, labels.verdict.k)
    labels, truth = as_labels(labels, collection), as_labels(truth, collection)
    if hasattr(labels, "genotypes"):
        raise InputError("compare() needs found groups first: labels, or an Analysis.")
    keyed = [pd.Series(one).index for one in (labels, truth) if is_keyed_by_id(one)]
    ids = (keyed[0] if keyed else pd.Series(labels).index).astype("str")
    found, found_names = group_codes(labels, ids)
    known, known_names = group_codes(truth, ids, "truth")
    both = (found >= 0) & (known >= 0)
    if not both.any():
        raise InputError(
            "No sample has both a label and a known group, so nothing can be compared."
        )
    counts = np.zeros((len(found_names), len(known_names)), int)
    np.add.at(counts, (found[both], known[both]), 1)
    table = pd.DataFrame(counts, found_names.rename("group"), known_names.rename("known"))
    return Comparison(table.iloc[np.flatnonzero(counts.any(1)), np.flatnonzero(counts.any(0))])
