"""Which allele of a SNP in one batch is which in another."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, Genotypes
from popviz.collection.genotypes import NO_ALLELE
from popviz.collection.recoding import Positions, disagreements, renumbered
from popviz.collection.tally import tally

Findings = dict[str, NDArray[np.bool_]]
"""For each thing to report, the loci of which it is true."""

DECISIVE = float(np.log(1000))
"""The log odds that count as evidence."""
A_REPEAT = float(np.log(100))
"""The log odds from one repeated call that fits only one reading, if 1% of calls are wrong."""
TELLING_LOCI = 20
"""So many loci, all read one way, show how a batch was read."""
STRAY_SHARE = 0.01
"""The share of loci whose frequencies may look reversed through selection or a failed assay."""
LEAST_DRIFT = 0.01
"""Variance between batches beyond sampling, on the arcsine scale: an Fst of about 0.005."""
TAILS = 8
"""Degrees of freedom of the differences in frequency: a few loci differ far more than most."""

_COMPLEMENT = {"A": "T", "T": "A", "C": "G", "G": "C"}


def match_snps(
    known: Collection, new: Collection, pairs: tuple[Positions, Positions]
) -> tuple[NDArray[Any], NDArray[np.bool_], Findings]:
    """`known`'s names for the alleles of `new`, the loci that have none, and what was done.

    Both have the same loci. `pairs` are the positions in each of the samples typed in both.
    """
    names = new.alleles.to_numpy(object, copy=True)
    two = (known.genotypes.n_alleles == 2) & (new.genotypes.n_alleles == 2)
    at = [one.genotypes.offsets[:-1][two, None] + np.arange(2) for one in (known, new)]
    codes, words = pd.factorize(known.alleles.append(new.alleles).append(pd.Index([*"ACGT."])))
    ours, theirs = codes[at[0]], codes[len(known.alleles) + at[1]]
    unseen, opposite = (
        codes[-1],
        words.get_indexer(pd.Index([_COMPLEMENT.get(w, w) for w in words])),
    )

    def allows(named: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether the names fit as they stand (row 0), and crossed (row 1)."""

        def fit(order: NDArray[Any]) -> NDArray[np.bool_]:
            elsewhere = (order == ours[:, ::-1]) & (order != unseen)
            fits = (order == ours) | (order == unseen) | ((ours == unseen) & ~elsewhere)
            return np.asarray(fits.all(axis=1))

        return np.array([fit(named), fit(named[:, ::-1])])

    bases = _has_bases(known) and _has_bases(new)
    direct = allows(theirs)
    flipped = allows(opposite[theirs]) & bases
    possible = direct | flipped if bases else np.ones_like(direct)
    sure, unsure = possible.sum(axis=0) == 1, possible.all(axis=0)
    strands = [(sure & ~other.any(axis=0)).sum() for other in (flipped, direct)]
    other_strand = strands[1] > strands[0]
    usual = np.where(sure, possible[1], (flipped if other_strand else direct).argmax(axis=0) == 1)

    # From here on, log odds are in favour of the usual reading.
    sign, calls = np.where(usual, -1, 1), [one.genotypes.take_loci(two) for one in (known, new)]
    repeats = sign * _odds_from_repeats(calls[0], calls[1], pairs)
    odds = repeats + _odds_from_frequencies(calls[0], calls[1], usual, sure)
    against = unsure & (odds <= -DECISIVE)
    telling = sum(strands) + (unsure & (odds >= DECISIVE)).sum()
    same_codes = not bases and direct.any(axis=0).all()
    steady = min(strands) == 0 and against.sum() <= STRAY_SHARE * unsure.sum()
    steady = steady and (telling >= TELLING_LOCI or same_codes)
    turned = against & ((odds <= -2 * DECISIVE) | (repeats <= -DECISIVE) | (not steady))
    turned |= sure & (repeats <= -2 * DECISIVE)
    unproven = unsure & ~turned & (against if steady else odds < DECISIVE)
    crossed, rows = usual ^ turned, np.arange(len(usual))

    as_named, by_strand = (one[crossed.astype(int), rows] for one in (direct, flipped))
    by_strand &= ~as_named | (other_strand & (opposite[theirs] != theirs).any(axis=1))
    target = np.where(crossed[:, None], ours[:, ::-1], ours)
    own = np.where(by_strand[:, None], opposite[theirs], theirs)
    own = np.where((own == target[:, ::-1]) & (own != unseen), theirs[:, ::-1], own)
    names[at[1]] = words.to_numpy(object)[np.where(target == unseen, own, target)]
    lost, done = unproven | ~possible.any(axis=0), ~unproven & possible.any(axis=0)
    found = {
        "strand flipped": done & by_strand,
        "alleles listed in the other order": done & crossed & ~by_strand & as_named,
        "alleles swapped or renamed": done & ~by_strand & ~as_named,
        "A/T or C/G, read on the strand of all other loci": done
        & unsure
        & bases
        & (abs(odds) < DECISIVE),
        "not reconciled, no evidence which allele is which": unproven,
        "not reconciled, other alleles": ~possible.any(axis=0),
    }
    whole = np.zeros((len(found) + 1, len(two)), bool)
    whole[:, two] = [lost, *found.values()]
    findings = dict(zip(found, whole[1:], strict=True))
    strand = other_strand if bases and not min(strands) and telling >= TELLING_LOCI else None
    for locus in np.flatnonzero(~two).tolist():
        held, span = (slice(*one.genotypes.offsets[locus : locus + 2]) for one in (known, new))
        flip = (
            _by_names({*known.alleles[held]}, {*names[span]}, bases) if strand is None else strand
        )
        if flip:
            names[span] = [_COMPLEMENT.get(name, name) for name in names[span]]
        findings["strand flipped"][locus] = bool(flip)
        whole[0, locus] = whole[-1, locus] = flip is None
    return names, whole[0], findings


def _by_names(held: set[str], given: set[str], bases: bool) -> bool | None:
    """Whether a locus with three alleles or more is on the other strand; None if unknown."""
    held, given = held - {NO_ALLELE}, given - {NO_ALLELE}
    opposite = {_COMPLEMENT.get(name, name) for name in given}
    as_is, flipped = (held >= one or held <= one for one in (given, opposite))
    flipped &= bases
    return None if as_is == flipped else flipped


def _has_bases(collection: Collection) -> bool:
    """Whether alleles are named by their bases, not by codes such as 0 and 1 or A and B."""
    return bool(collection.alleles.isin([*"CGT"]).any())


def _odds_from_repeats(
    known: Genotypes, new: Genotypes, pairs: tuple[Positions, Positions]
) -> NDArray[np.float64]:
    """Log odds that the alleles stand in the same order."""
    if not len(pairs[0]):
        return np.zeros(known.n_loci)
    known, new = known.take_samples(pairs[0]), new.take_samples(pairs[1])
    crossed = renumbered(new, np.tile([1, 0], new.n_loci), new.n_alleles)
    as_is, turned = (disagreements(known, one)[0][0] for one in (new, crossed))
    # Where even the better reading has many errors, the assay is at fault and proves nothing.
    return np.asarray(
        A_REPEAT
        * np.sign(turned - as_is)
        * (abs(turned - as_is) - np.minimum(turned, as_is)).clip(0)
    )


def _odds_from_frequencies(
    known: Genotypes, new: Genotypes, crossed: NDArray[np.bool_], sure: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Log odds for the reading `crossed`, given how far the batches differ at the `sure` loci.

    A sample counts as one draw, as it does in inbred lines.
    """
    angles, sampling = [], np.zeros(known.n_loci)
    for counts in map(tally, (known, new)):
        share = (counts.shares[0, 1::2] + 3 / 8) / (counts.typed[0] + 3 / 4)
        angles.append(np.arcsin(2 * share - 1))
        sampling += 1 / (counts.typed[0] + 1 / 2)
    turned = np.where(crossed, -angles[1], angles[1])
    near, far = (angles[0] - turned) ** 2, (angles[0] + turned) ** 2
    # Without sure loci, the closer reading understates the differences; so they are doubled.
    seen = near[sure] if sure.sum() >= TELLING_LOCI else 2 * np.minimum(near, far)
    excess = seen.mean() - np.median(sampling) if len(seen) else 0
    spread = TAILS * (sampling + max(LEAST_DRIFT, excess))
    return np.asarray((TAILS + 1) / 2 * (np.log1p(far / spread) - np.log1p(near / spread)))
