"""Many meshes as the flat arrays that renderers and trees read."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from planecut import limits
from planecut.base.arrays import Floats, Indices, Ints, frozen, joined, normalized, offsets_of
from planecut.geometry.precision import CONTACT
from planecut.geometry.triangulate import triangulate
from planecut.scene.mesh import Mesh, face_colors_of

if TYPE_CHECKING:
    from planecut.geometry.topology import Topology


class JoinedMeshes:
    """Vertices and faces are numbered across the meshes, in order. Arrays are made on first use."""

    def __init__(self, meshes: tuple[Mesh, ...]) -> None:
        self.meshes = meshes
        self.face_count = sum(mesh.face_count for mesh in meshes)
        limits.check_faces(self.face_count)

    @cached_property
    def vertices(self) -> Floats:
        """(v, 3): the vertices of all meshes."""
        return frozen(joined((mesh.vertices for mesh in self.meshes), np.empty((0, 3))))

    @cached_property
    def corners(self) -> Indices:
        """Vertex numbers, flat: face i is `corners[offsets[i]:offsets[i + 1]]`."""
        starts = offsets_of([len(mesh.vertices) for mesh in self.meshes]).tolist()
        shifted = (
            m.corners + start if start else m.corners for m, start in zip(self.meshes, starts, strict=False)
        )
        return frozen(joined(shifted, np.empty(0, np.int32)))

    @cached_property
    def offsets(self) -> Ints:
        """(m + 1,): where each face starts in `corners`, and where the last one ends."""
        if len(self.meshes) == 1:
            return self.meshes[0].offsets
        return frozen(
            offsets_of(joined((np.diff(mesh.offsets) for mesh in self.meshes), np.empty(0, np.int64)))
        )

    @cached_property
    def _triangulation(self) -> tuple[Ints, Indices]:
        return triangulate(self.vertices, self.corners, self.offsets)

    @property
    def triangle_corners(self) -> Ints:
        """(n, 3): where each triangle's corners stand in `corners`."""
        return frozen(self._triangulation[0])

    @cached_property
    def triangle_vertices(self) -> Indices:
        """(n, 3): each triangle's vertex numbers."""
        if self._is_triangulated:
            return self.corners.reshape(-1, 3)
        return frozen(self.corners[self.triangle_corners])

    @cached_property
    def triangle_faces(self) -> Indices:
        """(n,): each triangle's face, ascending."""
        return frozen(
            np.arange(self.face_count, dtype=np.int32) if self._is_triangulated else self._triangulation[1]
        )

    @cached_property
    def triangle_offsets(self) -> Ints:
        """(m + 1,): where each face's triangles start."""
        if self._is_triangulated:
            return frozen(np.arange(self.face_count + 1))
        return frozen(offsets_of(np.bincount(self.triangle_faces, minlength=self.face_count)))

    @property
    def _is_triangulated(self) -> bool:
        return len(self.corners) == 3 * self.face_count

    @cached_property
    def triangles(self) -> Floats:
        """(n, 3, 3): each triangle's corners in world space."""
        return frozen(self.vertices[self.triangle_vertices])

    @cached_property
    def face_precision(self) -> Floats:
        """(m, 3): see `planecut.geometry.precision`."""
        return frozen(joined((mesh.precision for mesh in self.meshes), np.empty((0, 3))))

    @cached_property
    def triangle_precision(self) -> Floats:
        known = self.face_precision
        return known if self._is_triangulated else frozen(known.take(self.triangle_faces, axis=0))

    @cached_property
    def vertex_contacts(self) -> Floats:
        """(v,): how far each vertex may miss what it was meant to touch. Equal positions have one value."""
        welded = self.topology.corners
        widest, contacts = np.zeros(len(self.topology.vertices)), np.zeros(len(self.vertices))
        np.maximum.at(widest, welded, self.face_precision[:, CONTACT].repeat(np.diff(self.offsets)))
        contacts[self.corners] = widest[welded]
        return frozen(contacts)

    @cached_property
    def face_colors(self) -> Floats:
        """(m, 4): each face's RGBA."""
        return frozen(joined(face_colors_of(self.meshes), np.empty((0, 4))))

    def corner_values(self, name: str, absent: NDArray[Any]) -> NDArray[Any]:
        """An attribute of the meshes at each of `corners`, with the row `absent` where a mesh lacks it."""
        return joined((mesh.at_corners(name, absent) for mesh in self.meshes), absent[None][:0])

    @cached_property
    def corner_uv(self) -> Floats:
        """(c, 2): texture coordinates for each of `corners`; zero where a mesh has none."""
        return frozen(self.corner_values("uv", np.zeros(2)))

    @cached_property
    def corner_normals(self) -> Floats:
        """(c, 3): unit normals for each of `corners`; the face's own where a mesh has none."""
        given = self.corner_values("normals", np.zeros(3))
        flat = np.repeat(self.face_normals, np.diff(self.offsets), axis=0)
        return frozen(np.where(given.any(axis=1, keepdims=True), given, flat))

    @cached_property
    def face_meshes(self) -> Indices:
        """(m,): each face's index in `meshes`."""
        return frozen(np.arange(len(self.meshes), dtype=np.int32).repeat(np.diff(self.mesh_offsets)))

    @cached_property
    def mesh_offsets(self) -> Ints:
        """Where each mesh's faces start, and where the last one's end."""
        return frozen(offsets_of([mesh.face_count for mesh in self.meshes]))

    @cached_property
    def cad_faces(self) -> Ints:
        """(m,): a number for each face's CAD face that no other mesh has, or -1."""
        own = (np.full(m.face_count, -1) if m.cad_faces is None else m.cad_faces for m in self.meshes)
        numbers = joined(own, np.empty(0, np.int64))
        return frozen(np.where(numbers < 0, -1, self.face_meshes.astype(np.int64) << 32 | numbers))

    @property
    def has_pieces(self) -> bool:
        """Whether any faces are pieces of larger ones."""
        return any(mesh.uncut_faces is not None for mesh in self.meshes)

    @property
    def whole_faces(self) -> Ints:
        """(m,): a number for each face, which the pieces of one face share."""
        own = (np.arange(m.face_count) if m.uncut_faces is None else m.uncut_faces for m in self.meshes)
        return frozen(self.face_meshes.astype(np.int64) << 32 | joined(own, np.empty(0, np.int64)))

    @cached_property
    def face_normals(self) -> Floats:
        """(m, 3): unit normals by the right-hand rule, averaged over a warped face; zero without area."""
        a, b, c = self.vertices[self.triangle_vertices.T]
        areas = np.cross(b - a, c - a)
        sums = [np.bincount(self.triangle_faces, column, self.face_count) for column in areas.T]
        return frozen(normalized(np.column_stack(sums).astype(np.float64)))

    @cached_property
    def topology(self) -> "Topology":
        """The `edges` and `edge_faces` of all faces, with equal positions welded across meshes too.

        Its `closure` is true if the surface is closed, and otherwise has a `reason`.
        """
        from planecut.geometry.topology import Topology

        return Topology(self.vertices, self.corners, self.offsets)

    def mesh_of_triangles(self, chosen: Ints) -> Mesh:
        """Their bare geometry."""
        mesh = Mesh(self.vertices, self.triangle_vertices[chosen])
        return mesh.with_precision(self.triangle_precision[chosen])
