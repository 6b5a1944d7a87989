"""Pins in holes: cylinders that are one surface, though their facets cross."""

from typing import NamedTuple

import numpy as np

from planecut._core import lines
from planecut.base.arrays import Floats, Ints, dots, maxima_by, steps_of
from planecut.vector.edges.features.cylinders import Walls, are_coaxial

_ONE_AXIS = 0.01  # Of the least radius.


class Fits(NamedTuple):
    """For each cylinder. The last row is for faces on none."""

    reaches: Floats
    """(n + 1, 2): from where to where along its axis others fit it. Without any, that is backward."""
    margins: Floats
    """How far its facets and theirs may be apart, or 0."""

    def margins_at(self, walls: Walls, numbers: Ints, points: Floats) -> Floats:
        """For (n, 3) points on these cylinders: the margin where another fits there, and otherwise 0."""
        margins = self.margins[numbers]
        chosen = np.flatnonzero(margins)
        own = numbers[chosen]
        heights = dots(points[chosen] - walls.sections.centres[own], walls.axes[own])
        low, high = self.reaches[own].T
        margins[chosen] *= (heights >= low - margins[chosen]) & (heights <= high + margins[chosen])
        return margins


def fits_of(walls: Walls) -> Fits:
    count = len(walls.radii)
    first, second = _on_one_axis(walls)
    is_fit = (walls.are_holes[first] != walls.are_holes[second]) & are_coaxial(walls, first, second)
    first, second = first[is_fit], second[is_fit]
    shifts = dots(walls.sections.centres[second] - walls.sections.centres[first], walls.axes[first])
    turned = dots(walls.axes[first], walls.axes[second])[:, None] * walls.reaches[second]
    (low, high), margins = np.sort(turned + shifts[:, None]).T, walls.sags[first] + walls.sags[second]
    meet = (low <= walls.reaches[first, 1] + margins) & (high >= walls.reaches[first, 0] - margins)
    first = first[meet]
    reaches = [
        side * maxima_by(first, side * end[meet], count + 1, -np.inf) for side, end in ((-1, low), (1, high))
    ]
    return Fits(np.column_stack(reaches), maxima_by(first, margins[meet], count + 1))


def _on_one_axis(walls: Walls) -> tuple[Ints, Ints]:
    """Pairs, in both orders, whose axes come nearest one odd point at the same place."""
    if walls.are_holes.all() or not walls.are_holes.any():
        return np.empty(0, np.int64), np.empty(0, np.int64)
    centres = walls.sections.centres
    offsets = centres - centres.mean(axis=0) - walls.radii.max() * np.array([0.31, 0.57, 0.83])
    feet = offsets - dots(offsets, walls.axes)[:, None] * walls.axes
    labels = lines.clusters(np.ascontiguousarray(feet), _ONE_AXIS * walls.radii.min())[0]
    order = np.argsort(labels, kind="stable")
    firsts, steps = steps_of(np.bincount(labels)[labels])
    return firsts, order[np.searchsorted(labels[order], labels[firsts]) + steps]
