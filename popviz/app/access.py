"""Who may use the server: those with its token, from a page at one of its addresses."""

import ipaddress
import secrets
import socket
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

import psutil
from bokeh.server.auth_provider import NullAuth
from tornado.web import RequestHandler

from popviz.errors import InputError

_LOGIN = """<!doctype html><html lang="en"><title>popviz</title>
<meta name="viewport" content="width=device-width">
<form action="./" style="font:15px/1.5 system-ui;max-width:32em;margin:4em auto;padding:0 1em">
<h2>popviz needs its token</h2>
<p>Open the whole address that was printed when popviz started, or paste its token here.</p>
<label>Token <input name="token" required autofocus autocomplete="off"></label>
<button>Open</button></form></html>"""


class _AskForToken(RequestHandler):
    def get(self) -> None:
        self.set_status(403)
        self.finish(_LOGIN)


class TokenAuth(NullAuth):
    """Admits a request with the token in its address; the page hands it on to its websocket.

    There is no cookie, because a browser would show that to every other port of the machine.
    """

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        super().__init__()

    def _admit(self, handler: RequestHandler) -> str | None:
        request = handler.request
        named = {name.lower() for name in (*request.arguments, *request.headers)}
        if named & {"bokeh-session-id", "bokeh-token"}:  # These would join another's session.
            return None
        given = request.arguments.get("token", [b""])[-1]
        return "visitor" if not self._token or secrets.compare_digest(given, self._token) else None

    @property
    def get_user(self) -> Any:
        return self._admit

    @property
    def login_url(self) -> str:
        return "/login"

    @property
    def login_handler(self) -> Any:
        return _AskForToken


def as_browsers_send(origins: Iterable[str]) -> list[str]:
    """Addresses as they stand in an Origin header: in lower case, and without HTTPS's own port.

    >>> as_browsers_send(["Lab.example:443", "https://lab.example:8443/popviz/"])
    ['lab.example', 'lab.example:8443']
    """
    found = [urlsplit(one if "//" in one else f"//{one}").netloc.lower() for one in origins]
    for origin in found:
        host, _, port = origin.partition(":")
        if not host or not (port or "0").isdigit():
            raise InputError(f"Write an origin as HOST or HOST:PORT, not as {origin!r}.")
    return [origin.removesuffix(":443") for origin in found]


def is_loopback(address: str) -> bool:
    """Whether only this machine can reach the address."""
    return ipaddress.ip_address(socket.gethostbyname(address)).is_loopback


def host_names(address: str) -> list[str]:
    """The names under which a page may connect to a server at this address; the usual one first."""
    if is_loopback(address):
        return [address, "localhost", "127.0.0.1"]
    if address not in ("0.0.0.0", ""):
        return [address, socket.gethostname()]
    cards = psutil.net_if_addrs().values()
    own = [one.address for card in cards for one in card if one.family == socket.AF_INET]
    return [socket.gethostname(), "localhost", *own]
