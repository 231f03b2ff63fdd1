"""The filters of the quality step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from popviz.app.wording import plain
from popviz.collection import Collection
from popviz.collection.filters import filter_collection
from popviz.collection.pruning import prune_ld
from popviz.collection.report import Removal
from popviz.stats.popgen.duplicates import duplicates

_IN_PER_CENT = ("max_missing_loci", "max_missing_samples", "min_maf")


def apply_filters(collection: Collection, answers: Mapping[str, Any]) -> Collection:
    """What is left after those filters of the form that are filled in and suit these markers."""
    if not answers or collection.kind == "distances":
        return collection
    limits = {name: float(answers[name]) / 100 for name in _IN_PER_CENT if answers.get(name)}
    if limits:
        collection = filter_collection(collection, **limits)
    if answers.get("duplicates") and (spare := tuple(duplicates(collection).redundant)):
        removals = (*collection.report.removals, Removal("keeping one of each duplicate", spare))
        kept = collection.subset(collection.ids[~collection.ids.isin(spare)])
        collection = replace(kept, report=replace(collection.report, removals=removals))
    if answers.get("r2") and collection.kind == "snp":
        collection = prune_ld(collection, float(answers["r2"]))
    removals = tuple(replace(one, step=plain(one.step)) for one in collection.report.removals)
    return replace(collection, report=replace(collection.report, removals=removals))
