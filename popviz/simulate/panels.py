"""Panels of unrelated samples from groups that have drifted apart to a chosen Fst."""

from collections.abc import Sequence

import numpy as np

from popviz.collection import Collection, Genotypes
from popviz.errors import check_between, check_counts, check_seed
from popviz.simulate.alleles import Frequencies, draw_calls, drift, ssr_frequencies
from popviz.simulate.assemble import require_room, ssr_collection
from popviz.simulate.design import Design, group_sizes
from popviz.simulate.haplotypes import draw_packed

_MAIZE_MEGABASES = np.array([307, 244, 236, 247, 224, 174, 182, 181, 160, 151])


def snp_panel(
    *,
    n_samples: int = 1000,
    n_groups: int = 5,
    sizes: Sequence[int] | None = None,
    n_loci: int = 80_000,
    fst: float = 0.03,
    linkage: float = 10,
    inbreeding: float = 0.0,
    admixed: float = 0.0,
    missing: float = 0.0,
    clones: float = 0.0,
    seed: int = 0,
) -> Collection:
    """Simulate a maize-like SNP panel on 10 chromosomes, by default as Videla et al. (2021) did.

    The true groups are in `passport["population"]`; `true_q` gives the true ancestry.

    Parameters
    ----------
    n_samples, n_groups, sizes
        Equal groups, or a list of group sizes, which overrides both. One group is no structure.
    fst
        The expected Fst among unmixed members of the groups.
    linkage
        Over how many further SNPs a haplotype segment runs on average; 0 gives unlinked SNPs.
    inbreeding
        The chance that a call's alleles are identical by descent: 1 for inbred lines, and
        s / (2 - s) for a crop with the selfing rate s.
    admixed, missing, clones
        The shares of samples with mixed ancestry, of calls lost at random, and of samples that
        are copies of another in their group.

    Examples
    --------
    >>> snp_panel(sizes=[30, 70], n_loci=500)
    <Collection: Simulated SNP panel: 100 samples x 500 SNPs>
    """
    counts = group_sizes(n_samples, n_groups, sizes)
    _check(n_loci, fst, inbreeding, missing)
    check_between(0, 10_000, linkage=linkage)
    require_room(n_loci * (counts.sum() / 4 + 100 * len(counts) + 200))
    rng = np.random.default_rng(check_seed(seed))
    design = Design.draw(rng, counts, admixed, clones)
    ends = np.cumsum(_MAIZE_MEGABASES) * 10**6
    along = ((np.arange(n_loci) + 0.5) * ends[-1] / n_loci).astype(np.int64)
    chromosome = np.searchsorted(ends, along, side="right")
    second = rng.uniform(0.05, 0.95, n_loci)
    frequencies = diverge(rng, np.column_stack([1 - second, second]), fst, len(counts))
    packed = draw_packed(
        rng,
        design,
        frequencies[:, :, 1],
        carry_over=(np.diff(chromosome, prepend=-1) == 0) * (linkage / (1 + linkage)),
        inbreeding=inbreeding,
        missing=missing,
    )
    collection = Collection.build(
        Genotypes.from_packed(packed, len(design.q)),
        "snp",
        alleles=["A", "G"] * n_loci,
        chromosomes=(chromosome + 1).astype(str),
        positions=along - np.append(0, ends)[chromosome] + 1,
        name="Simulated SNP panel",
        simulated=True,
    )
    return design.label(collection)


def ssr_panel(
    *,
    n_samples: int = 1000,
    n_groups: int = 5,
    sizes: Sequence[int] | None = None,
    n_loci: int = 30,
    fst: float = 0.05,
    ploidy: int = 2,
    inbreeding: float = 0.0,
    admixed: float = 0.0,
    missing: float = 0.0,
    clones: float = 0.0,
    seed: int = 0,
) -> Collection:
    """Simulate unrelated samples at unlinked SSRs. The options are those of `snp_panel`.

    >>> ssr_panel(n_samples=90, n_groups=3).passport["population"].value_counts().to_dict()
    {'P1': 30, 'P2': 30, 'P3': 30}
    """
    counts = group_sizes(n_samples, n_groups, sizes)
    _check(n_loci, fst, inbreeding, missing)
    check_counts(ploidy=ploidy)
    require_room(n_loci * (40.0 * ploidy * counts.sum() + 1000 * len(counts)))
    rng = np.random.default_rng(check_seed(seed))
    design = Design.draw(rng, counts, admixed, clones)
    frequencies = diverge(rng, ssr_frequencies(rng, n_loci), fst, len(counts))
    calls = draw_calls(rng, design.q, frequencies, inbreeding, ploidy)[:, design.source]
    return design.label(ssr_collection(rng, calls, "Simulated SSR panel", missing=missing))


def diverge(
    rng: np.random.Generator, ancestral: Frequencies, fst: float, n_groups: int
) -> Frequencies:
    """Groups x loci x alleles, each group drifted from `ancestral` on its own."""
    return np.stack([drift(rng, ancestral, fst) for _ in range(n_groups)])


def _check(n_loci: int, fst: float, inbreeding: float, missing: float) -> None:
    check_counts(n_loci=n_loci)
    check_between(0, 0.99, fst=fst, missing=missing)
    check_between(0, 1, inbreeding=inbreeding)
