"""Changes to Bokeh and Panel that a busy server needs, as found with benchmarks.classroom."""

import gc
from typing import Any

from bokeh.core.has_props import HasProps
from bokeh.settings import settings
from panel.io import document as panel_document
from panel_material_ui.base import MaterialComponent

STRANDS_UPDATES = hasattr(panel_document, "_WRITE_MSGS")
"""True of Panel 1.9, the last for Python 3.11. Later ones have another queue."""

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_panel_dispatch = panel_document._dispatch_msgs


def tune() -> None:
    """Call this once the pages are imported."""
    HasProps.properties_with_values = _properties_with_values  # type: ignore[method-assign, assignment]
    MaterialComponent._bundle_css = MaterialComponent._bundle_css  # Else each class looks for the same files.
    if STRANDS_UPDATES:
        panel_document._dispatch_msgs = _dispatch_every_message
    settings.perform_error_diagnostics = False  # Panel probes for attributes, and Bokeh would suggest others.
    settings.perform_document_validation = False
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.freeze()  # Bokeh collects garbage after each session, and need not search the libraries.


async def _dispatch_every_message(document: Any) -> None:
    """Panel strands an update that is queued while it waits for a write, until the next update comes."""
    if document in panel_document._WRITE_MSGS:
        panel_document._WRITE_BLOCK[document] = True
    await _panel_dispatch(document)


def _properties_with_values(model: Any, *, include_defaults: bool = True, **options: Any) -> dict[str, Any]:
    """The same values as Bokeh's method gives, without working out the defaults that it then leaves out."""
    chosen = {*model._property_values, *model._unstable_default_values, *(model.themed_values() or ())}
    return model.query_properties_with_values(
        lambda field: field.serialized and (include_defaults or field.name in chosen),
        include_defaults=include_defaults,
        **options,
    )
