"""Drop poorly typed loci and samples, and loci that hardly vary."""

from dataclasses import replace
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from popviz.collection import Collection, as_collection
from popviz.collection.call_rates import locus_quality, sample_quality
from popviz.collection.report import Removal
from popviz.errors import InputError

_ROUNDING = 1e-7


def filter_collection(
    collection: Collection,
    *,
    max_missing: float | None = None,
    min_maf: float | None = None,
    max_missing_loci: float | None = None,
    max_missing_samples: float | None = None,
) -> Collection:
    """A new collection without the loci and samples that fail; its `report` lists them.

    Each step works on what the one before left: loci with too many missing calls go first, then
    such samples, then loci with too low a minor allele frequency. A value at a limit passes.

    Parameters
    ----------
    max_missing
        The largest share of missing calls, from 0 to 1, for a locus and for a sample.
    min_maf
        The lowest minor allele frequency: 1 - the frequency of a locus's commonest allele.
    max_missing_loci, max_missing_samples
        Limits for loci or samples alone, which take the place of `max_missing`.

    Examples
    --------
    >>> import popviz as pv
    >>> collection = pv.Collection.from_dosages([[0, 0, -1], [1, 0, -1], [2, 0, 1]])
    >>> filter_collection(collection, max_missing=0.5, min_maf=0.05).report
    loci removed by max_missing=0.5: 1: L3
    loci removed by min_maf=0.05: 1: L2
    """
    collection = as_collection(collection)
    collection.require_genotypes("Filtering")
    shared = _limit("max_missing", max_missing)
    for_loci = _limit("max_missing_loci", max_missing_loci) or shared
    for_samples = _limit("max_missing_samples", max_missing_samples) or shared
    for_maf = _limit("min_maf", min_maf)

    loci = locus_quality(collection.genotypes)
    if for_loci:
        step, limit = for_loci
        keep = loci["missing"].to_numpy() <= limit + _ROUNDING
        best = f"the best-typed locus lacks {loci['missing'].min():.3g} of its calls"
        collection, loci = keep_loci(collection, keep, step, best), loci[keep]
    if for_samples and loci["missing"].any():
        step, limit = for_samples
        missing = sample_quality(collection.genotypes)["missing"].to_numpy()
        keep = missing <= limit + _ROUNDING
        best = f"the best-typed sample lacks {missing.min():.3g} of its calls"
        collection = _keep_samples(collection, keep, step, best)
        if for_maf and not keep.all():
            loci = locus_quality(collection.genotypes)
    if for_maf:
        step, limit = for_maf
        maf = loci["maf"].fillna(0).to_numpy()
        best = f"the highest minor allele frequency is {maf.max():.3g}"
        collection = keep_loci(collection, maf >= limit - _ROUNDING, step, best)
    return collection


def check_share(argument: str, value: object) -> float:
    """`value` if it is a number from 0 to 1, else an `InputError`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{argument}={value!r} must be a number from 0 to 1; write 5% as 0.05.")
    return float(value)


def _limit(argument: str, value: float | None) -> tuple[str, float] | None:
    """The name of a step and its limit, if one was given."""
    if value is None:
        return None
    limit = check_share(argument, value)
    return f"{argument}={limit:g}", limit


def keep_loci(collection: Collection, keep: NDArray[np.bool_], step: str, best: str) -> Collection:
    """Take loci and record the rest under `step`. `best` explains a refusal to take none."""
    if not keep.any():
        raise InputError(f"{step} would leave none of the {len(keep):,} loci: {best}.")
    if keep.all():
        return collection
    gone = tuple(collection.loci[~keep].tolist())
    return _recorded(collection.take_loci(keep), Removal(step, loci=gone))


def _keep_samples(
    collection: Collection, keep: NDArray[np.bool_], step: str, best: str
) -> Collection:
    if not keep.any():
        raise InputError(f"{step} would leave none of the {len(keep):,} samples: {best}.")
    if keep.all():
        return collection
    gone = tuple(collection.ids[~keep].tolist())
    return _recorded(collection.subset(collection.ids[keep]), Removal(step, samples=gone))


def _recorded(collection: Collection, removal: Removal) -> Collection:
    report = replace(collection.report, removals=(*collection.report.removals, removal))
    return replace(collection, report=report)
