"""Clipping polygons, polylines and segments.

A wall is given by the height of each point above it, and what lies at 0 or more is kept. So the same code
clips in any space where heights are linear: the world, a box, or homogeneous coordinates. Results say where
the new points lie between the old ones, which carries positions and any other attribute alike.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, offsets_of, owners_of, successors_of
from planecut.geometry.planar import Blend


class Clipped(NamedTuple):
    """The polygons or polylines that are left, in order."""

    corners: Blend
    """`corners.of(values)` gives their values from those of the old corners."""
    offsets: Ints
    sources: Ints
    """The number that each had."""


def clip_polygons(offsets: Ints, heights: Floats) -> Clipped:
    """At one wall (Sutherland and Hodgman 1974). Concave polygons may get sides that run along it twice."""
    corners, sides = _kept_and_crossings(successors_of(offsets), heights)
    sources = owners_of(offsets)[sides]
    return _grouped(corners, sources, sources, fewest=3)


def clip_polylines(offsets: Ints, heights: Floats) -> Clipped:
    """At one wall. A polyline that leaves and returns becomes several."""
    owners = owners_of(offsets)
    corners, sides = _kept_and_crossings(np.arange(len(owners)) + (np.diff(owners, append=-1) == 0), heights)
    # Points belong together until a vertex that is taken away, or the end of their polyline, comes between.
    return _grouped(corners, (np.cumsum(heights < 0) + owners)[sides], owners[sides], fewest=2)


def _kept_and_crossings(following: Ints, heights: Floats) -> tuple[Blend, Ints]:
    """Each side gives its start if that is kept, and then any crossing. Also returns each one's side."""
    crosses = np.sign(heights) * np.sign(heights[following]) < 0
    sides, is_crossing = np.nonzero(np.column_stack([heights >= 0, crosses]))
    ends = np.where(is_crossing, following[sides], sides)
    # Always from the kept end, so that the two faces on an edge get the same point.
    firsts, seconds = np.where(heights[sides] < 0, (ends, sides), (sides, ends))
    drops = np.where(is_crossing, heights[firsts] - heights[seconds], np.inf)
    return Blend(firsts, seconds, heights[firsts] / drops), sides


def _grouped(corners: Blend, groups: Ints, sources: Ints, fewest: int) -> Clipped:
    sizes = np.bincount(groups)
    kept = np.flatnonzero(sizes[groups] >= fewest)
    offsets = offsets_of(sizes[sizes >= fewest])
    return Clipped(corners.take(kept), offsets, sources[kept[offsets[:-1]]])


def clip_segments(heights: Floats) -> Floats:
    """(n, 2): from where to where in 0..1 each segment is inside all walls (Liang and Barsky 1984).

    Args:
        heights: (n, 2, walls): of each end above each wall. An empty interval ends before it starts.
    """
    start, end = heights[:, 0], heights[:, 1]
    crossings = np.divide(start, start - end, out=np.zeros_like(start), where=(start < 0) != (end < 0))
    low = np.where(start < 0, np.where(end < 0, 2, crossings), 0).max(axis=1)
    return np.column_stack([low, np.where(end < 0, crossings, 1).min(axis=1)])


def clip_to_box(segments: Floats, low: Floats, high: Floats) -> Floats:
    """The same for (n, 2, d) segments and a box with these corners, or one box for each."""
    return clip_segments(np.concatenate([segments - low, high - segments], axis=2))


def points_along(segments: Floats, weights: Floats) -> Floats:
    """(n, k, d) values at (n, k) parameters, from 0 to 1, along (n, 2, d) segments."""
    return segments[:, :1] * (1 - weights[..., None]) + segments[:, 1:] * weights[..., None]
