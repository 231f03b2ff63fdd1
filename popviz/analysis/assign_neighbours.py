"""What distances to the collection say of a sample: its neighbours, its twin, its coordinates."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from popviz.analysis.assign_model import Codes, Floats
from popviz.collection import Collection, Genotypes, packing
from popviz.collection.recoding import joined
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.stats.distance import distance
from popviz.stats.ordination import Ordination
from popviz.stats.popgen.duplicates import SHARE_WITH_REPLICATES, duplicates

TILE = 1024
"""Samples are compared so many with so many at a time. A multiple of the four in a byte."""
WHOLE_PROFILE = 0.9
"""A perfect match at this share of the collection's loci is the same genotype, as far as its
markers can tell, even where they are too few to prove a clone."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A row for each trial and then each new accession. No trial is its own neighbour."""

    samples: Codes
    """The two nearest."""
    distances: Floats
    by_group: Floats
    """The distance to each group's nearest member."""
    pulls: Floats
    """The sum of squared distances, weighted by the coordinates on each axis."""
    typical: float

    @classmethod
    def of(
        cls,
        both: Collection,
        queries: Genotypes,
        trials: Codes,
        codes: Codes,
        ordination: Ordination,
        metric: str,
    ) -> Neighbours:
        """Compare `queries` with the first samples of `both`, which have the groups `codes`."""
        m, axes = queries.n_samples, np.asarray(ordination)
        samples, least = np.zeros((m, 2), np.intp), np.full((m, 2), np.inf)
        by_group, pulls = np.full((m, codes.max() + 1), np.inf), np.zeros((m, axes.shape[1]))
        itself, typical = np.pad(trials, (0, m - len(trials)), constant_values=-1), 0.0
        # A mismatch more for each, so that a perfect match at two loci is not the best one.
        doubt = 1 / both.genotypes.typed_per_sample.clip(1)
        tiles = [(rows, columns) for rows in spans(m, TILE) for columns in spans(len(codes), TILE)]
        for rows, columns in progress(tiles, "Finding neighbours"):
            apart = _between(both, _some(queries, rows), _some(both.genotypes, columns), metric)
            unknown, others = np.isnan(apart), np.arange(columns.start, columns.stop)
            apart[unknown] = 0
            usual = apart.sum(axis=1) / (~unknown).sum(axis=1).clip(1)
            typical = max(typical, usual.mean())
            pulls[rows] += np.where(unknown, usual[:, None], apart) ** 2 @ axes[columns]
            apart[unknown | (itself[rows, None] == others)] = np.inf
            for group in set(codes[columns]) - {-1}:
                closest = apart[:, codes[columns] == group].min(axis=1)
                by_group[rows, group] = np.minimum(by_group[rows, group], closest)
            apart = np.hstack([least[rows], apart])
            who = np.hstack([samples[rows], np.broadcast_to(others, unknown.shape)])
            best = np.argpartition(apart + doubt[who], (0, 1), axis=1)[:, :2]
            least[rows], samples[rows] = (np.take_along_axis(a, best, 1) for a in (apart, who))
        return cls(samples, least, by_group, pulls, typical)


def _some(genotypes: Genotypes, samples: slice) -> Genotypes:
    """Consecutive samples, cut out without expanding the others."""
    n, cut = samples.stop - samples.start, slice(samples.start // 4, -(-samples.stop // 4))
    packed = packing.pad(genotypes.packed[:, cut], n)
    return replace(genotypes, n_samples=n, packed=packed, general=genotypes.general[:, samples])


def _between(like: Collection, rows: Genotypes, columns: Genotypes, metric: str) -> Floats:
    pair = Collection.build(joined(rows, columns), like.kind, loci=like.loci, alleles=like.alleles)
    found, m = distance(pair, metric), rows.n_samples
    return np.array([found.condensed[at + m : at + len(pair)] for at in found.row_starts[:m]])


def positions(pulls: Floats, of_trials: Floats) -> Floats:
    """Principal coordinates for every row, given those of the trials.

    A coordinate is a linear function of the pull (Gower 1968). Fitting that line to the trials is
    exact with all loci, and allows for the bias of having only some.
    """
    n = len(of_trials)
    pulls, centre = pulls - pulls[:n].mean(axis=0), of_trials.mean(axis=0)
    slopes = (pulls[:n] * (of_trials - centre)).sum(axis=0) / (pulls[:n] ** 2).sum(axis=0).clip(
        1e-30
    )
    return np.asarray(centre + slopes * pulls)


def already_held(
    both: Collection, n: int, trials: Codes, near: Neighbours, coverage: float
) -> NDArray[np.bool_]:
    """For each new accession, whether `duplicates` puts it in a set with one of the `n` known.

    It is shown the close pairs, and the trials to tell it what is usual. `coverage` is the share
    of the collection's loci that `both` has.
    """
    nearest, apart = near.samples[len(trials) :], near.distances[len(trials) :, 0]
    typed = both.genotypes.typed_per_sample * coverage / both.genotypes.n_loci
    held = (apart == 0) & (typed[n:] + typed[nearest[:, 0]] - coverage >= WHOLE_PROFILE)
    close = np.flatnonzero(~held & (apart <= SHARE_WITH_REPLICATES * near.typical))
    for some in spans(len(close), TILE):
        old, new = both.ids[np.union1d(trials, nearest[close[some]])], both.ids[n + close[some]]
        sets = duplicates(both.subset(old.append(new))).sets["ids"]
        known = set(old)
        held[close[some]] = new.isin(
            [one for ids in sets if known.intersection(ids) for one in ids]
        )
    return np.asarray(held)
