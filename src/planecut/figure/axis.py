"""One axis of a box: how it looks, and the edge that it is drawn on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import Color
from planecut.display_list.items import Pen
from planecut.figure.blocks import Block, Theme, stroked
from planecut.figure.fixtures import TextStyle
from planecut.figure.ticks import round_ticks
from planecut.scene.camera import Camera

LAYER = "axes"
_MOST_TICKS = 7


class Axis(NamedTuple):
    """One direction of a box. Places are in the world, and a pen that is True is the theme's.

    Attributes:
        ticks, labels: places, and a text for each. By default round places, and their numbers.
        minor: for each label, whether it gives way to the others.
        line, marks: the pens of its edge, and of the ticks on that.
        mark_length: in pixels, outward. By default it follows the font.
        grid: the pen of the lines across the walls at its ticks.
        zero: the place and pen of one more such line.
        wall: the colour of the wall that it is normal to.
        turns_text: whether long titles run along it, and crowded labels across it.
        start: the corner at the low end of its edge, from 0 to 7 with 4 for x. By default one on the outline.
    """

    title: str = ""
    ticks: Sequence[float] | Floats | None = None
    labels: Sequence[str] | None = None
    line: Pen | bool = True
    marks: Pen | bool = True
    mark_length: float | None = None
    grid: Pen | bool = False
    zero: tuple[float, Pen] | None = None
    wall: Color | None = None
    label_text_style: TextStyle = TextStyle()
    title_text_style: TextStyle = TextStyle()
    turns_text: bool = False
    start: int | None = None
    minor: Sequence[bool] = ()


class AxisEdge(NamedTuple):
    """Where an axis is drawn."""

    axis: int
    start: Floats
    """In the world."""
    ends: Floats
    """(2, 2), in the picture."""
    normal: Floats
    """Outward, in the picture."""

    def positions(self, ticks: Floats, camera: Camera) -> Floats:
        return camera.project(np.where(np.arange(3) == self.axis, ticks[:, None], self.start))[:, :2]


def in_pen(lines: list[Floats], pen: Pen | bool, theme: Theme, name: str) -> Block:
    if pen is False:
        return Block.of([])
    return stroked(lines, Pen(theme.color, theme.line_width) if pen is True else pen, name)


def tick_sets(axis: Axis, span: Floats) -> Iterator[Floats]:
    """From the fullest to ever fewer."""
    if axis.ticks is not None:
        yield np.asarray(axis.ticks, np.float64)
    elif span[0] < span[1]:
        yield from round_ticks(span[0], span[1], _MOST_TICKS)
