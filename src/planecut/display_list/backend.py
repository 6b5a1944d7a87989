"""The one dispatch over kinds of item and of paint.

A new kind gets a case and an abstract method here, and then no writer runs until it can draw that kind.
"""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from planecut.base.arrays import as_number, as_points, as_positive, as_vector
from planecut.base.colors import colors_for
from planecut.display_list.curves import Curves, Shapes
from planecut.display_list.items import (
    Fills,
    Item,
    Markers,
    Pen,
    Polygons,
    SolidPaint,
    Strokes,
    Text,
    unknown_item,
)
from planecut.errors import InputError
from planecut.geometry.paths import Paths

Output = TypeVar("Output")


class Backend(ABC, Generic[Output]):
    """Draws items in one format. Users make items too, so each is checked before it reaches its method."""

    def draw(self, item: Item) -> Output:
        match item:
            case Fills(rings, SolidPaint(colors), parts, names):
                rings, parts = _checked(rings), np.asarray(parts)
                if parts.shape != (len(rings),) or ((parts < 0) | (parts >= len(names))).any():
                    raise InputError("fills need a part for each ring: its place in their names")
                paint = SolidPaint(colors_for(colors, len(rings), "rings"))
                return self.solid_fills(Fills(rings, paint, parts, names))
            case Strokes(lines, Pen() as pen, str(name)):
                return self.strokes(Strokes(_checked(lines), pen, name))
            case Markers(centres, colors, diameter, str(name)):
                centres, diameter = as_points(centres, "markers", 2), as_number(diameter, "a diameter", 0)
                return self.markers(
                    Markers(centres, colors_for(colors, len(centres), "markers"), diameter, name)
                )
            case Polygons(rings, colors, str(name)):
                rings = _checked(rings)
                return self.polygons(Polygons(rings, colors_for(colors, len(rings), "polygons"), name))
            case Text(str(), position, size, str(), anchor, angle):
                as_vector(position, "a text's position", 2)
                as_positive(size, "a text's size")
                as_number(anchor, "a text's anchor", 0, 1)
                as_number(angle, "a text's angle")
                return self.text(item)
        if isinstance(item, Item):
            given = ", ".join(f"{field}={type(value).__name__}" for field, value in item._asdict().items())
            raise InputError(f"cannot draw {type(item).__name__}({given}): a field has the wrong type")
        raise unknown_item(item)

    @abstractmethod
    def solid_fills(self, fills: Fills) -> Output: ...

    @abstractmethod
    def strokes(self, strokes: Strokes) -> Output: ...

    @abstractmethod
    def markers(self, markers: Markers) -> Output: ...

    @abstractmethod
    def polygons(self, polygons: Polygons) -> Output: ...

    @abstractmethod
    def text(self, text: Text) -> Output: ...


def _checked(shapes: Shapes) -> Shapes:
    if isinstance(shapes, Curves):
        return shapes
    if not isinstance(shapes, Paths):
        raise InputError(f"expected Paths.of(...) or Curves(...), not {type(shapes).__name__}")
    if shapes.points.shape[1:] != (2,) or not np.isfinite(shapes.points).all():
        raise InputError("a drawing's points must be pairs of finite numbers")
    return shapes
