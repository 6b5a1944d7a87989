"""Text in PDF.

The glyphs that it uses go into the file as TrueType fonts that map back to Unicode, so it can be searched.
Chinese, Japanese and Korean characters that no font here has are left to the viewer's standard fonts.
"""

import hashlib
from collections.abc import Callable
from itertools import groupby
from typing import Any

import pydyf

from planecut.display_list.fonts import Font
from planecut.display_list.items import Text
from planecut.display_list.shaping import Glyph
from planecut.writers.fonts import font_of, line_of, plain_name, rule_operators, truetype_of, utf16_of
from planecut.writers.notation import number

Embed = Callable[..., Any]
"""Adds a stream of these chunks and entries to the file, and gives its object."""

_BLOCK = 100  # One block of a ToUnicode map holds no more codes.
# Adobe's character collections: a codec with the same repertoire, the font, its encoding, and the supplement.
_COLLECTIONS = {
    "GB1": ("gbk", "STSong-Light", "UniGB-UTF16-H", 4),
    "Japan1": ("cp932", "HeiseiKakuGo-W5", "UniJIS-UTF16-H", 5),
    "Korea1": ("cp949", "HYGoThic-Medium", "UniKS-UTF16-H", 2),
}


class PdfTypesetter:
    """Sets lines of text, and then gives the fonts that they need."""

    def __init__(self) -> None:
        self._standard: dict[str, str] = {}
        # A glyph has a code for each text that it stands for.
        self._codes: dict[Font, dict[tuple[int, str], int]] = {}

    def line(self, text: Text) -> str:
        """The operators that show the text, on a page whose y runs down."""
        (glyphs, rules, matrix), pen, shown = line_of(text), 0.0, []
        coded = [(*self._code_of(glyph, text.text), glyph) for glyph in glyphs]
        for (font, rise, scale), run in groupby(coded, lambda item: (item[0], item[3].y, item[3].scale)):
            shown.append(f"/{font} {number(scale)} Tf {number(rise + 0.0)} Ts [")
            for _, code, width, glyph in run:
                shift = round((pen - 1000 * glyph.x) / scale)
                shown.append(f"{shift or ''}<{code}>")
                pen += (width - shift) * scale
            shown.append("] TJ ")
        return f"BT {matrix} Tm {''.join(shown).replace('><', '')} ET\n{rule_operators(rules, matrix)}"

    def fonts(self, embed: Embed, add: Callable[[Any], Any]) -> Any:
        """The page's font resources. `add` makes a dictionary an object of the file."""
        embedded = {
            f"Font{place}": _embedded_font(font, list(codes), embed, add).reference
            for place, (font, codes) in enumerate(self._codes.items())
        }
        return pydyf.Dictionary(self._standard | embedded)

    def _code_of(self, glyph: Glyph, line: str) -> tuple[str, str, int]:
        """The font and code that show a glyph, and how many thousandths they move the pen."""
        if glyph.font is None:
            # The whole line tells Japanese from Chinese, which share characters but not their shapes.
            kana = any("\u3040" <= letter <= "\u30ff" for letter in line)
            for collection in ("Japan1",) * kana + tuple(_COLLECTIONS):
                if _fits(glyph.text, _COLLECTIONS[collection][0]):
                    self._standard[collection] = _cjk_font(collection)
                    return collection, utf16_of(glyph.text), 1000
        font = font_of(glyph)
        codes = self._codes.setdefault(font, {(0, ""): 0})
        code = codes.setdefault((glyph.number, glyph.text), len(codes))
        return f"Font{list(self._codes).index(font)}", f"{code:04x}", _width(font, glyph.number)


def _width(font: Font, glyph: int) -> int:
    return int(round(1000 * font.harfbuzz.get_glyph_h_advance(glyph) / font.face.upem, 0))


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


def _embedded_font(font: Font, glyphs: list[tuple[int, str]], embed: Embed, add: Callable[[Any], Any]) -> Any:
    numbers, texts = zip(*glyphs, strict=True)
    file, renumbered = truetype_of(font, numbers)
    # A subset's name starts with six capitals that tell it from others.
    tag = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(file).digest()[:6])
    name = f"/{tag}+{plain_name(font)}"
    extents, scale = font.harfbuzz.get_font_extents("ltr"), 1000 / font.face.upem
    ascent, descent = round(extents.ascender * scale), round(extents.descender * scale)
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": name,
        "Flags": 4,
        "FontBBox": f"[-1000 {descent} 2000 {ascent}]",
        "ItalicAngle": -12 * font.is_italic,
        "Ascent": ascent,
        "Descent": descent,
        "CapHeight": round(1000 * font.cap_height),
        "StemV": font.weight // 5,
        "FontFile2": embed([file], Length1=len(file)).reference,
    }
    glyph_font = {
        "Type": "/Font",
        "Subtype": "/CIDFontType2",
        "BaseFont": name,
        "CIDSystemInfo": "<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
        "CIDToGIDMap": embed(glyph.to_bytes(2) for glyph in renumbered).reference,
        "FontDescriptor": add(pydyf.Dictionary(descriptor)).reference,
        "W": f"[0 [{' '.join(str(_width(font, glyph)) for glyph in numbers)}]]",
    }
    entries = {
        "Type": "/Font",
        "Subtype": "/Type0",
        "BaseFont": name,
        "Encoding": "/Identity-H",
        "DescendantFonts": pydyf.Array([add(pydyf.Dictionary(glyph_font)).reference]),
        "ToUnicode": embed([_unicode_map(texts)]).reference,
    }
    return add(pydyf.Dictionary(entries))


def _unicode_map(texts: tuple[str, ...]) -> str:
    pairs = [f"<{code:04x}> <{utf16_of(text)}>\n" for code, text in enumerate(texts)]
    blocks = (pairs[start : start + _BLOCK] for start in range(1, len(pairs), _BLOCK))
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        "1 begincodespacerange <0000> <ffff> endcodespacerange\n"
        + "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
        + "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
