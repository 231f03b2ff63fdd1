"""Simulate collections that resemble a real one in all but their groups."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popviz.collection import MISSING, Collection, Genotypes, MarkerKind, packing
from popviz.collection.tally import tally
from popviz.errors import InputError
from popviz.simulate.alleles import Frequencies, draw_calls
from popviz.simulate.design import Design, group_sizes
from popviz.simulate.haplotypes import draw_packed
from popviz.simulate.panels import diverge

_WINDOW, _WINDOWS, _LINKAGE_SAMPLES = 1000, 8, 500


@dataclass(frozen=True, eq=False)
class Template:
    """What a simulation takes over from a collection. Loci that do not vary are left out."""

    n_samples: int
    kind: MarkerKind
    two_allele: Frequencies
    """Loci x 2, for the loci stored at 2 bits a call."""
    two_allele_ploidy: int
    other: Frequencies
    ploidy: int
    inbreeding: float
    """1 - observed / expected heterozygosity, over the whole collection."""
    missing: float
    linkage: float
    """As in `snp_panel`; it applies to the `two_allele` loci."""

    @classmethod
    def of(cls, collection: Collection) -> Template:
        genotypes = collection.require_genotypes("The power check")
        counts = tally(genotypes)
        flat, typed = np.nan_to_num(counts.frequencies()[0]), counts.typed[0]
        diversity = (1 - counts.by_locus(flat**2)) * (typed > 0)
        if not (varies := diversity > 1e-6).any():
            raise InputError("No locus varies in this collection, so no groups could be found.")

        def padded(loci: NDArray[np.bool_]) -> Frequencies:
            n_alleles = genotypes.n_alleles[loci]
            held = np.arange(n_alleles.max(initial=2)) < n_alleles[:, None]
            table = np.zeros(held.shape)
            table[held] = flat[np.repeat(loci, genotypes.n_alleles)]
            return table

        two_allele = padded(varies & genotypes.is_packed)
        rows = np.flatnonzero(varies[genotypes.is_packed])
        return cls(
            len(collection),
            collection.kind,
            two_allele,
            genotypes.packed_ploidy,
            padded(varies & ~genotypes.is_packed),
            genotypes.ploidy,
            float(np.clip(1 - counts.heterozygous.sum() / (diversity @ typed), 0, 1)),
            float(1 - typed[varies].mean() / len(collection)),
            _linkage(genotypes, rows, two_allele[:, 1]),
        )

    def simulate(self, *, n_groups: int, fst: float, seed: int) -> Collection:
        """Equal groups that have drifted to `fst` from the template's allele frequencies."""
        rng = np.random.default_rng(seed)
        design = Design.draw(rng, group_sizes(self.n_samples, n_groups, None))
        parts = []
        if count := len(self.two_allele):
            packed = draw_packed(
                rng,
                design,
                diverge(rng, self.two_allele, fst, n_groups)[:, :, 1],
                carry_over=(np.arange(count) > 0) * self.linkage / (1 + self.linkage),
                inbreeding=1 if self.two_allele_ploidy == 1 else self.inbreeding,
                missing=self.missing,
            )
            parts.append(Genotypes.from_packed(packed, self.n_samples, self.two_allele_ploidy))
        if len(self.other):
            frequencies = diverge(rng, self.other, fst, n_groups)
            calls = draw_calls(rng, design.q, frequencies, self.inbreeding, self.ploidy)
            calls[rng.random(calls.shape[:2]) < self.missing] = MISSING
            last = self.other.shape[1] - (self.other[:, ::-1] > 0).argmax(axis=1)
            parts.append(Genotypes.from_calls(np.minimum(calls, last[:, None, None] - 1), last))
        built = Collection.build(Genotypes.concatenate(parts), self.kind, simulated=True)
        return design.label(built)


def _linkage(genotypes: Genotypes, rows: NDArray[np.intp], second: NDArray[np.float64]) -> float:
    """The `linkage` that gives a locus the same sum of r squared with those that follow it.

    What distant loci share comes from groups and from sampling, and is taken off.
    """
    width = min(_WINDOW, len(rows))
    if width < 40:
        return 0.0
    lag = np.arange(width) - np.arange(width)[:, None]
    near, far = (lag > 0) & (lag <= width // 4), lag > width // 2
    step = -(-genotypes.n_samples // _LINKAGE_SAMPLES)
    sums = []
    for start in np.linspace(0, len(rows) - width, min(_WINDOWS, len(rows) // width), dtype=int):
        packed = genotypes.packed[rows[start : start + width]]
        dosages = packing.dosages(packed, genotypes.n_samples)[:, ::step]
        centred = (dosages - 2 * second[start : start + width, None]) * (dosages >= 0)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
        squared = (centred @ centred.T) ** 2
        sums.append((squared[near] - squared[far].mean()).sum() / width)
    # Two loci that always keep the hidden number have this r squared, on average.
    low, high = np.sort([second[:-1], second[1:]], axis=0)
    ceiling = np.mean(low * (1 - high) / (high * (1 - low)))
    total = max(0.0, float(np.mean(sums) / ceiling))
    carry_over = np.sqrt(total / (1 + total))
    return float(carry_over / (1 - carry_over))
