"""The words of SNP assays (KASP, Fluidigm), put into those that the table readers know."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.readers.cells import missing_codes
from popviz.readers.markers import Markers
from popviz.readers.table import Table

CALL = r"^(([ACGT]+|-)(:([ACGT]+|-))+|[XY]:[XY]|XX|XY|YX|YY)$"
NO_CALL = r"(?i)^(\?|no call|uncallable|unused|missing|bad|dupe|over|short|invalid|ntc)$"
CONTROL = (
    r"(?i)^(ntc([\W_].*)?|(\[ )?(ntc|blank|empty|h2o|(allelic.)?ladder|neg(ative)?.control)"
    r"[\W_\d]*)$"
)
"""The names, types and calls of wells that hold no sample."""
_DELETION = "DEL"  # To the table readers, a dash is a missing allele.


def matches(table: Table, pattern: str) -> NDArray[np.bool_]:
    """For each word, whether it matches; index the result with `codes`."""
    return np.asarray(pc.match_substring_regex(pa.array(table.words, pa.large_string()), pattern))


def read_assays(table: Table, read: Callable[[Table], Markers]) -> Markers:
    """Have `read` read a table of calls such as A:G, -:TA and XY.

    An assay tells two alleles apart. So a dash is a deletion, unless that would make a third.
    """
    source, is_call = table.source, matches(table, CALL)
    given = missing_codes(source.options.missing)
    is_call &= ~np.isin(table.words, list(given))
    missing = [*given, *table.words[matches(table, NO_CALL)]]

    def read_with(dash: str) -> Markers:
        words = table.words.copy()
        words[is_call] = [
            ":".join(re.findall("[ACGT]+|[XY-]", word)).replace("-", dash)
            for word in words[is_call]
        ]
        return read(source.recast(replace(table, words=words), missing=missing).table)

    if "-" in given or not any("-" in word for word in table.words[is_call]):
        return replace(read_with("-"), kind="snp")
    markers = read_with(_DELETION)
    loci = markers.loci
    deleted = np.asarray(pc.equal(loci.alleles, _DELETION))
    if (np.repeat(loci.genotypes.n_alleles, loci.genotypes.n_alleles)[deleted] > 2).any():
        return replace(read_with("-"), kind="snp")
    loci.alleles = pc.replace_substring(loci.alleles, _DELETION, "-")
    source.decide("the allele -", "a deletion; to count it as no call, list it", "missing")
    return replace(markers, kind="snp")
