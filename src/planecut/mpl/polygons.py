"""Filled shapes to triangles: warped patches, rings with holes, and outlines that cross themselves.

Matplotlib fills by the non-zero rule. Ears are tried first; if they do not add up to the shape's signed area,
its outline crosses itself, and it is cut into trapezoids.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from planecut.base.arrays import (
    Bools,
    Floats,
    Ints,
    dots,
    normalized,
    owners_of,
    run_starts,
    successors_of,
    take_runs,
)
from planecut.geometry.filling import Regions, fill_regions, nested
from planecut.geometry.paths import Paths
from planecut.geometry.trapezoids import TRIANGLES, trapezoids_of
from planecut.geometry.triangulate import triangulate
from planecut.mpl.shapes import ShapePaths

# Relative errors below this, in a height or an area, are rounding: float32 data leaves 1e-7.
_ROUNDING = 1e-6
_MOST_TESTS = 250_000  # Pairs of rings or of sides to test for crossing: a few milliseconds.
_PLANES = np.array([(1, 2), (0, 2), (0, 1)])  # The axes that are left without each.


class Triangles(NamedTuple):
    """The vertices start with the rings' own points."""

    vertices: Floats
    corners: Ints
    """(t, 3) vertex numbers."""
    shapes: Ints
    """Ascending."""


class _Collector:
    def __init__(self, points: Floats) -> None:
        self._vertices, self._count = [points], len(points)
        self._corners: list[Ints] = [np.empty((0, 3), np.int64)]
        self._shapes: list[Ints] = [np.empty(0, np.int64)]

    def add_vertices(self, points: Floats) -> Ints:
        self._vertices.append(points)
        self._count += len(points)
        return np.arange(self._count - len(points), self._count)

    def add(self, corners: Ints, shapes: Ints | int) -> None:
        self._corners.append(corners.reshape(-1, 3))
        self._shapes.append(np.broadcast_to(shapes, corners.size // 3))

    def triangles(self) -> Triangles:
        corners, shapes = np.concatenate(self._corners), np.concatenate(self._shapes)
        if (shapes[1:] < shapes[:-1]).any():
            order = np.argsort(shapes, kind="stable")
            corners, shapes = corners[order], shapes[order]
        return Triangles(np.concatenate(self._vertices), corners, shapes)


def triangles_of(rings: ShapePaths, are_simple: Bools) -> Triangles:
    """`are_simple` tells of each shape whether its rings are known not to cross."""
    out = _Collector(rings.points)
    sizes, ring_counts = np.diff(rings.offsets), np.bincount(rings.shapes)
    alone = ring_counts[rings.shapes] == 1
    if len(own := np.flatnonzero(~alone & (sizes >= 3))):
        alone[own] = _add_holed(
            out, rings.points, *take_runs(rings.offsets, own), rings.shapes[own], are_simple
        )
    for size in np.unique(sizes[alone & (sizes >= 3)]).tolist():
        chosen = np.flatnonzero(alone & (sizes == size))
        corners, shapes = rings.offsets[chosen, None] + np.arange(size), rings.shapes[chosen]
        if size == 3:
            out.add(corners, shapes)
            continue
        done = (_add_quads if size == 4 else _add_fans)(out, rings.points, corners, shapes)
        if not done.all():
            _add_ears(out, rings.points, corners[~done], shapes[~done])
    return out.triangles()


def _add_quads(out: _Collector, points: Floats, corners: Ints, shapes: Ints) -> Bools:
    """Those whose first diagonal lies inside them, as nearly all of a surface's do."""
    quads = points.take(corners.T, axis=0)
    a, b, c = quads[1:] - quads[0]
    inside = dots(a, b) * dots(b, c) >= dots(a, c) * dots(b, b)  # (a x b) . (b x c) >= 0, by Lagrange.
    out.add(corners[inside][:, [0, 1, 2, 0, 2, 3]], shapes[inside].repeat(2))
    return inside


def _add_fans(out: _Collector, points: Floats, corners: Ints, shapes: Ints) -> Bools:
    """Warped patches, around their centres. Ears would stand up along their sides as fins."""
    polygons = points[corners]
    centres = polygons.mean(axis=1)
    spokes = polygons - centres[:, None]
    areas = np.cross(spokes, np.roll(spokes, -1, axis=1))
    normals = normalized(areas.sum(axis=1))
    # The centre must see every side from some direction. That of a rough height field does from above.
    turns = np.dstack([dots(areas, normals[:, None]), areas * np.sign(normals)[:, None]])
    least = -_ROUNDING * np.abs(areas).max(axis=(1, 2), keepdims=True)
    seen = (turns >= least).all(axis=1) & turns.any(axis=1)
    chosen: Bools = seen.any(axis=1) & _are_warped(spokes, normals)
    hubs = np.broadcast_to(out.add_vertices(centres[chosen])[:, None], corners[chosen].shape)
    fans = np.dstack([corners[chosen], np.roll(corners[chosen], -1, axis=1), hubs])
    out.add(fans, shapes[chosen].repeat(corners.shape[1]))
    return chosen


def _are_warped(spokes: Floats, normals: Floats) -> Bools:
    heights = np.abs(dots(spokes, normals[:, None])).max(axis=1)
    return heights > _ROUNDING * np.abs(spokes).max(axis=(1, 2))  # type: ignore[no-any-return]


def _add_ears(out: _Collector, points: Floats, corners: Ints, shapes: Ints) -> None:
    count, size = corners.shape
    positions, owners = triangulate(points, corners.ravel().astype(np.int32), np.arange(count + 1) * size)
    ears = corners.ravel()[positions]
    spokes = points[corners] - points[corners[:, :1]]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:])
    # A bow tie's signed area may vanish, so its plane is that of its largest triangle.
    normals = normalized(areas[np.arange(count), np.abs(areas).sum(axis=2).argmax(axis=1)])
    covered = np.bincount(owners, _double_areas(points[ears]), count)
    crossed = np.abs(covered - np.linalg.norm(areas.sum(axis=1), axis=1)) > _ROUNDING * covered
    crossed = (
        (crossed | (covered == 0) | _wind_twice(spokes, normals))
        & ~_are_warped(spokes, normals)
        & normals.any(axis=1)
    )
    out.add(ears[~crossed[owners]], shapes[owners][~crossed[owners]])
    for polygon in np.flatnonzero(crossed):
        _add_trapezoids(out, points[corners[polygon]], np.array([0, size]), normals[polygon], shapes[polygon])


def _wind_twice(polygons: Floats, normals: Floats) -> Bools:
    """Ears cover such an outline's inner loop twice, and so still add up to its signed area."""
    sides = np.roll(polygons, -1, axis=1) - polygons
    following = np.roll(sides, -1, axis=1)
    sines = dots(np.cross(sides, following), normals[:, None])
    turns = np.arctan2(sines, dots(sides, following))
    # The tip of a spike turns by half a circle in no certain direction.
    spikes = (np.abs(turns) > np.pi - _ROUNDING).sum(axis=1)
    twice: Bools = np.abs(turns.sum(axis=1)) > 3 * np.pi + 2 * np.pi * spikes
    return twice


def _double_areas(triangles: Floats) -> Floats:
    sides = triangles[:, 1:] - triangles[:, :1]
    return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)  # type: ignore[no-any-return]


def _add_holed(
    out: _Collector, points: Floats, positions: Ints, offsets: Ints, shapes: Ints, are_simple: Bools
) -> Bools:
    """Of rings that share a shape, those that have holes or are holes. Returns which are left."""
    owners, is_first = owners_of(offsets), run_starts(shapes)
    firsts, numbers = np.append(np.flatnonzero(is_first), len(shapes)), np.cumsum(is_first) - 1
    corners = points[positions]
    spokes = corners - corners[offsets[owners]]
    areas = np.add.reduceat(np.cross(spokes, spokes[successors_of(offsets)]), offsets[:-1])
    largest = np.lexsort((-np.abs(areas).sum(axis=1), numbers))[firsts[:-1]]
    normals = normalized(areas[largest])[numbers]
    signed = dots(areas, normals)
    flat = Paths(
        np.take_along_axis(corners, _PLANES[np.abs(normals).argmax(axis=1)[owners]], axis=1), offsets
    )

    def add_trapezoids(rings: Ints) -> None:
        indices, bounds = take_runs(offsets, rings)
        _add_trapezoids(out, corners[indices], bounds, normals[rings[0]], shapes[rings[0]])

    left, outlines, boxes = np.ones(len(shapes), bool), flat.tolist(), np.stack(flat.boxes())
    for start, end in pairwise(firsts.tolist()):
        if not are_simple[shapes[start]] and _are_tangled(
            outlines[start:end], boxes[:, start:end], signed[start:end]
        ):
            add_trapezoids(np.arange(start, end))
            left[start:end] = False
    if not left.any():
        return left
    plain = np.flatnonzero(left)
    order, starts = nested(flat.take(plain), np.ones(len(plain), bool), numbers[plain])
    members, starts = take_runs(starts, np.flatnonzero(np.diff(starts) > 1))
    if not len(members):
        return left
    rings = plain[order[members]]
    left[rings] = False
    ears, regions = fill_regions(flat, Regions(rings, starts))
    covered = np.bincount(regions, _double_areas(corners[ears]), len(starts) - 1)
    fits = np.abs(covered - np.abs(np.add.reduceat(signed[rings], starts[:-1]))) <= _ROUNDING * covered
    out.add(positions[ears[fits[regions]]], shapes[rings[starts[regions[fits[regions]]]]])
    for region in np.flatnonzero(~fits):
        add_trapezoids(rings[starts[region] : starts[region + 1]])
    return left


def _are_tangled(rings: list[Floats], boxes: Floats, areas: Floats) -> bool:
    """Whether rings cross or cover a place twice. Very many or long ones, as in maps, are taken not to."""
    if len(rings) ** 2 > _MOST_TESTS:
        return False
    (lows, highs), sizes = boxes, np.array([len(ring) for ring in rings])
    meet = (lows[:, None] <= highs).all(axis=2)
    firsts, seconds = np.nonzero(np.triu(meet & meet.T, 1))
    if sizes[firsts] @ sizes[seconds] > _MOST_TESTS:
        return False
    outlines = [Path(np.vstack([ring, ring[:1]])) for ring in rings] if len(firsts) else []
    windings = np.zeros(len(rings))
    for a, b in zip(firsts.tolist(), seconds.tolist(), strict=True):
        if outlines[a].intersects_path(outlines[b], filled=False):
            return True
        for inner, outer in ((a, b), (b, a)):
            if outlines[outer].contains_point(rings[inner][0]):
                windings[inner] += np.sign(areas[outer])
    return bool((windings * areas > 0).any())


def _add_trapezoids(out: _Collector, points: Floats, offsets: Ints, normal: Floats, shape: int) -> None:
    """Flat rings that cross."""
    plane = _PLANES[np.abs(normal).argmax()]
    quads, _ = trapezoids_of(points, offsets, np.zeros(len(offsets) - 1, np.int64), plane)
    out.add(out.add_vertices(quads.reshape(-1, 3)).reshape(-1, 4)[:, TRIANGLES], shape)
