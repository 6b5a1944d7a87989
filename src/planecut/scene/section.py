"""Cutting a scene with planes, and capping the solids that they open."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, joined, steps_of, successors_of
from planecut.geometry.isolines import level_segments
from planecut.geometry.notches import inside_walls
from planecut.geometry.planar import Barycentric, Blend
from planecut.geometry.precision import CONTACT
from planecut.scene.attributes import through
from planecut.scene.caps import caps_of
from planecut.scene.mesh import Mesh
from planecut.scene.plane import Plane, Planes, clipped, clipped_faces, heights_above, vertex_heights
from planecut.scene.scene import Scene
from planecut.scene.volumes import VolumeSurface


class Section(NamedTuple):
    """What planes leave of a scene. Parts keep their names and numbers."""

    body: Scene
    capped: Scene
    """The body, and after its faces those of the caps."""
    faces: Indices
    """The original number of each face of the body. A face that was cut may have become several."""
    vertices: Indices
    """The original number of each vertex of the body, or -1."""
    cap_planes: Ints
    """The plane of each face of the caps."""
    valleys: Floats
    """(n, 2, 3): the segments along which the caps of two planes meet."""
    valley_parts: Indices


def uncapped(scene: Scene, plane: Plane) -> Scene:
    """What a plane leaves, with solids left open."""
    return _body(scene, (plane,), _meshes(scene, *clipped_faces(scene, vertex_heights(scene, (plane,)))))


def _body(scene: Scene, planes: Planes, meshes: Iterator[Mesh]) -> Scene:
    return scene.with_objects(
        (next(meshes) if isinstance(item, Mesh) else clipped(item, planes)).named(name)
        for name, item in scene.named_objects()
    )


def cut(scene: Scene, planes: Plane | Planes) -> Section:
    """Take away what lies beyond all the planes."""
    planes = (planes,) if isinstance(planes, Plane) else planes
    heights = vertex_heights(scene, planes)
    faces, offsets, blend = clipped_faces(scene, heights)
    body = _body(scene, planes, _meshes(scene, faces, offsets, blend))
    caps = [
        (number, *exposed(cap, planes, number))
        for number, plane in enumerate(planes)
        for cap in _caps(scene, plane, heights[:, number])
    ]
    caps = [row for row in caps if row[1].face_count]
    capped = body.with_objects([*body.objects, *(cap for _, cap, _ in caps)])
    cap_planes = joined((np.full(cap.face_count, number) for number, cap, _ in caps), np.empty(0, np.int64))
    valleys = joined((own for _, _, own in caps), np.empty((0, 2, 3)))
    parts = capped.object_parts[len(body.objects) :].repeat([len(own) for _, _, own in caps])
    if isinstance(blend, Blend):
        vertices = np.where(blend.weights == 0, scene.corners[blend.firsts], -1)
    else:
        is_whole = blend.weights == 1
        vertices = (is_whole * (scene.corners[blend.corners] + 1)).sum(axis=1) - 1
    return Section(body, capped, faces, vertices.astype(np.int32), cap_planes, valleys, parts)


def exposed(cap: Mesh, planes: Planes, number: int) -> tuple[Mesh, Floats]:
    """What lies beyond the other planes of the triangles in one, and the segments where later ones end it."""
    if len(planes) == 1:
        return cap, np.empty((0, 2, 3))
    contacts = np.full((cap.face_count, 3), cap.precision[:, CONTACT].max())
    others = planes[:number] + planes[number + 1 :]
    pieces = inside_walls(heights_above(others, cap.vertices[cap.corners.reshape(-1, 3)], contacts), contacts)
    corners = 3 * pieces.triangles.repeat(np.diff(pieces.offsets))[:, None] + np.arange(3)
    faces = pieces.triangles.astype(np.int32)
    left = cap.pieces(Barycentric(corners, pieces.weights), pieces.offsets, faces, cap.colors[faces])
    following, is_on = successors_of(pieces.offsets), pieces.heights[:, number:] == 0
    starts = np.flatnonzero((is_on & is_on[following]).any(axis=1))
    return left, left.vertices[np.column_stack([starts, following[starts]])]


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


def _meshes(scene: Scene, faces: Indices, offsets: Ints, blend: Blend | Barycentric) -> Iterator[Mesh]:
    """The clipped faces of the scene, mesh by mesh."""
    first_faces = scene.mesh_offsets
    blend = through(steps_of(np.diff(scene.offsets[first_faces]))[1], blend)
    bounds = pairwise(np.searchsorted(faces, first_faces))
    for mesh, first_face, (first, last) in zip(scene.meshes, first_faces[:-1], bounds, strict=True):
        yield mesh.pieces(
            blend.take(slice(offsets[first], offsets[last])),
            offsets[first : last + 1] - offsets[first],
            faces[first:last] - first_face,
            scene.face_colors[faces[first:last]],
        )
