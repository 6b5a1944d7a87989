"""Pixels and buffers as files, through Pillow and NumPy."""

import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngInfo

from planecut.base.arrays import Bytes, Floats, Indices
from planecut.base.atomic import PathLike, write_atomically
from planecut.base.colors import to_bytes
from planecut.base.units import POINTS_PER
from planecut.display_list.page import Length, PageSize
from planecut.errors import InputError, WriteError, check_choice
from planecut.writers import BUFFER_FORMATS, BUFFERS, COLOR_FORMATS, PIXEL_FORMATS, format_of

_PILLOW_NAMES = {"jpg": "JPEG", "tif": "TIFF"}
_WITH_ALPHA = ("PNG", "WEBP", "TIFF", "TGA")
_WITH_RESOLUTION = ("PNG", "JPEG", "TIFF", "BMP")
_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},  # Full-size chroma keeps coloured edges sharp.
    "WEBP": {"lossless": True},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}
_FARTHEST_GREY = 65534  # In a 16-bit depth map; the one value above it is a miss.
_MOST_COLOR_FACES = (1 << 24) - 1


def write_buffers(
    array_of: Callable[[str], NDArray[Any]],
    size: tuple[int, int],
    path: PathLike,
    buffer: str,
    width: Length | None,
    height: Length | None,
) -> None:
    """Write one of `BUFFERS`, or all as .npz. No array is asked for until the request is known to be good."""
    check_choice("buffer", buffer, BUFFERS)
    suffix = format_of(path, PIXEL_FORMATS if buffer == "rgba" else BUFFER_FORMATS[buffer])
    options = _paper_options(size, suffix, width, height)
    if suffix == "npz":
        write_atomically(path, _saved(np.savez_compressed, **{name: array_of(name) for name in BUFFERS}))
        return
    values = array_of(buffer)
    if buffer == "rgba":
        write_colors(values, path, **options)
    elif suffix == "npy":
        write_atomically(path, _saved(np.save, values))
    elif suffix != "png":
        values = values.astype(np.float32) if buffer == "depth" else values
        _write_pillow(PIL.Image.fromarray(values), path, "TIFF", options)
    elif buffer == "depth":
        greys, notes = _depth_as_greys(values)
        _write_pillow(PIL.Image.fromarray(greys), path, "PNG", options | {"pnginfo": notes})
    else:
        colors = _faces_as_colors(values) if buffer == "faces" else _normals_as_colors(values)
        _write_pillow(PIL.Image.fromarray(colors), path, "PNG", options)


def write_colors(rgba: Bytes, path: PathLike, **options: Any) -> None:
    """Write (height, width, 4) straight RGBA. A format without alpha gets it on white."""
    suffix = format_of(path, COLOR_FORMATS)
    if suffix == "npy":
        write_atomically(path, _saved(np.save, rgba))
        return
    name, picture = _pillow_name(suffix), PIL.Image.fromarray(rgba)
    if name not in _WITH_ALPHA:
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture)
        picture = picture.convert("RGB")
    _write_pillow(picture, path, name, options)


def png_of(rgba: Bytes) -> bytes:
    return _saved(PIL.Image.fromarray(rgba).save, "PNG")


def _saved(save: Callable[..., None], *arguments: Any, **options: Any) -> bytes:
    """What `save(file, ...)` writes."""
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def _pillow_name(suffix: str) -> str:
    return _PILLOW_NAMES.get(suffix, suffix.upper())


def _paper_options(
    size: tuple[int, int], suffix: str, width: Length | None, height: Length | None
) -> dict[str, Any]:
    if width is None and height is None:
        return {}
    page = PageSize.fitting(size, "px", width, height)
    if page.unit == "px":
        if not math.isclose(max(size[0] / page.width, size[1] / page.height), 1):
            raise InputError(
                f"the picture has its camera's {size[0]} x {size[1]} pixels: give the camera another size,"
                " or a width on paper such as '90mm'"
            )
        return {}
    if _pillow_name(suffix) not in _WITH_RESOLUTION:
        raise InputError(f"a .{suffix} file keeps no size on paper: write PNG, TIFF or JPEG")
    return resolution(size, page)


def resolution(size: tuple[int, int], page: PageSize) -> dict[str, Any]:
    """Pillow's option for the resolution at which the pixels fit the page."""
    pixels_per_unit = max(size[0] / page.width, size[1] / page.height)
    return {"dpi": (pixels_per_unit * POINTS_PER["in"] / POINTS_PER[page.unit],) * 2}


def _write_pillow(picture: PIL.Image.Image, path: PathLike, name: str, options: dict[str, Any]) -> None:
    try:
        content = _saved(picture.save, name, **_OPTIONS.get(name, {}) | options)
    except (OSError, ValueError, KeyError) as error:
        raise WriteError(f"cannot write {path} as {name}: {error}") from error
    write_atomically(path, content)


def _depth_as_greys(depth: Floats) -> tuple[NDArray[np.uint16], PngInfo]:
    """Black is the nearest depth and white a miss. The notes hold the range, so that it can be undone."""
    hit = np.isfinite(depth)
    found = depth[hit]
    near, far = (float(found.min()), float(found.max())) if len(found) else (0.0, 0.0)
    greys = np.full(depth.shape, _FARTHEST_GREY + 1, np.uint16)
    greys[hit] = np.rint((found - near) / (far - near or 1) * _FARTHEST_GREY)
    notes = PngInfo()
    notes.add_text("near", repr(near))
    notes.add_text("far", repr(far))
    return greys, notes


def _faces_as_colors(faces: Indices) -> Bytes:
    """One more than the face's number, with red as the lowest byte."""
    if faces.max() >= _MOST_COLOR_FACES:
        raise InputError(f"a PNG tells only {_MOST_COLOR_FACES:,} faces apart: write .npy or .tif")
    return np.ascontiguousarray((faces + 1).astype("<u4")[..., None].view(np.uint8)[..., :3])


def _normals_as_colors(normals: Floats) -> Bytes:
    return to_bytes(np.dstack([(normals + 1) / 2, normals.any(axis=2)]))
