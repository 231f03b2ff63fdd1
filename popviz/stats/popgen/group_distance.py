"""Genetic distances between groups."""

from typing import Any

import numpy as np
import pandas as pd

from popviz.collection import CollectionLike, as_collection, as_labels
from popviz.collection.ids import known_groups
from popviz.collection.tally import tallies
from popviz.errors import check_choice


def group_distance(collection: CollectionLike, groups: Any, metric: str = "nei") -> pd.DataFrame:
    """Nei's (1972) standard distance between every two groups, over the loci typed in both.

    `groups` holds a label for each sample, or names a passport column. Dominant markers count as
    haploid. Two groups with no allele in common are infinitely far apart; with no locus, NaN.

    >>> import popviz as pv
    >>> group_distance(pv.Collection.from_dosages([[0], [1]]), ["a", "b"]).round(3)
           a      b
    a  0.000  0.347
    b  0.347  0.000
    """
    check_choice("metric", metric, ["nei"])
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("Nei's distance")
    codes, names = known_groups(as_labels(groups, collection), collection.ids, "Nei's distance")
    between, own = np.zeros((2, len(names), len(names)))
    for counts in tallies(genotypes, codes):
        p = np.nan_to_num(counts.frequencies())
        between += p @ p.T
        own += counts.by_locus(p * p) @ (counts.typed > 0).T
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.maximum(np.log(np.sqrt(own * own.T) / between), 0)
    np.fill_diagonal(values, 0)
    return pd.DataFrame(values, names, names)
