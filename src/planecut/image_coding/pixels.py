"""Images as users hold them, and as the codec does: premultiplied, in opponent colours, 0 to 255."""

import io
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base import jobs
from planecut.base.arrays import Bytes, Floats
from planecut.errors import InputError, LimitError, ReadError
from planecut.image_coding.container import check_size

if TYPE_CHECKING:
    from PIL.Image import Image

# Brightness, red against blue, and green against both. It is a rotation, so it keeps squared errors.
_OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [-1, 2, -1]]) / np.sqrt([[3], [2], [6]])
_SAMPLES_PER_BAND = 1 << 21
_GREY_MODES = ("1", "L", "LA", "La")


def as_pixels(image: "ArrayLike | Image") -> Bytes:
    """(height, width, 1 to 4 channels), with straight alpha."""
    from PIL.Image import Image

    try:
        array = _from_pillow(image) if isinstance(image, Image) else np.asarray(image)
    except ValueError as error:
        raise InputError(f"the image is not an array of pixels: {error}") from None
    if array.ndim not in (2, 3) or not array.size or array.shape[2:] > (4,):
        raise InputError(
            f"an image must have shape (height, width) or (height, width, 1 to 4), not {array.shape}"
        )
    check_size((array.shape[1], array.shape[0]))
    return np.atleast_3d(_to_bytes(array))


def read_pixels(data: bytes) -> Bytes:
    """From a file's content. An alpha channel that hides nothing is dropped."""
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data)) as image:
            pixels = as_pixels(image)
    except UnidentifiedImageError:
        raise ReadError("not an image in a known format") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LimitError(str(error)) from None
    except (OSError, ValueError, SyntaxError, RuntimeError, EOFError) as error:
        raise ReadError(f"the image cannot be decoded: {error}") from None
    return pixels[..., :-1] if has_alpha(pixels.shape[2]) and pixels[..., -1].min() == 255 else pixels


def bands(stage: str, height: int, samples_per_row: int) -> Iterator[tuple[int, int]]:
    """Ranges of rows, which bound the memory that a large image needs."""
    rows = max(1, _SAMPLES_PER_BAND // samples_per_row)
    for top in range(0, height, rows):
        jobs.report(stage, top / height)
        yield top, min(top + rows, height)


def has_alpha(channels: int) -> bool:
    return channels in (2, 4)


def premultiplied(pixels: Bytes) -> NDArray[np.float32]:
    values = pixels.astype(np.float32)
    if has_alpha(values.shape[2]):
        values[..., :-1] *= values[..., -1:] / 255
    return values


def straight(values: NDArray[np.floating[Any]]) -> Bytes:
    """Premultiplied values, which it overwrites, as pixels."""
    if has_alpha(values.shape[-1]):
        alpha = values[..., -1:]
        values[..., :-1] *= (alpha > 0.5) * (255 / np.clip(alpha, 0.5, 255))
    np.rint(np.clip(values, 0, 255, out=values), out=values)
    return values.astype(np.uint8)


def to_opponent(colors: Floats) -> Floats:
    return _rotated(colors, _OPPONENT)


def from_opponent(colors: Floats) -> Floats:
    return _rotated(colors, _OPPONENT.T)


def psnr(original: ArrayLike, decoded: ArrayLike) -> float:
    """The peak signal-to-noise ratio in dB, over all channels, with colours premultiplied by alpha."""
    first, second = as_pixels(original), as_pixels(decoded)
    if first.shape != second.shape:
        raise InputError(f"cannot compare images of shapes {first.shape} and {second.shape}")
    error = sum(
        np.square(premultiplied(first[top:bottom]) - premultiplied(second[top:bottom])).sum(dtype=np.float64)
        for top, bottom in bands("comparing", *first.shape[:2])
    )
    return 10 * math.log10(255**2 * first.size / error) if error else math.inf


def _rotated(colors: Floats, matrix: Floats) -> Floats:
    if colors.shape[-1] < 3:
        return colors
    result = colors.copy()
    for channel, (first, second, third) in enumerate(matrix):
        result[..., channel] = colors[..., 0] * first + colors[..., 1] * second + colors[..., 2] * third
    return result


def _to_bytes(array: NDArray[Any]) -> Bytes:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind not in "buif":
        raise InputError(f"an image must hold numbers, not {array.dtype}")
    white = 1 if array.dtype.kind in "bf" else 65535 if array.dtype.str[1:] == "u2" else 255
    low, high = float(array.min()), float(array.max())
    # Resampling leaves floats a hair outside their range.
    if not -0.5 <= low * 255 / white <= high * 255 / white < 255.5:
        raise InputError(f"an image of {array.dtype} must lie in 0..{white}, not {low:g}..{high:g}")
    return np.asarray(np.rint(array * np.float32(255 / white)), np.uint8)


def _from_pillow(image: "Image") -> NDArray[Any]:
    """Upright, and in sRGB."""
    from PIL import ImageOps

    check_size(image.size)
    image = ImageOps.exif_transpose(image) or image
    if image.mode.startswith(("I", "F")):
        return _from_deep_grey(image)
    grey = image.mode in _GREY_MODES
    result = image.convert(("L" if grey else "RGB") + ("A" if image.has_transparency_data else ""))
    if not grey and (profile := image.info.get("icc_profile")):
        result = _in_srgb(image if image.mode == "CMYK" else result, profile, result.mode) or result
    return np.asarray(result)


def _from_deep_grey(image: "Image") -> NDArray[Any]:
    """Pillow's own conversion would clip these at 255. Modes I and F state no white, so the values tell."""
    values = np.asarray(image)
    whites = (
        [65535] if image.mode.startswith("I;16") else [1, 255, 65535] if image.mode == "F" else [255, 65535]
    )
    top = float(values.max())
    grey: Floats = values / next((white for white in whites if top <= white), top)
    if "transparency" in image.info:
        return np.dstack([grey, values != image.info["transparency"]])
    return grey


def _in_srgb(image: "Image", profile: bytes, mode: str) -> "Image | None":
    """None if the profile is unusable, which viewers ignore too."""
    from PIL import ImageCms

    try:
        return ImageCms.profileToProfile(
            image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
        )
    except ImageCms.PyCMSError:
        return None
