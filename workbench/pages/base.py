"""What every page has: a typed state, and a result that is marked when it is out of date."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic

from workbench.runs.run import Run
from workbench.state.pages import PageState, S
from workbench.state.results import Inputs, Result
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.widgets.stale_bar import StaleBar

DATA, MODEL, USE_GRAMMAR, USE_MIXTURE, MORE = GROUPS = (
    "1 Start",
    "2 Make a model",
    "3 Use a grammar",
    "Match and classify",
    "",
)


class Page(Generic[S]):
    """A page is made when it is first opened, and then kept. It fills the space that it is given.

    Its tab stands in its ``group``, by ``order``. A page that redoes its work by itself is ``live``.
    """

    State: ClassVar[type[PageState]]
    title: ClassVar[str]
    summary: ClassVar[str]
    group: ClassVar[str]
    order: ClassVar[int]
    shows_mixture: ClassVar[bool] = False
    live: ClassVar[bool] = True
    run: Run | None = None

    def __init__(self, visitor: Visitor) -> None:
        self.key = self.State.key
        self.visitor = visitor.on_page(self.key)
        self.store, self.jobs = visitor.store, self.visitor.jobs
        self.shown = True
        self.result = Result(self.inputs)
        self._overdue: dict[Callable[[], None], None] = {}
        self._bound: list[Callable[[], None]] = []
        self.stale_bar = StaleBar(self.visitor, self.remedies, patient=self.live)
        self.view = self.build()
        self.view.css_classes = [*self.view.css_classes, f"gw-page-{self.key}"]
        self.result = self.run.result if self.run else self.result
        self.stale_bar.follow(self.result)
        self.store.on_change(self._store_changed)
        visitor.request_listeners[self.key] = self._collect_request

    @classmethod
    def is_about_mixture(cls, store: Store) -> bool:
        """Whether the header names the mixture, and not the grammar."""
        return cls.shows_mixture

    def build(self) -> Any:
        """Make the widgets, and return the layout, with ``stale_bar`` in it if there is a result."""
        raise NotImplementedError

    def inputs(self) -> Inputs:
        """What the result would be made from now. Pass it to ``result.show`` when that result arrives."""
        return {}

    def remedies(self) -> dict[str, Callable[[], None]]:
        """The buttons beside the mark of a result that is out of date."""
        if (run := self.run) is None:
            return {}
        return {"Start again": run.start_over, "Bring back its inputs": run.bring_back}

    def receive(self, **request: Any) -> None:
        """Act on what another page passed to ``visitor.open``."""

    @property
    def state(self) -> S:
        return self.store.state(self.State)  # type: ignore[return-value]

    def change(self, **changes: Any) -> None:
        self.store.change(self.State, **changes)

    def bound(self, name: str, widget: Any, then: Callable[[], None] = lambda: None) -> Any:
        """Keep a widget and a field of the state in step. None stands for the widget's default."""
        default = widget.value

        def kept() -> Any:
            return default if (value := getattr(self.state, name)) is None else value

        return self.tied(widget, kept, lambda value: self.change(**{name: value}), then)

    def tied(
        self, widget: Any, read: Callable[[], Any], write: Callable[[Any], None], then: Callable[[], None]
    ) -> Any:
        """As ``bound``, for a value that is not a whole field."""

        def show() -> None:
            with self.visitor.guard():
                widget.value = read()

        def entered(event: Any) -> None:
            if event.new != read():
                write(event.new)
                then()

        show()
        self._bound.append(show)
        widget.param.watch(entered, "value")
        return widget

    def follow(self, callback: Callable[[], None], *fields: str) -> None:
        """Call ``callback`` when these store fields change. While the page is hidden, the call waits."""

        def changed(*_: Any) -> None:
            self._overdue[callback] = None
            if self.shown:
                self._catch_up()

        self.store.param.watch(changed, list(fields), precedence=2)

    def show(self) -> None:
        self.shown = True
        self._catch_up()
        self._collect_request()
        self.result.check()

    def hide(self) -> None:
        self.shown = False

    def _store_changed(self, section: str) -> None:
        if section == f"page.{self.key}":
            for show in self._bound:
                show()
        if self.shown and section not in ("used", "view"):
            self.result.check()

    def _catch_up(self) -> None:
        overdue, self._overdue = self._overdue, {}
        for callback in overdue:
            with self.visitor.guard():
                callback()

    def _collect_request(self) -> None:
        if self.shown and (request := self.visitor.take_request(self.key)):
            with self.visitor.guard():
                if self.run and "run" in request:
                    self.run.open(request.pop("run"))
                self.receive(**request)
