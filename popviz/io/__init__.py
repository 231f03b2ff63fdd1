"""Read marker and passport files, and write genotypes and results for other programs."""

from typing import TYPE_CHECKING, Any

from popviz.readers.declaration import Format
from popviz.readers.passport.join import attach_passport
from popviz.readers.reader import read
from popviz.readers.recognise import FORMATS, add_format
from popviz.stats.ancestry.imported import read_ancestry
from popviz.writers.genotypes import write
from popviz.writers.groups import group_table, write_groups, write_newick
from popviz.writers.gwas import write_covariates, write_kinship

if TYPE_CHECKING:
    from popviz.paper import write_paper

__all__ = [
    "FORMATS",
    "Format",
    "add_format",
    "attach_passport",
    "group_table",
    "read",
    "read_ancestry",
    "write",
    "write_covariates",
    "write_groups",
    "write_kinship",
    "write_newick",
    "write_paper",
]


def __getattr__(name: str) -> Any:
    """`write_paper` loads Matplotlib, so it waits until it is asked for."""
    if name != "write_paper":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from popviz.paper import write_paper

    return write_paper


def __dir__() -> list[str]:
    return __all__
