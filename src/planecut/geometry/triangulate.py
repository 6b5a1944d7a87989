"""Polygons to triangles, in face order and with each polygon's winding."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from planecut._core.polygons import delaunay, swept
from planecut.base import jobs
from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    dots,
    normalized,
    offsets_of,
    owners_of,
    steps_of,
)
from planecut.geometry.planar import cross

# Above this, a convex polygon is cut ear by ear: a fan's slivers would cross everything behind them.
_LARGEST_FAN = 8
# More ears than this are flipped into plump triangles, for the same reason.
_MOST_EARS = 12
# Ear clipping searches the whole outline for each hole. More than this are filled by a sweep, if it can.
_MOST_HOLES = 64
# An angle below this is rounding: a polygon a million of its sizes from the origin has 1e-10.
_ROUNDING = 1e-8
_EASING = 1e-6  # Of a side's length: well above rounding, and too little to pass another corner.


def triangulate(vertices: Floats, corners: Indices, offsets: Ints) -> tuple[Ints, Indices]:
    """Each triangle as (t, 3) positions in `corners`, and the (t,) face that it came from."""
    sizes = np.diff(offsets)
    if len(corners) == 3 * len(sizes):
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes), dtype=np.int32)

    triangles, sources = [], []
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        faces = np.flatnonzero(sizes == size)
        polygons = vertices[corners[offsets[faces, None] + np.arange(size)]]
        for cut, owners in _cut(polygons - polygons[:, :1]):
            triangles.append(offsets[faces[owners], None] + cut)
            sources.append(faces[owners])
    source = np.concatenate(sources).astype(np.int32)
    order = np.argsort(source, kind="stable")
    return np.concatenate(triangles)[order], source[order]


def strip_triangles(offsets: Ints, *, fans: bool = False) -> Ints:
    """(t, 3) positions among the flat corners of triangle strips, or of fans, all wound as their first."""
    owners, steps = steps_of(np.maximum(np.diff(offsets) - 2, 0))
    starts = offsets[owners]
    if fans:
        return np.column_stack([starts, starts + steps + 1, starts + steps + 2])
    odd = steps % 2
    return np.column_stack([starts + steps + odd, starts + steps + 1 - odd, starts + steps + 2])


def _cut(polygons: Floats) -> list[tuple[Ints, Ints]]:
    """For (m, k, 3) polygons that start at the origin: batches of (t, 3) corners, and their polygons."""

    def alike(chosen: Bools, pattern: Ints) -> tuple[Ints, Ints]:
        return np.tile(pattern, (int(chosen.sum()), 1)), np.flatnonzero(chosen).repeat(len(pattern))

    size = polygons.shape[1]
    pattern = _convex_pattern(size)
    if size == 3:
        return [alike(np.ones(len(polygons), bool), pattern)]
    fan = np.cross(polygons[:, 1:-1], polygons[:, 2:])
    if size == 4:
        # The diagonal from corner 0 lies outside just if the two triangles face opposite ways.
        agreement = dots(fan[:, 0], fan[:, 1])
        other = np.cross(polygons[:, 1:3] - polygons[:, :2], polygons[:, 3:] - polygons[:, 1:2])
        inside = agreement >= np.minimum(dots(other[:, 0], other[:, 1]), 0)
        return [alike(inside, pattern), alike(~inside, (pattern + 1) % 4)]
    normals = normalized(fan.sum(axis=1))
    convex = _are_convex(polygons, normals)
    if convex.all():
        return [alike(convex, pattern)]
    ears, owners = _clip_ears(_flattened(polygons[~convex], normals[~convex]), np.array([size]))
    return [alike(convex, pattern), (ears, np.flatnonzero(~convex)[owners])]


def _are_convex(polygons: Floats, normals: Floats) -> Bools:
    edges = np.roll(polygons, -1, axis=1) - polygons
    following = np.roll(edges, -1, axis=1)
    turns = np.arctan2(
        np.einsum("mki,mi->mk", np.cross(edges, following), normals),
        dots(edges, following),
    )
    # One whole turn: a star makes more, and a repeated corner hides the turn that is made there.
    convex: Bools = (
        (turns >= 0).all(axis=1)
        & (np.abs(turns.sum(axis=1) - 2 * np.pi) < 1)
        & np.all(edges.any(axis=2), axis=1)
    )
    return convex


def _convex_pattern(size: int) -> Ints:
    ring = np.arange(size)
    rounds = []
    while len(ring) > _LARGEST_FAN:
        tips = np.arange(1, len(ring), 2)
        rounds.append(np.column_stack([ring[tips - 1], ring[tips], ring[(tips + 1) % len(ring)]]))
        ring = ring[::2]
    return np.concatenate(
        [*rounds, np.column_stack([np.zeros(len(ring) - 2, np.int64), ring[1:-1], ring[2:]])]
    )


def ear_triangles(points: Floats, offsets: Ints) -> Ints:
    """(t, 3) corner numbers that fill an outline less its holes, which follow it. They are wound as it is."""
    points = points - points[0]
    normal = normalized(np.cross(points[: offsets[1] - 1], points[1 : offsets[1]]).sum(axis=0))
    return _clip_ears(_flattened(points[None], normal[None]), offsets[1:])[0]


def fill_rings(points: Floats, offsets: Ints) -> Ints:
    """The same for (k, 2) points, but counter-clockwise."""
    return _clip_ears(points[None], offsets[1:])[0]


def _flattened(polygons: Floats, normals: Floats) -> Floats:
    """(m, k, 2): polygons that start at the origin, as seen along their normals, so counter-clockwise."""
    heights = np.einsum("mki,mi->mk", polygons, normals)
    # A flat polygon only loses a coordinate, which keeps corners that touch a side exactly on it.
    warped = np.abs(heights).max(axis=1) > _ROUNDING * np.abs(polygons).max(axis=(1, 2))
    polygons = polygons - (heights * warped[:, None])[:, :, None] * normals[:, None]
    axis = np.argmax(np.abs(normals), axis=1)
    turn = np.where(normals[np.arange(len(axis)), axis] < 0, -1, 1)
    kept = np.column_stack([axis + turn, axis - turn]) % 3
    return np.ascontiguousarray(np.take_along_axis(polygons, kept[:, None], axis=2))


def _clip_ears(outlines: Floats, ring_ends: Ints) -> tuple[Ints, Ints]:
    """(t, 3) corner numbers that fill (m, k, 2) outlines, and the outline of each."""
    ends = ring_ends.astype(np.uint32)
    cuts = []
    for number, outline in enumerate(outlines):
        cuts.append(_ears(outline, ends))
        if number % 4096 == 4095:
            jobs.report("triangulating", number / len(outlines))
    if len(ends) == 1:
        for number in _misfilled(outlines, cuts).tolist():
            cuts[number] = _best_retry(outlines[number], cuts[number])
    triangles, owners, areas = _gathered(outlines, cuts)
    backwards = np.bincount(owners, areas, len(cuts))[owners] < 0
    return np.where(backwards[:, None], triangles[:, ::-1], triangles), owners


def _ears(points: Floats, ring_ends: NDArray[np.uint32]) -> Ints:
    from mapbox_earcut import triangulate_float64

    points = np.ascontiguousarray(points)
    if len(ring_ends) <= _MOST_HOLES or not len(ears := swept(points, ring_ends.astype(np.int64))):
        ears = triangulate_float64(points, ring_ends).reshape(-1, 3).astype(np.int64)
    return ears if len(ears) <= _MOST_EARS else delaunay(points, ears)


def _gathered(outlines: Floats, cuts: list[Ints]) -> tuple[Ints, Ints, Floats]:
    """All triangles, the outline of each, and twice its signed area."""
    triangles, owners = np.concatenate(cuts), owners_of(offsets_of([len(cut) for cut in cuts]))
    a, b, c = outlines[owners, triangles.T]
    return triangles, owners, cross(b - a, c - a)


def _area_errors(outlines: Floats, cuts: list[Ints]) -> Floats:
    _, owners, areas = _gathered(outlines, cuts)
    wanted = np.abs(cross(outlines, np.roll(outlines, -1, axis=1)).sum(axis=1))
    errors: Floats = np.abs(np.bincount(owners, np.abs(areas), len(cuts)) - wanted)
    return errors


def _misfilled(outlines: Floats, cuts: list[Ints]) -> Ints:
    sizes = np.ptp(outlines, axis=1).max(axis=1)
    return np.flatnonzero(_area_errors(outlines, cuts) > _ROUNDING * sizes**2)


def _best_retry(outline: Floats, cut: Ints) -> Ints:
    """Ears may be cut across a spike of no width, or across a point where the outline touches itself.

    So this tries without the spikes, and then with each corner drawn a little toward its neighbours.
    """
    kept = _without_spikes(outline)
    ring, ends = outline[kept], np.array([len(kept)], np.uint32)
    pulls = np.roll(ring, 1, axis=0) + np.roll(ring, -1, axis=0) - 2 * ring
    cuts = [cut, *(kept[_ears(ring + fraction * pulls, ends)] for fraction in (0, _EASING))]
    return cuts[int(_area_errors(np.array([outline] * len(cuts)), cuts).argmin())]


def _without_spikes(outline: Floats) -> Ints:
    def is_tip(before: int, corner: int, after: int) -> bool:
        """A corner that repeats a neighbour counts too."""
        arriving, leaving = outline[corner] - outline[before], outline[after] - outline[corner]
        return bool(abs(cross(arriving, leaving)) <= -_ROUNDING * (arriving @ leaving))

    kept: deque[int] = deque()
    for corner in range(len(outline)):
        while len(kept) > 1 and is_tip(kept[-2], kept[-1], corner):
            kept.pop()
        kept.append(corner)
    while len(kept) > 2:  # Where the ring closes.
        if is_tip(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif is_tip(kept[-1], kept[0], kept[1]):
            kept.popleft()
        else:
            break
    return np.array(kept, np.int64)
