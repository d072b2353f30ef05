"""A box that opens a graph by its number or its name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.state.dataset import Dataset
from workbench.state.visitor import Visitor
from workbench.tasks.mixture_views import find_graph
from workbench.widgets.controls import text_box


def graph_finder(
    visitor: Visitor, graphs: Callable[[], Dataset], open_graph: Callable[[int], None], **layout: Any
) -> Any:
    """On Enter, ``open_graph`` gets the index of the graph among ``graphs()``. "#19" is always a number."""

    def find() -> None:
        dataset = graphs()

        def found(index: int) -> None:
            if graphs() is dataset:
                open_graph(index)

        if text := box.value.strip():
            task = partial(find_graph, dataset, text)
            visitor.jobs.start("mixture.find", "Finding the graph", task, on_done=found)

    box = text_box("Number or name", on_enter=find, **layout)
    return box
