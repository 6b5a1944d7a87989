"""The exact method to pixels: the vector picture, rasterised."""

from planecut.image import GBuffer, Image, Painted
from planecut.options.settings import Settings, settings_of
from planecut.raster.frames import Frame
from planecut.raster.sections import CutView
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector import exact
from planecut.visibility.view_meshes import meshed_for_pixels
from planecut.writers.canvas import rasterize


def draw(scene: Scene, camera: Camera, settings: Settings) -> Image:
    def paint() -> Painted:
        drawing = exact.draw(scene, camera, settings)
        return Painted(rasterize(drawing, camera.size, settings["threads"]), {"items": len(drawing.items)})

    def trace() -> GBuffer:
        """A z-buffer gives the same faces, and depths too."""
        view = (
            CutView(scene, camera, settings)
            if settings["section"]
            else meshed_for_pixels(scene, camera, settings)
        )
        plain = settings_of({name: settings.get(name) for name in ("style", "cull", "threads", "shading")})
        hits = Frame(scene if view is None else view.scene, camera, plain).trace()
        return hits if view is None else hits._replace(faces=view.original_faces(hits.faces))

    return Image(scene, camera, "exact", paint, trace)
