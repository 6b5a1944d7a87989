"""Axes with ticks.

The axes are edges of a box round the model that lie on its outline in the picture. The model is inside
that outline and all text is outside it, so the two cannot meet.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.files import warn
from planecut.errors import InputError
from planecut.figure.axis import LAYER, Axis, AxisEdge, in_pen
from planecut.figure.axis_text import clear_of_others, tick_texts, title_text
from planecut.figure.blocks import Block, Theme, box_of
from planecut.figure.fixtures import DrawingContext
from planecut.geometry.clipping import clip_to_box, points_along
from planecut.geometry.planar import box_corners
from planecut.scene.camera import Camera

_TICK = 0.35  # Of the font size.
_NUMBER = re.compile(r"\W?[\d.,]+\D?")  # With a sign, and a suffix such as k or %.
_ENDLESS = box_of([(0, 0)], 1e100)
_PREFERRED = np.array([-0.4, 1.0])  # The side of the page for an axis: below, or else left.


class BoxAxes(NamedTuple):
    """`axes` as a fixture of a viewport. No text is cut: it moves in a little, or is left out."""

    bounds: Floats
    axes: Sequence[Axis]
    overhang: int | Floats = 0
    """How many pixels they may reach beyond the viewport: all round, or (2, 2) for each side."""

    def drawn(self, context: DrawingContext) -> Block:
        if not is_before(self.bounds, context.camera):
            warn("the axes' ticks and titles are left out: part of their box is behind the camera")
            return Block.of([])
        frame = box_of([(0, 0), context.size]) + np.array([[-1], [1]]) * self.overhang - context.offset
        return axes(self.bounds, context.camera, self.axes, context.theme, context.is_sized, frame).moved(
            context.offset
        )


def is_before(bounds: Floats, camera: Camera) -> bool:
    """Whether all of the box is in front of the camera, as `axes` needs."""
    return bool((camera.project(box_corners(bounds))[:, 2] > 0).all())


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
    themed = DrawingContext(camera.size, camera, np.zeros(2), theme, is_sized).themed
    lines: list[Block] = []
    texts: list[Block] = []
    for number, axis in enumerate(Axis(each) if isinstance(each, str) else each for each in given):
        own = themed(axis.label_text_style)
        em = own.font_size
        if (edge := _edge_for(bounds, camera, number, em, axis.ticks is not None, axis.start)) is None:
            continue
        normal, length = edge.normal, _TICK * em if axis.mark_length is None else axis.mark_length
        gap = max(length, _TICK * em)
        # Numbers in the user's own size are thinned, since turned ones may shrink.
        level = axis._replace(turns_text=False) if is_sized and _has_plain_numbers(axis) else axis
        positions, labels, factor = tick_texts(level, bounds[:, number], edge, camera, own, gap + 0.1 * em)
        line = _cut(edge.ends[None], frame)
        marks = _cut(np.stack([positions, positions + normal * length], 1), frame)
        if axis.line is axis.marks:
            lines.append(in_pen(line + marks, axis.line, theme, LAYER))
        else:
            lines += [in_pen(line, axis.line, theme, LAYER), in_pen(marks, axis.marks, theme, LAYER)]
        depth = max((float(np.abs(normal) @ label.size) for label in labels), default=0) + gap + 0.3 * em
        if axis.ticks is None:
            labels = [label for label in labels if not any(label.meets(other, 0.4 * em) for other in texts)]
        else:
            labels = clear_of_others(labels, edge, texts, em)
        texts += [_inside(label, frame, em / 2) for label in labels]
        title = title_text(axis, f"{axis.title} {factor}".strip(), edge, depth, themed(axis.title_text_style))
        is_turned = axis.turns_text and any(getattr(item, "angle", 0) for item in title.items)
        if not is_turned:
            outward = (title.moved(normal * em / 4 * step) for step in range(1000))
            title = next((position for position in outward if not any(map(position.meets, texts))), title)
        texts.append(_inside(title, frame, depth + em))
    return Block.of([*lines, *texts])


def _has_plain_numbers(axis: Axis) -> bool:
    return not any(axis.minor) and all(map(_NUMBER.fullmatch, axis.labels or ()))


def _edge_for(
    bounds: Floats, camera: Camera, axis: int, shortest: float, is_needed: bool, start: int | None
) -> AxisEdge | None:
    """One on the outline. An axis that runs away from the eye has none there, but may need another."""
    corners = box_corners(bounds)
    projected, step = camera.project(corners)[:, :2], 4 >> axis
    outer, inner = list[AxisEdge](), list[AxisEdge]()
    for first in (corner for corner in range(8) if not corner & step and start in (None, corner)):
        ends = projected[[first, first + step]]
        along = ends[1] - ends[0]
        if (length := np.hypot(*along)) >= shortest:
            for normal in np.outer((1, -1), (along[1], -along[0])) / length:
                heights = (projected - ends[0]) @ normal
                is_outer = (heights.max() if start is None else heights.mean()) <= 1e-6 * length
                (outer if is_outer else inner).append(AxisEdge(axis, corners[first], ends, normal))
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
