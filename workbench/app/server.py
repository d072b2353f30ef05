"""Serves the workbench over HTTP."""

import socket
import webbrowser
from typing import Any

import click
import panel as pn
from panel.io.server import get_server

from core import limits
from core.errors import InputError
from workbench.app.session import Session, Site, report_to_visitor
from workbench.pages import page_classes

DEFAULT_PORT = 5006
_MESSAGE_BYTES = 2 * limits.UPLOAD_BYTES  # Uploads travel as base64.


def serve(site: Site, *, port: int | None, open_browser: bool) -> None:
    """Run until interrupted. Without a port, take the usual one or else any that is free."""
    pn.extension(exception_handler=report_to_visitor)
    page_classes()
    server = _listen(site, _free_port(port))
    address = f"http://localhost:{server.port}/"
    server.start()
    click.echo(f"Graftwork is at {address} (Ctrl-C stops it)")
    if open_browser:
        server.io_loop.run_in_executor(None, webbrowser.open, address)
    server.run_until_shutdown()


def _free_port(port: int | None) -> int:
    """Bokeh must be told the origins that may connect, so the port is settled before it starts."""
    try:
        with socket.create_server(("127.0.0.1", DEFAULT_PORT if port is None else port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        if port is None:
            return _free_port(0)
        raise InputError(f"cannot listen on port {port}: {error.strerror}. Try another --port") from None


def _listen(site: Site, port: int) -> Any:
    def workbench() -> Any:
        return Session(site).frame.view

    return get_server(
        {"/": workbench},
        port=port,
        address="127.0.0.1",
        websocket_origin=[f"localhost:{port}", f"127.0.0.1:{port}"],
        title="Graftwork",
        location=False,
        websocket_max_message_size=_MESSAGE_BYTES,
    )
