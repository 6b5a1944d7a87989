"""Text in PostScript. Its glyphs go into the file as small Type 42 fonts, which map back to Unicode."""

import textwrap
import zlib
from itertools import groupby

from planecut.display_list.fonts import Font
from planecut.display_list.items import Text
from planecut.writers.fonts import font_of, line_of, plain_name, rule_operators, truetype_of, utf16_of
from planecut.writers.notation import number

_GLYPHS = 64  # In one font, so that its file fits a string of 65,535 bytes.


class EpsTypesetter:
    """Sets lines of text, and then gives the fonts that they need."""

    def __init__(self) -> None:
        # A glyph has a place for each text that it stands for.
        self._places: dict[Font, dict[tuple[int, str], int]] = {}

    def line(self, text: Text) -> str:
        """The operators that show the text, on a page whose y runs down."""
        (glyphs, rules, matrix), coded, shown = line_of(text), [], []
        for glyph in glyphs:
            places = self._places.setdefault(font := font_of(glyph), {})
            subset, code = divmod(places.setdefault((glyph.number, glyph.text), len(places)), _GLYPHS)
            coded.append(((list(self._places).index(font), subset, glyph.scale), code + 1, glyph))
        for (face, subset, scale), run in groupby(coded, lambda item: item[0]):
            shown.append(f"fonts {face} get {subset} get {number(scale)} scalefont setfont\n")
            shown += (
                f"{number(own.x + 0.0)} {number(own.y + 0.0)} m <{code:02x}> show\n" for _, code, own in run
            )
        return f"q {matrix} cm\n{''.join(shown)}n Q\n{rule_operators(rules, matrix)}"

    def fonts(self) -> str:
        """Defines `fonts`: for each face, its subsets."""
        faces = []
        for font, places in self._places.items():
            glyphs = list(places)
            starts = range(0, len(glyphs), _GLYPHS)
            faces.append(f"[{''.join(_type_42(font, glyphs[start : start + _GLYPHS]) for start in starts)}]")
        return f"/fonts [{''.join(faces)}] def\n" if faces else ""


def _type_42(font: Font, glyphs: list[tuple[int, str]]) -> str:
    """What leaves the font on the stack. Its codes start at 1."""
    file, renumbered = truetype_of(font, [glyph for glyph, _ in glyphs])
    name = f"{plain_name(font)[:60]}-{zlib.crc32(file):x}"
    texts = [utf16_of(text).upper() for _, text in glyphs]
    names = [f"/uni{text[:96]}.{code}" for code, text in enumerate(texts, 1)]
    codes = "\n".join(f"{own} {glyph}" for own, glyph in zip(names, renumbered, strict=True))
    meanings = "\n".join(f"{code} <{text}>" for code, text in enumerate(texts, 1))
    encoding, data = "\n".join(names), "\n".join(textwrap.wrap(file.hex(), 120))
    return (
        f"/{name} <</FontName /{name} /FontType 42 /PaintType 0 /FontMatrix [1 0 0 1 0 0]\n"
        f"/FontBBox [-1 -1 2 2] /Encoding [/.notdef\n{encoding}\n{255 - len(names)} {{/.notdef}} repeat]\n"
        f"/CharStrings <</.notdef 0\n{codes}>>\n/FontInfo <</GlyphNames2Unicode <<\n{meanings}>> >>\n"
        f"/sfnts [<\n{data}00>] >> definefont\n"
    )
