"""Detail views: a circle on one view, and its lines again at a larger scale."""

from collections.abc import Iterable, Iterator

import numpy as np

from planecut.display_list.curves import Arc, Curves, flattened
from planecut.display_list.items import Item, Strokes, placed
from planecut.drafting.sheets.annotations import THIN, Target, leader
from planecut.drafting.sheets.layout import PlacedView, SheetBox
from planecut.drafting.sheets.placing import Placer
from planecut.drafting.sheets.requests import Detail
from planecut.geometry.clipping import clip_polylines
from planecut.geometry.paths import Paths

_SIDES = 96
_TOLERANCE = 0.01  # Millimetres.


def mark(placer: Placer, detail: Detail, letter: str, source: PlacedView, box: SheetBox) -> None:
    target = Target(source.on_page(detail.point), detail.radius * source.zoom)
    circles = Arc(tuple(target.centre), target.radius), Arc(box.centre, target.radius * detail.zoom)
    placer.add([Strokes(Curves([circle] for circle in circles), THIN, "details")])
    leader(placer, [target], (letter,), "details")


def enlarged(items: Iterable[Item], detail: Detail, source: PlacedView, box: SheetBox) -> Iterator[Strokes]:
    centre, radius = np.array(box.centre), (box.right - box.left) / 2
    offset = centre - detail.zoom * source.on_page(detail.point)
    for item in (placed(item, detail.zoom, offset) for item in items):
        if isinstance(item, Strokes):
            lines = flattened(item.lines, _TOLERANCE)
            for angle in np.linspace(0, 2 * np.pi, _SIDES, endpoint=False):
                if len(lines):
                    heights = radius - (lines.points - centre) @ (np.cos(angle), np.sin(angle))
                    blend, offsets, _ = clip_polylines(lines.offsets, heights)
                    lines = Paths(blend.of(lines.points), offsets)
            if len(lines):
                yield item._replace(lines=lines)
