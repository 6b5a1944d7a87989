"""Pixels of any method, over the shadow that vector pictures have on their floor."""

import numpy as np

from planecut.display_list.items import DisplayList
from planecut.image import GBuffer, Image, Painted, blend_into
from planecut.options.settings import Settings
from planecut.vector.floor import floor_shadow
from planecut.writers.canvas import rasterize


def on_floor(image: Image, settings: Settings) -> Image:
    """The image, which has no background, over the floor's shadow and the background."""
    scene, camera = image.scene, image.camera

    def paint() -> Painted:
        floor = DisplayList(
            camera.size, floor_shadow(scene, camera, settings), background=settings["background"]
        )
        rgba = rasterize(floor, camera.size, settings["threads"])
        rows, columns = np.nonzero(image.rgba[..., 3])
        blend_into(rgba, rows, columns, image.rgba[rows, columns] / 255)
        return Painted(rgba, {name: count for name, count in image.stats.items() if name != "seconds"})

    return Image(
        scene, camera, image.method, paint, lambda: GBuffer(image.faces, image.depth, lambda: image.normals)
    )
