"""The tree of cuts over an image, and the pixels that fall in each of its cells."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut._core import image_coding as core
from planecut.base.arrays import Bools, Floats, Indices, Ints, offsets_of
from planecut.errors import ReadError
from planecut.geometry.cells import perimeters_of, rectangle
from planecut.geometry.paths import Paths

MAX_LEVELS = 64

Size = tuple[int, int]


class Runs(NamedTuple):
    """Stretches of pixel rows, each within one node's cell."""

    nodes: Ints
    rows: Ints
    starts: Ints
    ends: Ints

    def where(self, chosen: Bools | Ints | slice) -> "Runs":
        return Runs(*(column[chosen] for column in self))


@dataclass(frozen=True)
class CutTree:
    """Nodes level by level, so that the k-th cut has the children 2k + 1 and 2k + 2."""

    size: Size
    cells: Paths
    cuts: Indices
    """(n, 3): grade, start and span, as in core/image_coding/fence.hpp. A leaf has span 0."""
    chords: Floats
    """(n, 4): where each cut starts and ends."""
    levels: Ints
    """Where each level starts, and where the last ends."""

    @classmethod
    def grown(cls, size: Size, choose_cuts: Callable[[Paths], Indices]) -> "CutTree":
        """From the root down: `choose_cuts` is given each level's cells."""
        cells = Paths.of([rectangle(*size)])
        all_cells, all_cuts, all_chords = list[Paths](), [], []
        while len(cells):
            cuts = choose_cuts(cells)
            if len(all_cells) + 1 == MAX_LEVELS:
                cuts = np.zeros_like(cuts)
            chosen, chords = np.flatnonzero(cuts[:, 2]), np.zeros((len(cells), 4))
            parents = cells.take(chosen)
            pieces, chords[chosen] = core.cut_at_posts(parents.points, parents.offsets, cuts[chosen])
            all_cells.append(cells)
            all_cuts.append(cuts)
            all_chords.append(chords)
            cells = Paths(*pieces)
            if not np.diff(cells.offsets).all():
                raise ReadError("the coded image is damaged: a cut misses its cell")
        levels = offsets_of([len(level) for level in all_cells])
        return cls(
            size, Paths.joined(all_cells), np.concatenate(all_cuts), np.concatenate(all_chords), levels
        )

    def __len__(self) -> int:
        return len(self.cuts)

    @cached_property
    def is_cut(self) -> Bools:
        is_cut: Bools = self.cuts[:, 2] > 0
        return is_cut

    @cached_property
    def first_children(self) -> Ints:
        """Meaningless at a leaf."""
        return 2 * np.cumsum(self.is_cut) - 1

    @cached_property
    def perimeters(self) -> Floats:
        return perimeters_of(self.cells)

    @cached_property
    def families(self) -> list[tuple[Ints, slice, slice]]:
        """For each level from the root: its nodes that are cut, their first children and their second."""
        return [
            (start + np.flatnonzero(self.is_cut[start:end]), slice(end, last, 2), slice(end + 1, last, 2))
            for (start, end), (_, last) in pairwise(pairwise(self.levels.tolist()))
        ]

    def pruned(self, kept: Bools, is_cut: Bools) -> "CutTree":
        nodes = np.flatnonzero(kept)
        cuts = self.cuts[nodes] * is_cut[nodes, None]
        levels = np.unique(np.searchsorted(nodes, self.levels))
        return CutTree(self.size, self.cells.take(nodes), cuts, self.chords[nodes], levels)

    def totals(self, runs: Runs, columns: list[Floats]) -> Floats:
        """(n, k): each column of values, one for each of the leaves' runs, summed over every node."""
        sums = np.column_stack([np.bincount(runs.nodes, column, len(self)) for column in columns])
        for parents, firsts, seconds in reversed(self.families):
            sums[parents] = sums[firsts] + sums[seconds]
        return sums.astype(np.float64, copy=False)

    def runs(self, size: Size, rows: Ints | None = None) -> Runs:
        """The leaves' runs in a picture of this size. Each cut splits its parent's, so they leave no gap."""
        rows = np.arange(size[1]) if rows is None else rows
        chords = self.chords * np.tile(np.divide(size, self.size), 2)
        runs = Runs(np.zeros_like(rows), rows, np.zeros_like(rows), np.full_like(rows, size[0]))
        finished = []
        while len(runs.nodes):
            is_cut = self.is_cut[runs.nodes]
            finished.append(runs.where(~is_cut))
            runs = self._split(runs.where(is_cut), chords)
        return Runs(*map(np.concatenate, zip(*finished, strict=True)))

    def _split(self, runs: Runs, chords: Floats) -> Runs:
        x, y, end_x, end_y = chords[runs.nodes].T
        rise = end_y - y
        # A level cut tilts by too little to matter, and so crosses every row far to one side.
        rise[rise == 0] = 2.0**-100
        crossings = x + (runs.rows + core.SAMPLE[1] - y) * (end_x - x) / rise
        middles = np.clip(np.ceil(crossings - core.SAMPLE[0]), runs.starts, runs.ends).astype(np.int64)
        firsts = self.first_children[runs.nodes]
        halves = Runs(
            np.concatenate([firsts + (rise > 0), firsts + (rise < 0)]),
            np.tile(runs.rows, 2),
            np.concatenate([runs.starts, middles]),
            np.concatenate([middles, runs.ends]),
        )
        return halves.where(halves.starts < halves.ends)
