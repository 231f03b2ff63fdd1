"""Small HoloViews charts for the views that have no gesture."""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from popviz.style.palette import GROUPS, NEUTRAL

_BINS = 25


def row(figures: Iterable[str], caption: str) -> str:
    """Markup for the named figures side by side, with a caption under them."""
    slots = "".join(f'<div data-figure="{name}"></div>' for name in figures)
    return f'<div class="row">{slots}</div><p class="caption">{escape(caption)}</p>'


def share_bins(shares: ArrayLike) -> NDArray[np.float64]:
    """The edges of equal bins from 0 to a round number that covers the shares."""
    largest = np.nanmax(np.asarray(shares, float), initial=0)
    top = next((top for top in (0.05, 0.1, 0.25, 0.5) if largest <= top), 1)
    return np.linspace(0, top, _BINS + 1)


def histogram(shares: ArrayLike, label: str, counted: str, height: int) -> Any:
    """How many of something have each share, in per cent."""
    edges = share_bins(shares)
    counts, _ = np.histogram(np.asarray(shares, float), edges)
    chart = _holoviews().Histogram((100 * edges, counts), kdims=f"{label} (%)", vdims=counted)
    return chart.opts(color=GROUPS[0], line_color=None, xticks=3, **_plain(height, counts))


def against_diagonal(x: ArrayLike, y: ArrayLike, labels: tuple[str, str], height: int) -> Any:
    """Shares against shares, with the line on which they are equal."""
    hv = _holoviews()
    dots = np.column_stack([x, y])
    dots = np.unique(np.round(dots[np.isfinite(dots).all(axis=1)] * 150) @ [1, 1j]) / 150
    top = max(0.1, dots.real.max(initial=0), dots.imag.max(initial=0)) * 1.04
    common = _plain(height, [top]) | {"xlim": (0, top), "ylim": (-top / 50, top), "xticks": 3}
    size = 5 if len(dots) < 200 else 2
    cloud = hv.Scatter((dots.real, dots.imag), *labels).opts(color=GROUPS[0], size=size, **common)
    return cloud * hv.Curve([(0, 0), (top, top)], *labels).opts(
        color=NEUTRAL, line_width=1, **common
    )


def _plain(height: int, values: ArrayLike) -> dict[str, Any]:
    top = float(np.max(np.asarray(values))) * 1.05 or 1
    return {
        "backend": "bokeh",
        "height": height,
        "ylim": (0, top),
        "yticks": 4,
        "toolbar": None,
        "hooks": [_no_grid],
        "default_tools": [],
        "active_tools": [],
        "shared_axes": False,
    }


def _no_grid(plot: Any, _: object) -> None:
    plot.state.grid.visible = False


def _holoviews() -> Any:
    import holoviews.plotting.bokeh

    return holoviews
