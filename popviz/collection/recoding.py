"""Put the calls of two batches under one numbering of loci and alleles, and join them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import MISSING, PADDING, Collection, Genotypes, packing
from popviz.collection.genotypes import BLOCK_CELLS, NO_ALLELE
from popviz.runtime.threads import in_threads, spans

Positions = NDArray[np.intp]


def allele_table(collection: Collection, loci: Positions | None = None) -> pd.DataFrame:
    """A row an allele: its `locus` (as numbered by `loci`), its `slot` there and its `name`."""
    genotypes = collection.genotypes
    own = np.repeat(np.arange(genotypes.n_loci), genotypes.n_alleles)
    slots = np.arange(len(own)) - genotypes.offsets[own]
    locus = own if loci is None else loci[own]
    return pd.DataFrame({"locus": locus, "slot": slots, "name": collection.alleles})


def on_common_loci(
    known: Collection, new: Collection, places: Positions
) -> tuple[Genotypes, Genotypes, pd.Index]:
    """Both batches' calls with the alleles of both, matched by name; and those alleles' names.

    `places` gives each locus of `new` its position in `known`, or past its end. Alleles keep the
    order that they have in `known`.
    """
    ours, theirs = allele_table(known), allele_table(new, places)
    n_loci = max(len(known.loci), places.max(initial=0) + 1)
    wanted = (theirs["name"] != NO_ALLELE) | (theirs["locus"] >= len(known.loci))
    added = pd.concat([ours, theirs[wanted]], ignore_index=True)
    added = added[~added.duplicated(["locus", "name"]) | (added["name"] == NO_ALLELE)]
    added = added[added.index >= len(ours)].assign(slot=lambda rows: rows.index + len(ours))
    # The first new allele of a locus takes the place of the one that had not been seen.
    vacant = ours[ours["name"] == NO_ALLELE].drop_duplicates("locus")
    taken = vacant.reset_index().merge(
        added.drop_duplicates("locus").reset_index(), on="locus", suffixes=("", "_new")
    )
    ours.loc[taken["index"], "name"] = taken["name_new"].array
    table = pd.concat([ours, added.drop(taken["index_new"])]).sort_values(["locus", "slot"])
    table["slot"] = table.groupby("locus").cumcount().array
    n_alleles = np.bincount(table["locus"], minlength=n_loci)
    named = table[table["name"] != NO_ALLELE].drop_duplicates(["locus", "name"])
    slots = theirs[["locus", "name"]].merge(named, how="left")["slot"].fillna(-1).to_numpy(int)
    own = np.arange(len(known.loci))
    return (
        _spread(
            renumbered(known.genotypes, ours["slot"].to_numpy(), n_alleles[own]), own, n_alleles
        ),
        _spread(renumbered(new.genotypes, slots, n_alleles[places]), places, n_alleles),
        pd.Index(table["name"].array, dtype="str"),
    )


def renumbered(genotypes: Genotypes, slots: Positions, n_alleles: NDArray[Any]) -> Genotypes:
    """The same calls with each allele moved to its new slot; -1 for one that no call has."""
    simple = genotypes.is_packed & (n_alleles == 2)
    first = genotypes.offsets[:-1]
    two = genotypes.take_loci(simple)
    crossed = (slots[first[simple]] == 1) | (slots[first[simple] + 1] == 0)
    packed, rows = two.packed.copy(), two.packed[crossed]
    packed[crossed] = rows ^ (~(rows ^ rows >> 1) & packing.MISSING_BYTE) * 3
    parts, rest = [replace(two, packed=packed)], np.flatnonzero(~simple)
    for some in spans(len(rest), BLOCK_CELLS // genotypes.n_samples):
        calls = genotypes.take_loci(loci := rest[some]).calls()
        moved = slots[first[loci, None, None] + calls.clip(0)]
        parts.append(Genotypes.from_calls(np.where(calls < 0, calls, moved), n_alleles[loci]))
    return _in_order(parts, np.concatenate([np.flatnonzero(simple), rest]))


def _spread(genotypes: Genotypes, places: Positions, n_alleles: NDArray[Any]) -> Genotypes:
    """Move the loci to their `places`, with missing calls at all others."""
    n, absent = genotypes.n_samples, np.setdiff1d(np.arange(len(n_alleles)), places)
    two = n_alleles[absent] == 2
    packed = np.full((two.sum(), packing.row_bytes(n)), packing.MISSING_BYTE, np.uint8)
    general = np.full(((~two).sum(), n, genotypes.ploidy), MISSING, np.int16)
    blank = Genotypes(n, n_alleles[absent], two, packed, general, genotypes.packed_ploidy)
    return _in_order([genotypes, blank], np.concatenate([places, absent]))


def _in_order(parts: list[Genotypes], places: Positions) -> Genotypes:
    parts = [part for part in parts if part.n_loci] or parts
    whole = Genotypes.concatenate(parts) if len(parts) > 1 else parts[0]
    return whole if (np.diff(places) > 0).all() else whole.take_loci(np.argsort(places))


def expanded(one: Genotypes, other: Genotypes) -> tuple[list[NDArray[Any]], bool]:
    """Both as loci x samples x slots, alike in width; and whether the one slot is a dosage."""
    pair = one, other
    if one.packed_ploidy == other.packed_ploidy and all(g.is_packed.all() for g in pair):
        return [packing.dosages(g.packed, g.n_samples)[:, :, None] for g in pair], True
    width = max(one.ploidy, other.ploidy)
    wide = [
        np.pad(g.calls(), [(0, 0), (0, 0), (0, width - g.ploidy)], constant_values=PADDING)
        for g in pair
    ]
    return [np.where(calls[:, :, :1] == MISSING, MISSING, calls) for calls in wide], False


def joined(one: Genotypes, other: Genotypes, same: Positions | None = None) -> Genotypes:
    """The samples of `one`, then those of `other`, on common loci.

    `same` gives each sample of `other` its position in `one`, or -1. Such a pair becomes one
    sample, with every call that either has, unless they disagree.
    """
    twins = np.full(other.n_samples, -1) if same is None else same
    again, n = twins >= 0, one.n_samples + int((twins < 0).sum())

    def join(loci: slice) -> Genotypes:
        (ours, theirs), dosages = expanded(one.take_loci(loci), other.take_loci(loci))
        calls = np.concatenate([ours, theirs[:, ~again] if again.any() else theirs], axis=1)
        first, second = ours[:, twins[again]], theirs[:, again]
        first, second = (
            np.where(first == MISSING, second, first),
            np.where(second == MISSING, first, second),
        )
        calls[:, twins[again]] = np.where((first == second).all(axis=2)[..., None], first, MISSING)
        if dosages:
            return Genotypes.from_packed(packing.pack(calls[:, :, 0]), n, one.packed_ploidy)
        return Genotypes.from_calls(calls, one.n_alleles[loci])

    blocks = spans(one.n_loci, BLOCK_CELLS // n)
    return Genotypes.concatenate(list(in_threads(join, blocks, "Joining batches")))


def disagreements(one: Genotypes, other: Genotypes) -> tuple[NDArray[Any], NDArray[Any]]:
    """For samples paired in order: calls that differ and calls in both, by locus and by pair."""
    by_locus, by_pair = np.zeros((2, one.n_loci), int), np.zeros((2, one.n_samples), int)
    for loci in spans(one.n_loci, BLOCK_CELLS // one.n_samples):
        (ours, theirs), _ = expanded(one.take_loci(loci), other.take_loci(loci))
        typed = (ours[:, :, 0] >= 0) & (theirs[:, :, 0] >= 0)
        flags = np.stack([(ours != theirs).any(axis=2) & typed, typed])
        by_locus[:, loci] = flags.sum(axis=2)
        by_pair += flags.sum(axis=1)
    return by_locus, by_pair
