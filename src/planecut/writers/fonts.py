"""Glyphs as outlines, and as small font files to embed."""

import io
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import uharfbuzz  # type: ignore[import-untyped]

from planecut.base.arrays import Floats
from planecut.display_list.curves import Bezier, Curves, flattened
from planecut.display_list.fonts import Font
from planecut.display_list.items import Text, axes_of
from planecut.display_list.lettering import baseline_of
from planecut.display_list.shaping import Glyph, shaped
from planecut.errors import WriteError
from planecut.geometry.paths import Paths
from planecut.writers.notation import printable, spelled

_CURVE_ERROR = 5e-4  # Of the font size: how far TrueType's quadratics may stray from a font's cubics.
_TABLES = {"cmap", "glyf", "head", "hhea", "hmtx", "loca", "maxp", "post"}
_EPOCH = 0x7C25B080  # 1970, so that a font's bytes are always the same.


def font_of(glyph: Glyph) -> Font:
    if glyph.font is None:
        raise WriteError(
            f"no font on this computer has {glyph.text!r} (U+{ord(glyph.text[0]):04X}):"
            " install one that does, or write SVG or DXF"
        )
    return glyph.font


def line_of(text: Text) -> tuple[tuple[Glyph, ...], Floats, str]:
    """Its glyphs and rules, as in a `Formula`, and the matrix from those to a page whose y runs down."""
    if text.is_math:
        from planecut.display_list.formulas import formula_of

        glyphs, rules, *_ = formula_of(text.text, text.smallest)
    else:
        text = text._replace(text=printable(text.text))
        glyphs, rules = shaped(text.text, text.font), np.empty((0, 4))
    return glyphs, rules, spelled(np.append(text.size * axes_of(text), baseline_of(text)[0]) + 0.0)


def plain_name(font: Font) -> str:
    """Its PostScript name, without what could end a name in a file."""
    return re.sub("[^A-Za-z0-9-]", "", font.postscript_name)


def utf16_of(text: str) -> str:
    """In hex. A glyph that is not its cluster's first adds no text: a word joiner stands for that."""
    return (text or "\u2060").encode("utf-16-be").hex()


def rule_operators(rules: Floats, matrix: str) -> str:
    """For PDF and PostScript."""
    boxes = "".join(f"{spelled(rule)} re " for rule in rules)
    return f"q {matrix} cm {boxes}f Q\n" if boxes else ""


def subset_of(font: Font, wish: uharfbuzz.SubsetInput) -> tuple[bytes, dict[int, int]]:
    """A font file with what is wished for, without hints, and each glyph's new number by its old one."""
    wish.flags = uharfbuzz.SubsetFlags.NO_HINTING
    plan = uharfbuzz.SubsetPlan(font.face, wish)
    return plan.execute().blob.data, dict(plan.old_to_new_glyph_mapping.items())


def truetype_of(font: Font, numbers: Sequence[int]) -> tuple[bytes, list[int]]:
    """A plain TrueType file with these glyphs, and their numbers in it."""
    if "glyf" not in font.face.table_tags:
        return _converted(font, [0, *numbers]), list(range(1, len(numbers) + 1))
    wish = uharfbuzz.SubsetInput()
    wish.glyph_set.update(numbers)
    wish.drop_table_tag_set.update(
        [int.from_bytes(tag.encode()) for tag in set(font.face.table_tags) - _TABLES]
    )
    file, renumbered = subset_of(font, wish)
    return file, [renumbered[glyph] for glyph in numbers]


def _converted(font: Font, numbers: Sequence[int]) -> bytes:
    """From cubic outlines, with the glyphs in this order."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    outlines, advances = {}, {}
    for place, glyph in enumerate(numbers):
        name, pen = f"g{place}" if place else ".notdef", TTGlyphPen(None)
        font.harfbuzz.draw_glyph_with_pen(glyph, Cu2QuPen(pen, _CURVE_ERROR * font.face.upem))
        outlines[name] = pen.glyph(dropImpliedOnCurves=True)
        advances[name] = font.harfbuzz.get_glyph_h_advance(glyph)
    builder, file = FontBuilder(font.face.upem), io.BytesIO()
    builder.updateHead(created=_EPOCH, modified=_EPOCH)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics({name: (advances[name], own.xMin) for name, own in outlines.items()})
    extents = font.harfbuzz.get_font_extents("ltr")
    builder.setupHorizontalHeader(ascent=extents.ascender, descent=extents.descender)
    builder.setupPost(keepGlyphNames=False)
    builder.save(file)
    return file.getvalue()


def outlines_of(text: Text, tolerance: float) -> Paths:
    """The text in its place in the picture, as rings to fill by the non-zero rule."""
    frame, start = text.size * axes_of(text), baseline_of(text)[0]
    return Paths.of(
        (ring + np.array([glyph.x, glyph.y])) @ frame + start
        for glyph in shaped(text.text, text.font)
        for ring in _rings_of(glyph._replace(x=0, y=0), tolerance / text.size)
    )


@lru_cache(maxsize=1024)
def _rings_of(glyph: Glyph, tolerance: float) -> list[Floats]:
    contours = font_of(glyph).contours(glyph.number)
    return flattened(Curves([Bezier(points)] for points in contours), tolerance).tolist()
