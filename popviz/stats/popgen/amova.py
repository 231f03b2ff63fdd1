"""Analysis of molecular variance (Excoffier, Smouse and Quattro 1992)."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from popviz.collection import Collection, CollectionLike, Genotypes, as_collection, as_labels
from popviz.collection.ids import group_codes, known_groups
from popviz.collection.tally import tally
from popviz.errors import InputError, check_counts, check_seed
from popviz.stats.arguments import as_distances
from popviz.stats.distance import Distances, distance
from popviz.stats.popgen.diversity import usual_ploidy
from popviz.stats.popgen.permutation import (
    Codes,
    Floats,
    block_sums,
    inbreeding_p,
    permutation_p,
    separation_p,
)

_MOST_LEVELS = 5
"""A list of names up to this long, and not one a sample, is taken to name passport columns."""
_LOCI_SHUFFLED = 100
"""Gene copies are shuffled locus by locus, as if unlinked, so only at this many, evenly spread."""


@dataclass(frozen=True, eq=False, repr=False)
class Amova:
    """How the variance divides among and within groups."""

    table: pd.DataFrame
    """A row a level, and the total: df, sum_of_squares, variance, percent, phi and p_value.

    A level's phi is its share of the variance at and below it: Phi-CT, Phi-SC, Phi-IS. For
    "within samples" it is Phi-IT, the share of all the rest.
    """
    phi_st: float
    """The share of the variance that lies among groups, of all levels together."""
    p_value: float
    """How often shuffled labels separate the samples as well; at least 1 / (permutations + 1)."""
    squared: bool
    """Whether the distances were taken to be squared already, and so were summed as they came."""

    def _summary(self) -> str:
        reading = "taken as already squared" if self.squared else "squared first"
        return f"Phi-ST = {self.phi_st:.3f}, p = {self.p_value:.3g} (distances {reading})"

    def __repr__(self) -> str:
        return f"{self.table.round(4).to_string(na_rep='')}\n{self._summary()}"

    def _repr_html_(self) -> str:
        return f"{self.table.round(4).to_html(na_rep='')}<p>{self._summary()}</p>"


def amova(
    distances: CollectionLike | ArrayLike,
    groups: Any,
    *,
    within: bool | None = None,
    squared: bool | None = None,
    permutations: int = 999,
    seed: int = 0,
) -> Amova:
    """Divide the squared distances among and within groups. Unlabelled samples are left out.

    Each level is tested by shuffling the units just below it, whole, within the level above: breeds
    among countries, samples among the breeds of a country, gene copies among a breed's samples.

    Parameters
    ----------
    groups
        A label for each sample, or the name of a passport column. For nested levels, the widest
        first: a list of column names, or a DataFrame of labels.
    within
        Whether to add the level within samples, by counting the differences between gene copies.
        By default it is added for nested levels, if the genotypes can show heterozygotes.
    squared
        Whether the distances are squared already, as in poppr. A count or share of differences is:
        it sums over loci, as a squared Euclidean distance does. So by default every metric but
        "euclidean" is used as it is, and so is a ready matrix of shares (none above 1) or of counts
        (whole numbers). Any other ready matrix is taken for Euclidean, and is squared first.

    Examples
    --------
    >>> points = np.array([0, 0.5, 5, 5.5])
    >>> round(amova(abs(points - points[:, None]), ["a", "a", "b", "b"]).phi_st, 2)
    0.99
    """
    check_counts(0, permutations=permutations, seed=check_seed(seed))
    collection = getattr(distances, "collection", distances)
    has_copies = isinstance(collection, Collection) and collection.genotypes.n_loci > 0
    has_copies = has_copies and as_collection(collection).genotypes.ploidy > 1
    if within and not has_copies:
        raise InputError(
            "The level within samples needs diploid or polyploid genotypes; distances and "
            "dominant markers do not show heterozygotes."
        )
    nested = _nested(groups, distances)
    within = has_copies and bool(nested) if within is None else within
    labels = nested or {"groups": as_labels(groups, distances)}
    found = _between_shares(as_collection(collection)) if within else as_distances(distances)
    squared = within or (_counts_differences(found) if squared is None else bool(squared))
    rows, levels = _levels(labels, found.ids)
    found = found.take(rows) if len(rows) < len(found) else found
    found.require_defined("AMOVA")
    squares = found if squared else replace(found, condensed=found.condensed**2)

    table = _among_samples(squares, levels, permutations, seed)
    names = list(labels)
    index = [f"among {names[0]}", *(f"among {b} within {a}" for a, b in pairwise(names))]
    if within:
        genotypes = as_collection(collection).genotypes.take_samples(rows)
        table = _with_gene_copies(table, genotypes, levels[-1], permutations, seed)
        index += [f"among samples within {names[-1]}", "within samples"]
    else:
        index += [f"within {names[-1]}"]
    variance = table["variance"].to_numpy()
    below = np.cumsum(variance[::-1])[::-1]
    below[np.abs(below) < 1e-12] = np.nan
    phi = np.append((variance / below)[:-1], 1 - variance[-1] / below[0] if within else np.nan)
    table.insert(3, "percent", 100 * variance / below[0])
    table.insert(4, "phi", phi)
    table.index = pd.Index(index)
    table.loc["total"] = table.iloc[:, :4].sum(skipna=False)
    p_value = table["p_value"].iloc[0]
    if len(names) > 1:
        p_value = separation_p(squares, levels[-1], permutations, seed)
    phi_st = variance[: len(names)].sum() / below[0]
    return Amova(table.astype({"df": int}), float(phi_st), float(p_value), squared)


def _nested(groups: Any, data: Any) -> dict[str, Any]:
    """The labels of each level by its name; empty if `groups` is just one set of labels."""
    if isinstance(groups, pd.DataFrame):
        return {str(name): labels for name, labels in groups.items()}
    if not isinstance(groups, list | tuple) or not all(isinstance(one, str) for one in groups):
        return {}
    size = len(getattr(data, "collection", data))
    if len(groups) > _MOST_LEVELS or len(groups) == size or len(set(groups)) < len(groups):
        return {}
    return {name: as_labels(name, data) for name in groups}


def _levels(labels: dict[str, Any], ids: pd.Index) -> tuple[Codes, list[Codes]]:
    """The samples labelled at every level, and their groups at each, after a level that is all.

    A name that occurs under two wider groups is two groups.
    """
    codes = np.array([group_codes(one, ids, "groups")[0] for one in labels.values()])
    rows = np.flatnonzero((codes >= 0).all(axis=0))
    known_groups(codes[0, rows], ids[rows], "AMOVA")
    levels = [np.zeros(len(rows), np.intp)]
    for name, own in zip(labels, codes[:, rows], strict=True):
        levels.append(np.unique(levels[-1] * len(ids) + own, return_inverse=True)[1])
        if levels[-1].max() == levels[-2].max():
            raise InputError(
                f"{name!r} divides none of the groups before it. List the levels from the widest "
                "to the narrowest, such as ['country', 'breed']."
            )
    if levels[-1].max() + 1 == len(rows):
        raise InputError("AMOVA needs a group of at least 2 samples.")
    return rows, levels


def _counts_differences(distances: Distances) -> bool:
    if distances.metric != "given":
        return distances.metric != "euclidean"
    values = distances.condensed
    return not (values > 1).any() or not (values % 1 > 0).any()


def _between_shares(collection: Collection) -> Distances:
    """Squared distances between allele shares, scaled so that two unlike homozygotes give 1."""
    found = distance(collection, "euclidean")
    scale = (0.5 if collection.kind == "ssr" else 1) / collection.genotypes.ploidy**2
    return replace(found, condensed=scale * found.condensed**2)


def _among_samples(
    squares: Distances, levels: list[Codes], permutations: int, seed: int
) -> pd.DataFrame:
    """The nested analysis of variance down to whole samples, with each level's test."""
    sizes, first = np.bincount(levels[-1]), np.unique(levels[-1], return_index=True)[1]
    sums = block_sums(squares.condensed, levels[-1], len(sizes))
    tree = [level[first] for level in levels]

    def test(depth: int) -> float:
        if depth == len(tree) - 1:
            return separation_p(squares, levels[-1], permutations, seed, levels[-2])
        unit, one_of = tree[depth + 1], np.unique(tree[depth + 1], return_index=True)[1]

        def variances(rows: NDArray[np.int32]) -> Floats:
            trees = ([*tree[:depth], row[unit], *tree[depth + 1 :]] for row in rows)
            return np.array([_components(sums, sizes, one)[1][depth - 1] for one in trees])

        parents = tree[depth - 1][one_of]
        return permutation_p(variances, tree[depth][one_of], permutations, seed, parents)

    inside, variance = _components(sums, sizes, tree)
    return pd.DataFrame(
        {
            "df": np.diff([*(level.max() + 1 for level in tree), len(squares)]),
            "sum_of_squares": inside - np.append(inside[1:], 0),
            "variance": variance,
            "p_value": [*map(test, range(1, len(tree))), np.nan],
        }
    )


def _components(sums: Floats, sizes: Codes, tree: list[Codes]) -> tuple[Floats, Floats]:
    """The sum of squares inside each level's groups, and the variances that would give them.

    `tree` holds, for each level, the group to which each of the narrowest groups belongs.
    """
    n, depth = sizes.sum(), len(tree)
    held = [np.bincount(level, sizes)[level] for level in tree]
    inside, expected = np.empty(depth), np.zeros((depth, depth))
    for at, level in enumerate(tree):
        inside[at] = (sums.sum(axis=1, where=level == level[:, None]) / held[at]).sum()
        for lower, size in enumerate([*held[at + 1 :], np.ones(1)], at):
            expected[at, lower] = n - (sizes * size / held[at]).sum()
    return inside, np.asarray(np.linalg.solve(expected, inside), float)


def _with_gene_copies(
    table: pd.DataFrame, genotypes: Genotypes, codes: Codes, permutations: int, seed: int
) -> pd.DataFrame:
    """Split the variance of samples into that among them and that of their gene copies."""
    counts, ploidy = tally(genotypes), usual_ploidy(genotypes)
    scale = genotypes.n_loci / counts.typed.sum() / 2
    variance = scale * counts.heterozygous.sum()
    spread = scale * (counts.typed - counts.squares).sum()
    varying = np.flatnonzero(counts.by_locus((counts.shares > 0).astype(float))[0] > 1)
    some = genotypes.take_loci(varying[:: 1 + (len(varying) - 1) // _LOCI_SHUFFLED or 1])
    in_groups, in_all = (inbreeding_p(some, one, permutations, seed) for one in (codes, 0 * codes))
    last, copies = len(table) - 1, len(codes) * ploidy
    table["sum_of_squares"] *= ploidy
    table.loc[last, "variance"] = table["variance"].iloc[last] - (variance - spread)
    table.loc[last, "p_value"] = in_groups
    table.loc[last + 1] = [copies - len(codes), copies * spread, variance, in_all]
    return table
