"""Serves a few components without the workbench around them."""

from contextlib import contextmanager

import panel as pn
from bokeh.server.util import bind_sockets


@contextmanager
def showing(context, app):
    """A tab that shows what ``app()`` returns, and the thread that serves it."""
    sockets, port = bind_sockets("127.0.0.1", 0)
    sockets[0].close()
    server = pn.serve(app, address="127.0.0.1", port=port, threaded=True, show=False, verbose=False)
    page = context.new_page()
    try:
        context.request.get(f"http://localhost:{port}", max_retries=5)  # The thread needs a moment to listen.
        page.goto(f"http://localhost:{port}")
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        yield page, server
    finally:
        page.close()
        server.stop()
