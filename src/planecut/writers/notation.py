"""Numbers, paths and names as the vector formats spell them."""

import math
import re

import numpy as np

from planecut._core import paths
from planecut.base.arrays import Bools, Ints
from planecut.base.jobs import thread_count
from planecut.display_list.items import DisplayList
from planecut.display_list.seams import Coat
from planecut.geometry.paths import Paths

HAIRLINE = 1.0
"""In pixels: the stroke that closes the seams between opaque polygons that are painted one by one.

With less, neither of two neighbours fills the pixel between them.
"""


def number(value: float, decimals: int = 4) -> str:
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def printable(text: str) -> str:
    """Users' text without what XML and UTF-16 cannot hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


class Notation:
    """Path data for one drawing: relative steps for SVG, or absolute operators for PDF."""

    def __init__(self, drawing: DisplayList, *, relative: bool, threads: int | None) -> None:
        self.pixel = drawing.pixel
        # Good to 0.01 px, and finer in a picture so small that it will be enlarged.
        self.decimals = math.ceil(-math.log10(min(0.01 * self.pixel, max(drawing.size) / 30_000)) - 1e-9)
        self.threads = thread_count(threads)
        self._relative = relative

    def number(self, value: float) -> str:
        return number(value, self.decimals)

    def rings(self, rings: Paths) -> bytes:
        return self._as_one(rings, np.ones(len(rings), bool))

    def lines(self, lines: Paths) -> bytes:
        return self._as_one(lines, lines.are_loops())

    def patches(self, coat: Coat, *, rough: bool = False) -> list[bytes]:
        """One path for each patch; rough ones have a digit less."""
        closed = np.ones(len(coat.rings), bool)
        return self._text(coat.rings, coat.order, coat.starts, closed, self.decimals - rough)

    def each_ring(self, rings: Paths) -> list[bytes]:
        numbers = np.arange(len(rings) + 1)
        return self._text(rings, numbers[:-1], numbers, np.ones(len(rings), bool), self.decimals)

    def _as_one(self, shapes: Paths, closed: Bools) -> bytes:
        return self._text(shapes, np.arange(len(shapes)), np.array([0, len(shapes)]), closed, self.decimals)[
            0
        ]

    def _text(self, shapes: Paths, order: Ints, starts: Ints, closed: Bools, decimals: int) -> list[bytes]:
        return paths.text(
            shapes.points, shapes.offsets, order, starts, closed, self._relative, decimals, self.threads
        )
