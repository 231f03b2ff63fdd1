"""Serve the upload page and the explorer to people who do not use notebooks."""

from __future__ import annotations

import asyncio
import ipaddress
import os
import signal
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, cast

import panel as pn
import psutil
from bokeh.server.auth_provider import NullAuth
from panel.io.server import get_server

from popviz.analysis import Analysis, analyze
from popviz.app.task import Stopped, explain
from popviz.app.upload import Upload
from popviz.collection import Collection
from popviz.errors import InputError
from popviz.readers.reader import read
from popviz.runtime.progress import watched
from popviz.views.bridge import Bridge

_GRACE = 10_000
"""Milliseconds for which a session with no browser attached is kept."""


def serve(
    markers: str | os.PathLike[str] | Collection | Analysis | None = None,
    passport: str | os.PathLike[str] | None = None,
    *,
    address: str = "127.0.0.1",
    port: int = 5006,
    show: bool = True,
    origins: Iterable[str] = (),
) -> None:
    """Serve the explorer, with upload, until interrupted. Each browser tab has its own data.

    Parameters
    ----------
    markers, passport
        What every visitor starts with, read and analysed once; by default nothing.
    address
        Where to listen. The default reaches this machine only. There is no password.
    port
        0 picks a free one.
    show
        Whether to open the page in a browser.
    origins
        More "host:port" names by which visitors reach the page, as behind a proxy.
    """
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        raise InputError("In a notebook, use popviz.app.Upload(); run popviz serve in a terminal.")
    port = _free_port(address, port)
    start = _starting_analysis(markers, passport)
    hosts = _hosts(address)
    visits: set[_Visit] = set()

    def welcome() -> Any:
        visit = _Visit(start)
        visits.add(visit)

        def farewell(_: object) -> None:
            visits.discard(visit)
            visit.close()

        pn.state.on_session_destroyed(farewell)
        return visit

    server = get_server(
        welcome,
        port=port,
        address=address,
        websocket_origin=[*(f"{host}:{port}" for host in hosts), *origins],
        title="popviz",
        location=False,
        auth_provider=_OwnSessionOnly(),
        unused_session_lifetime_milliseconds=_GRACE,
        check_unused_sessions_milliseconds=_GRACE // 5,
    )
    print(f"popviz is at http://{hosts[0]}:{port}/ (Ctrl+C stops it)", flush=True)
    if not _is_loopback(address):
        print("Anyone who can reach this machine can open it: there is no password.", flush=True)
    try:
        _run(server, show)
    finally:
        for visit in visits:
            visit.close()


def _run(server: Any, show: bool) -> None:
    """Serve until a signal says to stop, and return, so that the uploads can be removed."""
    loop = server.io_loop.asyncio_loop
    with suppress(ValueError):  # Only the main thread hears signals.
        for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
            signal.signal(signal.Signals[name], lambda *_: loop.call_soon_threadsafe(loop.stop))
    server.start()
    if show:
        loop.call_soon(server.show, "/")
    server.io_loop.start()
    server.stop()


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
            self._send_msg({"problem": explain(error)})

    def _check_wanted(self, *_: object) -> None:
        if not self._wanted:
            raise Stopped

    def stop(self) -> None:
        """End the work in hand at its next report of progress, and start no more."""
        self._wanted = False
        self._turns.shutdown(wait=False, cancel_futures=True)


class _Visit(Upload):
    """The page for someone who does not own the machine."""

    _trusted = False
    _bridge = PatientBridge

    def close(self) -> None:
        for _, bridge in self._views.values():
            cast(PatientBridge, bridge).stop()
        super().close()


class _OwnSessionOnly(NullAuth):
    """Bokeh lets an address name a session to join. Such a request starts afresh instead."""

    @property
    def get_user(self) -> Any:
        return lambda handler: None if _names_a_session(handler.request) else "visitor"

    @property
    def login_url(self) -> str:
        return "./?"


def _names_a_session(request: Any) -> bool:
    given = {name.lower() for name in (*request.arguments, *request.headers)}
    return bool(given & {"bokeh-session-id", "bokeh-token"})


def _starting_analysis(markers: Any, passport: Any) -> Analysis | None:
    if isinstance(markers, str | os.PathLike):
        markers = read(markers, passport)
    elif passport is not None:
        raise InputError("A passport file needs the path of a marker file too.")
    return markers if markers is None or isinstance(markers, Analysis) else analyze(markers)


def _free_port(address: str, port: int) -> int:
    try:
        with socket.create_server((address, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {address}, port {port} ({error}). Choose another port, or an IPv4 "
            "address of this machine."
        ) from error


def _is_loopback(address: str) -> bool:
    return ipaddress.ip_address(socket.gethostbyname(address)).is_loopback


def _hosts(address: str) -> list[str]:
    """The names under which a page may connect to a server at this address; the usual one first."""
    if _is_loopback(address):
        return [address, "localhost", "127.0.0.1"]
    if address not in ("0.0.0.0", ""):
        return [address, socket.gethostname()]
    cards = psutil.net_if_addrs().values()
    own = [one.address for card in cards for one in card if one.family == socket.AF_INET]
    return [socket.gethostname(), "localhost", *own]
