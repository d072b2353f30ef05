"""Which node of a graph is which node of a component, and how sure the model is."""

import hashlib
from functools import partial
from typing import Any

from core.errors import InputError
from core.mixture.attributes import label_key
from workbench.canvas import Picture
from workbench.jobs.latest import LatestJob
from workbench.mixtures.base import TRAINING, VALIDATION, MixtureBasePage
from workbench.mixtures.finder import graph_finder
from workbench.mixtures.models import ModelPicker, open_example
from workbench.pages.base import USE_MIXTURE
from workbench.pages.correspondences import report
from workbench.pages.correspondences.bias import BiasPanel
from workbench.pages.correspondences.player import MatchPlayer
from workbench.runs.mixture import steps_of_model
from workbench.state.pages import Cell, CorrespondencesState
from workbench.state.results import Inputs
from workbench.tasks.correspondences import Inspection, Query, inspect
from workbench.tasks.mixture_learning import parts_at
from workbench.widgets.controls import button, choice, download, integer, select
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.heatmap import Heatmap
from workbench.widgets.layout import Label, card, column, drawer, row, toolbar
from workbench.widgets.menu import Menu
from workbench.widgets.plot import LivePlot
from workbench.widgets.table import Table

_LINKS = "correspondences"
_CURRENT = -1


class CorrespondencesPage(MixtureBasePage[CorrespondencesState]):
    """A request has ``graph``, and may have ``class_name`` and these fields of the state: ``graphs``,
    ``component``, ``step`` and ``method``. The request ``bias=True`` opens the best-match demonstration.
    """

    State, title, group, order = CorrespondencesState, "Correspondences", USE_MIXTURE, 1
    summary = "Hover over a node or a cell. Click a cell to pin that match, or Shift-click to forbid it."

    def arrange(self) -> tuple[Any, Any]:
        self.found: Inspection | None = None
        self._shown_about = ""
        self._job = LatestJob(self.jobs, "correspondences", "Matching", self._fail)
        wide = {"sizing_mode": "stretch_width"}
        self._effort = {
            "samples": integer("Correspondences in a run", 32, start=1, end=4096, **wide),
            "runs": integer("Independent runs", 16, start=2, end=200, **wide),
            "seed": integer("Seed", 0, start=0, **wide),
        }
        for name, widget in self._effort.items():
            self.bound(name, widget, lambda: self._choose(position=0))
        self._method = Menu(
            choice(list(report.METHODS)), lambda method: self._choose(method=method, position=0)
        )
        self._inspector = column(
            row(self._model_card(), self._matrix_card(), self._graph_card()), self._details()
        )
        self._body = column(self._inspector)
        self._bias: BiasPanel | None = None
        self._bias_button = button(
            "Best-match bias", lambda: self._show_bias(self._inspector.visible), variant="text"
        )
        self._show_bias(self.state.shows_bias)
        controls = toolbar(
            DataPicker(self.visitor),
            ModelPicker(self.visitor),
            Label(),
            self._method.widget,
            self._bias_button,
            drawer("Advanced", *self._effort.values()),
        )
        return controls, self._body

    def _model_card(self) -> Any:
        wide = {"sizing_mode": "stretch_width", "min_width": 80}
        self._class = Menu(
            select("Class", [], **wide), lambda key: self._choose(class_key=key, component=None)
        )
        self._component = Menu(select("Component", [], **wide), lambda chosen: self._choose(component=chosen))
        self._step = Menu(
            select("Step of the run", [], **wide),
            lambda at: self._choose(step=None if at == _CURRENT else at),
        )
        self.model_picture = Picture(link_group=_LINKS, sizing_mode="stretch_both", margin=0, max_scale=1.5)
        menus = toolbar(
            self._class.widget, self._component.widget, self._step.widget, styles={"padding-top": "4px"}
        )
        return card("Model component", menus, self.model_picture)

    def _matrix_card(self) -> Any:
        self.headline, self.remark = Label("", "figure"), Label("", "muted")
        self._mode = choice(["pin", "forbid"])
        self._clear = button(
            "Clear", lambda: self._choose(pinned=(), forbidden=(), position=0), variant="text"
        )
        self.heatmap = Heatmap(
            "Correspondence matrix M",
            link_group=_LINKS,
            empty_text="Matching…",
            on_pick=lambda i, h: self._mark(i, h, forbid=self._mode.value == "forbid"),
            on_other_pick=partial(self._mark, forbid=True),
        )
        actions = self._mode, self._clear, self.heatmap.csv_button("correspondences.csv")
        return card(self.headline, self.remark, self.heatmap, actions=actions, grow=1.45)

    def _graph_card(self) -> Any:
        self._graph_title = Label("Graph", "heading")
        self._finder = graph_finder(
            self.visitor,
            lambda: self.graphs(self.state.graphs),
            self._open_graph,
            sizing_mode="stretch_width",
            min_width=80,
        )
        self._set = Menu(select("From", [], width=110), lambda which: self._open_graph(0, graphs=which))
        turns = [
            button(text, partial(self._turn, by), variant="text")
            for text, by in (("Previous", -1), ("Next", 1))
        ]
        self.graph_picture = Picture(link_group=_LINKS, sizing_mode="stretch_both", margin=0, max_scale=1.5)
        return card(
            self._graph_title,
            toolbar(self._finder, self._set.widget, *turns, styles={"padding-top": "4px"}),
            self.graph_picture,
        )

    def _details(self) -> Any:
        seed = self._effort["seed"]
        self.player = MatchPlayer(
            self.visitor,
            lambda at: self._choose(position=at),
            lambda: setattr(seed, "value", (seed.value or 0) + 1),
        )
        self.narration = Label(styles={"padding-top": "8px"})
        self.plot = LivePlot("correspondences sampled", "log P")
        self.terms = Table("Terms of log P", sort=2, on_pick=self._light_term)
        save = download("CSV", lambda: ("terms.csv", self.terms.csv()), description="Save this table")
        return row(
            card("The sampler, one match at a time", self.player.transport, self.narration, grow=1.2),
            card("How the estimates converge", self.plot, actions=(self.plot.csv_button("convergence.csv"),)),
            card("What each node and edge costs", self.terms, actions=(save,)),
            height=215,
        )

    def receive(self, **request: Any) -> None:
        self._show_bias(request.pop("bias", False))
        if "graph" in request:
            name = request.pop("class_name", None)
            fresh = {"graphs": TRAINING, "step": None, "class_key": None if name is None else label_key(name)}
            self._open_graph(request.pop("graph"), **fresh | request)

    def inputs(self) -> Inputs:
        state = self.state
        choices = state.graph, state.class_key, state.component, state.step, state.pinned, state.forbidden
        settings = state.method, state.samples, state.runs, state.seed
        return {
            "model": self.parts,
            "data": self.graphs(state.graphs),
            "choices": choices,
            "settings": settings,
        }

    def refresh(self) -> None:
        choices, steps = self.state, steps_of_model(self.store)
        dataset = self.graphs(choices.graphs)
        graph = choices.graph if 0 <= choices.graph < len(dataset) else 0
        step = choices.step if choices.step is not None and choices.step < len(steps) else None
        subject = (
            self.parts if step is None else parts_at(steps, step),
            dataset.lines[graph],
            choices.class_key,
            choices.component,
        )
        about = hashlib.blake2b(repr(subject).encode(), digest_size=8).hexdigest()
        if about != choices.about:
            self.player.pause()
            self.change(pinned=(), forbidden=(), position=0, about=about)
        self.change(graph=graph, step=step)
        choices = self.state
        effort = {name: getattr(choices, name) for name in self._effort}
        query = Query(*subject, choices.method, choices.pinned, choices.forbidden, **effort)
        task = partial(inspect, query, choices.position, dataset.pictures.get(dataset.title(graph)))
        self._job.ask(task, partial(self._show, self.inputs()))
        self._method.offer(report.METHODS, choices.method)
        self._step.offer({"current": _CURRENT} | {str(at): at for at in range(len(steps))}, step)
        self._set.offer({name: name for name in (TRAINING, VALIDATION)}, choices.graphs)
        self._set.widget.visible = bool(self.store.validation)
        self._finder.value = f"#{graph + 1}"
        self._graph_title.text = dataset.title(graph)
        self._clear.disabled = not (choices.pinned or choices.forbidden)

    def _choose(self, **changes: Any) -> None:
        self.change(**changes)
        self.refresh()

    def _open_graph(self, graph: int, **changes: Any) -> None:
        self._choose(**{"graph": graph, "class_key": None, "component": None} | changes)

    def _turn(self, by: int) -> None:
        self._open_graph((self.state.graph + by) % len(self.graphs(self.state.graphs)))

    def _mark(self, i: int, h: int, *, forbid: bool) -> None:
        self.heatmap.selected = []
        if self.found and self._shown_about == self.state.about:
            corner = len(self.found.model_nodes), len(self.found.graph_nodes)
            if (i, h) != corner:
                self.player.pause()
                self._choose(**toggled(self.state, (i, h), corner, forbid=forbid))

    def _light_term(self, at: int) -> None:
        self.heatmap.lit = list(self.found.terms[at].links) if self.found else []

    def _show(self, inputs: Inputs, found: Inspection) -> None:
        self.result.show(inputs)
        self.found, choices, self._shown_about = found, self.state, self.state.about
        self._class.offer({title: key for key, title in found.classes.items()}, found.class_key)
        self._component.offer(
            {f"{c + 1} ({share:.0%})": c for c, share in found.components.items()}, found.component_id
        )
        title = self.graphs(choices.graphs).title(choices.graph)
        self._graph_title.text = (
            title if found.graph_class is None else f"{title}, of class {found.graph_class}"
        )
        self.model_picture.svg, self.graph_picture.svg = found.pictures
        self.heatmap.show(report.matrix_of(found, choices.pinned, choices.forbidden))
        self.heatmap.lit, self.terms.selected = [], -1
        self.headline.text, self.remark.text = report.headline(found), report.remark(found, choices.method)
        self.narration.text = report.narration(found, choices.method)
        self.plot.show(report.curves_of(found))
        self.terms.show(report.term_columns(found), "There is no probability to split.")
        self.player.arrived(len(found.draw), found.draw_length)

    def _fail(self, error: InputError) -> None:
        self.found = None
        self.result.show(None)
        self.model_picture.svg = self.graph_picture.svg = ""
        self.headline.text = self.remark.text = self.narration.text = ""
        self.heatmap.empty_text = error.sentence
        self.heatmap.show(None)
        self.plot.show([])
        self.terms.show([])
        self.player.arrived(0, 0)

    def _show_bias(self, shown: bool) -> None:
        self.change(shows_bias=shown)
        self._bias_button.label = "Back to the matrix" if shown else "Best-match bias"
        self._method.widget.visible = not shown
        if shown and self._bias is None:
            self._bias = BiasPanel(self, self._inspect_bias)
            self._bias.start()
            self._body.append(self._bias.view)
        self._inspector.visible = not shown
        if self._bias:
            self._bias.view.visible = shown

    def _inspect_bias(self) -> None:
        open_example(self.store, "mixtures/bias.json")
        dataset = self.graphs()
        self.receive(
            graph=next(at for at in range(len(dataset)) if len(dataset.graph(at)) == 1), method="exact"
        )
        self.visitor.notify("This graph has one node. Switch between “exact” and “best match”, and watch M.")


def toggled(state: CorrespondencesState, cell: Cell, corner: Cell, *, forbid: bool) -> dict[str, Any]:
    """Mark or unmark a cell. A pin replaces the same node's last. ``corner`` is (external, absent)."""
    pinned, forbidden = (
        [other for other in cells if other != cell] for cells in (state.pinned, state.forbidden)
    )
    if cell not in (state.forbidden if forbid else (*state.pinned, *state.forbidden)):
        if forbid:
            forbidden.append(cell)
        else:
            pinned = [p for p in pinned if not any(p[axis] == cell[axis] != corner[axis] for axis in (0, 1))]
            pinned.append(cell)
    return {"pinned": tuple(pinned), "forbidden": tuple(forbidden), "position": 0}
