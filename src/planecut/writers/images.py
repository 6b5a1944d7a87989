"""Images in vector files: their resolution, their encoding, and the paths that cut them out.

Seams are closed as between colours (see display_list/seams.py): each image is painted first within its
region grown by a pixel, and then within the exact one. Alpha is an image of its own, in a mask.
"""

import io
import logging
import math
from typing import NamedTuple

import numpy as np

from planecut import limits
from planecut._core import resampling
from planecut.base import jobs
from planecut.base.arrays import Bytes, Floats, groups_of, normalized, successors_of
from planecut.base.units import POINTS_PER
from planecut.display_list.curves import flattened
from planecut.display_list.images import ImagePaint, PlacedImage
from planecut.display_list.items import DisplayList, Fills
from planecut.display_list.page import PageSize
from planecut.display_list.seams import CRACK, UNDERCOAT_WIDTH, merged
from planecut.geometry.paths import Paths
from planecut.writers.notation import Notation

_DPI = 300
_MARGIN = 2  # Pixels by which an image reaches past its region: under the undercoat, and a viewer's filter.
_INSET = 0.002  # Pixels. PDFium stretches an image to whole pixels, and by one more if rounding reaches it.
_LONGEST_SIDE = 65_000  # JPEG allows no more.
_QUALITY, _OWN_QUALITY = 85, 95  # JPEG's, for samples far finer than a screen's, and for original pixels.
_JPEG_GAIN, _OWN_JPEG_GAIN = 1.2, 2.5  # How many times smaller it must be than the exact pixels.
_SMALL_FILE = 32_000  # Bytes. Original pixels that take fewer are always kept exactly.
_BAND, _BANDS = 16, 8  # Rows that are compressed to estimate a PNG's size.


class Encoded(NamedTuple):
    """An image file, grey or RGB."""

    data: bytes
    format: str
    size: tuple[int, int]
    is_grey: bool


class ImagePatch(NamedTuple):
    name: str
    path: bytes
    undercoat: bytes
    """Empty if the patch has no neighbours."""
    matrix: Floats
    """See `PlacedImage`."""
    colors: Encoded
    alphas: Encoded | float


def density_of(drawing: DisplayList, page: PageSize) -> float:
    """The samples to one of the picture's units: at least one for each of its pixels."""
    inches = min(np.divide(page.in_points, drawing.size)) / POINTS_PER["in"]
    return float(max(_DPI * inches, 1 / drawing.pixel))


def image_patches(
    fills: Fills, paint: ImagePaint, notation: Notation, density: float
) -> tuple[list[ImagePatch], bytes]:
    """A patch for each image, in order of part, and the outline of them all."""
    pixel = notation.pixel
    flat = flattened(fills.rings, 10.0**-notation.decimals)
    rings, images, outline = merged(flat, paint.images.astype(np.int32), CRACK * pixel, notation.threads)
    parts = np.zeros(len(paint.sources), np.int64)
    parts[paint.images] = fills.parts
    regions = sorted(groups_of(images), key=lambda region: parts[region[0]])
    patches = []
    for done, (image, own) in enumerate(regions):
        jobs.report("writing images", done / len(regions))
        region = rings.take(own)
        if path := notation.rings(region):
            grown = notation.rings(_grown(region, UNDERCOAT_WIDTH / 2 * pixel)) if len(regions) > 1 else b""
            (pixels, matrix), is_own = _image_of(paint, image, region, notation, density)
            name = fills.names[parts[image]]
            patches.append(ImagePatch(name, path, grown, matrix, *_encoded(pixels, is_own)))
    return patches, notation.rings(outline)


def box_around(rings: Paths, margin: float, step: float = 1) -> Floats:
    """(2, 2) corners, at whole steps."""
    low, high = rings.points.min(axis=0) - margin, rings.points.max(axis=0) + margin
    return np.array([np.floor(low / step), np.ceil(high / step)]) * step


def _image_of(
    paint: ImagePaint, image: int, region: Paths, notation: Notation, density: float
) -> tuple[PlacedImage, bool]:
    """And whether its pixels are the original ones."""
    margin = _MARGIN * notation.pixel
    box = box_around(region, margin, notation.pixel)
    sides = (box[1] - box[0]) * density
    most = limits.MAX_RESAMPLED_PIXELS
    fraction = min(1, math.sqrt(most / sides.prod()), _LONGEST_SIDE / sides.max())
    if (own := paint.own_pixels(image, margin, sides.prod() * fraction**2)) is not None:
        return own, True
    if fraction < 1:
        logging.getLogger("planecut").warning(
            f"a texture gets {_DPI * fraction:.0f} dpi, since {_DPI} would take too many pixels at this size"
            " (planecut.limits.MAX_RESAMPLED_PIXELS)"
        )
    width, height = np.ceil(sides * fraction).astype(int).tolist()
    pixels = paint.sampled(image, box, (width, height), margin, notation.threads)
    low, high = box + np.array([[_INSET], [-_INSET]]) * notation.pixel
    return PlacedImage(pixels, np.column_stack([np.diag((high - low) / (width, height)), low])), False


def _grown(rings: Paths, distance: float) -> Paths:
    """Each side moved outward. By the non-zero rule they hold the region and a band around it."""
    ends = np.stack([rings.points, rings.points[successors_of(rings.offsets)]], axis=1)
    outward = normalized(ends[:, 1] - ends[:, 0])[:, ::-1] * (distance, -distance)
    # A corner that barely turns needs one point.
    turns = np.abs(outward[successors_of(rings.offsets)] - outward).max(axis=1) > distance / 2
    moved = Paths((ends + outward[:, None]).reshape(-1, 2), 2 * rings.offsets)
    return moved.with_points(np.column_stack([np.ones_like(turns), turns]).ravel())


def _encoded(pixels: Bytes, is_own: bool) -> tuple[Encoded, Encoded | float]:
    alphas = pixels[..., 3]
    highest = int(alphas.max())
    is_even = alphas.min() == highest
    if not is_even:
        pixels = np.require(pixels, requirements="CW")
        resampling.spread_colors(pixels)
    return _smallest(pixels[..., :3], is_own), highest / 255 if is_even else _file(alphas, "PNG")


def _smallest(rgb: Bytes, is_own: bool) -> Encoded:
    is_grey = all((rgb[rows, :, 1:] == rgb[rows, :, :1]).all() for rows in (len(rgb) // 2, slice(None)))
    pixels = rgb[..., 0] if is_grey else rgb
    jpeg = _file(pixels, "JPEG", quality=_OWN_QUALITY if is_own else _QUALITY, subsampling=0 if is_own else 2)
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
