"""Cutting geometry off at the axis limits, where box coordinates are 0 and 1."""

from collections.abc import Callable

import numpy as np

from planecut.base.arrays import Bools, Floats, owners_of
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.triangulate import strip_triangles
from planecut.mpl.polygons import Triangles

_ON_LIMIT = 1e-9  # What lies on a limit, but for rounding, is inside.


def clearances(points: Floats) -> Floats:
    """(..., 6): how far inside each wall of the box (..., 3) points are."""
    return np.concatenate([points, 1 - points], axis=-1) + _ON_LIMIT


def clipped_triangles(
    triangles: Triangles, chosen: Bools, walls: Callable[[Floats], Floats] = clearances
) -> Triangles:
    """With those of the chosen shapes cut at the box, or at other flat walls."""
    vertices, corners, shapes = triangles
    for wall in range(walls(vertices[:0]).shape[1]):
        heights = walls(vertices)[:, wall]
        is_cut = (heights[corners] < 0).any(axis=1) & chosen[shapes]
        old = corners[is_cut].ravel()
        blend, offsets, sources = clip_polygons(np.arange(0, len(old) + 1, 3), heights[old])
        numbers, crossings = old[blend.firsts], np.flatnonzero(blend.weights)
        numbers[crossings] = len(vertices) + np.arange(len(crossings))
        vertices = np.concatenate([vertices, blend.take(crossings).of(vertices[old])])
        fans = strip_triangles(offsets, fans=True)
        corners = np.concatenate([corners[~is_cut], numbers[fans]])
        shapes = np.concatenate([shapes[~is_cut], shapes[is_cut][sources[owners_of(offsets)[fans[:, 0]]]]])
    order = np.argsort(shapes, kind="stable")
    return Triangles(vertices, corners[order], shapes[order])
