"""Progress bars for steps that take over a second, shown only where someone is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[str, float | None], object]
"""Told a step's label and the share of it that is done, where that is known."""

_DELAY, _REFRESH = 1.0, 0.2
"""Seconds before a bar appears, and between its redraws."""
_CELLS, _COLUMNS = 20, 79


class _ThisThread(threading.local):
    inner = False
    watcher: Watcher | None = None


_here = _ThisThread()
_cells_with_bars: set[str] = set()


@contextmanager
def _setting(name: str, value: object) -> Iterator[None]:
    before = getattr(_here, name)
    setattr(_here, name, value)
    try:
        yield
    finally:
        setattr(_here, name, before)


def one_thread() -> AbstractContextManager[None]:
    """Mark the work inside as one piece of a larger job: it starts no threads, shows no bars."""
    return _setting("inner", True)


def is_inner_work() -> bool:
    """Whether this thread is inside `one_thread`."""
    return _here.inner


def watched(watcher: Watcher) -> AbstractContextManager[None]:
    """Tell `watcher` of this thread's progress, in place of bars. It may raise, to stop it."""
    return _setting("watcher", watcher)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar that is removed when the step ends."""
    total = len(items) if isinstance(items, Sized) else total
    watcher = _here.watcher
    with _Bar() as bar:
        for done, item in enumerate(items):
            (watcher or bar.show)(label, done / total if total else None)
            yield item


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Show the time passing during a library call that reports no progress of its own."""
    if _here.watcher:
        _here.watcher(label, None)
    done = threading.Event()

    def tick() -> None:
        while not done.wait(_REFRESH):
            bar.show(label, None)

    with _Bar() as bar:
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()


class _Bar:
    """One line, on which nested steps take turns. It takes no lock, so a killed job leaves none."""

    def __init__(self) -> None:
        self.draw = None if _here.inner or _here.watcher else _screen()
        self.start, self.due, self.shown = time.monotonic(), _DELAY, False

    def show(self, label: str, share: float | None) -> None:
        if not self.draw or (spent := time.monotonic() - self.start) < self.due:
            return
        self.due, self.shown, state = spent + _REFRESH, True, _clock(spent)
        if share:
            filled = ("#" * int(_CELLS * share)).ljust(_CELLS, ".")
            state = f"{share:4.0%} {filled} {state}, {_clock(spent / share - spent)} left"
        self.draw(f"{label[: _COLUMNS - len(state) - 2]}: {state}")

    def __enter__(self) -> "_Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self.draw and self.shown:
            self.draw("")


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _screen() -> Callable[[str], None] | None:
    """What draws a line for the user; None in a redirected log or a notebook run as a batch."""
    shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
    if shell is None or not hasattr(shell, "kernel"):
        return _on_terminal if sys.stderr and sys.stderr.isatty() else None
    request = shell.get_parent()
    if not request.get("content", {}).get("allow_stdin"):
        return None
    cell = request["header"]["msg_id"]

    def in_cell(line: str) -> None:
        # Printed text would be saved with the notebook; a display can be emptied again.
        data, update = {"text/plain": line} if line else {}, cell in _cells_with_bars
        _cells_with_bars.add(cell)
        shell.display_pub.publish(data, transient={"display_id": f"popviz-{cell}"}, update=update)

    return in_cell


def _on_terminal(line: str) -> None:
    print(f"\r{line:{_COLUMNS}}\r", end="", file=sys.stderr, flush=True)
