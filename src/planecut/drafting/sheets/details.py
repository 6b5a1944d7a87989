"""Detail views: a circle on one view, and what it holds again at a larger scale."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from planecut.base.arrays import Floats, Ints, maxima_by, owners_of
from planecut.display_list.curves import Arc, Curves, Shapes, flattened
from planecut.display_list.items import Fills, Item, Markers, Strokes
from planecut.drafting.sheets.annotations import THIN, Target, leader
from planecut.drafting.sheets.layout import PlacedView, SheetBox
from planecut.drafting.sheets.placing import Placer
from planecut.drafting.sheets.requests import Detail
from planecut.geometry.clipping import Clipped, clip_polygons, clip_polylines
from planecut.geometry.paths import Paths
from planecut.geometry.projection import from_target
from planecut.scene.camera import Camera

_SIDES = 96
_SPARE = 1.02  # Of the radius: what the camera sees.
_TOLERANCE = 0.01  # Millimetres.


def mark(placer: Placer, detail: Detail, letter: str, source: PlacedView, box: SheetBox) -> None:
    target = Target(source.on_page(detail.point), detail.radius * source.zoom)
    circles = Arc(tuple(target.centre), target.radius), Arc(box.centre, target.radius * detail.zoom)
    placer.add([Strokes(Curves([circle] for circle in circles), THIN, "details")])
    leader(placer, [target], (letter,), "details")


def close_up(detail: Detail, source: PlacedView, box: SheetBox) -> PlacedView:
    """The source's view of the square round the detail."""
    whole = source.view.camera
    shift = from_target(whole, detail.point)[:2] @ whole.axes[:2]
    camera = Camera(
        whole.eye + shift, whole.target + shift, whole.up, size=whole.size, height=2 * _SPARE * detail.radius
    )
    return PlacedView(source.view._replace(camera=camera), box, source.zoom * detail.zoom)


def within_circle(items: Iterable[Item], box: SheetBox) -> Iterator[Item]:
    centre, radius = np.array(box.centre), (box.right - box.left) / 2
    for item in items:
        if isinstance(item, Strokes):
            flat = flattened(item.lines, _TOLERANCE)
            reaches = maxima_by(owners_of(flat.offsets), np.hypot(*(flat.points - centre).T), len(flat))
            whole, others = np.flatnonzero(reaches < radius), np.flatnonzero(reaches >= radius)
            # Curves that the circle does not cut stay curves.
            kept = item.lines.take(whole), _within(flat.take(others), centre, radius, clip_polylines)[0]
            yield from (item._replace(lines=lines) for lines in kept if len(lines))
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
