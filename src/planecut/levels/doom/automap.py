"""A map from above, coloured as Doom's automap is."""

from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from planecut.base.colors import as_color
from planecut.display_list.items import Item, Markers, Pen, Strokes
from planecut.drawing import Drawing
from planecut.geometry.paths import Paths
from planecut.levels.doom.records import Linedef, Sector, Start, segments_of

_LONGEST_SIDE, _MARGIN = 1000, 10
_PENS = {
    "borders": Pen("#d5d8de", 0.4),
    "lintels": Pen("#d9b84a", 0.5),
    "steps": Pen("#a9754a", 0.6),
    "doors": Pen("#2f7fd1", 1.0),
    "walls": Pen("#23272f", 1.0),
}
_START_COLOR = "#d6382b"


def draw_automap(
    lines: Sequence[Linedef], sectors: Sequence[Sector], doors: Container[int], start: Start | None
) -> Drawing:
    segments = segments_of(lines)
    low, high = segments.min(axis=(0, 1)), segments.max(axis=(0, 1))
    scale = (_LONGEST_SIDE - 2 * _MARGIN) / (high - low).max()
    corner, axes = np.array([low[0], high[1]]), np.array([scale, -scale])
    kinds = defaultdict(list)
    for number, line in enumerate(lines):
        kinds[_kind(line, sectors, doors)].append(number)
    items: list[Item] = [
        Strokes(Paths.uniform((segments[kinds[kind]] - corner) * axes + _MARGIN), pen, kind)
        for kind, pen in _PENS.items()
        if kind in kinds
    ]
    if start:
        centre = (np.array([start[:2]]) - corner) * axes + _MARGIN
        items.append(Markers(centre, as_color(_START_COLOR)[None], 8, "start"))
    width, height = np.ceil((high - low) * scale).tolist()
    return Drawing((width + 2 * _MARGIN, height + 2 * _MARGIN), items)


def _kind(line: Linedef, sectors: Sequence[Sector], doors: Container[int]) -> str:
    if not (line.front and line.back):
        return "walls"
    numbers = line.front.sector, line.back.sector
    front, back = (sectors[number] for number in numbers)
    if any(n in doors and sectors[n].floor >= sectors[n].ceiling for n in numbers):
        return "doors"
    return "steps" if front.floor != back.floor else "lintels" if front.ceiling != back.ceiling else "borders"
