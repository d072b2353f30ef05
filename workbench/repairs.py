"""Repairs to faults of Panel. No other module overrides its internals.

Each has a test that fails without it. The browser's part is ``shell/repairs.js``.
"""

from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.models import UIElement
from panel.custom import JSComponent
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


class OfflineComponent(JSComponent):
    """With each update, Panel would send the stylesheets again, and in a notebook by their CDN addresses."""

    __abstract = True

    def _update_properties(self, *events: Any, **_: Any) -> dict[str, Any]:
        return self._process_param_change({event.name: event.new for event in events})


class OfflineHTML(pn.pane.HTML):
    """The same repair, for each new text of a pane."""

    priority = 0  # Never chosen for a bare string.

    def _update(self, ref: str, model: Any) -> None:
        model.text = self._transform_object(self.object)["object"]
