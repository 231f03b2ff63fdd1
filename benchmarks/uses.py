"""Quality checks, pruning, kinship, core sets and exports, beside PLINK where it does the same."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import popviz as pv
from benchmarks import inputs
from benchmarks.harness import WORK, Result, best_of, in_fresh_python, plink
from popviz.writers.groups import write_groups
from popviz.writers.gwas import write_kinship

PRUNE = "--indep-pairwise 50 5 0.1"


def _beside_plink(
    title: str, work: Callable[[pv.Collection], object], path: Path, job: str
) -> Result:
    """Beside the quicker of the two PLINKs. The first does not take a column's name in --fst."""
    ours, loaded = best_of(lambda: work(pv.read(path))), pv.read(path)
    note = f"{1000 * best_of(lambda: work(loaded)).seconds:,.0f} ms without the reading"
    jobs = {"plink1.9": job.replace(" CATPHENO method=wc", ""), "plink2": job}
    costs = {name: plink(name, path, *jobs[name].split()) for name in jobs}
    name = min(costs, key=lambda name: cost.seconds if (cost := costs[name]) else math.inf)
    return Result(f"read + {title}", ours, f"{name} {job.split()[0]}", costs[name], ">= 2x", note)


def _panel(missing: float) -> Iterator[Result]:
    path, size = inputs.bed(missing=missing), inputs.described(1000, 80_000, missing)
    for title, work, job in (
        ("prune_ld", pv.Collection.prune_ld, PRUNE),
        ("quality", pv.quality, "--missing --freq --het"),
        ("fst", lambda panel: pv.fst(panel, "population"), "--fst CATPHENO method=wc --family"),
        ("kinship", pv.kinship, "--make-rel cov bin"),
        (
            "filter",
            lambda panel: panel.filter(max_missing=0.06, min_maf=0.05),
            "--geno 0.06 --mind 0.06 --maf 0.05 --write-snplist",
        ),
    ):
        yield _beside_plink(f"{title}, {size}", work, path, job)


def _from_an_analysis(collection: pv.Collection) -> Iterator[Result]:
    a, size = pv.analyze(collection, methods="ward"), collection.title.partition(": ")[2]
    table = pv.kinship(a)
    jobs: dict[str, Callable[[], object]] = {
        "duplicates": lambda: pv.duplicates(collection, distances=a.distances),
        "diversity": lambda: pv.diversity(collection, a.labels("ward", 5)),
        "passport_conflicts": lambda: pv.passport_conflicts(
            collection, a.labels("ward", 5), "population", distances=a.distances
        ),
        "amova": lambda: pv.amova(a.distances, a.labels("ward", 5)),
        "tsne": lambda: pv.tsne(a.distances),
        "core_set": lambda: pv.core_set(a),
        "Analysis.save": lambda: a.save(WORK / "saved.popviz"),
        "load": lambda: pv.load(WORK / "saved.popviz"),
        "Explorer.save": lambda: pv.explore(a).save(WORK / "report.html"),
        "dendrogram as PDF": lambda: pv.figures.dendrogram(a, "ward", 5).save(WORK / "tree.pdf"),
        "write_groups, Excel, every K": lambda: write_groups(a, WORK / "groups.xlsx", k="all"),
        "write_kinship, TASSEL": lambda: write_kinship(table, WORK / "kinship.txt", "tassel"),
    }
    for title, work in jobs.items():
        yield Result(f"{title}, {size}", best_of(work, 3 if len(collection) < 2000 else 1))


def run() -> Iterator[Result]:
    yield from _panel(0)
    yield from _panel(0.05)
    title = f"prune_ld, {inputs.described(942, 899_784)}"
    yield _beside_plink(title, pv.Collection.prune_ld, inputs.bed(942, 899_784), PRUNE)
    for name in ("cattle", "widiv"):
        setup = f"import popviz as pv; a = pv.analyze(pv.datasets.{name}())"
        cost = in_fresh_python(setup, "pv.core_set(a)")
        yield Result(f"core_set, first call, {name}", cost, target="<= 5 s")
    yield from _from_an_analysis(pv.simulate.snp_panel(clones=0.05, seed=inputs.SEED))
    many = pv.simulate.ssr_panel(n_samples=10_000, clones=0.05, seed=inputs.SEED)
    yield from _from_an_analysis(many)
