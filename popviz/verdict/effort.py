"""How much work the verdict does. More would make it steadier and slower, but no different."""

FOLDS = 8
"""Runs of neighbouring loci, each held out in turn."""
WINDOW = 32
"""Neighbouring SNPs that are decorrelated together."""
LOCI_A_BLOCK = 2048

FEWEST_SAMPLES, MOST_SAMPLES = 6, 2500
"""Each half needs three samples, and memory grows with the square of them."""
USUAL_GROUPS, MOST_GROUPS = 15, 60
"""The K tried in any case, and where the eigenvalues ask for more."""
MOST_LEVELS = 4

SPLITS, MOST_SPLITS, SAMPLES_SPLIT = 8, 128, 24_000
"""Samples are halved `SPLITS` times, and as often again while K is in doubt, up to either limit."""
STARTS, TRIES = 3, 3
"""Starts of k-means on each half, and the candidates for each first centre."""
STEPS = 6
"""Rounds of each iterative search."""
SEEDS = 32
"""Samples from which a small group is sought, or on which noise is measured."""
RESAMPLES = 16
"""Draws of loci for the stability of groups, and of splits for that of K."""
