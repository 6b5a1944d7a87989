"""The edges of meshes that ask to have them all drawn."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, dots, steps_of
from planecut.base.pens import Pen, as_pen
from planecut.geometry.precision import CONTACT
from planecut.geometry.projection import view_vectors
from planecut.scene.camera import Camera
from planecut.scene.group import Group
from planecut.scene.mesh import Mesh
from planecut.scene.sides import is_back

_MOST_SIDES = 64
_alone: WeakKeyDictionary[Mesh, Group] = WeakKeyDictionary()  # Each keeps its mesh's topology.


class MeshEdges(NamedTuple):
    name: str
    pen: Pen
    ends: Floats
    """(n, 2, 3), each edge once."""
    precision: Floats


def mesh_edges(scene: Group, camera: Camera, usual: Pen | None, cull: bool) -> Iterator[MeshEdges]:
    """Of each such mesh. `usual` gives what its own pen does not say; without it none are drawn."""
    for name, mesh in scene.named_objects():
        if not isinstance(mesh, Mesh) or mesh.edges is None or not mesh.face_count or usual is None:
            continue
        if mesh not in _alone:
            _alone[mesh] = Group(mesh.named(None))  # A copy, which does not keep the key alive.
        alone = _alone[mesh]
        topology = alone.topology
        sides = np.flatnonzero(topology.corner_edges >= 0)
        if mesh.uncut_faces is not None:  # The pieces of one face have no edge between them.
            wholes, edges = np.append(mesh.uncut_faces, -1), topology.corner_edges
            first, second = wholes[topology.edge_faces[edges[sides]]].T
            sides = sides[first != second]
            lone = sides[topology.face_counts[edges[sides]] == 1]
            ends, faces = topology.vertices[topology.edges[edges[lone]]], topology.corner_faces[lone]
            sides = np.setdiff1d(sides, lone[_shared(ends, wholes[faces], mesh.precision[faces, CONTACT])])
        if cull or mesh.material.single_sided:
            sight = view_vectors(camera, mesh.vertices[mesh.corners[mesh.offsets[:-1]]])
            sides = sides[~is_back(alone.face_normals, sight)[topology.corner_faces[sides]]]
        edges, firsts = np.unique(topology.corner_edges[sides], return_index=True)
        pen = usual if mesh.edges is True else as_pen(mesh.edges, usual)
        if pen is not None and len(edges):
            precision = mesh.precision[topology.corner_faces[sides[firsts]]]
            yield MeshEdges(name, pen, topology.vertices[topology.edges[edges]], precision)


def _shared(ends: Floats, faces: Indices, reach: Floats) -> Ints:
    """The segments whose middle lies on another of their face, as at a T-junction between its pieces."""
    order = np.argsort(faces, kind="stable")
    starts, stops = (np.searchsorted(faces[order], faces, side) for side in ("left", "right"))
    own, steps = steps_of(np.where(stops - starts <= _MOST_SIDES, stops - starts, 0))
    other = order[starts[own] + steps]
    along, middles = ends[other, 1] - ends[other, 0], ends[own].mean(axis=1) - ends[other, 0]
    fractions = (dots(middles, along) / dots(along, along).clip(1e-300)).clip(0, 1)
    is_on = np.linalg.norm(middles - along * fractions[:, None], axis=1) <= reach[own]
    return np.unique(own[is_on & (own != other)])
