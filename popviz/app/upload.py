"""The upload page: files, then quality, then groups."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from popviz.analysis import Analysis
from popviz.app import overrides
from popviz.app.demos import demos
from popviz.app.inbox import LIMIT, PIECE
from popviz.app.visit import Visit
from popviz.app.wording import label
from popviz.collection import Collection
from popviz.views.bridge import Bridge
from popviz.views.explorer import Explorer
from popviz.views.notebook import load_panel
from popviz.views.page import source
from popviz.views.view import View


def _own(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class Form(JSComponent):
    """The page's controls. The browser asks and Python answers, always with the whole status."""

    setup = param.Dict()
    _esm = source("js/dom.js") + "".join(map(_own, ["reading.js", "line.js", "form.js"]))

    def __init__(self, answer: Callable[[dict[str, Any]], dict[str, Any]], served: bool) -> None:
        self._answer = answer
        setup = {
            "html": _own("form.html"),
            "css": source("style.css") + _own("form.css"),
            "fields": [field | {"label": label(field["keyword"])} for field in overrides.form()],
            "demos": list(demos(download=not served).items()),
            "served": served,
            "limit": LIMIT,
            "piece": PIECE,
        }
        super().__init__(setup=setup, sizing_mode="stretch_width", margin=0)

    def _handle_msg(self, data: Any) -> None:
        self._send_msg({"ticket": data["ticket"]} | self._answer(data))


class Upload(pn.viewable.Viewer):
    """Upload markers and a passport, check them, and explore the groups, with no code.

    Leave it as a cell's last line. What it has loaded is in `collection`, `analysis` and
    `explorer`, each None until its step is done.
    """

    _served = False
    _bridge: Callable[..., Bridge] = Bridge

    def __init__(self, start: Analysis | None = None) -> None:
        load_panel()
        super().__init__()
        self._visit = Visit(trusted=not self._served, start=start)
        self._bridges: dict[str, tuple[View, Bridge]] = {}
        """For a step, its view and the component that shows it."""
        self._attempted: View | None = None
        self._form = Form(self._answer, self._served)
        self._layout = pn.Column(self._form, sizing_mode="stretch_width")

    @property
    def collection(self) -> Collection | None:
        """What was read, after the filters."""
        return self._visit.flow.collection

    @property
    def analysis(self) -> Analysis | None:
        """The analysis of the whole collection."""
        return self._visit.flow.analysis

    @property
    def explorer(self) -> Explorer | None:
        """The linked views of the groups."""
        return self._visit.flow.explorer

    def close(self) -> None:
        """Stop any work, remove the uploaded files and let go of the data."""
        self._visit.stop()
        self._visit, self._bridges, self._attempted = Visit(trusted=not self._served), {}, None

    def __panel__(self) -> pn.Column:
        load_panel()
        return self._layout

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["action"] == "hello":
            # A reloaded notebook has only what the cell first showed, so the views are sent anew.
            self._layout.objects = [self._form]
        if request["action"] not in ("status", "stop"):
            self._attempted = None
        reply = self._visit.answer(request)
        if not self._visit.task:
            self._show()
        return reply | {"status": self._visit.describe()}

    def _show(self) -> None:
        """Bring the layout up to date. Views are hidden, not removed, so they stay as they were."""
        visit = self._visit
        wanted = {"quality": visit.flow.quality, "groups": self.explorer}.get(visit.step)
        for view, bridge in self._bridges.values():
            bridge.visible = view is wanted
        objects = [self._form, *(bridge for _, bridge in self._bridges.values())]
        if objects != self._layout.objects:
            self._layout.objects = objects
        if wanted not in (None, self._attempted, *(view for view, _ in self._bridges.values())):
            self._attempted = wanted
            visit.start("Drawing", partial(self._draw, visit.step, wanted))

    def _draw(self, step: str, view: Any) -> None:
        self._bridges[step] = view, self._bridge(view.alone())
