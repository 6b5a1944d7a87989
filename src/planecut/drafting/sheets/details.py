"""Detail views: a circle on one view, and what it holds again at a larger scale."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.display_list.curves import Arc, Curves, Shapes, flattened
from planecut.display_list.items import Fills, Item, Markers, Strokes, placed
from planecut.drafting.sheets.annotations import THIN, Target, leader
from planecut.drafting.sheets.layout import PlacedView, SheetBox
from planecut.drafting.sheets.placing import Placer
from planecut.drafting.sheets.requests import Detail
from planecut.geometry.clipping import Clipped, clip_polygons, clip_polylines
from planecut.geometry.paths import Paths

_SIDES = 96
_TOLERANCE = 0.01  # Millimetres.


def mark(placer: Placer, detail: Detail, letter: str, source: PlacedView, box: SheetBox) -> None:
    target = Target(source.on_page(detail.point), detail.radius * source.zoom)
    circles = Arc(tuple(target.centre), target.radius), Arc(box.centre, target.radius * detail.zoom)
    placer.add([Strokes(Curves([circle] for circle in circles), THIN, "details")])
    leader(placer, [target], (letter,), "details")


def enlarged(items: Iterable[Item], detail: Detail, source: PlacedView, box: SheetBox) -> Iterator[Item]:
    centre, radius = np.array(box.centre), (box.right - box.left) / 2
    offset = centre - detail.zoom * source.on_page(detail.point)
    for item in (placed(item, detail.zoom, offset) for item in items):
        if isinstance(item, Strokes):
            if len(lines := _within(item.lines, centre, radius, clip_polylines)[0]):
                yield item._replace(lines=lines)
        elif isinstance(item, Fills):
            rings, sources = _within(item.rings, centre, radius, clip_polygons)
            if len(rings):
                yield item.take(sources)._replace(rings=rings)
        elif isinstance(item, Markers):
            is_in = np.linalg.norm(item.centres - centre, axis=1) <= radius
            if is_in.any():
                yield item._replace(centres=item.centres[is_in], colors=item.colors[is_in])


def _within(
    shapes: Shapes, centre: Floats, radius: float, clip: Callable[[Ints, Floats], Clipped]
) -> tuple[Paths, Ints]:
    """What lies in the circle, and the number that each had."""
    paths = flattened(shapes, _TOLERANCE)
    sources = np.arange(len(paths))
    for angle in np.linspace(0, 2 * np.pi, _SIDES, endpoint=False):
        if len(paths):
            heights = radius - (paths.points - centre) @ (np.cos(angle), np.sin(angle))
            blend, offsets, kept = clip(paths.offsets, heights)
            paths, sources = Paths(blend.of(paths.points), offsets), sources[kept]
    return paths, sources
