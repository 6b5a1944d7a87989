"""The painter's algorithm to pixels: each polygon covers those before it, and no depth is compared."""

from planecut.image import Image
from planecut.options.settings import Settings
from planecut.raster.frames import Frame, Order, Rule
from planecut.raster.images import image_of
from planecut.raster.ordering import in_depth_order, in_tree_order
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene


def draw(scene: Scene, camera: Camera, settings: Settings) -> Image:
    def back_to_front() -> Order:
        order = settings["order"] or "bsp"
        if order == "bsp":
            pieces = in_tree_order(scene, camera, settings["threads"])
        else:
            pieces = in_depth_order(scene, camera, order)
        return Order(pieces, Rule.LAST, len(pieces.triangles))

    return image_of(Frame(scene, camera, settings, back_to_front), "painter")
