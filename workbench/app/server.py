"""Serves the workbench over HTTP."""

import logging
import secrets
import socket
import warnings
import webbrowser
from dataclasses import dataclass
from typing import Any

import click
import panel as pn
import psutil
from packaging.version import Version
from panel.io.server import get_server
from tornado.ioloop import IOLoop
from tornado.websocket import WebSocketClosedError

from core import limits
from core.errors import InputError
from workbench.app.session import Session, Site, report_to_visitor
from workbench.app.tuning import tune
from workbench.memory import trim_after_full_collections
from workbench.pages import page_classes
from workbench.resources import ASSETS

DEFAULT_PORT = 5006
_MESSAGE_BYTES = 2 * limits.UPLOAD_BYTES  # Uploads travel as base64.
_TOKEN_SECONDS = 7 * 24 * 3600  # A tab needs its token again each time it reconnects.
_LOGIN_FORGETS_PREFIX = Version(pn.__version__) < Version("1.11")  # It then returns to the root path alone.


@dataclass(frozen=True, kw_only=True)
class Door:
    """Where the server listens, and who may come in.

    ``origins`` are the other names by which browsers reach it. A visitor who has been away for
    ``grace_seconds`` has gone for good, and their jobs end.
    """

    host: str
    port: int | None
    origins: tuple[str, ...]
    prefix: str
    password: str | None
    grace_seconds: float


def serve(site: Site, door: Door, *, open_browser: bool) -> None:
    """Run until interrupted. Without a port, take the usual one or else any that is free."""
    pn.config.param.update(exception_handler=report_to_visitor, reconnect=True)
    logging.getLogger("asyncio").addFilter(_is_not_a_closed_tab)
    logging.getLogger("bokeh.server.views.ws").setLevel(logging.ERROR)
    # The browser sends a whole model, not its id, the first time that a later page's control is used.
    warnings.filterwarnings("ignore", "reference already known")
    server = _listen(site, door, _free_port(door.host, door.port))
    page_classes()
    tune()
    trim_after_full_collections()
    server.io_loop.run_in_executor(None, site.scheduler.pool.warm_up)
    server.start()
    name = {"127.0.0.1": "localhost", "0.0.0.0": socket.gethostname()}.get(door.host, door.host)
    address = f"http://{name}:{server.port}{server.prefix}/"
    click.echo(f"Graftwork is at {address} (Ctrl-C stops it)")
    if open_browser:
        server.io_loop.run_in_executor(None, webbrowser.open, address)
    server.run_until_shutdown()


def _is_not_a_closed_tab(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _free_port(host: str, port: int | None) -> int:
    """Bokeh must be told the origins that may connect, so the port is settled before it starts."""
    try:
        with socket.create_server((host, DEFAULT_PORT if port is None else port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        if port is None:
            return _free_port(host, 0)
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


def _listen(site: Site, door: Door, port: int) -> Any:
    loop = IOLoop.current()

    def workbench() -> Any:
        return Session(site, loop).frame.view

    own_names = {"localhost", "127.0.0.1"}
    if door.host not in own_names:
        own_names |= {door.host, socket.gethostname().lower(), *_own_addresses()}
    return get_server(
        {"/": workbench},
        loop=loop,
        port=port,
        address=door.host,
        websocket_origin=[*(f"{name}:{port}" for name in own_names), *door.origins],
        prefix=door.prefix,
        root_path=f"/{door.prefix.strip('/')}/" if door.prefix and _LOGIN_FORGETS_PREFIX else None,
        title="Graftwork",
        location=False,
        basic_auth=door.password,
        login_template=str(ASSETS / "shell" / "login.html"),
        cookie_secret=secrets.token_hex(32),
        websocket_max_message_size=_MESSAGE_BYTES,
        session_token_expiration=_TOKEN_SECONDS,
        unused_session_lifetime_milliseconds=int(door.grace_seconds * 1000),
        check_unused_sessions_milliseconds=int(door.grace_seconds * 250),
        include_headers=[],
    )


def _own_addresses() -> list[str]:
    interfaces = psutil.net_if_addrs().values()
    return [entry.address for entries in interfaces for entry in entries if entry.family == socket.AF_INET]
