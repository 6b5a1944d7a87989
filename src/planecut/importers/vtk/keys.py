"""Scalar bars and legends, laid out as VTK does."""

import math
from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.pens import Pen
from planecut.figure.blocks import Block, as_text
from planecut.figure.colorbars import ColorBar
from planecut.figure.fixtures import Plate
from planecut.figure.keys import Legend, LegendEntry
from planecut.importers.vtk.arrays import PolyData, Vtk, floats_of
from planecut.importers.vtk.colors import banded, beyond, built, colors_of, evenly, values_at
from planecut.importers.vtk.flat import artwork, pen_of
from planecut.importers.vtk.stage import Stage
from planecut.importers.vtk.text import fitted_size, formatted, lettering_of, measured

_SWATCH_GAP = 4


def scalar_bar(actor: Vtk, stage: Stage, box: Floats | None = None) -> Iterator[ColorBar]:
    if actor.GetLookupTable() is None:
        return
    table, box = built(actor.GetLookupTable()), stage.box_of(actor) if box is None else box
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
        title_size = fitted_size(title, title_style, stage, rooms[0]) if title else None
        label_size = fitted_size(longest, label_style, stage, rooms[1])

    start, end = 0.0, length - _SWATCH_GAP
    if is_upright:
        end -= measured(title, title_style, stage, title_size)[1] + actor.GetVerticalTitleSeparation()
    side, ends = min(thickness, length / 4), beyond(table)
    squares = []
    if actor.GetDrawNanAnnotation() and is_upright:
        squares.append((start, ends.get("nan_color"), actor.GetNanAnnotation()))
        start += side + _SWATCH_GAP
    elif actor.GetDrawNanAnnotation():
        squares.append((end + _SWATCH_GAP - side, ends.get("nan_color"), actor.GetNanAnnotation()))
        end -= side + _SWATCH_GAP * actor.GetDrawAboveRangeSwatch()
    if actor.GetDrawAboveRangeSwatch():
        squares.append(
            (end + _SWATCH_GAP - side, table.GetAboveRangeColor(), actor.GetAboveRangeAnnotation())
        )
        end -= side
    if actor.GetDrawBelowRangeSwatch():
        squares.append((start, table.GetBelowRangeColor(), actor.GetBelowRangeAnnotation()))
        start += side + _SWATCH_GAP
    if label_size is not None and ticks:
        halves = [
            measured(ticks[tip][1], label_style, stage, label_size)[int(is_upright)] / 2 for tip in (0, -1)
        ]
        start, end = start + halves[0], end - halves[1]
    run = max(end - start, 1)
    notes += [((at + side / 2 - start) / run, as_text(text)) for at, _, text in squares if text]

    if table.GetIndexedLookup():
        colors = np.ones((max(table.GetNumberOfAnnotatedValues(), 1), 4))
        for number, color in enumerate(colors[::-1] if is_upright else colors):
            table.GetIndexedColor(number, color)
    else:
        colors = colors_of(table, actor.GetMaximumNumberOfColors() if table.IsA("vtkLookupTable") else None)
    if not table.GetIndexedLookup() and not np.ptp(table.GetRange()):
        colors = colors[:1]
    colors[:, 3] = colors[:, 3] if actor.GetUseOpacity() else 1
    frame = pen_of(actor.GetFrameProperty()) if actor.GetDrawFrame() else None
    fill = pen_of(actor.GetBackgroundProperty()).color if actor.GetDrawBackground() else None
    if not actor.GetDrawColorBar():
        colors[:, 3] = 0
    yield ColorBar(
        banded(colors, (0, 1)),
        (left + aside, bottom - start - run) if is_upright else (left + start, bottom - aside - thickness),
        (thickness, run) if is_upright else (run, thickness),
        is_upright,
        ticks,
        as_text(title),
        "bottom" if is_first and not is_upright else "top",
        lettering_of(label_style, stage, label_size),
        lettering_of(title_style, stage, title_size),
        labels_first=is_first == is_upright,
        plate=Plate(fill, frame, 2 if fill or frame else 0),
        notes=notes if actor.GetDrawAnnotations() else (),
        swatches=[
            ((at - start) / run, (at + side - start) / run, color or "grey") for at, color, _ in squares
        ],
    )


def _share(table: Vtk, values: Floats) -> Floats:
    low, high = evenly(table, np.array(table.GetRange()))
    return np.asarray(
        (evenly(table, values) - low) / (high - low) if high > low else np.full(len(values), 0.5)
    )


def _ticks(actor: Vtk, table: Vtk) -> list[tuple[float, str]]:
    if not actor.GetDrawTickLabels() or table.GetIndexedLookup():
        return []
    if actor.GetUseCustomLabels() and actor.GetCustomLabels() is not None:
        shares = _share(table, values := floats_of(actor.GetCustomLabels()))
    else:
        count = actor.GetNumberOfLabels()
        values = values_at(table, shares := np.linspace(0, 1, count) if count != 1 else np.array([0.5]))
    pairs = zip(shares.tolist(), values.tolist(), strict=True)
    return [
        (share, as_text(formatted(actor.GetLabelFormat(), value)))
        for share, value in pairs
        if 0 <= share <= 1
    ]


def _notes(actor: Vtk, table: Vtk) -> list[tuple[float, str]]:
    numbers = np.arange(table.GetNumberOfAnnotatedValues())
    if table.GetIndexedLookup():
        shares = (numbers[:: -1 if actor.GetOrientation() else 1] + 0.5) / max(len(numbers), 1)
    else:
        shares = _share(table, np.array([table.GetAnnotatedValue(number).ToDouble() for number in numbers]))
    return [
        (share, as_text(table.GetAnnotation(n))) for n, share in enumerate(shares.tolist()) if 0 <= share <= 1
    ]


def legend_box(actor: Vtk, stage: Stage) -> Iterator[Legend]:
    if not (count := actor.GetNumberOfEntries()):
        return
    box, style, padding = stage.box_of(actor), actor.GetEntryTextProperty(), actor.GetPadding()
    texts = [actor.GetEntryString(number) or "" for number in range(count)]
    symbols = [each and PolyData.of(each) for each in map(actor.GetEntrySymbol, range(count))]
    spans = [
        np.ptp(each.points[:, :2], axis=0) if each and len(each.points) else np.zeros(2) for each in symbols
    ]
    if any(map(actor.GetEntryIcon, range(count))):
        stage.omissions.note("the icons of a legend are not drawn")
    # Symbols and text share the width by their aspects.
    longest, (width, height) = max(texts, key=len) or " ", box[1] - box[0] - 2 * padding
    aspect = max(min(x / y, 2) if y else 1 if x else 0 for x, y in spans)
    share = aspect / (aspect + np.divide(*measured(longest, style, stage, 12)))
    cell = np.array([int(share * width), int(height / count)])
    size = fitted_size(longest, style, stage, (int((1 - share) * width), cell[1]))
    lettering, pen = lettering_of(style, stage, size), pen_of(actor.GetProperty())
    room = np.array([(0, 0), cell]) - cell / 2
    entries = []
    for number, (text, symbol, span) in enumerate(zip(texts, symbols, spans, strict=True)):
        own = actor.GetEntryColor(number)
        color, items = (*own, 1) if min(own) >= 0 else None, []
        if symbol and span.any():
            flat = symbol.points[:, :2] * (1, -1) * (cell[span > 0] / span[span > 0]).min() / 2
            items = artwork(
                symbol, np.add(flat, (0, size / 4)), Pen(color or pen.color, pen.width), "legend"
            ).items
        entries.append(LegendEntry(as_text(text), Block(items, room), color))
    fill = (*actor.GetBackgroundColor(), actor.GetBackgroundOpacity()) if actor.GetUseBackground() else None
    plate = Plate(
        pen_of(actor.GetBoxProperty()).color if actor.GetBox() else fill,
        pen if actor.GetBorder() else None,
        padding,
    )
    yield Legend(entries, tuple(box[0]), lettering=lettering, gap=0, indent=0, plate=plate)
