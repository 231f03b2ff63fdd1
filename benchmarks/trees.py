"""Neighbour joining beside anjl, and its bootstrap beside poppr. Times are CPU seconds."""

import importlib.util
import shutil
import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import popviz as pv
from benchmarks import inputs
from benchmarks.harness import WORK, Cost, Result, command

_R = """
if (!requireNamespace("poppr", quietly = TRUE)) quit()
suppressMessages(library(poppr))
calls <- read.csv("calls.csv", colClasses = "character")
x <- df2genind(calls, sep = "/", NA.char = "-1/-1")
cpu <- function(work) sum(system.time(work)[1:2])
one <- cpu(ape::nj(prevosti.dist(x)))
all <- cpu(aboot(x, tree = "nj", distance = prevosti.dist, sample = 2, showtree = FALSE,
                 quiet = TRUE))
writeLines(as.character(min(all / 3, one)), "r_replicate.txt")
"""


def _cpu(work: Callable[[], object], repeats: int = 3, per: int = 1) -> Cost:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return Cost(min(times) / per)


def _one_tree(n: int) -> Result:
    distances = pv.distance(pv.simulate.snp_panel(n_samples=n, n_loci=2000, seed=inputs.SEED))
    theirs = None
    if importlib.util.find_spec("anjl"):
        import anjl

        condensed = distances.condensed.astype(np.float32)
        theirs = _cpu(lambda: anjl.dynamic_nj(condensed, parallel=False))
    ours = _cpu(lambda: pv.nj_tree(distances))
    return Result(f"one NJ tree, {n:,} simulated samples", ours, "anjl", theirs, ">= 1x", "CPU")


def _bootstrap(name: str, collection: pv.Collection) -> Result:
    theirs, answer = None, WORK / "r_replicate.txt"
    if shutil.which("Rscript"):
        calls = collection.genotypes.calls().astype(str).T
        pd.DataFrame(calls[0] + "/" + calls[1]).to_csv(WORK / "calls.csv", index=False)
        answer.unlink(missing_ok=True)
        command(["Rscript", "-e", _R])
        theirs = Cost(float(answer.read_text())) if answer.exists() else None
    ours = _cpu(lambda: pv.nj_tree(collection, 50), 2, per=50)
    note = "CPU; poppr's is the less of one plain tree and a tree of aboot"
    return Result(f"an NJ replicate, {name}", ours, "poppr", theirs, ">= 30x", note)


def run() -> Iterator[Result]:
    yield from map(_one_tree, (1000, 4000))
    yield _bootstrap("cattle", pv.datasets.cattle())
    panel = pv.simulate.snp_panel(n_samples=200, n_loci=5000, seed=inputs.SEED)
    yield _bootstrap("simulated " + inputs.described(200, 5000), panel)
