"""Serve the upload page and the explorer to people who do not use notebooks."""

from __future__ import annotations

import asyncio
import os
import secrets
import signal
import socket
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import urlencode

import panel as pn
from panel.io.server import get_server

from popviz.analysis import Analysis, analyze
from popviz.app.access import TokenAuth, as_browsers_send, host_names, is_loopback
from popviz.app.guests import GuestPage, Guests
from popviz.app.inbox import Folder
from popviz.collection import Collection
from popviz.errors import InputError
from popviz.readers.reader import read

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
    token: str | None = None,
) -> None:
    """Serve the explorer, with upload, until interrupted. Each browser tab has its own data.

    Parameters
    ----------
    markers, passport
        What every visitor starts with, read and analysed once; by default nothing.
    address
        Where to listen. The default reaches this machine only.
    port
        0 picks a free one.
    show
        Whether to open the page in a browser.
    origins
        More "host:port" names by which visitors reach the page, as behind a proxy.
    token
        What a visitor must have in the address. By default `POPVIZ_TOKEN`, or else a random one;
        "" lets in anyone who can reach the port.
    """
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        raise InputError("In a notebook, use popviz.app.Upload(); run popviz serve in a terminal.")
    port = _free_port(address, port)
    hosts = host_names(address)
    allowed = as_browsers_send([*(f"{host}:{port}" for host in hosts), *origins])
    if token is None:
        token = os.environ.get("POPVIZ_TOKEN") or secrets.token_hex(24)
    guests = Guests(_starting_analysis(markers, passport))
    pages: set[GuestPage] = set()

    def welcome() -> Any:
        page = GuestPage(guests)
        pages.add(page)

        def farewell(_: object) -> None:
            pages.discard(page)
            page.disconnect()

        pn.state.on_session_destroyed(farewell)
        return page

    server = get_server(
        welcome,
        port=port,
        address=address,
        websocket_origin=allowed,
        title="popviz",
        location=False,
        auth_provider=TokenAuth(token),
        unused_session_lifetime_milliseconds=_GRACE,
        check_unused_sessions_milliseconds=_GRACE // 5,
    )
    url = f"http://{hosts[0]}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")
    print(f"popviz is at {url} (Ctrl+C stops it)", flush=True)
    if not token:
        print("There is no token: anyone who can reach the port can open it.", flush=True)
    elif not is_loopback(address):
        print("Traffic is not encrypted: others on the network could read it.", flush=True)
    folder = Folder()
    if show:
        # Other users can read a browser's command line, so the token goes by a private file.
        door = folder.path / "open.html"
        door.write_text(f'<meta http-equiv="refresh" content="0;url={escape(url)}">', "utf-8")
        server.io_loop.add_callback(webbrowser.open, door.as_uri())
    try:
        _run(server)
    finally:
        for page in pages:
            page.stop_views()
        guests.close()


def _run(server: Any) -> None:
    """Serve until a signal says to stop, and return, so that the uploads can be removed."""
    loop = server.io_loop.asyncio_loop
    with suppress(ValueError):  # Only the main thread hears signals.
        for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
            signal.signal(signal.Signals[name], lambda *_: loop.call_soon_threadsafe(loop.stop))
    server.start()
    server.io_loop.start()
    server.stop()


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
