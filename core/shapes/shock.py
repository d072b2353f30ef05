"""Silhouettes as shock graphs, weighted as by Torsello and Hancock (2006)."""

import math

import networkx as nx
import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import medial_axis

from core.errors import InputError
from core.files import PathLike
from core.shapes.branches import branch_graph, largest_part, trace_skeleton
from core.shapes.images import flattened, places_on_picture, read_image, rim

_SIZE = 90
"""Every silhouette is redrawn with the area of a square of this many pixels a side."""
_LONGEST_SIDE = 1000
_LEAST_REACH = 0.08
_MARGIN = 2


def shock_graph(path: PathLike) -> nx.Graph:
    mask = silhouette(read_image(path))
    (box,) = ndimage.find_objects(mask.astype(np.uint8))
    solid = _redrawn(mask[box])
    size = math.sqrt(solid.sum())
    axis, depth = medial_axis(solid, return_distance=True, rng=0)
    graph, points = branch_graph(trace_skeleton(axis, depth, _LEAST_REACH * size, 0.1), solid, size)
    zoom = (np.array(solid.shape) - 2 * _MARGIN) / mask[box].shape
    points = (points - _MARGIN + 0.5) / zoom - 0.5 + [side.start for side in box]
    graph.graph["places"] = places_on_picture(points, mask.shape)
    return graph


def silhouette(image: Image.Image) -> np.ndarray:
    """The largest region that differs from the image's rim, with its holes filled."""
    alpha = np.asarray(image)[..., 3]
    if np.median(rim(alpha)) < alpha.max() / 2:
        difference = alpha.astype(float)
    else:
        colours = np.asarray(flattened(image), float)
        difference = np.linalg.norm(colours - np.median(rim(colours), axis=0), axis=2)
    if not np.ptp(difference):
        raise InputError("the image is all one colour, so it has no silhouette")
    mask = ndimage.binary_fill_holes(largest_part(difference > threshold_otsu(difference)))
    if mask.sum() < 16:
        raise InputError("the silhouette is too small: it covers fewer than 16 pixels")
    return mask


def _redrawn(mask: np.ndarray) -> np.ndarray:
    """The same shape at the standard size, without the steps of its pixels."""
    zoom = min(_SIZE / math.sqrt(mask.sum()), _LONGEST_SIDE / max(mask.shape))
    height, width = (max(1, round(side * zoom)) for side in mask.shape)
    grey = Image.fromarray(mask.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR)
    smooth = ndimage.gaussian_filter(np.asarray(grey), 1.0, mode="constant")
    # A level under one half keeps thin limbs attached.
    return ndimage.binary_fill_holes(largest_part(np.pad(smooth > 0.35 * smooth.max(), _MARGIN)))
