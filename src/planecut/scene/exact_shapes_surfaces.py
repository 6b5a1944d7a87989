"""The unit sphere, cylinder and cone round the z axis: where lines cross them, and what is there.

See `Quadric.crossings` and `Quadric.surface_points` for the arrays.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints

_RIM = 1 + 1e-12  # A side and a cap overlap by more than their rounding, so that no ray passes between them.


class SurfacePoints(NamedTuple):
    """Points on a shape, in its own space."""

    normals: Floats  # Outward, of any length.
    uv: Floats  # From 0 to 1, before tiling.
    faces: Ints  # Of the tessellation.


def sphere_crossings(origins: Floats, directions: Floats) -> Floats:
    return _roots(_dot(directions, directions), _dot(origins, directions), _dot(origins, origins) - 1)


def sphere_points(points: Floats, parts: Ints, segments: Ints) -> SurfacePoints:
    x, y, z = points.T
    u, v = _turn(points), np.arctan2(np.hypot(x, y), -z) / np.pi
    return SurfacePoints(
        points, np.column_stack([u, v]), _step(v, (segments + 1) // 2) * segments + _step(u, segments)
    )


def cylinder_crossings(origins: Floats, directions: Floats) -> Floats:
    start, way = origins[:2], directions[:2]
    side = _roots(_dot(way, way), _dot(start, way), _dot(start, start) - 1)
    caps = [_on_cap(origins, directions, height) for height in (-1, 1)]
    return np.vstack([_between_caps(side, origins, directions), *caps])


def cylinder_points(points: Floats, parts: Ints, segments: Ints) -> SurfacePoints:
    return _side_or_cap(points, parts, segments, 0)


def cone_crossings(origins: Floats, directions: Floats) -> Floats:
    start, way = origins[:2], directions[:2]
    radius, growth = (1 - origins[2]) / 2, -directions[2] / 2
    side = _roots(
        _dot(way, way) - growth**2, _dot(start, way) - radius * growth, _dot(start, start) - radius**2
    )
    return np.vstack([_between_caps(side, origins, directions), _on_cap(origins, directions, -1)])


def cone_points(points: Floats, parts: Ints, segments: Ints) -> SurfacePoints:
    return _side_or_cap(points, parts, segments, 0.5)


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("in,in->n", a, b)
    return products


def _roots(a: Floats, half_b: Floats, c: Floats) -> Floats:
    """(2, n): the solutions of a t^2 + b t + c = 0, by the form in which nothing cancels."""
    q = -half_b - np.copysign(np.sqrt(half_b**2 - a * c), half_b)
    return np.stack([q / a, c / q])


def _between_caps(t: Floats, origins: Floats, directions: Floats) -> Floats:
    return np.where(np.abs(origins[2] + t * directions[2]) <= _RIM, t, np.nan)


def _on_cap(origins: Floats, directions: Floats, height: float) -> Floats:
    t = (height - origins[2]) / directions[2]
    across = origins[:2] + t * directions[:2]
    return np.where(_dot(across, across) <= _RIM, t, np.nan)


def _turn(points: Floats) -> Floats:
    """The part of a full turn round the z axis, from the x axis."""
    turns: Floats = np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi)
    return turns + (turns < 0)


def _step(fractions: Floats, steps: Ints) -> Ints:
    return np.minimum((fractions * steps).astype(np.int64), steps - 1)


def _side_or_cap(points: Floats, parts: Ints, segments: Ints, taper: float) -> SurfacePoints:
    """On a solid whose radius shrinks by `taper` for each unit of height."""
    u, on_side = _turn(points), (parts == 0)[:, None]
    sideways = np.column_stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), np.full(len(u), taper)])
    return SurfacePoints(
        np.where(on_side, sideways, np.outer(2 * parts - 3, (0, 0, 1))),
        np.where(on_side, np.column_stack([u, (points[:, 2] + 1) / 2]), (points[:, :2] + 1) / 2),
        np.where(parts == 0, _step(u, segments), segments + parts - 1),
    )
