"""Core collections: a few accessions that stand for the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.analysis import Analysis
from popviz.analysis.advised import method_and_k
from popviz.analysis.core_search import Samples, carried_alleles, count_alleles, improve
from popviz.collection import Collection, as_collection
from popviz.collection.ids import group_codes, positions_of
from popviz.errors import InputError, check_choice, check_seed, name_some
from popviz.runtime.memory import require_memory
from popviz.runtime.threads import in_threads
from popviz.stats.arguments import as_distances

Allocation = Literal["proportional", "logarithmic", "constant", "diversity"]
Objective = Literal["balanced", "distance", "coverage"]

DRAWS = 100
_WEIGHT_OF_ALLELES = {"balanced": 0.25, "distance": 0.0, "coverage": np.inf}
_AIMS = {
    "balanced": "lie close to all samples and keep many alleles",
    "distance": "lie close to all samples",
    "coverage": "keep the most alleles",
}


@dataclass(frozen=True, eq=False, repr=False)
class CoreSet:
    """A core collection. It iterates over its ids, so it serves wherever ids are asked for."""

    ids: pd.Index
    """The entries, in the collection's order."""
    allocation: pd.DataFrame
    """By group: its `samples`, its `entries`, and how many of those had to be `kept`."""
    comparison: pd.DataFrame
    """The mean `distance` to the nearest entry and the `coverage` of alleles: of the core set, and
    the mean and best of 100 random draws and of 100 with the same allocation (stratified)."""
    description: str
    """How it was chosen, in a sentence."""

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids.tolist())

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"{self.description}\n{self._readable().to_string()}"

    def _readable(self) -> pd.DataFrame:
        shown = {"distance to nearest entry": self.comparison["distance"].map("{:#.4g}".format)}
        if self.comparison["coverage"].notna().all():
            # Rounded down, so that 100% means every allele.
            share = np.floor(self.comparison["coverage"] * 1e4 + 1e-9) / 1e4
            shown["alleles kept"] = pd.Series(share).map("{:.2%}".format)
        return pd.DataFrame(shown)

    def _repr_html_(self) -> str:
        allocation = self.allocation.loc[:, self.allocation.any()].reset_index()
        tables = self._readable().to_html(), allocation.to_html(index=False, max_rows=20)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.description)}</p>'
            '<div style="display:flex;flex-wrap:wrap;gap:0 3em;align-items:flex-start">'
            f"<div>{tables[0]}</div><div>{tables[1]}</div></div>"
            f"<p>Entries: {escape(name_some(self.ids))}</p></div>"
        )


def core_set(
    analysis: Analysis | Collection,
    size: float = 0.1,
    *,
    method: str | None = None,
    k: int | None = None,
    groups: Any = None,
    allocation: Allocation = "proportional",
    objective: Objective = "balanced",
    keep: Iterable[object] = (),
    seed: int = 0,
) -> CoreSet:
    """Choose a core collection, and compare it with random draws.

    A short distance counts for less the fewer loci it rests on, so missing calls win no places.

    Parameters
    ----------
    size
        A share of the samples, such as 0.1, or a number of them.
    method, k, groups
        The groups that share the entries: by default the verdict's. `groups` gives a label for each
        sample or names a passport column; samples with no label form a group of their own.
    allocation
        Entries go to groups by their size ("proportional"), by its logarithm ("logarithmic"),
        equally ("constant"), or by the mean distance within them ("diversity"). Each group gets
        at least one if there are enough, and no more than it has samples.
    objective
        "distance" minimises the mean distance from each sample to its nearest entry.
        "coverage" maximises the alleles kept, and then minimises that distance.
        "balanced" minimises the distance, but gives up 1% of it for 4% more of the alleles.
    keep
        Ids that must be entries. They count towards `size`, and are in the random draws too.

    Examples
    --------
    >>> import popviz as pv
    >>> line = pv.Collection.from_dosages([[0, 0], [0, 1], [0, 2], [2, 2]], ids=list("abcd"))
    >>> list(core_set(line, 2, keep=["d"]))
    ['b', 'd']
    """
    check_choice("allocation", allocation, get_args(Allocation))
    check_choice("objective", objective, get_args(Objective))
    collection, distances = as_collection(analysis), as_distances(analysis)
    distances.require_defined("A core set")
    n = len(collection)
    if objective == "coverage":
        collection.require_genotypes("Allele coverage")
    elif collection.kind == "distances":
        objective = "distance"
    fixed = _must_keep(analysis, collection.ids, keep)
    count = _count(size, n, int(fixed.sum()))
    codes, names, origin = _groups(analysis, collection, method, k, groups)
    needed = 5 * n * n + n * collection.genotypes.offsets[-1] / 4
    require_memory(needed, f"A core set from {n:,} samples", "Work on a subset, or prune the loci.")
    matrix = np.asarray(distances, dtype=np.float32)
    carried = carried_alleles(collection)

    sizes, kept = np.bincount(codes), np.bincount(codes[fixed], minlength=len(names))
    quotas = _apportion(count, _weights(allocation, codes, matrix), kept, sizes)
    rng = np.random.default_rng(check_seed(seed))
    start = _draw(codes, quotas, fixed, rng)
    _discount_missing(matrix, collection)
    entries = improve(start, codes, fixed, matrix, carried, _WEIGHT_OF_ALLELES[objective], rng)
    del matrix
    draws = {
        "random": [_draw(0 * codes, np.array([count]), fixed, rng) for _ in range(DRAWS)],
        "stratified": [_draw(codes, quotas, fixed, rng) for _ in range(DRAWS)],
    }
    spread = f", with {allocation} allocation over {len(names)} groups{origin}"
    return CoreSet(
        collection.ids[entries],
        pd.DataFrame({"samples": sizes, "entries": quotas, "kept": kept}, names.rename("group")),
        _compare(entries, draws, np.asarray(distances, dtype=np.float32), carried),
        f"Core set of {count:,} from {collection.title}, chosen to {_AIMS[objective]}"
        f"{spread if len(names) > 1 else ''}.",
    )


def _must_keep(source: object, ids: pd.Index, keep: Iterable[object]) -> NDArray[np.bool_]:
    wanted = pd.Index([keep] if isinstance(keep, str) else list(map(str, keep)), dtype="str")
    if aside := sorted(set(wanted.tolist()) & set(getattr(source, "set_aside", ()))):
        raise InputError(
            f"keep= has {name_some(aside)}, which the analysis set aside for lack of calls. "
            "Add such samples to the core set afterwards."
        )
    return np.isin(np.arange(len(ids)), positions_of(wanted, ids))


def _count(size: Any, n: int, kept: int) -> int:
    if isinstance(size, Real) and not isinstance(size, Integral) and 0 < float(size) <= 1:
        count = max(1, int(float(size) * n + 0.5))
    elif not isinstance(size, bool) and size in range(1, n + 1):
        count = int(size)
    else:
        raise InputError(f"size={size!r} must be a share up to 1.0, or a count from 1 to {n:,}.")
    if kept > count:
        raise InputError(f"keep= has {kept:,} samples, but size={size!r} has room for {count:,}.")
    return count


def _groups(
    source: object, collection: Collection, method: str | None, k: int | None, groups: Any
) -> tuple[Samples, pd.Index, str]:
    """A code for each sample, the groups' names, and where they come from."""
    origin = f" ({groups})" if isinstance(groups, str) else ""
    if groups is None and isinstance(source, Analysis):
        method, k = method_and_k(source, method, k)
        groups, origin = source.labels(method, k), f" ({method})"
    elif method is not None or k is not None:
        raise InputError("method= and k= choose groups from an analysis, and not with groups=.")
    elif groups is None:
        groups = np.ones(len(collection), int)
    codes, names = group_codes(collection.column_or_labels(groups), collection.ids, "groups")
    if (codes < 0).any():
        codes, names = np.where(codes < 0, len(names), codes), pd.Index([*names, "(no label)"])
    return codes, names, origin


def _weights(allocation: Allocation, codes: Samples, matrix: NDArray[np.float32]) -> NDArray[Any]:
    sizes = np.bincount(codes)
    if allocation == "diversity":
        to_own = [
            row[codes == code].sum(dtype=float) for row, code in zip(matrix, codes, strict=True)
        ]
        return np.asarray(np.bincount(codes, to_own) / np.maximum(1, sizes * (sizes - 1)))
    return {"proportional": sizes, "logarithmic": np.log(sizes), "constant": sizes**0}[allocation]


def _discount_missing(matrix: NDArray[np.float32], collection: Collection) -> None:
    """Move each row's short distances towards the mean, in place, for the calls that it lacks.

    Distances over fewer loci scatter more, and a search for the shortest would pick the lucky ones.
    Shrinking by the root of the share typed leaves every sample the same scatter.
    """
    if not (n_loci := collection.genotypes.n_loci):
        return
    stranger = matrix.mean(axis=0)
    for row, typed in zip(matrix, collection.genotypes.typed_per_sample.tolist(), strict=True):
        if typed < n_loci:
            row += (1 - (typed / n_loci) ** 0.5) * np.maximum(stranger - row, 0)


def _apportion(count: int, weights: NDArray[Any], kept: Samples, sizes: Samples) -> Samples:
    """Hand out entries one at a time by Webster's rule; groups with none come first."""
    quotas = kept.copy()
    for _ in range(count - kept.sum()):
        claims = np.where(quotas < sizes, weights / (quotas + 0.5), -1)
        quotas[np.lexsort((sizes, claims, quotas == 0))[-1]] += 1
    return quotas


def _draw(
    codes: Samples, quotas: Samples, fixed: NDArray[np.bool_], rng: np.random.Generator
) -> Samples:
    """Each group's quota: its `fixed` samples, then others at random."""
    order = np.argsort(2 * codes + rng.random(len(codes)) * ~fixed)
    place = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return order[place < quotas[codes[order]]]


def _compare(
    entries: Samples,
    draws: dict[str, list[Samples]],
    matrix: NDArray[np.float32],
    carried: NDArray[np.uint8],
) -> pd.DataFrame:
    alleles = count_alleles(carried, slice(None)) or np.nan

    def score(samples: Samples) -> tuple[float, float]:
        nearest = matrix[samples[0]].copy()
        for sample in samples[1:]:
            np.minimum(nearest, matrix[sample], out=nearest)
        return nearest.mean(dtype=float), count_alleles(carried, samples) / alleles

    rows = {"core set": score(entries)}
    for name, drawn in draws.items():
        apart, covered = np.transpose(list(in_threads(score, drawn, f"Drawing ({name})")))
        rows[f"{name}, mean"] = apart.mean(), covered.mean()
        rows[f"{name}, best"] = apart.min(), covered.max()
    return pd.DataFrame(list(rows.values()), list(rows), ["distance", "coverage"])
