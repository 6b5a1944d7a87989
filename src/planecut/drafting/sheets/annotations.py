"""Dimensions, captions and the line of a section, around the views. Lengths are millimetres."""

from collections.abc import Iterator, Mapping

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.base.colors import INK_COLOR
from planecut.display_list.items import Item, Pen, Polygons, Strokes, Text
from planecut.display_list.lettering import CAP_HEIGHT, width_of
from planecut.drafting.sheets.layout import SheetBox, SheetView
from planecut.geometry.paths import Paths
from planecut.geometry.projection import from_target
from planecut.scene.plane import Plane

_THIN, _THICK = Pen(INK_COLOR, 0.25), Pen(INK_COLOR, 0.7)
_CHAIN = Pen(INK_COLOR, 0.25, (8, 1.5, 0.5, 1.5))
_FIGURES = 3 / CAP_HEIGHT
_CAPTION = 2.5 / CAP_HEIGHT
_STANDOFF = 12  # From a view to its dimension line.
_CAPTION_DROP = 10.5  # From a view to the baseline of its caption, past the arrows of a cutting line.
_CLEARANCE = 1.0  # Between a line and what it measures or is labelled with.
_OVERSHOOT = 2.0
_ARROW = (3.0, 0.5)  # Length, and half the width.
_DIGITS = 6
_CAPTIONS = {"front": "FRONT", "top": "TOP", "side": "RIGHT SIDE", "iso": "ISOMETRIC"}


def captions(boxes: Mapping[str, SheetBox], angle: str, dimensioned: bool, cut: str | None) -> Iterator[Item]:
    for name, box in boxes.items():
        is_over_dimension = dimensioned and angle == "third" and name in ("front", "side")
        baseline = box.bottom + (
            _STANDOFF + _CAPTION_DROP / 2 + _OVERSHOOT if is_over_dimension else _CAPTION_DROP
        )
        caption = "SECTION A\u2013A" if name == cut else _CAPTIONS[name]
        yield Text(caption, (box.centre[0], baseline), _CAPTION, "captions", 0.5)


def dimensions(
    views: Mapping[str, SheetView],
    boxes: Mapping[str, SheetBox],
    angle: str,
    remains: Mapping[str, Floats],
    factor: float,
    font: str | None,
) -> Iterator[Item]:
    """Width, height and depth, once each, on the sides that face away from the other views.

    Args:
        remains: for a view that is a section, the (n, 3) vertices that are left in it.
        factor: the model's unit, in that of the figures.
    """
    side = 1 if angle == "third" else -1
    for name, axis, outward in (("front", 0, side), ("front", 1, -side), ("side", 0, side)):
        view, box = views[name], boxes[name]
        if view.size[axis] > 1e-9 * views["iso"].extent.max():  # A flat model has no thickness to give.
            shown = from_target(view.camera, remains[name])[:, :2] if name in remains else view.solid
            points = _on_page(view, box, view.solid), _on_page(view, box, shown)
            yield from _dimension(*points, axis, outward, factor * float(view.size[axis]), font)


def cutting_line(
    views: Mapping[str, SheetView], boxes: Mapping[str, SheetBox], plane: Plane, cut: str
) -> Iterator[Item]:
    """The plane, edge-on in a neighbouring view, with arrows that point the way that the section looks."""
    name = "top" if cut == "front" else "front"
    view, box = views[name], boxes[name]
    sight = np.round(view.camera.axes[:2] @ -plane.normal)
    along = np.abs(sight[::-1])
    point = _on_page(view, box, from_target(view.camera, plane.point)[:2])
    middle = point * np.abs(sight) + np.array(box.centre) * along
    half = along * (np.subtract(box[2:], box[:2]) / 2 + 2 * _CLEARANCE)
    yield Strokes(Paths.of([[middle - half, middle + half]]), _CHAIN, "cutting plane")
    for way in (-1, 1):
        start = middle + way * half
        tip = start + way * along * _OVERSHOOT
        yield Strokes(Paths.of([[start, tip + way * along * _CLEARANCE]]), _THICK, "cutting plane")
        yield Strokes(Paths.of([[tip - 6 * sight, tip]]), _THIN, "cutting plane")
        yield _arrows([(tip, sight)], "cutting plane")
        x, y = (tip - 8.5 * sight + (0, _FIGURES * CAP_HEIGHT / 2)).tolist()
        yield Text("A", (x, y), _FIGURES, "cutting plane", 0.5)


def figure(value: float) -> str:
    """A length to six digits, which hides what float32 added; whole units are never rounded away."""
    digits = max(_DIGITS, len(str(int(value))))
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")


def _dimension(
    points: Floats, shown: Floats, axis: int, outward: int, value: float, font: str | None
) -> Iterator[Item]:
    """The extent of the points along `axis`, written beyond them on the `outward` side of the other axis."""
    along, across = np.eye(2)[axis], outward * np.eye(2)[1 - axis]
    places, heights = points @ along, points @ across
    level, text = heights.max() + _STANDOFF, figure(value)
    ends = [place * along + level * across for place in (places.min(), places.max())]
    lines = []
    for end in ends:  # An extension line starts at the nearest vertex that reaches so far, and is shown.
        reaching = (some[np.abs((some - end) @ along) <= _THIN.width / 10] for some in (shown, points))
        foot = (next(some for some in reaching if len(some)) @ across).max()
        lines.append([end + (foot + _CLEARANCE - level) * across, end + _OVERSHOOT * across])

    # Where there is no room between the extension lines, the arrows and then the figure go outside.
    length, room = float(np.ptp(places)), width_of(text, font) * _FIGURES + 2 * _CLEARANCE
    inward = 1 if length >= 3 * _ARROW[0] else -1
    reach = np.full(2, 0 if inward > 0 else _ARROW[0] + _OVERSHOOT)
    centre = (ends[0] + ends[1]) / 2
    if length < room:
        reach[1] = _ARROW[0] + room
        centre = ends[1] + (_ARROW[0] + room / 2) * along
    lines.append([ends[0] - reach[0] * along, ends[1] + reach[1] * along])
    yield Strokes(Paths.of(lines), _THIN, "dimensions")
    yield _arrows([(ends[0], -inward * along), (ends[1], inward * along)], "dimensions")
    x, y = (centre - _CLEARANCE * np.abs(across)).tolist()
    yield Text(text, (x, y), _FIGURES, "dimensions", 0.5, 90 * axis)


def _on_page(view: SheetView, box: SheetBox, points: Floats) -> Floats:
    zoom = max(box.right - box.left, box.bottom - box.top) / (view.extent.max() or 1)
    on_page: Floats = points * zoom + box.centre
    return on_page


def _arrows(arrows: list[tuple[Floats, Floats]], name: str) -> Polygons:
    """Heads, each from its tip and the way that it points."""
    heads = []
    for tip, way in arrows:
        base, wing = tip - _ARROW[0] * way, _ARROW[1] * normalized(way[::-1] * (1, -1))
        heads.append([tip, base + wing, base - wing])
    return Polygons(Paths.of(heads), np.tile(INK_COLOR, (len(heads), 1)), name)
