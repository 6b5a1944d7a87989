"""TeX math as glyphs and rules, set by ziamath."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import colors_for
from planecut.display_list.curves import Bezier, Curves
from planecut.display_list.fonts import font_named
from planecut.display_list.items import Fills, Text, axes_of
from planecut.display_list.paints import SolidPaint
from planecut.display_list.shaping import Glyph
from planecut.errors import InputError
from planecut.geometry.paths import Paths

_EM = 1000
_SCALE = 1.1  # Its serif letters look smaller than the sans-serif ones beside them.
_BEARING = 0.04
_configuring = threading.Lock()


class Formula(NamedTuple):
    """In font sizes, from the start of the baseline, with y up."""

    glyphs: tuple[Glyph, ...]
    rules: Floats
    """(n, 4): the left, bottom, width and height of each bar."""
    width: float
    ascent: float
    descent: float

    @property
    def letters(self) -> str:
        """What a search is to find."""
        return "".join(glyph.text for glyph in self.glyphs)


@lru_cache(1024)
def formula_of(source: str, smallest: float = 0.0) -> Formula:
    """Of math with its dollar signs. No index is smaller than that share of the font size."""
    from ziamath.config import config
    from ziamath.zmath import Latex, loadedfonts

    with _configuring:
        usual = config.minsizefraction  # Of the size that its font was loaded at.
        config.minsizefraction = smallest / _SCALE * _EM / loadedfonts["default"].basesize
        try:
            math = Latex(source[1:-1], size=_EM, inline=True)
            for word in math.mathml.itertext():
                if re.match(r"\\[A-Za-z]", word):
                    raise ValueError(f"{word} is unknown")
        except Exception as error:  # Its parser's errors have no common base.
            reason = str(error) or type(error).__name__
            raise InputError(
                f"cannot set the math {source} ({reason}): write \\$ for a dollar sign"
            ) from None
        finally:
            config.minsizefraction = usual
    marks = list(_marks(math.node, 0, 0))
    glyphs = tuple(mark for mark in marks if isinstance(mark, Glyph))
    rules = np.reshape([mark for mark in marks if not isinstance(mark, Glyph)], (-1, 4))
    if not (rings := _rings(Formula(glyphs, rules, 0, 0, 0))):
        return Formula((), rules[:0], 0, 0, 0)
    points = np.concatenate(rings)
    (left, bottom), (right, top) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    shift = _BEARING - left
    moved = tuple(glyph._replace(x=glyph.x + shift) for glyph in glyphs)
    return Formula(moved, np.add(rules, (shift, 0, 0, 0)), right - left + 2 * _BEARING, top, -bottom)


def formula_fills(text: Text) -> Fills:
    formula = formula_of(text.text, text.smallest)
    frame, start = text.size * axes_of(text), (text.anchor * formula.width, 0)
    rings = Curves([Bezier((ring - start) @ frame + text.position)] for ring in _rings(formula))
    paint = SolidPaint(colors_for(text.color, len(rings), "rings"))
    return Fills(rings, paint, np.zeros(len(rings), np.int32), (text.name,))


def _marks(node: Any, x: float, y: float) -> Iterator[Glyph | Floats]:
    """The glyphs and rules of one of ziamath's nodes, whose y runs down."""
    unit, kind = _SCALE / _EM, type(node).__name__
    if hasattr(node, "nodexy"):
        for (across, down), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _marks(child, x + across, y + down)
    elif node.phantom:
        return
    elif kind == "HLine":
        yield unit * np.array([x, -y - node.lw, node.length, node.lw])
    elif kind == "VLine":
        yield unit * np.array([x - node.lw / 2, -y - node.height, node.lw, node.height])
    elif kind == "Glyph":
        whole, font = node.glyph, font_named(str(node.glyph.font.fname))
        text, step = unicodedata.normalize("NFKC", node.char), node.size / font.face.upem
        # A tall bracket or a long arrow is put together from several.
        for part, offset in zip(
            getattr(whole, "glyphs", [whole]), getattr(whole, "offsets", [0]), strict=False
        ):
            across, up = (0, offset * step) if getattr(whole, "vert", True) else (offset * step, 0)
            advance = font.harfbuzz.get_glyph_h_advance(part.index) * step * unit
            yield Glyph(
                font, part.index, text, (x + across) * unit, (up - y) * unit, advance, node.size * unit
            )
            text = ""
    else:
        raise InputError("math with frames or strokes through it, such as \\boxed, cannot be set")


def _rings(formula: Formula) -> list[Floats]:
    """The points of each outline's cubic curves, clockwise round the ink."""
    rings = []
    for glyph in formula.glyphs:
        assert glyph.font is not None
        own = [ring * glyph.scale + (glyph.x, glyph.y) for ring in glyph.font.contours(glyph.number)]
        rings += [ring[::-1] for ring in own] if own and Paths.of(own).signed_areas().sum() > 0 else own
    square = np.repeat([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)], [2, 3, 3, 3, 2], axis=0)
    return rings + [square * rule[2:] + rule[:2] for rule in formula.rules]
