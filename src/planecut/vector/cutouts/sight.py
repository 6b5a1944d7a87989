"""Which faces of a crowd have any effect on a picture."""

from collections.abc import Sequence

import numpy as np

from planecut.base.arrays import Bools, Ints, groups_of, take_runs
from planecut.options.settings import Settings
from planecut.scene.camera import Camera, planes_of
from planecut.scene.plane import spared, vertex_heights
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of
from planecut.vector.shadows.light_views import views_of
from planecut.vector.textures.burial import are_buried, are_drawn


def are_seen(scene: Scene, faces: Ints, cameras: Sequence[Camera], settings: Settings) -> Bools:
    """For every face, whether it is one of these, and a camera or a light that casts shadows may see it."""
    corners, offsets = take_runs(scene.offsets, faces)
    views = [(camera, are_drawn(scene, camera, settings)) for camera in cameras]
    if settings["shadows"] or settings["floor"]:
        points, every = scene.vertices[scene.corners[corners]], np.ones(scene.face_count, bool)
        lights = (light for camera in cameras for light in lights_of(scene, camera) if light.casts_shadow)
        views += [(view, every) for light in lights for view in views_of(points, light, scene)]

    # A section takes or leaves each cell between its planes as a whole, so a face hides only within its cell.
    cells, seen = np.zeros(len(faces), np.int64), np.zeros(scene.face_count, bool)
    if settings["section"] is not None:
        planes = planes_of(settings["section"], scene, cameras[0])
        sides = np.sign(vertex_heights(scene, planes))[scene.corners[corners]]
        low, high = (extreme.reduceat(sides, offsets[:-1]) for extreme in (np.minimum, np.maximum))
        keys = np.column_stack([low, spared(scene, planes)[faces]])
        cells = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        seen[faces] = (low != high).any(axis=1)
    whole = ~seen[faces]
    for _, members in groups_of(cells[whole]):
        cell = faces[whole][members]
        for camera, are_shown in views:
            own = cell[are_shown[cell]]
            seen[own] |= ~are_buried(scene, camera, own, settings["threads"])
    return seen
