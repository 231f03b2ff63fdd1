"""The data model: genotypes and passport, aligned and immutable."""

from popviz.collection.collection import (
    Collection,
    CollectionLike,
    MarkerKind,
    as_collection,
    as_labels,
)
from popviz.collection.genotypes import MISSING, PADDING, Genotypes
from popviz.collection.report import Decision, Report

__all__ = [
    "MISSING",
    "PADDING",
    "Collection",
    "CollectionLike",
    "Decision",
    "Genotypes",
    "MarkerKind",
    "Report",
    "as_collection",
    "as_labels",
]
