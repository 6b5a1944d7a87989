"""Lines of text, math and powers of ten, as a block."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.display_list.formulas import formula_of
from planecut.display_list.items import Item, Text
from planecut.display_list.lettering import CAP_HEIGHT, width_of
from planecut.errors import InputError
from planecut.figure.blocks import Block, Theme, box_of, corners_of
from planecut.figure.ticks import MINUS, SUPERSCRIPTS

_DESCENT, _LEADING = 0.22, 0.26  # Of the font size.
# A dollar sign before a digit closes nothing, so that prices stay text.
_MATH = r"(?<!\\)\$(?!\s*\$)(?:[^$\\]|\\.)+\$(?!\d)"
# Few fonts have all the raised digits, so powers of ten are set from plain ones.
_RUNS = re.compile(rf"({_MATH}|(?<=10)[{SUPERSCRIPTS}]+)")
_LOWERED = str.maketrans(SUPERSCRIPTS, f"0123456789{MINUS}")
_EXPONENT_SCALE, _EXPONENT_RISE = 0.75, 0.38
_LEAST_POINTS = 7.03


class _TextRun(NamedTuple):
    """Part of a line. Lengths are in font sizes."""

    text: str
    width: float
    ascent: float = 0.0
    descent: float = 0.0
    scale: float = 1.0
    rise: float = 0.0
    is_math: bool = False


def _least_scale(theme: Theme) -> float:
    """Of the font size, for an index that prints. None, if the user's font is itself too small."""
    least = _LEAST_POINTS * theme.paper.point / theme.font_size
    return min(round(least, 3), 1) if theme.paper.is_printed and least < 1.01 else 0


def _runs(line: str, theme: Theme) -> Iterator[_TextRun]:
    for index, text in enumerate(_RUNS.split(line)):
        if index % 2 == 0:
            if words := text.replace("\\$", "$"):
                yield _TextRun(words, width_of(words, theme.font))
        elif text.startswith("$"):
            formula = formula_of(text, _least_scale(theme))
            yield _TextRun(text, formula.width, formula.ascent, formula.descent, is_math=True)
        else:
            digits, scale = text.translate(_LOWERED), max(_EXPONENT_SCALE, _least_scale(theme))
            ascent = _EXPONENT_RISE + scale * CAP_HEIGHT
            yield _TextRun(digits, scale * width_of(digits, theme.font), ascent, 0, scale, _EXPONENT_RISE)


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
        for index, run in enumerate(runs):
            held = anchor if len(runs) == 1 else float(index == 0)  # The end that touches the next run.
            x, y = (np.array([left + held * run.width, baseline - run.rise]) @ frame).tolist()
            if run.text.strip():
                item = Text(run.text, (x, y), size * run.scale, name, held, angle, theme.color, theme.font)
                items.append(
                    item._replace(is_math=True, smallest=_least_scale(theme)) if run.is_math else item
                )
            left += run.width
        top = bottom + _LEADING - _DESCENT
    return Block(items, box_of(np.concatenate(corners) @ frame)) if items else Block.of([])
