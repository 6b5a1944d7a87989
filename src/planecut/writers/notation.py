"""Numbers, paths and names as the vector formats spell them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import curves, paths
from planecut.base.arrays import Bools, Ints
from planecut.base.jobs import thread_count
from planecut.display_list.curves import Arc, Bezier, Curves, Polyline, Segment, Shapes, ends_of
from planecut.display_list.fitting import FittedCurves
from planecut.display_list.items import DisplayList, Fills
from planecut.display_list.paints import LevelSets
from planecut.display_list.seams import MergedFills, merge_fills
from planecut.geometry.paths import Paths

HAIRLINE = 1.0
"""In pixels: the stroke that closes the seams between opaque polygons that are painted one by one.

With less, neither of two neighbours fills the pixel between them.
"""
_THINNEST_ARC = 0.1
_FEW_POINTS = 5000  # These are spelled in less time than a thread takes to start.

Chunks = Iterator[str | bytes]


def number(value: float, decimals: int = 4) -> str:
    return f"{value:.{max(decimals, 1)}f}".rstrip("0").rstrip(".")


def encoded(chunks: Iterable[str | bytes]) -> list[bytes]:
    return [chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks]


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

    def merged(self, fills: Fills) -> MergedFills:
        return merge_fills(fills, self.pixel, self.threads)

    def rings(self, rings: Shapes, *, rough: bool = False) -> bytes:
        return self._as_one(rings, np.ones(len(rings), bool), rough)

    def lines(self, lines: Shapes) -> bytes:
        return self._as_one(lines, lines.are_loops())

    def patches(self, merged: MergedFills, *, rough: bool = False) -> list[bytes]:
        """One path for each patch; rough ones have a digit less."""
        closed = np.ones(len(merged.rings), bool)
        return self._text(merged.rings, merged.order, merged.starts, closed, self.decimals - rough)

    def levels(self, levels: LevelSets) -> list[bytes]:
        """One path for each level, in whole grains."""
        return self.in_grains(levels.rings, levels.ring_starts, levels.grain)

    def in_grains(self, shapes: Paths, starts: Ints, grain: float, *, closed: bool = True) -> list[bytes]:
        """One path for each run of them, in whole multiples of `grain`."""
        count, scaled = len(shapes), Paths(shapes.points / grain, shapes.offsets)
        return self._text(scaled, np.arange(count), starts, np.full(count, closed), 0)

    def each_ring(self, rings: Shapes) -> list[bytes]:
        numbers = np.arange(len(rings) + 1)
        return self._text(rings, numbers[:-1], numbers, np.ones(len(rings), bool), self.decimals)

    def _as_one(self, shapes: Shapes, closed: Bools, rough: bool = False) -> bytes:
        count = len(shapes)
        return self._text(shapes, np.arange(count), np.array([0, count]), closed, self.decimals - rough)[0]

    def _text(self, shapes: Shapes, order: Ints, starts: Ints, closed: Bools, decimals: int) -> list[bytes]:
        if isinstance(shapes, FittedCurves):
            steps = shapes.verbs, shapes.rows, shapes.offsets
            return curves.text(*steps, order, starts, closed, self._relative, decimals)
        if isinstance(shapes, Curves):
            spell = svg_path if self._relative else pdf_path
            texts = [spell(shapes.paths[path], closed[path], decimals) for path in order.tolist()]
            return ["".join(texts[start:end]).encode() for start, end in pairwise(starts.tolist())]
        threads = self.threads if len(shapes.points) > _FEW_POINTS else 1
        return paths.text(
            shapes.points, shapes.offsets, order, starts, closed, self._relative, decimals, threads
        )


def svg_path(path: Sequence[Segment], closed: bool, decimals: int) -> str:
    # A viewer finds an arc's centre from its ends and radii. That magnifies their rounding, and fails for a
    # half turn or a thin ellipse: hence the quarter turns, the finer numbers, and cubics for the thinnest.
    fine = decimals + 2
    words = ["M", spelled(ends_of(path[0])[0], fine)]
    for segment in path:
        if isinstance(segment, Arc) and segment.ratio >= _THINNEST_ARC:
            shape = spelled(np.array([segment.radius, segment.radius * segment.ratio]), fine)
            shape += f" {number(-segment.angle, 6)} 0 {int(segment.sweep < 0)}"
            ends = segment.points(math.ceil(abs(segment.sweep) / 90) or 1)[1:]
            words += [f"A{shape} {spelled(end, fine)}" for end in ends]
        else:
            plain = _without_arc(segment, decimals)
            words += ["C" if isinstance(plain, Bezier) else "L", spelled(plain.points[1:], fine)]
    return "".join(words) + ("Z" if closed else "")


def pdf_path(path: Sequence[Segment], closed: bool, decimals: int) -> str:
    words = [f"{spelled(ends_of(path[0])[0], decimals)} m "]
    for segment in path:
        plain = _without_arc(segment, decimals)
        operator, operands = ("c", 6) if isinstance(plain, Bezier) else ("l", 2)
        words += [f"{spelled(row, decimals)} {operator} " for row in plain.points[1:].reshape(-1, operands)]
    return "".join(words) + ("h\n" if closed else "")


def _without_arc(segment: Segment, decimals: int) -> Polyline | Bezier:
    return segment.to_bezier(10.0**-decimals) if isinstance(segment, Arc) else segment


def spelled(values: ArrayLike, decimals: int = 4) -> str:
    return " ".join(number(value, decimals) for value in np.ravel(values).tolist())
