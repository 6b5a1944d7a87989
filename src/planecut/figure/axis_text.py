"""The labels and the title of an axis, placed so that none covers another."""

from collections.abc import Sequence
from itertools import combinations, count

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.figure.axis import LAYER, Axis, AxisEdge, tick_sets
from planecut.figure.blocks import Block, Theme, box_of
from planecut.figure.dodging import covered
from planecut.figure.ticks import tick_labels
from planecut.figure.typesetting import typeset
from planecut.scene.camera import Camera

_LONG_TITLE = 4  # Font sizes.
_TURNED_ROW, _LEAST_SHRINKAGE = 0.8, 0.7  # Of the font size.
_LEAST_GAPS = np.array([0.25, -0.4])  # Between given labels, whose boxes are taller than their digits.


def tick_texts(
    axis: Axis, span: Floats, edge: AxisEdge, camera: Camera, theme: Theme, gap: float
) -> tuple[Floats, list[Block], str]:
    """The ticks' places in the picture, those labels that have room, and their common factor."""
    em = theme.font_size
    positions, labels, factor = np.empty((0, 2)), list[Block](), ""
    words: Sequence[str] = ()
    for ticks in filter(len, tick_sets(axis, span)):
        positions = edge.positions(ticks, camera)
        words, factor = tick_labels(ticks) if axis.labels is None else (axis.labels, "")
        pairs = zip(words, positions, strict=True)
        # Moved by their widths along a normal that slopes, the wider ones would leave their ticks' rows.
        beside = Block.beyond if axis.turns_text and abs(edge.normal[0]) > 0.85 else Block.clear_of
        labels = [beside(typeset(word, theme, LAYER), at, edge.normal, gap) for word, at in pairs if word]
        if not _are_crowded(labels, em * (np.full(2, 0.15) if axis.ticks is None else _LEAST_GAPS)):
            return positions, labels, factor
    if axis.ticks is None or not labels:
        return positions, labels, factor
    if not axis.turns_text:
        strides = (labels[::stride] for stride in count(2))
        return positions, next(some for some in strides if not _are_crowded(some, em * _LEAST_GAPS)), factor
    return positions, _turned_labels(words, positions, axis.minor, edge.normal, theme, gap + em / 5), factor


def _turned_labels(
    words: Sequence[str], positions: Floats, minor: Sequence[bool], normal: Floats, theme: Theme, gap: float
) -> list[Block]:
    """Across their axis. They shrink a little to fit, and after that some are left out."""
    closest = np.hypot(*np.diff(positions, axis=0).T).min()
    size = float(np.clip(closest / _TURNED_ROW, _LEAST_SHRINKAGE * theme.font_size, theme.font_size))
    theme, kept = theme._replace(font_size=size), list[int]()
    for number in np.argsort(minor or [False] * len(words), kind="stable"):
        if (
            words[number]
            and (np.hypot(*(positions[kept] - positions[number]).T) >= 0.99 * _TURNED_ROW * size).all()
        ):
            kept.append(number)
    return [
        typeset(words[number], theme, LAYER, angle=_upright_angle(normal)).at(
            positions[number] + normal * (gap + typeset(words[number], theme, LAYER).size[0] / 2)
        )
        for number in sorted(kept)
    ]


def _are_crowded(labels: list[Block], gaps: Floats) -> bool:
    """Whether two are closer than these, across and down."""
    boxes = [Block([], label.box + np.outer((-0.5, 0.5), gaps)) for label in labels]
    return any(a.meets(b) for a, b in combinations(boxes, 2))


def clear_of_others(labels: list[Block], edge: AxisEdge, others: list[Block], em: float) -> list[Block]:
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


def title_text(axis: Axis, text: str, edge: AxisEdge, depth: float, theme: Theme) -> Block:
    """Level, unless it is a long one beside an upright axis, or the axis turns its text."""
    title, middle = typeset(text, theme, LAYER), edge.ends.mean(axis=0)
    if axis.turns_text and title.size[0] > _LONG_TITLE * theme.font_size:
        turned = typeset(text, theme, LAYER, angle=_upright_angle(edge.ends[1] - edge.ends[0]))
        return turned.at(middle + edge.normal * (depth + title.size[1] / 2))
    if abs(edge.normal[0]) > 0.95 and title.size[0] > 1.5 * theme.font_size:
        title = typeset(text, theme, LAYER, angle=90)
    return title.clear_of(middle, edge.normal, depth)
