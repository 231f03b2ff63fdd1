"""What the browser is told: the samples, every grouping of them, and the current settings."""

import base64
import gzip
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from popviz.stats.cluster.counts import nearest_k
from popviz.style.geometry import bar_order, leaves_of, tree_of
from popviz.style.palette import NEUTRAL, group_colours
from popviz.style.scales import as_text, holds_numbers, passport_scale
from popviz.views.drill_down import Level
from popviz.views.state import State

_WHOLE = 1000
"""Ancestry shares travel as whole thousandths."""


def samples(level: Level) -> dict[str, Any]:
    """Ids, passport and the groups of every method at every K."""
    most = max(map(max, level.ks.values()))
    return {
        "ids": level.ids.tolist(),
        "neutral": NEUTRAL,
        "whole": _WHOLE,
        "passport": [_column(name, level) for name in level.passport.columns],
        "methods": [
            {
                "key": method,
                "name": level.title_of(method),
                "tree": tree_of(level.analysis.trees, method),
                "nearest": [nearest_k(ks, k) for k in range(most + 1)],
                "partitions": [_partition(level, method, k) for k in ks],
            }
            for method, ks in level.ks.items()
        ],
        "leaves": {method: tree.order for method, tree in level.analysis.trees.items()},
    }


def settings(state: State, names: Iterable[str]) -> dict[str, Any]:
    """The named settings, with the selection as positions."""
    values = {name: getattr(state, name) for name in names}
    if "selected" in values:
        values["selected"] = np.sort(state.level.ids.get_indexer(state.selected)).tolist()
    return values


def pack(content: Any) -> str:
    """Compressed JSON in base64, which is inert in any page. Arrays arrive as typed arrays."""
    text = json.dumps(content, default=_plain, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=2, mtime=0)).decode()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    array = np.asarray(value)
    if array.dtype.kind == "f":
        array = array.astype("<f4")
    elif array.dtype.kind in "biu":
        fits = (kind for kind in ("u1", "<u2") if (array == array.astype(kind)).all())
        array = array.astype(next(fits, "<i4"))
    else:
        raise TypeError(f"Cannot send {type(value).__name__} to the browser; give a list.")
    return {"dtype": array.dtype.name, "bytes": base64.b64encode(array.tobytes()).decode()}


def _column(name: str, level: Level) -> dict[str, Any]:
    column, whole = level.passport[name], level.top.passport[name]
    scale = passport_scale(whole).of(whole.index.get_indexer(level.ids))
    codes, values = pd.factorize(as_text(column))
    return {
        "name": name,
        "values": values.tolist(),
        "codes": codes,
        "numeric": holds_numbers(column),
        "scale": vars(scale),
    }


def _partition(level: Level, method: str, k: int) -> dict[str, Any]:
    shares = level.analysis.memberships(method, k).to_numpy()
    fractional = k > 1 and method in level.analysis.ancestry
    return {
        "method": method,
        "k": k,
        "labels": level.analysis.labels(method, k).to_numpy() - 1,
        "colours": group_colours(level.analysis.colours(method, k)),
        "keys": level.keys(method, k),
        "order": bar_order(shares, leaves_of(level.analysis.trees, method)),
        "shares": np.round(shares * _WHOLE).astype(np.uint16) if fractional else None,
        "largest": shares.max(axis=1) if fractional else None,
    }
