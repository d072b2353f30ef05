import json
import os
import re
import socket
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.drawing import draw_edge_rule, start_empty

CELLS = [
    "from workbench import Workbench\nbench = Workbench()\nbench.page('grammar', height=560)",
    "import core\nprint('drawn:', core.grammar_to_text(bench.grammar))\nbench.grammar",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@pytest.fixture
def notebook_url(tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "draw.ipynb")
    for name, values in SETTINGS.items():
        path = tmp_path / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    folders = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), str(tmp_path))
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | folders, stderr=subprocess.PIPE, text=True
    ) as lab:
        address = next(
            filter(None, (re.search(r"(http://127\S+/lab)(\?token=\w+)", line) for line in lab.stderr))
        )
        yield f"{address[1]}/tree/draw.ipynb{address[2]}"
        lab.terminate()
        lab.communicate()


def run_cell(page, number):
    page.locator(".jp-Cell .cm-content").nth(number).click()
    page.keyboard.press("Control+Enter")


def test_a_rule_drawn_in_one_cell_is_read_in_the_next(context, notebook_url):
    page = context.new_page()
    page.set_viewport_size({"width": 1700, "height": 1000})
    page.goto(notebook_url)
    expect(page.get_by_text("| Idle")).to_be_visible()
    run_cell(page, 0)
    expect(page.locator(".gw-editor")).to_be_visible()
    expect(page.get_by_text("A derivation always ends")).to_be_visible()  # A job's result.
    draw_edge_rule(start_empty(page))
    run_cell(page, 1)
    output = page.locator(".jp-Cell").nth(1).locator(".jp-OutputArea")
    expect(output).to_contain_text("drawn: <S>(a, b) -> edge(a, b)")
    expect(output.locator("img")).to_be_visible()
