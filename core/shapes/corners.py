"""Photographs as Delaunay graphs of their strongest Harris corners."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from scipy.spatial import Delaunay
from skimage.feature import corner_harris, peak_local_max

from core.errors import InputError
from core.files import PathLike
from core.shapes.images import flattened, places_on_picture, read_image

_SIDE = 128
_MARGIN = 8
_SPACING = 8


def corner_graph(path: PathLike, corners: int) -> nx.Graph:
    image = ImageOps.contain(_not_a_sliver(flattened(read_image(path))).convert("F"), (_SIDE, _SIDE))
    grey = np.asarray(image, float)
    if np.ptp(grey) < 1e-3:
        raise InputError("the image is all one brightness, so it has no corners")
    grey = (grey - grey.min()) / np.ptp(grey)
    response = corner_harris(np.pad(grey, _MARGIN, mode="edge"), sigma=2)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    least = max(1e-3 * response.max(), 1e-6)
    points = peak_local_max(response, _SPACING, least, exclude_border=False, num_peaks=corners, p_norm=2)
    if not len(points):
        raise InputError("no corners were found in the image")
    brightness = ndimage.gaussian_filter(grey, 4)
    graph = nx.Graph(places=places_on_picture(points, grey.shape))
    for node, point in enumerate(points):
        graph.add_node(
            node,
            distance=round(float(np.linalg.norm(point - points.mean(0)) / _SIDE), 5),
            brightness=round(float(brightness[tuple(point)]), 5),
            strength=round(float(response[tuple(point)] ** 0.25), 5),
        )
    for a, b in delaunay_edges(points):
        graph.add_edge(a, b, length=round(float(np.linalg.norm(points[a] - points[b]) / _SIDE), 5))
    return graph


def _not_a_sliver(image: Image.Image) -> Image.Image:
    if min(image.size) < 8 or max(image.size) > 16 * min(image.size):
        raise InputError("the image is too small or too narrow to have corners")
    return image


def delaunay_edges(points: np.ndarray) -> list[tuple[int, int]]:
    """Points on one line have no triangles, and are joined in order along it."""
    if np.linalg.matrix_rank(points - points[0]) < 2:
        return list(pairwise(np.lexsort(points.T).tolist()))
    triangles = Delaunay(points).simplices.tolist()
    return sorted({edge for triangle in triangles for edge in combinations(sorted(triangle), 2)})
