"""Where the server listens, and the names by which browsers may reach it."""

import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

import psutil
from tornado.netutil import bind_sockets

from core.errors import InputError

DEFAULT_PORT = 5006
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::", "")


def listening_address(host: str) -> str:
    """Tornado takes "::" for IPv6 alone, where other servers listen on both families."""
    return "" if host == "::" else host


def free_port(host: str, port: int | None) -> int:
    """Bokeh must be told the origins that may connect, so the port is settled before it starts."""
    try:
        probes = bind_sockets(DEFAULT_PORT if port is None else port, listening_address(host))
    except UnicodeError:
        raise InputError(f"{host!r} is not a name or an address", source="--host") from None
    except OSError as error:
        if port is None:
            return free_port(host, 0)
        place = f"{host}, port {port}" if port else host
        raise InputError(f"cannot listen on {place}: {error.strerror}") from None
    port = probes[0].getsockname()[1]
    for probe in probes:
        probe.close()
    return port


def public_name(host: str) -> str:
    """The name to print in the server's address."""
    if host in _EVERY_ADDRESS:
        return socket.gethostname()
    return "localhost" if host == "127.0.0.1" else _in_url(host)


def allowed_origins(host: str, port: int, others: Iterable[str]) -> list[str]:
    """Each ``name:port`` from whose pages a browser may connect, as Bokeh compares them."""
    names = {"localhost", "127.0.0.1", host}
    if host not in LOOPBACK:
        entries = (entry for interface in psutil.net_if_addrs().values() for entry in interface)
        names |= {entry.address for entry in entries if entry.family in (socket.AF_INET, socket.AF_INET6)}
        names.add(socket.gethostname())
    own = (f"{_in_url(name)}:{port}" for name in names if name)
    return sorted({_origin(text) for text in (*own, *others)})


def _in_url(name: str) -> str:
    return f"[{name}]" if ":" in name else name


def _origin(text: str) -> str:
    """Browsers leave out the ports 80 and 443. Bokeh then adds 80, unless the name holds a colon."""
    try:
        address = urlsplit(text if "//" in text else f"//{text}")
        name, port = address.hostname, address.port
    except ValueError:
        name = None
    if not name:
        raise InputError(f"{text!r} is not a name such as graphs.example.edu:8443", source="--origin")
    if port in (None, 80, 443):
        return _in_url(name) if ":" in name or name == "*" else f"{name}:80"
    return f"{_in_url(name)}:{port}"
