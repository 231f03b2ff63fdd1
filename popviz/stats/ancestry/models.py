"""Run an ancestry model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack, overload

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.errors import InputError, check_choice, check_counts, check_seed, name_some
from popviz.runtime.memory import require_memory
from popviz.stats.ancestry.combine_runs import gather, notes_on_blanks
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns
from popviz.stats.ancestry.snmf import snmf_runs
from popviz.stats.cluster.counts import group_counts

if TYPE_CHECKING:
    from distributed import Client

ModelName = Literal["snmf", "structure"]


class ChainOptions(TypedDict, total=False):
    """The keywords of `admixture` that only the "structure" model takes."""

    burn_in: int
    iterations: int
    correlated: bool
    ploidy: int
    client: Client | None


@overload
def admixture(
    collection: CollectionLike,
    k: int,
    *,
    model: ModelName = "snmf",
    replicates: None = None,
    seed: int = 0,
    **options: Unpack[ChainOptions],
) -> AncestryFit: ...
@overload
def admixture(
    collection: CollectionLike,
    k: int,
    *,
    model: ModelName = "snmf",
    replicates: int,
    seed: int = 0,
    **options: Unpack[ChainOptions],
) -> AncestryRuns: ...
@overload
def admixture(
    collection: CollectionLike,
    k: Iterable[int],
    *,
    model: ModelName = "snmf",
    replicates: int | None = None,
    seed: int = 0,
    **options: Unpack[ChainOptions],
) -> AncestryRuns: ...
def admixture(
    collection: CollectionLike,
    k: int | Iterable[int],
    *,
    model: ModelName = "snmf",
    replicates: int | None = None,
    seed: int = 0,
    **options: Unpack[ChainOptions],
) -> AncestryFit | AncestryRuns:
    """Estimate Q, the share of each sample's genome that comes from each of k groups.

    Takes SSRs, SNPs and dominant markers of any ploidy. Missing calls are left out of the fit.
    One k gives an `AncestryFit`, whose `.q` is samples x groups 1..k. A range of k, or
    `replicates`, gives `AncestryRuns`: `runs[k].q`, and `runs.scores` for choosing K.

    Parameters
    ----------
    model
        "snmf": least-squares factorisation (Frichot et al. 2014), scored by the cross-entropy of
        masked calls; below 200 loci, Q is then the posterior mean by the alleles' likelihood.
        "structure": the Gibbs sampler of Pritchard et al. (2000) with admixture and alpha
        inferred, scored by ln P(D) and delta K.
    replicates
        Runs at each K: by default 1, or 3 for "structure" over a range, as delta K needs several.
    burn_in, iterations
        For "structure": the iterations discarded (5,000), and those then averaged (10,000).
    correlated
        For "structure": groups drifted from one ancestor (Falush et al. 2003); False by default.
    ploidy
        For "structure" on dominant markers: the copies behind a band; 2, or 1 for inbred lines.
    client
        For "structure": a Dask client to run the chains on, in place of the local cores.

    Examples
    --------
    >>> import popviz as pv
    >>> col = pv.simulate.ssr_panel(n_samples=150, n_groups=3, fst=0.1)
    >>> pv.admixture(col, k=3).q.shape
    (150, 3)
    >>> int(pv.admixture(col, k=range(1, 6)).scores["cross_entropy"].idxmin())
    3
    """
    collection = as_collection(collection)
    collection.require_genotypes("Ancestry")
    check_choice("model", model, ("snmf", "structure"))
    for name in options:
        check_choice("keyword", name, ChainOptions.__annotations__)
    ks, several = group_counts(k, len(collection)), isinstance(k, Iterable)
    count = (3 if several and model == "structure" else 1) if replicates is None else replicates
    check_counts(replicates=count)
    check_seed(seed)
    if model == "structure":
        seeds = [[seed, replicate, one] for one in ks for replicate in range(count)]
        runs = _structure_runs(collection, seeds, **options)
    elif options:
        raise InputError(f'Only model="structure" takes {name_some(options)}.')
    else:
        runs = snmf_runs(collection, ks, seed, count)
    if several or replicates is not None:
        return runs
    return replace(runs[ks[0]], notes=tuple(note for note in runs.notes if "delta K" not in note))


def _structure_runs(
    collection: Collection,
    seeds: list[list[int]],
    *,
    burn_in: int = 5000,
    iterations: int = 10_000,
    correlated: bool = False,
    ploidy: int | None = None,
    client: Client | None = None,
) -> AncestryRuns:
    from popviz.stats.ancestry.chain import Model
    from popviz.stats.ancestry.structure import convergence_notes, run_chains

    genotypes, dominant = collection.genotypes, collection.kind == "dominant"
    if ploidy is not None and not dominant:
        raise InputError("ploidy= is for dominant markers; other calls carry their own ploidy.")
    copies = genotypes.ploidy if not dominant else 2 if ploidy is None else ploidy
    check_counts(0, burn_in=burn_in)
    check_counts(8, iterations=iterations)
    check_counts(ploidy=copies)
    calls = 2 * copies * genotypes.n_loci * len(collection)
    states = sum(24 * seed[-1] * (genotypes.offsets[-1] + 2 * len(collection)) for seed in seeds)
    require_memory(
        2 * calls + states + len(seeds) * (dominant * calls + 16 * (burn_in + iterations)),
        "The STRUCTURE model",
        'Use fewer loci or chains, or model="snmf".',
    )
    model = Model.of(genotypes, copies * dominant, bool(correlated), int(burn_in), int(iterations))
    fits = run_chains(model, collection.ids, seeds, client)
    fits = [replace(fit, simulated=collection.simulated) for fit in fits]
    blank = collection.ids[genotypes.typed_per_sample == 0]
    return gather("structure", fits, notes_on_blanks(blank) + convergence_notes(fits))
