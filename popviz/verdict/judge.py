"""Measure the chosen groups, and give the verdict."""

import numpy as np
import pandas as pd

from popviz.runtime.threads import blas_threads_for
from popviz.stats.cluster.indices import INDICES, about_index
from popviz.stats.popgen.fst import fst
from popviz.verdict import effort, partitions, wording
from popviz.verdict.choice import Choice, Labels
from popviz.verdict.partitions import Codes
from popviz.verdict.result import Verdict, support_by_k


def judge(choice: Choice, labels: Labels, scores: pd.DataFrame) -> Verdict:
    """Give the verdict on `choice`, naming groups by their numbers 1..K in `labels`.

    `scores` has a row for each method and K, and a column for each criterion.
    """
    ks, evidence = sorted({k for by_k in labels.values() for k in by_k}), choice.evidence
    differentiation = None
    stability: tuple[float, ...] = ()
    with blas_threads_for(min(len(choice.collection), effort.MOST_SAMPLES) ** 2):
        if choice.k == 1:
            findings = [*wording.one_population(choice)]
        else:
            groups = np.asarray(labels[choice.method][choice.k], np.int64)
            if choice.collection.genotypes.n_loci and np.ptp(groups):
                value = fst(choice.collection, groups).overall
                differentiation = None if np.isnan(value) else value
                stability = _stability(choice, groups)
            findings = [
                *wording.structure(choice, labels[choice.method]),
                *wording.advice(choice, ks, differentiation, stability),
            ]
    return Verdict(
        kind=evidence.kind,
        k=choice.k,
        method=choice.method,
        sentences=(*choice.warnings, *findings, *wording.limits(choice)),
        best_k=evidence.k,
        levels=tuple(evidence.levels),
        fst=differentiation,
        stability=stability,
        picks=_picks(scores, choice.method),
        at_range_end=choice.k > 1 and not ks[0] <= evidence.k < ks[-1],
        support=support_by_k(evidence.support),
        warnings=choice.warnings,
    )


def _stability(choice: Choice, groups: Codes) -> tuple[float, ...]:
    """For the groups 1..k; 0 for one that holds none of the samples tested."""
    similarity = choice.evidence.similarity
    assert similarity is not None
    present, codes = np.unique(groups[similarity.samples], return_inverse=True)
    values = np.zeros(choice.k)
    values[present - 1] = partitions.stability(similarity, codes, choice.seed)
    return tuple(values.round(2).tolist())


def _picks(scores: pd.DataFrame, method: str) -> dict[str, int]:
    """The best K by each index for `method`, and by cross-entropy; none from a single K."""
    by_k = scores.set_index("k")
    columns = {name: by_k.loc[by_k["method"] == method, name] for name in INDICES}
    if "cross_entropy" in by_k:
        columns["cross_entropy"] = by_k["cross_entropy"]
    return {
        name: int(
            values.sort_values(ascending=about_index(name).lowest_is_best, kind="stable").index[0]
        )
        for name, values in columns.items()
        if values.nunique() > 1
    }
