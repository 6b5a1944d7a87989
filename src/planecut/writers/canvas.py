"""Any Drawing to pixels. Fills are weighed by the exact area that they have in a pixel, so no seam shows."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from planecut._core import canvas
from planecut.base import jobs
from planecut.base.arrays import (
    Bytes,
    Floats,
    Ints,
    as_floats,
    as_points,
    as_positive,
    segments_along,
    successors_of,
)
from planecut.base.atomic import PathLike
from planecut.base.colors import as_color, colors_for
from planecut.base.units import POINTS_PER
from planecut.display_list.items import DisplayList, Fills, Item, Markers, Polygons, Strokes, Text
from planecut.display_list.page import Page, check_size
from planecut.errors import InputError
from planecut.geometry.paths import Paths
from planecut.raster.segments import dashed
from planecut.writers.notation import HAIRLINE

_PIXELS_PER_POINT = 254 / 72  # Ten to the millimetre, for a drawing that is measured on paper.
_ROWS = 256  # That are rounded to bytes at once.


def rasterize(drawing: DisplayList, size: tuple[int, int], threads: int | None = None) -> Bytes:
    """(height, width, 4) straight RGBA of the drawing, scaled to fit `size` and centred."""
    check_size(size)
    paper = _Paper(drawing, size, jobs.thread_count(threads))
    for done, item in enumerate(drawing.items):
        jobs.report("rasterising", done / len(drawing.items))
        paper.paint(item)
    return paper.to_bytes()


def write_pixels(drawing: DisplayList, path: PathLike, page: Page) -> None:
    """A page in pixels has that many. One on paper keeps the drawing's own, or has ten a millimetre."""
    from planecut.writers.pixels import resolution, write_colors

    if page.unit == "px":
        scale = 1.0
    elif drawing.unit == "px":
        scale = max(drawing.size[0] / page.width, drawing.size[1] / page.height)
    else:
        scale = POINTS_PER[page.unit] * _PIXELS_PER_POINT
    size = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
    write_colors(rasterize(drawing, size), path, **({} if page.unit == "px" else resolution(size, page)))


class _Paper:
    """Sixteen bits to a channel, so that the rounding of many translucent layers stays out of sight."""

    def __init__(self, drawing: DisplayList, size: tuple[int, int], threads: int) -> None:
        self._size, self._threads = np.array(size), threads
        self._scale = float((self._size / drawing.size).min())
        self._pixel = max(self._scale, 1) if drawing.unit == "px" else 1
        self._shift = (self._size - self._scale * np.array(drawing.size)) / 2
        self._pixels: NDArray[np.uint16] = np.zeros((size[1], size[0], 4), np.uint16)
        self._coverage = np.zeros(self._pixels.shape, np.uint8)
        if drawing.background is not None:
            self._pixels[:] = np.rint(drawing.background * 65535)

    def paint(self, item: Item) -> None:
        if isinstance(item, Fills):
            self._fill(item.rings, item.colors)
        elif isinstance(item, Strokes):
            self._strokes(item)
        elif isinstance(item, Markers):
            dots = self._placed(item.centres)[:, None].repeat(2, axis=1)
            self._stroke(dots, np.arange(len(dots) + 1), item.colors, item.diameter * self._scale)
        elif isinstance(item, Polygons):
            self._polygons(item)
        elif isinstance(item, Text):
            from planecut.writers.fonts import outlines_of

            self._fill(outlines_of(item), as_color(item.color))
        else:
            raise InputError(f"a drawing cannot hold a {type(item).__name__}")

    def to_bytes(self) -> Bytes:
        rgba = self._coverage
        for top in range(0, len(rgba), _ROWS):
            shorts = self._pixels[top : top + _ROWS]
            rgba[top : top + _ROWS] = (shorts - (shorts >> 8) + 128) >> 8  # Divides by 257.
        rgba.view(np.uint32)[rgba[..., 3] == 0] = 0
        return rgba

    def _placed(self, points: Floats) -> Floats:
        placed: Floats = as_points(points, "a drawing's points", 2) * self._scale + self._shift
        return placed

    def _fill(self, rings: Paths, colors: Floats) -> None:
        if len(rings):
            each = np.ascontiguousarray(colors_for(colors, len(rings), "rings"))
            canvas.fill(self._pixels, self._placed(rings.points), rings.offsets, each, self._threads)

    def _stroke(self, segments: Floats, groups: Ints, colors: Floats, width: float) -> None:
        if len(segments) and width != 0:
            each = np.ascontiguousarray(colors_for(colors, len(groups) - 1, "markers"))
            widths = np.full(len(each), as_positive(width, "a width"))
            canvas.stroke_shorts(self._pixels, segments, groups, each, widths, self._coverage)

    def _strokes(self, strokes: Strokes) -> None:
        segments, polylines = segments_along(self._placed(strokes.lines.points), strokes.lines.offsets)
        width = strokes.pen.width * self._scale
        pattern = as_floats(strokes.pen.dashes, "dashes") * self._scale
        if not (np.isfinite(pattern) & (pattern >= 0)).all():
            raise InputError(f"dashes must be lengths, not {strokes.pen.dashes!r}")
        segments = dashed(segments, polylines, pattern, np.full(2, -width), self._size + width)
        self._stroke(segments, np.array([0, len(segments)]), as_color(strokes.pen.color), width)

    def _polygons(self, polygons: Polygons) -> None:
        """One by one, as a viewer paints them, with the same thin stroke against seams."""
        if not len(polygons.rings):
            return
        points, offsets = self._placed(polygons.rings.points), polygons.rings.offsets
        colors = np.ascontiguousarray(colors_for(polygons.colors, len(polygons.rings), "polygons"))
        sides = np.stack([points, points[successors_of(offsets)]], axis=1)
        width = np.array([HAIRLINE * self._pixel])
        for ring, (start, end) in enumerate(pairwise(offsets.tolist())):
            bounds, color = np.array([0, end - start]), colors[ring : ring + 1]
            canvas.fill(self._pixels, points[start:end], bounds, color, 1)
            if color[0, 3] == 1:
                canvas.stroke_shorts(self._pixels, sides[start:end], bounds, color, width, self._coverage)
