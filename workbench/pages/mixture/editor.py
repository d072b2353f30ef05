"""The bar that changes one parameter, or deletes a node or a component."""

from collections.abc import Callable
from typing import Any

import numpy as np

from core.errors import InputError
from core.mixture.model import Mixture
from workbench.tasks.mixture_learning import Edit
from workbench.widgets.controls import button, select, text_box
from workbench.widgets.layout import toolbar
from workbench.widgets.menu import Menu

_NONE = -1


class Editor:
    """``apply`` gets an edit and its description. Menus hold positions, and show the stable numbers."""

    def __init__(self, apply: Callable[[Edit, str], None], light: Callable[[list[str]], None]) -> None:
        self._apply, self._light = apply, light
        self._mixture: Mixture | None = None
        self._values: dict[str, tuple[tuple[str, ...], Any]] = {}
        self._component, self._node, self._other = (
            Menu(select(label, [], width=92), self._fill) for label in ("Component", "Node", "Edge to")
        )
        self._parameter = Menu(
            select("Parameter", [], sizing_mode="stretch_width", min_width=100), self._fill
        )
        self._value = text_box("Value", on_enter=self._set, width=84)
        self._delete = button("Delete", self._remove, description="Delete this node or component")
        menus = (menu.widget for menu in (self._component, self._node, self._other, self._parameter))
        self.view = toolbar(*menus, self._value, button("Set", self._set), self._delete, visible=False)

    def show(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._fill()

    def choose(self, key: str, first: int = 0) -> None:
        """Go to what was clicked: a component, counted from the ``first`` on show, then up to two nodes."""
        places = [*map(int, key.split(",")), _NONE, _NONE]
        places[0] += first
        self.view.visible = True
        self._fill(wanted=places)

    def close(self) -> None:
        self.view.visible = False
        self._light([])

    @property
    def links(self) -> list[str]:
        """The link keys of what is chosen."""
        if not (self._mixture and self.view.visible):
            return []
        component = self._mixture.components[self._component.value]
        return [f"node:{component.id}.{component.node_ids[i]}" for i in self._nodes if i < component.size]

    @property
    def _nodes(self) -> tuple[int, ...]:
        return tuple(menu.value for menu in (self._node, self._other) if menu.value != _NONE)

    def _fill(self, *_: Any, wanted: list[int] | None = None) -> None:
        if not (self._mixture and self.view.visible):
            return
        c, i, j = (wanted or [menu.value for menu in (self._component, self._node, self._other)])[:3]
        components = self._mixture.components
        c = self._component.offer({str(item.id + 1): at for at, item in enumerate(components)}, c)
        component = components[c]
        external = component.size
        nodes = {str(node + 1): at for at, node in enumerate(component.node_ids)} | {"external": external}
        i = self._node.offer({"none": _NONE} | nodes, i)
        loops = self._mixture.schema.multigraph
        others = {
            name: at for name, at in nodes.items() if i != _NONE and (at != i or at == external or loops)
        }
        self._other.offer({"none": _NONE} | others, j)
        self._values = self._parameters(self._mixture)
        name = self._parameter.offer({name: name for name in self._values}, self._parameter.value)
        self._value.value = " ".join(f"{x:.4g}" for x in np.ravel(self._values[name][1]))
        self._delete.disabled = len(self._nodes) == 2 or i == external
        self._light(self.links)

    def _parameters(self, mixture: Mixture) -> dict[str, tuple[tuple[str, ...], Any]]:
        """Each parameter of the chosen part by its name, with its ``Edit.parameter`` and its value."""
        component, nodes = mixture.components[self._component.value], self._nodes
        if not nodes:
            return {"weight": (("weight",), component.weight)}
        if len(nodes) == 1:
            presence, values, layout = component.presence, component.nodes, mixture.schema.nodes
        else:
            presence, values, layout = component.edge_presence, component.edges, mixture.schema.edges
        chances = {"presence": presence[nodes]}
        if component.edge_repeat is not None and len(nodes) == 2:
            chances["repeat"] = component.edge_repeat[nodes]
        elif component.edge_repeat is not None and nodes[0] == component.size:
            chances["loop"] = component.external_loop
        return {name: ((name,), value) for name, value in chances.items()} | {
            f"{attribute}: {name}": ((attribute, name), value)
            for attribute, parameters in values[nodes].describe(layout).items()
            for name, value in parameters.items()
        }

    @property
    def _part(self) -> str:
        component, node, other = (menu.text for menu in (self._component, self._node, self._other))
        line = "→" if self._mixture and self._mixture.schema.directed else "–"
        within = ("", f"node {node} of ", f"edge {node}{line}{other} of ")[len(self._nodes)]
        return f"{within}component {component}"

    def _set(self) -> None:
        text, name = self._value.value, self._parameter.value
        try:
            value = tuple(map(float, text.replace("−", "-").split()))
        except ValueError:
            raise InputError(
                f"“{text}” is not a number; write it like 0.5, with spaces between a vector's parts"
            ) from None
        edit = Edit(self._component.value, self._nodes, self._values[name][0], value)
        self._apply(edit, f"set {name} of {self._part} to {text.strip()}")

    def _remove(self) -> None:
        self._apply(Edit(self._component.value, self._nodes), f"deleted {self._part}")
