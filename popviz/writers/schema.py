"""The names that a saved analysis uses, and the steps that bring an older file up to them.

Stored names belong to the format, whatever the code calls things:

- To rename a class, change only the class here. To rename a field, map it: `stored="in_code"`.
- To add a field, list it in `RECORDS` and give older files its value in the last of `STEPS`.
- Once a version is released its step is fixed, and any change to what is stored needs a new step.
"""

from collections.abc import Callable, Iterator
from typing import Any

from popviz.analysis.groupings import Grouping
from popviz.analysis.result import Analysis, Settings
from popviz.collection import Collection, Decision, Genotypes, Report
from popviz.collection.report import Removal
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns
from popviz.stats.cluster.tree import Tree
from popviz.stats.declared import About
from popviz.stats.distance import Distances
from popviz.stats.ordination import Ordination
from popviz.verdict.result import Verdict, support_by_k

Manifest = dict[str, Any]


class Record:
    """A class that can be stored, and for each stored field the attribute that holds it."""

    def __init__(self, cls: type, same: str, /, **renamed: str) -> None:
        self.cls = cls
        self.attributes = {name: name for name in same.split()} | renamed


RECORDS = {
    "Analysis": Record(
        Analysis,
        "collection settings distances trees ordination groupings scores verdict ancestry "
        "software set_aside notes described left_out_passport choices",
    ),
    "Settings": Record(Settings, "k methods metric seed"),
    "Grouping": Record(Grouping, "labels colours silhouettes names"),
    "About": Record(About, "title citation phrase lowest_is_best common_noun"),
    "Distances": Record(Distances, "condensed ids metric"),
    "Tree": Record(Tree, "linkage ids method cpcc"),
    "Ordination": Record(Ordination, "coordinates explained"),
    "Collection": Record(
        Collection,
        "genotypes kind alleles name simulated report given_distances",
        passport="_passport",
        locus_table="_locus_table",
    ),
    "Genotypes": Record(Genotypes, "n_samples n_alleles is_packed packed general packed_ploidy"),
    "Report": Record(Report, "decisions unmatched without_genotype loosely_matched removals"),
    "Decision": Record(Decision, "topic value keyword"),
    "Removal": Record(Removal, "step samples loci"),
    "AncestryRuns": Record(AncestryRuns, "method fits scores notes"),
    "AncestryFit": Record(AncestryFit, "q statistics trace source notes simulated"),
    "Verdict": Record(
        Verdict,
        "kind k method sentences best_k levels fst stability picks at_range_end support warnings",
    ),
}
"""By stored name, the only classes that a file can call for."""


def stored(value: Any, record: str) -> Iterator[dict[str, Any]]:
    """The fields of every such record in a manifest, to be changed in place."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from stored(part, record)
    if isinstance(value, dict) and value.get("record") == record:
        yield value["fields"]


def _add(manifest: Manifest, record: str, **values: Any) -> None:
    """Give every such record new fields. Values are as the class takes them, not as JSON."""
    for fields in stored(manifest, record):
        fields.update(values)


def _to_2(manifest: Manifest) -> None:
    for verdict in stored(manifest, "Verdict"):
        kind = "gradient" if verdict.pop("gradient") else "groups"
        verdict["kind"] = "none" if verdict["k"] == 1 else kind
    _add(manifest, "Verdict", support=support_by_k({}), warnings=())
    _add(manifest, "Analysis", described={}, left_out_passport=None, choices="{}")
    _add(manifest, "Grouping", names=())


STEPS: dict[int, Callable[[Manifest], None]] = {2: _to_2}
"""For each version after the first, what makes it from the one before."""
VERSION = max(STEPS)


def migrate(manifest: Manifest) -> None:
    """Bring a manifest of any earlier version up to `VERSION`, in place."""
    for version in range(manifest["version"] + 1, VERSION + 1):
        STEPS[version](manifest)
        manifest["version"] = version
