"""Pictures of a collection's graphs, which take too long to lay out on a page."""

from core.drawing import Scene, draw_graph, to_svg
from core.drawing.scene import Bezier, Box, Element
from workbench.jobs.worker import stage
from workbench.state.dataset import Dataset

_MOST_IN_DETAIL = 200


def sketch(graphs: Dataset) -> list[str]:
    return [to_svg(draw_graph(graphs.graph(index))) for index in range(len(graphs))]


def thumbnails(graphs: Dataset) -> list[str]:
    """A large graph loses its text and arrowheads, which a card is too small to show."""
    progress, pictures = stage("laying out"), []
    for index in range(len(graphs)):
        scene = draw_graph(graphs.graph(index))
        pictures.append(to_svg(_outline(scene) if len(scene.elements) > _MOST_IN_DETAIL else scene))
        progress(index + 1, len(graphs))
    return pictures


def _outline(scene: Scene) -> Scene:
    shapes = (shape for element in scene.elements for shape in element.shapes)
    lines = tuple(shape for shape in shapes if isinstance(shape, Bezier | Box))
    return Scene((Element("outline", "note", 0j, lines),), scene.description)
