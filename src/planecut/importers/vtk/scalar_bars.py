"""A `vtkScalarBarActor`, laid out as VTK does."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import Color
from planecut.figure.colorbars import ColorBar
from planecut.figure.fixtures import BackgroundBox
from planecut.figure.typesetting import as_text
from planecut.importers.vtk.arrays import Vtk, floats_of
from planecut.importers.vtk.colors import banded, beyond, built, colors_of, evenly, values_at
from planecut.importers.vtk.flat import pen_of
from planecut.importers.vtk.renderer_view import RendererView
from planecut.importers.vtk.text import fitted_size, formatted, measured, text_style_of

_SWATCH_GAP = 4


class _Swatch(NamedTuple):
    start: float
    """In pixels along the bar."""
    color: Color | None
    text: str | None


def scalar_bar(actor: Vtk, view: RendererView, box: Floats | None = None) -> Iterator[ColorBar]:
    if actor.GetLookupTable() is None:
        return
    table, box = built(actor.GetLookupTable()), view.box_of(actor) if box is None else box
    is_upright, is_first = bool(actor.GetOrientation()), not actor.GetTextPosition()
    most = actor.GetMaximumWidthInPixels(), actor.GetMaximumHeightInPixels()
    width, height = np.minimum(box[1] - box[0], most)
    left, bottom = box[0, 0], box[1, 1]
    breadth, length = (width, height) if is_upright else (height, width)
    thickness = max(math.ceil(breadth * actor.GetBarRatio()) - 1, 1)
    aside = breadth - thickness - 1 if is_first else 1
    title = " ".join(filter(None, (actor.GetTitle(), actor.GetComponentTitle())))
    title_style, label_style = actor.GetTitleTextProperty(), actor.GetLabelTextProperty()
    ticks, notes = _ticks(actor, table), _notes(actor, table)

    title_size = label_size = None
    if not actor.GetUnconstrainedFontSize():
        rest, longest = breadth - thickness - 4, max((text for _, text in ticks), key=len, default="0")
        rooms = [(width - 2, math.ceil(height * 0.1)), (rest, 0.45 * height / max(len(ticks), 1))]
        if not is_upright:
            rooms = [
                (width - 2, rest * actor.GetTitleRatio()),
                (0.8 * width / max(len(ticks), 1), rest * (1 - actor.GetTitleRatio())),
            ]
        title_size = fitted_size(title, title_style, view, rooms[0]) if title else None
        label_size = fitted_size(longest, label_style, view, rooms[1])

    start, end = 0.0, length - _SWATCH_GAP
    if is_upright:
        end -= measured(title, title_style, view, title_size)[1] + actor.GetVerticalTitleSeparation()
    side = min(thickness, length / 4)
    squares, start, end = _swatches(actor, table, side, start, end)
    if label_size is not None and ticks:
        halves = [
            measured(ticks[tip][1], label_style, view, label_size)[int(is_upright)] / 2 for tip in (0, -1)
        ]
        start, end = start + halves[0], end - halves[1]
    run = max(end - start, 1)
    notes += [((at + side / 2 - start) / run, as_text(text)) for at, _, text in squares if text]

    frame = pen_of(actor.GetFrameProperty()) if actor.GetDrawFrame() else None
    fill = pen_of(actor.GetBackgroundProperty()).color if actor.GetDrawBackground() else None
    yield ColorBar(
        banded(_colors(actor, table), (0, 1)),
        (left + aside, bottom - start - run) if is_upright else (left + start, bottom - aside - thickness),
        (thickness, run) if is_upright else (run, thickness),
        is_upright,
        ticks,
        as_text(title),
        "bottom" if is_first and not is_upright else "top",
        text_style_of(label_style, view, label_size),
        text_style_of(title_style, view, title_size),
        labels_first=is_first == is_upright,
        background_box=BackgroundBox(fill, frame, 2 if fill or frame else 0),
        notes=notes if actor.GetDrawAnnotations() else (),
        swatches=[
            ((at - start) / run, (at + side - start) / run, color or "grey") for at, color, _ in squares
        ],
    )


def _swatches(
    actor: Vtk, table: Vtk, side: float, start: float, end: float
) -> tuple[list[_Swatch], float, float]:
    """Those for NaN and for values beyond the range, and the stretch that they leave to the bar."""
    squares, is_upright, nan_color = [], actor.GetOrientation(), beyond(table).get("nan_color")
    if actor.GetDrawNanAnnotation() and is_upright:
        squares.append(_Swatch(start, nan_color, actor.GetNanAnnotation()))
        start += side + _SWATCH_GAP
    elif actor.GetDrawNanAnnotation():
        squares.append(_Swatch(end + _SWATCH_GAP - side, nan_color, actor.GetNanAnnotation()))
        end -= side + _SWATCH_GAP * actor.GetDrawAboveRangeSwatch()
    if actor.GetDrawAboveRangeSwatch():
        squares.append(
            _Swatch(end + _SWATCH_GAP - side, table.GetAboveRangeColor(), actor.GetAboveRangeAnnotation())
        )
        end -= side
    if actor.GetDrawBelowRangeSwatch():
        squares.append(_Swatch(start, table.GetBelowRangeColor(), actor.GetBelowRangeAnnotation()))
        start += side + _SWATCH_GAP
    return squares, start, end


def _colors(actor: Vtk, table: Vtk) -> Floats:
    if table.GetIndexedLookup():
        colors = np.ones((max(table.GetNumberOfAnnotatedValues(), 1), 4))
        for number, color in enumerate(colors[::-1] if actor.GetOrientation() else colors):
            table.GetIndexedColor(number, color)
    else:
        colors = colors_of(table, actor.GetMaximumNumberOfColors() if table.IsA("vtkLookupTable") else None)
    if not table.GetIndexedLookup() and not np.ptp(table.GetRange()):
        colors = colors[:1]
    colors[:, 3] = colors[:, 3] if actor.GetUseOpacity() else 1
    colors[:, 3] *= bool(actor.GetDrawColorBar())
    return colors


def _fractions_at(table: Vtk, values: Floats) -> Floats:
    low, high = evenly(table, np.array(table.GetRange()))
    return np.asarray(
        (evenly(table, values) - low) / (high - low) if high > low else np.full(len(values), 0.5)
    )


def _ticks(actor: Vtk, table: Vtk) -> list[tuple[float, str]]:
    if not actor.GetDrawTickLabels() or table.GetIndexedLookup():
        return []
    if actor.GetUseCustomLabels() and actor.GetCustomLabels() is not None:
        fractions = _fractions_at(table, values := floats_of(actor.GetCustomLabels()))
    else:
        count = actor.GetNumberOfLabels()
        values = values_at(table, fractions := np.linspace(0, 1, count) if count != 1 else np.array([0.5]))
    pairs = zip(fractions.tolist(), values.tolist(), strict=True)
    return [
        (fraction, as_text(formatted(actor.GetLabelFormat(), value)))
        for fraction, value in pairs
        if 0 <= fraction <= 1
    ]


def _notes(actor: Vtk, table: Vtk) -> list[tuple[float, str]]:
    numbers = np.arange(table.GetNumberOfAnnotatedValues())
    if table.GetIndexedLookup():
        fractions = (numbers[:: -1 if actor.GetOrientation() else 1] + 0.5) / max(len(numbers), 1)
    else:
        fractions = _fractions_at(
            table, np.array([table.GetAnnotatedValue(number).ToDouble() for number in numbers])
        )
    return [
        (fraction, as_text(table.GetAnnotation(n)))
        for n, fraction in enumerate(fractions.tolist())
        if 0 <= fraction <= 1
    ]
