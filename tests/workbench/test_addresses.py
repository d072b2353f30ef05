import socket

import pytest
from bokeh.server.util import check_allowlist

from core.errors import InputError
from workbench.app import addresses


@pytest.mark.parametrize(
    ("host", "port", "given", "browser", "allowed"),
    [
        ("::1", 5006, [], "[::1]:5006", True),
        ("::1", 80, [], "[::1]", True),
        ("::1", 5006, [], "[::1]:5007", False),
        ("::1", 5006, [], "[::2]:5006", False),
        ("127.0.0.1", 5006, [], "localhost:5006", True),
        ("127.0.0.1", 5006, [], "graphs.example:5006", False),
        ("127.0.0.1", 5006, ["https://Graphs.example/class"], "graphs.example", True),
        ("127.0.0.1", 5006, ["graphs.example:443"], "graphs.example", True),
        ("127.0.0.1", 5006, ["graphs.example"], "graphs.example:8080", False),
    ],
)
def test_origins_are_as_browsers_send_them(host, port, given, browser, allowed):
    assert check_allowlist(browser, addresses.allowed_origins(host, port, given)) == allowed


@pytest.mark.parametrize("origin", ["", "name:port", "::1"])
def test_a_bad_origin_is_named(origin):
    with pytest.raises(InputError, match="--origin"):
        addresses.allowed_origins("localhost", 5006, [origin])


@pytest.mark.parametrize(("host", "family"), [("127.0.0.1", socket.AF_INET), ("::1", socket.AF_INET6)])
def test_a_taken_port_is_refused_only_if_it_was_asked_for(monkeypatch, host, family):
    with socket.create_server((host, 0), family=family) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(addresses, "DEFAULT_PORT", port)
        assert addresses.free_port(host, None) != port
        with pytest.raises(InputError, match=f"port {port}: Address already in use"):
            addresses.free_port(host, port)
