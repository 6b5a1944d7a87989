"""Cut a rectangle into leaves, put a room in each, and join the two sides of every cut.

A leaf's first row and first column stay wall, so neighbouring rooms never touch. A corridor joins two
leaves that meet at the cut, and stays inside them: it crosses no third room, and opens that wall in one cell.

    ####|#######
    #..#|###...#
    #..,|,,,...#
    ####|#######
"""

import math
import random
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from planecut.base import jobs

Cell = tuple[int, int]
"""Column and row."""

_OBLONG = 1.25  # A rectangle this much longer than wide is cut across its length.
_ROUNDING = 1e-9  # 0.7 * 10 is a little over 7.


class Rectangle(NamedTuple):
    """Whole cells: `x` counts columns from the left, and `y` rows from the top."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> Cell:
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """Its cells in an array of shape (height, width)."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def span(self, axis: int) -> range:
        """Its columns (axis 0) or rows (axis 1)."""
        return range(self[axis], self[axis] + self[axis + 2])


class Corridor(NamedTuple):
    """A passage one cell wide."""

    rooms: tuple[int, int]
    path: tuple[Cell, ...]
    """Its ends, which lie in the two rooms, and its bends."""

    @property
    def legs(self) -> list[Rectangle]:
        return [
            Rectangle(min(x0, x1), min(y0, y1), abs(x1 - x0) + 1, abs(y1 - y0) + 1)
            for (x0, y0), (x1, y1) in pairwise(self.path)
        ]


@dataclass(frozen=True)
class Rules:
    """See `planecut.dungeon`."""

    width: int
    height: int
    seed: int
    min_leaf: int
    split_ratio: float
    fill: tuple[float, float]


class _Split(NamedTuple):
    axis: int
    position: int
    first_leaf: int


class RoomGenerator:
    """Room i lies in leaf i."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        # Of Python's generators only random() itself is promised to stay the same in every release.
        self._random = random.Random(rules.seed).random
        self.leaves: list[Rectangle] = []
        self.rooms: list[Rectangle] = []
        self.corridors: list[Corridor] = []
        # Depth first, so the leaves under a cut are consecutive, and all there when it comes off the stack.
        pending: list[Rectangle | _Split] = [Rectangle(0, 0, rules.width, rules.height)]
        while pending:
            item = pending.pop()
            if isinstance(item, _Split):
                self.corridors.append(self._join(item))
            elif cut := self._choose_cut(item):
                pending += [cut, *reversed(_halves(item, cut))]
            else:
                self._add_room(item)

    def _between(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def _one_of(self, span: range) -> int:
        return self._between(span[0], span[-1])

    def _choose_cut(self, area: Rectangle) -> _Split | None:
        least = self._rules.min_leaf
        if max(area.width, area.height) < 2 * least:
            return None
        short, long = sorted(area[2:])
        either_way = short >= 2 * least and long < _OBLONG * short
        axis = self._between(0, 1) if either_way else int(area.height > area.width)
        side = area[axis + 2]
        margin = min(max(least, math.ceil(self._rules.split_ratio * side - _ROUNDING)), side // 2)
        return _Split(axis, area[axis] + self._between(margin, side - margin), len(self.leaves))

    def _add_room(self, leaf: Rectangle) -> None:
        x, width = self._room_span(leaf.span(0), self._rules.width)
        y, height = self._room_span(leaf.span(1), self._rules.height)
        self.leaves.append(leaf)
        self.rooms.append(Rectangle(x, y, width, height))
        if len(self.leaves) % 4096 == 0:
            jobs.report("placing rooms", self._done())

    def _done(self) -> float:
        """Roughly: a leaf's sides average one and a half times the least."""
        rules = self._rules
        return min(len(self.leaves) * 2 * rules.min_leaf**2 / (rules.width * rules.height), 1)

    def _room_span(self, leaf: range, map_side: int) -> tuple[int, int]:
        free = range(leaf.start + 1, min(leaf.stop, map_side - 1))
        least, most = (fraction * len(leaf) for fraction in self._rules.fill)
        low, high = math.ceil(least - _ROUNDING), math.floor(most + _ROUNDING)
        if low > high:
            low = high = round((least + most) / 2)
        low, high = (min(max(size, 1), len(free)) for size in (low, high))
        size = self._between(low, high)
        return self._between(free.start, free.stop - size), size

    def _join(self, cut: _Split) -> Corridor:
        """Straight, if any two rooms face each other across the cut."""
        along, leaves, rooms = 1 - cut.axis, self.leaves, self.rooms
        pairs = self._neighbours(cut)
        facing = [(a, b, _common(rooms[a].span(along), rooms[b].span(along))) for a, b in pairs]
        options = [option for option in facing if option[2]]
        if not options:
            end = (self._rules.width, self._rules.height)[along] - 1
            shared = [(a, b, _common(leaves[a].span(along), leaves[b].span(along))) for a, b in pairs]
            inner = [(a, b, range(span.start + 1, min(span.stop, end))) for a, b, span in shared]
            options = [option for option in inner if option[2]]
        a, b, gates = options[self._between(0, len(options) - 1)]
        gate = self._one_of(gates[1:-1] or gates)  # Away from the rooms' corners, if there is a choice.
        path = [*self._approach(rooms[a], cut, gate), *reversed(self._approach(rooms[b], cut, gate))]
        return Corridor((a, b), tuple((v, u) if cut.axis else (u, v) for u, v in path))

    def _neighbours(self, cut: _Split) -> list[tuple[int, int]]:
        """The pairs of leaves that meet at the cut."""
        axis, along, leaves = cut.axis, 1 - cut.axis, self.leaves
        under = range(cut.first_leaf, len(leaves))
        before = [i for i in under if leaves[i][axis] + leaves[i][axis + 2] == cut.position]
        after = [i for i in under if leaves[i][axis] == cut.position]
        # Both lists run along the cut in order, as a depth-first walk leaves them.
        pairs = []
        while before and after:
            pairs.append((before[-1], after[-1]))
            (before if leaves[before[-1]][along] > leaves[after[-1]][along] else after).pop()
        return pairs

    def _approach(self, room: Rectangle, cut: _Split, gate: int) -> list[Cell]:
        """From inside a room to the line of the gate, as (across, along) the cut."""
        across, along = room.span(cut.axis), room.span(1 - cut.axis)
        if gate in along:
            return [(across[-1] if across.start < cut.position else across[0], gate)]
        door = self._one_of(across[1:-1] or across)
        return [(door, along[0] if gate < along.start else along[-1]), (door, gate)]


def _halves(area: Rectangle, cut: _Split) -> tuple[Rectangle, Rectangle]:
    x, y, width, height = area
    size = cut.position - area[cut.axis]
    if cut.axis == 0:
        return Rectangle(x, y, size, height), Rectangle(cut.position, y, width - size, height)
    return Rectangle(x, y, width, size), Rectangle(x, cut.position, width, height - size)


def _common(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))
