"""Items with the box that they take up, and the lines and patches that they are made of."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.base.colors import Color, Colors, colors_for
from planecut.base.lengths import PaperScale
from planecut.display_list.items import Fills, Item, Pen, Strokes, placed
from planecut.display_list.paints import SolidPaint
from planecut.geometry.paths import Paths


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

    def at(self, point: ArrayLike, fraction: ArrayLike = (0.5, 0.5)) -> "Block":
        """With this point of its box, from (0, 0) at the top left to (1, 1), at that one of the page."""
        if not np.isfinite(self.box).all():
            return self
        return self.moved(np.asarray(point) - self.box[0] - self.size * np.asarray(fraction))

    def beyond(self, point: Floats, direction: Floats, gap: float = 0.0) -> "Block":
        """Next to the point, on the side that the direction points to."""
        unit = direction / np.hypot(*direction) if direction.any() else np.array([0.0, -1.0])
        return self.at(point + unit * gap, 0.5 - np.clip(unit * 1.5, -1, 1) / 2)

    def clear_of(self, point: Floats, normal: Floats, gap: float) -> "Block":
        """Centred on the unit normal through the point, and wholly this far along it."""
        return self.at(point + normal * (gap + np.abs(normal) @ self.size / 2))

    def within(self, frame: Floats) -> "Block":
        """Moved into a (2, 2) box. If it is too large, its top left corner is."""
        shift = np.maximum(np.minimum(frame[1] - self.box[1], 0), frame[0] - self.box[0])
        return self.moved(shift) if self.items else self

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
