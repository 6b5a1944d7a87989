"""The exact method to pixels: the vector picture, rasterised."""

import numpy as np

from planecut.image import GBuffer, Image, Painted
from planecut.options.settings import Settings, settings_of
from planecut.raster.frames import Frame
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
        view = meshed_for_pixels(scene, camera, settings)
        hits = _trace(scene if view is None else view.scene, camera, settings)
        return hits if view is None else hits._replace(faces=view.original_faces(hits.faces))

    return Image(scene, camera, "exact", paint, trace)


def _trace(scene: Scene, camera: Camera, settings: Settings) -> GBuffer:
    """A z-buffer gives the same faces, and depths too. A section's caps are numbered after the faces."""
    kept = {"style": settings["style"], "cull": settings["cull"], "threads": settings["threads"]}
    plain = settings_of({**kept, "shading": settings["shading"]})
    if settings["section"] is None:
        return Frame(scene, camera, plain).trace()
    from planecut.vector.edges.model import EdgeModel

    section = EdgeModel.seen_by(camera, scene, settings, settings["threads"], settings["style"]).section
    assert section is not None
    hits = Frame(section.capped, camera, plain).trace()
    caps = scene.face_count + np.arange(section.capped.face_count - len(section.faces))
    return hits._replace(faces=np.concatenate([section.faces, caps, [-1]]).astype(np.int32)[hits.faces])
