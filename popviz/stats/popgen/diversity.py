"""How much genetic variation each group holds."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaln

from popviz.collection import CollectionLike, Genotypes, as_collection
from popviz.collection.ids import group_codes
from popviz.collection.tally import Floats, Tally, tallies
from popviz.errors import InputError

_FEWEST_TO_RAREFY = 5


def diversity(
    collection: CollectionLike, groups: Any = None, *, rarefy_to: int | None = None
) -> pd.DataFrame:
    """A row for each group: its size and four measures of diversity.

    `he`
        Expected heterozygosity: the chance that two gene copies from different samples differ,
        as a mean over loci. It is unbiased for small and inbred groups, and NaN for one sample.
    `ho`
        Observed heterozygosity: the same for two copies in one sample; NaN for dominant markers.
    `allelic_richness`
        The mean number of alleles a locus would show in a draw of `rarefy_to` whole samples; NaN
        for smaller groups. Drawing single gene copies would count an inbred line twice. The
        draw's size is in `attrs`: "rarefied_to_samples", and in gene copies "rarefied_to".
    `private_alleles`
        Alleles (or bands) seen in no other group, at loci that some other group has calls for.

    Parameters
    ----------
    groups
        A label for each sample, or the name of a passport column; by default all are one group.
        Samples with no label are left out.
    rarefy_to
        A number of samples; by default the size of the smallest group that has at least 5.

    Examples
    --------
    >>> import popviz as pv
    >>> table = diversity(pv.Collection.from_dosages([[0], [0], [1], [2]]), list("aabb"))
    >>> table.loc["b"].tolist()
    [2.0, 0.5, 0.5, 2.0, 1.0]
    """
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("Diversity")
    labels = ["all"] * len(collection) if groups is None else collection.column_or_labels(groups)
    codes, names = group_codes(labels, collection.ids, "groups")
    if not len(names):
        raise InputError("Diversity needs groups, but no sample has a label.")
    sizes = np.bincount(codes[codes >= 0])
    if rarefy_to is None:
        rarefy_to = int(min(sizes[sizes >= _FEWEST_TO_RAREFY], default=sizes.max()))
    if rarefy_to not in range(1, sizes.max() + 1):
        raise InputError(
            f"rarefy_to={rarefy_to!r} must be a number of samples from 1 to {sizes.max():,}, "
            "the size of the largest group."
        )

    sums, loci = np.zeros((2, 3, len(names)))
    private = np.zeros(len(names), int)
    for counts in tallies(genotypes, codes):
        with np.errstate(divide="ignore", invalid="ignore"):
            richness = _richness(counts, sizes >= rarefy_to, rarefy_to)
            values = np.array(
                [unbiased_heterozygosity(counts), counts.heterozygous / counts.typed, richness]
            )
        defined = ~np.isnan(values)
        sums += values.sum(axis=2, where=defined)
        loci += defined.sum(axis=2)
        private += _private(counts, bands_only=collection.kind == "dominant")
    he, ho, richness = sums / np.where(loci > 0, loci, np.nan)
    table = pd.DataFrame(
        {
            "n": sizes,
            "he": he,
            "ho": ho if genotypes.ploidy > 1 else np.nan,
            "allelic_richness": richness,
            "private_alleles": private,
        },
        names.rename("group"),
    )
    table.attrs["rarefied_to_samples"] = int(rarefy_to)
    table.attrs["rarefied_to"] = usual_ploidy(genotypes) * int(rarefy_to)
    return table


def usual_ploidy(genotypes: Genotypes) -> int:
    """The commonest number of gene copies in a call."""
    if len(genotypes.packed) >= len(genotypes.general):
        return genotypes.packed_ploidy
    some = genotypes.general[:: 1 + len(genotypes.general) // 200]
    return int(np.bincount((some >= 0).sum(axis=2).ravel(), minlength=2)[1:].argmax()) + 1


def unbiased_heterozygosity(counts: Tally) -> Floats:
    """Groups x loci: the chance that gene copies from two different samples differ."""
    n = counts.typed
    alike = (counts.by_locus(counts.shares**2) - counts.squares) / (n * (n - 1))
    return np.where(n > 1, np.maximum(1 - alike, 0), np.nan)


def _richness(counts: Tally, large: NDArray[np.bool_], samples: int) -> Floats:
    """Groups x loci: the alleles expected in a draw of samples without replacement.

    Where calls are missing, all groups draw as many as the least typed. A group that has under
    half of `samples` typed sits that locus out.
    """
    drawing = large[:, None] & (2 * counts.typed >= samples)
    drawn = counts.typed.min(axis=0, where=drawing, initial=samples).astype(int)
    n_alleles = np.diff(counts.offsets)
    total = np.repeat(counts.typed.astype(int), n_alleles, axis=1)
    drawn = np.repeat(drawn, n_alleles)
    others = total - counts.carriers.astype(int)
    log_factorial = gammaln(np.arange(total.max() + 1) + 1)

    def log_ways(pool: NDArray[np.int64]) -> Floats:
        return np.asarray(log_factorial[pool] - log_factorial[np.maximum(pool - drawn, 0)])

    missed = np.exp(log_ways(others) - log_ways(total)) * (others >= drawn)
    return np.where(drawing, counts.by_locus(1 - missed), np.nan)


def _private(counts: Tally, bands_only: bool) -> NDArray[np.int64]:
    n_alleles = np.diff(counts.offsets)
    seen = counts.shares > 0
    alone = (seen.sum(axis=0) == 1) & np.repeat((counts.typed > 0).sum(axis=0) > 1, n_alleles)
    if bands_only:
        alone[counts.offsets[:-1]] = False
    return np.asarray(seen[:, alone].sum(axis=1))
