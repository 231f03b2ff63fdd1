"""Sample ids and group labels as users hand them in, checked and put in one form."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.errors import InputError, name_some


def as_ids(ids: Iterable[object]) -> pd.Index:
    """Ids as text, each once."""
    index = pd.Index([ids] if isinstance(ids, str) else [str(one) for one in ids], dtype="str")
    if index.has_duplicates:
        repeated = index[index.duplicated()].unique()
        raise InputError(f"Each id may occur once, but these repeat: {name_some(repeated)}.")
    return index


def positions_of(wanted: pd.Index, ids: pd.Index) -> NDArray[np.intp]:
    """Where each wanted id stands in `ids`. An unknown id is an error."""
    positions = ids.get_indexer(wanted)
    if (positions < 0).any():
        raise InputError(
            f"No sample has the id {name_some(wanted[positions < 0])}. "
            f"Ids are text, such as {ids[0]!r}."
        )
    return np.asarray(positions)


def chosen_samples(wanted: Iterable[object], ids: pd.Index) -> NDArray[np.intp]:
    """The positions of the samples that a list of ids or a mask picks."""
    mask, names = _mask_or_names(wanted, ids, "samples")
    chosen = positions_of(as_ids(names), ids) if mask is None else np.flatnonzero(mask)
    if not len(chosen):
        raise InputError("subset() got no ids, or a mask that is nowhere true; pick at least one.")
    return chosen


def chosen_loci(wanted: Iterable[object], loci: pd.Index) -> NDArray[np.bool_]:
    """A mask of the loci that a list of names or a mask picks. Loci may share a name."""
    mask, names = _mask_or_names(wanted, loci, "loci")
    if len(unknown := names.difference(loci)):
        raise InputError(f"No locus is named {name_some(unknown)}. The first is {loci[0]!r}.")
    mask = loci.isin(names) if mask is None else mask
    if not mask.any():
        raise InputError("subset() got no loci, or a mask that is nowhere true; pick at least one.")
    return mask


def _mask_or_names(
    wanted: Any, names: pd.Index, what: str
) -> tuple[NDArray[np.bool_] | None, pd.Index]:
    """A mask goes by position or, as a Series indexed by name, by name; a blank in it is false."""
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    values = pd.Series(list(wanted) if several else [wanted], dtype=object)
    if pd.api.types.infer_dtype(values) != "boolean":
        return None, pd.Index([str(value) for value in values], dtype="str")
    mask = values.to_numpy(bool, na_value=False)
    if isinstance(wanted, pd.Series) and is_keyed_by_id(wanted) and not wanted.index.equals(names):
        keys = wanted.index.astype("str")
        if not keys.isin(names).any():
            raise InputError(f"The mask's index ({name_some(keys, 3)}) names none of the {what}.")
        mask = names.isin(keys[mask])
    if len(mask) != len(names):
        raise InputError(f"The mask has {len(mask):,} values for {len(names):,} {what}.")
    return mask, names[:0]


def is_keyed_by_id(labels: Any) -> bool:
    """Whether labels say which sample each belongs to: a dict, or a Series indexed by text."""
    if isinstance(labels, pd.Series):
        return not pd.api.types.is_numeric_dtype(labels.index)
    return isinstance(labels, Mapping)


def align_labels(labels: Any, ids: pd.Index, argument: str = "labels") -> pd.Series:
    """One label for each of `ids`; NaN where a sample has none.

    A Series or dict keyed by id is matched by id. Anything else goes by position.
    """
    by_id = is_keyed_by_id(labels)
    if isinstance(labels, Mapping):
        labels = pd.Series(labels)
    if isinstance(labels, pd.Series) and not isinstance(labels.index, pd.RangeIndex):
        keys = labels.index.astype("str")
        if keys.equals(ids):
            return labels.set_axis(ids)
        held = keys.unique().get_indexer(ids) >= 0
        if by_id and not held.any():
            raise InputError(
                f"The index of {argument} ({name_some(keys, 3)}) holds none of the sample ids "
                f"({name_some(ids, 3)}). Index it by id, or pass a plain list in sample order."
            )
        if by_id or held.all():
            return labels.set_axis(as_ids(keys)).reindex(ids)
    if np.ndim(labels) != 1 or len(labels) != len(ids):
        raise InputError(
            f"{argument} must hold one label for each of the {len(ids):,} samples, "
            f"but has shape {np.shape(labels)}."
        )
    return pd.Series(labels).set_axis(ids)


def group_codes(
    labels: Any, ids: pd.Index, argument: str = "labels"
) -> tuple[NDArray[np.intp], pd.Index]:
    """Number the groups 0.. in sorted order, -1 for no label; also return the groups' names."""
    codes, names = pd.factorize(align_labels(labels, ids, argument), sort=True)
    return codes, pd.Index(list(names))


def known_groups(groups: Any, ids: pd.Index, job: str) -> tuple[NDArray[np.intp], pd.Index]:
    """`group_codes` for a job that compares groups, and so needs two."""
    codes, names = group_codes(groups, ids, "groups")
    if len(names) < 2:
        raise InputError(f"{job} compares groups, so it needs at least 2; got {len(names)}.")
    return codes, names
