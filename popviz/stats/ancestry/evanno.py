"""Evanno's delta K."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from popviz.errors import name_some


def delta_k(ks: Iterable[int], ln_p: Iterable[float]) -> tuple[pd.DataFrame, list[str]]:
    """Summarise ln P(D), given with the K of each run, as Evanno et al. (2005) do.

    Delta K is |L(K + 1) - 2 L(K) + L(K - 1)| / sd L(K), where L is the mean over replicates. It
    is NaN where undefined; the sentences returned say why, the two ends of the range aside.

    >>> table, notes = delta_k([1, 1, 2, 2, 3, 3], [-90, -90, -52, -48, -45, -47])
    >>> table["delta_k"].round(2).tolist()
    [nan, 12.73, nan]
    """
    runs = pd.Series(list(ln_p), pd.Index(list(ks), name="k"), dtype=float).dropna().groupby("k")
    mean, sd = runs.mean(), runs.std().mask((runs.max() == runs.min()) & (runs.size() > 1), 0)
    every = mean.reindex(range(mean.index.min(), mean.index.max() + 1))
    bend = (every.shift(1) - 2 * every + every.shift(-1)).abs().reindex(mean.index)
    table = pd.DataFrame({"ln_p": mean, "ln_p_sd": sd, "delta_k": bend / sd.where(sd > 0)})
    notes = []
    if len(absent := every.index[every.isna()]):
        table["delta_k"] = np.nan
        notes.append(f"There is no delta K, because there are no runs at K = {name_some(absent)}.")
    elif len(mean) < 3:
        notes.append("There is no delta K: it needs runs at three or more consecutive K.")
    else:
        inner = sd.iloc[1:-1]
        if len(single := inner.index[inner.isna()]):
            notes.append(
                f"There is no delta K at K = {name_some(single)}: it needs at least 2 runs per K."
            )
        if len(same := inner.index[inner == 0]):
            notes.append(
                f"Delta K is undefined at K = {name_some(same)}, where all runs have the same "
                "ln P(D); were they run with the same seed?"
            )
    return table, notes
