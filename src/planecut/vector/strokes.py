"""From loose segments in the picture to clean strokes: merged, chained, and ordered for a pen."""

from typing import NamedTuple

import numpy as np

from planecut._core import lines
from planecut.base.arrays import Bools, Floats, Indices, Ints, offsets_of, steps_of
from planecut.geometry.dashes import lengths_of
from planecut.geometry.paths import Paths

# Of the picture's size: above what float32 or six decimals leave between lines that were meant to coincide,
# and under the step of a file's coordinates.
_COINCIDENT = 4e-6


class Network(NamedTuple):
    """Segments that share their ends."""

    nodes: Floats
    links: Indices

    @classmethod
    def merging(cls, ends: Floats, radius: float) -> tuple["Network", Indices]:
        """The (n, 2, 2) segments, less what earlier ones cover, and the segment that each link is part of."""
        points = ends.reshape(-1, 2)
        labels, leaders = lines.clusters(points, radius)
        nodes = points.take(leaders, axis=0)
        remainders = lines.remainders(nodes, labels.reshape(-1, 2), radius)
        return cls(nodes, np.ascontiguousarray(remainders[:, 1:])), remainders[:, 0]

    def take(self, chosen: Ints) -> "Network":
        return Network(self.nodes, self.links.take(chosen, axis=0))

    def chained(self, groups: Ints | None = None) -> "Chains":
        """Long polylines, each within one group. At a junction they go as straight on as they can."""
        labels = np.zeros(len(self.links), np.int32) if groups is None else groups.astype(np.int32)
        steps, offsets = lines.chains(self.nodes, self.links, labels)
        tips = np.insert(steps, offsets[1:], steps[offsets[1:] - 1] ^ 1)
        points = self.nodes.take(self.links.ravel()[tips], axis=0)
        return Chains(Paths(points, offsets + np.arange(len(offsets))), steps >> 1, offsets)


class Chains(NamedTuple):
    paths: Paths
    links: Indices
    """Those of path i are `links[offsets[i]:offsets[i + 1]]`."""
    offsets: Ints


def coincidence(size: tuple[float, float]) -> float:
    """The distance within which two lines in a picture of this size are one."""
    return _COINCIDENT * max(size)


def pen_up_length(paths: Paths) -> float:
    """From the end of each stroke to the start of the next."""
    return float(_gaps(paths).sum())


def straightened(paths: Paths, radius: float) -> Paths:
    """The polylines without the corners at which they go straight on, to within `radius`."""
    points = paths.points
    is_straight = np.zeros(len(points), bool)
    is_straight[1:-1] = _is_between(points[:-2], points[1:-1], points[2:], radius / 8)
    is_straight[paths.offsets[:-1]] = is_straight[paths.offsets[1:] - 1] = False
    # Many slight bends add up to a curve. Where they do, all its corners stay.
    corners, spare = np.flatnonzero(~is_straight), np.flatnonzero(is_straight)
    runs = np.searchsorted(corners, spare)
    strays = ~_is_between(points[corners[runs - 1]], points[spare], points[corners[runs]], radius)
    is_straight[spare[np.isin(runs, runs[strays])]] = False
    return paths.with_points(~is_straight)


def ordered(paths: Paths, home: tuple[float, float] = (0, 0)) -> Paths:
    """The strokes in an order and direction that keep a pen's travel short. A loop may start anywhere."""
    strokes, entries, exits = lines.visits(paths.points, paths.offsets, *home).T
    sizes, firsts = np.diff(paths.offsets)[strokes], paths.offsets[strokes]
    owners, steps = steps_of(sizes)
    steps *= np.where(exits < entries, -1, 1)[owners]
    periods = np.maximum(sizes - (entries == exits), 1)
    indices = firsts[owners] + ((entries - firsts)[owners] + steps) % periods[owners]
    return Paths(paths.points[indices], offsets_of(sizes))


def bridged(paths: Paths, gap: float, short: float) -> Paths:
    """Each stroke under `short` as one with those before and after it, where they are within `gap`."""
    is_short = lengths_of(paths) < short
    joints = np.flatnonzero((_gaps(paths) <= gap) & (is_short[:-1] | is_short[1:]))
    return Paths(paths.points, np.delete(paths.offsets, joints + 1))


def _gaps(paths: Paths) -> Floats:
    starts = paths.offsets[1:-1]
    gaps: Floats = np.hypot(*(paths.points[starts] - paths.points[starts - 1]).T)
    return gaps


def _is_between(before: Floats, points: Floats, after: Floats, radius: float) -> Bools:
    (ax, ay), (bx, by) = (points - before).T, (after - points).T
    between: Bools = (ax * bx + ay * by > 0) & (
        np.abs(ax * by - ay * bx) <= radius * np.hypot(ax + bx, ay + by)
    )
    return between
