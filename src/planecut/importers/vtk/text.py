"""Text actors, corner annotations and captions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import numpy as np
import vtkmodules.vtkRenderingFreeType  # noqa: F401  # It makes the text renderer.
from vtkmodules.vtkRenderingCore import vtkTextProperty, vtkTextRenderer

from planecut.base.arrays import Floats
from planecut.base.pens import Pen
from planecut.display_list.lettering import as_font
from planecut.errors import InputError
from planecut.figure.fixtures import BackgroundBox, Caption, TextStyle
from planecut.figure.typesetting import as_text
from planecut.importers.vtk.arrays import Vtk
from planecut.importers.vtk.renderer_view import RendererView

_FILE = 4
_FAMILIES = {
    0: ("Liberation Sans", "Arial", "DejaVu Sans"),
    1: ("Liberation Mono", "Courier New", "DejaVu Sans Mono"),
    2: ("Liberation Serif", "Times New Roman", "DejaVu Serif"),
}
_TO_PROP, _TO_VIEWPORT = 1, 2
# Lower left, lower right, upper left, upper right; then the lower, right, left and upper edge.
_CORNERS = (0, 1), (1, 1), (0, 0), (1, 0), (0.5, 1), (1, 0.5), (0, 0.5), (0.5, 0)
_CORNER_MARGIN = 5
_HEADROOM = 0.2  # Of the font size: how much more our box has above the capitals than VTK's.


def text_style_of(style: Vtk, view: RendererView, size: float | None = None) -> TextStyle:
    """`size` is in points, as a `vtkTextProperty` has it."""
    size = (style.GetFontSize() if size is None else size) * view.dpi / 72
    family, face = style.GetFontFamily(), " Bold" * style.GetBold() + " Italic" * style.GetItalic()
    names = (
        [style.GetFontFile() or ""]
        if family == _FILE
        else [name + face for name in _FAMILIES.get(family, ())]
    )
    font = None
    if (family or face) and (font := _first_installed(*names)) is None:
        view.omissions.note(
            f"the font {(names or ['of some text'])[0]} is not installed, so the usual one stands in"
        )
    if style.GetShadow():
        view.omissions.note("the shadows of text are not drawn")
    return TextStyle(max(size, 1), (*style.GetColor(), style.GetOpacity()), font)


@cache
def _first_installed(*names: str) -> str | None:
    for name in names:
        with suppress(InputError):
            return as_font(name)
    return None


def measured(text: str, style: Vtk, view: RendererView, size: float | None = None) -> Floats:
    """The width and height in pixels that VTK finds, in its own font, and lays other things out by."""
    if not text:
        return np.zeros(2)
    own, box = vtkTextProperty(), [0, 0, 0, 0]
    own.ShallowCopy(style)
    own.SetFontSize(style.GetFontSize() if size is None else int(size))
    vtkTextRenderer.GetInstance().GetBoundingBox(own, text, box, view.dpi, vtkTextRenderer.FreeType)
    return np.array([box[1] - box[0] + 1, box[3] - box[2] + 1], np.float64)


def fitted_size(text: str, style: Vtk, view: RendererView, room: Floats | tuple[float, float]) -> int:
    """The largest font size at which the text fits."""
    size = int(100 * (np.maximum(room, 0) / np.maximum(measured(text, style, view, 100), 1)).min()) + 1
    while size > 1 and (measured(text, style, view, size) > room).any():
        size -= 1
    return size


def anchor_of(style: Vtk) -> tuple[float, float]:
    """Its justification, as a point of the text's box: from (0, 0) at the top left to (1, 1)."""
    return style.GetJustification() / 2, 1 - style.GetVerticalJustification() / 2


def caption(
    text: str | None,
    position: Floats,
    style: Vtk,
    view: RendererView,
    size: float | None = None,
    anchor: tuple[float, float] | None = None,
) -> Iterator[Caption]:
    """At a place in the view's box. By default it is justified there as its `vtkTextProperty` says."""
    if not text or not text.strip() or not np.isfinite(position).all():
        return
    align = (anchor := anchor or anchor_of(style))[0]
    x, y = np.array(anchor)
    text_style, angle = text_style_of(style, view, size), style.GetOrientation()
    if angle:  # VTK turns it about the anchor.
        level = vtkTextProperty()
        level.ShallowCopy(style)
        level.SetOrientation(0)
        cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        to_middle = measured(text, level, view, size) * (0.5 - x, 0.5 - y)
        position, x, y = position + to_middle @ np.array([(cosine, -sine), (sine, cosine)]), 0.5, 0.5
    frame = Pen((*style.GetFrameColor(), 1), style.GetFrameWidth()) if style.GetFrame() else None
    fill = (*style.GetBackgroundColor(), style.GetBackgroundOpacity())
    background_box = BackgroundBox(fill, frame, 2 if frame or fill[3] else 0)
    yield Caption(
        as_text(text),
        (position[0], position[1]),
        (x, y),
        text_style,
        angle,
        align,
        background_box,
        trim=_HEADROOM,
    )


def text_actor(actor: Vtk, view: RendererView) -> Iterator[Caption]:
    text, style, size = actor.GetInput(), actor.GetTextProperty(), None
    position = view.position_of(actor.GetPositionCoordinate())
    if actor.GetTextScaleMode() == _TO_VIEWPORT:
        size = style.GetFontSize() * max(view.size) / (6 * view.dpi)
    if actor.GetTextScaleMode() == _TO_PROP or actor.GetUseBorderAlign():
        box = view.box_of(actor)
        if not np.isfinite(box).all():
            return
        position = box[0] + (box[1] - box[0]) * anchor_of(style)
        if actor.GetTextScaleMode() == _TO_PROP:
            size = fitted_size(text, style, view, np.maximum(box[1] - box[0], actor.GetMinimumSize()))
    yield from caption(text, position, style, view, size)


def corner_annotation(actor: Vtk, view: RendererView) -> Iterator[Caption]:
    """Its size follows from the largest at which the texts would fit beside and above each other."""
    style, texts = actor.GetTextProperty(), [actor.GetText(corner) or "" for corner in range(8)]
    width, height = np.array([measured(text, style, view, 100) for text in texts]).T
    rows, columns = ([0, 1], [2, 3], [5, 6]), ([0, 2], [1, 3], [4, 7])
    needs = max(width[row].sum() for row in rows), max(height[column].sum() for column in columns)
    fitting = int(min(100, *(90 * np.divide(view.size, np.maximum(needs, 1)))))
    size = int(fitting ** actor.GetNonlinearFontScaleFactor() * actor.GetLinearFontScaleFactor())
    if size < actor.GetMinimumFontSize():
        return
    for text, anchor in zip(texts, _CORNERS, strict=True):
        position = _CORNER_MARGIN + (np.array(view.size) - 2 * _CORNER_MARGIN) * anchor
        yield from caption(text, position, style, view, min(size, actor.GetMaximumFontSize()), anchor)


def caption_actor(actor: Vtk, view: RendererView) -> tuple[list[Caption], list[Floats]]:
    """A `vtkCaptionActor2D`: its text, and the polylines of its border and leader."""
    box, point = view.box_of(actor), view.position_of(actor.GetAttachmentPointCoordinate())
    text, style, size = actor.GetCaption() or "", actor.GetCaptionTextProperty(), None
    if not np.isfinite([*box, point]).all():
        return [], []
    inner = box + np.array([[1], [-1]]) * actor.GetPadding()
    if actor.GetTextActor().GetTextScaleMode() == _TO_PROP:
        size = fitted_size(text, style, view, np.maximum(inner[1] - inner[0], 10))
    position = inner[0] + (inner[1] - inner[0]) * anchor_of(style)
    lines = [box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]]] if actor.GetBorder() else []
    lines += [np.array([point, point.clip(*box)])] if actor.GetLeader() else []
    return list(caption(text, position, style, view, size)), lines


def formatted(pattern: str, value: float) -> str:
    """By a pattern of VTK's: one of printf, or since 9.6 one in braces."""
    with suppress(ValueError, TypeError, IndexError, KeyError):
        return (pattern.format(value) if "{" in pattern else pattern % value).strip()
    return f"{value:.3g}"
