"""One family of levels as opaque bands, in PDF's operators.

Most viewers smooth a clip's edge for each shape on its own, so all that lies under a level would show there.
Hence bands: a level has a hole where one a little above it lies.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from planecut.base.arrays import Floats, Ints, owners_of
from planecut.base.colors import to_bytes
from planecut.display_list.paints import LevelSets
from planecut.geometry.scan import Windings
from planecut.writers.notation import Notation, number

# Levels to a band. With fewer, a band lets through what lies under it. With more, a clip's edge hardens.
_OVERLAP = 2
_BYTES = [f"{count / 255:.3f}".strip("0").rstrip(".").encode() or b"0" for count in range(256)]

Reuse = Callable[[bytes, Floats], bytes]
"""From operators and the box that they paint in, what paints the same and is short to repeat."""


def spelled_colors(colors: Floats) -> list[bytes]:
    return [b"%s %s %s" % (_BYTES[r], _BYTES[g], _BYTES[b]) for r, g, b in to_bytes(colors).tolist()]


def scaling(factor: float) -> bytes:
    return f"{number(factor, 9)} 0 0 {number(factor, 9)} 0 0 cm\n".encode()


class NestedLevels:
    """Finds the highest nested level at points, counted from its chart's first. Good to a row's height."""

    def __init__(self, levels: LevelSets) -> None:
        owners, are_nested, charts = (
            owners_of(levels.ring_starts),
            levels.are_nested,
            owners_of(levels.starts),
        )
        kept = np.flatnonzero(are_nested[owners])
        self._windings = Windings(levels.rings.take(kept), charts[owners[kept]], levels.grain)
        self._counts = np.bincount(charts[are_nested])

    def at(self, points: Floats, charts: Ints | int = 0) -> Ints:
        found: Ints = np.clip(abs(self._windings.at(points, charts)), 1, self._counts[charts]) - 1
        return found


class Bands:
    """The levels of one chart, in whole grains."""

    def __init__(self, levels: LevelSets, notation: Notation) -> None:
        self.levels, self._notation, self._nested = levels, notation, int(levels.are_nested.sum())
        # A level runs against the one that it is a hole in. Its text then repeats, and compresses to nothing.
        turned = levels.rings.reversed(owners_of(levels.ring_starts) // _OVERLAP % 2 == 1)
        self._paths = notation.levels(levels._replace(rings=turned))

    def painted(self, colors: Floats, *, is_falling: bool = False) -> bytes:
        """With a colour for each level. Half-steps come last, even if the highest level comes first."""
        nested = range(self._nested)
        order = [*(nested[::-1] if is_falling else nested), *range(self._nested, len(colors))]
        pairs = zip(
            spelled_colors(colors[order]), (self._band(own, is_falling) for own in order), strict=True
        )
        return b"".join(b"%s rg %sf\n" % pair for pair in pairs if pair[1])

    def _band(self, level: int, is_falling: bool) -> bytes:
        """It runs on under those that are painted next."""
        if level >= self._nested:
            return self._paths[level]
        first = level - is_falling * (_OVERLAP - 1)
        hole = self._paths[first + _OVERLAP] if first + _OVERLAP < self._nested else b""
        return (self._paths[first] if first >= 0 else self.lowest) + hole

    @cached_property
    def lowest(self) -> bytes:
        """The lowest level, running against the next ones."""
        rings, starts = self.levels.rings, self.levels.ring_starts[:2]
        turned = rings.take(np.arange(starts[1])).reversed()
        return self._notation.in_grains(turned, starts, self.levels.grain)[0]


def box_of(points: Floats) -> Floats:
    return np.concatenate([np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))])
