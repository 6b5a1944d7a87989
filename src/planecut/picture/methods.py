"""Hands a view to the method that draws it, which is loaded only then."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

import numpy as np

from planecut.options.settings import (
    Settings,
)
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.visibility.view_meshes import meshed_for_pixels, numbered_mesh

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.image import Image

# Each module has `draw(scene, camera, settings)`.
_PIXEL_MODULES = {name: f"planecut.raster.{name}" for name in ("exact", "painter", "warnock", "zbuffer")}
_PIXEL_MODULES["ray"] = "planecut.raytrace"
_VECTOR_MODULES = {
    "warnock": "planecut.raster.warnock_vectors",
    "exact": "planecut.vector.exact",
    "painter": "planecut.raster.painter_vectors",
}


def drawing_of(scene: Scene, camera: Camera, settings: Settings, method: str) -> "Drawing":
    if settings["section"] and method != "exact":
        from planecut.raster.sections import CutView

        cut = CutView(scene, camera, settings)
        drawing = drawing_of(cut.scene, camera, cut.settings, method)
        drawing.items += cut.overlay()
        return drawing
    return cast("Drawing", import_module(_VECTOR_MODULES[method]).draw(scene, camera, settings))


def image_of(scene: Scene, camera: Camera, settings: Settings, method: str) -> "Image":
    if settings["floor"]:
        from planecut.raster.floor import on_floor

        bare: Settings = {**settings, "floor": False, "background": None}
        return on_floor(image_of(scene, camera, bare, method), settings)
    if settings["section"] and method != "exact":
        from planecut.figure.pixels import on_page
        from planecut.raster.sections import CutView

        cut = CutView(scene, camera, settings)
        faces = image_of(cut.scene, camera, cut.settings, method)
        marked = on_page(
            [faces], [np.zeros(2, int)], camera.size, lambda: [[], cut.overlay()], settings, True
        )
        return marked.of_original(scene, cut.original_faces)
    # The ray method solves exact shapes, and the exact one meshes them as it does for vectors.
    meshed = numbered_mesh if method == "ray" else meshed_for_pixels
    view = None if method == "exact" else meshed(scene, camera, settings)
    image: Image = import_module(_PIXEL_MODULES[method]).draw(view.scene if view else scene, camera, settings)
    return image.of_original(scene, view.original_faces) if view else image
