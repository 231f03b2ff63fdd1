"""How well each sample and locus was typed, and how much it varies."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Collection, Genotypes, as_collection, packing
from popviz.popgen.duplicates import Duplicates, duplicates
from popviz.popgen.tally import Floats, Tally, tally
from popviz.runtime.threads import in_threads, spans

_LOCI_A_TASK = 2**14


@dataclass(frozen=True, eq=False, repr=False)
class Quality:
    """Shares run from 0 to 1, and are NaN where there is no call to take them from."""

    collection: Collection
    samples: pd.DataFrame
    """By id: the share of calls `missing`, and `heterozygosity`."""
    loci: pd.DataFrame
    """By locus: `missing`, `alleles` seen, `maf`, `heterozygosity` observed and `expected`."""

    @cached_property
    def frequencies(self) -> pd.Series:
        """The frequency of each allele among the typed samples, by locus and allele."""
        collection = self.collection
        loci = collection.loci.repeat(collection.genotypes.n_alleles)
        index = pd.MultiIndex.from_arrays([loci, collection.alleles], names=["locus", "allele"])
        return pd.Series(tally(collection.genotypes).frequencies()[0], index, name="frequency")

    @cached_property
    def duplicates(self) -> Duplicates:
        """The likely duplicate accessions; found when first asked for."""
        return duplicates(self.collection)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Likely technical causes of the collection's main splits; found when first asked for."""
        from popviz.validate.verdict.technical import technical_warnings

        return technical_warnings(self.collection)

    def _sentences(self) -> list[str]:
        samples, loci = self.samples, self.loci
        missing = "No call is missing."
        if samples["missing"].any():
            missing = (
                f"{samples['missing'].mean():.1%} of calls are missing. "
                f"The worst sample, {samples['missing'].idxmax()}, lacks "
                f"{samples['missing'].max():.0%}; the worst locus, {loci['missing'].idxmax()}, "
                f"lacks {loci['missing'].max():.0%}."
            )
        varies = loci["alleles"] > 1
        varied = (
            f"{varies.mean():.1%} of loci vary, and {(loci['maf'] >= 0.05).mean():.1%} have a "
            "minor allele frequency of 0.05 or more."
        )
        if pd.notna(observed := loci["heterozygosity"].mean()):
            varied += f" Heterozygosity is {observed:.3f} ({loci['expected'].mean():.3f} expected)."
        return [*self.warnings, missing, varied, self.duplicates.text]

    def __repr__(self) -> str:
        return "\n".join([f"Quality of {self.collection.title}", *self._sentences()])

    def _repr_html_(self) -> str:
        body = "<br>".join(map(escape, self._sentences()))
        title = escape(self.collection.title)
        return f'<p class="tex2jax_ignore mathjax_ignore"><b>{title}</b><br>{body}</p>'


def quality(collection: Collection) -> Quality:
    """Missing calls, allele frequencies, heterozygosity and likely duplicates.

    The minor allele frequency (`maf`) is 1 - the frequency of the commonest allele, however many
    alleles there are. Observed heterozygosity is the chance that two copies in one call differ,
    so NaN for dominant and haploid markers. Expected is 1 - the sum of squared frequencies.

    >>> import popviz as pv
    >>> checked = quality(pv.Collection.from_dosages([[0, 1], [2, -1], [0, 1], [0, 2]]))
    >>> checked.loci[["missing", "maf"]].round(2).to_numpy().tolist()
    [[0.0, 0.25], [0.25, 0.33]]
    """
    collection = as_collection(collection)
    genotypes = collection.require_genotypes("A quality check")
    return Quality(
        collection,
        sample_quality(genotypes).set_axis(collection.ids),
        locus_quality(genotypes).set_axis(collection.loci),
    )


def locus_quality(genotypes: Genotypes) -> pd.DataFrame:
    """`Quality.loci`, indexed by position."""

    def measure(loci: slice) -> pd.DataFrame:
        return _of_loci(tally(genotypes.take_loci(loci)), genotypes)

    parts = in_threads(measure, spans(genotypes.n_loci, _LOCI_A_TASK), "Checking loci")
    return pd.concat(parts, ignore_index=True)


def _of_loci(counts: Tally, genotypes: Genotypes) -> pd.DataFrame:
    typed, frequencies = counts.typed[0], counts.frequencies()[0]
    return pd.DataFrame(
        {
            "missing": (genotypes.n_samples - typed) / genotypes.n_samples,
            "alleles": counts.by_locus((frequencies > 0).astype(float)).astype(int),
            "maf": 1 - np.maximum.reduceat(frequencies, counts.offsets[:-1]),
            "heterozygosity": _heterozygosity(counts.heterozygous[0], typed, genotypes),
            "expected": 1 - counts.by_locus(frequencies**2),
        }
    )


def sample_quality(genotypes: Genotypes) -> pd.DataFrame:
    """`Quality.samples`, indexed by position."""
    n = genotypes.n_samples

    def count_packed(rows: slice) -> Floats:
        words = genotypes.packed[rows].view(np.uint64)
        # After this, a call's low bit says "missing" and its high bit "heterozygous".
        odd = (words ^ (words >> np.uint64(1))) & packing.LOW_BITS
        bits = _count_bits(words & (odd | odd << np.uint64(1)))
        return np.array([len(words) - bits[: 2 * n : 2], bits[1 : 2 * n : 2]], float)

    def count_general(rows: slice) -> Floats:
        calls = np.moveaxis(genotypes.general[rows], 2, 0)
        ploidy = (calls >= 0).sum(axis=0)
        unlike = np.zeros(ploidy.shape)
        for slot in range(1, len(calls)):
            unlike += ((calls[:slot] != calls[slot]) & (calls[slot] >= 0)).sum(axis=0)
        differ = unlike / np.maximum(1, ploidy * (ploidy - 1) // 2)
        return np.array([(ploidy > 0).sum(axis=0), differ.sum(axis=0)])

    totals = np.zeros((2, n))
    for count, rows in ((count_packed, genotypes.packed), (count_general, genotypes.general)):
        totals += sum(in_threads(count, spans(len(rows), 2**21 // n), "Checking samples"))
    typed, heterozygous = totals
    return pd.DataFrame(
        {
            "missing": (genotypes.n_loci - typed) / genotypes.n_loci,
            "heterozygosity": _heterozygosity(heterozygous, typed, genotypes),
        }
    )


def _count_bits(words: NDArray[np.uint64]) -> NDArray[np.int64]:
    """For each bit of a row, the rows in which it is set."""
    # Each byte of a word counts one bit, and has room for 255 rows.
    runs = np.pad(words, ((0, -len(words) % 255), (0, 0))).reshape(255, -1, words.shape[1])
    counts = np.empty((8 * words.shape[1], 8), np.int64)
    for bit in range(8):
        lanes = (runs >> np.uint64(bit)) & np.uint64(0x0101010101010101)
        counts[:, bit] = lanes.sum(axis=0).view(np.uint8).sum(axis=0)
    return counts.ravel()


def _heterozygosity(heterozygous: Floats, typed: Floats, genotypes: Genotypes) -> Floats:
    return heterozygous / np.where((typed > 0) & (genotypes.ploidy > 1), typed, np.nan)
