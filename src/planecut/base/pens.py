"""How a stroke looks, and the ways in which users say so."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arrays import as_floats, as_number, as_positive
from planecut.base.colors import INK_COLOR, Color, as_color
from planecut.base.lengths import Length, PaperLength, as_distance, as_extent
from planecut.errors import InputError


class _PenFields(NamedTuple):
    color: Color
    width: float
    dashes: tuple[float, ...]


class Pen(_PenFields):
    """How a stroke looks. Lengths are in the picture's units; in options they may be such as "0.5pt".

    Args:
        color: of the stroke.
        width: its full width.
        dashes: lengths that are drawn and left out in turn. With none, the stroke is solid.
    """

    __slots__ = ()

    def __new__(cls, color: Color = INK_COLOR, width: Length = 1.0, dashes: ArrayLike = ()) -> "Pen":
        as_color(color)
        is_listed = isinstance(dashes, list | tuple) and any(isinstance(d, str | PaperLength) for d in dashes)
        given = [as_distance(dash, "a pen's dashes") for dash in dashes] if is_listed else None  # type: ignore[union-attr]
        lengths = as_floats(given or dashes, "a pen's dashes")
        if lengths.ndim != 1 or (
            len(lengths) and not (lengths.min() >= 0 and 0 < lengths.max() <= limits.MAX_COORDINATE)
        ):
            raise InputError(f"a pen's dashes must be lengths, on and off in turn, not {dashes!r}")
        return super().__new__(
            cls, color, as_extent(width, "a pen's width"), tuple(given or lengths.tolist())
        )


PenLike = Pen | Color | None
"""Text may be "COLOR", "COLOR:WIDTH" or "COLOR:WIDTH:DASH,GAP", with any part empty; or "none"."""


def as_length(value: float, what: str) -> float:
    """A size on a page. Files spell it with four decimals, and no page is wider than a picture may be."""
    return as_number(as_positive(value, what), what, 1e-4, limits.MAX_PICTURE_SIDE)


def as_width(value: Length, what: str) -> float:
    """The same for one that may have a unit, such as "0.5pt"."""
    as_length(width := as_extent(value, what), what)
    return width


def as_pen(wish: PenLike, default: Pen) -> Pen | None:
    """A checked pen that can be hashed. What the wish does not say comes from the default."""
    if wish is None or (isinstance(wish, str) and wish.strip().lower() == "none"):
        return None
    if isinstance(wish, str):
        wish = _parsed(wish, default)
    pen = wish if isinstance(wish, Pen) else default._replace(color=wish)
    color = tuple(as_color(pen.color).tolist())
    return Pen(color, as_width(pen.width, "a pen's width"), pen.dashes)


def _parsed(text: str, default: Pen) -> Pen:
    color, _, rest = text.partition(":")
    width, has_dashes, dashes = rest.partition(":")
    try:
        size = as_distance(width, "a width") if width.strip() else default.width
        pattern = [as_distance(dash, "a dash") for dash in dashes.replace(",", " ").split()]
    except InputError:
        raise InputError(f"a pen is COLOR, COLOR:WIDTH or COLOR:WIDTH:DASH,GAP, not {text!r}") from None
    return Pen(color.strip() or default.color, size, pattern if has_dashes else default.dashes)


def hidden_pen(pen: Pen) -> Pen:
    """For the hidden stretches of a line: thinner and dashed, or dotted if the line itself has dashes."""
    dashes = (0.25, 2.25) if pen.dashes else (2.5, 3)
    return Pen(pen.color, pen.width * 2 / 3, np.multiply(dashes, pen.width))
