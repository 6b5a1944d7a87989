"""Faces whose outlines cross themselves, rerouted so that they only touch.

A crossing X becomes a corner that the outline passes twice: A X B X C. Running B backwards turns it into two
touching corners and leaves one ring, so in the end the ring goes once round the even-odd inside.

Sides that meet in space also meet in any projection, so the search needs no face's normal.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    owners_of,
    ranges_of,
    runs_of,
    steps_of,
    successors_of,
    take_runs,
)
from planecut.geometry.paths import Paths
from planecut.geometry.planar import ASKEW, Blend, cross

# Of a face's size. Shaking its corners by this much makes a crossing through a corner an ordinary one.
_SHAKE = 1e-9
# Of a face's size: covers float32. Sides this close meet, and a loop this thin is a slit or a spike.
_ROUNDING = 1e-5
# Past these a face is a scribble, and the work would grow with the square of its corners.
_MOST_PAIRS_PER_SIDE, _MOST_CROSSINGS = 256, 2000
_BATCH = 4096  # Sides.


class Rerouted(NamedTuple):
    """All faces, with their corners given as points between the original ones."""

    corners: Blend
    offsets: Ints


class _SideCrossings(NamedTuple):
    sides: Ints
    """(n, 2): the corners that start the two sides."""
    fractions: Floats
    """(n, 2): how far along each."""


def rerouted(vertices: Floats, corners: Indices, offsets: Ints) -> Rerouted | None:
    """None if no face crosses itself."""
    if len(corners) == 3 * (len(offsets) - 1):
        return None
    faces = np.flatnonzero(~_are_convex((vertices @ ASKEW.T).take(corners, axis=0), offsets))
    if not len(faces):
        return None
    indices, bounds = take_runs(offsets, faces)
    points = _in_unit_boxes(vertices[corners[indices]], bounds)
    found = _crossings(points, bounds)
    owners = owners_of(bounds)[found.sides[:, 0]]
    rings = {}
    for start, end in runs_of(owners):
        first, last = bounds[owners[start] : owners[start] + 2]
        own = _SideCrossings(found.sides[start:end] - first, found.fractions[start:end])
        if end - start <= _MOST_CROSSINGS and (ring := _uncrossed(points[first:last], own)):
            rings[int(faces[owners[start]])] = ring
    return _with_rings(offsets, rings) if rings else None


def _are_convex(flat: Floats, offsets: Ints) -> Bools:
    following, starts, sizes = successors_of(offsets), offsets[:-1], np.diff(offsets)
    sides = flat.take(following, axis=0) - flat
    after = sides.take(following, axis=0)
    lefts = np.add.reduceat(np.sign(cross(sides, after)), starts)
    reversals = np.add.reduceat((sides[:, 0] > 0) != (after[:, 0] > 0), starts, dtype=np.int64)
    convex: Bools = (sizes == 3) | ((np.abs(lefts) == sizes) & (reversals == 2))
    return convex


def _in_unit_boxes(points: Floats, offsets: Ints) -> Floats:
    low, high = Paths(points, offsets).boxes()
    sizes, owners = (high - low).max(axis=1, keepdims=True), owners_of(offsets)
    return (points - low[owners]) / np.where(sizes > 0, sizes, 1)[owners]


def _crossings(points: Floats, offsets: Ints) -> _SideCrossings:
    """In order of face."""
    following = successors_of(offsets)
    turns = steps_of(np.diff(offsets))[1][:, None] ** 2 * np.sqrt([2, 3])
    starts = points @ ASKEW.T + _SHAKE * (turns % 1)
    steps = starts[following] - starts
    found = []
    for a, b in _pairs_abreast(starts[:, 0], starts[following, 0], offsets):
        with np.errstate(divide="ignore", invalid="ignore"):
            gaps = starts[b] - starts[a]
            fractions = np.array([cross(gaps, steps[b]), cross(gaps, steps[a])]) / cross(steps[a], steps[b])
        meet = ((fractions > 0) & (fractions < 1)).all(axis=0) & (following[a] != b) & (following[b] != a)
        sides, fractions = np.column_stack([a, b])[meet], fractions.T[meet]
        first, second = (
            Blend(sides[:, k], following[sides[:, k]], fractions[:, k]).of(points) for k in (0, 1)
        )
        in_space = np.abs(first - second).max(axis=1) <= _ROUNDING
        found.append((sides[in_space], fractions[in_space]))
    return _SideCrossings(*map(np.concatenate, zip(*found, strict=True)))


def _pairs_abreast(starts: Floats, ends: Floats, offsets: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Batches of two sides of one face whose ranges of x overlap. Each face is less than 2 wide."""
    owners = owners_of(offsets)
    low, high = np.minimum(starts, ends) + 4 * owners, np.maximum(starts, ends) + 4 * owners
    order = np.argsort(low, kind="stable")
    counts = np.searchsorted(low[order], high[order], side="right") - np.arange(len(order)) - 1
    counts *= (np.add.reduceat(counts, offsets[:-1]) <= _MOST_PAIRS_PER_SIDE * np.diff(offsets))[owners]
    for start in range(0, len(order), _BATCH):
        firsts, steps = steps_of(counts[start : start + _BATCH])
        yield order[start + firsts], order[start + firsts + 1 + steps]


def _uncrossed(points: Floats, crossings: _SideCrossings) -> Blend | None:
    """One face's new ring, or None if it encloses just what the old one does."""
    size, count = len(points), len(crossings.sides)
    sides, fractions = (
        np.append(np.arange(size), crossings.sides),
        np.append(np.zeros(size), crossings.fractions),
    )
    ring = np.lexsort((fractions, sides))
    ring = np.where(ring < size, ring, size + (ring - size) // 2)
    for crossing in range(size, size + count):
        first, second = np.flatnonzero(ring == crossing)
        ring[first:second] = ring[second:first:-1]

    # Both passages take one point: a corner if the crossing is at one, and else that on the first side.
    is_at_corner = np.abs(crossings.fractions - crossings.fractions.round()) <= _ROUNDING
    chosen = np.arange(count), is_at_corner.argmax(axis=1)
    fractions = np.where(is_at_corner, crossings.fractions.round(), crossings.fractions)[chosen]
    sides = np.append(np.arange(size), (crossings.sides[chosen] + (fractions == 1)) % size)[ring]
    blend = Blend(sides, (sides + 1) % size, np.append(np.zeros(size), fractions % 1)[ring])
    old, new = (np.cross(some, np.roll(some, -1, axis=0)).sum(axis=0) for some in (points, blend.of(points)))
    if abs(np.linalg.norm(new) - np.linalg.norm(old)) <= _ROUNDING:
        return None
    return blend if old @ new >= 0 else blend.take(slice(None, None, -1))


def _with_rings(offsets: Ints, rings: dict[int, Blend]) -> Rerouted:
    sizes = np.diff(offsets)
    sizes[list(rings)] = [len(ring.weights) for ring in rings.values()]
    firsts, bounds = ranges_of(offsets[:-1], sizes)
    corners = Blend(firsts, firsts.copy(), np.zeros(len(firsts)))
    for face, ring in rings.items():
        own = slice(bounds[face], bounds[face + 1])
        corners.firsts[own], corners.seconds[own] = ring.firsts + offsets[face], ring.seconds + offsets[face]
        corners.weights[own] = ring.weights
    return Rerouted(corners, bounds)
