"""Keep what was chosen by hand in a file beside the notebook, for when its cells run again.

What code set is left out, since the code will set it again. Names are always kept.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any
from weakref import ref
from zlib import crc32

from IPython import get_ipython

from popviz.runtime.atomic import atomic_path
from popviz.views.choices import Choices
from popviz.views.state import SETTINGS, State

_SUFFIX = ".popviz.json"
_made: dict[str, tuple[str, list[ref[State]]]] = {}
"""By cell, its last run and the states that the run made."""


class Keeper:
    """The choices of one explorer, under `key` in the file at `path`."""

    def __init__(self, state: State, path: Path, key: str, arguments: dict[str, Any]) -> None:
        self.state, self.path, self.key = state, path, key
        self.asked = crc32(json.dumps(arguments, default=str).encode())
        self.by_hand: set[str] = set()
        # A notebook that has been renamed or copied still has its cells' ids.
        files = [path, *sorted(path.parent.glob(f"*{_SUFFIX}"), key=os.path.getmtime)[::-1]]
        kept = next((found[key] for file in files if key in (found := _read(file))), None)
        if kept and kept["asked"] == self.asked:
            self.by_hand = set(kept["by_hand"])
        if kept and (kept["asked"] == self.asked or arguments["choices"] is None):
            state.choices = state.choices | self._by_hand(kept["choices"])
        state.keep = self.keep

    def keep(self, changed: Iterable[str]) -> None:
        """Write the choices, now that these settings, or the "level", were changed by hand."""
        self.by_hand.update(changed)
        if self.by_hand & {"method", "k"}:
            self.by_hand |= {"method", "k"}
        choices = self._by_hand(self.state.choices)
        entry = {"asked": self.asked, "by_hand": sorted(self.by_hand), "choices": choices}
        with atomic_path(self.path) as scratch:
            scratch.write_text(json.dumps(_read(self.path) | {self.key: entry}), encoding="utf-8")

    def _by_hand(self, choices: Choices) -> Choices:
        kept = {n: v for n, v in choices.items() if n in self.by_hand or n not in SETTINGS}
        if "level" not in self.by_hand:
            kept["within"] = [part | {"open": False} for part in kept["within"]]
        return kept


def keep_with_notebook(state: State, arguments: dict[str, Any]) -> None:
    """Take up and go on keeping the choices of the running cell. Outside one, do nothing.

    If the `arguments` of the call have been edited since, they win over all but the names.
    """
    shell = get_ipython()
    if not hasattr(shell, "kernel") or current_thread() is not main_thread():
        return
    request = shell.get_parent()
    cell = request.get("metadata", {}).get("cellId")
    if not cell:
        return
    run, states = _made.get(cell, ("", []))
    if run != request["msg_id"]:
        for old in filter(None, (one() for one in states)):
            old.keep, old.replaced = None, True
        states = []
    _made[cell] = request["msg_id"], [*states, ref(state)]
    if notebook := shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME"):
        Keeper(state, Path(notebook).with_suffix(_SUFFIX), f"{cell}/{len(states)}", arguments)


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_text(encoding="utf-8")))
    return {}
