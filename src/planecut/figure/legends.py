"""Legends: swatches with their texts, in rows or columns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.colors import Color
from planecut.display_list.items import Pen
from planecut.display_list.symbols import symbols
from planecut.errors import InputError
from planecut.figure.blocks import Block, Theme, corners_of, filled, stroked
from planecut.figure.fixtures import BackgroundBox, DrawingContext, Point, TextStyle
from planecut.figure.typesetting import as_text, typeset
from planecut.scene.lines import Lines, Points
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

_LEGEND = "legend"
_SWATCH = 1.5  # Its length, in font sizes.


class LegendEntry(NamedTuple):
    text: str
    swatch: Block
    """It is moved to its place, so only its size counts."""
    color: Color | None = None
    """Of the text, if not the legend's."""


class Legend(NamedTuple):
    """A legend with the point `anchor` of its box, from (0, 0) at the top left to (1, 1), at `position`."""

    entries: Sequence[LegendEntry]
    position: Point
    anchor: Point = (0, 0)
    text_style: TextStyle = TextStyle()
    title: str = ""
    title_text_style: TextStyle = TextStyle()
    is_upright: bool = True
    """Whether the entries run down columns, and not along rows."""
    room: float = math.inf
    """The length of a column or row, past which another begins."""
    gap: float = 0.2
    """Between rows, in font sizes."""
    background_box: BackgroundBox = BackgroundBox()
    indent: float = 0.5
    """From a swatch to its text, in font sizes."""

    def drawn(self, context: DrawingContext) -> Block:
        return self.in_themes(context.themed(self.text_style), context.themed(self.title_text_style))

    def in_themes(self, theme: Theme, title_theme: Theme) -> Block:
        em, along = theme.font_size, int(self.is_upright)
        width, gaps = max((entry.swatch.size[0] for entry in self.entries), default=0), (em, self.gap * em)
        rows, position = list[Block](), np.zeros(2)
        for text, swatch, color in self.entries:
            label = typeset(text, theme if color is None else theme._replace(color=color), _LEGEND, 0)
            cell = Block([], np.array([(0.0, 0), (width, 0)]))
            row = Block.of(
                [cell, swatch.at((width / 2, 0)), label.at((width + self.indent * em, 0), (0, 0.5))]
            )
            if position[along] and position[along] + row.size[along] > self.room:
                position[along], position[1 - along] = 0, Block.of(rows).box[1, 1 - along] + gaps[1 - along]
            rows.append(row.at(position, (0, 0)))
            position[along] += row.size[along] + gaps[along]
        title = typeset(self.title, title_theme, _LEGEND, 0)
        title = title.at((0, -gaps[1]), (0, 1)) if self.is_upright else title.at((-gaps[0], 0), (1, 0))
        return self.background_box.behind(Block.of([title, *rows]), _LEGEND).at(self.position, self.anchor)


def legend(scene: Scene, entries: Mapping[str, Color] | None, height: float, theme: Theme) -> Block:
    """In as many columns as the height needs. By default it lists the named parts that show no field."""
    if entries is None:
        swatches = dict(_swatches(scene, theme))
    else:
        swatches = {text: _patch(color, theme) for text, color in entries.items()}
    if not swatches:
        raise InputError("a legend lists parts with names, and the scene has none: give name= to its objects")
    rows = [LegendEntry(as_text(text), swatch) for text, swatch in swatches.items()]
    return Legend(rows, (0, 0), room=height).in_themes(theme, theme)


def _swatches(scene: Scene, theme: Theme) -> Iterator[tuple[str, Block]]:
    firsts: dict[str, Geometry] = {}
    for item in scene.objects:
        if item.name and item.color_scale is None and item.element_count:
            firsts.setdefault(item.name, item)
    em = theme.font_size
    for name, item in firsts.items():
        colors = item.colors
        distinct, counts = np.unique(colors[:: len(colors) // 1000 + 1], axis=0, return_counts=True)
        color = distinct[counts.argmax()]
        if isinstance(item, Lines):
            pen = Pen(tuple(color), min(item.width, em), item.dashes)
            yield name, stroked([[(0, 0), (_SWATCH * em, 0)]], pen, _LEGEND)
        elif isinstance(item, Points):
            centre, size = np.array([(_SWATCH * em / 2, 0)]), np.array([min(item.size, em)])
            dot = symbols(centre, color[None], size, item.symbol, item.outline, _LEGEND)
            yield name, Block([dot], _patch(color, theme).box)
        else:
            yield name, _patch(color, theme)


def _patch(color: Color, theme: Theme) -> Block:
    ring = corners_of(np.array([(0, -0.4), (_SWATCH, 0.4)]) * theme.font_size)
    frame = stroked([ring[[0, 1, 2, 3, 0]]], Pen(theme.color, theme.line_width), _LEGEND)
    return Block.of([filled([ring], color, _LEGEND), frame])
