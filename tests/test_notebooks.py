from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

TUTORIALS = Path(__file__).parent.parent / "docs" / "notebooks"
SHOW_EVERY_PAGE = """
from workbench.pages import page_classes
for key in page_classes():
    display(bench.page(key))
"""


@pytest.mark.parametrize(("name", "pictures"), [("grammars", 5), ("mixtures", 3)])
def test_a_tutorial_runs_and_its_values_draw_themselves(name, pictures, tmp_path):
    extra = SHOW_EVERY_PAGE * (name == "grammars")
    notebook = nbformat.read(TUTORIALS / f"{name}.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(extra))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    kinds = [kind for output in outputs for kind in output.get("data", ())]
    assert kinds.count("image/svg+xml") == pictures
    assert kinds.count("application/vnd.holoviews_exec.v0+json") >= (14 if extra else 2)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
