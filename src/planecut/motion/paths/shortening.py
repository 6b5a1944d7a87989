"""Pulling a path tight by short cuts and by moving its corners. Every new move is checked by a sweep."""

from itertools import product

import numpy as np

from planecut.base.arrays import Floats, normalized, steps_of
from planecut.motion.bodies import NORMAL, TRIANGLE, Bodies
from planecut.motion.paths.graphs import shortest_route

_REACH = 32  # Points that a short cut may span.
_CORNER_COST = 2.0**-10  # A corner must save this part of the radius plus the mean length of a move.
_CUTS = np.array([0, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 3 / 4, 15 / 16, 63 / 64])  # Where one may leave a move.
_STEPS = np.array([1, 1 / 2, 1 / 4, 1 / 16, 1 / 64])  # Parts of the way to the chord that a corner tries.
_JOINTS = (2, 1, 1 / 4, 0)  # For each pass over the corners, in mean lengths of a move.
_SETTLED = 2.0**-12  # A round that saves less than this part of the length is the last.


def length_of(points: Floats) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def shortened(body: Bodies, points: Floats, box: Floats, rounds: int) -> Floats:
    """A clear path between the same ends that is no longer, and stays in the box."""
    while len(fewer := _short_cut(body, points)) < len(points):
        points = fewer
    for _ in range(rounds):
        before = length_of(points)
        for joint, parity in product(_JOINTS, range(2)):
            points = _relaxed(body, points, box, joint * before / len(points), parity)
        between = points[:-1, None] + np.diff(points, axis=0)[:, None] * _CUTS[:, None]
        points = _short_cut(body, np.vstack([*between, points[-1]]))
        if length_of(points) > before * (1 - _SETTLED):
            break
    return points


def _short_cut(body: Bodies, points: Floats) -> Floats:
    """The shortest path through some of the points, in their order."""
    count = len(points)
    starts, steps = steps_of(np.minimum(count - 1 - np.arange(count), _REACH))
    links = np.column_stack([starts, starts + steps + 1])
    links = links[(steps == 0) | body.passes(*points[links.T])]
    lengths = np.linalg.norm(points[links[:, 0]] - points[links[:, 1]], axis=1)
    cost = _CORNER_COST * (body.radii[0] + length_of(points) / count)
    route = shortest_route(points, links, lengths + cost, 0, count - 1)
    assert route is not None
    return points[[0, *links[route, 1]]]


def _relaxed(body: Bodies, points: Floats, box: Floats, joint: float, parity: int) -> Floats:
    """Moves every other group of corners toward the line between its neighbours, along what is in the way.

    Corners less than `joint` apart move as one, since a bend round an edge cannot creep along it bit by bit.
    """
    legs = np.linalg.norm(np.diff(points, axis=0), axis=1)
    fences = np.unique([0, *np.flatnonzero(legs >= joint), len(legs) - 1])
    entries, exits = (np.repeat(ends[parity::2], len(_STEPS)) for ends in (fences[:-1], fences[1:]))
    if not len(entries):
        return points
    weights = legs[entries] / np.maximum(legs[entries] + legs[exits], np.finfo(float).tiny)
    inward, outward = points[entries + 1] - points[entries], points[exits + 1] - points[exits]
    moves = ((inward + outward) * weights[:, None] - inward) * np.resize(_STEPS, len(entries))[:, None]

    trials, steps = steps_of(exits - entries + 1)
    starts = entries[trials] + steps
    start_moves, end_moves = (steps > 0)[:, None], (starts < exits[trials])[:, None]
    best, least, earlier = np.zeros(moves.shape), legs[entries] + legs[exits], np.zeros(moves.shape)
    for _ in range(points.shape[1]):
        ends = points[starts + 1] + moves[trials] * end_moves
        rows = body.sweep(points[starts] + moves[trials] * start_moves, ends)
        blocked = rows[:, TRIANGLE] >= 0
        faults = np.bincount(trials, blocked | (ends != ends.clip(*box)).any(axis=1))
        lengths = np.linalg.norm(inward + moves, axis=1) + np.linalg.norm(outward - moves, axis=1)
        better = (faults == 0) & (lengths < least)
        best[better], least[better] = moves[better], lengths[better]
        normals = np.zeros(moves.shape)
        normals[trials[blocked]] = rows[blocked, NORMAL][:, : points.shape[1]]
        earlier = normalized(normals - earlier * (normals * earlier).sum(axis=1, keepdims=True))
        moves = moves - earlier * (moves * earlier).sum(axis=1, keepdims=True)

    winners = np.argmin(least.reshape(-1, len(_STEPS)), axis=1) + np.arange(0, len(least), len(_STEPS))
    chosen = np.isin(trials, winners) & start_moves[:, 0]
    moved = points.copy()
    moved[starts[chosen]] += best[trials[chosen]]
    return moved
