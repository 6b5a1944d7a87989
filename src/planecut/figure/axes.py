"""Axes with ticks, and the triad.

The axes are edges of the scene's bounding box that lie on its outline in the picture. The model is inside
that outline and all text is outside it, so the two cannot meet.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, count, product

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.display_list.items import Pen
from planecut.errors import InputError
from planecut.figure.annotations import head_corners
from planecut.figure.blocks import Block, Theme, box_of, filled, stroked, typeset
from planecut.figure.ticks import round_ticks, tick_labels
from planecut.scene.camera import Camera

_AXES, _TRIAD = "axes", "triad"
_MOST_TICKS = 7
_TICK = 0.35  # Of the font size.
_PREFERRED = np.array([-0.4, 1.0])  # The side of the page for an axis: below, or else left.


def axes(bounds: Floats, camera: Camera, titles: Sequence[str], theme: Theme) -> Block:
    corners = np.array(list(product(*bounds.T)))
    projected = camera.project(corners)
    if (projected[:, 2] <= 0).any():
        raise InputError("axes need the whole scene in front of the camera: use triad=True")
    em, pen = theme.font_size, Pen(theme.color, theme.line_width)
    lines: list[Block] = []
    texts: list[Block] = []
    for axis in range(3):
        edges = list(_outline_edges(projected[:, :2], axis, em))
        if not edges:
            continue
        first, last, normal = max(edges, key=lambda edge: float(edge[2] @ _PREFERRED))
        places, labels, factor = np.empty((0, 2)), list[Block](), ""
        for ticks in round_ticks(bounds[0, axis], bounds[1, axis], _MOST_TICKS):
            points = np.where(np.arange(3) == axis, ticks[:, None], corners[first])
            places, (words, factor) = camera.project(points)[:, :2], tick_labels(ticks)
            labels = [
                typeset(word, theme, _AXES).clear_of(place, normal, (_TICK + 0.1) * em)
                for word, place in zip(words, places, strict=True)
            ]
            if not any(a.meets(b, 0.15 * em) for a, b in combinations(labels, 2)):
                break
        ends = projected[[first, last], :2]
        lines.append(stroked([ends, *np.stack([places, places + normal * _TICK * em], axis=1)], pen, _AXES))
        texts += [label for label in labels if not any(label.meets(other, 0.4 * em) for other in texts)]
        depth = max((float(np.abs(normal) @ label.size) for label in labels), default=0) + (_TICK + 0.3) * em
        title = _title(f"{titles[axis]} {factor}".strip(), ends, normal, depth, theme)
        while any(title.meets(other) for other in texts):
            title = title.moved(normal * em / 4)
        texts.append(title)
    return Block.of([*lines, *texts])


def _title(text: str, ends: Floats, normal: Floats, depth: float, theme: Theme) -> Block:
    """Level, unless it is a long one beside an upright axis."""
    title = typeset(text, theme, _AXES)
    if abs(normal[0]) > 0.95 and title.size[0] > 1.5 * theme.font_size:
        title = typeset(text, theme, _AXES, angle=90)
    return title.clear_of(ends.mean(axis=0), normal, depth)


def _outline_edges(corners: Floats, axis: int, shortest: float) -> Iterator[tuple[int, int, Floats]]:
    """The box's edges along an axis that have all of it on one side: two corners, and the outward normal."""
    step = 4 >> axis
    for first in (corner for corner in range(8) if not corner & step):
        along = corners[first + step] - corners[first]
        if (length := np.hypot(*along)) >= shortest:
            for normal in np.outer((1, -1), (along[1], -along[0])) / length:
                if ((corners - corners[first]) @ normal).max() <= 1e-6 * length:
                    yield first, first + step, normal


def triad(camera: Camera, titles: Sequence[str], theme: Theme) -> Block:
    """An axis that points at the eye, or away from it, is left out."""
    em, origin = theme.font_size, np.zeros(2)
    pairs = zip(camera.axes[:2].T * 2.6 * em, titles, strict=True)
    tips = [(tip, title) for tip, title in pairs if np.hypot(*tip) >= 0.6 * em]
    blocks: list[Block] = []
    taken = [Block([], box_of(point, 0.2 * em)) for tip, _ in tips for point in np.linspace(origin, tip, 9)]
    for tip, title in tips:
        unit, text = normalized(tip), typeset(title, theme, _TRIAD)
        head = head_corners(tip[None], unit[None], np.array([0.6 * em]))
        shaft = stroked([[origin, tip - unit * 0.5 * em]], Pen(theme.color, 1.4 * theme.line_width), _TRIAD)
        # Straight ahead if that is free, or else to a side, or farther out.
        across = unit[::-1] * (1, -1)
        ways = unit, unit + across, unit - across, across, -across
        places = (text.beyond(tip, way, step * em / 4) for step in count(1) for way in ways)
        taken.append(next(place for place in places if not any(map(place.meets, taken))))
        blocks += [shaft, filled(head, theme.color, _TRIAD), taken[-1]]
    return Block.of(blocks)
