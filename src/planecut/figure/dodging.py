"""Places for labels that would cover one another, or the furniture."""

from collections.abc import Iterable

import numpy as np

from planecut.base.arrays import Floats, segments_along
from planecut.display_list.curves import flattened
from planecut.display_list.items import Item, Strokes, Text, axes_of
from planecut.display_list.lettering import CAP_HEIGHT, baseline_of
from planecut.figure.blocks import box_of
from planecut.geometry.clipping import clip_to_box
from planecut.geometry.dashes import dashed

_RADII = np.array([0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6])  # In font sizes.
_TURNS = np.exp(2j * np.pi * (np.arange(16) + 12) / 16)  # From straight up.
_STEPS = np.append(0, np.outer(_RADII, _TURNS)).view(np.float64).reshape(-1, 2)
_MOST_NEIGHBOURS = 200  # Among more, no place is free.


def dodges(boxes: Floats, fixed: Floats, *, em: float, page: Floats | None) -> Floats:
    """(n, 2): for each box in turn, the shortest step that clears those before it and the fixed ones.

    If none does, the step that covers the least of them.
    """
    taken, shifts = np.concatenate([fixed, boxes]), np.zeros((len(boxes), 2))
    reach = _RADII[-1] * em
    for number, box in enumerate(boxes):
        others = taken[: len(fixed) + number]
        near = others[((others[:, 0] < box[1] + reach) & (others[:, 1] > box[0] - reach)).all(axis=1)]
        if len(near) > _MOST_NEIGHBOURS or not covered(box[None], near)[0]:
            continue
        steps = _STEPS * em
        if page is not None:
            steps = steps.clip(np.minimum(page[0] - box[0], 0), np.maximum(page[1] - box[1], 0))
        shifts[number] = steps[covered(box + steps[:, None], near).argmin()]
        taken[len(others)] += shifts[number]
    return shifts


def boxes_over(items: Iterable[Item], em: float) -> Floats:
    """(n, 2, 2): boxes that cover the text and the lines, a short stretch each."""
    boxes = [np.empty((0, 2, 2))]
    for item in items:
        if isinstance(item, Text):
            ends = baseline_of(item)
            boxes.append(box_of([ends, ends + axes_of(item)[1] * CAP_HEIGHT * item.size], 0.1 * em)[None])
        elif isinstance(item, Strokes):
            dashes = dashed(flattened(item.lines, em / 10), (em / 2, em / 10))
            boxes.append(
                np.sort(segments_along(dashes.points, dashes.offsets)[0], 1) + box_of((0, 0), em / 10)
            )
    return np.concatenate(boxes)


def between_boxes(start: Floats, end: Floats, boxes: Floats) -> Floats:
    """(n, 2, 2): the stretches of a leader that cross none of them."""
    low, high = np.minimum(start, end), np.maximum(start, end)
    near = boxes[((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1)]
    spans = clip_to_box(np.array([[start, end]]), near[:, :1], near[:, 1:])
    spans = spans[spans[:, 0] < spans[:, 1]]
    spans = spans[np.argsort(spans[:, 0])]
    free = np.column_stack([np.append(0, np.maximum.accumulate(spans[:, 1])), np.append(spans[:, 0], 1)])
    return np.asarray(start + free[free[:, 1] - free[:, 0] > 1e-9, :, None] * (end - start))


def covered(boxes: Floats, others: Floats) -> Floats:
    """The area that each box shares with the others."""
    sides = np.minimum(boxes[:, None, 1], others[:, 1]) - np.maximum(boxes[:, None, 0], others[:, 0])
    return np.asarray(sides.clip(0).prod(axis=2).sum(axis=1))
