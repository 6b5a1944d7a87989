"""Which sector lies where.

A map stores no floors, only lines whose sides name a sector, and real maps get that wrong: a side names its
neighbour's sector, lines cross, a wall is missing. So floors do not come from the names. The lines divide the
plane into regions, and each region goes to the sector that most of its boundary names. Floors and walls are
both built from this one division, so they close against each other whatever the map says.

Edge e has the half-edges 2e and 2e + 1, which run opposite ways. A half-edge's region is on its left.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, groups_of
from planecut.levels.doom.noding import node, snapped
from planecut.levels.doom.records import Linedef, Side, segments_of
from planecut.levels.doom.sweep import OUTSIDE, Sweep

VOID = -1
_MENDING_ROUNDS = 3
# A line with one sector on both sides may be a trick or a mere trigger. It decides only where no other does.
_WEAK = 1e-7


class Subdivision:
    """The plane as a map's lines divide it.

    Attributes:
        points: (v, 2).
        tails, ways: the point that each half-edge starts from, and its direction.
        lines, sides: each half-edge's line, and that line's side on its left, which may be None.
    """

    def __init__(self, lines: Sequence[Linedef]) -> None:
        segments = snapped(segments_of(lines))
        self.points, pieces, sources = node(segments)
        edges, numbers = np.unique(np.sort(pieces, axis=1) @ [len(self.points), 1], return_inverse=True)
        self.tails: Ints = np.column_stack(np.divmod(edges, len(self.points))).ravel()
        forward = 2 * numbers + (pieces[:, 0] > pieces[:, 1])
        # Directions come from whole lines: a short piece between rounded crossings may point anywhere.
        self.ways = np.empty((len(self.tails), 2))
        self.ways[forward] = segments[sources, 1] - segments[sources, 0]
        self.ways[forward ^ 1] = -self.ways[forward]
        chosen: dict[int, tuple[Linedef, Side | None]] = {}
        for half, source in zip(forward.tolist(), sources.tolist(), strict=True):
            line = lines[source]
            for number, side in ((half, line.back), (half ^ 1, line.front)):
                if number not in chosen or (chosen[number][1] is None and side is not None):
                    chosen[number] = line, side
        self.lines = [chosen[half][0] for half in range(len(self.tails))]
        self.sides = [chosen[half][1] for half in range(len(self.tails))]
        self._named = np.array([side.sector if side else VOID for side in self.sides], np.int64)
        self._regions = Sweep(self.points, self.tails.reshape(-1, 2), self.ways[::2]).regions.ravel()
        self._twins = np.arange(len(self.tails)) ^ 1

    @classmethod
    def mended(cls, lines: Sequence[Linedef]) -> "Subdivision":
        """With walls added across the gaps through which a sector would leak into the void."""
        division = cls(lines)
        for _ in range(_MENDING_ROUNDS):
            if not (missing := division._missing_walls()):
                break
            division = cls(lines := [*lines, *missing])
        return division

    @cached_property
    def sectors(self) -> Ints:
        """The sector on the left of each half-edge, or VOID."""
        lengths = np.hypot(*(self.points[self.tails] - self.points[self.tails[self._twins]]).T)
        weights = lengths * np.where(self._named == self._named[self._twins], _WEAK, 1)
        votes: dict[tuple[int, int], float] = defaultdict(float)
        for region, sector, weight in zip(self._regions.tolist(), self._named.tolist(), weights, strict=True):
            votes[region, sector] += weight
        winners = dict(sorted(votes, key=votes.__getitem__)) | {OUTSIDE: VOID}
        return np.array([winners[region] for region in self._regions.tolist()], np.int64)

    @cached_property
    def apparent_sectors(self) -> Ints:
        """As `sectors`, but as Doom draws them.

        It skips a line that has one sector on both sides. A sector with only such lines is therefore unseen,
        and the floor around it runs on: that is how maps make deep water and invisible bridges.
        """
        is_drawn = self._named != self._named[self._twins]
        shown = dict(zip(self._regions[is_drawn].tolist(), self.sectors[is_drawn].tolist(), strict=True))
        neighbours = defaultdict(list)
        for here, there in self._regions.reshape(-1, 2)[~is_drawn[::2]].tolist():
            neighbours[here].append(there)
            neighbours[there].append(here)
        reached = [region for region, sector in shown.items() if sector != VOID]
        for region in reached:
            for other in neighbours[region]:
                if other not in shown and other != OUTSIDE:
                    shown[other] = shown[region]
                    reached.append(other)
        pairs = zip(self._regions.tolist(), self.sectors.tolist(), strict=True)
        return np.array([shown.get(region, sector) for region, sector in pairs], np.int64)

    def cells(self, sectors: Ints) -> list[tuple[int, list[int]]]:
        """Simple counter-clockwise polygons that fill the sectors, each with its sector.

        Args:
            sectors: that of each half-edge.
        """
        borders = np.flatnonzero(sectors[::2] != sectors[1::2])
        sweep = Sweep(self.points, self.tails.reshape(-1, 2)[borders], self.ways[2 * borders])
        owners = dict(
            zip(sweep.regions.ravel().tolist(), sectors.reshape(-1, 2)[borders].ravel().tolist(), strict=True)
        )
        return [(owners[region], corners) for region, corners in sweep.cells if owners[region] != VOID]

    def sector_at(self, x: float, y: float) -> int:
        """The sector at a point, or VOID."""
        (x0, y0), (x1, y1) = self.points[self.tails].T, self.points[self.tails[self._twins]].T
        level = np.flatnonzero((y1 <= y) & (y < y0))
        slopes = (x0 - x1)[level] / (y0 - y1)[level]
        hits = x1[level] + slopes * (y - y1[level])
        order = np.lexsort((slopes, hits))
        passed = level[order][hits[order] <= x]
        return int(self.sectors[passed[-1]]) if len(passed) else VOID

    def _missing_walls(self) -> list[Linedef]:
        """There is a gap where a boundary changes between sides that name a sector and sides that don't."""
        following = _successors(self.tails, self.ways)
        is_named = self._named != VOID
        on_grid = (snapped(self.points) == self.points).all(axis=1)[self.tails[following]]
        loose_ends = np.flatnonzero(is_named & ~is_named[following] & on_grid)
        loose_starts = following[~is_named & is_named[following] & on_grid]
        walls = []
        starts_in = {region: loose_starts[own] for region, own in groups_of(self._regions[loose_starts])}
        for region, own in groups_of(self._regions[loose_ends]):
            ends = loose_ends[own]
            heads = self.points[self.tails[ends ^ 1]]
            tails = self.points[self.tails[starts_in.get(region, loose_starts[:0])]]
            for end, start in _nearest_pairs(heads, tails):
                walls.append(Linedef(tuple(tails[start]), tuple(heads[end]), self.sides[ends[end]], None))
        return walls


def _successors(tails: Ints, ways: Floats) -> Ints:
    """Each half-edge's next around its region: at its head, the sharpest turn to the left."""
    around = np.lexsort((np.arctan2(ways[:, 1], ways[:, 0]), tails))
    first = np.searchsorted(tails[around], tails[around])
    last = np.searchsorted(tails[around], tails[around], side="right") - 1
    indices = np.arange(len(around))
    following = np.empty_like(around)
    following[around ^ 1] = around[np.where(indices == first, last, indices - 1)]
    return following


def _nearest_pairs(points: Floats, partners: Floats) -> Iterator[tuple[int, int]]:
    """Points and their partners, none twice. The points that have one closest choose first."""
    closest = [np.hypot(*(partners - point).T).min(initial=np.inf) for point in points]
    taken = np.zeros(len(partners), bool)
    for number in np.argsort(closest)[: len(partners)].tolist():
        best = int(np.where(taken, np.inf, np.hypot(*(partners - points[number]).T)).argmin())
        taken[best] = True
        jobs.report("closing sectors", float(taken.mean()))
        yield number, best
