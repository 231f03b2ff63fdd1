"""Slow work on a thread, so that the page stays alive and the work can be stopped."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from popviz.errors import InputError
from popviz.runtime.progress import watched


class Stopped(BaseException):
    """Ends work that is no longer wanted. Like KeyboardInterrupt, it is no `Exception`."""


class Task:
    """Runs `work()` at once. When it is `done`, it has a `result` or a `problem`."""

    def __init__(self, label: str, work: Callable[[], Any]) -> None:
        self.label = label
        self.share: float | None = None
        self.result: Any = None
        self.problem = ""
        self._stopping = False
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        return not self._thread.is_alive()

    def stop(self) -> None:
        """End the work at its next report of progress."""
        self._stopping = True

    def _heard(self, label: str, share: float | None) -> None:
        if self._stopping:
            raise Stopped
        self.label, self.share = label, share

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with watched(self._heard):
                self.result = work()
        except Stopped:
            self.problem = "Stopped before it finished."
        except Exception as error:
            self.problem = explain(error)


def explain(error: Exception) -> str:
    """What to tell the user. Only an `InputError` is written for them; others go to the log."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("popviz").error("The upload page could not finish a step", exc_info=error)
    return (
        f"popviz could not finish this step ({type(error).__name__}); the details are in the log "
        "of the notebook or server."
    )
