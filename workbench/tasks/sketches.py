"""Pictures of a collection's graphs, which take too long to lay out on a page."""

from core.drawing import draw_graph, to_svg
from workbench.state.dataset import Dataset


def sketch(graphs: Dataset) -> list[str]:
    return [to_svg(draw_graph(graphs.graph(index))) for index in range(len(graphs))]
