"""What a vector picture is made of, before it has a file format."""

from planecut.display_list.curves import Arc, Bezier, Curves, Polyline
from planecut.display_list.fitting import fitted
from planecut.display_list.gradients import Gradients
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills, Item, Markers, Polygons, Strokes, Text
from planecut.display_list.paints import (
    BlendedPaint,
    GradientPaint,
    LevelPaint,
    LevelSamples,
    LevelSets,
    SolidPaint,
)
from planecut.geometry.paths import Paths

__all__ = [
    "Arc",
    "Bezier",
    "BlendedPaint",
    "Curves",
    "Fills",
    "GradientPaint",
    "Gradients",
    "ImagePaint",
    "Item",
    "LevelPaint",
    "LevelSamples",
    "LevelSets",
    "Markers",
    "Paths",
    "Polygons",
    "Polyline",
    "SolidPaint",
    "Strokes",
    "Text",
    "fitted",
]
