"""What is lost without each threshold: `python -m benchmarks.accuracy.ablation`.

Each is set to a value at which its rule never acts, and a case that needs the rule is run again.
"""

import argparse
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import numpy as np

import popviz as pv
from benchmarks.accuracy import awkward, hard
from benchmarks.accuracy.cases import CASES
from benchmarks.accuracy.models import haplotype_blocks, ssrs
from popviz.collection import Collection
from popviz.verdict import Verdict, thresholds


def _k_is(k: int) -> Callable[[Verdict], bool]:
    return lambda verdict: verdict.best_k == k


def _snps(seed: int, sizes: list[int], spreads: list[float], n_loci: int = 1500) -> np.ndarray:
    """Dosages for groups whose frequencies stray from the common ones by `spreads`."""
    rng = np.random.default_rng(seed)
    own = rng.uniform(0.1, 0.9, n_loci) + rng.normal(0, spreads, (n_loci, len(sizes))).T
    return np.asarray(rng.binomial(2, own.clip(0, 1).repeat(sizes, axis=0)))


def _inversion(seed: int) -> Collection:
    dosages = _snps(seed, [100, 100], [0.05, 0.05])
    dosages[:, :200] = np.random.default_rng(seed).binomial(2, 0.5, (200, 1))
    return Collection.from_dosages(dosages)


def _uniform_species(seed: int) -> Collection:
    return Collection.from_dosages(_snps(seed, [200, 12], [0, 5]))


def _low_diversity(seed: int) -> Collection:
    """Two close inbred groups that vary at a tenth of the loci, and a varied third."""
    dosages = 2 * (_snps(seed, [60, 60, 120], [0.2, 0.2, 0]) > 0)
    fixed = np.arange(1500) % 10 > 0
    dosages[:120, fixed] = dosages[0, fixed]
    return Collection.from_dosages(dosages)


def _three_outliers(seed: int) -> Collection:
    return Collection.from_dosages(_snps(seed, [200, 3], [0, 0.5]))


def _slightly_gappier(seed: int) -> Collection:
    dosages = _snps(seed, [100, 100], [0.1, 0.1])
    dosages[:100][np.random.default_rng(seed).random((100, 1500)) < 0.02] = -1
    return Collection.from_dosages(dosages)


_SMALL = partial(ssrs, groups=1, size=50, generations=10)
_FIVE_OF_EIGHT = hard.CASES["150 + five families of 8, SNPs"][0]

ABLATIONS: dict[str, tuple[float, str, hard.Case]] = {
    "CHANCE": (
        -np.inf,
        "haplotype blocks are no groups",
        (partial(haplotype_blocks, size=300, n_loci=3000, block=200), _k_is(1)),
    ),
    "CLOSEST": (
        0.5,
        "two uniform groups beside a varied one",
        (_low_diversity, lambda verdict: 3 in verdict.levels),
    ),
    "COPY": (
        0,
        "selfed lineages are no groups",
        (partial(ssrs, groups=1, size=600, generations=30, selfing=0.9), _k_is(1)),
    ),
    "SIBS": (-1, "five families of 8 are no groups", (_FIVE_OF_EIGHT, _k_is(1))),
    "STRANGER": (1e6, "a uniform wild species of 12 is found", (_uniform_species, _k_is(2))),
    "SMALLEST_GROUP": (2, "three outliers are no group", (_three_outliers, _k_is(1))),
    "FAINT": (
        0,
        "ten groups at 1,500 linked SNPs",
        (CASES["SNPs: 300 x 1,500, K = 10, Fst 0.03"], _k_is(10)),
    ),
    "LOCAL": (np.inf, "two groups under an inversion", (_inversion, _k_is(2))),
    "SUPPORT": (
        0,
        "1,000 selfing plants are no groups",
        (CASES["none: SSRs, bred with 90% selfing, missing, clones"], _k_is(1)),
    ),
    "LUCK": (0, "50 related plants are no groups", (_SMALL, _k_is(1))),
    "NEARLY": (
        0,
        "five stepping stones are five",
        (partial(pv.simulate.stepping_stone, generations=200, migrants=2), _k_is(5)),
    ),
    "DROP": (
        0,
        "four equal groups are one level",
        (partial(ssrs, groups=4, size=60, fst=0.15), lambda verdict: verdict.levels == (4,)),
    ),
    "VALLEY": (np.inf, "a cline is no separate groups", hard.CASES["cline, straight"]),
    "MARKED": (
        0,
        "2% more gaps raise no warning",
        (_slightly_gappier, lambda verdict: not verdict.warnings),
    ),
    "FAMILIES": (
        0,
        "one family of 4 is no finding",
        (
            partial(awkward.families, unrelated=150, count=1, size=4, n_loci=2000),
            lambda verdict: verdict.kind == "none",
        ),
    ),
}
"""For each threshold: the value that disables it, and what should hold in which simulated case."""


def n_right(case: hard.Case, seeds: range) -> int:
    simulate, is_right = case
    return sum(is_right(pv.analyze(simulate(seed=s), 2, methods="ward").verdict) for s in seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=list(ABLATIONS), help="names of thresholds")
    parser.add_argument("--replicates", type=int, default=10)
    options = parser.parse_args()
    seeds = range(options.replicates)
    for name in options.only:
        off, claim, case = ABLATIONS[name]
        with patch.object(thresholds, name, off):
            without = n_right(case, seeds)
        print(
            f"{name}: {claim}: {n_right(case, seeds)} of {len(seeds)}, without it {without}",
            flush=True,
        )


if __name__ == "__main__":
    main()
