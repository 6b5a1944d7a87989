"""The kernel's rings as lit fills, and the order in which layers are painted."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats, groups_of
from planecut.base.jobs import in_chunks
from planecut.display_list.items import Fills, Item
from planecut.display_list.paints import SolidPaint
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.shading import shaded_colors
from planecut.visibility.kernel import OPAQUE, Rings

Layered = tuple[int, Item]
"""An item, and the kernel's layer for it."""


def surfaces_of(scene: Scene, camera: Camera, rings: Rings, settings: Settings) -> Iterator[Layered]:
    if settings["style"] == "unlit":
        return fills_of(scene, rings, scene.face_colors[rings.faces])
    rings, reached = in_light(scene, camera, rings, settings)
    colors = np.empty((len(rings.faces), 4))

    def shade(rows: slice) -> None:
        lit = None if reached is None else reached[rows]
        colors[rows] = shaded_colors(scene, camera, rings.faces[rows], threads=1, reached=lit)

    in_chunks(shade, len(colors), settings["threads"])
    return fills_of(scene, rings, colors)


def in_light(scene: Scene, camera: Camera, rings: Rings, settings: Settings) -> tuple[Rings, Floats | None]:
    """With shadows or lamps, the rings cut wherever the light changes, and their share of each light."""
    if not settings["shadows"] and all(light.position is None for light in scene.lights):
        return rings, None
    from planecut.vector.shadows import lit_rings

    lit = lit_rings(
        scene,
        camera,
        rings,
        shadows=bool(settings["shadows"]),
        cull=settings["cull"],
        threads=settings["threads"],
    )
    return lit.rings, lit.fractions


def in_paint_order(items: list[Layered]) -> list[Item]:
    """Opaque fills, then the layers from the back. Within a layer, items keep their order."""
    return [item for _, item in sorted(items, key=lambda pair: (pair[0] != OPAQUE, -pair[0]))]


def fills_of(scene: Scene, rings: Rings, colors: Floats) -> Iterator[Layered]:
    """The kernel's rings, given the RGBA of each."""
    parts = scene.face_parts[rings.faces]
    if len(parts) and rings.layers.max() == OPAQUE:
        yield OPAQUE, Fills(rings.paths, SolidPaint(colors), parts, scene.part_names)
        return
    for layer, chosen in groups_of(rings.layers):
        yield (
            layer,
            Fills(rings.paths.take(chosen), SolidPaint(colors[chosen]), parts[chosen], scene.part_names),
        )
