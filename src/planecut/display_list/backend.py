"""The one dispatch over kinds of item and of paint.

A new kind gets a case and an abstract method here, and then no writer runs until it can draw that kind.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Generic, TypeVar, cast, get_args

import numpy as np

from planecut.base.arrays import as_floats, as_number, as_points, as_positive, as_vector
from planecut.base.colors import colors_for
from planecut.display_list.curves import Curves, Shapes
from planecut.display_list.gradients import Gradients
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills, Item, Markers, Pen, Polygons, Strokes, Text, unknown_item
from planecut.display_list.lettering import as_font
from planecut.display_list.paints import (
    BlendedPaint,
    BlendMode,
    GradientPaint,
    LevelPaint,
    LevelSets,
    SolidPaint,
)
from planecut.errors import InputError, check_choice
from planecut.geometry.paths import Paths

Output = TypeVar("Output")


class Backend(ABC, Generic[Output]):
    """Draws items in one format. Users make items too, so each is checked before it reaches its method."""

    NOTHING: Any = None
    """The output for fills without rings, which reach no method."""

    def draw(self, item: Item) -> Output:
        if isinstance(item, Fills) and not len((item := checked_fills(item)).rings):
            return cast(Output, self.NOTHING)
        match item:
            case Fills(rings, SolidPaint(colors)):
                paint = SolidPaint(colors_for(colors, len(rings), "rings"))
                return self.solid_fills(item._replace(paint=paint))
            case Fills(rings, LevelPaint(levels=LevelSets()) as levels):
                _check_levels(levels, len(rings))
                return self.level_fills(item, levels)
            case Fills(rings, GradientPaint(gradients=Gradients()) as graded):
                _check_gradients(graded, len(rings))
                rest = item._replace(paint=SolidPaint(graded.colors)).take(np.flatnonzero(graded.charts < 0))
                # The rest gives only its outline to these fills, so it needs no more than one colour.
                outlined = item._replace(paint=graded._replace(colors=graded.colors * (0, 0, 0, 1)))
                return self.gradient_fills(outlined, graded, rest._replace(paint=graded.rest))
            case Fills(rings, ImagePaint(sources, images) as pictures):
                if np.shape(images) != (len(rings),) or not np.isin(images, range(len(sources))).all():
                    raise InputError("an image paint needs an image for each ring: its place in the sources")
                return self.image_fills(item, pictures)
            case Fills(paint=BlendedPaint() as blend):
                check_choice("blend mode", blend.mode, get_args(BlendMode))
                return self.blended_fills(item, blend)
            case Strokes(lines, Pen() as pen, str(name)):
                return self.strokes(Strokes(_checked(lines), pen, name))
            case Markers(centres, colors, diameter, str(name)):
                centres, diameter = as_points(centres, "markers", 2), as_number(diameter, "a diameter", 0)
                return self.markers(
                    Markers(centres, colors_for(colors, len(centres), "markers"), diameter, name)
                )
            case Polygons(rings, colors, str(name), abut):
                rings = _checked(rings)
                return self.polygons(Polygons(rings, colors_for(colors, len(rings), "polygons"), name, abut))
            case Text(str(), position, size, str(), anchor, angle):
                as_vector(position, "a text's position", 2)
                as_positive(size, "a text's size")
                as_number(anchor, "a text's anchor", 0, 1)
                as_number(angle, "a text's angle")
                if item.is_math:
                    as_number(item.smallest, "a text's smallest share", 0, 1)
                    return self.formula(item)
                return self.text(item if item.font is None else item._replace(font=as_font(item.font)))
        if isinstance(item, Item):
            given = ", ".join(f"{field}={type(value).__name__}" for field, value in item._asdict().items())
            raise InputError(f"cannot draw {type(item).__name__}({given}): a field has the wrong type")
        raise unknown_item(item)

    @abstractmethod
    def solid_fills(self, fills: Fills) -> Output: ...

    @abstractmethod
    def level_fills(self, fills: Fills, paint: LevelPaint) -> Output: ...

    @abstractmethod
    def gradient_fills(self, fills: Fills, paint: GradientPaint, rest: Fills) -> Output: ...

    @abstractmethod
    def image_fills(self, fills: Fills, paint: ImagePaint) -> Output: ...

    @abstractmethod
    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> Output: ...

    @abstractmethod
    def strokes(self, strokes: Strokes) -> Output: ...

    @abstractmethod
    def markers(self, markers: Markers) -> Output: ...

    @abstractmethod
    def polygons(self, polygons: Polygons) -> Output: ...

    @abstractmethod
    def text(self, text: Text) -> Output: ...

    def formula(self, text: Text) -> Output:
        from planecut.display_list.formulas import formula_fills

        return self.draw(formula_fills(text))


class _Checker(Backend[None]):
    def blended_fills(self, fills: Fills, paint: BlendedPaint) -> None:
        for own in paint.under, paint.over:
            self.draw(fills._replace(paint=own))

    def _skip(self, *_: object, **__: object) -> None:
        pass

    solid_fills = level_fills = gradient_fills = image_fills = _skip
    strokes = markers = polygons = text = formula = _skip


def check_items(items: Iterable[Item]) -> None:
    """For a writer that looks at items before it draws them."""
    for item in items:
        _Checker().draw(item)


def checked_fills(fills: Fills) -> Fills:
    rings, parts = _checked(fills.rings), np.asarray(fills.parts)
    if parts.shape != (len(rings),) or ((parts < 0) | (parts >= len(fills.names))).any():
        raise InputError("fills need a part for each ring: its place in their names")
    if fills.tolerances is None:
        return fills._replace(parts=parts)
    tolerances = as_floats(fills.tolerances, "tolerances")
    if tolerances.shape != parts.shape or not (np.isfinite(tolerances) & (tolerances >= 0)).all():
        raise InputError("fills need no tolerances, or a length of 0 or more for each ring")
    return fills._replace(parts=parts, tolerances=tolerances)


def _check_gradients(paint: GradientPaint, count: int) -> None:
    frames, foci, stops, shades, shines = paint.gradients
    shapes = frames.shape, foci.shape, shades.shape, stops.points.shape[1:]
    if shapes != ((len(stops), 3, 2), (len(stops),), (len(stops),), (4,)) or (abs(foci) >= 1).any():
        raise InputError("each gradient needs a frame, a focus between -1 and 1, stops and a shade")
    if not (
        np.isfinite(frames).all() and np.isfinite(stops.points).all() and np.linalg.det(frames[:, :2]).all()
    ):
        raise InputError("a gradient's frame and stops must be finite, and its axes not parallel")
    if shades.max(initial=-1) >= len(stops) or (shades[shades[shades >= 0]] >= 0).any():
        raise InputError("a gradient's shade must be -1, or a gradient that has none")
    if (
        shines.shape != shades.shape
        or not ((shines < 0) | (shines > np.arange(len(stops)))).all()
        or (shines >= len(stops)).any()
    ):
        raise InputError("a gradient's shine must be -1, or a later gradient")
    if (
        paint.colors.shape != (count, 4)
        or paint.charts.shape != (count,)
        or (paint.charts >= len(stops)).any()
    ):
        raise InputError("a gradient paint needs an RGBA colour for each ring, and a gradient or -1")


def _check_levels(paint: LevelPaint, count: int) -> None:
    rings, ring_starts, colors, starts, grain, values, samples = paint.levels
    as_positive(grain, "the grain of level sets")
    _checked(rings)
    for runs, total in (ring_starts, len(rings)), (starts, len(ring_starts) - 1):
        if not len(runs) or runs[0] != 0 or runs[-1] != total or (np.diff(runs) <= 0).any():
            raise InputError("level sets need starts that rise from 0 to the number of rings, and of levels")
    if colors.shape != (len(ring_starts) - 1, 3) or paint.colors.shape != (count, 4):
        raise InputError("a level paint needs an RGB colour for each level, and an RGBA one for each ring")
    if np.shape(values) != (len(colors),):
        raise InputError("level sets need a value for each level")
    if samples and not (len(samples.starts) == len(starts) and samples.starts[-1] == len(samples.values)):
        raise InputError("level sets need a run of samples for each chart, or none")
    if paint.charts.shape != (count,) or paint.charts.max(initial=-1) >= len(starts) - 1:
        raise InputError("a level paint needs a chart for each ring, or -1")


def _checked(shapes: Shapes) -> Shapes:
    if isinstance(shapes, Curves):
        return shapes
    if not isinstance(shapes, Paths):
        raise InputError(f"expected Paths.of(...) or Curves(...), not {type(shapes).__name__}")
    if shapes.points.shape[1:] != (2,) or not np.isfinite(shapes.points).all():
        raise InputError("a drawing's points must be pairs of finite numbers")
    return shapes
