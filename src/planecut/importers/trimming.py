"""What clipping planes leave of a figure's objects."""

from collections.abc import Iterable

from planecut.scene.objects import Geometry
from planecut.scene.plane import Plane
from planecut.scene.scene import Scene
from planecut.scene.section import uncapped


def trimmed(objects: Iterable[Geometry], planes: Iterable[Plane]) -> list[Geometry]:
    """Without what lies beyond any of the planes. The cuts stay open."""
    kept = list(objects)
    for plane in planes:
        kept = [part for item in kept for part in _before(item, plane)]
    return kept


def _before(item: Geometry, plane: Plane) -> Iterable[Geometry]:
    if ((item.vertices - plane.point) @ plane.normal <= 0).all():
        return [item]
    scene = Scene(item)
    is_beyond = (scene.used_vertices - plane.point) @ plane.normal > 0
    if is_beyond.all():
        return []
    return uncapped(scene, plane).objects if is_beyond.any() else [item]
