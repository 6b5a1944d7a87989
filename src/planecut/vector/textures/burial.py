"""Which textured faces lie wholly behind the opaque parts of others, by a z-buffer that honours alpha.

The kernel knows only each face's mean alpha, and would put all the leaves of a tree in order.
"""

import numpy as np

from planecut._core import resampling
from planecut.base.arrays import Bools, Floats, Ints, owners_of, take_runs
from planecut.base.jobs import thread_count
from planecut.geometry.paths import Paths
from planecut.geometry.projection import depths_of, view_vectors
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.sides import is_back, turned_away
from planecut.vector.textures.source import GridChart, Lookups
from planecut.vector.textures.triangles import TexturedTriangles

_FEW_FACES = 2000  # The kernel orders so many as quickly.
_MOST_SAMPLES = 1200  # Along a side.
_FINEST = 0.5  # Pixels between them.
_SMALL = 4  # Samples. A triangle that covers fewer may show without holding one.


def unburied_opacities(scene: Scene, camera: Camera, settings: Settings) -> Floats:
    """Of each face, but 0 for those of a crowd that do not show."""
    opacities = scene.face_colors[:, 3].copy()
    has_texture = np.array([mesh.material.texture is not None for mesh in scene.meshes], bool)
    faces = np.flatnonzero(has_texture[scene.face_meshes] & (opacities > 0) & (opacities < 1))
    if len(faces) > _FEW_FACES:
        faces = faces[are_drawn(scene, camera, settings)[faces]]
        opacities[faces[are_buried(scene, camera, faces, settings["threads"])]] = 0
    return opacities


def are_drawn(scene: Scene, camera: Camera, settings: Settings) -> Bools:
    """For each face, whether the side that the camera sees is one that hides things."""
    if not settings["cull"]:
        return ~turned_away(scene, camera)
    return ~is_back(
        scene.face_normals, view_vectors(camera, scene.vertices[scene.corners[scene.offsets[:-1]]])
    )


def are_buried(scene: Scene, camera: Camera, faces: Ints, threads: int | None) -> Bools:
    """For each of these textured faces, which ascend, whether it is hidden by the others or out of view."""
    every = TexturedTriangles.of(scene, camera, faces)
    owners, chosen = owners_of(every.starts), take_runs(scene.triangle_offsets, faces)[0]
    depths = depths_of(camera, scene.vertices[scene.triangle_vertices[chosen]])
    is_ahead = (every.corners[..., 2] > 1e-9) & (depths > 0)
    # One that passes the eye is not worth clipping.
    shows = np.asarray(is_ahead.any(axis=1) & ~is_ahead.all(axis=1))
    order = np.flatnonzero(is_ahead.all(axis=1))
    pixels = every.corners[order, :, :2] / every.corners[order, :, 2:]
    in_view = ((pixels.max(axis=1) > 0) & (pixels.min(axis=1) < camera.size)).all(axis=1)
    front_first = np.flatnonzero(in_view)[np.argsort(depths[order[in_view]].mean(axis=1), kind="stable")]
    order, pixels = order[front_first], pixels[front_first]
    if len(order):
        low, high = (
            bound.clip(0, camera.size) for bound in (pixels.min(axis=(0, 1)), pixels.max(axis=(0, 1)))
        )
        step = max(_FINEST, (high - low).max() / _MOST_SAMPLES)
        numbers = np.arange(len(order))
        triangles = every._replace(starts=np.arange(len(owners) + 1)).of_faces(order)
        chart = GridChart.of(Paths.uniform(pixels), numbers, triangles, low, np.full(2, step))
        closed_at = np.full(((high - low) // step + 1).astype(int)[::-1], np.inf)
        marks, lookups = np.zeros(len(order), np.uint8), Lookups.of(scene, faces[owners[order]], False)
        resampling.mark_shown(marks, closed_at, chart, lookups, depths[order], thread_count(threads))
        column, row = ((pixels.mean(axis=1).clip(low, high) - low) // step).astype(int).T
        is_small = np.abs(Paths.uniform(pixels).signed_areas()) < _SMALL * step**2
        shows[order] = (marks > 0) | is_small & (depths[order].min(axis=1) <= closed_at[row, column])
    return np.asarray(np.bincount(owners, shows, len(faces)) == 0)
