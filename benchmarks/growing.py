"""Placing new accessions: accuracy and calibration on held-out real samples, and speed.

python -m benchmarks.growing held-out [FOLDER ...]   folders with geno.* and labels.csv
python -m benchmarks.growing dapc [RSCRIPT]          needs R with adegenet
python -m benchmarks.growing speed [SAMPLES LOCI NEW]
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import popviz as pv
from popviz.collection import Genotypes, packing

FOLDS = 3
DAPC = """
suppressMessages(library(adegenet))
d <- read.csv(commandArgs(TRUE)[1], colClasses = "character")
g <- df2genind(d[-(1:2)], sep = "/", NA.char = "", pop = d$label)
x <- tab(g, NA.method = "mean")
for (axes in c(14, 30, 50, 80, 120, 200)) {
  right <- 0
  for (fold in unique(d$fold)) {
    out <- d$fold == fold
    fit <- dapc(x[!out, ], pop(g)[!out], n.pca = axes, n.da = 14)
    right <- right + sum(as.character(predict.dapc(fit, x[out, ])$assign) == d$label[out])
  }
  cat(sprintf("predict.dapc, %d axes: %.3f\\n", axes, right / nrow(d)))
}
"""


def folds(collection: pv.Collection) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(collection)) % FOLDS


def placed(collection: pv.Collection, column: str) -> pd.DataFrame:
    """Each labelled sample, placed in an analysis of the other folds."""
    fold, tables = folds(collection), []
    for one in range(FOLDS):
        analysis = pv.analyze(collection.subset(fold != one), 2, methods=["ward"])
        tables.append(analysis.assign(collection.subset(fold == one), groups=column))
    table = pd.concat(tables).assign(label=collection.passport[column]).dropna(subset="label")
    return table.assign(right=table["group"] == table["label"])


def held_out(*folders: str) -> None:
    sets = {
        "cattle": (pv.datasets.cattle(), "breed"),
        "maize282": (pv.datasets.maize282(), "subpopulation"),
        "widiv": (pv.datasets.widiv(), "group"),
    }
    for folder in map(Path, folders):
        markers = pv.read(min(folder.glob("geno.*")))
        labels = pd.read_csv(folder / "labels.csv", dtype="str", index_col="id")
        sets[folder.name] = markers.with_passport(labels), "label"
    tables = pd.concat({name: placed(*one) for name, one in sets.items()})
    columns = ["right", "probability", "fits"]
    print(tables.groupby(level=0)[columns].mean().round(3))
    bands = pd.cut(tables["probability"], [0, 0.5, 0.7, 0.85, 0.95, 0.99, 1])
    print(tables.groupby(bands)[columns[:2]].agg(["mean", "size"]).round(3))


def dapc(rscript: str = "Rscript") -> None:
    cattle = pv.datasets.cattle()
    print(f"popviz: {placed(cattle, 'breed')['right'].mean():.3f}", flush=True)
    table = pd.DataFrame({"label": cattle.passport["breed"], "fold": folds(cattle)})
    for locus, calls in enumerate(cattle.genotypes.calls()):
        table[f"L{locus}"] = [f"{a + 1}/{b + 1}" if a >= 0 else "" for a, b in calls]
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "cattle.csv"), Path(folder, "dapc.R")
        table.to_csv(data, index=False)
        script.write_text(DAPC)
        subprocess.run([rscript, script, data], check=True)


def speed(samples: str = "10000", loci: str = "100000", new: str = "1000") -> None:
    """Five simulated groups. Random coordinates stand in for an analysis; they cost the same."""
    n, total, rng = int(samples), int(samples) + int(new), np.random.default_rng(0)
    frequencies = rng.beta(2, 2, (500, 5)).astype(np.float32)[:, np.arange(total) % 5]
    dosages = (rng.random((2, 2000, total), np.float32) < np.tile(frequencies, (4, 1))).sum(axis=0)
    dosages[rng.random(dosages.shape) < 0.02] = -1
    rows = rng.integers(0, 2000, int(loci))
    old, fresh = (
        pv.Collection.build(
            Genotypes.from_packed(packing.pack(part.astype(np.int8))[rows], part.shape[1]),
            "snp",
            ids=[f"{prefix}{i}" for i in range(part.shape[1])],
        )
        for prefix, part in (("old", dosages[:, :n]), ("new", dosages[:, n:]))
    )
    small = pv.analyze(old.subset(old.ids[:100], loci=old.loci[:500]), 5, methods=["kmeans"])
    points = replace(small.ordination, coordinates=pd.DataFrame(rng.normal(size=(n, 10))))
    analysis, groups = replace(small, collection=old, ordination=points), np.arange(n) % 5
    for name, job in (
        ("assign, first call", lambda: analysis.assign(fresh, groups=groups)),
        ("assign", lambda: analysis.assign(fresh, groups=groups)),
        ("merge", lambda: pv.merge([old, fresh])),
    ):
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        print(
            f"{name}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
        )


if __name__ == "__main__":
    {"held-out": held_out, "dapc": dapc, "speed": speed}[sys.argv[1]](*sys.argv[2:])
