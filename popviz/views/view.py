"""The base of every linked view.

A view says once, in `draw`, what to show for all methods and K. Its script then follows the shared
state in the browser, so it is as alive in a saved page as in a notebook.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import panel as pn

from popviz.views.drill_down import Source
from popviz.views.state import State

_UNTIL_DRAWN = """
<style>:has(> [data-root-id] > *) ~ .popviz-absent { display: none }</style>
<p class="popviz-absent">If no picture appears here, restart the kernel and run all cells: the
output that held this view's scripts has been cleared, or the notebook is not trusted.</p>"""


@dataclass
class Drawing:
    """What a view puts on the page."""

    figures: dict[str, Any] = field(default_factory=dict)
    """Bokeh figures or HoloViews elements. Each fills the `data-figure` element of its name."""
    data: dict[str, Any] = field(default_factory=dict)
    """Handed to the script: anything JSON can hold, and numeric arrays (flattened)."""
    html: str | None = None
    """Markup around the figures; by default they stand in a row. Escape users' text."""
    tools: str = ""
    """Markup for small controls beside the title."""
    parts: dict[str, View] = field(default_factory=dict)
    """Other views. Each fills the `data-part` element of its name."""
    later: dict[str, View] = field(default_factory=dict)
    """Like `parts`, but drawn only when they first come into sight."""

    @classmethod
    def stack(cls, parts: dict[str, View]) -> Drawing:
        """Other views, one under another."""
        slots = "".join(f'<div data-part="{name}"></div>' for name in parts)
        return cls(html=f'<div class="stack">{slots}</div>', parts=parts)

    @classmethod
    def note(cls, text: str) -> Drawing:
        """A sentence in place of a picture, saying why there is none. No script runs."""
        return cls(html=f'<p class="note" data-instead>{escape(text)}</p>')


class View(pn.viewable.Viewer):
    """A Panel component that reads and writes one `State`.

    Parameters
    ----------
    source
        An explorer, view or state to link to; or an Analysis, a Collection or ancestry runs to
        show on its own.
    height
        Pixels for the main figure.
    **settings
        Values for the state, such as `method`, `k` and `color_by`.
    """

    title: ClassVar[str] = ""
    hint: ClassVar[str] = ""
    """A few words beside the title on what to do with the view."""
    script: ClassVar[str | None] = None
    """A module in `js/`. Its default export is called with the context that `page.js` describes."""
    legends: tuple[str, ...] = ("groups",)
    """Which of "groups" and "passport" to explain when the view stands alone."""
    redraw_on: ClassVar[tuple[str, ...]] = ()
    """Settings that a script cannot follow. Python draws again when one changes."""
    saved_for_every_cut: ClassVar[bool] = False
    """Whether a saved file holds a drawing for each method and K, and not only the current one."""
    height = 300
    state: State

    def __init__(
        self,
        source: View | State | Source,
        *,
        height: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.height = height or self.height
        shared = source.state if isinstance(source, View) else source
        self.linked = isinstance(shared, State)
        if isinstance(shared, State):
            self.state = shared
            shared.update(settings)
        else:
            self.state = State(shared, **settings)

    def draw(self) -> Drawing:
        """Build fresh figures and data from `self.state`."""
        raise NotImplementedError

    def variants(self) -> list[dict[str, Any]]:
        """The values of `redraw_on` for which a saved file holds a drawing."""
        cuts = self.state.level.cuts if self.saved_for_every_cut else []
        return [{"method": method, "k": k} for method, k in cuts]

    def alone(self, *, controls: bool = False) -> View:
        """This view with what it needs to be read by itself: a heading and legends.

        It also gets controls if asked, or if it is linked to nothing that has them.
        """
        from popviz.views.frame import Frame

        return Frame(self, controls=controls or not self.linked)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write one HTML file that stays interactive with no kernel and no network.

        It opens as the screen is now, ends with a methods paragraph, and holds the ids and the
        whole passport but no genotypes.
        """
        from popviz.views.report import save

        return save(self, path)

    def __panel__(self) -> pn.viewable.Viewable:
        from popviz.views.bridge import Bridge

        return Bridge(self.alone())

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        bundle = super()._repr_mimebundle_(include, exclude)
        if isinstance(bundle, tuple) and "text/html" in bundle[0]:
            bundle[0]["text/html"] += _UNTIL_DRAWN
        return bundle

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.state.level.title}>"
