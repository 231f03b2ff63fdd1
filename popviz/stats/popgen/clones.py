"""Count each clone once."""

from typing import Any

import numpy as np
import pandas as pd

from popviz.collection import Collection, CollectionLike, as_collection, as_labels
from popviz.collection.ids import group_codes
from popviz.stats.popgen.duplicates import duplicates


def clone_correct(
    collection: CollectionLike, groups: Any = None, *, max_distance: float | None = None
) -> Collection:
    """The collection with only the best-typed sample of each genotype, in the same order.

    Genotypes are those of `duplicates`, which allows for errors; `max_distance=0` asks for a match
    at every locus typed in both. With `groups` (labels, or a passport column) a clone is kept once
    in each group that has it, and samples with no label count as one more group.

    >>> import popviz as pv
    >>> clone_correct(pv.Collection.from_dosages([[0, 1, 2], [2, 0, 0], [0, 1, 2]])).ids.tolist()
    ['S1', 'S2']
    """
    whole = as_collection(collection)
    labels = [0] * len(whole) if groups is None else as_labels(groups, whole)
    keys = pd.DataFrame({"group": group_codes(labels, whole.ids, "groups")[0]}, whole.ids)
    keys["genotype"] = duplicates(collection, max_distance=max_distance).genotypes
    best_first = keys.iloc[np.argsort(-whole.genotypes.typed_per_sample, kind="stable")]
    return whole.subset(whole.ids.isin(best_first.drop_duplicates().index))
