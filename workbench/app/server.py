"""Serves the workbench over HTTP."""

import gc
import logging
import secrets
import warnings
import webbrowser
from dataclasses import dataclass
from typing import Any

import click
import panel as pn
from bokeh.settings import settings
from packaging.version import Version
from panel.io.resources import LOCAL_DIST
from panel.io.server import get_server
from tornado.ioloop import IOLoop
from tornado.web import OutputTransform
from tornado.websocket import WebSocketClosedError

from core import limits
from workbench.app import addresses
from workbench.app.session import Session, Shared, report_to_visitor
from workbench.pages import page_classes
from workbench.repairs import repair_server
from workbench.resources import ASSETS

_MESSAGE_BYTES = 2 * limits.UPLOAD_BYTES  # Uploads travel as base64.
_TOKEN_SECONDS = 7 * 24 * 3600  # A tab needs its token again each time it reconnects.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_LOGIN_FORGETS_PREFIX = Version(pn.__version__) < Version("1.11")  # It then returns to the root path alone.


@dataclass(frozen=True, kw_only=True)
class Access:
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


class _NoStore(OutputTransform):
    """After Sign out, the browser's Back button must not bring a page out of its cache."""

    def transform_first_chunk(self, status_code: int, headers: Any, chunk: bytes, finishing: bool) -> Any:
        if headers.get("Content-Type", "").startswith("text/html"):
            headers["Cache-Control"] = "no-store"
        return status_code, headers, chunk


def serve(shared: Shared, access: Access, *, open_browser: bool) -> None:
    """Run until interrupted. Without a port, take the usual one or else any that is free."""
    pn.config.param.update(exception_handler=report_to_visitor, reconnect=True)
    logging.getLogger("asyncio").addFilter(_is_not_a_closed_tab)
    logging.getLogger("bokeh.server.views.ws").setLevel(logging.ERROR)
    # The browser sends a whole model, not its id, the first time that a later page's control is used.
    warnings.filterwarnings("ignore", "reference already known")
    server = _listen(shared, access, addresses.free_port(access.host, access.port))
    page_classes()
    repair_server()
    _lighten()
    server.io_loop.run_in_executor(None, shared.scheduler.pool.warm_up)
    server.start()
    address = f"http://{addresses.public_name(access.host)}:{server.port}{server.prefix}/"
    click.echo(f"Graftwork is at {address} (Ctrl-C stops it)")
    if open_browser:
        server.io_loop.run_in_executor(None, webbrowser.open, address)
    server.run_until_shutdown()


def _lighten() -> None:
    """Settings for a busy server. Call this once the pages are imported."""
    settings.perform_error_diagnostics = False  # Panel probes for attributes, and Bokeh would suggest others.
    settings.perform_document_validation = False
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.freeze()  # Bokeh collects garbage after each session, and need not search the libraries.


def _is_not_a_closed_tab(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _listen(shared: Shared, access: Access, port: int) -> Any:
    loop = IOLoop.current()

    def workbench() -> Any:
        # Panel sets this with the HTML, which a reconnecting tab does not ask for. Without it, it uses a CDN.
        pn.state.curdoc.template_variables["dist_url"] = LOCAL_DIST
        return Session(shared, loop).frame.view

    # The server's own option for origins refuses IPv6 addresses.
    origins = addresses.allowed_origins(access.host, port, [*access.origins, *settings.allowed_ws_origin()])
    settings.allowed_ws_origin.set_value(origins)
    return get_server(
        {"/": workbench},
        loop=loop,
        port=port,
        address=addresses.listening_address(access.host),
        prefix=access.prefix,
        root_path=f"/{access.prefix.strip('/')}/" if access.prefix and _LOGIN_FORGETS_PREFIX else None,
        title="Graftwork",
        location=False,
        basic_auth=access.password,
        login_template=str(ASSETS / "shell" / "login.html"),
        logout_template=str(ASSETS / "shell" / "logout.html"),
        transforms=[_NoStore],
        cookie_secret=secrets.token_hex(32),
        websocket_max_message_size=_MESSAGE_BYTES,
        session_token_expiration=_TOKEN_SECONDS,
        unused_session_lifetime_milliseconds=int(access.grace_seconds * 1000),
        check_unused_sessions_milliseconds=int(access.grace_seconds * 250),
        include_headers=[],
    )
