"""The base of the workbench's own browser components."""

import json
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from workbench.resources import import_map, module_name


class JsonText(param.Parameter):
    """A list or dictionary that travels as JSON text, which Bokeh need not search for models."""


def _held() -> AbstractContextManager[Any]:
    return pn.io.hold() if pn.state.curdoc and pn.state.curdoc.session_context else nullcontext()


class Component(JSComponent):
    """Quicker to make than Panel's, since it has no bundle to look for and watches few fields.

    ``_script`` is the path, in ``assets``, of the ES module that exports its ``render`` function.
    The browser speaks by messages. It may set only the fields named in ``set_by_browser``.
    """

    __abstract = True
    set_by_browser: ClassVar[tuple[str, ...]] = ()
    _script: ClassVar[str] = ""

    _bundle_path = None
    _bundle_css = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls._script:
            cls._esm = f'export {{ render }} from "{module_name(cls._script)}";'
            cls._importmap = {"imports": import_map(cls._script)}

    @classmethod
    def _render_esm(cls, *_: Any, **__: Any) -> str:
        return cls._esm

    def _process_event(self, event: Any) -> None:
        """A server answers a click with one message, however much has changed."""
        with _held():
            super()._process_event(event)

    def _process_events(self, events: dict[str, Any]) -> None:
        """Panel calls this without the document's lock, so a watcher could not change a plot directly."""
        with _held():
            super()._process_events(events)

    def _update_properties(self, *events: Any, **_: Any) -> dict[str, Any]:
        """Panel would look for the theme's stylesheets each time."""
        return self._process_param_change({event.name: event.new for event in events})

    def _process_param_change(self, changes: dict[str, Any]) -> dict[str, Any]:
        fields = self.param.objects(instance=False)
        as_text = {
            name: json.dumps(new) for name, new in changes.items() if type(fields.get(name)) is JsonText
        }
        return super()._process_param_change(changes | as_text)

    @property
    def _linked_properties(self) -> tuple[str, ...]:
        return self.set_by_browser
