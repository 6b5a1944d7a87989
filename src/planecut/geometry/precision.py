"""How well faces and points are known. Every decision on what touches or is coplanar reads this.

A row of precision holds three distances, which `core/base/precision.hpp` defines. They are measured from the
coordinates as they are first given, and then carried through moves and cuts, which blur the digits.
"""

import numpy as np

from planecut._core import polygons
from planecut.base.arrays import Floats, Indices, Ints, frozen

SLACK, FLOOR, CONTACT = range(3)
"""The columns."""

_SIMILAR = 1e-9  # Stretches that differ by less are one.


def of_faces(
    vertices: Floats, corners: Indices, offsets: Ints, shift: Floats | None = None, threads: int = 1
) -> Floats:
    """(m, 3). With `shift`, a float32 matrix with that translation has just placed the faces."""
    return frozen(
        polygons.precision(vertices, corners, offsets, None if shift is None else shift.tolist(), threads)
    )


def of_points(points: Floats, size: int = 1) -> Floats:
    """(n / size, 3), for each point of (n, 3), or for each `size` in a row."""
    count = len(points)
    return of_faces(points, np.arange(count, dtype=np.int32), np.arange(0, count + 1, size))


def of_segments(ends: Floats) -> Floats:
    """(n, 3), for (n, 2, 3) ends of lines that belong to no face."""
    rows = of_points(np.ascontiguousarray(ends).reshape(-1, 3))
    return np.maximum(rows[::2], rows[1::2])


def is_float32(affine: Floats) -> bool:
    """Whether a matrix went through float32, and lost by it."""
    with np.errstate(over="ignore"):
        single = affine.astype(np.float32)
    return bool(
        (single == affine).all() and ((single.view(np.uint32) & 0xFFF > 0) & (affine % 0.125 > 0)).any()
    )


def stretches_of(affine: Floats) -> tuple[float, bool]:
    """The most that a matrix stretches any length, and whether it stretches all alike."""
    squares = affine[:3, :3].T @ affine[:3, :3]
    if np.abs(squares - squares[0, 0] * np.eye(3)).max() <= _SIMILAR * squares[0, 0]:
        return float(np.sqrt(squares[0, 0])), True
    return float(np.linalg.norm(affine[:3, :3], 2)), False


def moved(precision: Floats, affine: Floats, normals: Floats | None = None) -> Floats:
    """Under a 4 x 4 matrix. Given the faces' normals, heights over them stretch by just what they do."""
    most = stretches_of(affine)[0]
    factors = np.full((1, 3), max(most, np.finfo(float).tiny))
    if normals is not None and most:
        linear = affine[:3, :3] / most
        areas = np.linalg.norm(normals @ np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]]).T, axis=1)
        heights = np.divide(abs(np.linalg.det(linear)), areas, out=np.ones(len(areas)), where=areas > 0)
        factors = most * np.column_stack([heights, heights, np.ones(len(areas))])
    rounding = polygons.DOUBLE_ERROR * np.abs(affine[:3, 3]).sum()
    return frozen(precision * factors + (rounding, 0, 2 * rounding))
