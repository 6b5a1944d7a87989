"""The distance between two shapes, or how deep they overlap.

Two shapes touch when the offset between their centres lies in the shape that has the arms of both. The
distance to that is the widest gap along any direction, and the best direction is square to two arms or points
away from one edge.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Bools, Floats, as_floats, normalized
from planecut.motion.shapes import Shape, as_shape, common_shape
from planecut.trees.bsp.space import ROUNDING, as_rows, spread

_BATCH = 1024  # Two boxes have some 200 directions to try.


class Separation(NamedTuple):
    """How two shapes stand to each other.

    Attributes:
        distance: between their surfaces. If negative, it is the shortest move that parts them.
        normal: the unit direction that takes the first away from the second fastest.
        overlapping: whether they share more than their surfaces.
    """

    distance: Floats
    normal: Floats
    overlapping: Bools


def separation(
    first: Shape | ArrayLike, first_position: ArrayLike, second: Shape | ArrayLike, second_position: ArrayLike
) -> Separation:
    """How far apart two shapes are, or how deep they overlap. The arguments broadcast.

    Args:
        first, second: shapes. A number is a sphere's radius. A capsule's default axis is z, and y in 2D.
        first_position, second_position: (..., d), of their centres.
    """
    dimensions = 2 if as_floats(first_position, "first_position").shape[-1:] == (2,) else 3
    own, own_count = as_rows(first_position, "first_position", dimensions)
    other, other_count = as_rows(second_position, "second_position", dimensions)
    forms = as_shape(first), as_shape(second)
    arms = [form.arms(dimensions, np.eye(dimensions)[-1]) for form in forms]
    shape = common_shape(
        first_position=own_count,
        second_position=other_count,
        first=common_shape(radius=forms[0].radius.shape, shape=arms[0].shape[:-2]),
        second=common_shape(radius=forms[1].radius.shape, shape=arms[1].shape[:-2]),
    )
    own = own.reshape(*own_count, 3)[..., :dimensions]
    other = other.reshape(*other_count, 3)[..., :dimensions]
    offsets = spread(own - other, shape, (dimensions,))
    both = np.concatenate([spread(some, shape, some.shape[-2:]) for some in arms], axis=1)

    gaps, normals = np.empty(len(offsets)), np.empty(offsets.shape)
    for start in range(0, len(offsets), _BATCH):
        some = slice(start, start + _BATCH)
        gaps[some], normals[some] = _widest_gaps(offsets[some], both[some])
    radii = forms[0].radius + forms[1].radius
    distances = gaps.reshape(shape) - radii
    scales = (np.abs(own) + np.abs(other)).max(axis=-1) + np.abs(both).sum(axis=(1, 2)).reshape(shape) + radii
    return Separation(distances[()], normals.reshape(*shape, dimensions), distances < -ROUNDING * scales)


def _widest_gaps(offsets: Floats, arms: Floats) -> tuple[Floats, Floats]:
    ways = normalized(np.concatenate([_side_normals(arms), *_ways_from_edges(offsets, arms)], axis=1))
    heights = np.einsum("nwd,nd->nw", ways, offsets)
    gaps = np.abs(heights) - np.abs(ways @ np.swapaxes(arms, 1, 2)).sum(axis=2)
    best = np.arange(len(offsets)), np.argmax(np.where(ways.any(axis=2), gaps, -np.inf), axis=1)
    return gaps[best], ways[best] * np.where(heights[best] < 0, -1, 1)[:, None] + 0.0


def _side_normals(arms: Floats) -> Floats:
    """The axes count as arms too, so that a flat sum still has sides."""
    count, _, dimensions = arms.shape
    axes = np.broadcast_to(np.eye(dimensions), (count, dimensions, dimensions))
    headings = np.concatenate([normalized(arms), axes], axis=1)
    if dimensions == 2:
        return np.stack([headings[..., 1], -headings[..., 0]], axis=-1)
    first, second = np.array(list(combinations(range(headings.shape[1]), 2))).T
    return np.cross(headings[:, first], headings[:, second])


def _ways_from_edges(offsets: Floats, arms: Floats) -> list[Floats]:
    """To each offset from the nearest point of every segment that may be an edge of the sum."""
    ways = [offsets[:, None]]
    for along in range(arms.shape[1]):
        signs = np.array(list(product((-1.0, 1.0), repeat=arms.shape[1] - 1)))
        from_middles = offsets[:, None] - signs @ np.delete(arms, along, axis=1)
        heading = normalized(arms[:, along, None])
        reach = np.linalg.norm(arms[:, along, None], axis=2, keepdims=True)
        heights = (from_middles * heading).sum(axis=2, keepdims=True)
        ways.append(from_middles - heading * np.clip(heights, -reach, reach))
    return ways
