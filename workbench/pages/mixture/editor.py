"""The bar that changes one parameter, or deletes a node or a component."""

from collections.abc import Callable
from typing import Any

import numpy as np
import panel_material_ui as pmui

from core.errors import InputError
from core.mixture.model import Mixture
from workbench.tasks.mixture_learning import Edit
from workbench.widgets.controls import button, select
from workbench.widgets.layout import toolbar

_NONE = -1


class Editor:
    """``apply`` gets an edit and its description. Menus hold positions, and show the stable numbers."""

    def __init__(self, apply: Callable[[Edit, str], None], light: Callable[[list[str]], None]) -> None:
        self._apply, self._light = apply, light
        self._mixture: Mixture | None = None
        self._filling = False
        self._component = select("Component", [], width=92)
        self._node, self._other = select("Node", [], width=92), select("Edge to", [], width=92)
        self._parameter = select("Parameter", [], sizing_mode="stretch_width", min_width=100)
        self._value = pmui.TextInput(label="Value", size="small", width=84, margin=0, align="center")
        self._value.param.watch(lambda _: self._set(), "enter_pressed")
        self._delete = button("Delete", self._remove, description="Delete this node or component")
        menus = self._component, self._node, self._other, self._parameter
        for menu in menus:
            menu.param.watch(self._fill, "value")
        self.view = toolbar(*menus, self._value, button("Set", self._set), self._delete, visible=False)

    def show(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._fill()

    def choose(self, key: str) -> None:
        """Go to what was clicked: a component, then up to two nodes."""
        places = [*map(int, key.split(",")), _NONE, _NONE]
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
        if self._filling or not (self._mixture and self.view.visible):
            return
        self._filling = True
        try:
            c, i, j = (wanted or [menu.value for menu in (self._component, self._node, self._other)])[:3]
            components = self._mixture.components
            component = components[
                _offer(self._component, {str(x.id + 1): at for at, x in enumerate(components)}, c)
            ]
            nodes = {str(node + 1): at for at, node in enumerate(component.node_ids)} | {
                "external": component.size
            }
            i = _offer(self._node, {"none": _NONE} | nodes, i)
            others = {
                name: at for name, at in nodes.items() if i != _NONE and (at != i or at == component.size)
            }
            _offer(self._other, {"none": _NONE} | others, j)
            self._values = self._parameters(self._mixture)
            name = _offer(self._parameter, {name: name for name in self._values}, self._parameter.value)
            self._value.value = self._value.value_input = " ".join(
                f"{x:.4g}" for x in np.ravel(self._values[name][1])
            )
            self._other.disabled = i == _NONE
            self._delete.disabled = len(self._nodes) == 2 or i == component.size
            self._light(self.links)
        finally:
            self._filling = False

    def _parameters(self, mixture: Mixture) -> dict[str, tuple[tuple[str, ...], Any]]:
        """Each parameter of the chosen part by its name, with its ``Edit.parameter`` and its value."""
        component, nodes = mixture.components[self._component.value], self._nodes
        if not nodes:
            return {"weight": (("weight",), component.weight)}
        if len(nodes) == 1:
            presence, described = (
                component.presence[nodes],
                component.nodes[nodes].describe(mixture.schema.nodes),
            )
        else:
            presence, described = (
                component.edge_presence[nodes],
                component.edges[nodes].describe(mixture.schema.edges),
            )
        return {"presence": (("presence",), presence)} | {
            f"{attribute}: {name}": ((attribute, name), value)
            for attribute, values in described.items()
            for name, value in values.items()
        }

    @property
    def _part(self) -> str:
        component, node, other = (_shown(menu) for menu in (self._component, self._node, self._other))
        return ["", f"node {node} of ", f"edge {node}–{other} of "][
            len(self._nodes)
        ] + f"component {component}"

    def _set(self) -> None:
        text, name = self._value.value_input, self._parameter.value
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


def _offer(menu: Any, options: dict[str, Any], wanted: Any) -> Any:
    """Give a menu these options, and the wanted one if it is among them."""
    value = wanted if wanted in options.values() else next(iter(options.values()))
    menu.param.update(options=options, value=value)
    return value


def _shown(menu: Any) -> str:
    return next(name for name, value in menu.options.items() if value == menu.value)
