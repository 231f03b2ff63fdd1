"""Place new accessions in an analysis, without changing it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.analysis.assign_model import ancestry_shares, fits, likelihoods, probabilities
from popviz.analysis.assign_neighbours import Neighbours, already_held, positions
from popviz.analysis.result import Analysis
from popviz.collection import Collection, Decision, Report, as_collection, as_labels
from popviz.collection.ids import align_labels
from popviz.collection.recoding import joined, on_common_loci
from popviz.collection.reconcile import find, reconcile
from popviz.collection.tally import tally
from popviz.errors import InputError, name_some
from popviz.stats.cluster.outside import UNASSIGNED
from popviz.stats.distance import METRICS

MOST_CALLS = 4 * 10**7
FEWEST_KEPT = 4096
"""Past `MOST_CALLS` in the collection, evenly spaced loci stand for all, but never fewer than this.
They give a distance with a standard error under 0.008."""
TRIALS = 600
"""The collection's own samples that are placed too, each as if it were new, to learn from."""


def assign(
    analysis: Analysis,
    new: Collection,
    *,
    method: str | None = None,
    k: int | None = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Place new accessions in the groups of an analysis, from the loci that they share with it.

    Alleles are reconciled as in `popviz.merge`; the table's `attrs["report"]` says how.

    Parameters
    ----------
    method, k
        Whose groups to use; by default the verdict's.
    groups
        In their place, a passport column's name or a label for each analysed sample.

    Returns
    -------
    A row for each new id, with these columns:

    - `group` and its `probability`, supposing that the accession belongs to one of the groups
    - `fits`: false if it is less like that group than 99% of the members are
    - `nearest`, its shared-allele `distance`, and the `next_nearest`
    - `held`: whether the collection already has this genotype
    - `loci`: the calls that were used; with none, the rest is blank
    - `share_1`, ...: its ancestry from each group
    - `PCo1`, ...: its place among the analysis's principal coordinates
    """
    known, new = analysis.collection, as_collection(new)
    for one in known, new:
        one.require_genotypes("Placing new accessions")
    codes, names, memberships = _groups(analysis, method, k, groups)
    both, report = _together(known, new)
    n, genotypes = len(known), both.genotypes

    labelled = np.flatnonzero(codes >= 0)
    by_group = labelled[np.argsort(codes[labelled], kind="stable")]
    trials = by_group[np.linspace(0, len(by_group) - 1, min(TRIALS, len(by_group))).astype(int)]
    trials = trials[genotypes.typed_per_sample[trials] > 0]
    if not len(trials):
        raise InputError("No sample with a group is typed at the loci of the new accessions.")
    placed = np.concatenate([trials, n + np.arange(len(new))])
    queries, rest = genotypes.take_samples(placed), slice(len(trials), None)
    loci, own = queries.typed_per_sample, codes[trials]

    near = Neighbours.of(both, queries, trials, codes, analysis.ordination, "shared_alleles")
    logs = likelihoods(
        tally(genotypes, np.pad(codes, (0, len(new)), constant_values=-1)), queries, own
    )
    chances = probabilities(logs, near.by_group, loci, own, np.bincount(codes[labelled]))
    best = chances.argmax(axis=1)
    held = already_held(both, n, trials, near, genotypes.n_loci / len(known.loci))
    columns = {
        "group": names.array.take(best[rest]),
        "probability": chances.max(axis=1)[rest],
        "fits": fits(logs, loci, own, best)[rest] | held,
        "nearest": known.ids[near.samples[rest, 0]],
        "distance": near.distances[rest, 0],
        "next_nearest": known.ids[near.samples[rest, 1]],
        "held": held,
        "loci": loci[rest],
    }
    shares = ancestry_shares(genotypes, memberships)
    columns |= {f"share_{name}": share for name, share in zip(names, shares.T, strict=True)}
    coordinates, metric = analysis.ordination.coordinates, analysis.settings.metric
    if metric != "shared_alleles" and metric in METRICS:
        near = Neighbours.of(both, queries, trials, codes, analysis.ordination, metric)
    points = positions(near.pulls, coordinates.to_numpy()[trials])[rest]
    table = pd.DataFrame(columns | dict(zip(coordinates.columns, points.T, strict=True)), new.ids)

    blank = table.columns.difference(["fits", "held", "loci"])
    table.loc[table["loci"] == 0, blank] = np.nan
    table.loc[np.isinf(table["distance"]), ["nearest", "distance", "next_nearest"]] = np.nan
    table.attrs["report"] = repr(report)
    return table


def _groups(
    analysis: Analysis, method: str | None, k: int | None, groups: Any
) -> tuple[NDArray[np.intp], pd.Index, NDArray[np.float64]]:
    """Each sample's group from 0, or -1; the groups' names; and samples x groups memberships."""
    shares = None
    if groups is None:
        method = method or analysis.verdict.method
        if k is None:
            run = list(analysis.groupings.get(method, ()))
            own = len(run) == 1 and method != analysis.verdict.method
            k = run[0] if own else analysis.verdict.k
        labels, shares = analysis.labels(method, k), analysis.memberships(method, k)
        if named := analysis.names(method, k):
            labels, shares = labels.map(lambda n: named.get(n, str(n))), None
    elif method is not None or k is not None:
        raise InputError("Give either groups=, or method= and k=, not both.")
    else:
        labels = align_labels(as_labels(groups, analysis), analysis.collection.ids, "groups")
    labels = labels.astype(object).mask(labels.isin([-1, "-1", "", UNASSIGNED]))
    codes, found = pd.factorize(labels, sort=True)
    if not len(found):
        raise InputError("No sample of the analysis has a label in groups=.")
    names = pd.Index(pd.Series(found.tolist()).convert_dtypes())
    if shares is None:
        return codes, names, (codes[:, None] == np.arange(len(names))).astype(float)
    return codes, names, shares[found.tolist()].to_numpy(float)


def _together(known: Collection, new: Collection) -> tuple[Collection, Report]:
    """The known samples and then the new, numbered, at the loci that both have calls for."""
    usable = find(new.loci, known.loci) >= 0
    if usable.any():
        usable &= tally(new.genotypes).typed[0] > 0
    if not (shared := np.flatnonzero(usable)).size:
        raise InputError(
            "The new accessions are typed at none of the analysis's loci. They have "
            f"{name_some(new.loci, 3)}; it has {name_some(known.loci, 3)}. Name the loci alike."
        )
    most = min(len(shared), max(FEWEST_KEPT, MOST_CALLS // len(known)))
    kept = shared[np.linspace(0, len(shared) - 1, most).astype(int)]
    found = reconcile(known, new.take_loci(np.isin(np.arange(len(usable)), kept)))
    used = f"{len(shared):,} of {len(known.loci):,}, of which {len(found.places):,} were used"
    report = Report((Decision("shared loci", used), *found.decisions))
    if not len(found.places):
        raise InputError(f"The alleles of the new accessions could not be reconciled.\n{report}")
    known = known.take_loci(np.isin(np.arange(len(known.loci)), found.places))
    ours, theirs, alleles = on_common_loci(
        known, found.collection, found.places.argsort().argsort()
    )
    both = Collection.build(joined(ours, theirs), known.kind, alleles=alleles)
    return replace(both, _locus_table=known.locus_table), report
