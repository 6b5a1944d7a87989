"""A scene as closed solids for manifold3d, and their surfaces as meshes again."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, dots, frozen, groups_of
from planecut.errors import InputError, import_extra
from planecut.geometry.planar import Blend, area_vectors
from planecut.geometry.topology import weld
from planecut.scene.attributes import through
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.stitching import welded
from planecut.trees.index import Index
from planecut.trees.inside import faces_inward


def library() -> ModuleType:
    return import_extra("manifold3d", extra="solids", purpose="this work on solids")


class Surface(NamedTuple):
    """Triangles, each of which lies on or near one of a scene's."""

    corners: Floats
    sources: Ints

    @classmethod
    def of(cls, manifold: Any) -> "Surface":
        mesh = manifold.to_mesh64()
        corners = np.asarray(mesh.vert_properties)[np.asarray(mesh.tri_verts, np.int64), :3]
        return cls(corners.reshape(-1, 3, 3), np.asarray(mesh.face_id, np.int64))


def solids_among(scene: Scene, triangles: Ints, what: str) -> list[Any]:
    """Each mesh that is closed alone, and the rest as one. Their face ids are the scene's triangles."""
    solids, rest = [], []
    for _, own in groups_of(scene.face_meshes[scene.triangle_faces[triangles]]):
        solid = None if faces_inward(scene.triangles[triangles[own]]) else _solid_of(scene, triangles[own])
        if solid is None or isinstance(solid, str):
            rest.append(triangles[own])
        else:
            solids.append(solid)
    if not rest:
        return solids
    # What faces inward beside a solid is a cavity in it.
    if solids and faces_inward(scene.triangles[np.concatenate(rest)]):
        solids, rest = [], [triangles]
    if isinstance(solid := _solid_of(scene, np.concatenate(rest)), str):
        raise InputError(f"{what} is not a closed solid: {solid}")
    return [*solids, solid]


def _solid_of(scene: Scene, triangles: Ints) -> Any:
    """A manifold, or the reason why there is none."""
    own = Scene(scene.mesh_of_triangles(triangles))
    topology, sides = welded(own, np.ones(len(triangles), bool))
    if not topology.closure.balanced:
        return topology.closure.reason
    vertices, corners, owners = topology.vertices, topology.corners, triangles[sides // 3]
    if len(corners) == 3 * len(triangles):
        faces, sources = corners.reshape(-1, 3), triangles
    else:
        # A T-junction has put more corners on some sides. A fan round the centre keeps them all.
        centres = len(vertices) + sides // 3
        following = np.arange(1, len(sides) + 1)
        ends = np.append(np.diff(sides // 3) != 0, True)
        following[ends] = np.flatnonzero(np.roll(ends, 1))
        vertices = np.vstack([vertices, own.triangles.mean(axis=1)])
        faces, sources = np.column_stack([corners, corners[following], centres]), owners
    if faces_inward(own.triangles):
        faces = faces[:, ::-1]
    mesh = library().Mesh64(
        np.array(vertices), np.array(faces, np.uint64, order="C"), face_id=np.array(sources, np.uint64)
    )
    solid = library().Manifold(mesh)
    return solid if solid.status() == library().Error.NoError else solid.status().name


def nearest_sources(scene: Scene, triangles: Ints, corners: Floats) -> Ints:
    """For each of (n, 3, 3) triangles, the nearest among some of the scene's."""
    return triangles[Index(scene.mesh_of_triangles(triangles)).closest(corners.mean(axis=1)).triangles]


def meshes_of(scene: Scene, surface: Surface) -> list[Mesh]:
    """One for each mesh that the surface comes from, with all its attributes."""
    owners = scene.face_meshes[scene.triangle_faces[surface.sources]]
    return [
        _cut_from(scene, number, surface.corners[own], surface.sources[own])
        for number, own in groups_of(owners)
    ]


def _cut_from(scene: Scene, number: int, corners: Floats, sources: Ints) -> Mesh:
    mesh, first_face = scene.meshes[number], int(np.searchsorted(scene.face_meshes, number))
    a, b, c = (scene.triangle_corners[sources] - scene.offsets[first_face]).repeat(3, axis=0).T
    weights = _weights(scene.triangles[sources].repeat(3, axis=0), corners.reshape(-1, 3))
    # A blend is of two rows, so it takes two to reach a point within a triangle: along a side, then across.
    along = weights[:, 1] / np.maximum(weights[:, :2].sum(axis=1), np.finfo(float).tiny)
    first = Blend(np.append(a, c), np.append(b, c), np.append(along, 0 * along))
    second = Blend(np.arange(len(a)), len(a) + np.arange(len(a)), weights[:, 2])
    cut = mesh.as_a(Mesh)
    cut._resample(
        vertex=through(mesh.corners, first), corner=first, element=scene.triangle_faces[sources] - first_face
    )
    cut._resample(vertex=second, corner=second)
    vertices, numbers = weld(corners.reshape(-1, 3))
    cut._resample(vertex=np.unique(numbers, return_index=True)[1])
    cut.vertices, cut.corners, cut.offsets = (
        frozen(vertices),
        frozen(numbers),
        frozen(3 * np.arange(len(corners) + 1)),
    )
    if cut.normals is not None:  # A tool's surface faces the other way in the hole that it leaves.
        turned = dots(area_vectors(corners), area_vectors(scene.triangles[sources])) < 0
        cut.normals = frozen(cut.normals * np.where(turned, -1, 1).repeat(3)[:, None])
    return cut


def _weights(triangles: Floats, points: Floats) -> Floats:
    spokes = triangles - points[:, None]
    areas = np.einsum(
        "nki,ni->nk", np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]), area_vectors(triangles)
    )
    areas = np.maximum(areas, np.finfo(float).tiny)
    weights: Floats = areas / areas.sum(axis=1, keepdims=True)
    return weights


def as_one(meshes: list[Mesh], name: str | None) -> Mesh:
    """Several meshes keep their faces' colours and their normals."""
    if len(meshes) == 1:
        return meshes[0].named(name) if name else meshes[0]
    scene = Scene(meshes)
    vertices, numbers = weld(scene.vertices)
    faces: Indices = numbers[scene.corners].reshape(-1, 3)
    has_normals = any(mesh.normals is not None for mesh in meshes)
    normals = scene.corner_values("normals", np.zeros(3)) if has_normals else None
    whole = Mesh(vertices, faces, scene.face_colors if meshes else None, name, normals=normals)
    whole.sources = scene.sources
    return whole.with_precision(scene.face_precision)
