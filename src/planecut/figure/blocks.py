"""Items with the box that they take up, and the lines, patches and text that they are made of."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.base.colors import Color, Colors, colors_for
from planecut.base.lengths import PaperScale
from planecut.display_list.formulas import formula_of
from planecut.display_list.items import Fills, Item, Pen, Strokes, Text, placed
from planecut.display_list.lettering import CAP_HEIGHT, width_of
from planecut.display_list.paints import SolidPaint
from planecut.errors import InputError
from planecut.figure.ticks import MINUS, SUPERSCRIPTS
from planecut.geometry.paths import Paths

_DESCENT, _LEADING = 0.22, 0.26  # Of the font size.
# A dollar sign before a digit closes nothing, so that prices stay text.
_MATH = r"(?<!\\)\$(?!\s*\$)(?:[^$\\]|\\.)+\$(?!\d)"
# Few fonts have all the raised digits, so powers of ten are set from plain ones.
_RUNS = re.compile(rf"({_MATH}|(?<=10)[{SUPERSCRIPTS}]+)")
_LOWERED = str.maketrans(SUPERSCRIPTS, f"0123456789{MINUS}")
_EXPONENT_SCALE, _EXPONENT_RISE = 0.75, 0.38
_LEAST_POINTS = 7.03


class Theme(NamedTuple):
    """The defaults of a figure, in the picture's units."""

    font_size: float
    line_width: float
    color: Color
    paper: PaperScale
    font: str | None


class Block(NamedTuple):
    items: list[Item]
    box: Floats
    """(2, 2): the low and the high corner. Without items they are infinite, and the wrong way round."""

    @classmethod
    def of(cls, blocks: Iterable["Block"]) -> "Block":
        blocks = list(blocks)
        boxes = np.array([box_of([]), *(block.box for block in blocks)])
        box = np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
        return cls([item for block in blocks for item in block.items], box)

    @property
    def size(self) -> Floats:
        return np.asarray(np.maximum(self.box[1] - self.box[0], 0))

    def moved(self, shift: ArrayLike) -> "Block":
        return Block([placed(item, 1, shift) for item in self.items], self.box + np.asarray(shift))

    def at(self, point: ArrayLike, share: ArrayLike = (0.5, 0.5)) -> "Block":
        """With this point of its box, from (0, 0) at the top left to (1, 1), at that one of the page."""
        if not np.isfinite(self.box).all():
            return self
        return self.moved(np.asarray(point) - self.box[0] - self.size * np.asarray(share))

    def beyond(self, point: Floats, direction: Floats, gap: float = 0.0) -> "Block":
        """Next to the point, on the side that the direction points to."""
        unit = direction / np.hypot(*direction) if direction.any() else np.array([0.0, -1.0])
        return self.at(point + unit * gap, 0.5 - np.clip(unit * 1.5, -1, 1) / 2)

    def clear_of(self, point: Floats, normal: Floats, gap: float) -> "Block":
        """Centred on the unit normal through the point, and wholly this far along it."""
        return self.at(point + normal * (gap + np.abs(normal) @ self.size / 2))

    def meets(self, other: "Block", gap: float = 0.0) -> bool:
        return bool((self.box[0] < other.box[1] + gap).all() and (other.box[0] < self.box[1] + gap).all())


def box_of(points: ArrayLike, margin: float = 0.0) -> Floats:
    flat = np.reshape(np.asarray(points, np.float64), (-1, 2))
    return np.array([flat.min(axis=0, initial=np.inf) - margin, flat.max(axis=0, initial=-np.inf) + margin])


def corners_of(box: ArrayLike) -> Floats:
    """(4, 2), clockwise on the page."""
    (left, top), (right, bottom) = np.asarray(box)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def stroked(lines: Paths | Iterable[ArrayLike], pen: Pen, name: str) -> Block:
    paths = lines if isinstance(lines, Paths) else Paths.of(lines)
    return Block([Strokes(paths, pen, name)] if len(paths) else [], box_of(paths.points, pen.width / 2))


def filled(rings: Paths | Iterable[ArrayLike], colors: Colors, name: str) -> Block:
    """Regions that do not overlap, each clockwise on the page."""
    paths = rings if isinstance(rings, Paths) else Paths.of(rings)
    if not len(paths):
        return Block.of([])
    paint = SolidPaint(colors_for(colors, len(paths), "rings"))
    return Block([Fills(paths, paint, np.zeros(len(paths), np.int32), (name,))], box_of(paths.points))


class _LinePart(NamedTuple):
    """Part of a line. Lengths are in font sizes."""

    text: str
    width: float
    ascent: float = 0.0
    descent: float = 0.0
    scale: float = 1.0
    rise: float = 0.0
    is_math: bool = False


def _least_share(theme: Theme) -> float:
    """Of the font size, for an index that prints. None, if the user's font is itself too small."""
    least = _LEAST_POINTS * theme.paper.point / theme.font_size
    return min(round(least, 3), 1) if theme.paper.is_printed and least < 1.01 else 0


def _runs(line: str, theme: Theme) -> Iterator[_LinePart]:
    for place, text in enumerate(_RUNS.split(line)):
        if place % 2 == 0:
            if words := text.replace("\\$", "$"):
                yield _LinePart(words, width_of(words, theme.font))
        elif text.startswith("$"):
            formula = formula_of(text, _least_share(theme))
            yield _LinePart(text, formula.width, formula.ascent, formula.descent, is_math=True)
        else:
            digits, scale = text.translate(_LOWERED), max(_EXPONENT_SCALE, _least_share(theme))
            ascent = _EXPONENT_RISE + scale * CAP_HEIGHT
            yield _LinePart(digits, scale * width_of(digits, theme.font), ascent, 0, scale, _EXPONENT_RISE)


def as_text(name: str) -> str:
    """A name from the data. Its dollar signs stand for themselves, unless they hold math that can be set."""
    try:
        for run in _RUNS.split(name)[1::2]:
            if run.startswith("$"):
                formula_of(run)
    except InputError:
        return name.replace("$", "\\$")
    return name


def typeset(text: str, theme: Theme, name: str, anchor: float = 0.5, angle: float = 0.0) -> Block:
    """Lines of text and math, turned counter-clockwise. `anchor` says which end holds in any font."""
    size, radians = theme.font_size, np.radians(angle)
    frame = size * np.array([[np.cos(radians), -np.sin(radians)], [np.sin(radians), np.cos(radians)]])
    items: list[Item] = []
    top, corners = 0.0, []
    for line in text.splitlines():
        runs = list(_runs(line, theme))
        # As much room above the capitals as below the baseline, so that the middle looks like the middle.
        baseline = top + max([CAP_HEIGHT + _DESCENT, *(run.ascent for run in runs)])
        bottom = baseline + max([_DESCENT, *(run.descent for run in runs)])
        left = -anchor * (width := sum(run.width for run in runs))
        corners.append(corners_of([(left, top), (left + width, bottom)]))
        for place, run in enumerate(runs):
            held = anchor if len(runs) == 1 else float(place == 0)  # The end that touches the next run.
            x, y = (np.array([left + held * run.width, baseline - run.rise]) @ frame).tolist()
            if run.text.strip():
                style = angle, theme.color, theme.font, run.is_math, None, _least_share(theme) * run.is_math
                items.append(Text(run.text, (x, y), size * run.scale, name, held, *style))
            left += run.width
        top = bottom + _LEADING - _DESCENT
    return Block(items, box_of(np.concatenate(corners) @ frame)) if items else Block.of([])
