"""Convex cells in the plane, many at a time. Their corners run in the order that gives a positive area."""

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import polygons
from planecut.base.arrays import Bools, Floats, as_points, owners_of, successors_of
from planecut.errors import InputError
from planecut.geometry.paths import Paths

# In radians: a corner that turns the wrong way by less is a straight one, rounded to float32.
_STRAIGHT = 1e-6

UNIT_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


def as_convex(polygon: ArrayLike) -> Floats:
    """A convex polygon's corners, given in either order and perhaps with the first repeated."""
    corners: Floats = as_points(polygon, "polygon", 2)
    corners = np.asarray(corners[(corners != np.roll(corners, -1, axis=0)).any(axis=1)], np.float64)
    area = Paths.of([corners]).signed_areas()[0] if len(corners) > 2 else 0
    if area == 0:
        raise InputError("the polygon must be convex and have an area")
    corners = corners if area > 0 else corners[::-1]
    x, y = edges_of(Paths.of([corners])).T
    turns = (np.diff(np.arctan2(y, x), append=np.arctan2(y[0], x[0])) + _STRAIGHT) % (2 * np.pi)
    if turns.sum() > 3 * np.pi:  # Each dent, and each further time round, adds a whole turn.
        raise InputError("the polygon must be convex")
    return corners


def rectangle(width: float, height: float) -> Floats:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float64)


def cut_by_lines(cells: Paths, lines: Floats) -> Paths:
    """Cell i's part below its line as piece 2i, and the part above as 2i + 1. Either may have no corners.

    A line (a, b, c) has the points with a x + b y > c above it.
    """
    return Paths(*polygons.cut_by_lines(cells.points, cells.offsets, np.ascontiguousarray(lines, np.float64)))


def are_divided(pieces: Paths) -> Bools:
    """For each cell that `cut_by_lines` was given, whether its line went through it."""
    return np.asarray(np.diff(pieces.offsets).reshape(-1, 2).all(axis=1))


def are_above(points: Floats, lines: Floats) -> Bools:
    """The arrays broadcast."""
    return points[..., 0] * lines[..., 0] + points[..., 1] * lines[..., 1] > lines[..., 2]


def extents_of(cells: Paths, normals: Floats) -> tuple[Floats, Floats]:
    """Each cell's least and greatest offset along its own normal."""
    x, y = (cells.points * normals[owners_of(cells.offsets)]).T
    return np.minimum.reduceat(x + y, cells.offsets[:-1]), np.maximum.reduceat(x + y, cells.offsets[:-1])


def edges_of(cells: Paths) -> Floats:
    """The vector from each corner to the next."""
    return cells.points[successors_of(cells.offsets)] - cells.points


def perimeters_of(cells: Paths) -> Floats:
    x, y = edges_of(cells).T
    # Not hypot, whose last bit differs between machines.
    return np.bincount(owners_of(cells.offsets), np.sqrt(x * x + y * y), len(cells)).astype(np.float64)
