"""Every edge of a surface as a fold between two triangles, its wings. Nothing here relies on winding.

Welding closes seams and T-junctions as wide as the faces' rounding, and ignores faces without area. A
polygon's diagonals are drawn only where it is warped and one is its silhouette.
"""

from functools import cached_property

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, owners_of, successors_of, take_runs
from planecut.geometry.precision import CONTACT, SLACK
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.stitching import welded

# A triangle has no direction if it is narrower than these parts of the contact distance and of its length.
_THIN_OF_CONTACT, _THIN_OF_LENGTH = 1 / 4, 2.0**-12
_EDGE_ON = 2.0**-20  # The cosine below which float32 cannot tell a face's front from its back.
_SAME_WING = np.cos(np.radians(0.5))  # Wings this close are copies of one face.


class Folds:
    """The sides of a scene's faces, and after them the diagonals of its warped polygons.

    Attributes:
        vertices, ends: (v, 3) welded positions, and each fold's two.
        sides: the scene's corner that starts each fold's side, or -1 for a diagonal.
        wings: (e, 2) triangles. A boundary has the same one twice.
        agree: whether the wings are wound alike.
        is_branch: whether more than two distinct faces meet there.
        is_inner: whether it runs through the inside of a polygon.
        joins_parts: whether faces of several parts meet there.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._normals, self.triangle_areas, has_area = _triangle_normals(scene)
        topology, sides = welded(scene, np.bincount(scene.triangle_faces, has_area, scene.face_count) > 0)
        self.vertices, self.ends = topology.vertices, topology.edges
        self._stitched = topology, sides
        self._side_wings = _side_triangles(scene)[sides]

        firsts, counts = topology.edge_offsets[:-1], topology.face_counts
        pairs = topology.half_edges[np.column_stack([firsts, firsts + (counts > 1)])]
        self.is_boundary: Bools = counts == 1
        self.is_branch, self.joins_parts = np.zeros((2, len(counts)), bool)
        self.is_crowded: Bools = counts > 2
        if self.is_crowded.any():
            crowded = np.flatnonzero(self.is_crowded)
            indices, offsets = take_runs(topology.edge_offsets, crowded)
            pairs[crowded, 1] = self._choose_partners(
                crowded, topology.half_edges[indices], offsets, topology.forward
            )
        self.sides, self.wings = sides[pairs[:, 0]], self._side_wings[pairs]
        self.agree: Bools = (
            topology.forward[pairs[:, 0]] != topology.forward[pairs[:, 1]]
        ) | self.is_boundary
        if len(scene.triangle_faces) != scene.face_count:
            self._add_diagonals()

        self.faces: Indices = scene.triangle_faces[self.wings]
        if len(scene.part_names) > 1:
            self.joins_parts |= scene.face_parts[self.faces[:, 0]] != scene.face_parts[self.faces[:, 1]]
        first, second = (scene.whole_faces[self.faces] if scene.has_pieces else self.faces).T
        self.is_inner: Bools = (first == second) & ~self.is_boundary & ~self.is_branch

    @cached_property
    def face_precision(self) -> Floats:
        """That of the scene's faces, less what stitching has moved their corners by."""
        scene, (topology, sides) = self._scene, self._stitched
        if topology is scene.topology:
            return scene.face_precision
        faces, rows = owners_of(scene.offsets)[sides], scene.face_precision.copy()
        moves = np.linalg.norm(
            topology.vertices[topology.corners] - scene.vertices[scene.corners[sides]], axis=1
        )
        np.maximum.at(rows[:, SLACK], faces, rows[faces, SLACK] + np.minimum(2 * moves, rows[faces, CONTACT]))
        return rows

    @cached_property
    def angles(self) -> Floats:
        """In degrees, between the faces as wholes: 0 where the surface is flat."""
        is_triangulated = len(self._normals) == self._scene.face_count
        normals, rows = (
            (self._normals, self.wings) if is_triangulated else (self._scene.face_normals, self.faces)
        )
        cosines = dots(normals.take(rows[:, 0], axis=0), normals.take(rows[:, 1], axis=0))
        angles: Floats = np.degrees(np.arccos(np.clip(np.where(self.agree, cosines, -cosines), -1, 1)))
        return angles

    def facings(self, camera: Camera) -> Ints:
        """For each triangle: 1 if the camera sees its front, -1 if its back, and 0 if it is edge-on."""
        least: float | Floats
        if camera.is_orthographic:
            leans, least = self._normals @ -camera.axes[2], _EDGE_ON
        else:
            toward = camera.eye - self._scene.vertices.take(self._scene.triangle_vertices[:, 0], axis=0)
            leans = dots(self._normals, toward)
            least = _EDGE_ON * np.sqrt(dots(toward, toward))
        facings: Ints = (leans > least).astype(np.int8) - (leans < -least)
        return facings

    def outlines(self, facings: Ints, cull: bool) -> tuple[Bools, Bools]:
        """Which folds are silhouettes, and which add nothing to the picture.

        Those lie within an edge-on face, whose rim covers them, or between faces that are culled.
        """
        first, second = facings[self.wings].T
        is_idle = (first == 0) & (second == 0) & ~self.is_boundary & ~self.is_branch
        if is_idle.any():
            is_idle &= self.angles < 90
        is_silhouette = first != np.where(self.agree, second, -second)
        if cull:
            is_idle |= (first <= 0) & (second <= 0) & ~self.is_crowded
            is_silhouette |= ((first > 0) != (second > 0)) & ~self.is_crowded
        return is_silhouette, is_idle

    def _choose_partners(self, edges: Ints, half_edges: Ints, offsets: Ints, forward: Bools) -> Ints:
        """Of many faces on an edge, the one that best continues the first. Its own part wins a tie."""
        wings, owners = self._side_wings[half_edges], owners_of(offsets)
        ways = self._normals[wings] * np.where(forward[half_edges], 1, -1)[:, None]
        parts = self._scene.face_parts[self._scene.triangle_faces[wings]]
        firsts = offsets[owners]
        likeness, is_foreign = dots(ways, ways[firsts]), parts != parts[firsts]
        partners = np.lexsort((likeness + is_foreign * (1 - _SAME_WING), owners))[offsets[:-1]]
        is_copy = np.maximum(likeness, dots(ways, ways[partners[owners]])) > _SAME_WING
        self.is_branch[edges[owners[~is_copy]]] = True
        self.joins_parts[edges[owners[~is_copy & is_foreign]]] = True
        return half_edges[partners]

    def _add_diagonals(self) -> None:
        scene = self._scene
        starts, ends = scene.triangle_corners.ravel(), np.roll(scene.triangle_corners, -1, axis=1).ravel()
        inner = np.flatnonzero(successors_of(scene.offsets)[starts] != ends)
        keys = np.minimum(starts, ends)[inner] << 32 | np.maximum(starts, ends)[inner]
        order = np.argsort(keys, kind="stable")
        twins = np.flatnonzero(np.diff(keys[order]) == 0)
        pairs = inner[order[np.column_stack([twins, twins + 1])]]
        pairs = pairs[np.abs(np.subtract(*self._normals[pairs.T // 3])).max(axis=1) > _EDGE_ON]

        corners = np.column_stack([starts[pairs[:, 0]], ends[pairs[:, 0]]]).ravel()
        numbers = len(self.vertices) + np.arange(len(corners), dtype=np.int32).reshape(-1, 2)
        self.vertices = np.concatenate([self.vertices, scene.vertices[scene.corners[corners]]])
        self.ends, self.wings = np.concatenate([self.ends, numbers]), np.concatenate([self.wings, pairs // 3])
        self.sides = np.pad(self.sides, (0, len(pairs)), constant_values=-1)
        self.agree = np.pad(self.agree, (0, len(pairs)), constant_values=True)
        self.is_boundary, self.is_branch, self.joins_parts, self.is_crowded = (
            np.pad(flags, (0, len(pairs)))
            for flags in (self.is_boundary, self.is_branch, self.joins_parts, self.is_crowded)
        )


def _triangle_normals(scene: Scene) -> tuple[Floats, Floats, Bools]:
    """Unit normals, areas, and which triangles are wide enough for a normal. The others get their face's."""
    a, b, c = (scene.vertices.take(column, axis=0) for column in scene.triangle_vertices.T)
    sides = b - a, c - a, c - b
    normals = np.cross(sides[0], sides[1])
    areas = np.sqrt(dots(normals, normals))
    lengths = np.sqrt(np.max([dots(side, side) for side in sides], axis=0))
    contact = scene.triangle_precision[:, CONTACT]
    has_area = areas > lengths * np.minimum(_THIN_OF_CONTACT * contact, _THIN_OF_LENGTH * lengths)
    normals /= np.where(has_area, areas, 1)[:, None]
    if len(normals) != scene.face_count:
        normals[~has_area] = scene.face_normals[scene.triangle_faces[~has_area]]
    return normals, areas / 2, has_area


def _side_triangles(scene: Scene) -> Ints:
    """For each corner, the triangle along the side that it starts, or else any of its face."""
    if len(scene.corners) == 3 * scene.face_count:
        return np.arange(len(scene.corners)) // 3
    triangles = scene.triangle_offsets[:-1].repeat(np.diff(scene.offsets))
    starts, ends = scene.triangle_corners.ravel(), np.roll(scene.triangle_corners, -1, axis=1).ravel()
    outer = np.flatnonzero(successors_of(scene.offsets)[starts] == ends)
    triangles[starts[outer]] = outer // 3
    return triangles
