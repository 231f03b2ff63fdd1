"""How closely each two samples are related, for mixed models."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg.blas import ssyrk

from popviz.analysis import Analysis
from popviz.collection import Collection, Genotypes, as_collection, packing
from popviz.collection.tally import tally
from popviz.errors import InputError, check_choice
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.stats.cluster.tree import TreeMethod
from popviz.stats.cluster.tree import tree as build_tree
from popviz.stats.distance import distance
from popviz.stats.popgen.diversity import usual_ploidy
from popviz.stats.popgen.duplicates import shared_allele_distances

KinshipMethod = Literal["vanraden", "shared_alleles", "cophenetic"]

_LOCI_A_BLOCK = 1024


def kinship(
    source: Collection | Analysis, method: KinshipMethod = "vanraden", *, tree: TreeMethod = "upgma"
) -> pd.DataFrame:
    """A kinship matrix, with the sample ids on both axes.

    Parameters
    ----------
    method
        "vanraden": ZZ' / (2 sum p(1 - p)), where Z holds the dosages less their means and 0 for a
        missing call (the first method of VanRaden 2008). For other markers the sums run over all
        alleles and the ploidy takes the place of 2.
        "shared_alleles": the proportion of alleles shared, over the loci typed in both.
        "cophenetic": 1 - the height at which two samples join / the height of the tree.
    tree
        The tree behind "cophenetic": "upgma" or "ward".

    Examples
    --------
    >>> import popviz as pv
    >>> kinship(pv.Collection.from_dosages([[0, 1], [2, 1]])).to_numpy().tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    check_choice("method", method, get_args(KinshipMethod))
    analysis = source if isinstance(source, Analysis) else None
    collection = analysis.collection if analysis else as_collection(source)
    known, n = analysis.distances if analysis else None, len(collection)
    require_memory(16 * n * n, f"The kinship of {n:,} samples", "Work on a subset.")
    if method == "vanraden":
        values = _vanraden(collection.require_genotypes("VanRaden's kinship"))
    elif method == "shared_alleles":
        collection.require_genotypes("Shared-allele kinship")
        distances = shared_allele_distances(collection, known)
        distances.require_defined("Kinship")
        values = np.asarray(distances)
        np.subtract(1, values, out=values)
    else:
        built = analysis.trees.get(tree) if analysis else None
        built = built or build_tree(known or distance(collection), tree)
        values = np.asarray(built.cophenetic())
        values /= -(values.max() or 1)
        values += 1
    table = pd.DataFrame(values, collection.ids, collection.ids, copy=False)
    table.attrs["n_loci"] = max(1, len(collection.loci))
    return table


def _vanraden(genotypes: Genotypes) -> NDArray[np.float64]:
    n = genotypes.n_samples
    upper, variance = np.zeros((n, n), np.float32, order="F"), 0.0
    for loci in progress(spans(genotypes.n_loci, _LOCI_A_BLOCK), "Kinship"):
        block = genotypes.take_loci(loci)
        frequencies = np.nan_to_num(tally(block).frequencies()[0])
        variance += (frequencies * (1 - frequencies)).sum()
        for shares, means, weight in _shares(block, frequencies.astype(np.float32)):
            centred = shares - means[:, None]
            np.copyto(centred, 0, where=np.isnan(centred))
            upper = ssyrk(weight, centred.T, 1.0, upper, overwrite_c=True)
    if variance < 1e-9:
        raise InputError("VanRaden's kinship needs a locus that varies, and there is none.")
    values = np.add(upper, upper.T, dtype=float)
    np.fill_diagonal(values, upper.diagonal())
    values *= usual_ploidy(genotypes) / variance
    return values


def _shares(block: Genotypes, frequencies: NDArray[np.float32]) -> Iterator[tuple[Any, Any, int]]:
    """Alleles x samples shares, their means, and how many alleles each row stands for."""
    if len(block.packed):
        values = np.array([0, 0.5, 1, np.nan], np.float32)
        second = frequencies[block.offsets[:-1][block.is_packed] + 1]
        yield packing.unpack(block.packed, block.n_samples, values), second, 2
    if len(block.general):
        yield block.general_shares(), frequencies[np.repeat(~block.is_packed, block.n_alleles)], 1
