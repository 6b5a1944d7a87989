"""Text as glyphs from the fonts on this computer, joined and placed by HarfBuzz."""

import math
import os
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import uharfbuzz  # type: ignore[import-untyped]

from planecut.base.arrays import Floats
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
_CURVE_STEPS = 6  # Straight pieces to a curve, where glyphs are wanted as polygons.

Font = Any
Curve = list[tuple[float, float]]
"""The points of a straight, quadratic or cubic Bézier piece, from its start."""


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


def contours_of(glyph: Glyph) -> list[list[Curve]]:
    """A glyph's closed outlines about its own origin. They are filled by the non-zero rule."""
    if glyph.font is None:
        raise WriteError(
            f"no font on this computer has {glyph.text!r} (U+{ord(glyph.text[0]):04X}):"
            " install one that does, or write SVG or DXF"
        )
    pen = _Pen(glyph.font.face.upem)
    glyph.font.draw_glyph_with_pen(glyph.number, pen)
    return [contour for contour in pen.contours if contour]


def outlines_of(text: Text) -> Paths:
    """The text in its place in the picture, as rings to fill by the non-zero rule."""
    glyphs = shaped(text.text)
    start = -text.anchor * sum(glyph.advance for glyph in glyphs)
    cosine, sine = math.cos(math.radians(text.angle)), math.sin(math.radians(text.angle))
    onto_page = text.size * np.array([[cosine, -sine], [-sine, -cosine]])
    return Paths.of(
        (np.concatenate([_flattened(curve) for curve in contour]) + np.array([start + glyph.x, glyph.y]))
        @ onto_page
        + text.position
        for glyph in glyphs
        for contour in contours_of(glyph)
    )


def _flattened(curve: Curve) -> Floats:
    steps = np.linspace(0, 1, _CURVE_STEPS if len(curve) > 2 else 1, endpoint=False)[:, None]
    points = list(np.array(curve))
    while len(points) > 1:
        points = [here + (there - here) * steps for here, there in pairwise(points)]
    flat: Floats = points[0]
    return flat


class _Pen:
    """Collects an outline. The method names are those that font libraries call."""

    def __init__(self, units_per_size: int) -> None:
        self.contours: list[list[Curve]] = []
        self._units, self._at = units_per_size, (0.0, 0.0)

    def moveTo(self, point: tuple[float, float]) -> None:
        self.contours.append([])
        self._at = point

    def curveTo(self, *points: tuple[float, float]) -> None:
        self.contours[-1].append([(x / self._units, y / self._units) for x, y in (self._at, *points)])
        self._at = points[-1]

    lineTo = qCurveTo = curveTo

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
