"""Read marker and passport files, and write genotypes and results for other programs."""

from popviz.readers.declaration import Format
from popviz.readers.passport.join import attach_passport
from popviz.readers.reader import read
from popviz.readers.recognise import FORMATS, add_format
from popviz.stats.ancestry.imported import read_ancestry
from popviz.writers.genotypes import write
from popviz.writers.groups import group_table, write_groups, write_newick
from popviz.writers.gwas import write_covariates, write_kinship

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
]
