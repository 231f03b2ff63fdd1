"""The server's visits, each kept for a while after its page has gone."""

from __future__ import annotations

import asyncio
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, cast

from popviz.analysis import Analysis
from popviz.app.task import Stopped, explain
from popviz.app.upload import Upload
from popviz.app.visit import Visit
from popviz.app.wording import plain
from popviz.runtime.progress import watched
from popviz.views.bridge import Bridge

AFTER_LEAVING = 30
"""Seconds for which a visit outlasts a page that said goodbye: enough for a slow reload."""
AFTER_A_CUT = 3600
"""And one that fell silent, as when a laptop sleeps over lunch."""
_ENDED = "Your earlier visit has ended, and its files were removed from the server."


class Guests:
    """Visits by a random key, which only the visitor's tab holds."""

    def __init__(self, start: Analysis | None) -> None:
        self._start = start
        self._visits: dict[str, Visit] = {}
        self._open_pages: Counter[str] = Counter()
        self._endings: dict[str, asyncio.TimerHandle] = {}

    def enter(self, key: object) -> tuple[str, Visit]:
        """The visit with this key, or else a new one with its key."""
        if not isinstance(key, str) or key not in self._visits:
            key = secrets.token_urlsafe(24)
            self._visits[key] = Visit(trusted=False, start=self._start)
        if ending := self._endings.pop(key, None):
            ending.cancel()
        self._open_pages[key] += 1
        return key, self._visits[key]

    def leave(self, key: str, seconds: float) -> None:
        """Note that a page has gone. If it was its visit's last, end that after a while."""
        self._open_pages[key] -= 1
        if not self._open_pages[key]:
            self._endings[key] = asyncio.get_running_loop().call_later(seconds, self._end, key)

    def close(self) -> None:
        """End every visit."""
        for key in list(self._visits):
            self._end(key)

    def _end(self, key: str) -> None:
        del self._open_pages[key]
        self._endings.pop(key, None)
        self._visits.pop(key).stop()


class PatientBridge(Bridge):
    """Answers its browser in order on a thread of its own, so that no other visitor waits."""

    def __init__(self, view: Any) -> None:
        self._turns = ThreadPoolExecutor(1)
        self._wanted = True
        super().__init__(view)

    def _handle_msg(self, data: Any) -> None:
        self._turns.submit(self._take_turn, data)

    def _take_turn(self, data: Any) -> None:
        try:
            with suppress(Stopped), watched(self._check_wanted):
                super()._handle_msg(data)
        except Exception as error:
            self._send_msg({"problem": plain(explain(error))})

    def _check_wanted(self, *_: object) -> None:
        if not self._wanted:
            raise Stopped

    def stop(self) -> None:
        """End the work in hand at its next report of progress, and start no more."""
        self._wanted = False
        self._turns.shutdown(wait=False, cancel_futures=True)


class GuestPage(Upload):
    """One loading of the page, by someone who does not own the machine."""

    _served = True
    _bridge = PatientBridge

    def __init__(self, guests: Guests) -> None:
        super().__init__()
        self._guests, self._key, self._left = guests, "", False

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["action"] == "leave":
            self._left = True
            return {}
        if self._key:
            return super()._answer(request)
        asked = request.get("visit")
        self._key, self._visit = self._guests.enter(asked)
        note = "" if asked in (None, self._key) else _ENDED
        return super()._answer(request) | {"visit": self._key, "note": note}

    def stop_views(self) -> None:
        """End the work that this page's views have asked for."""
        for _, bridge in self._bridges.values():
            cast(PatientBridge, bridge).stop()

    def disconnect(self) -> None:
        """Let go of the visit, which goes on for a while."""
        self.stop_views()
        self._visit, self._bridges, self._attempted = Visit(trusted=False), {}, None
        if self._key:
            self._guests.leave(self._key, AFTER_LEAVING if self._left else AFTER_A_CUT)
