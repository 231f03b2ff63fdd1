"""Accessions that are probably the same genotype under two ids."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.errors import InputError
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.stats.distance import Distances, distance
from popviz.stats.popgen.duplicate_evidence import (
    FEWEST_LOCI,
    LOWEST_ERROR,
    OPPOSITE,
    Evidence,
    Samples,
    error_mode,
)

SHARE_OF_TYPICAL = 1 / 8
"""The default limit, as a share of the typical distance. A plant and its selfed offspring lie
about a third of that distance apart, and full sibs over half."""
SHARE_WITH_REPLICATES = 1 / 4
"""How far the limit may rise where replicates show many errors; short of selfed offspring."""
SHARE_WITHOUT_CALLS = 1 / 40
"""The same for ready distances, where nothing else tells errors from kinship: about 1% of SNPs."""
HIGHEST_DEFAULT = {"snp": 0.05, "dominant": 0.05, "ssr": 0.07}
"""What 5% of wrong calls in each of two samples give. For SSRs, one wrong allele in 8 loci."""
NEAR = 2
"""Samples within this many times the limit are worth a look, though they are no duplicates."""
MANY_LOCI = 100
"""At this many loci chance does not bring two samples near, so relatives need no proof."""
CROWD = 0.2
"""If this share of the samples about as close as a match are relatives, the match is one more of a
crowd of relatives. Among clones, few show a sign of kinship; in a uniform species, about half."""

_ROUNDING = 1e-9
_TOO_FAR, _UNPROVEN = "too far apart", "too few loci"


@dataclass(frozen=True, eq=False, repr=False)
class Duplicates:
    """Sets of samples that differ by no more than genotyping error, and near relatives apart."""

    pairs: pd.DataFrame
    """A row for each redundant sample: its `set` and `id`, the sample to keep in its place
    (`duplicate_of`), their `distance` and the number of `loci` typed in both."""
    sets: pd.DataFrame
    """A row for each set, largest first: `size`, the best-typed id to `keep`, all its `ids`, and
    the largest `distance` and fewest `loci` of its pairs."""
    near: pd.DataFrame
    """A row for each near relative, closest first: its `id`, the sample it is `near_to`, their
    `distance` and `loci`, and the `reason` that they are not duplicates."""
    genotypes: pd.Series
    """By id, a number for its genotype. A set shares one, as do samples that match at every locus
    typed in both, even if those are too few to rule out chance."""
    max_distance: float
    """No two samples of a set are further apart."""
    unproven: tuple[str, ...]
    """Samples that match a better-typed one, but on too few loci to rule out chance."""

    @property
    def ids(self) -> list[str]:
        """Every sample in a set."""
        return [one for ids in self.sets["ids"] for one in ids]

    @property
    def redundant(self) -> list[str]:
        """The samples to drop so that one of each set is left."""
        return self.pairs["id"].tolist()

    @property
    def n_genotypes(self) -> int:
        """The number of distinct genotypes."""
        return self.genotypes.nunique()

    @property
    def text(self) -> str:
        """The finding in a few sentences."""
        n, count, found = len(self.genotypes), len(self.sets), []
        rule = f"within a distance of {self.max_distance:.2g}"
        if self.n_genotypes < n:
            distinct = _counted(self.n_genotypes, "distinct genotype")
            found += [f"The markers show {distinct} in {n:,} samples."]
        if count:
            found += [
                f"{count + len(self.pairs):,} samples form {_counted(count, 'set')} of likely "
                f"duplicates ({rule})."
            ]
        if self.unproven:
            found += [
                f"For {_counted(len(self.unproven), 'sample')}, a match rests on too few loci to "
                "tell a clone from chance."
            ]
        found = found or [f"No likely duplicates ({rule})."]
        if len(self.near):
            found += [f"Listed apart: {_counted(len(self.near), 'near relative')}."]
        return " ".join(found)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        body = f"<p>{escape(self.text)}</p>"
        for title, table in (("Duplicates", self.pairs), ("Near relatives", self.near)):
            if len(table):
                rows = table.to_html(index=False, max_rows=20, float_format="{:.4f}".format)
                body += f"<p><b>{title}</b></p>{rows}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duplicates(
    collection: CollectionLike,
    *,
    max_distance: float | None = None,
    min_loci: int | None = None,
    distances: Distances | None = None,
) -> Duplicates:
    """Find samples that differ by no more than genotyping error, at enough loci to rule out chance.

    Each sample is judged against one better-typed sample that is kept, and joins its set only if
    it is close to every member. So sets do not chain, and there are fewer pairs than samples.

    Parameters
    ----------
    max_distance
        The largest shared-allele distance between duplicates. By default an eighth of the
        collection's typical distance, and at most 0.05 (0.07 for SSRs); the differences must then
        also look like errors, not like those of relatives. A clear mode of close pairs shows the
        error rate, and raises the limit to match. A limit that you give decides alone.
    min_loci
        The fewest loci typed in both, from 3. By default, enough that a sample has under a 1%
        chance of so good a match with any other, given how common its calls are in its own group.
    distances
        The collection's shared-allele distances, if they are at hand.

    Examples
    --------
    >>> import popviz as pv
    >>> dosages = np.random.default_rng(0).integers(0, 3, (5, 200))
    >>> duplicates(pv.Collection.from_dosages(dosages[[0, 1, 2, 1, 3]])).sets["ids"].tolist()
    [('S2', 'S4')]
    """
    distances = distances or getattr(collection, "distances", None)
    collection = as_collection(collection)
    if max_distance is not None and not max_distance >= 0:
        raise InputError(f"max_distance={max_distance!r} must be 0 or more.")
    if min_loci is not None and min_loci < FEWEST_LOCI:
        raise InputError(f"min_loci={min_loci!r} proves nothing; give {FEWEST_LOCI} or more.")
    distances = shared_allele_distances(collection, distances)
    typical, judge = _typical(distances), max_distance is None
    limit = _default_limit(typical, collection.kind) if max_distance is None else max_distance
    found = list(_links(collection, distances, limit + _ROUNDING, min_loci, judge, 0))
    if judge and (errors := _reach_of_errors(found, collection, distances, typical)):
        limit = max(limit, errors)
        found = list(_links(collection, distances, limit + _ROUNDING, min_loci, judge, errors))
    rows = [link[:-1] for link in _outside_crowds(found, distances)]
    types = {"sample": "int", "match": "int", "distance": "float", "loci": "Int64", "reason": "str"}
    return _result(pd.DataFrame(rows, columns=list(types)).astype(types), distances, float(limit))


def shared_allele_distances(collection: Collection, known: Distances | None) -> Distances:
    """`known` if those are this collection's shared-allele distances, else measured now."""
    if known is not None and known.metric == "shared_alleles" and known.ids.equals(collection.ids):
        return known
    return distance(collection)


def _typical(distances: Distances) -> float:
    """A mean weighted by distance, which many clones do not pull down."""
    total = squares = 0.0
    for span in spans(len(distances.condensed), 2**16):
        piece = distances.condensed[span]
        piece = piece[piece > 0]
        total, squares = total + piece.sum(), squares + np.einsum("i,i", piece, piece)
    return float(squares / total) if total else 0.0


def _default_limit(typical: float, kind: str) -> float:
    if kind == "distances":
        return SHARE_WITHOUT_CALLS * typical
    return min(SHARE_OF_TYPICAL * typical, HIGHEST_DEFAULT[kind])


def _reach_of_errors(
    links: list[_Link], collection: Collection, distances: Distances, typical: float
) -> float:
    """How far apart errors put two samples, if the close pairs that are not kin show it; else 0."""
    if not links or (loci := collection.genotypes.typed_per_sample.mean()) < MANY_LOCI:
        return 0.0
    kin = np.zeros(len(distances), bool)
    for link in sorted(links, key=lambda link: -link.distance):  # The closest link decides.
        kin[[link.sample, link.match]] = link.inherited
    least, highest = _nearest(distances, 0)[0], SHARE_WITH_REPLICATES * typical
    # Two faulty copies of a good sample lie twice as far from each other as from it.
    return min(2 * error_mode(least[~kin], least[kin], loci, highest), highest)


def _nearest(distances: Distances, limit: float) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each sample's least distance, and whether it is beyond `limit` from all before it."""
    n = len(distances)
    least, first = np.full(n, np.inf), np.ones(n, bool)
    for i, start in enumerate(distances.row_starts):
        row = distances.condensed[start + i + 1 : start + n]
        least[i] = np.fmin.reduce(row, initial=least[i])
        np.fmin(least[i + 1 :], row, out=least[i + 1 :])
        if first[i]:
            first[i + 1 :] &= ~(row <= limit)
    return least, first


class _Link(NamedTuple):
    sample: int
    match: int
    distance: float
    loci: int | None
    reason: str
    """Why the sample is no duplicate of its match; empty if it is one."""
    inherited: bool = False
    """Whether their differences lie in runs or recur, as they would at no rate of error."""


def _links(
    collection: Collection,
    distances: Distances,
    limit: float,
    min_loci: int | None,
    judge: bool,
    errors: float,
) -> Iterator[_Link]:
    """Go through the samples that are near another, best typed first, and match each to one kept.

    With `judge`, differences within the limit must also look like errors.
    """
    least, distinct = _nearest(distances, limit)
    order = np.flatnonzero(least <= NEAR * limit)
    order, evidence = order[np.argsort(least[order], kind="stable")], None
    if len(order) and collection.genotypes.n_loci:
        evidence = Evidence(collection, order, least, errors)
        order = order[np.argsort(-evidence.loci(order, order), kind="stable")]
    keeper, kept = np.full(len(distances), -1), np.zeros(len(distances), bool)

    def link_of(one: int) -> _Link | None:
        apart = distances.rows(np.array([one]))[0]
        near = np.flatnonzero(apart <= NEAR * limit)
        if not len(options := near[kept[near]]):
            return None
        too_far = np.isin(options, keeper[apart > limit])
        # A mismatch more for each, so that a perfect match at two loci is not the best one.
        doubt = apart[options] + (1 / evidence.loci(one, options) if evidence else 0)
        match = int(options[best := np.lexsort((doubt, too_far))[0]])
        link = _Link(one, match, apart[match], None, _TOO_FAR if too_far[best] else "")
        if not evidence:
            return link
        link = link._replace(loci=(loci := int(evidence.loci(one, match))))
        if judge:
            others = near[(near != one) & (near != match)]
            sign = evidence.sign_of_kinship(one, match, apart[match], others)
            link = link._replace(reason=link.reason or sign, inherited=sign not in ("", OPPOSITE))
        if link.reason and loci >= MANY_LOCI:
            return link
        strangers: Samples = np.flatnonzero(distinct & (apart > max(limit, apart[match])))
        proven = (
            loci >= min_loci
            if min_loci
            else evidence.rules_out_chance(one, match, apart, strangers)
        )
        if proven:
            return link
        return None if link.reason else link._replace(reason=_UNPROVEN)

    for one in progress(order.tolist(), "Duplicates"):
        link = link_of(one)
        keeper[one] = link.match if link and not link.reason else one
        kept[one] = keeper[one] == one
        if link:
            yield link


def _outside_crowds(links: list[_Link], distances: Distances) -> list[_Link]:
    """Give up the imperfect matches that are hardly closer than relatives around them are."""
    relative = np.zeros(len(distances), bool)
    relative[[one.sample for one in links if one.reason not in ("", _TOO_FAR, _UNPROVEN)]] = True

    def in_crowd(link: _Link) -> bool:
        if link.reason or link.distance <= LOWEST_ERROR or not relative.any():
            return False
        around = distances.rows(np.array([link.sample]))[0] <= NEAR * link.distance
        return bool(relative[around].mean() >= CROWD)

    return [
        one._replace(reason="relatives are as close") if in_crowd(one) else one for one in links
    ]


def _result(links: pd.DataFrame, distances: Distances, limit: float) -> Duplicates:
    ids = distances.ids
    links = links.assign(id=ids[links["sample"]], other=ids[links["match"]])
    same, unproven = links["reason"] == "", links["reason"] == _UNPROVEN
    genotypes = np.arange(len(ids))
    alike = links[same | (unproven & (links["distance"] == 0))]
    for sample, match in zip(alike["sample"], alike["match"], strict=True):
        genotypes[sample] = genotypes[match]
    near = links[~same & ~unproven].sort_values("distance", kind="stable", ignore_index=True)
    return Duplicates(
        *_tables(links[same]),
        near.rename(columns={"other": "near_to"})[["id", "near_to", "distance", "loci", "reason"]],
        pd.Series(pd.factorize(genotypes)[0] + 1, ids, name="genotype"),
        limit,
        tuple(links[unproven].sort_values("sample")["id"]),
    )


def _tables(links: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`Duplicates.pairs` and `Duplicates.sets`."""
    links = links.assign(size=links.groupby("match")["match"].transform("size") + 1)
    links = links.sort_values(["size", "match", "sample"], ascending=[False, True, True])
    links = links.assign(
        set=pd.factorize(links["match"])[0] + 1, keep=links["other"], duplicate_of=links["other"]
    )
    by_set = links.groupby("set")
    sets = by_set.agg({"size": "first", "keep": "first", "distance": "max", "loci": "min"})
    members = [(keep, *rest) for keep, (_, rest) in zip(sets["keep"], by_set["id"], strict=True)]
    sets.insert(2, "ids", pd.Series(members, sets.index, object))
    return links[["set", "id", "duplicate_of", "distance", "loci"]].reset_index(drop=True), sets
