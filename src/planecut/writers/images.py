"""Images in vector files: their resolution, their encoding, and the paths that cut them out.

Seams are closed as between colours (see display_list/seams.py): each image is painted first within its
region grown by a pixel, and then within the exact one. Alpha is an image of its own, in a mask.
"""

import hashlib
import io
import logging
import math
from typing import NamedTuple

import numpy as np

from planecut import limits
from planecut._core import resampling
from planecut.base import jobs
from planecut.base.arrays import Bytes, Floats, groups_of
from planecut.base.units import POINTS_PER
from planecut.display_list.curves import flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills
from planecut.display_list.page import PageSize
from planecut.display_list.seams import CRACK, grown, merged_whole
from planecut.writers.notation import Notation

_DPI = 300
_MARGIN = 2  # Pixels by which an image reaches past its region: under the undercoat, and a viewer's filter.
_INSET = 0.002  # Pixels. PDFium stretches an image to whole pixels, and by one more if rounding reaches it.
_LONGEST_SIDE = 65_000  # JPEG allows no more.
_QUALITY, _FINE_QUALITY = 85, 95  # JPEG's: for samples far finer than a screen's; for texels and edges.
_JPEG_GAIN, _OWN_JPEG_GAIN = 1.2, 2.5  # How many times smaller it must be than the exact pixels.
_SMALL_FILE = 32_000  # Bytes. Original pixels that take fewer are always kept exactly.
_BAND, _BANDS = 16, 8  # Rows that are compressed to estimate a PNG's size.


class Encoded(NamedTuple):
    """An image file, grey or RGB."""

    data: bytes
    format: str
    size: tuple[int, int]
    is_grey: bool


class ImageFile(NamedTuple):
    matrix: Floats
    """See `PlacedImage`."""
    colors: Encoded
    alphas: Encoded | float


class ImagePatch(NamedTuple):
    name: str
    path: bytes
    undercoat: bytes
    """Empty if the patch is alone, and the outline is all the cut that it needs."""
    image: ImageFile


class ImagePatches(NamedTuple):
    """In order of part."""

    patches: list[ImagePatch]
    outline: bytes

    @property
    def opacity(self) -> float | None:
        """That of all their pixels, or None if they differ."""
        alphas = {patch.image.alphas for patch in self.patches}
        return only if len(alphas) == 1 and isinstance(only := alphas.pop(), float) else None


class ImageEncoder:
    """For one file. An image is made once, however many items show it."""

    def __init__(self, drawing: DisplayList, page: PageSize, notation: Notation) -> None:
        inches = min(np.divide(page.in_points, drawing.size)) / POINTS_PER["in"]
        self._density, self._notation = float(max(_DPI * inches, 1 / drawing.pixel)), notation
        self._files: dict[tuple[object, ...], ImageFile] = {}
        self._encoded: dict[tuple[object, ...], tuple[Encoded, Encoded | float]] = {}
        self._latest: tuple[object, object, ImagePatches] | None = None

    def patches(self, fills: Fills, paint: ImagePaint) -> ImagePatches:
        if self._latest is None or self._latest[0] is not fills.rings or self._latest[1] is not paint:
            self._latest = fills.rings, paint, self._patches(fills, paint)
        return self._latest[2]

    def _patches(self, fills: Fills, paint: ImagePaint) -> ImagePatches:
        notation, patches = self._notation, []
        flat, labels = flattened(fills.rings, 10.0**-notation.decimals), np.asarray(paint.images, np.int32)
        rings, images, outline = merged_whole(
            flat, labels, len(paint.sources), CRACK * notation.pixel, notation.threads
        )
        parts = np.zeros(len(paint.sources), np.int64)
        parts[labels] = fills.parts
        regions = sorted(groups_of(images), key=lambda region: parts[region[0]])
        has_seams = len(regions) > 1 or paint.outline is not None
        for done, (image, own) in enumerate(regions):
            jobs.report("writing images", done / len(regions))
            region = rings.take(own)
            if path := notation.rings(region):
                undercoat = notation.rings(grown(region, notation.pixel), rough=True) if has_seams else b""
                key = id(paint.sources[image]), paint.scale, paint.offset
                if key not in self._files:
                    self._files[key] = self._file_of(paint, image)
                if (file := self._files[key]).alphas:
                    patches.append(ImagePatch(fills.names[parts[image]], path, undercoat, file))
        spelled = notation.rings(outline if paint.outline is None else paint.outline)
        return ImagePatches(patches if spelled else [], spelled)

    def _file_of(self, paint: ImagePaint, image: int) -> ImageFile:
        pixel = self._notation.pixel
        margin, (low, high) = _MARGIN * pixel, paint.bounds(image) / pixel
        box = np.array([np.floor(low - _MARGIN), np.ceil(high + _MARGIN)]) * pixel
        sides = (box[1] - box[0]) * self._density
        fraction = min(1, math.sqrt(limits.MAX_RESAMPLED_PIXELS / sides.prod()), _LONGEST_SIDE / sides.max())
        if (own := paint.own_pixels(image, margin, sides.prod() * fraction**2)) is not None:
            key = own.pixels.shape, hashlib.sha256(own.pixels.tobytes()).digest()
            if key not in self._encoded:
                self._encoded[key] = _encoded(own.pixels, is_own=True)
            return ImageFile(own.matrix, *self._encoded[key])
        if fraction < 1:
            logging.getLogger("planecut").warning(
                f"a texture gets {_DPI * fraction:.0f} dpi, since {_DPI} would take too many pixels at this"
                " size (planecut.limits.MAX_RESAMPLED_PIXELS)"
            )
        width, height = np.ceil(sides * fraction).astype(int).tolist()
        pixels = paint.sampled(image, box, (width, height), margin, self._notation.threads)
        low, high = box + np.array([[_INSET], [-_INSET]]) * pixel
        matrix = np.column_stack([np.diag((high - low) / (width, height)), low])
        return ImageFile(matrix, *_encoded(pixels, is_own=False, has_edges=paint.has_edges))


def _encoded(pixels: Bytes, is_own: bool, has_edges: bool = False) -> tuple[Encoded, Encoded | float]:
    alphas = pixels[..., 3]
    highest = int(alphas.max())
    is_even = alphas.min() == highest
    if not is_even:
        pixels = np.require(pixels, requirements=["C", "W"])
        resampling.spread_colors(pixels)
    return _smallest(pixels[..., :3], is_own, has_edges), highest / 255 if is_even else _file(alphas, "PNG")


def _smallest(rgb: Bytes, is_own: bool, has_edges: bool) -> Encoded:
    is_grey = all((rgb[rows, :, 1:] == rgb[rows, :, :1]).all() for rows in (len(rgb) // 2, slice(None)))
    pixels = rgb[..., 0] if is_grey else rgb
    quality, subsampling = (_FINE_QUALITY, 0) if is_own or has_edges else (_QUALITY, 2)
    jpeg = _file(pixels, "JPEG", quality=quality, subsampling=subsampling)
    enough = max(_OWN_JPEG_GAIN * len(jpeg.data), _SMALL_FILE) if is_own else _JPEG_GAIN * len(jpeg.data)
    if (step := len(pixels) // (_BAND * _BANDS)) > 1:
        some = pixels[np.arange(len(pixels)) // _BAND % step == step // 2]
        if len(_file(some, "PNG").data) * step > 2 * enough:
            return jpeg
    png = _file(pixels, "PNG")
    return png if len(png.data) <= enough else jpeg


def _file(pixels: Bytes, kind: str, **options: int) -> Encoded:
    from PIL import Image

    image, file = Image.fromarray(pixels), io.BytesIO()
    image.save(file, kind, optimize=kind == "JPEG", **options)
    return Encoded(file.getvalue(), kind, image.size, pixels.ndim == 2)


def png_stream(png: bytes) -> bytes:
    """The compressed rows of a PNG file, which PDF takes as they are."""
    at, chunks = 8, []
    while at < len(png):
        length = int.from_bytes(png[at : at + 4])
        if png[at + 4 : at + 8] == b"IDAT":
            chunks.append(png[at + 8 : at + 8 + length])
        at += length + 12
    return b"".join(chunks)
