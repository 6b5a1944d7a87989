"""Text in PDF.

A line in Western European letters is set in Helvetica, which every viewer has. Any other line is shaped with
this computer's fonts, and the glyphs that it uses go into the file as Type 3 fonts that map back to Unicode.
Chinese, Japanese and Korean characters that no font here has are left to the viewer's standard fonts.
"""

import math
import unicodedata
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pydyf

from planecut.display_list.curves import flattened
from planecut.display_list.items import Text
from planecut.display_list.lettering import width_of
from planecut.writers.notation import number, pdf_path, printable

if TYPE_CHECKING:
    from planecut.writers.fonts import Glyph

Embed = Callable[[str], bytes]
"""Adds a stream to the file, and gives the reference to it."""

_CODES = 100  # Glyphs to a font: one block of a ToUnicode map holds no more.
_GLYPH_BOX = "-1000 -1000 3000 2000"
# Adobe's character collections: a codec with the same repertoire, the font, its encoding, and the supplement.
_COLLECTIONS = {
    "GB1": ("gbk", "STSong-Light", "UniGB-UTF16-H", 4),
    "Japan1": ("cp932", "HeiseiKakuGo-W5", "UniJIS-UTF16-H", 5),
    "Korea1": ("cp949", "HYGoThic-Medium", "UniKS-UTF16-H", 2),
}
_HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"


class Typesetter:
    """Sets lines of text, and then gives the fonts that they need."""

    def __init__(self) -> None:
        self._standard: dict[str, str] = {}
        self._glyphs: list[Glyph] = []
        self._places: dict[tuple[object, int, str], int] = {}

    def line(self, text: Text) -> str:
        """The operators that show the text, on a page whose y runs down."""
        letters = unicodedata.normalize("NFC", printable(text.text))
        if _fits(letters, "cp1252"):
            self._standard["Helvetica"] = _HELVETICA
            width, shown = width_of(letters), f"/Helvetica 1 Tf <{letters.encode('cp1252').hex()}> Tj"
        else:
            width, shown = self._shaped(letters)
        cosine, sine = (text.size * part(math.radians(text.angle)) for part in (math.cos, math.sin))
        matrix = " ".join(number(value + 0.0) for value in (cosine, -sine, -sine, -cosine, *text.position))
        return f"BT {matrix} Tm {number(-text.anchor * width)} 0 Td {shown} ET\n"

    def fonts(self, embed: Embed) -> Any:
        embedded = {
            f"Glyphs{start // _CODES}": _type3_font(self._glyphs[start : start + _CODES], embed)
            for start in range(0, len(self._glyphs), _CODES)
        }
        return pydyf.Dictionary(self._standard | embedded)

    def _shaped(self, letters: str) -> tuple[float, str]:
        from planecut.writers.fonts import shaped

        glyphs, pen, operators = shaped(letters), 0.0, []
        coded = [(*self._code_of(glyph, letters), glyph) for glyph in glyphs]
        for (font, rise), run in groupby(coded, lambda item: (item[0], item[3].y)):
            operators.append(f"/{font} 1 Tf {number(rise)} Ts [")
            for _, code, advance, glyph in run:
                shift = round(1000 * (pen - glyph.x))
                operators.append(f"{shift or ''}<{code}>")
                pen += advance - shift / 1000
            operators.append("] TJ ")
        return sum(glyph.advance for glyph in glyphs), "".join(operators)

    def _code_of(self, glyph: "Glyph", line: str) -> tuple[str, str, float]:
        """The font and code that show a glyph, and how far they move the pen."""
        if glyph.font is None:
            # The whole line tells Japanese from Chinese, which share characters but not their shapes.
            kana = any("\u3040" <= letter <= "\u30ff" for letter in line)
            for collection in ("Japan1",) * kana + tuple(_COLLECTIONS):
                if _fits(glyph.text, _COLLECTIONS[collection][0]):
                    self._standard[collection] = _cjk_font(collection)
                    return collection, glyph.text.encode("utf-16-be").hex(), 1
        place = self._places.setdefault((glyph.font, glyph.number, glyph.text), len(self._glyphs))
        if place == len(self._glyphs):
            self._glyphs.append(glyph)
        return f"Glyphs{place // _CODES}", f"{place % _CODES:02x}", self._glyphs[place].advance


def _fits(text: str, codec: str) -> bool:
    return text.encode(codec, "replace").count(b"?") == text.count("?")


def _cjk_font(collection: str) -> str:
    _, name, encoding, supplement = _COLLECTIONS[collection]
    descriptor = (
        f"<< /Type /FontDescriptor /FontName /{name} /Flags 4 /FontBBox [0 -200 1000 900] /ItalicAngle 0"
        " /Ascent 880 /Descent -120 /CapHeight 720 /StemV 90 >>"
    )
    return (
        f"<< /Type /Font /Subtype /Type0 /BaseFont /{name}-{encoding} /Encoding /{encoding} /DescendantFonts"
        f" [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /{name} /FontDescriptor {descriptor} /DW 1000"
        f" /CIDSystemInfo << /Registry (Adobe) /Ordering ({collection}) /Supplement {supplement} >> >>] >>"
    )


def _type3_font(glyphs: list["Glyph"], embed: Embed) -> str:
    names = [f"/g{code}" for code in range(len(glyphs))]
    procedures = (
        f"{name} {embed(_procedure(glyph)).decode()}" for name, glyph in zip(names, glyphs, strict=True)
    )
    return (
        f"<< /Type /Font /Subtype /Type3 /FontBBox [{_GLYPH_BOX}] /FontMatrix [0.001 0 0 0.001 0 0]"
        f" /CharProcs << {' '.join(procedures)} >> /Encoding << /Differences [0 {' '.join(names)}] >>"
        f" /FirstChar 0 /LastChar {len(glyphs) - 1} /ToUnicode {embed(_unicode_map(glyphs)).decode()}"
        f" /Widths [{' '.join(number(1000 * glyph.advance) for glyph in glyphs)}] >>"
    )


def _procedure(glyph: "Glyph") -> str:
    from planecut.writers.fonts import contours_of

    contours = contours_of(glyph, 1000)
    corners = np.vstack([(0, 0), flattened(contours, 0.1).points])
    box = " ".join(number(value, 1) for value in (*corners.min(axis=0), *corners.max(axis=0)))
    paths = "".join(pdf_path(path, True, 1) for path in contours.paths)
    return f"{number(1000 * glyph.advance)} 0 {box} d1\n{paths}{'f' if paths else ''}"


def _unicode_map(glyphs: list["Glyph"]) -> str:
    # A glyph that is not its cluster's first adds no text: a word joiner stands for that.
    texts = [(glyph.text or "\u2060").encode("utf-16-be").hex() for glyph in glyphs]
    pairs = "\n".join(f"<{code:02x}> <{text}>" for code, text in enumerate(texts))
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        "1 begincodespacerange <00> <ff> endcodespacerange\n"
        f"{len(glyphs)} beginbfchar\n{pairs}\nendbfchar\n"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
