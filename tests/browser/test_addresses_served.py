from tests.browser.harness import Server, open_tab


def test_the_ipv6_loopback_needs_no_password(browser):
    with Server("--host", "::1") as server, browser.new_context() as context:
        assert server.url.startswith("http://[::1]:")
        open_tab(context, server.url)
        assert "Traceback" not in server.log
