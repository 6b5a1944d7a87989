"""Triangles for points that come without any, and the normals of a mesh."""

from typing import Any

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, normalized
from planecut.errors import import_extra
from planecut.geometry.planar import area_vectors
from planecut.importers.plotly.omissions import left_out

_SIDES = np.array([(1, 2, 3), (0, 3, 2), (0, 1, 3), (0, 2, 1)])  # Of a tetrahedron, outward.
_NONE = np.empty((0, 3), np.int64)


def delaunay(points: Floats, axis: int, what: str) -> Ints:
    """As seen along an axis."""
    found = _qhull("Delaunay", np.roll(points, -axis, axis=1)[:, 1:], what)
    return _NONE if found is None else found.simplices.astype(np.int64)


def convex_hull(points: Floats, what: str) -> Ints:
    if (found := _qhull("ConvexHull", points, what)) is None:
        return _NONE
    faces = found.simplices.astype(np.int64)
    is_inward = dots(area_vectors(points[faces]), found.equations[:, :3]) < 0
    return np.asarray(np.where(is_inward[:, None], faces[:, ::-1], faces))


def alpha_shape(points: Floats, alpha: float, what: str) -> Ints:
    """The surface of the Delaunay cells whose circumscribed spheres are smaller than 1 / alpha."""
    if (found := _qhull("Delaunay", points, what)) is None:
        return _NONE
    cells = found.simplices.astype(np.int64)
    a, b, c = np.moveaxis(points[cells[:, 1:]] - points[cells[:, :1]], 1, 0)
    volumes = dots(a, np.cross(b, c))
    centres = sum(dots(u, u)[:, None] * np.cross(v, w) for u, v, w in ((a, b, c), (b, c, a), (c, a, b)))
    is_kept = np.append(alpha * np.linalg.norm(centres, axis=1) < 2 * np.abs(volumes), False)
    rows, sides = np.nonzero(is_kept[:-1, None] & ~is_kept[found.neighbors])
    faces = cells[rows[:, None], _SIDES[sides]]
    return np.asarray(np.where(volumes[rows, None] < 0, faces[:, ::-1], faces))


def _qhull(name: str, points: Floats, what: str) -> Any:
    spatial = import_extra("scipy.spatial", extra="plotly", purpose="joining points into triangles")
    try:
        return getattr(spatial, name)(points - points.mean(axis=0)) if len(points) else None
    except spatial.QhullError:
        left_out(f"the faces of {what}, whose points span no {'area' if points.shape[1] == 2 else 'volume'}")
        return None


def corner_normals(vertices: Floats, faces: Ints, is_flat: bool) -> Floats:
    """(faces, 3, 3). In a smooth mesh, each face at a vertex counts by the sine of its angle there."""
    if is_flat:
        return normalized(area_vectors(vertices[faces]))[:, None].repeat(3, axis=1)
    corners = vertices[faces]
    sides = normalized(np.roll(corners, -1, axis=1) - corners)
    weighted = np.cross(np.roll(sides, 1, axis=1), sides).reshape(-1, 3)
    sums = np.column_stack([np.bincount(faces.ravel(), column, len(vertices)) for column in weighted.T])
    return normalized(sums.astype(np.float64))[faces]
