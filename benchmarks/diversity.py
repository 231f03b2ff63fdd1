"""The statistics of a diversity paper beside R's packages, in CPU time.

It needs `Rscript` on the path, with poppr, hierfstat, pegas and vegan.
"""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import popviz as pv
from benchmarks.harness import WORK, Cost, Result
from benchmarks.inputs import SEED, described

JOBS: dict[str, tuple[str, str, Callable[[pv.Collection], object]]] = {
    "hwe": ("Loci and Hardy-Weinberg by group", "pegas", lambda c: pv.locus_summary(c, "group")),
    "fst": (
        "Pairwise Fst, 1,000 bootstraps",
        "hierfstat",
        lambda c: pv.fst(c, "group", bootstrap=1000).pairwise_interval,
    ),
    "amova": (
        "Nested AMOVA, no permutations",
        "poppr",
        lambda c: pv.amova(c, ["region", "group"], permutations=0),
    ),
    "tests": ("Nested AMOVA, 999 permutations", "", lambda c: pv.amova(c, ["region", "group"])),
    "mantel": ("Mantel, 999 permutations", "vegan", pv.mantel),
    "nei": ("Nei's distance", "adegenet", lambda c: pv.group_distance(c, "group")),
    "dapc": ("DAPC, 40 axes", "adegenet", lambda c: pv.dapc(c, "group", axes=40)),
    "bruvo": ("Bruvo's distance", "poppr", lambda c: pv.distance(c, "bruvo", repeats=2)),
}


def _prepared(collection: pv.Collection, region: pd.Series, group: pd.Series) -> pv.Collection:
    """With the two levels, and simulated coordinates."""
    north, east = np.random.default_rng(SEED).uniform(0, 40, (2, len(collection)))
    passport = {"region": region, "group": group, "latitude": north, "longitude": east}
    return collection.with_passport(pd.DataFrame(passport))


def _in_r(collection: pv.Collection) -> dict[str, Cost]:
    if not shutil.which("Rscript"):
        return {}
    genotypes, path = collection.genotypes, WORK / "diversity.csv"
    calls = genotypes.calls().T
    numbered = collection.alleles if collection.kind == "ssr" else ["1", "2"] * genotypes.n_loci
    names = np.array(numbered, object)[calls + genotypes.offsets[:-1]]
    cells = pd.DataFrame(np.where(calls[0] < 0, "", names[0] + "/" + names[1]), collection.ids)
    collection.passport.join(cells.add_prefix("L")).to_csv(path, index=False)
    script = Path(__file__).with_suffix(".R")
    output = subprocess.check_output(["Rscript", script, path], text=True)
    rows = [line.split() for line in output.splitlines() if line.startswith("seconds ")]
    return {job: Cost(float(seconds)) for _, job, seconds in rows}


def _cpu(work: Callable[[pv.Collection], object], collection: pv.Collection) -> Cost:
    times = []
    for _ in range(3):
        start = time.process_time()
        work(collection)
        times.append(time.process_time() - start)
    return Cost(min(times))


def run() -> Iterator[Result]:
    cattle = pv.datasets.cattle()
    snps = pv.simulate.snp_panel(n_samples=400, n_loci=5000, n_groups=6, seed=SEED)
    group = snps.passport["population"]
    sets = {
        "cattle": _prepared(cattle, cattle.passport["country"], cattle.passport["breed"]),
        described(400, 5000): _prepared(snps, group.isin(group.unique()[:3]), group),
    }
    for name, collection in sets.items():
        theirs = _in_r(collection)
        for job, (title, peer, work) in JOBS.items():
            if job != "bruvo" or collection.kind == "ssr":
                ours, target = _cpu(work, collection), "30x" if peer else ""
                yield Result(f"{title}: {name}", ours, peer, theirs.get(job), target, "CPU time")
