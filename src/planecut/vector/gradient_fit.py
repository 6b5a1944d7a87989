"""Radial gradients that stand for the light on a disc, found by least squares.

A gradient's shape is six numbers: its focus, how fast its rings drift as they grow, and how oval they are.
One gradient follows one light well. A second, whose greys multiply the first, takes up what other lights add.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats

Complexes = NDArray[np.complex128]

_ROUNDS = 20
_NEARLY = 1.3  # A ratio of squared errors.
# The first shape of each gradient, on a disc that is brightest along x.
_STARTS = [(1, -0.3, 0), (-0.3, 0.2, 0)]
_NUDGE = 1e-5
# Of the focus, the drift and the ovalness. Viewers disagree past a drift of 1.
_BOUNDS = np.array([3, 0.9, 0.4])
_STIFFNESS = 0.02  # Holds a stop that few samples see in line with its neighbours.
_RIM = np.exp(2j * np.pi * np.arange(16) / 16)


def disc_samples(count: int, radius: float) -> Complexes:
    """Points that are spread evenly over a disc, as a sunflower's seeds are."""
    steps = np.arange(count)
    points: Complexes = radius * np.sqrt((steps + 1) / count) * np.exp(1j * np.pi * (3 - 5**0.5) * steps)
    return points


class RadialShapes(NamedTuple):
    """Gradients over the unit disc, less their colours."""

    numbers: Floats
    """(n, 6): the focus, the drift and the ovalness, each as a complex number."""
    knots: Floats
    """Where the stops are, from 0 to 1 across the disc."""

    def _rings(self, points: Complexes) -> tuple[Floats, Floats, Floats]:
        """The radius of the ring through each point, and the least and the largest on the disc."""
        focus, drift, oval = self.numbers.view(np.complex128).T[..., None]
        offsets = np.append(points, _RIM) - focus
        offsets += oval * offsets.conj()
        room, along = 1 - abs(drift) ** 2, (offsets * drift.conj()).real
        radii = (np.sqrt(along**2 + room * (offsets.real**2 + offsets.imag**2)) - along) / room
        least = radii.min(axis=1, keepdims=True) * np.clip(4 * (abs(focus) - 1), 0, 1)
        return radii[:, : len(points)], least, radii.max(axis=1, keepdims=True)

    def positions(self, points: Complexes) -> Floats:
        """(n, points): along the knots."""
        radii, least, largest = self._rings(points)
        return (radii - least) / (largest - least)

    def placed(self) -> tuple[Complexes, Floats, Floats]:
        """(n, 3) axes and centres of the outer rings, each focus along the first axis, and (n, k) offsets."""
        focus, drift, oval = self.numbers.view(np.complex128).T[..., None]
        _, least, largest = self._rings(_RIM)
        way = np.exp(1j * np.angle(drift))
        axes = largest * np.hstack([way, 1j * way, drift])
        axes = (axes - oval * axes.conj()) / (1 - abs(oval) ** 2) + focus * (0, 0, 1)
        return axes, -abs(drift[:, 0]), (least + (largest - least) * self.knots) / largest


def stop_weights(positions: Floats, knots: Floats) -> Floats:
    """(..., k): how much of each stop's colour there is at these positions."""
    places = np.interp(positions, knots, np.arange(len(knots)))
    weights: Floats = np.maximum(1 - np.abs(places[..., None] - np.arange(len(knots))), 0)
    return weights


def stop_solver(weights: Floats) -> Floats:
    """(n, k, samples): the matrices that take the samples' values to the stops that fit them best."""
    transposed = weights.swapaxes(1, 2)
    return np.asarray(np.linalg.solve(transposed @ weights + _bending(weights.shape[2]), transposed), float)


def _bending(count: int) -> Floats:
    seconds = np.diff(np.eye(count), 2, axis=0)
    return _STIFFNESS * seconds.T @ seconds


def fitted_shapes(
    points: Complexes, values: Floats, knots: list[Floats]
) -> list[tuple[RadialShapes, Floats]]:
    """For each row of values up to 1, gradients with these knots whose product fits it, and their stops.

    The method is Levenberg and Marquardt's, on all rows at once.
    """
    count, bounds = len(values), np.cumsum([0, *(6 + len(own) for own in knots)])
    bright = np.exp(1j * np.angle((values - values.mean(axis=1, keepdims=True)) @ points))[:, None]
    state, bending = np.zeros((count, bounds[-1])), np.zeros((bounds[-1], bounds[-1]))
    is_stop = np.ones(bounds[-1], bool)
    for start, end in pairwise(bounds):
        is_stop[start : start + 6] = False
        bending[start + 6 : end, start + 6 : end] = _bending(end - start - 6)
    state[:, is_stop] = 1
    state[:, :6] = (bright * _STARTS[0]).view(np.float64)

    def layers(state: Floats) -> list[tuple[RadialShapes, Floats]]:
        return [
            (
                RadialShapes(state[:, start : start + 6].copy(), own),
                state[:, start + 6 : start + 6 + len(own)],
            )
            for start, own in zip(bounds, knots, strict=False)
        ]

    def linearised(state: Floats) -> tuple[Floats, Floats, Floats]:
        """The cost, and the normal equations of a step."""
        factors, columns = zip(*(_with_slopes(*layer, points) for layer in layers(state)), strict=True)
        product = np.prod(factors, axis=0)
        others = factors[::-1] if len(factors) == 2 else [np.ones_like(product)]
        slopes = np.concatenate(
            [own * other[..., None] for own, other in zip(columns, others, strict=True)], 2
        )
        misses, bent = values - product, state @ bending
        pull = (misses[:, None] @ slopes)[:, 0] - bent
        return (
            (misses**2).sum(axis=1) + (bent * state).sum(axis=1),
            slopes.swapaxes(1, 2) @ slopes + bending,
            pull,
        )

    first = layers(state)[0][0]
    solver = stop_solver(stop_weights(first.positions(points), knots[0]))
    state[:, 6 : bounds[1]] = (solver @ values[..., None])[..., 0].clip(0, 1)
    for start, own in zip(bounds[1:], knots[1:], strict=False):
        state[:, start : start + 6] = (bright * _STARTS[1]).view(np.float64)
        state[:, start + 6 : start + 6 + len(own)] -= 0.1 * own**4  # A level one has no shape to improve.

    def improved(state: Floats, moves: Bools, rounds: int) -> Floats:
        """In place, by the numbers that may move. Returns the cost."""
        (cost, matrix, pull), damping = linearised(state), np.full(count, 0.01)
        for _ in range(rounds):
            free = moves & ~(
                is_stop & (state >= 1) & (pull > 0)
            )  # No viewer has a colour brighter than white.
            damped = matrix * free[:, None] * free[..., None] + damping[:, None, None] * np.eye(bounds[-1])
            tried = state + np.linalg.solve(damped, (pull * free)[..., None])[..., 0]
            tried[:, is_stop] = tried[:, is_stop].clip(0, 1)
            shapes = np.ascontiguousarray(tried[:, ~is_stop]).view(np.complex128)
            shapes /= np.maximum(abs(shapes) / np.tile(_BOUNDS, len(knots)), 1)
            tried[:, ~is_stop] = shapes.view(np.float64)
            found = linearised(tried)
            better = found[0] < cost
            for kept, new in zip((state, cost, matrix, pull), (tried, *found), strict=True):
                kept[better] = new[better]
            damping *= np.where(better, 0.4, 5)
        return cost

    cost = improved(state, np.ones_like(is_stop), _ROUNDS)
    if count > 1 and len(knots) > 1:
        # Rows that fit nearly as well with the same second stops get those, which a file then holds once.
        is_shade, alike = is_stop & (np.arange(bounds[-1]) >= bounds[1]), state.copy()
        alike[:, is_shade] = np.median(state[:, is_shade], axis=0)
        suits = improved(alike, ~is_shade, _ROUNDS // 3) <= _NEARLY * cost
        state[suits] = alike[suits]
    return layers(state)


def _with_slopes(shapes: RadialShapes, stops: Floats, points: Complexes) -> tuple[Floats, Floats]:
    """The gradients' values at the points, and their derivatives by the shape's numbers and by the stops."""
    nudged = (shapes.numbers[:, None] + _NUDGE * np.eye(7, 6, -1)).reshape(-1, 6)
    positions = shapes._replace(numbers=nudged).positions(points).reshape(len(stops), 7, -1)
    weights = stop_weights(positions[:, 0], shapes.knots)
    spans = np.searchsorted(shapes.knots[1:-1], positions[:, 0])
    rises = np.take_along_axis(np.diff(stops) / np.diff(shapes.knots), spans, axis=1)
    moves = (positions[:, 1:] - positions[:, :1]).swapaxes(1, 2) * (rises / _NUDGE)[..., None]
    return (weights @ stops[..., None])[..., 0], np.concatenate([moves, weights], axis=2)
