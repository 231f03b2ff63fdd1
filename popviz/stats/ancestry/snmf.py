"""Sparse non-negative matrix factorisation (Frichot et al. 2014), for several K at once."""

from collections.abc import Iterable

import numpy as np

from popviz.collection import Collection
from popviz.runtime.memory import require_memory
from popviz.runtime.threads import blas_threads_for, in_threads, thread_count
from popviz.stats.ancestry.combine_runs import gather, notes_on_blanks, q_frame
from popviz.stats.ancestry.factorise import factorise
from popviz.stats.ancestry.holdout import Holdout
from popviz.stats.ancestry.likelihood import Likelihood
from popviz.stats.ancestry.relationship import DENSE, Relationship, overlap_loci, sum_products
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns
from popviz.stats.cluster.align import Memberships

_AXES = 20


def snmf_runs(
    collection: Collection, ks: Iterable[int], seed: int = 0, replicates: int = 1
) -> AncestryRuns:
    """Fit each K twice a replicate: to all calls for Q, and with some masked to score it."""
    genotypes, n, ks = collection.require_genotypes("Ancestry"), len(collection), list(ks)
    few, alleles = genotypes.n_loci < DENSE, int(genotypes.offsets[-1])
    a_fit = 12 * (genotypes.n_loci * genotypes.ploidy * max(ks) * n + alleles * (alleles + n))
    needed = 10 * n * n + few * a_fit * min(len(ks), thread_count())
    require_memory(needed, f"Ancestry of {n:,} samples", "Work on a subset.")
    products = sum_products(genotypes)
    typed = genotypes.take_loci(overlap_loci(genotypes.n_loci)).typed()
    axes = max(_AXES, *ks)
    likelihood = Likelihood.of(genotypes) if few else None

    def solve(
        samples: Relationship, replicate: int, wary: bool, likelihood: Likelihood | None = None
    ) -> list[tuple[Memberships, float]]:
        def at(k: int) -> tuple[Memberships, float]:
            rng = np.random.default_rng([seed, replicate, k])
            return factorise(samples, k, rng, wary=wary, likelihood=likelihood)

        return list(in_threads(at, ks, "Ancestry"))

    def score(replicate: int) -> list[float]:
        holdout = Holdout.draw(genotypes, np.random.default_rng([seed, replicate]))
        blind = solve(Relationship.of(*holdout.hide(products, typed), axes), replicate, wary=False)
        return list(holdout.cross_entropies([q for q, _ in blind]))

    fits = []
    # Counting every call is slow, and needless when each sample has one among `typed`.
    blank = np.zeros(n, bool) if typed.any(axis=0).all() else genotypes.typed_per_sample == 0
    with blas_threads_for(n * n):
        entropies = [score(replicate) for replicate in range(replicates)]
        relationship = Relationship.of(products, typed, axes)
        for replicate, scores in enumerate(entropies):
            solved = solve(relationship, replicate, wary=True, likelihood=likelihood)
            for (q, error), entropy in zip(solved, scores, strict=True):
                statistics = {"cross_entropy": float(entropy), "error": error}
                frame = q_frame(np.where(blank[:, None], 1, q.round(6)), collection.ids)
                fits.append(AncestryFit(frame, statistics, simulated=collection.simulated))
    return gather("admixture", fits, notes_on_blanks(collection.ids[blank]))
