"""Find samples among the rows of results that another program labelled."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection.matching import match_ids
from popviz.errors import InputError, name_some

_LABEL_LENGTH = 11
"""STRUCTURE writes no more of a label than this."""


def find_rows(
    labels: pd.Index, ids: pd.Index, what: str, rename: bool = False
) -> tuple[NDArray[np.intp], list[str]]:
    """The row of each id, and sentences on anything assumed.

    Rows go by position when the labels are the ids cut short or merely count the rows; with
    `rename`, also when no label is like any id. Otherwise each id must have one row of its own.
    """
    wanted, in_order = ids.tolist(), np.arange(len(ids))
    cut = [re.sub(r"\s", "_", one)[:_LABEL_LENGTH] for one in wanted]
    names = labels.tolist() if labels.dtype == "str" else []
    if names == wanted:
        return in_order, []
    once = set(labels[~labels.duplicated(keep=False)].tolist()) if names else set()
    found = match_ids(wanted, once)
    taken = set(found.values())
    shared = pd.Index(cut).duplicated(keep=False)
    for one, short, repeats in zip(wanted, cut, shared, strict=True):
        if one not in found and not repeats and short in once and short not in taken:
            found[one] = short
    if len(found) == len(wanted):
        row_of = {name: row for row, name in enumerate(names)}
        spare = len(labels) - len(ids)
        notes = [f"Left out {spare:,} samples of {what} that are not in the collection."]
        return np.array([row_of[found[one]] for one in wanted]), notes if spare else []

    unrelated = not found and set(cut).isdisjoint(names)
    counts = names == [str(row + 1) for row in range(len(names))] and (unrelated or not names)
    if not (names == cut or counts or (rename and unrelated)):
        lost = [one for one in wanted if one not in found]
        remedy = (
            "If the rows are in the order of the collection, pass it as ids= to read_ancestry."
            if unrelated
            else "Labels that repeat can be matched only in the order of the run; otherwise "
            "subset the collection to the samples that were run."
        )
        raise InputError(
            f"{len(lost):,} of {len(ids):,} samples have no row of their own in {what}: "
            f"{name_some(lost, 5)}. The labels there are {name_some(names, 3)}. {remedy}"
        )
    if len(labels) != len(ids):
        raise InputError(
            f"There are {len(labels):,} rows in {what} but {len(ids):,} samples, and no ids to "
            "match them by. Give read_ancestry, as ids=, the samples that were run, in that order."
        )
    return in_order, [f"The rows of {what} were taken to be in the order of the samples."]
