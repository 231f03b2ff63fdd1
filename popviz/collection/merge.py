"""Join batches of genotypes into one collection."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from popviz.collection import Collection, Decision, Report, as_collection
from popviz.collection.recoding import allele_table, joined, on_common_loci, renumbered
from popviz.collection.reconcile import listed, reconcile
from popviz.errors import InputError, name_some


def merge(collections: Iterable[Collection] | Mapping[str, Collection]) -> Collection:
    """Join batches by locus name and sample id. The result's `report` lists every adjustment.

    Alleles take the names and sizes of the first batch that has the locus. Where they cannot be
    reconciled, the later batch's calls are left missing. A sample typed twice becomes one, with
    the calls that disagree left missing, unless its two genotypes are those of different plants.

    The passport gains a column `batch`: the collections' names, or the keys of a dictionary.

    >>> old = Collection.from_dosages([[0, 1], [2, 1]], ["a", "b"], loci=["x", "y"])
    >>> new = Collection.from_dosages([[1, 0], [0, 2]], ["b", "c"], loci=["y", "z"])
    >>> merge({"2023": old, "2024": new}).passport["batch"].tolist()
    ['2023', '2023 + 2024', '2024']
    """
    batches = _named(collections)
    (label, first), *later = batches.items()
    merged = _labelled(first, label)
    rows = [row for row in first.report.decisions if row.topic == "format"]
    rows += [Decision(name, replace(one, name="").title) for name, one in batches.items()]
    for label, batch in later:
        merged, found = _add(
            merged,
            _labelled(batch, label),
            first.report.reference_first != batch.report.reference_first,
        )
        rows += [Decision(f"{label}, {row.topic}", row.value) for row in found]
    removals = tuple(step for one in batches.values() for step in one.report.removals)
    simulated = any(one.simulated for one in batches.values())
    report = Report(tuple(rows), removals=removals)
    return replace(merged, name=" + ".join(batches), simulated=simulated, report=report)


def _named(collections: Iterable[Collection] | Mapping[str, Collection]) -> dict[str, Collection]:
    if isinstance(collections, str) or not isinstance(collections, Iterable):
        raise InputError("merge takes a list of collections: popviz.merge([first, second]).")
    given = collections.values() if isinstance(collections, Mapping) else collections
    batches = [as_collection(one) for one in given]
    if not batches:
        raise InputError("There is nothing to merge: the list of collections is empty.")
    for one in batches:
        one.require_genotypes("Merging")
    names = (
        [*map(str, collections)] if isinstance(collections, Mapping) else [b.name for b in batches]
    )
    if not all(names) or len(set(names)) < len(names):
        used = {label for one in batches for label in _labels(one)}
        numbered = (name for i in count(1) if (name := f"batch {i}") not in used)
        names = [next(numbered) if not _labels(b) else " + ".join(_labels(b)) for b in batches]
        if len(set(names)) < len(names):
            names = [f"batch {i + 1}" for i in range(len(batches))]
    return dict(zip(names, batches, strict=True))


def _labels(batch: Collection) -> list[str]:
    """The batches that a collection already consists of."""
    column = batch.passport.get("batch", pd.Series()).dropna().astype("str")
    return list(dict.fromkeys(part for one in column.unique() for part in one.split(" + ")))


def _labelled(batch: Collection, label: str) -> Collection:
    """Samples that already name their batch, as after an earlier merge, keep it."""
    column = batch.passport.get("batch", pd.Series(index=batch.ids, dtype="str"))
    return batch.with_passport(batch.passport.assign(batch=column.astype("str").fillna(label)))


def _add(known: Collection, batch: Collection, turn: bool) -> tuple[Collection, list[Decision]]:
    """One more batch. With `turn`, it lists the reference allele in the other place."""
    found = reconcile(known, batch)
    new, places, same = found.collection, found.places.copy(), found.same
    added, fresh = places < 0, same < 0
    if added.all() and fresh.all():
        raise InputError(
            "The batches share no sample, and no locus that could be reconciled. One has the loci "
            f"{name_some(known.loci, 3)}; the other {name_some(batch.loci, 3)}. Name them alike."
        )
    places[added] = len(known.loci) + np.arange(added.sum())
    if turn and new.kind == "snp" and "0" not in new.alleles:
        new = _turned(new)
    ours, theirs, alleles = on_common_loci(known, new, places)
    taken = {*known.ids, *new.ids}
    renamed = {
        one: next(name for i in count(2) if (name := f"{one}_{i}") not in taken)
        for one in new.ids[fresh].intersection(known.ids)
    }
    passport, conflicts = _combined(known.passport, new.passport.rename(index=renamed), "batch")
    names = known.loci.append(new.loci[added])
    table = pd.concat([known.locus_table, new.locus_table[added]]).set_axis(names.rename("locus"))
    shared = len(batch.loci) - added.sum()
    lists = {
        "new loci": new.loci[added].tolist(),
        "kept apart as": list(renamed.values()),
        "passport differs, the earlier is kept": conflicts,
    }
    rows = [Decision("shared loci", f"{shared:,} of {len(known.loci):,}"), *found.decisions]
    rows += listed(lists)
    return Collection(joined(ours, theirs, same), known.kind, passport, table, alleles), rows


def _turned(batch: Collection) -> Collection:
    """The same calls, with the alleles of each two-allele locus listed in the other order."""
    genotypes, table = batch.genotypes, allele_table(batch)
    old = table["slot"].to_numpy()
    slots = np.where(genotypes.n_alleles[table["locus"]] == 2, 1 - old, old)
    alleles = batch.alleles[np.arange(len(old)) - old + slots]
    return replace(
        batch, genotypes=renumbered(genotypes, slots, genotypes.n_alleles), alleles=alleles
    )


def _combined(old: pd.DataFrame, new: pd.DataFrame, column: str) -> tuple[pd.DataFrame, list[str]]:
    """Both passports, with blanks filled from the later; and the cells in which they conflict."""
    both = pd.concat([old, new])
    first, later = both[~both.index.duplicated()], both[both.index.duplicated()]
    earlier = first.loc[later.index]
    differs = earlier.notna() & later.notna() & (earlier.astype("str") != later.astype("str"))
    cells = np.argwhere(differs.assign(**{column: False}).to_numpy(bool))
    table = first.copy()
    table.loc[later.index] = earlier.where(earlier.notna(), later)
    again = later.index[differs[column]]
    table.loc[again, column] = earlier.loc[again, column] + " + " + later.loc[again, column]
    return table, [f"{later.index[row]} ({both.columns[at]})" for row, at in cells]
