"""The controls for a recipe: labels and classes, conversions, the filter and the split."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import panel_material_ui as pmui

from core.graphs.recipe import Recipe
from core.graphs.roles import NO_ATTRIBUTE, NODE_NAMES
from core.graphs.summary import Summary
from workbench.widgets.controls import button, checkbox, integer, select, text_box
from workbench.widgets.layout import Label, card, column, toolbar

_MOST_OPTIONS = 200
_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "min_width": 0, "styles": {"min-width": "0"}}
_WAITING, _READY = {"opacity": "0.5", "pointer-events": "none"}, {"opacity": "1", "pointer-events": "auto"}
_ROLES = {
    "graph": ("edge",),
    "graph_class": ("graph", "edge", "node"),
    "node_label": ("node",),
    "edge_label": ("edge",),
}
"""Whose attributes may take each role."""


class RecipeForm:
    """Widgets are keyed by the recipe's fields. ``on_change`` hears only of the user's changes."""

    def __init__(self, on_change: Callable[[Recipe], None]) -> None:
        self._on_change, self._quiet = on_change, False
        self._summary, self._graph_column = Summary(), NO_ATTRIBUTE
        self.widgets = fields = {
            "node_label": select("Node label", [], **_WIDE),
            "edge_label": select("Edge label", [], **_WIDE),
            "graph": select("A graph for each", [], **_WIDE),
            "graph_class": select("Graph class", [], **_WIDE),
            "undirected": checkbox("Forget directions", align="start"),
            "simple": checkbox("Drop loops and parallel edges", align="start"),
            "least_nodes": integer("Fewest nodes", 0, start=0, **_WIDE),
            "most_nodes": integer("Most nodes", 0, start=0, **_WIDE),
            "classes": pmui.MultiChoice(label="Only these classes", margin=0, **_WIDE),
            "label": text_box("Has the label", **_WIDE),
            "name": text_box("Name contains", **_WIDE),
            "held_out": integer("Hold out (%)", 0, start=0, end=95, step=5, **_WIDE),
            "seed": integer("Seed", 0, start=0, **_WIDE),
        }
        for widget in fields.values():
            widget.param.watch(self._changed, "value")
        self._body = column(
            toolbar(fields["graph"], fields["graph_class"]),
            toolbar(fields["node_label"], fields["edge_label"]),
            column(
                fields["undirected"], fields["simple"], sizing_mode="stretch_width", styles={"gap": "6px"}
            ),
            Label("Filter", "heading"),
            toolbar(fields["least_nodes"], fields["most_nodes"]),
            toolbar(fields["label"], fields["name"]),
            toolbar(fields["classes"]),
            Label("Split for validation", "heading"),
            toolbar(fields["held_out"], fields["seed"]),
            styles={
                "overflow": "hidden auto",
                "padding-top": "8px",
                "gap": "14px",
                "scrollbar-width": "thin",
            },
        )
        self.view = card("Prepare", self._body, actions=(button("Reset", self._reset, variant="text"),))
        self.offer(Summary(), Recipe())

    def wait(self) -> None:
        """Grey the form until the next offer. A widget disabled for a moment can stay so on screen."""
        self._summary = Summary()
        self._body.styles = self._body.styles | _WAITING

    def offer(self, summary: Summary, recipe: Recipe) -> None:
        """Show a recipe, with the choices that this summary of the source allows."""
        self._summary = summary
        self._body.styles = self._body.styles | (_READY if summary.graphs else _WAITING)
        least, most = self._node_range(recipe.graph)
        values: dict[str, Any] = asdict(recipe) | {
            "classes": list(recipe.classes),
            "least_nodes": recipe.least_nodes or least,
            "most_nodes": most if recipe.most_nodes is None else recipe.most_nodes,
        }
        values |= {role: NO_ATTRIBUTE for role, usual in self._unfilled.items() if values[role] == usual}
        options: dict[str, Any] = {name: self._attributes(name, values[name]) for name in _ROLES}
        counted = (self._summary.values(owner, recipe.graph_class) for owner in _ROLES["graph_class"])
        options["classes"] = _options(next(filter(None, counted), ()), recipe.classes)
        self._graph_column = recipe.graph
        useless = {
            "graph": len(options["graph"]) == 1,
            "undirected": not self._summary.directed,
            "simple": not (
                self._summary.directed or self._summary.with_loops or self._summary.with_parallel_edges
            ),
            "classes": not options["classes"],
        }
        self._quiet = True
        try:
            for name, widget in self.widgets.items():
                choices = {"options": options[name]} if name in options else {}
                widget.param.update(**choices, value=values[name], disabled=useless.get(name, False))
        finally:
            self._quiet = False

    def _node_range(self, graph_column: str) -> tuple[int, int]:
        """The sizes that filter nothing. The pieces of a graph may be smaller than any in the source."""
        sizes = self._summary.node_counts
        return 0 if graph_column else min(sizes, default=0), max(sizes, default=0)

    def _candidates(self, role: str) -> list[str]:
        """A measurement names no graph and no class, and nor does a label."""
        return [
            name
            for owner in _ROLES[role]
            for name, attribute in self._summary.attributes[owner].items()
            if role.endswith("label")
            or owner == "graph"
            or not ((role, name) == ("graph_class", "label") or attribute.is_measurement)
        ]

    def _attributes(self, role: str, chosen: str) -> dict[str, str]:
        fixed = {"(none)": NO_ATTRIBUTE} | ({"(node names)": NODE_NAMES} if role == "node_label" else {})
        names = _options(self._candidates(role), [chosen])
        return fixed | {name: name for name in names if name not in fixed.values()}

    @property
    def _unfilled(self) -> dict[str, str]:
        """The roles whose usual attribute the data lacks, which is the same as choosing none."""
        usual = {role: getattr(Recipe(), role) for role in _ROLES}
        return {role: name for role, name in usual.items() if name not in self._candidates(role)}

    def _changed(self, event: Any) -> None:
        if self._quiet or not self._summary.graphs:
            return
        values = {name: widget.value for name, widget in self.widgets.items()}
        least, most = self._node_range(self._graph_column)
        values |= {
            "classes": () if event.obj is self.widgets["graph_class"] else tuple(values["classes"]),
            "least_nodes": 0 if values["least_nodes"] == least else values["least_nodes"],
            "most_nodes": None if values["most_nodes"] == most else values["most_nodes"],
            "label": values["label"].strip(),
        }
        values |= {role: usual for role, usual in self._unfilled.items() if values[role] == NO_ATTRIBUTE}
        self._choose(Recipe(**{name: value for name, value in values.items() if value is not None}))

    def _reset(self) -> None:
        if self._summary.graphs:
            self._choose(Recipe())

    def _choose(self, recipe: Recipe) -> None:
        self.offer(self._summary, recipe)
        self._on_change(recipe)


def _options(names: Iterable[str], chosen: Iterable[str]) -> list[str]:
    return sorted(
        {*list(names)[:_MOST_OPTIONS], *chosen},
        key=lambda name: (name.zfill(12) if name.isdigit() else name.lower(), name),
    )
