"""Cut segments wherever they cross, touch or overlap, so that they meet only at their ends."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, offsets_of, steps_of
from planecut.geometry.planar import cross

# Ends lie on a grid this much finer than a map's unit. Over its range of 16 bits, doubles then hold every
# product of two differences exactly.
_STEPS = 256
_BATCH = 1 << 18


class NodedSegments(NamedTuple):
    """Pieces of segments. Where segments overlap, each has a piece of its own."""

    points: Floats
    """(v, 2), distinct."""
    pieces: Ints
    """(n, 2): the points that each runs from and to, in its segment's direction."""
    sources: Ints
    """(n,): its segment."""


def check_count(count: int) -> None:
    limits.check("MAX_MAP_EDGES", count, "lines and crossings")


def snapped(points: Floats) -> Floats:
    return np.round(points * _STEPS) / _STEPS


def node(segments: Floats) -> NodedSegments:
    """The pieces of (n, 2, 2) segments, whose ends are `snapped`."""
    owners, positions = [np.arange(len(segments)).repeat(2)], [segments.reshape(-1, 2)]
    count = len(segments)
    for first, second in _near_pairs(segments):
        for owner, position in _meetings(segments, first, second):
            owners.append(owner)
            positions.append(position)
            check_count(count := count + len(owner))
    owner, position = np.concatenate(owners), np.concatenate(positions) + 0.0
    start, end = segments[owner].transpose(1, 0, 2)
    order = np.lexsort((((position - start) * (end - start)).sum(axis=1), owner))
    points, numbers = np.unique(position[order, 0] + 1j * position[order, 1], return_inverse=True)
    owner = owner[order]
    kept = (owner[:-1] == owner[1:]) & (numbers[:-1] != numbers[1:])
    pieces = np.column_stack([numbers[:-1], numbers[1:]])[kept]
    return NodedSegments(np.column_stack([points.real, points.imag]), pieces, owner[:-1][kept])


def _near_pairs(segments: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Batches of pairs whose boxes meet, by a sweep along x."""
    order = np.argsort(segments[:, :, 0].min(axis=1), kind="stable")
    (left, bottom), (right, top) = segments[order].min(axis=1).T, segments[order].max(axis=1).T
    counts = np.searchsorted(left, right, side="right") - np.arange(len(order)) - 1
    before = offsets_of(counts)
    start = 0
    while start < len(order):
        end = max(int(np.searchsorted(before, before[start] + _BATCH, side="right")) - 1, start + 1)
        runs, steps = steps_of(counts[start:end])
        first, second = start + runs, start + runs + 1 + steps
        near = (bottom[first] <= top[second]) & (bottom[second] <= top[first])
        yield order[first[near]], order[second[near]]
        jobs.report("joining lines", end / len(order))
        start = end


def _meetings(segments: Floats, first: Ints, second: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Segments, and a point inside each where its partner meets it."""
    heights = []
    for own, other in ((first, second), (second, first)):
        start, way = segments[own, :1], np.diff(segments[own], axis=1)
        ends = segments[other] - start
        height, along = cross(way, ends), (ends * way).sum(axis=2)
        pair, end = np.nonzero((height == 0) & (along > 0) & (along < (way * way).sum(axis=2)))
        yield own[pair], segments[other[pair], end]
        heights.append(height)
    crossing = (heights[0].prod(axis=1) < 0) & (heights[1].prod(axis=1) < 0)
    before, after = _whole(heights[1][crossing].T[:, :, None] * _STEPS**2)
    a, b = _whole(segments[first[crossing]].transpose(1, 0, 2) * _STEPS)
    # Only the division rounds, so all the lines through one point agree on it.
    points = ((b * before - a * after) / ((before - after) * _STEPS)).astype(np.float64)
    yield first[crossing], points
    yield second[crossing], points


def _whole(values: Floats) -> NDArray[np.object_]:
    """As Python's integers, which have no limit."""
    return values.astype(np.int64).astype(object)
