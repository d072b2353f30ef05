"""Repairs to faults of Panel. No other module overrides its internals.

Each has a test in ``test_repairs.py`` that fails without it. The browser's part is ``shell/repairs.js``.
"""

from typing import Any

import panel_material_ui as pmui
from bokeh.models import UIElement
from panel.io import document as panel_document
from panel.io.notebook import patch_inline_stylesheets

STRANDS_UPDATES = hasattr(panel_document, "_WRITE_MSGS")
"""True of Panel 1.9, the last for Python 3.11. Later ones have another queue."""

_panel_dispatch = panel_document._dispatch_msgs


def repair_server() -> None:
    if STRANDS_UPDATES:
        panel_document._dispatch_msgs = _dispatch_every_message


async def _dispatch_every_message(document: Any) -> None:
    """Panel strands an update that is queued while it waits for a write, until the next update comes."""
    if document in panel_document._WRITE_MSGS:
        panel_document._WRITE_BLOCK[document] = True
    await _panel_dispatch(document)


class OfflineColumn(pmui.Column):
    """In a notebook, Panel adds stylesheets from its CDN to whatever appears after the first drawing."""

    def _preprocess(self, root: Any, changed: Any = None, old_models: Any = None) -> None:
        super()._preprocess(root, changed, old_models)
        for model in root.select({"type": UIElement}):
            patch_inline_stylesheets(model)
