"""What layouts need to know of a line of text. Fonts and their libraries load only when there is some."""

import os
from collections.abc import Iterable

import numpy as np

from planecut.base.arguments import check_type
from planecut.base.arrays import Floats
from planecut.display_list.items import Item, Text, axes_of

CAP_HEIGHT = 0.72
"""Of the font size, in Arial and Helvetica. Few fonts have taller capitals."""


def as_font(font: str | os.PathLike[str], name: str = "font") -> str:
    """A font's name or file, once it is known to be there."""
    from planecut.display_list.fonts import font_named

    check_type(name, font, str | os.PathLike, "a font's name, or its file")
    font_named(os.fspath(font))
    return os.fspath(font)


def width_of(text: str, font: str | None = None) -> float:
    """In font sizes. A character that no font has counts as one."""
    from planecut.display_list.shaping import shaped

    return sum(glyph.advance for glyph in shaped(text, font))


def baseline_of(text: Text) -> Floats:
    """(2, 2): its left and its right end on the page."""
    if text.is_math:
        from planecut.display_list.formulas import formula_of

        width = formula_of(text.text, text.smallest).width
    else:
        width = width_of(text.text, text.font)
    ends = np.array([-text.anchor, 1 - text.anchor]) * width * text.size
    return np.asarray(text.position + np.outer(ends, axes_of(text)[0]))


def is_right_to_left(text: str) -> bool:
    """Whether the first letter belongs to a script such as Arabic or Hebrew."""
    from bidi import get_base_level

    return not text.isascii() and get_base_level(text.encode(errors="replace").decode()) == 1


def in_font(items: Iterable[Item], font: str | None) -> list[Item]:
    """The items, with this font for the text that names none."""
    return [
        item._replace(font=font) if isinstance(item, Text) and item.font is None else item for item in items
    ]
