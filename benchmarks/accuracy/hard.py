"""The verdict on simulated collections that are awkward: `python -m benchmarks.accuracy.hard`."""

import argparse
from collections.abc import Callable
from functools import partial

import popviz as pv
from benchmarks.accuracy import awkward
from benchmarks.accuracy.models import ssrs
from popviz.collection import Collection
from popviz.verdict import Verdict

Case = tuple[Callable[..., Collection], Callable[[Verdict], bool]]


def _one(verdict: Verdict) -> bool:
    return verdict.k == 1 and not verdict.warnings


def _two(verdict: Verdict) -> bool:
    return (verdict.kind, verdict.k, verdict.warnings) == ("groups", 2, ())


def _continuous(verdict: Verdict) -> bool:
    return verdict.kind in ("gradient", "overlapping")


def _says(words: str) -> Callable[[Verdict], bool]:
    return lambda verdict: any(words in warning for warning in verdict.warnings)


_TEN_OF_FOUR = partial(awkward.families, unrelated=100, count=10, size=4)
_FIVE_OF_EIGHT = partial(awkward.families, unrelated=150, count=5, size=8)

CASES: dict[str, Case] = {
    **{
        f"500 + 15 wild, Fst {fst}": (partial(awkward.wild_relatives, fst=fst), _two)
        for fst in (0.15, 0.25, 0.4)
    },
    "100 + ten families of 4, SSRs": (_TEN_OF_FOUR, _one),
    "100 + ten families of 4, SNPs": (partial(_TEN_OF_FOUR, n_loci=2000), _one),
    "150 + five families of 8, SSRs": (_FIVE_OF_EIGHT, _one),
    "150 + five families of 8, 60 SSRs": (partial(_FIVE_OF_EIGHT, n_loci=60), _one),
    "150 + five families of 8, SNPs": (partial(_FIVE_OF_EIGHT, n_loci=2000), _one),
    "two populations with families": (partial(_FIVE_OF_EIGHT, groups=2), _two),
    "cline, straight": (awkward.cline, _continuous),
    "cline, steep": (partial(awkward.cline, fst=0.45, n=200), _continuous),
    "cline, winding": (partial(awkward.cline, fst=0.4, steps=10), _continuous),
    **{
        f"80 + 80 + 30 F1s, {markers}": (
            partial(awkward.hybrids, fst=0.2, n_loci=n_loci),
            lambda verdict: _two(verdict) and "hybrids" in verdict.text,
        )
        for markers, n_loci in (("SSRs", 20), ("SNPs", 1000))
    },
    "1 bp shift at 8 of 20 SSRs": (awkward.two_labs, _says("1 bp")),
    "1 bp shift at 2 of 20 SSRs": (partial(awkward.two_labs, shifted=2), _says("1 bp")),
    "poor DNA in a third": (awkward.poor_dna, _says("missing calls")),
    "a clone of 40, 8% wrong": (awkward.clones, _one),
    "three clones, 8% wrong": (partial(awkward.clones, copies=(20, 15, 10)), _one),
    "five populations, 90% selfing": (
        partial(ssrs, generations=28, selfing=0.9),
        lambda verdict: verdict.k > 1,
    ),
}


def passes(case: Case, seed: int) -> bool:
    simulate, is_right = case
    return is_right(pv.analyze(simulate(seed=seed), range(2, 8), methods="ward").verdict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="text that the case's name must hold")
    parser.add_argument("--replicates", type=int, default=30)
    parser.add_argument("--seed", type=int, default=31_400, help="the first; the others follow it")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.replicates)
    for name, case in CASES.items():
        if options.only in name:
            print(
                f"{name}: {sum(passes(case, seed) for seed in seeds)} of {len(seeds)}", flush=True
            )


if __name__ == "__main__":
    main()
