"""The base of the workbench's own browser components."""

from contextlib import nullcontext
from typing import Any, ClassVar

import panel as pn

from workbench.repairs import OfflineComponent
from workbench.resources import import_map, module_name


class BrowserComponent(OfflineComponent):
    """Python sets its fields, and the browser answers by messages, which keep their order.

    ``_script`` is the path, in ``assets``, of the ES module that exports its ``render`` function.
    """

    __abstract = True
    _script: ClassVar[str] = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls._script:
            cls._esm = f'export {{ render }} from "{module_name(cls._script)}";'
            cls._importmap = {"imports": import_map(cls._script)}

    def handle(self, message: Any) -> None:
        """Answer what the browser passed to ``model.send_msg``."""
        raise NotImplementedError

    def _handle_msg(self, data: Any) -> None:
        """A server sends all that a message changes at once, so no half-changed page is drawn."""
        served = pn.state.curdoc and pn.state.curdoc.session_context
        with pn.io.hold() if served else nullcontext():
            self.handle(data)
