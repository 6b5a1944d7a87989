"""The visible rings, cut into the few tones that hatching has."""

from collections.abc import Iterator

import numpy as np

from planecut._core import contours
from planecut.base.arrays import Floats, Indices, Ints, dots, groups_of, normalized, owners_of, take_runs
from planecut.base.colors import LUMINANCE
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.group import face_values
from planecut.scene.scene import Scene
from planecut.scene.shading import brightness, facing_frames, illumination, lights_of
from planecut.scene.smoothing import corner_normals
from planecut.vector.bands import banded
from planecut.vector.fills import in_light
from planecut.vector.hatching import TONE_BOUNDS
from planecut.visibility.kernel import Rings


def toned_rings(scene: Scene, camera: Camera, rings: Rings, settings: Settings) -> tuple[Rings, Ints]:
    """The pieces, and the tone of each. On a curved surface, tones end along iso-lines of its light."""
    normals = corner_normals(scene, settings["shading"])
    is_curved = contours.mean_normals(normals, scene.offsets, rings.faces, 1)[1] > 0
    flat, reached = in_light(scene, camera, rings.take(np.flatnonzero(~is_curved)), settings)
    centres, level = facing_frames(scene, camera, flat.faces, 1)
    tones = np.searchsorted(
        TONE_BOUNDS, _luminance(scene, camera, flat.faces, centres, level, reached), "right"
    )
    curved = _in_bands(scene, camera, rings.take(np.flatnonzero(is_curved)), settings)
    pieces, of_pieces = zip((flat, tones), *curved, strict=True)
    return Rings.joining(pieces), np.concatenate(of_pieces)


def _in_bands(scene: Scene, camera: Camera, rings: Rings, settings: Settings) -> Iterator[tuple[Rings, Ints]]:
    if not len(rings.faces):
        return
    rings, reached = in_light(scene, camera, rings, settings, smooth=True)
    if reached is None:
        reached = np.ones((len(rings.faces), len(lights_of(scene, camera))))
    fractions, kinds = np.unique(reached, axis=0, return_inverse=True)
    values, normals = np.zeros(len(scene.corners)), corner_normals(scene, settings["shading"])
    for kind, chosen in groups_of(kinds.ravel()):
        own = rings.take(chosen)
        corners, offsets = take_runs(scene.offsets, own.faces)
        owners, means = owners_of(offsets), contours.mean_normals(normals, scene.offsets, own.faces, 1)[0]
        sides = np.where(dots(means, facing_frames(scene, camera, own.faces, 1)[1]) < 0, -1, 1)
        points = scene.vertices[scene.corners[corners]]
        seen = normalized(normals[corners]) * sides[owners, None]
        values[corners] = _luminance(scene, camera, own.faces[owners], points, seen, fractions[kind, None])
        yield banded(scene, camera, own, values, TONE_BOUNDS)


def _luminance(
    scene: Scene, camera: Camera, faces: Indices, points: Floats, normals: Floats, reached: Floats | None
) -> Floats:
    light = illumination(points, normals, lights_of(scene, camera), reached)
    luminance: Floats = brightness(light, face_values(scene, "response", faces)) @ LUMINANCE
    return luminance
