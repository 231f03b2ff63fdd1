"""Set what each method and criterion found beside the truth."""

from typing import Any

import numpy as np
import pandas as pd

from popviz.analysis import Analysis, analyze
from popviz.collection import Collection
from popviz.errors import InputError
from popviz.stats.cluster.compare import compare
from popviz.stats.cluster.indices import INDICES
from popviz.stats.popgen.fst import fst

VERDICT = "verdict"


def score(simulated: Collection | Analysis, **options: Any) -> pd.DataFrame:
    """Analyse a collection, with the `options` of `analyze`, against its `population` column.

    Returns
    -------
    A row for each `method` and `criterion` (index), and one where both are "verdict":

    - `true_k`, `true_fst`: the number of true groups, and the Fst measured among them;
    - `k`: the K that the criterion picks, the lowest if several tie;
    - `misclassification`, `purity`: of the method's groups at the **true** K. The verdict gets
      no such help: it is scored on the K and method that it names;
    - `cpcc`, `ac`: for the two trees.
    """
    analysis = simulated if isinstance(simulated, Analysis) else analyze(simulated, **options)
    collection = analysis.collection
    if "population" not in collection.passport:
        raise InputError("Scoring needs the true groups in the passport column 'population'.")
    truth = collection.passport["population"]
    true_k = truth.nunique()

    def accuracy(method: str, k: int) -> dict[str, float]:
        if k != 1 and k not in analysis.groupings[method]:
            return {}
        agreement = compare(analysis.labels(method, k), truth)
        return {"misclassification": agreement.misclassification, "purity": agreement.purity}

    rows: list[dict[str, Any]] = []
    for method in analysis.methods:
        shared = accuracy(method, true_k)
        if method in analysis.trees:
            tree = analysis.trees[method]
            shared |= {"cpcc": tree.cpcc, "ac": tree.agglomerative_coefficient}
        curves = analysis.scores[analysis.scores["method"] == method].set_index("k")
        for index in INDICES:
            curve = (
                -curves[index] if INDICES[index].about.lowest_is_best else curves[index]
            ).dropna()
            k = curve.idxmax() if len(curve) else None
            rows.append({"method": method, "criterion": index, "k": k, **shared})
    verdict = analysis.verdict
    named = accuracy(verdict.method, verdict.k)
    rows.append({"method": VERDICT, "criterion": VERDICT, "k": verdict.k, **named})
    columns = ["method", "criterion", "k", "misclassification", "purity", "cpcc", "ac"]
    table = pd.DataFrame(rows, columns=columns)
    table.insert(0, "true_k", true_k)
    table.insert(1, "true_fst", fst(collection, truth).overall if true_k > 1 else np.nan)
    return table
