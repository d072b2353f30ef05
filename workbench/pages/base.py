"""What every page has."""

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn

from workbench.state.visitor import Visitor


class Page(pn.viewable.Viewer):
    """A page is made when it is first opened, and then kept. It fills the space that it is given.

    ``order`` places its tab; tabs whose orders share a tens digit form a group.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    order: ClassVar[int]
    shows_mixture: ClassVar[bool] = False

    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self.visitor, self.store, self.jobs = visitor, visitor.store, visitor.jobs
        self.shown = True
        self._overdue: dict[Callable[[], None], None] = {}
        self.view = self.build()
        self.view.css_classes = [*self.view.css_classes, f"gw-page-{self.key}"]
        visitor.request_listeners[self.key] = self._collect_request

    def build(self) -> Any:
        """Make the widgets, and return the layout."""
        raise NotImplementedError

    def receive(self, **request: Any) -> None:
        """Act on what another page passed to ``visitor.open``."""

    def __panel__(self) -> Any:
        return self.view

    def follow(self, callback: Callable[[], None], *fields: str) -> None:
        """Call ``callback`` when these store fields change. While the page is hidden, the call waits."""

        def changed(*_: Any) -> None:
            self._overdue[callback] = None
            if self.shown:
                self._catch_up()

        self.store.param.watch(changed, list(fields), precedence=2)

    def recall(self, name: str, default: Any = None) -> Any:
        return self.store.kept.get(f"{self.key}.{name}", default)

    def keep(self, name: str, value: Any) -> None:
        """Save a JSON value or a ``Dataset`` with the visitor's work, for ``recall``."""
        self.store.keep(f"{self.key}.{name}", value)

    def remembered(self, name: str, widget: Any) -> Any:
        """Restore a widget's value, which must be JSON, and keep it from now on."""
        with self.visitor.guard():
            widget.value = self.recall(name, widget.value)
        widget.param.watch(lambda event: self.keep(name, event.new), "value")
        return widget

    def show(self) -> None:
        self.shown = True
        self._catch_up()
        self._collect_request()

    def hide(self) -> None:
        self.shown = False

    def _catch_up(self) -> None:
        overdue, self._overdue = self._overdue, {}
        for callback in overdue:
            with self.visitor.guard():
                callback()

    def _collect_request(self) -> None:
        if self.shown and (request := self.visitor.take_request(self.key)):
            with self.visitor.guard():
                self.receive(**request)
