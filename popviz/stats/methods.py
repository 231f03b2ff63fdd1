"""The clustering methods, each declared once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from popviz.errors import InputError
from popviz.stats.ancestry import snmf_runs
from popviz.stats.ancestry.results import AncestryRuns
from popviz.stats.cluster.kmeans import kmeans_labels
from popviz.stats.cluster.outside import Groups, Inputs, adapt
from popviz.stats.cluster.tree import Tree, tree
from popviz.stats.declared import RESERVED, About, Declarations

_UNRANKED = 100


@dataclass(frozen=True)
class Method:
    """A way to find groups."""

    about: About
    function: Callable[[Inputs], Tree | AncestryRuns | dict[int, Groups]]
    rank: int = _UNRANKED
    """The lowest sets the colours of the others, and is advised where they do equally well."""
    last_resort: bool = False
    """Whether to advise it only when no other method draws the groups."""
    needs_genotypes: bool = False


def _kmeans(inputs: Inputs) -> dict[int, Groups]:
    labels = kmeans_labels(inputs.geometry, inputs.collection.ids, inputs.ks, inputs.seed)
    return {k: Groups(labels[k].to_numpy()) for k in inputs.ks}


_BROUGHT_IN = {
    "structure": About("STRUCTURE", "Pritchard et al. 2000", "the admixture model of STRUCTURE"),
    "imported": About("Imported", phrase="imported ancestry estimates"),
}
"""Runs that `analyze` does not make, but `with_ancestry` takes."""
METHODS = Declarations(
    {
        # It peels off outliers (Odong et al. 2011), which any measure of distinctness would reward.
        "upgma": Method(
            About("UPGMA"), lambda inputs: tree(inputs.distances, "upgma"), 4, last_resort=True
        ),
        "ward": Method(
            About("Ward", "Ward 1963", "Ward's method"),
            lambda inputs: tree(inputs.distances, "ward"),
            1,
        ),
        "kmeans": Method(About("k-means", phrase="k-means on Euclidean distances"), _kmeans, 2),
        "admixture": Method(
            About(
                "Ancestry",
                "Frichot et al. 2014",
                "ancestry estimation after sNMF",
                common_noun=True,
            ),
            lambda inputs: snmf_runs(inputs.collection, [1, *inputs.ks], inputs.seed),
            3,
            needs_genotypes=True,
        ),
    },
    taken=tuple(_BROUGHT_IN),
)


def add_method(name: str, method: Any, *, title: str = "", citation: str = "") -> None:
    """Have `analyze` run a function or scikit-learn clusterer of yours too, until Python exits.

    `method` is whatever `analyze` takes in `methods`.
    """
    METHODS.add(name, Method(About(title or name, citation), adapt(method, name)))


def about_method(name: str) -> About:
    """One that is not declared goes by its name."""
    return METHODS[name].about if name in METHODS else _BROUGHT_IN.get(name, About(name))


def is_free(name: str, used: Iterable[str]) -> bool:
    """Whether a name stands for no other method, declared or `used`."""
    return name not in {*METHODS, *_BROUGHT_IN, *RESERVED, *used}


def check_free(name: object, used: Iterable[str]) -> None:
    """Refuse a name that groups of the caller's own cannot take."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"A method's name must be text, such as 'mine'; got {name!r}.")
    if not is_free(name, used):
        raise InputError(f"The name {name!r} is already in use. Choose another.")


def by_preference(names: Iterable[str]) -> list[str]:
    """By rank, and then as given."""
    return sorted(names, key=lambda name: METHODS[name].rank if name in METHODS else _UNRANKED)
