"""Meshes as skeleton graphs, and as small pictures."""

import io
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import trimesh
from PIL import Image
from scipy import ndimage

from core.errors import InputError
from core.files import PathLike, read_bytes
from core.shapes.branches import branch_graph, largest_part, trace_skeleton
from core.shapes.images import png_bytes

MOST_BYTES = 128 * 2**20
_SIZE = 20
"""Voxels to the root mean square distance of the surface from its centre."""
_LONGEST_SIDE = 128
_LEAST_REACH = 0.33
_MARGIN = 3


def skeleton_graph(path: PathLike) -> nx.Graph:
    mesh = read_mesh(path)
    pitch = max(1 / _SIZE, mesh.extents.max() / _LONGEST_SIDE)
    solid = _voxels(mesh, pitch)
    skeleton = trace_skeleton(solid, ndimage.distance_transform_edt(solid), _LEAST_REACH / pitch, 1.0)
    graph, points = branch_graph(skeleton, solid, 1 / pitch)
    places = _projected(mesh, (points - _MARGIN + 0.5) * pitch + mesh.bounds[0])
    graph.graph["places"] = places.clip(0, 1).round(4).tolist()
    return graph


def read_mesh(path: PathLike) -> trimesh.Trimesh:
    """The surface about its centre, along its principal axes, at a root mean square radius of 1."""
    triangles = _triangles(path)
    triangles = triangles - triangles.mean((0, 1))
    triangles /= abs(triangles).max() or 1
    areas = trimesh.triangles.area(triangles)
    if not areas.sum() > 1e-12:
        raise InputError("the mesh has no area: its faces are all points or lines")
    # The midpoints of a triangle's sides integrate quadratics exactly, however the surface is divided.
    midpoints = (triangles + np.roll(triangles, 1, axis=1)).reshape(-1, 3) / 2
    weights = np.repeat(areas, 3)
    centre = np.average(midpoints, axis=0, weights=weights)
    variances, axes = np.linalg.eigh(np.cov(midpoints.T, aweights=weights, bias=True))
    axes = axes * np.where(weights @ ((midpoints - centre) @ axes) ** 3 < 0, -1, 1)
    vertices = (triangles[areas > 0].reshape(-1, 3) - centre) @ axes[:, ::-1] / np.sqrt(variances.sum())
    return trimesh.Trimesh(vertices, np.arange(len(vertices)).reshape(-1, 3), process=False)


def _triangles(path: PathLike) -> np.ndarray:
    content = read_bytes(path, MOST_BYTES).removeprefix(b"\xef\xbb\xbf")
    ending = Path(path).suffix.lower().lstrip(".")
    try:
        with warnings.catch_warnings(action="ignore"):
            mesh = trimesh.load_mesh(io.BytesIO(content), ending, process=False, skip_materials=True)
            triangles = np.array(mesh.triangles, float)
    except Exception as error:  # trimesh's readers fail with whatever NumPy raises.
        raise InputError(f"this is not a readable {ending.upper()} mesh ({error})") from None
    if not len(triangles):
        raise InputError(f"no faces were found in it; a skeleton needs a surface, as {ending.upper()}")
    if not np.isfinite(triangles).all():
        raise InputError("a vertex has a coordinate that is not a finite number")
    return triangles


def _surface_points(mesh: trimesh.Trimesh, count: float) -> tuple[np.ndarray, np.ndarray]:
    return trimesh.sample.sample_surface(mesh, int(np.clip(count, 20_000, 1_000_000)), seed=0)[:2]


def _voxels(mesh: trimesh.Trimesh, pitch: float) -> np.ndarray:
    """The surface and what it encloses. Cracks of a voxel or two do not let the inside out."""
    points, _ = _surface_points(mesh, 16 * mesh.area / pitch**2)
    shell = np.zeros((mesh.extents / pitch).astype(int) + 1 + 2 * _MARGIN, bool)
    shell[tuple(((points - mesh.bounds[0]) / pitch + _MARGIN).astype(int).T)] = True
    inside = ndimage.binary_erosion(_filled(ndimage.binary_dilation(shell)), iterations=2)
    return largest_part(_filled(shell | inside))


def _filled(mask: np.ndarray) -> np.ndarray:
    """As ``binary_fill_holes``, in one pass. The grid's first corner is outside."""
    spaces, _ = ndimage.label(~mask)
    return spaces != spaces[0, 0, 0]


def _projected(mesh: trimesh.Trimesh, points: np.ndarray) -> np.ndarray:
    """Fractions (x, y) of the picture, which looks along the axis of least spread."""
    return 0.5 + 0.92 * (points - mesh.bounds.mean(0))[:, :2] / mesh.extents[:2].max()


def mesh_picture(path: PathLike, side: int) -> bytes:
    mesh = read_mesh(path)
    points, faces = _surface_points(mesh, 8 * mesh.area * (side / mesh.extents[:2].max()) ** 2)
    far_first = points[:, 2].argsort()
    x, y = (_projected(mesh, points[far_first]) * side).astype(int).T
    grey = np.full((side, side), 255, np.uint8)
    grey[y, x] = 110 + 110 * abs(mesh.face_normals[faces[far_first], 2])
    return png_bytes(Image.fromarray(ndimage.median_filter(grey, 3)))
