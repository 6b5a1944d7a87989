"""Cutting a scene with a plane, and capping the solids that it opens."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, offsets_of
from planecut.geometry.planar import Blend
from planecut.scene.caps import caps_of
from planecut.scene.mesh import Mesh
from planecut.scene.plane import Plane, check_reach, clipped, clipped_faces
from planecut.scene.scene import Scene
from planecut.scene.volumes import VolumeSurface


class Section(NamedTuple):
    """What a plane leaves of a scene. Parts keep their names and numbers."""

    body: Scene
    capped: Scene
    """The body, and after its faces those of the caps."""
    faces: Indices
    """The original number of each face of the body. A face that was cut may have become several."""
    vertices: Indices
    """The original number of each vertex of the body, or -1."""


def level_segments(corners: Floats, heights: Floats) -> Floats:
    """(n, 2, 3): where triangles, with corners both below 0 and not, are at height 0.

    Seen from above, the segments run counter-clockwise round a solid whose faces look outward. Triangles that
    share an edge get the same point on it.
    """
    below = heights < 0
    rows, ends = np.arange(len(heights)), []
    for step in (-1, 1):
        low = np.argmax(below & ~np.roll(below, -step, axis=1), axis=1)
        high = (low + step) % 3
        weights = (heights[rows, low] / (heights[rows, low] - heights[rows, high]))[:, None]
        ends.append(corners[rows, low] * (1 - weights) + corners[rows, high] * weights)
    return np.stack(ends, axis=1)


def cut(scene: Scene, plane: Plane) -> Section:
    check_reach(scene, plane)
    heights = plane.vertex_heights(scene)
    faces, offsets, blend = clipped_faces(scene, heights[scene.corners])
    meshes = _meshes(scene, faces, offsets, blend)
    body = scene.with_objects(
        (next(meshes) if isinstance(item, Mesh) else clipped(item, plane)).named(name)
        for name, item in scene.named_objects()
    )
    capped = body.with_objects([*body.objects, *_caps(scene, plane, heights)])
    vertices = np.where(blend.weights == 0, scene.corners[blend.firsts], -1)
    return Section(body, capped, faces, vertices.astype(np.int32))


def _caps(scene: Scene, plane: Plane, heights: Floats) -> list[Mesh]:
    """Volumes give their own caps. The rest are filled in from their rims."""
    below = heights[scene.triangle_vertices] < 0
    crossed = np.flatnonzero(below.any(axis=1) & ~below.all(axis=1))
    faces = scene.triangle_faces[crossed]
    known = {}
    for number, first in zip(*np.unique(scene.face_meshes[faces], return_index=True), strict=True):
        mesh = scene.meshes[number]
        if isinstance(mesh, VolumeSurface) and (cap := mesh.cap(plane.point, plane.normal)):
            known[number] = cap.named(scene.part_names[scene.face_parts[faces[first]]])
    crossed = crossed[~np.isin(scene.face_meshes[faces], list(known))]
    triangles = scene.triangle_vertices[crossed]
    rims = level_segments(scene.vertices[triangles], heights[triangles])
    return [*known.values(), *caps_of(scene, rims, crossed, below, plane.normal)]


def _meshes(scene: Scene, faces: Indices, offsets: Ints, blend: Blend) -> Iterator[Mesh]:
    """The clipped faces of the scene, mesh by mesh."""
    first_faces = offsets_of([mesh.face_count for mesh in scene.meshes])
    bounds = pairwise(np.searchsorted(faces, first_faces))
    for mesh, first_face, (first, last) in zip(scene.meshes, first_faces[:-1], bounds, strict=True):
        own, shift = blend.take(slice(offsets[first], offsets[last])), scene.offsets[first_face]
        yield mesh.pieces(
            own._replace(firsts=own.firsts - shift, seconds=own.seconds - shift),
            offsets[first : last + 1] - offsets[first],
            faces[first:last] - first_face,
            scene.face_colors[faces[first:last]],
        )
