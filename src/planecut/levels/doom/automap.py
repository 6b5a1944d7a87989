"""A map from above, coloured as Doom's automap is."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from planecut.base.colors import as_color
from planecut.display_list.items import Item, Markers, Pen, Strokes
from planecut.drawing import Drawing
from planecut.geometry.paths import Paths
from planecut.levels.doom.records import Line

if TYPE_CHECKING:
    from planecut.levels.doom.map import DoomMap

_LONGEST_SIDE, _MARGIN = 1000, 10
_PENS = {
    "borders": Pen("#d5d8de", 0.4),
    "lintels": Pen("#d9b84a", 0.5),
    "steps": Pen("#a9754a", 0.6),
    "doors": Pen("#2f7fd1", 1.0),
    "walls": Pen("#23272f", 1.0),
}
_START_COLOR = "#d6382b"


def draw_automap(level: "DoomMap") -> Drawing:
    low, high = level.segments.min(axis=(0, 1)), level.segments.max(axis=(0, 1))
    scale = (_LONGEST_SIDE - 2 * _MARGIN) / (high - low).max()
    corner, axes = np.array([low[0], high[1]]), np.array([scale, -scale])
    kinds = defaultdict(list)
    for number, line in enumerate(level.lines):
        kinds[_kind(line, level)].append(number)
    items: list[Item] = [
        Strokes(Paths.of((level.segments[kinds[kind]] - corner) * axes + _MARGIN), pen, kind)
        for kind, pen in _PENS.items()
        if kind in kinds
    ]
    if level.start:
        centre = (np.array([level.start[:2]]) - corner) * axes + _MARGIN
        items.append(Markers(centre, as_color(_START_COLOR)[None], 8, "start"))
    width, height = np.ceil((high - low) * scale).tolist()
    return Drawing((width + 2 * _MARGIN, height + 2 * _MARGIN), items)


def _kind(line: Line, level: "DoomMap") -> str:
    if not (line.front and line.back):
        return "walls"
    numbers = line.front.sector, line.back.sector
    front, back = (level.sectors[number] for number in numbers)
    if any(n in level.doors and level.sectors[n].floor >= level.sectors[n].ceiling for n in numbers):
        return "doors"
    return "steps" if front.floor != back.floor else "lintels" if front.ceiling != back.ceiling else "borders"
