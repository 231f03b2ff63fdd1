"""Distances from whatever a user has at hand."""

from typing import Any

from popviz.collection import Collection
from popviz.stats.distance import Distances, distance


def as_distances(data: Any) -> Distances:
    """An analysis's distances, a collection's by the default metric, or a checked square matrix."""
    return distance(data) if isinstance(data, Collection) else Distances.from_matrix(data)
