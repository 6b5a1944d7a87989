"""The fonts of an SVG's text: named, for editors, and embedded as far as they are used, for browsers."""

import binascii
import io
import re
import unicodedata

import uharfbuzz  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont

from planecut.display_list.fonts import Font, font_named
from planecut.display_list.items import Text
from planecut.display_list.shaping import shaped
from planecut.writers.fonts import subset_of
from planecut.writers.notation import printable

# Some viewers take sans-serif to mean Arial, and draw no text at all where that is missing.
_STAND_INS = "Helvetica, Arial, DejaVu Sans, sans-serif"
_RESTRICTED = 2  # The low bits of OS/2 fsType, in a font whose licence forbids embedding.


class SvgFonts:
    def __init__(self) -> None:
        self._letters: dict[Font, set[str]] = {}

    def attributes(self, text: Text) -> str:
        wanted, letters = font_named(text.font), printable(text.text)
        used = {glyph.font: None for glyph in shaped(letters, text.font) if glyph.font}
        for font in used:
            spellings = letters + unicodedata.normalize("NFC", letters)
            self._letters.setdefault(font, set()).update(filter(font.has, spellings))
        families = ", ".join(dict.fromkeys(map(_family, (wanted, font_named(None), *used))))
        weight = "" if _weight(wanted) == 400 else f' font-weight="{_weight(wanted)}"'
        return f'font-family="{families}, {_STAND_INS}"{weight}' + ' font-style="italic"' * wanted.is_italic

    def styles(self) -> list[str]:
        """The element that embeds them, if there is any text."""
        faces = "".join(_face(font, sorted(map(ord, own))) for font, own in self._letters.items() if own)
        # Inkscape passes over this condition. It would only complain of the fonts, and garble their ranges.
        return [f"<style>@supports (fill:red){{{faces}}}</style>\n"] if faces else []


def _family(font: Font) -> str:
    """As a CSS string, with nothing that means something in XML. A space ends each escape."""
    return "'" + re.sub(r"[^\w .-]", lambda sign: f"\\{ord(sign[0]):x} ", font.family) + "'"


def _weight(font: Font) -> int:
    return int(round(font.weight, -2))


def _face(font: Font, codes: list[int]) -> str:
    """With its range, so that the subsets of several pictures in one web page add up."""
    if int.from_bytes(font.face.reference_table("OS/2").data[8:10]) & 0xF == _RESTRICTED:
        return ""
    wish, file = uharfbuzz.SubsetInput(), io.BytesIO()
    wish.unicode_set.update(codes)
    subset = TTFont(io.BytesIO(subset_of(font, wish)[0]), recalcTimestamp=False)
    subset.flavor = "woff"
    subset.save(file)
    return (
        f"@font-face{{font-family:{_family(font)};font-weight:{_weight(font)};"
        f"font-style:{'italic' if font.is_italic else 'normal'};"
        f"unicode-range:{','.join(f'U+{code:X}' for code in codes)};"
        f"src:url(data:font/woff;base64,{binascii.b2a_base64(file.getvalue(), newline=False).decode()})}}"
    )
