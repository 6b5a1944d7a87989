"""Polylines to lines, circular arcs and Béziers, by the method of core/geometry/curve_fit.hpp."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut._core import curves as core
from planecut.base.arrays import (
    Bools,
    Bytes,
    Floats,
    Indices,
    Ints,
    as_floats,
    as_points,
    offsets_of,
    runs_of,
    steps_of,
    take_runs,
)
from planecut.base.jobs import thread_count
from planecut.display_list.curves import Arc, Bezier, Curves, Polyline, Segment, steps_for
from planecut.errors import InputError
from planecut.geometry.paths import Paths

_MOVE, _LINE, _ARC, _CUBIC = range(4)


class FittedCurves(Curves):
    """Curves that may be very many. Path i is the steps `offsets[i]:offsets[i + 1]`, from a move on.

    Attributes:
        verbs: each step's kind: a move, a line, an arc or a cubic.
        rows: (n, 7): two control points or an arc's centre, the end, and an arc's sweep in radians.
    """

    def __init__(self, verbs: Bytes, rows: Floats, offsets: Ints) -> None:
        self.verbs, self.rows, self.offsets = verbs, rows, offsets

    @cached_property
    def paths(self) -> list[tuple[Segment, ...]]:  # type: ignore[override]
        bounds = self.offsets.tolist()
        return [tuple(self._segments(bounds[path] + 1, bounds[path + 1])) for path in range(len(self))]

    def _segments(self, first: int, last: int) -> Iterator[Segment]:
        for start, end in runs_of(self.verbs[first:last]):
            verb, rows = self.verbs[first + start], self.rows[first + start - 1 : first + end]
            if verb == _LINE:
                yield Polyline(rows[:, 4:6])
            elif verb == _CUBIC:
                yield Bezier(rows[:, :6].reshape(-1, 2)[2:])
            else:
                for (x, y), row in zip(
                    (rows[:-1, 4:6] - rows[1:, :2]).tolist(), rows[1:].tolist(), strict=True
                ):
                    angles = -math.degrees(math.atan2(y, x)), -math.degrees(row[6])
                    yield Arc((row[0], row[1]), math.hypot(x, y), *angles)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, numbers: NDArray[np.integer[Any]]) -> "FittedCurves":
        steps, offsets = take_runs(self.offsets, numbers)
        return FittedCurves(self.verbs[steps], self.rows[steps], offsets)

    def are_loops(self) -> Bools:
        first, last = self.offsets[:-1], self.offsets[1:] - 1
        goes_round = (last - first > 1) | (self.verbs[last] != _LINE)
        loops: Bools = (self.rows[first, 4:6] == self.rows[last, 4:6]).all(axis=1) & goes_round
        return loops

    def transformed(self, scale: float, offset: Floats) -> "FittedCurves":
        moved = np.column_stack([self.rows[:, :6] * scale + np.tile(offset, 3), self.rows[:, 6]])
        return FittedCurves(self.verbs, moved, self.offsets)

    def flattened(self, tolerance: float) -> Paths:
        first, second, end = np.ascontiguousarray(self.rows[:, :6]).view(np.complex128).T
        start, sweeps = np.roll(end, 1), self.rows[:, 6]
        bends = np.select(
            [self.verbs == _ARC, self.verbs == _CUBIC],
            [
                abs(start - first) * sweeps**2,
                6 * np.maximum(abs(start - 2 * first + second), abs(first - 2 * second + end)),
            ],
        )
        counts = steps_for(bends, tolerance)
        owners, steps = steps_of(counts)
        t = (steps + 1) / counts[owners]
        a, b, c, d, s = start[owners], first[owners], second[owners], end[owners], 1 - t
        on_cubics = s**3 * a + 3 * s * t * (s * b + t * c) + t**3 * d
        on_arcs = b + (a - b) * np.exp(1j * t * sweeps[owners])
        points = np.where(t == 1, d, np.where(self.verbs[owners] == _ARC, on_arcs, on_cubics))
        return Paths(points.view(np.float64).reshape(-1, 2), offsets_of(counts)[self.offsets])


def fitted(polylines: Paths, tolerance: ArrayLike) -> FittedCurves:
    """Lines, arcs and Béziers that stray from the polylines by no more than one tolerance, or one for each.

    Corners stay corners, and an open polyline keeps its ends. A closed one starts at its sharpest corner.
    """
    tolerances = as_floats(tolerance, "tolerance")
    if (
        tolerances.shape not in ((), (len(polylines),))
        or not (np.isfinite(tolerances) & (tolerances >= 0)).all()
    ):
        raise InputError("tolerance must be a length of 0 or more, or one for each polyline")
    if (np.diff(polylines.offsets) < 1).any():
        raise InputError("a polyline needs at least one point")
    points = as_points(polylines.points, "polylines", 2)
    return FittedCurves(*core.fit_lines(points, polylines.offsets, np.full(len(polylines), tolerances)))


def fitted_regions(
    rings: Paths, labels: Indices, tolerances: Floats, crack: float, threads: int | None = None
) -> tuple[FittedCurves, Indices, FittedCurves]:
    """As `seams.merged`, given each label's tolerance. Neighbours, and the outline, share the same curves."""
    steps, owners = core.fit_regions(
        rings.points, rings.offsets, labels, np.append(tolerances, 0), crack, thread_count(threads)
    )
    every, is_outline = FittedCurves(*steps), owners == len(tolerances)
    return (
        every.take(np.flatnonzero(~is_outline)),
        owners[~is_outline],
        every.take(np.flatnonzero(is_outline)),
    )
