"""How well each sample and locus was typed, and how much it varies."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from popviz.collection import Genotypes, packing
from popviz.collection.tally import Floats, Tally, tally
from popviz.runtime.threads import in_threads, spans

_LOCI_A_TASK = 2**14


def locus_quality(genotypes: Genotypes) -> pd.DataFrame:
    """By position: `missing`, `alleles`, `maf`, `heterozygosity` and `expected`."""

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
    """By position: the share of calls `missing`, and `heterozygosity`."""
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
