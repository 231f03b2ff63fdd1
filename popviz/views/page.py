"""Turn a view and its parts into the data that `js/page.js` puts on screen."""

from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

from bokeh.embed import json_item

from popviz.errors import InputError
from popviz.views import payload
from popviz.views.state import SETTINGS, State
from popviz.views.theme import as_bokeh
from popviz.views.view import Drawing, View

_FOLDER = Path(__file__).parent


class Page:
    """One display of a view. Parts are known by their path from it, such as "/view/tree"."""

    def __init__(self, root: View, *, complete: bool = False) -> None:
        self.state = root.state
        self._views = {"": root}
        self._complete = complete

    def whole(self) -> str:
        """Everything needed to start: samples, settings and the drawings not left for later."""
        level = self.state.level
        return payload.pack(
            {
                "drawings": self._draw(""),
                "token": level.token,
                "samples": payload.samples(level),
                "settings": payload.settings(self.state, SETTINGS),
                "css": source("style.css"),
            }
        )

    def part(self, path: str) -> str:
        """The drawing of one part, for the current settings."""
        return payload.pack({"drawings": self._draw(path)})

    def _draw(self, path: str) -> dict[str, Any]:
        view = self._views[path]
        drawing = _drawn(view)
        drawings = {path: _described(view, drawing)}
        if self._complete and self.state.level.divisible and (variants := view.variants()):
            twin = copy(view)
            twin.state = State(view.state.level.analysed, choices={})
            drawings[path]["variants"] = []
            for settings in variants:
                twin.state.update(settings)
                drawings[path]["variants"].append(_described(twin, _drawn(twin)))
        for name, part in (drawing.parts | drawing.later).items():
            self._views[f"{path}/{name}"] = part
            if self._complete or name in drawing.parts:
                drawings |= self._draw(f"{path}/{name}")
        return drawings


def _drawn(view: View) -> Drawing:
    try:
        return view.draw()
    except InputError as error:
        return Drawing.note(str(error))


def _described(view: View, drawing: Drawing) -> dict[str, Any]:
    figures = {name: as_bokeh(figure) for name, figure in drawing.figures.items()}
    row = "".join(f'<div data-figure="{name}"></div>' for name in figures)
    return {
        "kind": type(view).__name__,
        "title": view.title,
        "hint": view.hint,
        "script": view.script,
        "drawn_for": payload.settings(view.state, view.redraw_on),
        "html": f'<div class="row">{row}</div>' if drawing.html is None else drawing.html,
        "tools": drawing.tools,
        "data": drawing.data,
        "figures": {
            name: {"height": figure.height, "item": json_item(figure)}
            for name, figure in figures.items()
        },
    }


@cache
def source(name: str) -> str:
    """The text of a script or style sheet that ships with the views."""
    return (_FOLDER / name).read_text(encoding="utf-8")


def modules() -> dict[str, str]:
    """The text of every script, by the name that it is imported by, as in package.json."""
    names = sorted(path.name for path in (_FOLDER / "js").glob("*.js"))
    return {f"popviz/{name}": source(f"js/{name}") for name in names}
