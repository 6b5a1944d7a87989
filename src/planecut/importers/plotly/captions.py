"""A figure's title and annotations."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.callouts import Callout
from planecut.figure.fixtures import Caption, Fixture, TextStyle
from planecut.importers.plotly.margins import Anchoring, background_box_of
from planecut.importers.plotly.omissions import left_out
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.text import text_of, text_size, text_style_of

_ALIGNMENTS = {"center": 0.5, "left": 0.0, "right": 1.0}


def captions_of(layout: Spec, area: Floats, page: tuple[int, int], usual: TextStyle) -> Iterator[Fixture]:
    yield from _title(layout["title"], area, page, usual)
    for note in layout.members("annotations"):
        if any(note.get(key, "paper") != "paper" for key in ("xref", "yref")) and layout.own.has("xaxis"):
            left_out(f"{note.path}, which belongs to 2D axes")
        else:
            placement = Anchoring.of(note, 0.5, 0.5, "auto", "auto")
            yield annotation(note, placement.point(area, page), usual, placement.anchor)


def _title(spec: Spec, area: Floats, page: tuple[int, int], usual: TextStyle) -> Iterator[Caption]:
    """By default it stands in the middle of the top margin."""
    text, text_style = text_of(spec.text("text")), text_style_of(spec["font"], usual, 1.4)
    is_placed = spec.get("y", "auto") != "auto"
    placed = spec if is_placed else spec.only("x", "xref", "xanchor")
    placement = Anchoring.of(placed, 0.5, 0.5, "auto", "auto", "container")
    (x, y), (across, down), pad = placement.point(area, page), placement.anchor.tolist(), spec["pad"]
    x += pad.number("l", 0) * (across == 0) - pad.number("r", 0) * (across == 1)
    y += pad.number("t", 0) * (down == 0) - pad.number("b", 0) * (down == 1)
    height, line = text_size(text, text_style)[1], text_size(" ", text_style)[1]
    top = max(y - down * line if is_placed else area[0, 1] / 2 - 0.72 * line, 0)
    yield Caption(text, (x, top), (across, 0), text_style, name="title")
    small = text_style_of(spec["subtitle.font"], text_style, 0.7)
    yield Caption(text_of(spec.text("subtitle.text")), (x, top + height), (across, 0), small, name="title")


def annotation(spec: Spec, point: Floats, usual: TextStyle, anchor: Floats | None = None) -> Callout:
    """At a point of the page or of a scene. `anchor` is the automatic one of text without an arrow."""
    has_arrow, fade = spec.flag("showarrow", True), (1, 1, 1, spec.number("opacity", 1, 0, 1))
    if has_arrow or anchor is None:
        anchor = Anchoring.of(spec.only("xanchor", "yanchor"), 0.5, 0.5, "auto", "auto").anchor
    text_style = text_style_of(spec["font"], usual)
    background_box = background_box_of(spec, spec.number("borderpad", 1, 0) + 1, 1, border="transparent")
    caption = Caption(
        text_of(spec.text("text", " " if has_arrow else "new text")),
        (spec.number("ax", -10), spec.number("ay", -30)) if has_arrow else (0, 0),
        (anchor[0], anchor[1]),
        text_style._replace(color=tuple(np.multiply(text_style.color, fade).tolist())),  # type: ignore[arg-type]
        -spec.number("textangle", 0),
        _ALIGNMENTS[spec.choice("align", *_ALIGNMENTS)],
        background_box,
        "annotations",
    )
    width = spec.number("arrowwidth", 2, 0.1)
    color = spec.color("arrowcolor", background_box.border.color if background_box.border else "#444") * fade
    if "start" in spec.text("arrowside"):
        left_out(f"the head at the start of the arrow of {spec.path}")
    has_head = spec.number("arrowhead", 1, 0) and "end" in spec.text("arrowside", "end")
    return Callout(
        caption,
        point,
        (spec.number("xshift", 0), -spec.number("yshift", 0)),
        Pen(tuple(color.tolist()), width) if has_arrow else None,
        4.5 * width * spec.number("arrowsize", 1, 0.3) if has_head else 0,
        spec.number("standoff", 0, 0),
    )
