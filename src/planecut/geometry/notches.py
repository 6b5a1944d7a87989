"""The part of a triangle that is inside several walls at once, and the rest of it.

The rest is cut into triangles with no new corner but those of the notch, so neighbours still share their
sides. Each side of the notch is joined to the triangle's corner that lies furthest behind it, and each side
of the triangle to the notch's corner at which that choice changes.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, owners_of, steps_of, successors_of
from planecut.geometry.clipping import clip_polygons


class Pieces(NamedTuple):
    """Convex polygons within triangles."""

    weights: Floats
    """(n, 3): each corner's, of the corners of its triangle."""
    heights: Floats
    """(n, walls): exactly 0 on a wall."""
    offsets: Ints
    triangles: Ints


def inside_walls(heights: Floats, contacts: Floats) -> Pieces:
    """What lies at 0 or more above every wall.

    Args:
        heights: (n, 3, walls), of the triangles' corners.
        contacts: (n, 3): how near to a wall is on it.
    """
    count, _, walls = heights.shape
    table = np.column_stack([heights.reshape(-1, walls), np.tile(np.eye(3), (count, 1)), contacts.ravel()])
    offsets, triangles = 3 * np.arange(count + 1), np.arange(count)
    for wall in range(walls):
        blend, offsets, sources = clip_polygons(offsets, table[:, wall])
        table, triangles = blend.of(table), triangles[sources]
        table[blend.weights > 0, wall] = 0
        table[:, :walls] *= np.abs(table[:, :walls]) > table[:, -1:]
    return Pieces(table[:, walls:-1], table[:, :walls], offsets, triangles)


def around(notches: Pieces, heights: Floats) -> tuple[Floats, Ints]:
    """(m, 3, 3) weights of the triangles that are left around the notches, and whose each is."""
    owners, following = notches.triangles[owners_of(notches.offsets)], successors_of(notches.offsets)
    # A triangle's own sides are walls too. One that it lies in bounds nothing.
    at_corners = np.concatenate([np.broadcast_to(np.eye(3), (len(owners), 3, 3)), heights[owners]], axis=2)
    is_on = (np.column_stack([notches.weights, notches.heights]) == 0) & at_corners.any(axis=1)
    walls = (is_on & is_on[following]).argmax(axis=1)
    apexes = at_corners[np.arange(len(owners)), :, walls].argmin(axis=1)
    starts, ends, corners = notches.weights, notches.weights[following], np.eye(3)
    sides, steps = steps_of((apexes[following] - apexes) % 3)
    firsts = (apexes[sides] + steps) % 3
    weights = np.concatenate(
        [
            np.stack([ends, starts, corners[apexes]], axis=1),
            np.stack([ends[sides], corners[firsts], corners[(firsts + 1) % 3]], axis=1),
        ]
    )
    has_area = (weights.max(axis=1) > 0).all(axis=1)
    return weights[has_area], np.append(owners, owners[sides])[has_area]
