"""Curves on a smooth surface where they run along its silhouette."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints, normalized, run_starts
from planecut.visibility.kernel import HIDDEN, Spans
from planecut.visibility.occluders import (
    Occluders,
    layers_in,
    nearer,
    picture_lengths,
    sight_lines,
    world_ends,
)

# Lengths are parts of the picture's size.
_SHORTEST_DIP, _DEEPEST_DIP = 0.002, 0.008
_FRINGE, _FRINGE_DEPTH = 0.003, 0.1  # How near to a silhouette a curve runs along it: sideways, and in depth.
_LONGEST_STUB = 0.08
_MOST_STUBS = 4


def peeping_corners(ends: Floats, follows: Bools, occluders: Occluders) -> Ints:
    """The segments whose start just peeps out past an outline, between two chords that lie within it."""
    camera, visibility = occluders.camera, occluders.visibility
    middles = ends.mean(axis=1)
    is_hidden = visibility.layers_of(middles) == HIDDEN
    found = np.flatnonzero(follows & is_hidden & np.roll(is_hidden, 1))
    found = found[visibility.layers_of(ends[found, 0]) != HIDDEN]
    corners = ends[found, 0]
    inward = normalized(normalized(middles[found] - corners) + normalized(middles[found - 1] - corners))
    sizes = picture_lengths(camera, corners)
    within = corners + inward * (_FRINGE * sizes)[:, None]
    risen = nearer(camera, within, _FRINGE_DEPTH * sizes)
    peeping: Ints = found[(visibility.layers_of(within) == HIDDEN) & (visibility.layers_of(risen) != HIDDEN)]
    return peeping


class _LayerRuns(NamedTuple):
    """Spans that follow one another in one layer. On a closed curve, the last goes on in the first."""

    of_spans: Ints
    layers: Indices
    neighbours: Ints
    """(n, 2): itself, at the end of a curve."""


class Fringes:
    """Where a curve on a surface runs along the silhouette, it weaves in and out of the mesh's outline.

    Stubs that peep out past the horizon are hidden, and gaps between what shows are closed.
    """

    def __init__(
        self, spans: Spans, probes: Floats, ends: Floats, polylines: Ints, sags: Floats, occluders: Occluders
    ) -> None:
        self._spans, self._probes, self._sags, self._occluders = spans, probes, sags, occluders
        heads = np.flatnonzero(run_starts(polylines))
        tails = np.append(heads, len(ends))[1:] - 1
        steps = np.linalg.norm(ends[heads, 1] - ends[heads, 0], axis=1)
        is_closed = np.linalg.norm(ends[heads, 0] - ends[tails, 1], axis=1) < steps / 100
        self._polylines = polylines[spans.segments]
        self._in_loops = np.isin(self._polylines, polylines[heads[is_closed]])
        self._lengths = np.hypot(*(spans.ends[:, 1] - spans.ends[:, 0]).T)

    def mended(self) -> Spans:
        layers, size = self._spans.layers, max(self._occluders.camera.size)
        if not len(layers):
            return self._spans
        tests = self._depth_tests()
        for turn in range(_MOST_STUBS + 1):
            runs, own, neighbours = self._stretches(layers)
            lengths = np.bincount(runs, self._lengths, len(own))
            is_fringe, is_dip, is_past = (np.bincount(runs, ~test, len(own)) == 0 for test in tests)
            depths = np.where(own == HIDDEN, np.inf, own)
            before, after = depths[neighbours].T
            is_stub = is_fringe & (before == after) & (depths < before) & ~is_fringe[neighbours].all(axis=1)
            is_stub &= is_past & (lengths < lengths[neighbours].min(axis=1).clip(0, _LONGEST_STUB * size))
            if turn == _MOST_STUBS or not is_stub.any():
                break
            layers = np.where(is_stub, own[neighbours[:, 0]], own)[runs]
        is_gap = (
            (before == after) & (depths > before) & (is_fringe | is_dip & (lengths < _SHORTEST_DIP * size))
        )
        return self._spans._replace(layers=np.where(is_gap, own[neighbours[:, 0]], own)[runs])

    def _stretches(self, layers: Indices) -> _LayerRuns:
        is_first = run_starts(self._polylines, layers)
        runs, own = np.cumsum(is_first, dtype=np.int64) - 1, layers[is_first]
        heads = np.flatnonzero(run_starts(self._polylines[is_first]))
        tails, numbers = np.append(heads, len(own))[1:] - 1, np.arange(len(own))
        neighbours = numbers[:, None] + (-1, 1)
        is_loop = self._in_loops[is_first][heads] & (heads < tails)
        goes_on = is_loop & (own[heads] == own[tails])
        numbers[tails[goes_on]] = heads[goes_on]
        neighbours[heads, 0] = np.where(is_loop, tails - goes_on, heads)
        neighbours[tails, 1] = np.where(is_loop, heads, tails)
        return _LayerRuns(numbers[runs], own, numbers[neighbours])

    def _depth_tests(self) -> tuple[Bools, Bools, Bools]:
        """Whether each span is along a curved silhouette, just under a curved face, and past the outline."""
        spans, occluders, camera = self._spans, self._occluders, self._occluders.camera
        ends = world_ends(spans, self._probes, np.arange(len(spans.layers)))
        points, visibility = ends.mean(axis=1), occluders.smooth_visibility
        sizes = picture_lengths(camera, points)
        risen = nearer(camera, points, _FRINGE_DEPTH * sizes)
        clear = visibility.layers_of(risen)
        is_free = (clear != HIDDEN) & ~occluders.flat_faces_between(points, risen)
        is_shallow = visibility.layers_of(nearer(camera, points, _DEEPEST_DIP * sizes)) == clear

        across = normalized(np.cross(ends[:, 1] - ends[:, 0], sight_lines(camera, points)))
        across = (across * (_FRINGE * sizes + self._sags[spans.segments])[:, None])[:, None] * [[-1], [1]]
        beside, above = points[:, None] + across, risen[:, None] + across
        layers = layers_in(visibility, beside)
        on_fringe = (layers[:, 0] != layers[:, 1]) & (layers == clear[:, None]).any(axis=1)
        on_fringe &= (layers_in(visibility, above) == clear[:, None]).all(axis=1)
        on_fringe &= ~occluders.flat_faces_between(beside, above).any(axis=1)
        is_past = visibility.layers_of(nearer(camera, points, -_FRINGE_DEPTH * sizes)) == clear
        return is_free & on_fringe, is_free & is_shallow, is_past
