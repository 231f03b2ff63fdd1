"""One calm look for all figures, on light and dark backgrounds alike."""

from collections.abc import Sequence
from typing import Any, cast

from bokeh import plotting
from bokeh.models import (
    Axis,
    ColumnDataSource,
    Grid,
    Plot,
    Range1d,
    WheelZoomTool,
)
from bokeh.models.annotations.labels import Title
from bokeh.models.annotations.legends import ColorBar, Legend

from popviz.style.palette import INK

FONT = "system-ui, sans-serif"
TEXT: dict[str, Any] = {"text_color": INK, "text_font": FONT, "text_font_size": "11px"}
"""Keywords for a text glyph in the style of the axes."""
MARGIN = 56
"""Pixels left of a frame, so that figures above one another line up."""


def plot(
    height: int, *, x: str | None = None, y: str | None = None, tools: Sequence[Any] = ()
) -> Any:
    """An empty figure as wide as its place, with an axis for each label given and no toolbar.

    Both ranges are fixed, from 0 to 1, until you or the script set them. Keep users' text out of
    axis labels and titles, where Bokeh reads `$$` as mathematics; text glyphs are safe.
    """
    made = cast(Any, plotting.figure)(
        height=height,
        x_range=Range1d(),
        y_range=Range1d(),
        x_axis_label=x,
        y_axis_label=y,
        x_axis_location="below" if x else None,
        y_axis_location="left" if y else None,
        tools=list(tools),
        toolbar_location=None,
        min_border=4,
        lod_threshold=None,
    )
    made.grid.visible = False
    for axis in made.axis:
        axis.ticker.desired_num_ticks = 4
    made.toolbar.active_drag = None
    made.toolbar.active_scroll = next((t for t in tools if isinstance(t, WheelZoomTool)), None)
    return made


def along_samples() -> list[Any]:
    """Tools for a figure with samples along x: Ctrl and the wheel zoom along it."""
    wheel = WheelZoomTool(dimensions="width", modifiers={"ctrl": True}, maintain_focus=False)
    return [wheel]


def lasso() -> list[Any]:
    """Tools for a figure of points: Ctrl and the wheel zoom. `figure.js` draws the lasso."""
    return [WheelZoomTool(modifiers={"ctrl": True})]


def columns(name: str, *names: str) -> ColumnDataSource:
    """An empty data source for a script to fill; the script finds it by `name`."""
    return ColumnDataSource({column: [] for column in names}, name=name)


def pixels(target: Any, name: str) -> None:
    """Add a layer of images for a script to fill with `raster.js`."""
    source = columns(name, "image", "x", "y", "dw", "dh")
    target.image_rgba("image", "x", "y", "dw", "dh", source=source)


def points(target: Any) -> None:
    """Add a layer with a dot for each sample, for a script to run with `points.js`."""
    source = columns("points", "x", "y", "size", "colour")
    target.scatter("x", "y", size="size", source=source, fill_color="colour", line_color=None)


def as_bokeh(drawn: Any) -> Any:
    """A Bokeh figure or HoloViews element as a Bokeh model in the common style."""
    if type(drawn).__module__.startswith("holoviews"):
        import holoviews as hv

        drawn = hv.render(drawn, backend="bokeh")
    for model in drawn.references():
        _style(model)
    return drawn


def _style(model: Any) -> None:
    def lettering(*prefixes: str) -> None:
        for prefix in prefixes:
            model.update(**{prefix + key: value for key, value in TEXT.items()})
            model.update(**{f"{prefix}text_font_style": "normal"})

    if isinstance(model, Plot):
        model.update(background_fill_color=None, border_fill_color=None, outline_line_color=None)
        model.update(sizing_mode="stretch_width", context_menu=None)
        model.toolbar.update(logo=None, autohide=True)
    elif isinstance(model, Axis):
        lettering("axis_label_", "major_label_")
        model.update(axis_line_color=INK, axis_line_alpha=0.5, axis_label_standoff=4)
        model.update(major_tick_line_color=INK, major_tick_line_alpha=0.5)
        model.update(major_tick_in=0, major_tick_out=3, minor_tick_line_color=None)
    elif isinstance(model, Grid):
        model.update(grid_line_color=INK, grid_line_alpha=0.15)
    elif isinstance(model, Legend):
        lettering("label_", "title_")
        model.update(background_fill_color=None, border_line_color=None)
    elif isinstance(model, ColorBar):
        lettering("major_label_", "title_")
        model.update(background_fill_color=None, major_tick_line_color=None)
    elif isinstance(model, Title):
        lettering("")
