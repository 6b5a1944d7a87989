"""Text that belongs to a point, with an arrow to it."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.annotation_parts import head_corners
from planecut.figure.blocks import Block, filled, stroked
from planecut.figure.fixtures import Caption, DrawingContext, Point
from planecut.geometry.clipping import clip_to_box


class Callout(NamedTuple):
    """A fixture that nothing hides."""

    caption: Caption
    """Its place is measured from the point."""
    point: Floats
    """(2,) on the page, or (3,) in the world."""
    shift: Point = (0, 0)
    """Of all of it, on the page."""
    arrow: Pen | None = None
    head: float = 0.0
    """The length of the arrow's."""
    standoff: float = 0.0
    """How far short of the point the arrow ends."""

    def drawn(self, context: DrawingContext) -> Block:
        origin = self.point
        if len(origin) == 3:
            projected = context.camera.project(origin)
            if projected[2] <= 0:
                return Block.of([])
            origin = projected[:2] + context.offset
        text = self.caption.drawn(context)
        return Block.of([*self._arrow(text.box), text]).moved(origin + self.shift)

    def _arrow(self, box: Floats) -> list[Block]:
        """From the edge of the text's box."""
        tail = np.array(self.caption.position, np.float64)
        if np.isfinite(box).all():
            ends = np.array([[box.mean(axis=0), (0, 0)]])
            tail = ends[0, 0] * (1 - clip_to_box(ends, box[0], box[1])[0, 1])
        length = float(np.hypot(*tail))
        if self.arrow is None or length <= self.standoff:
            return []
        back, head, name = tail / length, min(self.head, length - self.standoff), self.caption.name
        shaft = stroked([[tail, back * (self.standoff + 0.8 * head)]], self.arrow, name)
        corners = head_corners(back[None] * self.standoff, -back[None], np.array([head]))
        return [shaft, filled(corners if head else [], self.arrow.color, name)]
