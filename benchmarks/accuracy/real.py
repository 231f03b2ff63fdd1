"""The verdict beside the labels of real collections: `python -m benchmarks.accuracy.real`.

The sets are in the folder `real`, beside the one that `POPVIZ_DATA` names.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import popviz as pv
from popviz.collection import Collection

NEAR_BEST = 0.15
RERUNS, LEFT_OUT = 5, 0.05


def folder() -> Path:
    return Path(os.environ["POPVIZ_DATA"]).parent / "real"


def read_set(name: str) -> Collection:
    """One of the sets, with its authors' grouping in the passport column "label"."""
    files = (folder() / name).glob("geno.*")
    collection = pv.read(next(file for file in files if file.suffix not in (".bim", ".fam")))
    return collection.with_passport(
        pd.read_csv(folder() / name / "labels.csv", dtype=str).set_index("id")
    )


def collections() -> Iterator[tuple[str, str, Collection, str]]:
    """Each set's name, what is expected of it, its data, and the column with its labels."""
    for name, expect in pd.read_csv(folder() / "SETS.tsv", sep="\t")[["name", "expect"]].to_numpy():
        yield name, expect, read_set(name), "label"
    cattle = pv.datasets.cattle()
    yield "cattle", "groups", cattle, "breed"
    yield "salers", "none", cattle.subset(cattle.ids[cattle.passport["breed"] == "Salers"]), "breed"
    yield "widiv", "groups", pv.datasets.widiv(), "group"
    yield "maize282", "groups", pv.datasets.maize282(), "subpopulation"
    yield "landraces", "some", pv.datasets.landraces(), "race"
    yield "rice", "some", pv.datasets.rice(), "name"


def agreement(analysis: pv.Analysis, column: str) -> tuple[float, float]:
    """The adjusted Rand index of the verdict's method at its best level, and the best of any."""
    truth, verdict = analysis.collection.passport[column], analysis.verdict
    scores = {
        (method, k): pv.compare(analysis.labels(method, k), truth).adjusted_rand
        for method in analysis.methods
        for k in analysis.ks
    }
    return max((scores.get((verdict.method, k), 0) for k in verdict.levels), default=0), max(
        scores.values()
    )


def reruns(collection: Collection, seed: int) -> list[int]:
    """The verdict's K, again and again without a few random samples."""
    rng, kept = np.random.default_rng(seed), round((1 - LEFT_OUT) * len(collection))
    draws = (
        collection.ids[np.sort(rng.permutation(len(collection))[:kept])] for _ in range(RERUNS)
    )
    return [pv.analyze(collection.subset(ids), 2, methods="ward").verdict.best_k for ids in draws]


def measure(expect: str, collection: Collection, column: str, seed: int) -> dict[str, Any]:
    analysis = pv.analyze(collection)
    verdict, again = analysis.verdict, reruns(collection, seed)
    right = {
        "none": verdict.k == 1,
        "families": verdict.kind == "families",
        "clones": verdict.kind == "families",
        "artefact": bool(verdict.warnings),
    }
    ours, best = agreement(analysis, column) if expect == "groups" else (np.nan, np.nan)
    return {
        "expect": expect,
        "kind": verdict.kind,
        "k": verdict.k,
        "levels": verdict.levels,
        "method": verdict.method,
        "right": right.get(expect, verdict.k > 1),
        "ari": round(ours, 2),
        "best_ari": round(best, 2),
        "missed": best - ours > NEAR_BEST,
        "reruns": again,
        "unsteady": max(Counter(again).values()) < RERUNS - 1,
        "text": verdict.text,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2718, help="for the samples left out")
    parser.add_argument("--text", action="store_true", help="print each verdict")
    options = parser.parse_args()
    rows = {name: measure(*rest, options.seed) for name, *rest in collections()}
    table = pd.DataFrame.from_dict(rows, orient="index")
    texts = table.pop("text")
    print(table.to_string(), table[["right", "missed", "unsteady"]].sum().to_string(), sep="\n")
    if options.text:
        print(*(f"{name}: {text}" for name, text in texts.items()), sep="\n")


if __name__ == "__main__":
    main()
