"""The simulation study of Odong et al. (2011): when do UPGMA and Ward find five subpopulations?"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from popviz.collection import Collection
from popviz.errors import InputError, check_choice
from popviz.simulate.forward import MODELS, island, stepping_stone
from popviz.simulate.runner import study
from popviz.simulate.scoring import VERDICT, score
from popviz.simulate.study_tables import Finding, findings_table, table_path
from popviz.stats.popgen.fst import fst

FST_EDGES = (0.0, 0.03, 0.05, 0.08, 0.1, 0.15, 0.2, 0.25, 0.3, 0.45)
"""The bins of Fst. Their edges include each threshold that the published findings name."""

_ATTEMPTS = 2000


def run(
    replicates: int = 100,
    *,
    models: tuple[str, ...] = MODELS,
    fst_edges: tuple[float, ...] = FST_EDGES,
    **options: Any,
) -> pd.DataFrame:
    """Run the study with `replicates` data sets a model and bin; `options` go to `study`."""
    for model in models:
        check_choice("models", model, MODELS)
    scenarios = [
        {"model": model, "fst_from": low, "fst_to": high}
        for model in models
        for low, high in pairwise(fst_edges)
    ]
    return study(_draw, scenarios, replicates=replicates, evaluate=_evaluate, **options)


def results() -> pd.DataFrame:
    """What `run()` gave at the published size, as `python -m popviz.simulate odong` saved it."""
    return pd.read_csv(table_path("odong"))


def _draw(model: str, fst_from: float, fst_to: float, seed: int) -> tuple[Collection, int, int]:
    """Draw migrants and generations from the paper's ranges until Fst falls in the bin."""
    rng = np.random.default_rng(seed)
    simulate = island if model == "island" else stepping_stone
    for _ in range(_ATTEMPTS):
        migrants, generations = int(rng.integers(3)), int(rng.integers(5, 201))
        # Theory rules out most draws unbred: drift alone gives the most, islands the least.
        damping = 1 + 5 * migrants
        most, least = (-np.expm1(-d * generations / 400) / d for d in (1, damping))
        if 1.25 * most < fst_from or 0.75 * least > fst_to:
            continue
        bred = simulate(migrants=migrants, generations=generations, seed=int(rng.integers(2**48)))
        if fst_from <= fst(bred, "population").overall < fst_to:
            return bred, migrants, generations
    raise InputError(f"The {model} model gave no Fst from {fst_from} to {fst_to}. Widen the bin.")


def _evaluate(drawn: tuple[Collection, int, int]) -> pd.DataFrame:
    collection, migrants, generations = drawn
    table = score(collection, k=range(2, 11))
    wanted = table["method"].isin(["upgma", "ward"]) & table["criterion"].isin(
        ["pbc", "silhouette"]
    )
    return table[wanted | (table["method"] == VERDICT)].assign(
        migrants=migrants, generations=generations
    )


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Means for each model, bin, method and criterion.

    `right_k` and `says_2` are shares of the data sets. As in the paper, `purity` leaves out the
    sets bred without migration; `purity_sets` counts those that remain.
    """
    marked = table.assign(
        right_k=table["k"] == table["true_k"],
        says_2=table["k"] == 2,
        purity=table["purity"].where(table["migrants"] > 0),
    )
    groups = marked.groupby(["model", "fst_from", "fst_to", "method", "criterion"])
    means = groups[["true_fst", "cpcc", "ac", "right_k", "says_2", "purity"]].mean()
    return means.assign(sets=groups.size(), purity_sets=groups["purity"].count()).reset_index()


def findings(table: pd.DataFrame) -> pd.DataFrame:
    """Test each published finding on a table with the default bins, for each migration model."""
    parts = {
        model: findings_table(_findings(means)) for model, means in summary(table).groupby("model")
    }
    return pd.concat(parts, names=["model"])


def _findings(means: pd.DataFrame) -> Iterator[Finding]:
    def line(method: str, criterion: str = "pbc") -> pd.DataFrame:
        rows = (means["method"] == method) & (means["criterion"] == criterion)
        return means[rows].set_index("fst_from")

    upgma, ward, verdict = line("upgma"), line("ward"), line(VERDICT, VERDICT)
    weak, strong = ward.index < 0.08, ward.index >= 0.2
    gap = upgma["cpcc"] - ward["cpcc"]
    for name, cpcc in (("UPGMA", upgma["cpcc"]), ("Ward", ward["cpcc"])):
        steps = cpcc.diff().dropna()
        yield (
            f"CPCC rises with Fst ({name})",
            "each bin's mean is above the last",
            f"{_ends(cpcc)}, rising in {(steps > 0).sum()} of {len(steps)} steps",
            bool((steps > 0).all()),
        )
    yield (
        "UPGMA's CPCC is always above Ward's",
        "in every bin",
        f"in {(gap > 0).sum()} of {len(gap)} bins",
        bool((gap > 0).all()),
    )
    yield ("The gap in CPCC narrows", "last bin below first", _ends(gap), gap.iat[-1] < gap.iat[0])
    passing = ward.index[ward["cpcc"] > 0.85]
    yield (
        "Ward's CPCC passes 0.85 only above Fst 0.25",
        "the first bin to pass starts at 0.25 or later",
        f"from Fst {passing[0]:g}" if len(passing) else "never passes",
        len(passing) > 0 and passing[0] >= 0.25,
    )
    ac = ward["ac"][ward.index >= 0.1].min()
    yield ("Ward's AC is near 1 from Fst 0.1", "at least 0.9", f"at least {ac:.2f}", ac >= 0.9)
    for method, name in (("upgma", "UPGMA"), ("ward", "Ward")):
        both = [line(method, criterion) for criterion in ("pbc", "silhouette")]
        two = [one["says_2"][weak].mean() for one in both]
        yield (
            f"Below Fst 0.08, PBC and silhouette mostly say K = 2 ({name})",
            "each in over half the sets",
            f"PBC {two[0]:.0%}, silhouette {two[1]:.0%}; "
            f"popviz's verdict {verdict['says_2'][weak].mean():.0%}",
            min(two) > 0.5,
        )
        right = [one["right_k"][strong].mean() for one in both]
        yield (
            f"Above Fst 0.2, PBC and silhouette do alike ({name})",
            "shares of right K within 10 points",
            f"PBC {right[0]:.0%}, silhouette {right[1]:.0%}; "
            f"popviz's verdict {verdict['right_k'][strong].mean():.0%}",
            abs(right[0] - right[1]) <= 0.1,
        )
    lowest = [one["purity"][one.index >= 0.05].min() for one in (ward, upgma, verdict)]
    yield (
        "Ward's purity is above 90% from Fst 0.05",
        "in every such bin",
        f"lowest bin {lowest[0]:.1%}; popviz's verdict {lowest[2]:.1%}",
        lowest[0] > 0.9,
    )
    yield (
        "UPGMA's purity is poor",
        "below 70% in some such bin",
        f"lowest bin {lowest[1]:.1%}",
        lowest[1] < 0.7,
    )


def _ends(values: pd.Series) -> str:
    return f"{values.iat[0]:.2f} to {values.iat[-1]:.2f}"
