"""Glyphs as outlines, and as small font files to embed."""

import io
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.curves import Bezier, Curves, flattened
from planecut.display_list.fonts import Font
from planecut.display_list.items import Text
from planecut.display_list.shaping import Glyph, shaped
from planecut.errors import WriteError
from planecut.geometry.paths import Paths

_CURVE_ERROR = 5e-4  # Of the font size: how far TrueType's quadratics may stray from a font's cubics.

Point = tuple[float, float]


def font_of(glyph: Glyph) -> Font:
    if glyph.font is None:
        raise WriteError(
            f"no font on this computer has {glyph.text!r} (U+{ord(glyph.text[0]):04X}):"
            " install one that does, or write SVG or DXF"
        )
    return glyph.font


def truetype_of(font: Font, numbers: Sequence[int]) -> bytes:
    """A font file with just these glyphs, in this order. Every kind of font becomes plain TrueType."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    outlines, advances = {}, {}
    for place, number in enumerate(numbers):
        name, pen = f"g{place}" if place else ".notdef", TTGlyphPen(None)
        font.harfbuzz.draw_glyph_with_pen(number, Cu2QuPen(pen, _CURVE_ERROR * font.face.upem))
        outlines[name] = pen.glyph(dropImpliedOnCurves=True)
        advances[name] = font.harfbuzz.get_glyph_h_advance(number)
    builder, file = FontBuilder(font.face.upem), io.BytesIO()
    builder.updateHead(
        created=0x7C25B080, modified=0x7C25B080
    )  # 1970, so that the bytes are always the same.
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics({name: (advances[name], own.xMin) for name, own in outlines.items()})
    extents = font.harfbuzz.get_font_extents("ltr")
    builder.setupHorizontalHeader(ascent=extents.ascender, descent=extents.descender)
    builder.setupNameTable({"psName": font.postscript_name}, mac=False)
    builder.setupPost(keepGlyphNames=False)
    builder.save(file)
    return file.getvalue()


def contours_of(glyph: Glyph, size: float) -> Curves:
    """A glyph's outlines about its own origin, at this font size, to fill by the non-zero rule."""
    font = font_of(glyph)
    pen = _OutlinePen(size / font.face.upem)
    font.harfbuzz.draw_glyph_with_pen(glyph.number, pen)
    return pen.curves()


def outlines_of(text: Text, tolerance: float) -> Paths:
    """The text in its place in the picture, as rings to fill by the non-zero rule."""
    glyphs = shaped(text.text, text.font)
    start = -text.anchor * sum(glyph.advance for glyph in glyphs)
    cosine, sine = math.cos(math.radians(text.angle)), math.sin(math.radians(text.angle))
    onto_page = text.size * np.array([[cosine, -sine], [-sine, -cosine]])
    return Paths.of(
        (ring + np.array([start + glyph.x, glyph.y])) @ onto_page + text.position
        for glyph in glyphs
        for ring in _rings_of(glyph._replace(x=0, y=0), tolerance / text.size)
    )


@lru_cache(maxsize=1024)
def _rings_of(glyph: Glyph, tolerance: float) -> list[Floats]:
    return flattened(contours_of(glyph, 1), tolerance).tolist()


class _OutlinePen:
    """Collects an outline. The method names are those that font libraries call."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._contours: list[list[complex]] = []

    def curves(self) -> Curves:
        """Each contour as one chain of cubics."""
        chains = (np.array(contour).view(np.float64).reshape(-1, 2) for contour in self._contours)
        return Curves([Bezier(chain * self._scale)] for chain in chains if len(chain) > 1)

    def moveTo(self, point: Point) -> None:
        self._contours.append([complex(*point)])

    def lineTo(self, end: Point) -> None:
        here, there = self._contours[-1][-1], complex(*end)
        self._contours[-1] += [(2 * here + there) / 3, (here + 2 * there) / 3, there]

    def qCurveTo(self, control: Point, end: Point) -> None:
        here, pull, there = self._contours[-1][-1], 2 * complex(*control), complex(*end)
        self._contours[-1] += [(here + pull) / 3, (there + pull) / 3, there]

    def curveTo(self, *points: Point) -> None:
        self._contours[-1] += [complex(*point) for point in points]

    def closePath(self) -> None:
        pass
