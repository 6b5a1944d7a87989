"""Cutting geometry off at the axis limits, where box coordinates are 0 and 1."""

from collections.abc import Callable

import numpy as np

from planecut.base.arrays import Bools, Floats
from planecut.mpl.polygons import Triangles

_ON_LIMIT = 1e-9  # What lies on a limit, but for rounding, is inside.


def clearances(points: Floats) -> Floats:
    """(..., 6): how far inside each wall of the box (..., 3) points are."""
    return np.concatenate([points, 1 - points], axis=-1) + _ON_LIMIT


def kept_intervals(heights: Floats) -> Floats:
    """(n, 2): the part of each segment where all of its (n, 2, k) heights are positive; reversed if none."""
    start, end = heights[:, 0], heights[:, 1]
    with np.errstate(all="ignore"):
        crossings = start / (start - end)
    first = np.where(start < 0, np.where(end < 0, 2, crossings), 0).max(axis=1)
    return np.column_stack([first, np.where(end < 0, crossings, 1).min(axis=1)])


def clipped_triangles(
    triangles: Triangles, chosen: Bools, walls: Callable[[Floats], Floats] = clearances
) -> Triangles:
    """With those of the chosen shapes cut at the box, or at other flat walls."""
    vertices, corners, shapes = triangles
    for wall in range(walls(vertices[:0]).shape[1]):
        heights = walls(vertices)[:, wall]
        outside = (heights[corners] < 0) & chosen[shapes, None]
        counts = outside.sum(axis=1)
        cut = np.flatnonzero((counts == 1) | (counts == 2))
        has_tip_inside = counts[cut] == 2
        # Turn each so that it starts at its tip: the corner that is alone on its side.
        tips = (outside[cut] != has_tip_inside[:, None]).argmax(axis=1)
        tip, left, right = corners[cut[:, None], (tips[:, None] + np.arange(3)) % 3].T
        crossings = []
        for other in (left, right):
            # Always from the inside out, so that the two triangles on a side get the same point.
            inner, outer = np.where(has_tip_inside, [tip, other], [other, tip])
            share = (heights[inner] / (heights[inner] - heights[outer]))[:, None]
            crossings.append(vertices[inner] + share * (vertices[outer] - vertices[inner]))
        on_left, on_right = len(vertices) + np.arange(2 * len(cut)).reshape(2, -1)
        vertices = np.concatenate([vertices, *crossings])
        parts = [
            (corners, shapes, counts == 0),
            (np.column_stack([tip, on_left, on_right]), shapes[cut], has_tip_inside),
            (np.column_stack([on_left, left, right]), shapes[cut], ~has_tip_inside),
            (np.column_stack([on_left, right, on_right]), shapes[cut], ~has_tip_inside),
        ]
        corners = np.concatenate([part[kept] for part, _, kept in parts])
        shapes = np.concatenate([part[kept] for _, part, kept in parts])
    order = np.argsort(shapes, kind="stable")
    return Triangles(vertices, corners[order], shapes[order])
