"""The exact method to pixels: the vector picture, rasterised."""

import numpy as np

from planecut.base.arrays import Floats, Indices, owners_of, steps_of, successors_of
from planecut.image import GBuffer, Image, Painted
from planecut.options.settings import Settings, settings_of
from planecut.raster.frames import Frame
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector import exact
from planecut.visibility.kernel import Rings
from planecut.visibility.view_meshes import meshed_for_pixels
from planecut.writers.canvas import rasterize

UNDECIDED = -2
"""Where rings overlap, which they do by less than a thousandth of a pixel."""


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
    flat = settings_of({**kept, "shading": "flat"})
    if settings["section"] is None:
        return Frame(scene, camera, flat).trace()
    from planecut.vector.edges.model import EdgeModel

    section = EdgeModel.seen_by(camera, scene, settings, settings["threads"], settings["style"]).section
    assert section is not None
    hits = Frame(section.capped, camera, flat).trace()
    caps = scene.face_count + np.arange(section.capped.face_count - len(section.faces))
    return hits._replace(faces=np.concatenate([section.faces, caps, [-1]]).astype(np.int32)[hits.faces])


def faces_of(rings: Rings, size: tuple[int, int], offset: tuple[float, float] = (0.5, 0.5)) -> Indices:
    """(height, width): the face whose ring holds one point in each pixel; -1 for none, or `UNDECIDED`."""
    start = rings.paths.points - offset
    end = start[successors_of(rings.paths.offsets)]
    top, bottom = np.sort(np.ceil([start[:, 1], end[:, 1]]).clip(0, size[1]).astype(np.int64), axis=0)
    edges, steps = steps_of(bottom - top)
    rows, start, step = top[edges] + steps, start[edges], (end - start)[edges]
    columns = np.ceil(start[:, 0] + step[:, 0] * (rows - start[:, 1]) / step[:, 1]).clip(0, size[0])
    indices, entering = rows * (size[0] + 1) + columns.astype(np.int64), -np.sign(step[:, 1])

    def summed_along_rows(weights: Floats) -> Floats:
        changes = np.bincount(indices, weights, size[1] * (size[0] + 1)).reshape(size[1], -1)
        return changes.cumsum(axis=1, dtype=np.float64)[:, :-1]

    numbers = rings.faces[owners_of(rings.paths.offsets)[edges]] + 1
    counts, sums = summed_along_rows(entering), summed_along_rows(entering * numbers)
    return np.where((counts == 1) | (counts == 0) & (sums == 0), sums - 1, UNDECIDED).astype(np.int32)
