"""Run scenarios x replicates to one tidy table."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from popviz.errors import InputError, check_counts, check_seed
from popviz.runtime.atomic import atomic_path
from popviz.runtime.jobs import finished_jobs
from popviz.simulate.fingerprint import fingerprint
from popviz.simulate.scoring import score

if TYPE_CHECKING:
    from distributed import Client

Scenario = Mapping[str, Any]


def study(
    simulate: Callable[..., Any],
    scenarios: Mapping[str, Iterable[Any]] | Iterable[Scenario],
    *,
    replicates: int = 10,
    evaluate: Callable[[Any], Any] = score,
    seed: int = 0,
    folder: str | os.PathLike[str] | None = None,
    client: Client | None = None,
) -> pd.DataFrame:
    """Tabulate `evaluate(simulate(**scenario, seed=...))` for each scenario and replicate.

    A replicate's seed follows from `seed`, its scenario and its number alone. So its result does
    not depend on the workers, nor on which other scenarios and replicates are run.

    Parameters
    ----------
    scenarios
        A list of dicts of arguments for `simulate`, or one dict of lists to try every combination.
    evaluate
        Returns a table, or a dict for a single row. By default `score`.
    folder
        Each replicate is saved here as it ends, and not run again by a later study with the same
        functions, scenario and seed.
    client
        A Dask client to run on, in place of the local cores.

    Returns
    -------
    The scenario's columns, `replicate`, `seed`, and the columns from `evaluate`.

    Examples
    --------
    >>> from popviz.simulate import ssr_panel
    >>> count = lambda collection: {"loci": len(collection.loci)}
    >>> study(ssr_panel, {"n_loci": [5]}, replicates=1, evaluate=count).drop(columns="seed")
       n_loci  replicate  loci
    0       5          1     5
    """
    check_counts(replicates=replicates)
    check_seed(seed)
    listed = _listed(scenarios)
    jobs = [
        (scenario, number, _seed(seed, scenario, number))
        for number, scenario in product(range(1, replicates + 1), listed)
    ]
    work = partial(_replicate, simulate, evaluate)
    tables: dict[int, pd.DataFrame] = {}
    files: list[Path] = []
    if folder is not None:
        folder = Path(folder).expanduser()
        recipe = fingerprint([simulate, evaluate])
        files = [folder / f"{fingerprint([recipe, job])}.parquet" for job in jobs]
        folder.mkdir(parents=True, exist_ok=True)
        tables = {job: pd.read_parquet(file) for job, file in enumerate(files) if file.exists()}
    left = [job for job in range(len(jobs)) if job not in tables]
    pending = [jobs[job] for job in left]
    for at, table in finished_jobs(work, pending, "Replicates", client=client, processes=True):
        tables[left[at]] = table
        if files:
            with atomic_path(files[left[at]]) as scratch:
                table.to_parquet(scratch)
    order = sorted(tables, key=lambda job: (job % len(listed), job))
    return _joined([jobs[job] for job in order], [tables[job] for job in order])


def _listed(scenarios: Any) -> list[Scenario]:
    listed: list[Scenario]
    if isinstance(scenarios, pd.DataFrame):
        scenarios = scenarios.to_dict("records")
    if isinstance(scenarios, Mapping):
        choices = [
            values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            for values in scenarios.values()
        ]
        listed = [dict(zip(scenarios, values, strict=True)) for values in product(*choices)]
    else:
        listed = list(scenarios)
    if not listed or not all(isinstance(scenario, Mapping) for scenario in listed):
        raise InputError('Give scenarios as {"fst": [0.01, 0.05]} or as [{"fst": 0.01}, ...].')
    if any("seed" in scenario for scenario in listed):
        raise InputError("A scenario cannot set seed: each replicate gets its own. Use seed=.")
    return [{name: _plain(value) for name, value in scenario.items()} for scenario in listed]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _seed(seed: int, scenario: Scenario, number: int) -> int:
    """Made from text, which unlike a pickle is the same in every version of Python and NumPy."""
    text = json.dumps([int(seed), number, scenario], sort_keys=True, default=fingerprint)
    return int.from_bytes(sha256(text.encode()).digest()[:6])


def _replicate(
    simulate: Callable[..., Any], evaluate: Callable[[Any], Any], job: tuple[Scenario, int, int]
) -> pd.DataFrame:
    scenario, _, seed = job
    result = evaluate(simulate(**scenario, seed=seed))
    if isinstance(result, Mapping | pd.Series):
        result = pd.DataFrame([dict(result)])
    if not isinstance(result, pd.DataFrame):
        raise InputError(f"evaluate must return a DataFrame or dict, not {type(result).__name__}.")
    if clash := sorted({*scenario, "replicate", "seed"}.intersection(result)):
        raise InputError(f"evaluate returns {clash}, which the study's table has. Rename them.")
    return result.reset_index(drop=not any(result.index.names)).rename(columns=str)


def _joined(jobs: list[tuple[Scenario, int, int]], tables: list[pd.DataFrame]) -> pd.DataFrame:
    settings = pd.DataFrame([scenario for scenario, _, _ in jobs], index=range(len(jobs)))
    settings[["replicate", "seed"]] = [job[1:] for job in jobs]
    repeated = settings.loc[settings.index.repeat([len(table) for table in tables])]
    return repeated.reset_index(drop=True).join(pd.concat(tables, ignore_index=True))
