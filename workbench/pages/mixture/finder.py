"""A box that opens a graph by its number or its name."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel_material_ui as pmui

from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_views import find_graph


def graph_finder(
    visitor: Visitor, graphs: Callable[[], Dataset], open_graph: Callable[[int], None], **layout: Any
) -> pmui.TextInput:
    """On Enter, ``open_graph`` gets the index of the graph among ``graphs()``."""

    def find(_: Any) -> None:
        dataset = graphs()

        def found(index: int) -> None:
            if graphs() is dataset:
                open_graph(index)

        if text := box.value_input.strip():
            task = partial(find_graph, dataset, text)
            visitor.jobs.start("mixture.find", "Finding the graph", task, on_done=found)

    box = pmui.TextInput(label="Number or name", size="small", margin=0, align="center", **layout)
    box.param.watch(find, "enter_pressed")
    return box
