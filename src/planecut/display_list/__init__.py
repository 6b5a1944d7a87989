"""What a vector picture is made of, before it has a file format."""

from planecut.display_list.curves import Arc, Bezier, Curves, Polyline
from planecut.display_list.items import Fills, Item, Markers, Polygons, SolidPaint, Strokes, Text
from planecut.geometry.paths import Paths

__all__ = [
    "Arc",
    "Bezier",
    "Curves",
    "Fills",
    "Item",
    "Markers",
    "Paths",
    "Polygons",
    "Polyline",
    "SolidPaint",
    "Strokes",
    "Text",
]
