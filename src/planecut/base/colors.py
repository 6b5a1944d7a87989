"""Colours as users write them, turned into RGBA in 0..1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Bytes, Floats, Ints, as_floats, frozen, has_mask
from planecut.errors import InputError

Color = str | ArrayLike
Colors = Color | Sequence[Color]

SURFACE_COLOR = (0.72, 0.78, 0.86, 1.0)
INK_COLOR = (0.0, 0.0, 0.0, 1.0)
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
"""What red, green and blue each add to brightness."""


def as_color(color: Color) -> Floats:
    """One colour as (4,): a CSS name, hex, or RGB(A)."""
    # Writers ask for each item's colour, and NumPy's checks of a plain tuple take far longer than this.
    if isinstance(color, tuple) and len(color) in (3, 4) and all(map(_is_plain_channel, color)):
        return frozen(np.array((*color, 1)[:4], np.float64))
    rgba = as_colors(color)
    if len(rgba) != 1:
        raise InputError(f"expected one colour, not {len(rgba)}")
    single: Floats = rgba[0]
    return single


def as_colors(colors: Colors) -> Floats:
    """One colour or many as read-only (n, 4). Arrays of uint8 run to 255, everything else to 1."""
    if isinstance(colors, str):
        return frozen(np.array([_parse(colors)]))
    if _is_mixed(colors):
        items: Any = colors
        named = {item: _parse(item) for item in set(filter(lambda item: isinstance(item, str), items))}
        return frozen(np.array([named[item] if isinstance(item, str) else as_color(item) for item in items]))
    numbers: Any = colors
    rows = colors if isinstance(colors, list | tuple) else ()
    if rows and all(getattr(row, "dtype", None) == np.uint8 for row in rows):
        numbers = np.ma.array(colors) if has_mask(colors) else np.array(colors)
    rgba = as_floats(numbers, "colours")
    rgba = np.empty((0, 4)) if rgba.shape == (0,) else np.atleast_2d(rgba)
    if rgba.ndim != 2 or rgba.shape[1] not in (3, 4):
        raise InputError(f"colours must be RGB or RGBA, with shape (n, 3) or (n, 4), not {np.shape(numbers)}")
    if getattr(numbers, "dtype", None) == np.uint8:
        rgba /= 255
    if has_mask(colors):  # Clear, as Matplotlib paints a masked value.
        rgba = np.pad(rgba, ((0, 0), (0, 4 - rgba.shape[1])), constant_values=1)
        rgba[np.isnan(rgba).any(axis=1)] = 0
    if not (rgba.min(initial=0) >= 0 and rgba.max(initial=1) <= 1):
        wrong = rgba[np.argmin(((rgba >= 0) & (rgba <= 1)).all(axis=1))].tolist()
        raise InputError(f"colour values must lie in 0..1 (or be a uint8 array), not {wrong}")
    return frozen(rgba if rgba.shape[1] == 4 else np.column_stack([rgba, np.ones(len(rgba))]))


def colors_for(colors: Colors, count: int, what: str) -> Floats:
    """(count, 4), from one colour or one for each item."""
    rgba = as_colors(colors)
    if len(rgba) not in (1, count):
        raise InputError(f"expected one colour, or one for each of {count} {what}, not {len(rgba)}")
    return np.broadcast_to(rgba, (count, 4))


def run_means(rgba: Floats, offsets: Ints) -> Floats:
    """The mean of each run of colours, such as those of a face's corners. No run is empty."""
    if len(offsets) == 1:
        return rgba[:0]
    means: Floats = np.minimum(np.add.reduceat(rgba, offsets[:-1]) / np.diff(offsets)[:, None], 1)
    return means


def to_srgb(linear: Floats) -> Floats:
    """RGB(A) as a screen shows it, from values that are linear in light."""
    rgba = np.clip(linear, 0, 1)
    rgb = rgba[..., :3]
    rgba[..., :3] = np.where(rgb <= 0.0031308, 12.92 * rgb, 1 + 1.055 * (rgb ** (1 / 2.4) - 1))
    return rgba


def to_linear(shown: Floats) -> Floats:
    """The inverse of `to_srgb`."""
    rgba = np.clip(shown, 0, 1)
    rgb = rgba[..., :3]
    rgba[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, (1 + (rgb - 1) / 1.055) ** 2.4)
    return rgba


def to_bytes(rgba: Floats) -> Bytes:
    return (rgba * 255 + 0.5).astype(np.uint8)


def _is_plain_channel(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def _is_mixed(colors: Colors) -> bool:
    """Whether this is a list that NumPy cannot take whole: it has names, or both RGB and RGBA."""
    if isinstance(colors, np.ndarray):
        return colors.ndim == 1 and colors.dtype.kind in "UO"
    if not isinstance(colors, list | tuple):
        return False
    lengths = {-1 if isinstance(item, str) else len(item) for item in colors if hasattr(item, "__len__")}
    return -1 in lengths or len(lengths) > 1


def _parse(text: str) -> list[float]:
    from PIL import ImageColor

    if text.strip().lower() in ("none", "transparent"):
        return [0.0, 0.0, 0.0, 0.0]
    try:
        channels = ImageColor.getrgb(text.strip())
    except ValueError:
        raise InputError(f"unknown colour {text!r}: use a CSS name or hex such as '#4080c0'") from None
    return [min(channel, 255) / 255 for channel in (*channels, 255)[:4]]
