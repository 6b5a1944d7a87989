"""Fonts: the one that planecut ships, those that users name, and stand-ins for the letters that they lack."""

import os
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import uharfbuzz  # type: ignore[import-untyped]

from planecut.base.arrays import Floats
from planecut.errors import InputError, check_choice

_SHIPPED = Path(__file__).with_name("typeface") / "LiberationSans-Regular.ttf"
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_Name, _Style = uharfbuzz.OTNameIdPredefined, uharfbuzz.StyleTag

Point = tuple[float, float]


class Font:
    """One face of a TrueType or OpenType file."""

    def __init__(self, path: Path, face: uharfbuzz.Face) -> None:
        self.path, self.face, self.harfbuzz = path, face, uharfbuzz.Font(face)
        self.family: str = face.get_name(_Name.TYPOGRAPHIC_FAMILY) or face.get_name(_Name.FONT_FAMILY) or ""
        self.full_name: str = face.get_name(_Name.FULL_NAME) or self.family
        self.postscript_name: str = face.get_name(_Name.POSTSCRIPT_NAME) or path.stem
        self.weight = round(self.harfbuzz.get_style_value(_Style.WEIGHT))
        self.is_italic = bool(self.harfbuzz.get_style_value(_Style.ITALIC))

    def has(self, character: str) -> bool:
        return bool(self.harfbuzz.get_nominal_glyph(ord(character)))

    def contours(self, glyph: int) -> list[Floats]:
        """The points of each one's cubic curves, in font sizes with y up, to fill by the non-zero rule."""
        self.harfbuzz.draw_glyph_with_pen(glyph, pen := _OutlinePen())
        chains = (np.array(contour).view(np.float64).reshape(-1, 2) for contour in pen.contours)
        return [chain / self.face.upem for chain in chains if len(chain) > 1]

    @cached_property
    def cap_height(self) -> float:
        """Of the font size."""
        height = self.harfbuzz.get_metric_position_with_fallback(uharfbuzz.OTMetricsTag.CAP_HEIGHT)
        return float(height / self.face.upem)


class _OutlinePen:
    """Collects an outline. The method names are those that font libraries call."""

    def __init__(self) -> None:
        self.contours: list[list[complex]] = []

    def moveTo(self, point: Point) -> None:
        self.contours.append([complex(*point)])

    def lineTo(self, end: Point) -> None:
        here, there = self.contours[-1][-1], complex(*end)
        self.contours[-1] += [(2 * here + there) / 3, (here + 2 * there) / 3, there]

    def qCurveTo(self, control: Point, end: Point) -> None:
        here, pull, there = self.contours[-1][-1], 2 * complex(*control), complex(*end)
        self.contours[-1] += [(here + pull) / 3, (there + pull) / 3, there]

    def curveTo(self, *points: Point) -> None:
        self.contours[-1] += [complex(*point) for point in points]

    def closePath(self) -> None:
        pass


@cache
def font_named(name: str | None) -> Font:
    """The font in a file, or the installed one of this family or full name. None gives the shipped one."""
    if name is None:
        return _fonts_in(_SHIPPED)[0]
    if name.lower().endswith(_SUFFIXES):
        if fonts := _fonts_in(Path(name).expanduser()):
            return fonts[0]
        raise InputError(f"cannot use the font {name!r}: it is not a TrueType or OpenType file with outlines")
    fonts = [font_named(None), *_installed()]
    for font in fonts:
        if _folded(name) in map(_folded, (font.family, font.full_name, font.postscript_name)):
            return font
    check_choice("font", name, tuple(sorted({font.family for font in fonts} - {""})))
    raise AssertionError(name)


@cache
def font_with(character: str, wanted: Font) -> Font | None:
    """The wanted font if it has the character, and otherwise the plainest one that does."""
    for font in wanted, font_named(None):
        if font.has(character):
            return font
    return next((font for font in _installed() if font.has(character)), None)


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _fonts_in(path: Path) -> list[Font]:
    """Those with plain outlines: none, if it is no font file."""
    if not (path.is_file() and os.access(path, os.R_OK) and path.stat().st_size):
        return []
    blob = uharfbuzz.Blob.from_file_path(str(path))
    faces = (uharfbuzz.Face(blob, index) for index in range(uharfbuzz.Face(blob).count))
    return [
        Font(path, face)
        for face in faces
        if {"glyf", "CFF ", "CFF2"} & set(face.table_tags) and not {"sbix", "COLR"} & set(face.table_tags)
    ]


@cache
def _installed() -> list[Font]:
    """Upright, regular and sans-serif ones first."""
    from find_system_fonts_filename import FindSystemFontsFilenameException, get_system_fonts_filename

    def rank(font: Font) -> tuple[object, ...]:
        squeeze = abs(font.harfbuzz.get_style_value(_Style.WIDTH) - 100)
        optical, name = abs(font.harfbuzz.get_style_value(_Style.OPTICAL_SIZE) - 12), font.full_name
        return font.is_italic, abs(font.weight - 400), squeeze, "Sans" not in name, optical, len(name), name

    try:
        files = get_system_fonts_filename()
    except FindSystemFontsFilenameException:  # A bare server has no font service.
        return []
    fonts = (font for file in files for font in _fonts_in(Path(file)))
    # macOS has a font with a placeholder for every character.
    return sorted((font for font in fonts if "LastResort" not in font.postscript_name), key=rank)
