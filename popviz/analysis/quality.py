"""The quality check: call rates, duplicates and technical splits in one report."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from html import escape

import pandas as pd

from popviz.collection import Collection, CollectionLike, as_collection
from popviz.collection.call_rates import locus_quality, sample_quality
from popviz.collection.tally import tally
from popviz.stats.popgen.duplicates import Duplicates, duplicates
from popviz.verdict.technical import technical_warnings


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


def quality(collection: CollectionLike) -> Quality:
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
