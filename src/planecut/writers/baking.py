"""Image sources with other paint baked in, for textures in formats without transparency."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planecut._core import resampling
from planecut.base.arrays import Bytes, Floats
from planecut.base.colors import to_bytes
from planecut.display_list.images import ImagePaint, PlacedImage
from planecut.display_list.items import (
    DisplayList,
    Fills,
    Item,
    placed,
)
from planecut.display_list.paints import (
    BlendedPaint,
    LevelPaint,
    SolidPaint,
    blended,
    has_levels,
    paint_keys,
)
from planecut.writers.canvas import rasterize


def _painted(
    items: Sequence[Item], paper: Floats | None, box: Floats, size: tuple[int, int], threads: int | None
) -> Bytes:
    width, height = (box[1] - box[0]).tolist()
    moved = [placed(item, 1, -box[0]) for item in items]
    return rasterize(DisplayList((width, height), moved, background=paper), size, threads)


class PaintedImage(NamedTuple):
    """An image source that shows items on paper."""

    items: Sequence[Item]
    paper: Floats
    bounds: Floats

    def own_pixels(self, margin: float, samples: float) -> None:
        return None

    def sampled(self, box: Floats, size: tuple[int, int], margin: float, threads: int | None) -> Bytes:
        return _painted(self.items, self.paper, box, size, threads)


class LitImage:
    """An image source: one image of a blended paint, under all that is blended over it."""

    def __init__(self, fills: Fills, number: int) -> None:
        self._fills, self._number, self._blends = fills, number, list[BlendedPaint]()
        paint = fills.paint
        while isinstance(paint, BlendedPaint):
            self._blends.insert(0, paint)
            paint = paint.under
        assert isinstance(paint, ImagePaint)
        self._paint = paint

    @property
    def bounds(self) -> Floats:
        return self._paint.bounds(self._number)

    def own_pixels(self, margin: float, samples: float) -> PlacedImage | None:
        """They serve only under even light."""
        overs = [blend.over for blend in self._blends]
        is_even = all(np.ptp(column) == 0 for over in overs for column in paint_keys(over))
        if not is_even or any(
            has_levels(over) or not isinstance(over, SolidPaint | LevelPaint) for over in overs
        ):
            return None
        own = self._paint.own_pixels(self._number, margin, samples)
        return own and own._replace(pixels=self._lit(own.pixels, (to_bytes(o.colors[0]) for o in overs)))

    def sampled(self, box: Floats, size: tuple[int, int], margin: float, threads: int | None) -> Bytes:
        def light(blend: BlendedPaint) -> Bytes:
            pixels = _painted([self._fills._replace(paint=blend.over)], None, box, size, threads)
            resampling.spread_colors(pixels)
            return pixels

        return self._lit(
            self._paint.sampled(self._number, box, size, margin, threads), map(light, self._blends)
        )

    def _lit(self, pixels: Bytes, lights: Iterator[Bytes]) -> Bytes:
        pixels, values = pixels.copy(), np.arange(256) / 255
        for blend, light in zip(self._blends, lights, strict=True):
            table = to_bytes(blended(values[:, None], values, blend.mode))
            pixels[..., :3] = table[pixels[..., :3], light[..., :3]]
        return pixels
