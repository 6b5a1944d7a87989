"""Axes with ticks.

The axes are edges of a box round the model that lie on its outline in the picture. The model is inside
that outline and all text is outside it, so the two cannot meet.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, count, product
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.base.colors import Color
from planecut.base.files import warn
from planecut.display_list.items import Pen
from planecut.errors import InputError
from planecut.figure.blocks import Block, Theme, box_of, stroked, typeset
from planecut.figure.dodging import covered
from planecut.figure.fixtures import Lettering, Surroundings
from planecut.figure.ticks import round_ticks, tick_labels
from planecut.geometry.clipping import clip_to_box, points_along
from planecut.scene.camera import Camera

_AXES = "axes"
_MOST_TICKS = 7
_TICK = 0.35  # Of the font size.
_LONG_TITLE = 4  # Font sizes.
_TURNED_ROW, _LEAST_SHRINKAGE = 0.8, 0.7  # Of the font size.
_LEAST_GAPS = np.array([0.25, -0.4])  # Between given labels, whose boxes are taller than their digits.
_NUMBER = re.compile(r"\W?[\d.,]+\D?")  # With a sign, and a suffix such as k or %.
_ENDLESS = box_of([(0, 0)], 1e100)
_PREFERRED = np.array([-0.4, 1.0])  # The side of the page for an axis: below, or else left.


class Axis(NamedTuple):
    """One direction of a box. Places are in the world, and a pen that is True is the theme's.

    Attributes:
        ticks, labels: places, and a text for each. By default round places, and their numbers.
        minor: for each label, whether it gives way to the others.
        line, marks: the pens of its edge, and of the ticks on that.
        mark_length: in pixels, outward. By default it follows the font.
        grid: the pen of the lines across the walls at its ticks.
        zero: the place and pen of one more such line.
        wall: the colour of the wall that it is normal to.
        turns_text: whether long titles run along it, and crowded labels across it.
        start: the corner at the low end of its edge, from 0 to 7 with 4 for x. By default one on the outline.
    """

    title: str = ""
    ticks: Sequence[float] | Floats | None = None
    labels: Sequence[str] | None = None
    line: Pen | bool = True
    marks: Pen | bool = True
    mark_length: float | None = None
    grid: Pen | bool = False
    zero: tuple[float, Pen] | None = None
    wall: Color | None = None
    label_lettering: Lettering = Lettering()
    title_lettering: Lettering = Lettering()
    turns_text: bool = False
    start: int | None = None
    minor: Sequence[bool] = ()


class BoxAxes(NamedTuple):
    """`axes` as a fixture of a viewport. No text is cut: it moves in a little, or is left out."""

    bounds: Floats
    axes: Sequence[Axis]
    overhang: int | Floats = 0
    """How many pixels they may reach beyond the viewport: all round, or (2, 2) for each side."""

    def drawn(self, around: Surroundings) -> Block:
        if not is_before(self.bounds, around.camera):
            warn("the axes' ticks and titles are left out: part of their box is behind the camera")
            return Block.of([])
        frame = box_of([(0, 0), around.size]) + np.array([[-1], [1]]) * self.overhang - around.offset
        return axes(self.bounds, around.camera, self.axes, around.theme, around.is_sized, frame).moved(
            around.offset
        )


class _AxisEdge(NamedTuple):
    """Where an axis is drawn."""

    axis: int
    start: Floats
    """In the world."""
    ends: Floats
    """(2, 2), in the picture."""
    normal: Floats
    """Outward, in the picture."""

    def places(self, ticks: Floats, camera: Camera) -> Floats:
        return camera.project(np.where(np.arange(3) == self.axis, ticks[:, None], self.start))[:, :2]


def is_before(bounds: Floats, camera: Camera) -> bool:
    """Whether all of the box is in front of the camera, as `axes` needs."""
    return bool((camera.project(list(product(*bounds.T)))[:, 2] > 0).all())


def axes(
    bounds: Floats,
    camera: Camera,
    given: Sequence[Axis | str],
    theme: Theme,
    is_sized: bool = False,
    frame: Floats = _ENDLESS,
) -> Block:
    """The lines and text of three axes, within a (2, 2) box of the picture. A title may stand for an axis."""
    if not is_before(bounds, camera):
        raise InputError("axes need the whole scene in front of the camera: use triad=True")
    themed = Surroundings(camera.size, camera, np.zeros(2), theme, is_sized).themed
    lines: list[Block] = []
    texts: list[Block] = []
    for number, axis in enumerate(Axis(each) if isinstance(each, str) else each for each in given):
        own = themed(axis.label_lettering)
        em = own.font_size
        if (edge := _edge_for(bounds, camera, number, em, axis.ticks is not None, axis.start)) is None:
            continue
        normal, length = edge.normal, _TICK * em if axis.mark_length is None else axis.mark_length
        gap = max(length, _TICK * em)
        # Numbers in the user's own size are thinned, since turned ones may shrink.
        level = axis._replace(turns_text=False) if is_sized and _has_plain_numbers(axis) else axis
        places, labels, factor = _labels(level, bounds[:, number], edge, camera, own, gap + 0.1 * em)
        line = _cut(edge.ends[None], frame)
        marks = _cut(np.stack([places, places + normal * length], 1), frame)
        if axis.line is axis.marks:
            lines.append(in_pen(line + marks, axis.line, theme, _AXES))
        else:
            lines += [in_pen(line, axis.line, theme, _AXES), in_pen(marks, axis.marks, theme, _AXES)]
        depth = max((float(np.abs(normal) @ label.size) for label in labels), default=0) + gap + 0.3 * em
        if axis.ticks is None:
            labels = [label for label in labels if not any(label.meets(other, 0.4 * em) for other in texts)]
        else:
            labels = _clear_of_others(labels, edge, texts, em)
        texts += [_inside(label, frame, em / 2) for label in labels]
        title = _title(axis, f"{axis.title} {factor}".strip(), edge, depth, themed(axis.title_lettering))
        is_turned = axis.turns_text and any(getattr(item, "angle", 0) for item in title.items)
        if not is_turned:
            outward = (title.moved(normal * em / 4 * step) for step in range(1000))
            title = next((place for place in outward if not any(map(place.meets, texts))), title)
        texts.append(_inside(title, frame, depth + em))
    return Block.of([*lines, *texts])


def _has_plain_numbers(axis: Axis) -> bool:
    return not any(axis.minor) and all(map(_NUMBER.fullmatch, axis.labels or ()))


def _edge_for(
    bounds: Floats, camera: Camera, axis: int, shortest: float, is_needed: bool, start: int | None
) -> _AxisEdge | None:
    """One on the outline. An axis that runs away from the eye has none there, but may need another."""
    corners = np.array(list(product(*bounds.T)))
    projected, step = camera.project(corners)[:, :2], 4 >> axis
    outer, inner = list[_AxisEdge](), list[_AxisEdge]()
    for first in (corner for corner in range(8) if not corner & step and start in (None, corner)):
        ends = projected[[first, first + step]]
        along = ends[1] - ends[0]
        if (length := np.hypot(*along)) >= shortest:
            for normal in np.outer((1, -1), (along[1], -along[0])) / length:
                heights = (projected - ends[0]) @ normal
                is_outer = (heights.max() if start is None else heights.mean()) <= 1e-6 * length
                (outer if is_outer else inner).append(_AxisEdge(axis, corners[first], ends, normal))
    if outer or not is_needed:
        return max(outer, key=lambda edge: float(edge.normal @ _PREFERRED), default=None)
    return max(
        inner, key=lambda edge: float((edge.ends.mean(axis=0) + edge.normal) @ _PREFERRED), default=None
    )


def _cut(segments: Floats, frame: Floats) -> list[Floats]:
    inside = clip_to_box(segments, frame[0], frame[1])
    return list(points_along(segments, inside)[inside[:, 0] <= inside[:, 1]])


def _inside(text: Block, frame: Floats, farthest: float) -> Block:
    """Moved into the frame, or left out if that is too far."""
    shift = np.maximum(frame[0] - text.box[0], 0) + np.minimum(frame[1] - text.box[1], 0)
    return text.moved(shift) if np.abs(shift).max() <= farthest else Block.of([])


def in_pen(lines: list[Floats], pen: Pen | bool, theme: Theme, name: str) -> Block:
    if pen is False:
        return Block.of([])
    return stroked(lines, Pen(theme.color, theme.line_width) if pen is True else pen, name)


def tick_sets(axis: Axis, span: Floats) -> Iterator[Floats]:
    """From the fullest to ever fewer."""
    if axis.ticks is not None:
        yield np.asarray(axis.ticks, np.float64)
    elif span[0] < span[1]:
        yield from round_ticks(span[0], span[1], _MOST_TICKS)


def _labels(
    axis: Axis, span: Floats, edge: _AxisEdge, camera: Camera, theme: Theme, gap: float
) -> tuple[Floats, list[Block], str]:
    """The ticks' places in the picture, those labels that have room, and their common factor."""
    em = theme.font_size
    places, labels, factor = np.empty((0, 2)), list[Block](), ""
    words: Sequence[str] = ()
    for ticks in filter(len, tick_sets(axis, span)):
        places = edge.places(ticks, camera)
        words, factor = tick_labels(ticks) if axis.labels is None else (axis.labels, "")
        pairs = zip(words, places, strict=True)
        # Moved by their widths along a normal that slopes, the wider ones would leave their ticks' rows.
        beside = Block.beyond if axis.turns_text and abs(edge.normal[0]) > 0.85 else Block.clear_of
        labels = [beside(typeset(word, theme, _AXES), at, edge.normal, gap) for word, at in pairs if word]
        if not _are_crowded(labels, em * (np.full(2, 0.15) if axis.ticks is None else _LEAST_GAPS)):
            return places, labels, factor
    if axis.ticks is None or not labels:
        return places, labels, factor
    if not axis.turns_text:
        strides = (labels[::stride] for stride in count(2))
        return places, next(some for some in strides if not _are_crowded(some, em * _LEAST_GAPS)), factor
    return places, _turned_labels(words, places, axis.minor, edge.normal, theme, gap + em / 5), factor


def _turned_labels(
    words: Sequence[str], places: Floats, minor: Sequence[bool], normal: Floats, theme: Theme, gap: float
) -> list[Block]:
    """Across their axis. They shrink a little to fit, and after that some are left out."""
    closest = np.hypot(*np.diff(places, axis=0).T).min()
    size = float(np.clip(closest / _TURNED_ROW, _LEAST_SHRINKAGE * theme.font_size, theme.font_size))
    theme, kept = theme._replace(font_size=size), list[int]()
    for number in np.argsort(minor or [False] * len(words), kind="stable"):
        if (
            words[number]
            and (np.hypot(*(places[kept] - places[number]).T) >= 0.99 * _TURNED_ROW * size).all()
        ):
            kept.append(number)
    return [
        typeset(words[number], theme, _AXES, angle=_upright_angle(normal)).at(
            places[number] + normal * (gap + typeset(words[number], theme, _AXES).size[0] / 2)
        )
        for number in sorted(kept)
    ]


def _are_crowded(labels: list[Block], gaps: Floats) -> bool:
    """Whether two are closer than these, across and down."""
    boxes = [Block([], label.box + np.outer((-0.5, 0.5), gaps)) for label in labels]
    return any(a.meets(b) for a, b in combinations(boxes, 2))


def _clear_of_others(labels: list[Block], edge: _AxisEdge, others: list[Block], em: float) -> list[Block]:
    """Each steps clear of other axes' text: along its axis, or outward if it would run into a neighbour."""
    labels, normal = labels.copy(), edge.normal
    taken = np.reshape([other.box for other in others if other.items], (-1, 2, 2)) + box_of((0, 0), 0.15 * em)
    for number, label in enumerate(labels):
        inward = normalized(edge.ends.mean(axis=0) - label.box.mean(axis=0))
        ways = (inward - (inward @ normal - 0.5) * normal, 8), (normal, 24)
        steps = np.concatenate([np.outer(np.arange(most + 1), way * em / 8) for way, most in ways])
        boxes = label.box + steps[:, None]
        crowding = covered(boxes, np.delete([own.box for own in labels], number, axis=0))
        is_free = (covered(boxes, taken) == 0) & (crowding <= crowding[0])
        labels[number] = label.moved(steps[is_free.argmax()])
    return labels


def _upright_angle(direction: Floats) -> float:
    """Of text that runs along this line of the page, and is not upside down."""
    return float(90 - (90 - np.degrees(np.arctan2(-direction[1], direction[0])) + 10) % 180 + 10)


def _title(axis: Axis, text: str, edge: _AxisEdge, depth: float, theme: Theme) -> Block:
    """Level, unless it is a long one beside an upright axis, or the axis turns its text."""
    title, middle = typeset(text, theme, _AXES), edge.ends.mean(axis=0)
    if axis.turns_text and title.size[0] > _LONG_TITLE * theme.font_size:
        turned = typeset(text, theme, _AXES, angle=_upright_angle(edge.ends[1] - edge.ends[0]))
        return turned.at(middle + edge.normal * (depth + title.size[1] / 2))
    if abs(edge.normal[0]) > 0.95 and title.size[0] > 1.5 * theme.font_size:
        title = typeset(text, theme, _AXES, angle=90)
    return title.clear_of(middle, edge.normal, depth)
