"""A `vtkLegendBoxActor`, laid out as VTK does."""

from collections.abc import Iterator

import numpy as np

from planecut.base.pens import Pen
from planecut.figure.blocks import Block
from planecut.figure.fixtures import BackgroundBox
from planecut.figure.legends import Legend, LegendEntry
from planecut.figure.typesetting import as_text
from planecut.importers.vtk.arrays import PolyData, Vtk
from planecut.importers.vtk.flat import artwork, pen_of
from planecut.importers.vtk.renderer_view import RendererView
from planecut.importers.vtk.text import fitted_size, measured, text_style_of


def legend_box(actor: Vtk, view: RendererView) -> Iterator[Legend]:
    if not (count := actor.GetNumberOfEntries()):
        return
    box, style, padding = view.box_of(actor), actor.GetEntryTextProperty(), actor.GetPadding()
    texts = [actor.GetEntryString(number) or "" for number in range(count)]
    symbols = [each and PolyData.of(each) for each in map(actor.GetEntrySymbol, range(count))]
    spans = [
        np.ptp(each.points[:, :2], axis=0) if each and len(each.points) else np.zeros(2) for each in symbols
    ]
    if any(map(actor.GetEntryIcon, range(count))):
        view.omissions.note("the icons of a legend are not drawn")
    # Symbols and text share the width by their aspects.
    longest, (width, height) = max(texts, key=len) or " ", box[1] - box[0] - 2 * padding
    aspect = max(min(x / y, 2) if y else 1 if x else 0 for x, y in spans)
    fraction = aspect / (aspect + np.divide(*measured(longest, style, view, 12)))
    cell = np.array([int(fraction * width), int(height / count)])
    size = fitted_size(longest, style, view, (int((1 - fraction) * width), cell[1]))
    text_style, pen = text_style_of(style, view, size), pen_of(actor.GetProperty())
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
    background_box = BackgroundBox(
        pen_of(actor.GetBoxProperty()).color if actor.GetBox() else fill,
        pen if actor.GetBorder() else None,
        padding,
    )
    yield Legend(
        entries, tuple(box[0]), text_style=text_style, gap=0, indent=0, background_box=background_box
    )
