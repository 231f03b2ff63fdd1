"""Every number that the verdict decides by, with its reason.

Beside these it only counts majorities. `python -m benchmarks.accuracy.ablation` shows what is lost
without each.
"""

CHANCE = 4.0
"""Standard errors that a finding must exceed. Many axes and loci are tried, and their noise has
long tails."""

CLOSEST = 0.05
"""The share of pairs taken to show how close distinct samples come. So few lie within one
population even where there are many, and one genotype must be a fifth of the samples to fill it."""

COPY = 0.4
"""Samples nearer than this share of the close pairs' squared distance are copies. That allows for
a tenth of the calls being wrong, and for the lines of one selfed family."""

SIBS = 0.65
"""The squared distance within a family, as a share of that between unrelated samples. Full sibs
have 0.5 and half sibs 0.75."""

STRANGER = 1.6
"""A sample this many times the usual squared distance from the centre is foreign to the
collection. Among 20 SSRs few ordinary samples stray so far."""

SMALLEST_GROUP = 5
"""Fewer samples than this are outliers, not a group: two halves could not both show them."""

FAINT = 0.03
"""Where the first axis has less than this share of the variance, linked SNPs are decorrelated.
Haplotype blocks drown such structure, and decorrelating flattens stronger structure."""

LOCAL = 0.8
"""An axis that a quarter of the loci carry to this share is an inversion or a haplotype block.
Drift spreads over all loci: even with ten SSRs, the strongest quarter carries about half."""

SUPPORT = 0.05
"""The share that must return: of an axis on other loci, and of a border in other samples of a large
collection. Haplotype blocks and kinship alone give less."""

LUCK = 10
"""Halves of n samples agree by luck up to about LUCK / (n + LUCK), which is added to `SUPPORT`."""

NEARLY = 0.15
"""A K is nearly as good as the best when the root of its support, a correlation, is this close.
Halving the samples costs a finer K about that much more than a coarse one."""

DROP = 1.5
"""Eigenvalues fall by this ratio after a level. Those of equally related groups differ by less."""

VALLEY = 0.4
"""Groups are separate where the samples between them thin out to this share of those at their
centres, and a gradient where they thin out by less than this share. A fifth as many hybrids as
parents leave it below that; a winding cline does not."""

MARKED = 0.1
"""Groups that differ by this share of the loci in missing calls, or in bands, were typed
differently. Drift alone moves the share of bands by about 0.02."""

FAMILIES = 0.2
"""The share of one population that must be in families for them to be the finding. Wild stands
have a few, and with ten SSRs chance adds more."""
