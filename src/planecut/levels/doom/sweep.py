"""Sweep a line across edges that meet only at their ends, to find the regions between them.

The sweep also cuts each region into cells that are monotone in x, by diagonals between the graph's own points
(Lee and Preparata 1977). So a cell has no holes, never touches itself, and keeps every point on its boundary
as a corner. Ear clipping promises none of that where pillars touch each other or a wall.

Points are numbered by x and then y, which treats an upright edge as leaning a little to the right.
"""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints
from planecut.errors import InputError
from planecut.geometry.topology import components

OUTSIDE = 0
"""The region around everything."""


class _OpenCell(NamedTuple):
    """The part of a cell that the line has passed. Both chains begin at its first point."""

    lower: list[int]
    upper: list[int]


class _Gap(NamedTuple):
    """The stretch of the line between two edges."""

    region: int
    cells: list[_OpenCell]
    """One; or two, bottom first, after edges ended between them. The next point then shuts one."""


class Sweep:
    """Edge e runs from point `edges[e, 0]` to the later `edges[e, 1]`, in the direction `ways[e]`.

    Attributes:
        regions: (e, 2): the region above each edge, on its left, and the one below.
        cells: for each cell, its region and its corners, counter-clockwise.
    """

    def __init__(self, points: Floats, edges: Ints, ways: Floats) -> None:
        self._points, self._edges = points.tolist(), edges.tolist()
        self._crossed: list[int] = []  # The edges that the line crosses, from the bottom.
        self._gaps = [_Gap(OUTSIDE, [_OpenCell([-1], [-1])])]  # Gap i lies under edge i.
        self._region_count = 1
        self._merges: list[tuple[int, int]] = []  # Regions that turn out to be one.
        self._beside = [(OUTSIDE, OUTSIDE)] * len(edges)
        self._shut: list[tuple[int, list[int]]] = []
        arriving, leaving = defaultdict(list), defaultdict(list)
        for edge in np.argsort(np.arctan2(ways[:, 1], ways[:, 0])).tolist():
            leaving[self._edges[edge][0]].append(edge)
            arriving[self._edges[edge][1]].append(edge)
        for point in np.unique(edges).tolist():
            self._pass(point, arriving[point], leaving[point])
            if point % 4096 == 4095:
                jobs.report("finding sectors", point / len(points))
        roots = components(self._region_count, np.array(self._merges, np.int64).reshape(-1, 2)).tolist()
        self.regions: Ints = np.array(roots)[np.array(self._beside, np.int64).reshape(-1, 2)]
        self.cells = [(roots[region], corners) for region, corners in self._shut if roots[region] != OUTSIDE]

    def _pass(self, point: int, arriving: list[int], leaving: list[int]) -> None:
        first = min(map(self._crossed.index, arriving)) if arriving else self._place_of(point)
        last = first + len(arriving)
        if set(self._crossed[first:last]) != set(arriving):
            raise InputError(f"lines cross too finely to tell apart near {self._points[point]}")
        below, above = self._meet(point, first, last) if arriving else _split(self._gaps[first], point)
        if leaving:
            gaps = [below, *(self._open(point) for _ in leaving[1:]), above]
            for edge, under, over in zip(leaving, gaps, gaps[1:], strict=False):
                self._beside[edge] = over.region, under.region
        else:
            self._merges.append((below.region, above.region))
            gaps = [_Gap(below.region, below.cells + above.cells)]
        self._crossed[first:last] = leaving
        self._gaps[first : last + 1] = gaps

    def _place_of(self, point: int) -> int:
        """How many of the crossed edges lie under a point."""
        x, y = self._points[point]

        def is_over(edge: int) -> bool:
            (x0, y0), (x1, y1) = (self._points[end] for end in self._edges[edge])
            return bool((x1 - x0) * (y - y0) < (y1 - y0) * (x - x0))

        return bisect_left(self._crossed, True, key=is_over)

    def _meet(self, point: int, first: int, last: int) -> tuple[_Gap, _Gap]:
        """Shut the cells that end at a point, and extend the two that pass it."""
        below, *between, above = self._gaps[first : last + 1]
        ending = [(below.region, below.cells[1:]), *between, (above.region, above.cells[:-1])]
        for region, cells in ending:
            self._shut += [(region, [*lower, point, *upper[:0:-1]]) for lower, upper in cells]
        below.cells[0].upper.append(point)
        above.cells[-1].lower.append(point)
        return _Gap(below.region, below.cells[:1]), _Gap(above.region, above.cells[-1:])

    def _open(self, point: int) -> _Gap:
        self._region_count += 1
        return _Gap(self._region_count - 1, [_OpenCell([point], [point])])


def _split(gap: _Gap, point: int) -> tuple[_Gap, _Gap]:
    """Part a gap by a diagonal from its latest point to one where edges only begin."""
    cells = gap.cells
    if len(cells) == 1:
        latest = max(cells[0].lower[-1], cells[0].upper[-1])
        fresh = _OpenCell([latest], [latest])
        cells = [cells[0], fresh] if latest == cells[0].upper[-1] else [fresh, cells[0]]
    cells[0].upper.append(point)
    cells[1].lower.append(point)
    return _Gap(gap.region, cells[:1]), _Gap(gap.region, cells[1:])
