"""A plane between two lots of bars that cross in the picture.

Such a plane is parallel to both lots. So a sample of long edges is taken, pairs of them that cross suggest
its direction, and it is put where it parts the most pairs.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, normalized, run_starts
from planecut.geometry.planar import cross
from planecut.geometry.topology import components, weld
from planecut.scene.camera import Camera

_PROBES, _NORMALS = 192, 16
_LEAST_PARTED = 1 / 3  # Of the pairs.
_MOST_DIVIDED = 1 / 8  # Of the probes. One that the plane passes through crosses others on both sides.
_GOLDEN = (5**0.5 - 1) / 2


class Parting(NamedTuple):
    normal: Floats
    """Toward the eye."""
    offset: float
    length: float
    """The bars' mean."""

    def heights_of(self, corners: Floats, rounding: Floats) -> Floats:
        """(n, 3), for triangles. Within its `rounding`, each is on the plane."""
        heights = corners @ self.normal - self.offset
        return np.where(np.abs(heights) <= rounding[:, None], 0, heights)

    def are_bars(self, corners: Floats) -> Bools:
        return _are_bars(_long_edges(corners), self.length)


class _Clearance(NamedTuple):
    """The best along one direction."""

    parted: int
    width: float
    start: float


def parting_of(corners: Floats, rounding: Floats, camera: Camera) -> Parting | None:
    """For (n, 3, 3) triangles that may show, unless no plane is worth it."""
    edges = _long_edges(corners)
    ends = camera.project(edges)
    spans = np.diff(ends[..., :2].clip(0, camera.size), axis=1)[:, 0]
    # A longer edge crosses more, and those are longer too.
    totals = np.cumsum(np.where((ends[..., 2] > 0).all(axis=1), dots(spans, spans), 0))
    probes = np.searchsorted(totals, scattered(_PROBES) * totals[-1])
    pairs, ways = _crossing_pairs(ends[probes, :, :2]), np.diff(edges[probes], axis=1)[:, 0]
    if not len(pairs):
        return None
    tried = normalized(ways)[pairs[(scattered(_NORMALS) * len(pairs)).astype(np.int64)]]
    normals = np.cross(tried[:, 0], tried[:, 1])
    normals = normalized(normals[normals.any(axis=1)])
    length = float(np.linalg.norm(ways, axis=1).mean())
    is_bar = _are_bars(edges, length)
    is_bar[probes] = True
    lows, highs = _extents(corners[is_bar], np.cumsum(is_bar)[probes] - 1, normals)
    slack = rounding[probes]
    gaps = [_best_gap(low + slack, high - slack, pairs) for low, high in zip(lows, highs, strict=True)]
    best = max(range(len(gaps)), key=gaps.__getitem__, default=None)
    if best is None or gaps[best].parted < _LEAST_PARTED * len(pairs):
        return None

    normal, low, high, middle = (
        normals[best],
        lows[best],
        highs[best],
        gaps[best].start + gaps[best].width / 2,
    )
    is_under, is_over = high - slack <= middle, low + slack >= middle
    if (~is_under & ~is_over).mean() > _MOST_DIVIDED:
        return None
    # The gap may hold the hidden backs of the nearer bars, so the plane is laid right on the farther.
    if (-camera.axes[2] @ normal if camera.is_orthographic else camera.eye @ normal - middle) > 0:
        return Parting(normal, high[is_under].max(), length)
    return Parting(-normal, -low[is_over].min(), length)


def scattered(count: int) -> Floats:
    """Fractions that are evenly spread, but keep step with no pattern in a mesh."""
    return np.arange(count, dtype=np.float64) * _GOLDEN % 1


def bodies_of(corners: Floats) -> Ints:
    """A number for each triangle, which it shares with those that it has a corner in common with."""
    places, numbers = weld(corners.reshape(-1, 3))
    numbers = numbers.reshape(-1, 3)
    return components(len(places), np.concatenate([numbers[:, :2], numbers[:, 1:]]))[numbers[:, 0]]


def _long_edges(corners: Floats) -> Floats:
    """(n, 2, 3): each triangle's second longest side. The longest is mostly a diagonal."""
    sides = np.roll(corners, -1, axis=1) - corners
    starts = dots(sides, sides).argsort(axis=1)[:, 1:2]
    edges: Floats = corners[np.arange(len(corners))[:, None], (starts + np.arange(2)) % 3]
    return edges


def _crossing_pairs(segments: Floats) -> Ints:
    sides = np.sign(cross(np.diff(segments, axis=1)[:, None], segments[None] - segments[:, None, :1]))
    is_astride = sides[..., 0] * sides[..., 1] < 0
    return np.argwhere(np.triu(is_astride & is_astride.T))


def _are_bars(edges: Floats, usual: float) -> Bools:
    are_long: Bools = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) > usual / 8
    return are_long


def _extents(corners: Floats, probes: Ints, normals: Floats) -> tuple[Floats, Floats]:
    """(normals, probes) twice: how low and how high the body of each probed triangle reaches."""
    bodies = bodies_of(corners)
    order = np.argsort(bodies)
    firsts = np.flatnonzero(run_starts(bodies[order]))
    heights, starts = normals @ corners[order].reshape(-1, 3).T, 3 * firsts
    own = np.searchsorted(bodies[order[firsts]], bodies[probes])
    lows, highs = (extreme.reduceat(heights, starts, axis=1)[:, own] for extreme in (np.minimum, np.maximum))
    return lows, highs


def _best_gap(lows: Floats, highs: Floats, pairs: Ints) -> _Clearance:
    """Each pair is parted by a range of heights. The best lies in the most of those."""
    starts, ends = highs[pairs].min(axis=1), lows[pairs].max(axis=1)
    starts, ends = np.sort(starts[starts < ends]), np.sort(ends[starts < ends])
    if not len(starts):
        return _Clearance(0, 0, 0)
    ended = np.searchsorted(ends, starts, "right")
    best = np.argmax(counts := np.arange(1, len(starts) + 1) - ended)
    start, end = starts[best], ends[ended[best]]
    return _Clearance(counts[best], end - start, start)
