"""Rulers and scales that lie flat on the window."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from planecut.base.arrays import Floats
from planecut.figure.blocks import corners_of, filled, stroked
from planecut.figure.fixtures import Fixture, PlacedBlock
from planecut.figure.ticks import round_ticks
from planecut.importers.vtk.arrays import Vtk
from planecut.importers.vtk.flat import pen_of
from planecut.importers.vtk.renderer_view import RendererView
from planecut.importers.vtk.text import caption, fitted_size, formatted, measured


def ruler(
    actor: Vtk, view: RendererView, ends: Floats | None = None, span: tuple[float, float] | None = None
) -> Iterator[Fixture]:
    """A `vtkAxisActor2D`. Its ticks and text are to the right of its direction."""
    if ends is None:
        ends = np.array(
            [view.position_of(actor.GetPoint1Coordinate()), view.position_of(actor.GetPoint2Coordinate())]
        )
    way, (first, last) = ends[1] - ends[0], span or actor.GetRange()
    if not np.isfinite(ends).all() or not way.any():
        return
    normal, values = way[::-1] * (-1, 1) / np.hypot(*way), np.linspace(first, last, actor.GetNumberOfLabels())
    fractions = np.linspace(0, 1, len(values))
    if actor.GetAdjustLabels() and first != last:
        values = next(round_ticks(min(first, last), max(first, last), len(values) + 1), values)
        fractions = (values - first) / (last - first)
    feet, length = ends[0] + np.outer(fractions, way), actor.GetTickLength()
    lines = [ends] if actor.GetAxisVisibility() else []
    if actor.GetTickVisibility():
        count = actor.GetNumberOfMinorTicks() + 1
        minor = [a + (b - a) * step / count for a, b in pairwise(feet) for step in range(1, count)]
        lines += [np.array([foot, foot + normal * length]) for foot in feet]
        lines += [np.array([foot, foot + normal * actor.GetMinorTickLength()]) for foot in minor]
    yield PlacedBlock(stroked(lines, pen_of(actor.GetProperty()), "axes"))

    def size_of(text: str, style: Vtk, factor: float) -> int:
        if actor.GetUseFontSizeFromProperty():
            return int(style.GetFontSize())
        return fitted_size(text, style, view, (np.inf, 0.015 * factor * sum(view.size)))

    gap, style = length + actor.GetTickOffset(), actor.GetLabelTextProperty()
    texts = (
        [formatted(actor.GetLabelFormat(), value) for value in values] if actor.GetLabelVisibility() else []
    )
    size, depth = size_of("0", style, actor.GetFontFactor() * actor.GetLabelFactor()), 0.0
    for text, foot in zip(texts, feet, strict=False):
        depth = max(depth, reach := float(measured(text, style, view, size) @ np.abs(normal)))
        yield from caption(text, foot + normal * (gap + reach / 2), style, view, size, (0.5, 0.5))
    if actor.GetTitleVisibility() and (title := actor.GetTitle()):
        style = actor.GetTitleTextProperty()
        size = size_of(title, style, actor.GetFontFactor())
        reach = gap + 1.2 * depth + measured(title, style, view, size) @ np.abs(normal) / 2
        yield from caption(
            title, ends[0] + way * actor.GetTitlePosition() + normal * reach, style, view, size, (0.5, 0.5)
        )


def legend_scale(actor: Vtk, view: RendererView) -> Iterator[Fixture]:
    """A `vtkLegendScaleActor`: rulers along the sides, and a bar. They hold at the focal point's depth."""
    (width, height), camera = view.size, view.camera
    pixel, corner = float(view.pixel_sizes(camera.target)), actor.GetCornerOffsetFactor()
    left, right = actor.GetLeftBorderOffset(), width - actor.GetRightBorderOffset()
    top, bottom = actor.GetTopBorderOffset(), height - actor.GetBottomBorderOffset()
    low = height - (2 if actor.GetLegendVisibility() else 1) * actor.GetBottomBorderOffset()
    xs, ys = (
        (corner * left, width - corner * (width - right)),
        (corner * top, height - corner * (height - bottom)),
    )
    sides = {
        "Right": [(right, ys[1]), (right, ys[0])],
        "Top": [(xs[1], top), (xs[0], top)],
        "Left": [(left, ys[0]), (left, ys[1])],
        "Bottom": [(xs[0], low), (xs[1], low)],
    }
    for name, points in sides.items():
        if getattr(actor, f"Get{name}AxisVisibility")():
            ends, axis = np.array(points, np.float64), int(name in ("Left", "Right"))
            half = np.hypot(*(ends[1] - ends[0])) * pixel / 2 * (1 if name in ("Right", "Bottom") else -1)
            middle = camera.target[axis] if actor.GetLabelMode() else 0
            yield from ruler(getattr(actor, f"Get{name}Axis")(), view, ends, (middle - half, middle + half))
    if actor.GetLegendVisibility():
        stops = np.linspace(width / 3, 2 * width / 3, 5)
        for number, x in enumerate(stops[:-1]):
            yield PlacedBlock(
                filled(
                    [corners_of([(x, height - 20), (stops[number + 1], height - 10)])],
                    ("black", "white")[number % 2],
                    "scale bar",
                )
            )
        for x, text in zip(stops, ("0", "1/4", "1/2", "3/4", "1"), strict=True):
            yield from caption(
                text, np.array([x, height - 9]), actor.GetLegendLabelProperty(), view, None, (0.5, 0)
            )
        title = f"Scale 1 : {pixel * width / 3:g}"
        yield from caption(
            title, np.array([width / 2, height - 22]), actor.GetLegendTitleProperty(), view, None, (0.5, 1)
        )
