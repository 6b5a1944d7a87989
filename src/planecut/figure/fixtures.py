"""What stands at a given place on a page, and the plainest kinds of it: backdrops and captions.

Places are in pixels from the top left corner of the page or viewport that holds the fixture.
"""

from typing import NamedTuple, Protocol

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import Color, as_color
from planecut.display_list.gradients import Gradients
from planecut.display_list.items import Fills, Pen
from planecut.display_list.paints import GradientPaint, SolidPaint
from planecut.figure.blocks import Block, Theme, corners_of, filled, stroked
from planecut.figure.typesetting import typeset
from planecut.geometry.paths import Paths
from planecut.scene.camera import Camera

Point = tuple[float, float]


class TextStyle(NamedTuple):
    """What is None comes from the figure's theme."""

    size: float | None = None
    color: Color | None = None
    font: str | None = None


class DrawingContext(NamedTuple):
    """What a fixture is drawn in. On a page, the camera is that of the main viewport."""

    size: tuple[int, int]
    camera: Camera
    offset: Floats
    """Where that camera's top left corner is."""
    theme: Theme
    is_sized: bool = False
    """Whether the user gave a font size, which then holds for all text."""

    def themed(self, text_style: TextStyle) -> Theme:
        usual = self.theme
        return usual._replace(
            font_size=usual.font_size if self.is_sized or text_style.size is None else text_style.size,
            color=usual.color if text_style.color is None else text_style.color,
            font=usual.font or text_style.font,
        )


class Fixture(Protocol):
    def drawn(self, context: DrawingContext) -> Block: ...


class BackgroundBox(NamedTuple):
    """A box behind something."""

    color: Color | None = None
    border: Pen | None = None
    padding: float = 0.0
    radius: float = 0.0
    """Of its corners."""

    def behind(self, block: Block, name: str) -> Block:
        if not np.isfinite(block.box).all():
            return block
        box = block.box + np.array([[-self.padding], [self.padding]])
        ring, layers = corners_of(box), []
        if radius := min(self.radius, *(box[1] - box[0]) / 2):
            turns = np.radians(np.add.outer((180, 270, 0, 90), np.linspace(0, 90, 7)))
            centres = corners_of(box + np.array([[radius], [-radius]]))[:, None]
            ring = (centres + radius * np.dstack([np.cos(turns), np.sin(turns)])).reshape(-1, 2)
        if self.color is not None and as_color(self.color)[3] > 0:
            layers.append(filled([ring], self.color, name))
        if self.border is not None:
            layers.append(stroked([np.vstack([ring, ring[0]])], self.border, name))
        return Block(Block.of([*layers, block]).items, box)


class PlacedBlock(NamedTuple):
    """Items that are in their places already."""

    block: Block

    def drawn(self, context: DrawingContext) -> Block:
        return self.block


class Backdrop(NamedTuple):
    """Fills its page or viewport: with one colour, or with a gradient to a second."""

    color: Color
    far_color: Color | None = None
    run: tuple[Point, Point] = ((0, 1), (0, 0))
    """Where the two colours are, in fractions of the width and height. By default bottom and top."""
    radii: Point | None = None
    """In pixels. They make it a radial gradient about the first of those places."""

    def drawn(self, context: DrawingContext) -> Block:
        plain = filled([corners_of([(0, 0), context.size])], self.color, "background")
        if self.far_color is None:
            return plain
        start, end = np.multiply(self.run, context.size)
        axes = [end - start, (end - start)[::-1] * (-1, 1)] if self.radii is None else np.diag(self.radii)
        colors = np.array([as_color(self.color), as_color(self.far_color)])
        gradient = Gradients(
            np.array([[*axes, start]], np.float64),
            np.array([np.nan if self.radii is None else 0.0]),
            Paths.of([np.column_stack([(0, 1), colors[:, :3]])]),
            np.array([-1]),
            np.array([-1]),
        )
        paint = GradientPaint(
            colors.mean(axis=0)[None], np.zeros(1, np.int32), gradient, SolidPaint(colors[:0])
        )
        return plain._replace(
            items=[item._replace(paint=paint) for item in plain.items if isinstance(item, Fills)]
        )


class Caption(NamedTuple):
    """Text, with the point `anchor` of its box, from (0, 0) at the top left to (1, 1), at `position`."""

    text: str
    position: Point
    anchor: Point = (0.5, 0.5)
    text_style: TextStyle = TextStyle()
    angle: float = 0.0
    """Counter-clockwise, in degrees."""
    align: float | None = None
    """Of its lines, from 0 for the left to 1. By default as the anchor."""
    background_box: BackgroundBox = BackgroundBox()
    name: str = "text"
    trim: float = 0.0
    """In font sizes, off the top of its box if it is level."""

    def drawn(self, context: DrawingContext) -> Block:
        align = self.anchor[0] if self.align is None else self.align
        theme = context.themed(self.text_style)
        text = typeset(self.text, theme, self.name, align, self.angle)
        text.box[0, 1] += 0 if self.angle else self.trim * theme.font_size
        return self.background_box.behind(text, self.name).at(self.position, self.anchor)
