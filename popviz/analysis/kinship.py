"""How closely each two samples are related, for mixed models."""

from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg.blas import ssyrk

from popviz.analysis import Analysis
from popviz.collection import Collection, Genotypes, as_collection
from popviz.collection.shares import Shares
from popviz.errors import InputError, check_choice
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import progress
from popviz.runtime.threads import spans
from popviz.stats.arguments import as_distances
from popviz.stats.cluster.tree import TreeMethod
from popviz.stats.cluster.tree import tree as build_tree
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
    collection = as_collection(source)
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
        built = built or build_tree(as_distances(source), tree)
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
        for shares in Shares.of(genotypes.take_loci(loci), rare=None):
            alleles_a_row, p = 2 if shares.n_alleles is None else 1, shares.frequencies
            variance += alleles_a_row * float((p * (1 - p)).sum(dtype=float))
            upper = ssyrk(alleles_a_row, shares.deviations.T, 1.0, upper, overwrite_c=True)
    if variance < 1e-9:
        raise InputError("VanRaden's kinship needs a locus that varies, and there is none.")
    values = np.add(upper, upper.T, dtype=float)
    np.fill_diagonal(values, upper.diagonal())
    values *= usual_ploidy(genotypes) / variance
    return values
