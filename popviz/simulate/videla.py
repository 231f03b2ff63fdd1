"""The simulation study of Videla et al. (2021): three methods and four indices on maize SNPs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from popviz.collection import Collection
from popviz.simulate.panels import snp_panel
from popviz.simulate.runner import study
from popviz.simulate.scoring import VERDICT, score
from popviz.simulate.study_tables import Finding, findings_table, table_path

METHODS = {"upgma": "UPGMA", "kmeans": "k-means", "admixture": "sNMF"}
CRITERIA = ("calinski_harabasz", "connectivity", "dunn", "silhouette")
PUBLISHED = pd.DataFrame(
    [[0.496, 0.558, 0.650], [0, 0.066, 0.066], [0, 0, 0]], list(METHODS), [2, 5, 10]
)
"""The paper's mean misclassification: methods x true K."""


def run(
    replicates: int = 100,
    *,
    n_groups: tuple[int, ...] = (2, 5, 10),
    n_samples: int = 1000,
    n_loci: int = 80_000,
    **options: Any,
) -> pd.DataFrame:
    """Run the study with `replicates` panels for each true K; `options` go to `study`."""
    simulate = partial(snp_panel, n_samples=n_samples, n_loci=n_loci)
    scenarios = {"n_groups": n_groups}
    return study(simulate, scenarios, replicates=replicates, evaluate=_evaluate, **options)


def results() -> pd.DataFrame:
    """What `run()` gave at the published size, as `python -m popviz.simulate videla` saved it."""
    return pd.read_csv(table_path("videla"))


def _evaluate(collection: Collection) -> pd.DataFrame:
    table = score(collection, metric="jaccard")
    wanted = table["method"].isin(list(METHODS)) & table["criterion"].isin(CRITERIA)
    return table[wanted | (table["method"] == VERDICT)].drop(columns=["cpcc", "ac"])


def type_iii_error(table: pd.DataFrame) -> pd.DataFrame:
    """The shares of panels where K was picked `under` and `over` the truth, for each true K."""
    missed = table.assign(under=table["k"] < table["true_k"], over=table["k"] > table["true_k"])
    shares = missed.groupby(["method", "criterion", "true_k"])[["under", "over"]].mean()
    wide = pd.DataFrame(shares.unstack()).swaplevel(axis=1)
    return wide.sort_index(axis=1, ascending=[True, False]).reindex(
        [*METHODS, VERDICT], level="method"
    )


def misclassification(table: pd.DataFrame) -> pd.DataFrame:
    """The mean for each method, given the true K, and for the verdict, which has to find K."""
    means = table.pivot_table("misclassification", "method", "true_k")
    return means.reindex([*METHODS, VERDICT])


def findings(table: pd.DataFrame) -> pd.DataFrame:
    """Test each published finding on a table with the paper's three numbers of groups."""
    return findings_table(_findings(table))


def _findings(table: pd.DataFrame) -> Iterator[Finding]:
    ours = misclassification(table)
    for method, name in METHODS.items():
        for k in PUBLISHED:
            published, found = PUBLISHED[k][method], ours[k][method]
            yield (
                f"{name} misclassifies {published:.1%} at K = {k}",
                "within 5 points",
                f"{found:.1%}; popviz's verdict {ours[k][VERDICT]:.1%}",
                abs(found - published) <= 0.05,
            )
    right = table["k"] == table["true_k"]
    by_verdict = table["method"] == VERDICT
    for criterion in ("dunn", "silhouette"):
        share = right[(table["method"] == "admixture") & (table["criterion"] == criterion)].mean()
        yield (
            f"With sNMF, {criterion.title()} finds the true K every time",
            "in every panel",
            f"{share:.1%}; popviz's verdict {right[by_verdict].mean():.1%}",
            share == 1,
        )
    two = (table["k"][table["criterion"] == "connectivity"] == 2).mean()
    yield ("Connectivity nearly always says K = 2", "in at least 90%", f"{two:.1%}", two >= 0.9)
    at_ten = table["true_k"] == 10
    for method in ("upgma", "kmeans"):
        shares = right[at_ten & (table["method"] == method)].groupby(table["criterion"]).mean()
        yield (
            f"At K = 10 every index misses with {METHODS[method]}",
            "each is right in at most 5%",
            f"the best is right in {shares.max():.0%}; "
            f"popviz's verdict {right[at_ten & by_verdict].mean():.0%}",
            shares.max() <= 0.05,
        )
