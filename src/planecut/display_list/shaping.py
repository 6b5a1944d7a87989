"""A line of text as glyphs: python-bidi puts its parts in order, and HarfBuzz joins and places them."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import uharfbuzz  # type: ignore[import-untyped]
from bidi import get_display
from fontTools.unicodedata import script

from planecut.display_list.fonts import Font, font_named, font_with


class Glyph(NamedTuple):
    """Lengths are in font sizes, with y up."""

    font: Font | None
    """None if no font has `text`."""
    number: int
    text: str
    """The characters that it stands for."""
    x: float
    y: float
    advance: float
    scale: float = 1.0
    """Of its own font size: an index is smaller."""


class _TextRun(NamedTuple):
    """What the characters that are shaped together share."""

    font: Font | None
    script: str
    is_backwards: bool


@lru_cache(maxsize=1024)
def shaped(text: str, font: str | None = None) -> tuple[Glyph, ...]:
    """The glyphs of one line, from left to right."""
    plain = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    shown, glyphs, pen = _reordered(unicodedata.normalize("NFC", plain)), [], 0.0
    for run, pairs in groupby(zip(_runs(shown, font_named(font)), shown, strict=True), lambda pair: pair[0]):
        letters = "".join(letter for _, letter in pairs)
        # HarfBuzz takes a word in the order of reading, which a second reordering brings back.
        for glyph in _shape(run, _reordered(letters) if run.is_backwards else letters):
            glyphs.append(glyph._replace(x=pen + glyph.x))
            pen += glyph.advance
    return tuple(glyphs)


def _reordered(text: str) -> str:
    """From left to right, with brackets mirrored and with marks after their letters."""
    return str(get_display(text))


def _runs(text: str, wanted: Font) -> Iterator[_TextRun]:
    """One for each character. Marks and joiners go with their letter."""
    run = _TextRun(wanted, "Latn", False)
    for character in text:
        category, own = unicodedata.category(character), script(character)
        is_backwards = unicodedata.bidirectional(character) in ("R", "AL")
        if own == "Zinh" or category[0] == "M" or category == "Cf":
            is_visible = category[0] == "M" and "VARIATION" not in unicodedata.name(character, "")
            if is_visible and not (run.font and run.font.has(character)):
                run = run._replace(font=font_with(character, wanted))
        else:
            is_shared = own == "Zyyy" and is_backwards == run.is_backwards
            font = font_with(character, wanted) or (wanted if category == "Zs" else None)
            run = _TextRun(font, run.script if is_shared else own, is_backwards)
        yield run


def _shape(run: _TextRun, letters: str) -> Iterator[Glyph]:
    font = run.font
    if font is None:
        visible = (letter for letter in letters if unicodedata.category(letter) != "Cf")
        yield from (Glyph(None, 0, letter, 0, 0, 1) for letter in visible)
        return
    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints([ord(letter) for letter in letters])
    buffer.direction = "rtl" if run.is_backwards else "ltr"
    buffer.guess_segment_properties()
    uharfbuzz.shape(font.harfbuzz, buffer, {"liga": False})
    starts = sorted({info.cluster for info in buffer.glyph_infos})
    texts = {start: letters[start:end] for start, end in pairwise([*starts, len(letters)])}
    for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        x, y, advance = (
            value / font.face.upem for value in (place.x_offset, place.y_offset, place.x_advance)
        )
        yield Glyph(font, info.codepoint, texts.pop(info.cluster, ""), x, y, advance)
