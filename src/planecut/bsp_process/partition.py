"""A convex polygon cut into cells by a tree of lines, each made at some time."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arrays import Floats, Ints, as_number, as_points, frozen
from planecut.base.colors import Colors
from planecut.bsp_process.figures import draw_cells
from planecut.drawing import Drawing
from planecut.geometry.cells import (
    are_above,
    are_divided,
    as_convex,
    cut_by_lines,
    extents_of,
)
from planecut.geometry.paths import Paths

_MOST_CELLS_IN_A_NOTEBOOK = 20_000


class LevelCuts(NamedTuple):
    """What becomes of one level's cells."""

    lines: Floats
    times: Floats
    """Infinite for a cell that stays whole."""
    notes: Floats | Ints
    """(n, 2): what to tell the cutter about the pieces below and above."""


class Partition:
    """A sample of the BSP-tree process."""

    def __init__(self, polygon: Floats, cutter: Callable[..., LevelCuts]) -> None:
        """Grows level by level. `cutter(cells, notes)` is given the root with the note 0."""
        cells, notes = Paths.of([polygon]), np.zeros(1, np.int64)
        all_cells, all_lines, all_times, count = [], [], [], 1
        while len(cells):
            cuts: LevelCuts = cutter(cells, notes)
            tried = np.flatnonzero(np.isfinite(cuts.times))
            pieces = cut_by_lines(cells.take(tried), cuts.lines[tried])
            # Rounding can make a line miss a cell that is tiny beside its coordinates.
            divided = are_divided(pieces)
            times = np.full(len(cells), np.inf)
            times[tried[divided]] = cuts.times[tried[divided]]
            all_cells.append(cells)
            all_lines.append(cuts.lines)
            all_times.append(times)
            cells = pieces.take(np.flatnonzero(np.repeat(divided, 2)))
            notes = np.ravel(cuts.notes[tried[divided]])
            check_cell_count(count := count + len(cells) // 2)

        self.polygon = frozen(polygon.copy())
        """(k, 2), anticlockwise."""
        # Nodes in level order: the k-th cut has the children 2k + 1, below it, and 2k + 2.
        self._lines, self._times = np.concatenate(all_lines), np.concatenate(all_times)
        self._is_cut = np.isfinite(self._times)
        self._below = 2 * np.cumsum(self._is_cut) - 1
        self._leaves = Paths.joined(all_cells).take(np.flatnonzero(~self._is_cut))
        frozen(self._leaves.points)

    def __len__(self) -> int:
        return len(self._leaves)

    @cached_property
    def cells(self) -> list[Floats]:
        """The corners of each, as (k, 2), anticlockwise."""
        return self._leaves.tolist()

    @property
    def areas(self) -> Floats:
        """The area of each cell."""
        return self._leaves.signed_areas()

    @property
    def times(self) -> Floats:
        """When each cut was made, earliest first."""
        return np.sort(self._times[self._is_cut])

    @property
    def lines(self) -> Floats:
        """(cuts, 3), earliest first: (a, b, c) is the line a x + b y = c, and (a, b) has length 1."""
        return self._lines[np.argsort(self._times, kind="stable")[: len(self) - 1]]

    def locate(self, points: ArrayLike) -> Ints:
        """The number of each point's cell. Cuts extend beyond the polygon, so points outside get one too."""
        positions = as_points(points, "points", 2)
        nodes = np.zeros(len(positions), np.int64)
        moving = np.flatnonzero(self._is_cut[nodes])
        while len(moving):
            here = nodes[moving]
            nodes[moving] = here = self._below[here] + are_above(positions[moving], self._lines[here])
            moving = moving[self._is_cut[here]]
        numbers: Ints = np.cumsum(~self._is_cut) - 1
        return numbers[nodes]

    def at(self, time: float) -> "Partition":
        """With only the cuts that had been made by that `time`: a sample for that smaller budget."""
        return self._replayed(self.polygon, as_number(time, "time", 0))

    def restricted(self, polygon: ArrayLike) -> "Partition":
        """What is seen through a convex window within the polygon.

        It is distributed as a sample that was drawn in the window.
        """
        return self._replayed(as_convex(polygon), np.inf)

    def drawing(self, colors: Colors | None = None, *, width: float = 600) -> Drawing:
        """The cells with y up, to save as SVG, PDF or PNG.

        Args:
            colors: one, or one for each cell.
            width: in pixels.
        """
        return draw_cells(self.polygon, self._leaves, colors, width)

    def __repr__(self) -> str:
        return f"<Partition: {len(self):,} cells>"

    def _repr_svg_(self) -> str | None:
        return self.drawing(width=400).to_svg() if len(self) <= _MOST_CELLS_IN_A_NOTEBOOK else None

    def _replayed(self, polygon: Floats, until: float) -> "Partition":
        def next_cuts(cells: Paths, nodes: Ints) -> LevelCuts:
            while True:  # Step past the cuts that miss.
                lines = self._lines[nodes]
                low, high = extents_of(cells, lines[:, :2])
                above = low >= lines[:, 2]
                missed = self._is_cut[nodes] & (above | (high <= lines[:, 2]))
                if not missed.any():
                    times = np.where(self._times[nodes] <= until, self._times[nodes], np.inf)
                    return LevelCuts(lines, times, self._below[nodes, None] + np.arange(2))
                nodes = np.where(missed, self._below[nodes] + above, nodes)

        return Partition(polygon, next_cuts)


def check_cell_count(count: float) -> None:
    limits.check("MAX_PROCESS_CELLS", count, "cells", "lower the budget")
