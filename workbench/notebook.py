"""The workbench's pages, one to a notebook cell."""

import json
from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakSet

import networkx as nx
import panel as pn
from tornado.ioloop import IOLoop

from core.errors import InputError
from core.files import write_text
from core.formats.mixture_file import mixture_from_text, mixture_to_text
from core.grammar.derivation import Derivation
from core.grammar.rules import Grammar
from core.mixture.model import MixtureModel
from workbench.app.start import first_workspace
from workbench.app.status import StatusBar
from workbench.app.theme import css_variables, material_theme
from workbench.jobs.scheduler import Scheduler
from workbench.pages import page_classes
from workbench.pages.base import Page
from workbench.repairs import OfflineColumn
from workbench.state.dataset import Dataset
from workbench.state.items import MixtureFile
from workbench.state.readings import shown_derivation
from workbench.state.visitor import Visitor
from workbench.state.workspace import SUFFIX, workspace_of
from workbench.tasks.mixture_models import file_text, parts_of
from workbench.widgets.layout import column

_LEAST_WIDTH = 1180
_benches: WeakSet["Workbench"] = WeakSet()


class Workbench:
    """One person's work, shared by its pages. What is edited on a page can be read here, and the reverse.

    Parameters
    ----------
    grammar : Grammar, optional
    graphs : iterable of NetworkX graphs, optional
    mixture : MixtureModel, optional
        These three are also attributes. Assigning to one redraws the pages.
    dark : bool
        Use the dark theme.

    Examples
    --------
    >>> import core, workbench
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> bench = workbench.Workbench(grammar, core.sample(grammar, 5, seed=1))
    >>> bench.grammar.weights, len(bench.graphs)
    ((0.6, 0.2, 0.2), 5)
    """

    def __init__(
        self,
        grammar: Grammar | None = None,
        graphs: Iterable[nx.Graph] | None = None,
        *,
        mixture: MixtureModel | None = None,
        dark: bool = False,
    ) -> None:
        pn.extension(inline=True, exception_handler=_report)  # Inline, so that it works offline.
        self._store = first_workspace().open()[0]
        self._store.dark = dark
        self._visitor = Visitor(self._store, _scheduler(), IOLoop.current().add_callback)
        self._pages: dict[str, Page] = {}
        self._store.param.watch(self._point_to_page, "page")
        _benches.add(self)
        for name, value in {"grammar": grammar, "graphs": graphs, "mixture": mixture}.items():
            if value is not None:
                setattr(self, name, value)

    def page(self, name: str, *, height: int = 680) -> Any:
        """Make a page to show in a cell.

        Parameters
        ----------
        name : str
            As on its tab, such as "grammar" or "learn".
        height : int
            In pixels.

        Returns
        -------
        Panel layout
            It appears when it is the last value of a cell.

        Examples
        --------
        >>> import workbench
        >>> library = workbench.Workbench().page("library", height=400)
        """
        key = name.lower()
        if key not in page_classes():
            raise InputError(f"there is no page {name!r}; the pages are {', '.join(page_classes())}")
        if key not in self._pages:
            self._pages[key] = page_classes()[key](self._visitor)
        page = self._pages[key]
        page.show()
        body = column(
            column(page.view, styles={"padding": "8px 8px 0"}),
            StatusBar(self._visitor, page.summary, every_page=True),
            height=height,
            styles={"gap": "0", "min-width": f"{_LEAST_WIDTH}px"},
        )
        look = {"background": "var(--gw-surface)", "color": "var(--gw-ink)", "overflow-x": "auto"}
        return OfflineColumn(
            body,
            theme_config=material_theme(),
            dark_theme=self._store.dark,
            styles=css_variables(self._store.dark) | look,
            sizing_mode="stretch_width",
        )

    @property
    def grammar(self) -> Grammar | None:
        """The grammar as last drawn or typed, or None while it has no rules or its text has a mistake."""
        return self._store.grammar

    @grammar.setter
    def grammar(self, grammar: Grammar) -> None:
        self._store.set_grammar(grammar, "notebook")

    @property
    def graphs(self) -> list[nx.Graph]:
        return self._store.dataset.graphs() if self._store.dataset else []

    @graphs.setter
    def graphs(self, graphs: Iterable[nx.Graph]) -> None:
        self._store.set_data(Dataset.from_graphs("notebook", graphs) or None)

    @property
    def mixture(self) -> MixtureModel | None:
        return mixture_from_text(file_text(self._store.mixture.parts)) if self._store.mixture else None

    @mixture.setter
    def mixture(self, model: MixtureModel) -> None:
        self._store.set_mixture(MixtureFile("notebook", parts_of(json.loads(mixture_to_text(model)))))

    @property
    def derivation(self) -> Derivation | None:
        """What the Derive page shows."""
        return shown_derivation(self._store)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a workspace file, with every grammar, data set, mixture and run of this workbench.

        Parameters
        ----------
        path : path
            It ends in ``.graftwork``.

        Examples
        --------
        >>> import core, workbench
        >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
        >>> workbench.Workbench(grammar).save("work.graftwork")
        >>> library = workbench.read_library("work.graftwork")
        >>> any(library.value(item.id).grammar == grammar for item in library.of_kind("grammar"))
        True
        """
        if Path(path).suffix != SUFFIX:
            raise InputError(f"a workspace file ends in {SUFFIX}", source=str(path))
        write_text(path, workspace_of(self._store).to_text())

    def _point_to_page(self, event: Any) -> None:
        where = "its own cell" if event.new in self._pages else f'a new cell: run .page("{event.new}") there'
        self._visitor.notify(f"That went to the {page_classes()[event.new].title} page, in {where}.")


@cache
def _scheduler() -> Scheduler:
    return Scheduler()


def _report(error: Exception) -> None:
    """Panel has one handler for the whole kernel, so errors that are not ours go on their way."""
    if not isinstance(error, InputError):
        raise error
    for bench in _benches:
        bench._visitor.report(error)
