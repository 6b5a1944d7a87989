"""2D outlines with holes, filled with faces that meet edge to edge."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_list
from planecut.base.arrays import Floats, Ints, as_points, offsets_of, successors_of
from planecut.errors import InputError
from planecut.geometry.planar import cross
from planecut.geometry.triangulate import fill_rings

# Rounding moves a point off a line, or changes an area, by far less than this part of the outline's size.
_ROUNDING = 1e-9


def oriented_rings(
    outline: ArrayLike, holes: Iterable[ArrayLike], what: str = "outline"
) -> tuple[Floats, Ints]:
    """The rings' points and offsets: the outline counter-clockwise, holes clockwise, no point repeated."""
    rings = [_as_ring(outline, what)]
    rings += [
        _as_ring(hole, f"holes[{number}]")[::-1]
        for number, hole in enumerate(as_list(holes, "holes", "outlines"))
    ]
    return np.concatenate(rings), offsets_of([len(ring) for ring in rings])


def fill(points: Floats, offsets: Ints) -> Ints:
    """Counter-clockwise faces over oriented rings: (1, k) without holes, otherwise (t, 3)."""
    local = points - points[0]
    triangles = fill_rings(local, offsets)
    a, b, c = local[triangles.T]
    areas = cross(b - a, c - a)
    following = successors_of(offsets)
    if not np.isclose(np.abs(areas).sum(), cross(local, local[following]).sum(), rtol=_ROUNDING, atol=0):
        raise InputError("an outline must not cross itself, and its holes must lie inside it and apart")
    if len(offsets) == 2:
        return np.arange(len(points))[None]
    if len(triangles) == len(points) + 2 * (len(offsets) - 3):  # By Euler's formula, no point was skipped.
        return triangles[::-1]
    return _split_at_skipped_points(triangles, local, following)


def _split_at_skipped_points(triangles: Ints, points: Floats, following: Ints) -> Ints:
    """Ear clipping runs edges straight through collinear points, which would leave a solid open there."""
    edges = {edge for a, b, c in triangles.tolist() for edge in ((a, b), (b, c), (c, a))}
    edges |= {(end, start) for start, end in enumerate(following.tolist())}
    unmatched = {(start, end) for start, end in edges if (end, start) not in edges}
    candidates = np.unique(np.array(list(unmatched), np.int64))

    finished, waiting = [], triangles.tolist()
    while waiting:
        a, b, c = waiting.pop()
        for start, end, apex in ((a, b, c), (b, c, a), (c, a, b)):
            if (start, end) in unmatched and (stops := _points_between(points, candidates, start, end)):
                waiting += [[*step, apex] for step in pairwise([start, *stops, end])]
                unmatched.remove((start, end))
                break
        else:
            finished.append((a, b, c))
    return np.array(finished)


def _points_between(points: Floats, candidates: Ints, start: int, end: int) -> list[int]:
    edge, toward = points[end] - points[start], points[candidates] - points[start]
    along, across = toward @ edge / (edge @ edge), cross(toward, edge) / (edge @ edge)
    inside = (np.abs(across) <= _ROUNDING) & (along > _ROUNDING) & (along < 1 - _ROUNDING)
    stops: list[int] = candidates[inside][np.argsort(along[inside])].tolist()
    return stops


def _as_ring(values: ArrayLike, what: str) -> Floats:
    ring = as_points(values, what, 2)
    ring = ring[(ring != np.roll(ring, -1, axis=0)).any(axis=1)]
    area = cross(ring - ring[:1], np.roll(ring, -1, axis=0) - ring[:1]).sum()
    if area == 0:
        raise InputError(f"{what} must enclose an area")
    counter_clockwise: Floats = ring if area > 0 else ring[::-1]
    return counter_clockwise
