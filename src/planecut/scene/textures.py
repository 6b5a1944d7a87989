"""Images on surfaces: decoding and lookup.

u runs right and v runs up from the image's bottom-left corner, as in OBJ.
"""

import io
import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut.base import jobs
from planecut.base.arguments import as_name
from planecut.base.arrays import Bytes, Floats, Ints, as_floats, frozen
from planecut.base.colors import to_bytes
from planecut.errors import InputError, LimitError, ReadError

WRAP_MODES = ("repeat", "clamp", "mirror")
ImageLike = Any
"""A path, the bytes of an image file, a Pillow image, or an array of shape (h, w), (h, w, 3) or (h, w, 4)."""

# Raster formats only: for some others, Pillow would start a program.
_DAMAGE = (OSError, ValueError, SyntaxError, RuntimeError, EOFError)  # As Pillow's plugins report it.
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "GIF", "TIFF", "DDS", "PPM", "PSD", "TGA")
_BATCH = 1 << 16  # Texels that are mixed at once.


class Texture:
    """An image, decoded when first needed.

    Args:
        image: a path, an image file's bytes, a Pillow image, or an array (uint8, or floats in 0..1).
        wrap: what lies outside 0..1: "repeat", "clamp" or "mirror"; or a pair, for u and for v.
        name: what error messages call it.
    """

    def __init__(
        self, image: ImageLike, wrap: str | tuple[str, str] = "repeat", *, name: str | None = None
    ) -> None:
        modes = (wrap, wrap) if not isinstance(wrap, tuple | list) else tuple(wrap)
        if len(modes) != 2 or not all(isinstance(mode, str) and mode in WRAP_MODES for mode in modes):
            raise InputError(f"wrap must be one of {', '.join(WRAP_MODES)}, or a pair of them, not {wrap!r}")
        self.wrap: tuple[str, str] = (modes[0], modes[1])
        if isinstance(image, str | os.PathLike):
            image = Path(image).absolute()
        elif not isinstance(image, bytes) and not hasattr(image, "convert"):
            image = _as_pixels(image)
        self._source = image
        self.name = as_name(name) or (str(image) if isinstance(image, Path) else "a texture")

    @property
    def files(self) -> tuple[Path, ...]:
        """The image files that it is read from."""
        return (self._source,) if isinstance(self._source, Path) else ()

    @property
    def pixel_count(self) -> int:
        """From a file's header, without decoding it. Zero if decoding would be refused."""
        from PIL import Image

        if not isinstance(self._source, Path | bytes):
            return self.pixels.size // 4
        with suppress(Image.DecompressionBombError, *_DAMAGE), _open(self._source) as image:
            return int(image.width * image.height)
        return 0

    @cached_property
    def pixels(self) -> Bytes:
        """(h, w, 4) RGBA with straight alpha, the top row first."""
        return self._source if isinstance(self._source, np.ndarray) else _decode(self._source, self.name)

    @cached_property
    def is_opaque(self) -> bool:
        return bool(self.pixels[..., 3].min() == 255)

    @cached_property
    def is_stencil(self) -> bool:
        """Whether nearly all that shows of it is opaque, as in a cut-out with a soft edge."""
        alphas = self.pixels[..., 3]
        return bool(np.count_nonzero(alphas == 255) >= 0.75 * np.count_nonzero(alphas))

    def crop(self, low: Floats, high: Floats) -> Bytes:
        """A copy of the texels from `low` to `high`: (column, row) corners, which may lie outside."""
        height, width = self.pixels.shape[:2]
        rows = wrapped_texels(np.arange(low[1], high[1]), height, self.wrap[1])
        columns = wrapped_texels(np.arange(low[0], high[0]), width, self.wrap[0])
        return self.pixels[np.ix_(rows, columns)]

    def sample(self, uv: ArrayLike) -> Floats:
        """(..., 4): RGBA in 0..1 of the texel under each of the (..., 2) points `uv`."""
        points = as_floats(uv, "uv")
        if points.shape[-1:] != (2,) or not np.isfinite(points).all():
            raise InputError(f"uv must be finite, with shape (..., 2), not of shape {points.shape}")
        x, y = np.moveaxis(self.in_texels(points), -1, 0)
        height, width = self.pixels.shape[:2]
        return (
            self.pixels[wrapped_texels(y, height, self.wrap[1]), wrapped_texels(x, width, self.wrap[0])] / 255
        )

    def in_texels(self, uv: Floats) -> Floats:
        """(..., 2): as a column and a row, from the top left corner."""
        height, width = self.pixels.shape[:2]
        texels: Floats = uv * np.array([width, -height]) + np.array([0, height])
        return texels


class MixedTexture(Texture):
    """Images that lie on a surface alike, made into one when it is first needed.

    Args:
        mix: takes RGBA in 0..1 from each source, and returns RGBA.
        sources: of any sizes, and at least one. None stands for white.
    """

    def __init__(self, mix: Callable[..., Floats], *sources: Texture | None) -> None:
        first = next(filter(None, sources))
        self.wrap, self.name, self._mix, self._sources = first.wrap, first.name, mix, sources

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(file for source in filter(None, self._sources) for file in source.files)

    @property
    def pixel_count(self) -> int:
        return max(source.pixel_count for source in filter(None, self._sources))

    @cached_property
    def pixels(self) -> Bytes:
        images = [np.full((1, 1, 4), 255, np.uint8) if s is None else s.pixels for s in self._sources]
        height, width = max(images, key=np.size).shape[:2]
        down, across = ((np.arange(side) + 0.5) / side for side in (height, width))
        mixed = np.empty((height, width, 4), np.uint8)
        for start in range(0, height, step := max(_BATCH // width, 1)):
            jobs.report("mixing textures", start / height)
            rows = down[start : start + step]
            texels = (
                image[np.ix_((rows * len(image)).astype(int), (across * image.shape[1]).astype(int))] / 255
                for image in images
            )
            mixed[start : start + step] = to_bytes(self._mix(*texels))
        return frozen(mixed)


def wrapped_texels(coordinates: Floats, size: int, mode: str) -> Ints:
    """The row or column at each coordinate."""
    texels = np.floor(coordinates)
    if mode == "repeat":
        texels = texels % size
    elif mode == "mirror":
        texels = size - 0.5 - np.abs(texels % (2 * size) - size + 0.5)
    return np.clip(texels, 0, size - 1).astype(np.int64)


def _as_pixels(image: ArrayLike) -> Bytes:
    values = image if isinstance(image, np.ndarray) and image.dtype == np.uint8 else None
    if values is None:
        floats = as_floats(image, "a texture")
        if not ((floats >= 0) & (floats <= 1)).all():
            raise InputError("a texture's values must lie in 0..1 (or be a uint8 array)")
        values = to_bytes(floats)
    channels = values[..., None] if values.ndim == 2 else values
    if channels.ndim != 3 or channels.shape[2] not in (1, 3, 4) or not channels.size:
        raise InputError(f"a texture must have shape (h, w), (h, w, 3) or (h, w, 4), not {values.shape}")
    pixels = np.full((*channels.shape[:2], 4), 255, np.uint8)
    pixels[..., : max(channels.shape[2], 3)] = channels
    return frozen(pixels)


def is_image(source: Path | bytes) -> bool:
    """Whether the header is that of an image. Nothing is decoded."""
    from PIL import Image

    try:
        with _open(source):
            return True
    except Image.DecompressionBombError:
        return True
    except _DAMAGE:
        return False


def _open(source: Path | bytes) -> Any:
    from PIL import Image

    Image.init()
    formats = [name for name in _FORMATS if name in Image.OPEN]
    return Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=formats)


def _decode(source: Any, name: str) -> Bytes:
    from PIL import Image, UnidentifiedImageError

    if isinstance(source, Path) and not source.is_file():
        raise ReadError(f"{name}: no such image file")
    try:
        with _open(source) if isinstance(source, Path | bytes) else nullcontext(source) as image:
            if image.mode.startswith("I;16"):  # Pillow would clip these to 255.
                return _as_pixels((np.asarray(image) >> 8).astype(np.uint8))
            return frozen(np.asarray(image.convert("RGBA")))
    except UnidentifiedImageError:
        raise ReadError(f"{name}: not an image in a known format") from None
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name}: {error}") from None
    except _DAMAGE as error:
        raise ReadError(f"{name}: the image cannot be decoded: {error}") from None
