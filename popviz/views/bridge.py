"""The Panel component that shows a page and keeps Python's state equal to the browser's."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import param
from panel.custom import JSComponent

from popviz.errors import InputError
from popviz.views import payload
from popviz.views.notebook import load_panel
from popviz.views.page import Page, modules, source
from popviz.views.state import SETTINGS
from popviz.views.view import View

_revisions = count(1)
_WATCHED = ["level", "replaced", *SETTINGS]


class Bridge(JSComponent):
    """Carries messages between one page and the state; `js/link.js` is the other end.

    Nothing is sent until the browser says hello, which it does again after a reload.
    """

    page = param.String()
    modules = param.String(payload.pack(modules()))
    _esm = source("js/bridge.js")

    def __init__(self, view: View) -> None:
        load_panel()
        self._page = Page(view)
        self._state = view.state
        self._watcher: Any = None
        super().__init__(page=self._page.whole(), sizing_mode="stretch_width", margin=0)

    def _handle_msg(self, data: Any) -> None:
        state = self._state
        if "hello" in data:
            self._watcher = self._watcher or state.param.watch(self._follow, _WATCHED)
            self._send(SETTINGS if data["token"] == state.level.token else ["level"])
        elif data["token"] != state.level.token:
            return
        elif "draw" in data:
            self._draw(data["draw"])
        elif "go" in data:
            self._send_msg({"working": True})
            self._go(state.drill_down if data["go"] == "down" else state.back)
            self._keep(["level", *SETTINGS])
        else:
            changes = dict(data["settings"])
            if "selected" in changes:
                changes["selected"] = state.level.ids[changes["selected"]]
            state.level.heard[data["browser"]] = data["edit"]
            before = payload.settings(state, changes)
            state.update(changes)
            if payload.settings(state, changes) == before:
                self._send([])  # silence would be taken for a kernel that has gone
            self._keep(changes)

    def _keep(self, changed: Iterable[str]) -> None:
        try:
            if self._state.keep:
                self._state.keep(changed)
        except (OSError, InputError):
            self._send_msg({"notice": "unkept"})

    def _draw(self, path: str) -> None:
        try:
            self._send_msg({"part": self._page.part(path)})
        except BaseException as error:
            self._send_msg(
                {"failed": path, "why": f"This could not be drawn ({type(error).__name__})."}
            )
            raise

    def _go(self, move: Callable[[], None]) -> None:
        try:
            move()
        except InputError as error:
            self._send_msg({"problem": str(error)})
        except BaseException:
            self._send_msg({"problem": "The analysis stopped before it finished."})
            raise

    def _follow(self, *events: param.parameterized.Event) -> None:
        self._send([event.name for event in events if event.name != "replaced"])

    def _send(self, names: Iterable[str]) -> None:
        level = self._state.level
        if "level" in names:
            self._send_msg({"token": level.token, "page": self._page.whole()})
            return
        self._send_msg(
            {
                "token": level.token,
                "settings": payload.settings(self._state, names),
                "revision": next(_revisions),
                "heard": dict(level.heard),
                "notice": "replaced" if self._state.replaced else None,
            }
        )

    def _cleanup(self, root: Any = None) -> None:
        super()._cleanup(root)
        if self._watcher and not self._models:
            self._state.param.unwatch(self._watcher)
            self._watcher = None
