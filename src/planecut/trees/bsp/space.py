"""Users' points, boxes and eyes in two or three dimensions, checked and put in the core's three."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import polygons
from planecut.base.arguments import is_list
from planecut.base.arrays import Floats, as_points, as_queries, as_vector
from planecut.errors import InputError
from planecut.scene.camera import Camera
from planecut.trees.regions import half_spaces

ROUNDING = polygons.ROUNDING
"""A distance this small beside the coordinates it came from is float64 rounding."""

OUTWARD = np.array([[-1.0], [1.0]])
"""The way that each corner of a (2, d) box moves as it grows."""


def rounding_of(coordinates: Floats) -> float:
    """The distance that is float64 rounding among these."""
    return ROUNDING * float(np.abs(coordinates).max())


def lifted(points: Floats) -> Floats:
    """(..., 2) points in the plane z = 0; (..., 3) points as they are."""
    if points.shape[-1] == 3:
        return points
    return np.concatenate([points, np.zeros((*points.shape[:-1], 1))], axis=-1)


def as_rows(values: ArrayLike, what: str, dimensions: int) -> tuple[Floats, tuple[int, ...]]:
    """(..., dimensions) points as (n, 3), and the shape that has one answer for each."""
    points, shape = as_queries(values, what, dimensions)
    return lifted(points), shape


def as_row_pairs(dimensions: int, **named: ArrayLike) -> tuple[Floats, Floats, tuple[int, ...]]:
    """Two arrays of points, broadcast against each other, as `as_rows` gives them."""
    checked = [as_rows(values, what, dimensions) for what, values in named.items()]
    try:
        shape = np.broadcast_shapes(*(own for _, own in checked))
    except ValueError:
        shapes = " and ".join(str((*own, dimensions)) for _, own in checked)
        raise InputError(f"{' and '.join(named)} have shapes that do not match: {shapes}") from None
    first, second = (spread(rows.reshape(*own, 3), shape, (3,)) for rows, own in checked)
    return first, second, shape


def spread(values: Floats, shape: tuple[int, ...], own: tuple[int, ...]) -> Floats:
    """Values that each have the shape `own`, broadcast to `shape` and laid out in rows."""
    if values.shape != (*shape, *own):
        values = np.broadcast_to(values, (*shape, *own))
    return np.ascontiguousarray(values).reshape(math.prod(shape), *own)


def as_distance(value: float, what: str) -> float:
    if not isinstance(value, Real) or not 0 <= value < np.inf:
        raise InputError(f"{what} must be a finite number, 0 or more, not {value!r}")
    return float(value)


def as_box(values: ArrayLike, what: str, dimensions: int) -> Floats:
    """(2, dimensions): a lowest and a highest corner."""
    box = as_points(values, what, dimensions)
    if len(box) != 2 or not (box[0] < box[1]).all():
        raise InputError(f"{what} must be a low corner and a higher one, not {box.tolist()}")
    return box


def as_ray(ray: tuple[ArrayLike, ArrayLike], dimensions: int) -> tuple[Floats, Floats]:
    if not is_list(ray) or len(ray) != 2:
        raise InputError("a ray is its origin and its direction")
    return as_vector(ray[0], "origin", dimensions), _as_way(ray[1], dimensions)


def _as_way(direction: ArrayLike, dimensions: int) -> Floats:
    way = as_vector(direction, "direction", dimensions)
    if not way.any():
        raise InputError("direction must not be zero")
    return way


def as_eye(
    eye: ArrayLike | Camera | None, direction: ArrayLike | None, dimensions: int
) -> tuple[list[float], Floats]:
    """An eye in homogeneous coordinates, and the (k, 4) planes in front of which it sees."""
    if (eye is None) == (direction is None):
        raise InputError("give either an eye or a direction")
    if isinstance(eye, Camera):
        if dimensions != 3:
            raise InputError("a camera cannot look at a 2D tree; give the eye as 2 numbers")
        return [*-eye.axes[2], 0] if eye.is_orthographic else [*eye.eye, 1], half_spaces(eye)
    if eye is not None:
        return [*lifted(as_vector(eye, "eye", dimensions)), 1], np.empty((0, 4))
    assert direction is not None
    toward = _as_way(direction, dimensions)
    return [*lifted(toward / np.abs(toward).max()), 0], np.empty((0, 4))
