"""One user's stay at the upload page. It outlives any display of it, as over a reload."""

from __future__ import annotations

import base64
from collections.abc import Callable
from functools import partial
from typing import Any

from popviz.analysis import Analysis
from popviz.app import downloads, overrides
from popviz.app.choices import Choices
from popviz.app.flow import Flow
from popviz.app.task import Task, explain
from popviz.app.wording import plain
from popviz.errors import check_choice

STEPS = ("files", "quality", "groups")
_INPUTS = ("begin", "piece", "finish", "path", "remove", "override", "demo", "revert")
"""The requests that change what is read."""


class Visit:
    """Carries out the page's requests, one at a time, and keeps the step and what went wrong."""

    def __init__(self, *, trusted: bool, start: Analysis | None = None) -> None:
        self.flow = Flow(trusted=trusted, start=start)
        self.step = "files" if start is None else "groups"
        self.task: Task | None = None
        self._problems = {"reading": "", "other": ""}
        """Why the files could not be read stands until they change, the rest until any request."""
        self._concern = "other"

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Start what is asked for. Returns the result of any work that has just ended."""
        action = request["action"]
        if action == "stop":
            self.stop()
        elif self.task:
            if self.task.done:
                task, self.task = self.task, None
                self._problems[self._concern] = task.problem or self._problems[self._concern]
                return task.result or {}
        elif action not in ("hello", "status"):
            reading = action in _INPUTS and request.get("slot") != "new"
            self._concern = "reading" if reading else "other"
            self._problems |= {"other": "", self._concern: ""}
            try:
                self._act(action, request)
            except Exception as error:
                self.flow.abandon()
                self._problems[self._concern] = explain(error)
        return {}

    def start(self, label: str, *jobs: Callable[[], Any], concern: str = "other") -> None:
        """Do jobs in order on a thread; the first that fails ends them."""
        self._concern = concern
        self.task = Task(label, lambda: [job() for job in jobs][-1])

    def stop(self) -> None:
        """End any upload and any work."""
        self.flow.abandon()
        if self.task:
            self.task.stop()

    def describe(self) -> dict[str, Any]:
        """All that the page shows."""
        reading = self._problems["reading"]
        status = self.flow.describe()
        return status | {
            "step": self.step,
            "problem": plain("\n".join(filter(None, self._problems.values()))),
            "unread": bool(reading) or not (status["current"] or self.task),
            "remedies": [
                one | {"label": plain(one["label"])}
                for one in overrides.remedies(reading, self.flow.choices.answers)
            ],
            "busy": self.task and {"label": self.task.label, "share": self.task.share},
        }

    def _act(self, action: str, request: dict[str, Any]) -> None:
        flow = self.flow
        match action:
            case "begin":
                flow.begin(dict(request["sizes"]))
            case "piece":
                flow.add(request["name"], request["offset"], base64.b64decode(request["piece"]))
            case "choose":
                flow.choose(filters=dict(request["filters"]))
            case "revert":
                flow.revert()
            case "demo":
                demo = partial(flow.use_demo, request["name"])
                self.start("Loading", demo, flow.read, concern="reading")
            case "open":
                check_choice("step", request["step"], STEPS)
                self.step = request["step"]
                if self.step == "quality":
                    self.start("Filtering", flow.filter)
            case "analyse":
                self.start("Finding the groups", flow.analyse, partial(self._go, "groups"))
            case "download":
                self.start("Writing", partial(downloads.result, flow.explorer, request["name"]))
            case "finish" if request["slot"] == "new":
                new = Choices(flow.arrived())
                self.start("Placing", lambda: downloads.placed(flow.explorer, new.read()))
            case _:
                self._change_inputs(action, request)
                if flow.choices.markers is not None:
                    self.start("Reading", flow.read, self._refilter, concern="reading")

    def _refilter(self) -> None:
        self._concern = "other"
        self.flow.filter()

    def _go(self, step: str) -> None:
        self.step = step

    def _change_inputs(self, action: str, request: dict[str, Any]) -> None:
        flow = self.flow
        check_choice("action", action, _INPUTS)
        match action:
            case "finish":
                flow.finish(request["slot"])
            case "path":
                flow.use_path(request["slot"], request["path"])
            case "remove":
                flow.choices = flow.choices.with_files("passport", None)
            case "override":
                flow.choose(answers=dict(request["answers"]))
