"""Labels that give way to one another."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation

from popviz.figures.style import short

_MOST_UPRIGHT = 45
"""Lines of type that fit side by side under a figure two columns wide."""


class _Sparse(Artist):
    """Chooses when it is drawn, since only then is the size of the figure settled."""

    def __init__(self, texts: list[Annotation]) -> None:
        super().__init__()
        self.texts = texts
        self.set(zorder=4, in_layout=False)

    def get_children(self) -> list[Artist]:
        return [*self.texts]

    def draw(self, renderer: Any) -> None:
        taken = np.empty((0, 4))
        for text in self.texts:
            text.set_visible(True)
            box = text.get_window_extent(renderer).padded(renderer.points_to_pixels(0.6))
            apart = (taken[:, :2] > box.max).any(axis=1) | (taken[:, 2:] < box.min).any(axis=1)
            text.set_visible(bool(apart.all()))
            if apart.all():
                taken = np.vstack([taken, box.extents])
                text.draw(renderer)


def add_labels(
    ax: Axes,
    texts: Iterable[object],
    places: Iterable[Any],
    offset: tuple[float, float] = (0, 0),
    **style: Any,
) -> None:
    """Write each text at its (x, y), moved by `offset` points, unless an earlier one is there."""
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.3}
    style = {"ha": "center", "va": "center", "bbox": backing, **style}
    labels = [
        Annotation(text, tuple(place), offset, textcoords="offset points", **style)
        for text, place in zip(short(texts), places, strict=True)
    ]
    for label in labels:
        label.set(figure=ax.figure)
        label.axes = ax
    ax.add_artist(_Sparse(labels))


def thin_ticks(ax: Axes) -> int:
    """Stand the names under a wide figure upright, and drop those with no room: so many."""
    ticks, names = ax.get_xticks(), [label.get_text() for label in ax.get_xticklabels()]
    kept: list[int] = []
    for i, tick in enumerate(ticks):
        if not kept or tick - ticks[kept[-1]] >= np.ptp(ax.get_xlim()) / _MOST_UPRIGHT:
            kept.append(i)
    ax.set_xticks(ticks[kept], [names[i] for i in kept], rotation=90)
    for label in ax.get_xticklabels():
        label.set(rotation_mode="anchor", ha="right", va="center")
    return len(ticks) - len(kept)
