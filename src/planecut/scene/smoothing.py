"""Normals for smooth shading. core/smoothing/creases.hpp tells how curved surfaces are recognised."""

from weakref import WeakKeyDictionary

import numpy as np

from planecut._core import smoothing
from planecut.base.arrays import Floats, frozen
from planecut.base.jobs import thread_count
from planecut.scene.group import Group

_kept: WeakKeyDictionary[Group, dict[str | None, Floats]] = WeakKeyDictionary()


def corner_normals(scene: Group, shading: str | None = None, threads: int | None = 1) -> Floats:
    """(c, 3): the unit normal that shades each of the scene's corners, computed once for a scene.

    A face that is flat has the very same normal at all its corners. The tip of a cone has a very short one,
    which leaves the direction to the other corners: so normalise after interpolating, and not before.

    Args:
        shading: None gives a mesh's own normals, or else rounds what approximates a curved surface.
            "smooth" rounds every edge under 40 degrees, and "flat" gives each face's own normal.
    """
    known = _kept.setdefault(scene, {})
    if shading not in known:
        known[shading] = frozen(_computed(scene, shading, threads))
    return known[shading]


def _computed(scene: Group, shading: str | None, threads: int | None) -> Floats:
    if shading == "flat":
        return np.repeat(scene.face_normals, np.diff(scene.offsets), axis=0)
    given = np.array([mesh.normals is not None for mesh in scene.meshes], bool)
    if given.all():
        return scene.corner_normals
    normals = np.empty((len(scene.corners), 3))
    vertices, is_eager = np.ascontiguousarray(scene.vertices), shading == "smooth"
    smoothing.corner_normals(
        vertices, scene.corners, scene.offsets, scene.face_parts, is_eager, normals, thread_count(threads)
    )
    if given.any():
        own = np.repeat(given, [len(mesh.corners) for mesh in scene.meshes])
        normals[own] = scene.corner_normals[own]
    return normals
