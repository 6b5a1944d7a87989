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
    as_points,
    as_positive,
    groups_of,
    segments_along,
    successors_of,
)
from planecut.base.atomic import PathLike
from planecut.base.colors import as_color, colors_for
from planecut.base.units import POINTS_PER
from planecut.display_list.backend import Backend
from planecut.display_list.curves import Shapes, flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Markers, Pen, Polygons, Strokes, Text
from planecut.display_list.page import PageSize, check_size
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, blended, lowest
from planecut.display_list.seams import edge_gain, grown, merged
from planecut.geometry.dashes import dashed_within
from planecut.geometry.paths import Paths
from planecut.writers.notation import HAIRLINE

_PIXELS_PER_POINT = 254 / 72  # Ten to the millimetre, for a drawing that is measured on paper.
_FLATNESS = 0.02  # Pixels: how far the straight pieces of a curve may stray from it.
_FINEST_DASHES = 0.25  # Pixels to a pattern. Round ends close the gaps of a finer one.
_SAMPLES = 2  # Along each side of a pixel, for images. Each is itself a mean.
_REACH = 2  # Pixels that an image may run past its rings.
_PEELED = 24  # More layers than this are sorted, and may part where no edge hides the seam.
_ROWS = 256  # That are rounded to bytes at once.


def rasterize(drawing: DisplayList, size: tuple[int, int], threads: int | None = None) -> Bytes:
    """(height, width, 4) straight RGBA of the drawing, scaled to fit `size` and centred."""
    check_size(size)
    writer = _PixelWriter(drawing, size, jobs.thread_count(threads))
    for done, item in enumerate(drawing.items):
        jobs.report("rasterising", done / len(drawing.items))
        writer.draw(item)
    return writer.to_bytes()


def write_pixels(drawing: DisplayList, path: PathLike, page: PageSize) -> None:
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


class _PixelWriter(Backend[None]):
    """Sixteen bits to a channel, so that the rounding of many translucent layers stays out of sight."""

    def __init__(self, drawing: DisplayList, size: tuple[int, int], threads: int) -> None:
        self._size, self._threads = np.array(size), threads
        self._scale = float((self._size / drawing.size).min())
        self._pixel = max(self._scale, 1) if drawing.unit == "px" else 1
        self._is_deep = sum(isinstance(item, Fills) for item in drawing.items) > _PEELED
        self._shift = (self._size - self._scale * np.array(drawing.size)) / 2
        self._pixels: NDArray[np.uint16] = np.zeros((size[1], size[0], 4), np.uint16)
        self._coverage = np.zeros(self._pixels.shape, np.uint8)
        if drawing.background is not None:
            self._pixels[:] = np.rint(drawing.background * 65535)

    def solid_fills(self, fills: Fills) -> None:
        alphas = fills.paint.colors[:, 3]
        gain = edge_gain(alphas[0]) if self._is_deep and np.ptp(alphas) == 0 else 0
        self._fill(self._placed(fills.rings), fills.paint.colors, gain)

    def level_fills(self, fills: Fills, paint: LevelPaint) -> None:
        """Each chart is painted on its own, and then weighed by the area that its rings have in a pixel."""
        rings = self._placed(fills.rings)
        window = self._window(rings)
        colors = paint.colors * np.where(np.arange(4) < 3, paint.colors[:, 3:], 1)
        layer = self._summed(
            rings, np.where(paint.charts[:, None] < 0, colors, colors * [0, 0, 0, 1]), window
        )
        for chart, own in groups_of(paint.charts):
            if chart < 0:
                continue
            region, levels = rings.take(own), paint.levels.of_chart(chart)
            box = self._window(region)
            weights = self._summed(region, colors[own][:, [3, 3, 3, 3]], box)
            # Levels are no finer than their grain, so an enlarged picture needs them at fewer pixels.
            step, (height, width, _) = min(max(int(2 * levels.grain * self._scale), 1), 3), weights.shape
            shades = np.zeros((-(-height // step), -(-width // step), 4), np.float32)
            stacked, rgba = self._placed(levels.rings), np.pad(levels.colors, [(0, 0), (0, 1)])
            points = (stacked.points - box[0]) / step
            canvas.stack(shades, points, stacked.offsets, levels.ring_starts, rgba, self._threads)
            if step > 1:
                shades = shades.repeat(step, axis=1).repeat(step, axis=0)[:height, :width]
            layer[_slices(box - window[0])] += shades * weights
        canvas.composite(self._pixels, layer, *window[0].tolist())

    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> None:
        window = self._window(rings := self._placed(fills.rings))
        layer = self._alone(rest, window)
        layer[..., :3] *= layer[..., 3:]
        gradients = paint.gradients.transformed(self._scale, self._shift)
        for gradient, own in groups_of(paint.charts):
            if gradient >= 0:
                box = self._window(region := rings.take(own))
                centres = np.mgrid[_slices(box)[::-1]].T + 0.5
                weights = self._summed(region, np.ones((len(own), 4)), box)
                weights[..., :3] *= gradients.colors_at(gradient, centres)
                layer[_slices(box - window[0])] += weights
        canvas.composite(self._pixels, layer, *window[0].tolist())

    def image_fills(self, fills: Fills, paint: ImagePaint) -> None:
        paint, rings = paint.transformed(self._scale, self._shift), self._placed(fills.rings)
        window = self._window(rings, _REACH)
        layer = np.zeros((*(window[1] - window[0])[::-1], 4), np.float32)
        weights = np.zeros_like(layer)
        rings, images, outline = merged(rings, np.asarray(paint.images, np.int32), threads=self._threads)
        for image, own in groups_of(images):
            region = rings.take(own)
            box = self._window(region, _REACH)
            width, height = (box[1] - box[0]).tolist()
            if not width or not height:
                continue
            size = width * _SAMPLES, height * _SAMPLES
            pixels = _reduced(paint.sampled(image, box.astype(np.float64), size, _REACH, self._threads))
            weight = self._covered(region, box)
            if paint.outline is not None:  # Beside its region, where no other image is.
                weight += self._covered(grown(region), box) / 1024
            layer[_slices(box - window[0])] += pixels * weight
            weights[_slices(box - window[0])] += weight
        layer *= self._covered(outline if paint.outline is None else paint.outline, window)
        layer /= np.where(weights > 1e-5, weights, np.inf)
        canvas.composite(self._pixels, layer, *window[0].tolist())

    def _covered(self, rings: Paths, window: Ints) -> NDArray[np.float32]:
        return self._summed(rings, np.ones((len(rings), 4)), window).clip(0, 1)

    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> None:
        window = self._window(self._placed(fills.rings), _REACH)
        layer, over = (self._alone(fills._replace(paint=own), window) for own in (paint.under, paint.over))
        if isinstance(under := lowest(paint), ImagePaint) and under.outline is not None:
            _extend(over)
        layer[..., :3] = blended(layer[..., :3], over[..., :3], paint.mode) * layer[..., 3:]
        canvas.composite(self._pixels, layer, *window[0].tolist())

    def _alone(self, fills: Fills, window: Ints) -> NDArray[np.float32]:
        """Straight RGBA within a window, of the fills on a clear canvas."""
        pixels, self._pixels = self._pixels, np.zeros_like(self._pixels)
        self.draw(fills)
        own, self._pixels = self._pixels, pixels
        return np.asarray(np.divide(own[_slices(window)], 65535, dtype=np.float32))

    def _window(self, rings: Paths, margin: int = 0) -> Ints:
        """(2, 2): the low and the high corner of the pixels that the rings touch."""
        corners = np.floor([rings.points.min(axis=0) - margin, rings.points.max(axis=0) + 1 + margin])
        window: Ints = corners.clip(0, self._size).astype(np.int64)
        return window

    def _summed(self, rings: Paths, values: Floats, window: Ints) -> NDArray[np.float32]:
        """For each pixel of a window, the rings' (n, 4) values by the area that each has in it."""
        sums = np.zeros((*(window[1] - window[0])[::-1], 4), np.float32)
        canvas.sum(sums, rings.points - window[0], rings.offsets, np.ascontiguousarray(values), self._threads)
        return sums

    def markers(self, markers: Markers) -> None:
        dots = (markers.centres * self._scale + self._shift)[:, None].repeat(2, axis=1)
        self._stroke(dots, np.arange(len(dots) + 1), markers.colors, markers.diameter * self._scale)

    def text(self, text: Text) -> None:
        from planecut.writers.fonts import outlines_of

        rings = self._placed(outlines_of(text, _FLATNESS / self._scale))
        self._fill(rings, colors_for(text.color, len(rings), "rings"))

    def to_bytes(self) -> Bytes:
        rgba = self._coverage
        for top in range(0, len(rgba), _ROWS):
            shorts = self._pixels[top : top + _ROWS]
            rgba[top : top + _ROWS] = (shorts - (shorts >> 8) + 128) >> 8  # Divides by 257.
        rgba.view(np.uint32)[rgba[..., 3] == 0] = 0
        return rgba

    def _placed(self, shapes: Shapes) -> Paths:
        flat = flattened(shapes, _FLATNESS / self._scale)
        return Paths(
            as_points(flat.points, "a drawing's points", 2) * self._scale + self._shift, flat.offsets
        )

    def _fill(self, rings: Paths, colors: Floats, gain: float = 0) -> None:
        if len(rings):
            each = np.ascontiguousarray(colors)
            canvas.fill(self._pixels, rings.points, rings.offsets, each, self._threads, edge_gain=gain)

    def _stroke(self, segments: Floats, groups: Ints, colors: Floats, width: float) -> None:
        if len(segments) and width != 0:
            widths = np.full(len(colors), as_positive(width, "a width"))
            each = np.ascontiguousarray(colors)
            canvas.stroke_shorts(self._pixels, segments, groups, each, widths, self._coverage)

    def strokes(self, strokes: Strokes) -> None:
        pen = Pen(*strokes.pen) if strokes.pen.dashes else strokes.pen  # `_replace` skips a pen's checks.
        lines, width = self._placed(strokes.lines), pen.width * self._scale
        dashes = [dash * self._scale for dash in pen.dashes]
        if sum(dashes) >= _FINEST_DASHES:
            lines = dashed_within(lines, dashes, np.full(2, -width), self._size + width)
        segments, _ = segments_along(lines.points, lines.offsets)
        self._stroke(segments, np.array([0, len(segments)]), as_color(pen.color)[None], width)

    def polygons(self, polygons: Polygons) -> None:
        """One by one, as a viewer paints them, with the same thin stroke against seams."""
        if not len(polygons.rings):
            return
        rings = self._placed(polygons.rings)
        points, offsets = rings.points, rings.offsets
        colors = np.ascontiguousarray(polygons.colors)
        sides = np.stack([points, points[successors_of(offsets)]], axis=1)
        width = np.array([HAIRLINE * self._pixel])
        for ring, (start, end) in enumerate(pairwise(offsets.tolist())):
            bounds, color = np.array([0, end - start]), colors[ring : ring + 1]
            canvas.fill(self._pixels, points[start:end], bounds, color, 1)
            if polygons.abut and color[0, 3] == 1:
                canvas.stroke_shorts(self._pixels, sides[start:end], bounds, color, width, self._coverage)


def _slices(window: Ints) -> tuple[slice, slice]:
    return slice(*window[:, 1]), slice(*window[:, 0])


def _reduced(samples: Bytes) -> NDArray[np.float32]:
    """The premultiplied mean of each pixel's samples."""
    total = np.zeros((len(samples) // _SAMPLES, samples.shape[1] // _SAMPLES, 4), np.float32)
    for row, column in np.ndindex(_SAMPLES, _SAMPLES):
        own = np.divide(samples[row::_SAMPLES, column::_SAMPLES], 255, dtype=np.float32)
        own[..., :3] *= own[..., 3:]
        total += own / _SAMPLES**2
    return total


def _extend(pixels: NDArray[np.float32]) -> None:
    """Give the clear pixels beside others their colour."""
    for _ in range(_REACH):
        for view in pixels, pixels[::-1], pixels.swapaxes(0, 1), pixels.swapaxes(0, 1)[::-1]:
            beside = (view[1:, :, 3] == 0) & (view[:-1, :, 3] > 0)
            view[1:][beside] = view[:-1][beside]
