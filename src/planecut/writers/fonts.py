"""Text as glyphs from the fonts on this computer, joined and placed by HarfBuzz."""

import math
import os
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import uharfbuzz  # type: ignore[import-untyped]

from planecut.base.arrays import Floats
from planecut.display_list.curves import Bezier, Curves, flattened
from planecut.display_list.items import Text
from planecut.display_list.lettering import directed_runs
from planecut.errors import WriteError
from planecut.geometry.paths import Paths
from planecut.writers.notation import printable

_FOLDERS = (
    "~/.fonts",
    "~/.local/share/fonts",
    "/usr/local/share/fonts",
    "/usr/share/fonts",
    "~/Library/Fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
    "$WINDIR/Fonts",
)
# The closest to Helvetica come first.
_FAVOURITES = ("arial", "helvetica", "liberationsans-regular", "notosans-regular", "dejavusans")
_VARIANTS = (
    "bold",
    "italic",
    "oblique",
    "light",
    "thin",
    "black",
    "condensed",
    "mono",
    "serif",
    "lastresort",
)

Font = Any
Point = tuple[float, float]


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


def shaped(text: str) -> list[Glyph]:
    """The glyphs of one line, from left to right."""
    glyphs, pen = [], 0.0
    for run, backwards in directed_runs(unicodedata.normalize("NFC", printable(text))):
        for font, letters in _in_fonts(run)[:: -1 if backwards else 1]:
            for glyph in _shape(font, letters, backwards):
                glyphs.append(glyph._replace(x=pen + glyph.x))
                pen += glyph.advance
    return glyphs


def contours_of(glyph: Glyph, size: float) -> Curves:
    """A glyph's outlines about its own origin, at this font size, to fill by the non-zero rule."""
    if glyph.font is None:
        raise WriteError(
            f"no font on this computer has {glyph.text!r} (U+{ord(glyph.text[0]):04X}):"
            " install one that does, or write SVG or DXF"
        )
    pen = _OutlinePen(size / glyph.font.face.upem)
    glyph.font.draw_glyph_with_pen(glyph.number, pen)
    return pen.curves()


def outlines_of(text: Text, tolerance: float) -> Paths:
    """The text in its place in the picture, as rings to fill by the non-zero rule."""
    glyphs = shaped(text.text)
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


def _shape(font: Font | None, letters: str, backwards: bool) -> Iterator[Glyph]:
    if font is None:
        yield from (Glyph(None, 0, letter, 0, 0, 1) for letter in letters)
        return
    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints([ord(letter) for letter in letters])
    buffer.direction = "rtl" if backwards else "ltr"
    buffer.guess_segment_properties()
    uharfbuzz.shape(font, buffer, {"liga": False})
    starts = sorted({info.cluster for info in buffer.glyph_infos})
    texts = {start: letters[start:end] for start, end in pairwise([*starts, len(letters)])}
    for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        x, y, advance = (
            value / font.face.upem for value in (place.x_offset, place.y_offset, place.x_advance)
        )
        yield Glyph(font, info.codepoint, texts.pop(info.cluster, ""), x, y, advance)


def _in_fonts(text: str) -> list[tuple[Font | None, str]]:
    """Stretches of one font and one script. Spaces, digits and marks go with the letter before them."""
    keys: list[tuple[Font | None, str]] = []
    for character in text:
        font, script = keys[-1] if keys else (None, "")
        if character.isalpha():
            keys.append((_font_with(character), unicodedata.name(character, "").partition(" ")[0]))
        elif font is not None and (_has(font, character) or _is_invisible(character)):
            keys.append((font, script))
        else:
            keys.append((_font_with(" " if _is_invisible(character) else character), ""))
    stretches = groupby(zip(keys, text, strict=True), lambda pair: pair[0])
    return [(font, "".join(pair[1] for pair in pairs)) for (font, _), pairs in stretches]


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cf", "Zs") or "\ufe00" <= character <= "\ufe0f"


def _has(font: Font, character: str) -> bool:
    return bool(font.get_nominal_glyph(ord(character)))


@cache
def _font_with(character: str) -> Font | None:
    fonts = (font for path in (*_font_files(), None) if (font := _opened(path)) is not None)
    return next((font for font in fonts if _has(font, character)), None)


@cache
def _opened(path: Path | None) -> Font | None:
    """The font in a file if it has outlines; or Pillow's Latin one, for a computer that has no others."""
    if path is None:
        from PIL import ImageFont

        blob = uharfbuzz.Blob(getattr(ImageFont.load_default(10), "font_bytes", b""))
    else:
        blob = uharfbuzz.Blob.from_file_path(str(path))
    face = uharfbuzz.Face(blob)
    tables = set(face.table_tags)
    return (
        uharfbuzz.Font(face) if tables & {"glyf", "CFF ", "CFF2"} and not tables & {"sbix", "COLR"} else None
    )


@cache
def _font_files() -> list[Path]:
    def rank(path: Path) -> tuple[int, int, bool, str]:
        name = path.stem.lower()
        favour = _FAVOURITES.index(name) if name in _FAVOURITES else len(_FAVOURITES)
        return favour, sum(variant in name for variant in _VARIANTS), "sans" not in name, name

    folders = (Path(os.path.expanduser(os.path.expandvars(folder))) for folder in _FOLDERS)  # noqa: PTH111
    files = (
        path for folder in folders if folder.is_absolute() for path in folder.rglob("*.[tToO][tT][fFcC]")
    )
    return sorted((path for path in files if os.access(path, os.R_OK) and path.is_file()), key=rank)
