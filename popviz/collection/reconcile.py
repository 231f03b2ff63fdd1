"""Give a new batch the locus and allele names of an earlier one, and say what that took."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from popviz.collection import Collection, Decision
from popviz.collection.ladders import match_ssrs
from popviz.collection.matching import match_ids
from popviz.collection.recoding import Positions, disagreements, on_common_loci
from popviz.collection.strands import Findings, match_snps
from popviz.errors import InputError, name_some

ERRORS = 0.05
"""The share of calls that two typings of one plant may well disagree on."""
BEYOND_ERRORS = 0.001
"""Disagreement that errors give less often than this has another cause."""
LISTED = 50
"""The loci named in a line of the report, which is all those of an SSR panel."""

_KINDS = {"snp": "SNPs", "ssr": "SSRs", "dominant": "dominant markers"}


@dataclass(frozen=True, eq=False)
class Reconciled:
    """A new batch in the terms of an earlier one."""

    collection: Collection
    """Without the loci that could not be reconciled."""
    places: Positions
    """For each of its loci the position in the earlier batch, or -1."""
    same: Positions
    """For each of its samples the position of the same plant in the earlier batch, or -1."""
    decisions: tuple[Decision, ...]


def find(names: pd.Index, among: pd.Index) -> Positions:
    """Each name's position, or -1. Names may differ in case or punctuation."""
    if names.equals(among):
        return np.arange(len(names))
    if len(twice := among[among.duplicated()].append(names[names.duplicated()])):
        raise InputError(
            f"Loci are matched by name, but these repeat: {name_some(twice.unique())}."
        )
    places = among.get_indexer(names)
    if (places < 0).any():
        loose = match_ids(names[places < 0].tolist(), among.difference(names).tolist())
        places[names.get_indexer(pd.Index(loose))] = among.get_indexer(pd.Index(loose.values()))
    return places


def reconcile(known: Collection, new: Collection) -> Reconciled:
    """Match loci by name, then their alleles by name, by repeated samples and by frequency."""
    if known.kind != new.kind:
        raise InputError(
            f"The batches hold different markers: {_KINDS[known.kind]} and {_KINDS[new.kind]}. "
            "Read both with the same kind=."
        )
    places, same = find(new.loci, known.loci), known.ids.get_indexer(new.ids)
    shared = places >= 0
    if not shared.any():
        return Reconciled(new, places, same, ())
    ours = known.take_loci(np.isin(np.arange(len(known.loci)), places))
    theirs = _reordered(new, order := np.flatnonzero(shared)[np.argsort(places[shared])])
    decisions = []
    renamed, lost, findings = _match(ours, theirs, same)
    by_locus, by_pair, strangers = _repeats(ours, renamed, same, lost)
    if strangers.any():
        apart = np.flatnonzero(same >= 0)[strangers]
        same[apart] = -1
        decisions.append(
            Decision("same id, other genotype", f"{len(apart):,}: {name_some(new.ids[apart])}")
        )
        renamed, lost, findings = _match(ours, theirs, same)
        by_locus, by_pair, _ = _repeats(ours, renamed, same, lost)
    if by_pair[1].any():
        decisions.append(_concordance(by_pair, new.ids[same >= 0]))
        failed = (2 * by_locus[0] > by_locus[1]) & _beyond_errors(by_locus)
        findings = {what: loci & ~failed for what, loci in findings.items()}
        findings["not reconciled, repeated samples disagree"], lost = failed, lost | failed
    findings["matched despite case or punctuation"] = np.asarray(ours.loci != theirs.loci)

    alleles = new.alleles.to_numpy(object, copy=True)
    alleles[_alleles_of(new, order)] = renamed.alleles
    keep = ~np.isin(np.arange(len(places)), order[lost])
    decisions += listed({what: ours.loci[loci].tolist() for what, loci in findings.items()})
    result = replace(new, alleles=pd.Index(alleles, dtype="str")).take_loci(keep)
    return Reconciled(result, places[keep], same, tuple(decisions))


def listed(lists: dict[str, list[str]]) -> list[Decision]:
    """A line of the report for each list that is not empty."""
    return [Decision(t, f"{len(v):,}: {name_some(v, LISTED)}") for t, v in lists.items() if v]


def _alleles_of(collection: Collection, loci: Positions) -> Positions:
    counts = collection.genotypes.n_alleles[loci]
    starts = collection.genotypes.offsets[loci] - (counts.cumsum() - counts)
    return np.asarray(np.repeat(starts, counts) + np.arange(counts.sum()))


def _reordered(collection: Collection, loci: Positions) -> Collection:
    return replace(
        collection,
        genotypes=collection.genotypes.take_loci(loci),
        _locus_table=collection.locus_table.iloc[loci],
        alleles=collection.alleles[_alleles_of(collection, loci)],
    )


def _match(
    known: Collection, new: Collection, same: Positions
) -> tuple[Collection, NDArray[np.bool_], Findings]:
    if new.kind == "dominant":
        return new, np.zeros(len(new.loci), bool), {}
    match = match_snps if new.kind == "snp" else match_ssrs
    names, lost, findings = match(known, new, (same[same >= 0], np.flatnonzero(same >= 0)))
    return replace(new, alleles=pd.Index(names, dtype="str")), lost, findings


def _repeats(
    known: Collection, new: Collection, same: Positions, lost: NDArray[np.bool_]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.bool_]]:
    """`disagreements` of the samples with one id, and which pairs are two different plants.

    Those disagree beyond errors, and over half as much as any two samples. If most pairs do, the
    batches only number their samples alike.
    """
    by_locus = np.zeros((2, len(lost)), int)
    if lost.all() or not (again := same >= 0).any():
        return by_locus, by_locus[:, :0], np.zeros(0, bool)
    new = new.subset(again).take_loci(~lost)
    ours, theirs, _ = on_common_loci(known.take_loci(~lost), new, np.arange(len(new.loci)))
    by_locus[:, ~lost], by_pair = disagreements(ours.take_samples(same[again]), theirs)
    others = same[again] + np.random.default_rng(0).integers(1, max(2, len(known)), again.sum())
    differ, typed = disagreements(ours.take_samples(others % len(known)), theirs)[1].sum(axis=1)
    strangers = _beyond_errors(by_pair) & (2 * by_pair[0] * typed > differ * by_pair[1])
    if 2 * strangers.sum() > len(strangers):
        strangers |= by_pair[0] > ERRORS * by_pair[1]
    return by_locus, by_pair, strangers


def _beyond_errors(counts: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(bdtrc(counts[0] - 1, counts[1], ERRORS) < BEYOND_ERRORS)


def _concordance(by_pair: NDArray[Any], ids: pd.Index) -> Decision:
    (differ, typed), shares = by_pair.sum(axis=1), 1 - by_pair[0] / by_pair[1].clip(1)
    text = f"{1 - differ / typed:.2%} in {len(ids):,} repeated samples"
    if differ:
        worst = [f"{ids[i]} {shares[i]:.1%}" for i in np.argsort(shares)[:3] if shares[i] < 1]
        text += f"; {differ:,} of {typed:,} calls disagree; lowest: {', '.join(worst)}"
    return Decision("concordance", text)
