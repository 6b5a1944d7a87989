"""Potentially visible sets. core/bsp/visible_sets.hpp has the method."""

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core import sight
from planecut.base.arrays import (
    Bools,
    Bytes,
    Floats,
    Indices,
    Ints,
    as_vector,
    dots,
    frozen,
    offsets_of,
    owners_of,
)
from planecut.base.jobs import thread_count
from planecut.errors import InputError, LimitError
from planecut.geometry.planar import area_vectors
from planecut.geometry.topology import components
from planecut.scene.camera import Camera
from planecut.scene.group import face_values
from planecut.scene.mesh import Mesh
from planecut.trees.bsp.cells import cells_within, grown
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.portals import CORNER_COUNT, LEAVES, NODE, TRIANGLE, core_box
from planecut.trees.bsp.space import OUTWARD, lifted, rounding_of

_FROM_FRONT, _FROM_BACK, _EITHER_WAY = 1, 2, 3  # The core's `Passage`.
# A sample of clusters tells how many can be had for this many tries of a beam against a boundary.
_WORK, _MOST_CLUSTERS, _SAMPLES = 4e7, 1000, 8
_MARGIN = 2.0**-16
_COARSER_BEHIND = 64  # Few eyes are behind the faces, so clusters there are this much larger.


class VisibleSets:
    """For each cell of a tree, the faces that may be seen from somewhere in it. Later edits change nothing.

    Attributes:
        clusters: for each node, the row of its leaf, or -1 if it is no leaf. Neighbours may share one.
        rows: (clusters, bytes): a bit for each face, lowest first. The last is for eyes out of bounds.
    """

    def __init__(self, tree: DynamicBSP, clusters: Indices, rows: Bytes) -> None:
        self._tree, self.clusters, self.rows = tree, frozen(clusters), frozen(rows)
        self._box = _box_round(tree)
        self._rounding = rounding_of(self._box)
        self._inner = _inner_box(tree)

    def faces(self, eye: ArrayLike | Camera) -> Indices:
        """Every face that can be seen from the eye's cell, whichever way one looks, in ascending order."""
        if isinstance(eye, Camera) and eye.is_orthographic:
            raise InputError("an orthographic camera looks from no one point, so it has no visible set")
        point = as_vector(eye.eye if isinstance(eye, Camera) else eye, "eye", self._tree.dimensions)
        sets = self.clusters[self._leaves_at(point)].tolist() if _holds(self._box, point) else []
        row = np.bitwise_or.reduce(self.rows[sets if _holds(self._inner, point) else [*sets, -1]])
        return np.flatnonzero(np.unpackbits(row, bitorder="little")).astype(np.int32)

    def _leaves_at(self, point: Floats) -> list[int]:
        """An eye within a plane's thickness is on both sides of it."""
        (planes, links), place = self._tree.layout.node_rows, np.append(lifted(point), 1)
        leaves, pending = [], [0]
        for node in pending:
            if links[node, 0] < 0:
                leaves.append(node)
                continue
            height, reach = planes[node, :4] @ place, planes[node, 4] + self._rounding
            pending += links[node, :2][[height >= -reach, height <= reach]].tolist()
        return leaves

    def __repr__(self) -> str:
        return f"<VisibleSets: {len(self.rows):,} sets of {self._tree.table.whole.face_count:,} faces>"


def row_bytes(face_count: int) -> int:
    return face_count // 8 + 1


def find_visible_sets(tree: DynamicBSP) -> VisibleSets:
    if tree.options.tolerance:
        raise InputError("with a tolerance, faces stray from their cells; build the tree without one")
    core, box, threads = tree.layout.core, core_box(_box_round(tree)), thread_count(tree.threads)
    is_opaque, is_single_sided = _opacity(tree)
    found = sight.boundaries(core, box, is_opaque, True, threads)
    boundaries = found.rows()
    of_faces = np.flatnonzero(boundaries[:, TRIANGLE] >= 0)
    triangles = boundaries[of_faces, TRIANGLE]
    faces_front = (
        dots(area_vectors(tree.triangles)[triangles], tree.planes[boundaries[of_faces, NODE], :-1]) > 0
    )
    passages = np.full(len(boundaries), _EITHER_WAY, np.uint8)
    passages[of_faces] = np.where(faces_front, _FROM_BACK, _FROM_FRONT) * is_single_sided[triangles]

    # A line that has left the bounds never comes back, so only eyes outside look through portals there.
    from_outside, cells = passages.copy(), cells_within(tree, None, _box_round(tree))
    passages[_are_beyond(tree, found.points(), offsets_of(boundaries[:, CORNER_COUNT]))] = 0

    links = boundaries[passages == _EITHER_WAY, LEAVES]
    rooms = components(len(tree.children), links)
    # A room that leaks is one with the space behind its walls, and has as many fronts as backs.
    owners, backs = rooms[boundaries[of_faces, LEAVES]].ravel(), np.column_stack([~faces_front, faces_front])
    is_behind = (np.bincount(owners, backs.ravel() - 0.9, len(rooms)) > 0)[rooms]
    is_within = np.zeros_like(is_behind)
    is_within[cells.nodes] = ~_are_beyond(tree, cells.points, cells.offsets[cells.wall_offsets])
    is_behind |= ~is_within

    def flow(clusters: Indices, passages: Bytes = passages) -> tuple[Bytes, int]:
        shape = int(clusters.max()) + 1, row_bytes(tree.table.whole.face_count)
        if shape[0] * shape[1] > limits.MAX_FILE_BYTES:
            raise LimitError(f"{shape[0]:,} visible sets are too large (planecut.limits.MAX_FILE_BYTES)")
        rows = np.zeros(shape, np.uint8)
        return rows, sight.visible_sets(core, box, found, passages, clusters, rows, threads)

    clusters = _clusters(tree, links, is_behind, _MOST_CLUSTERS)
    stride = int(clusters.max()) // _SAMPLES + 1
    sample, tries = flow(np.where(clusters % stride == 0, clusters // stride, -1).astype(np.int32))
    if (affordable := _WORK * len(sample) / max(tries, 1)) < clusters.max():
        clusters = _clusters(tree, links, is_behind, affordable)
    outermost = np.full_like(clusters, -1)
    outermost[cells.nodes[owners_of(cells.wall_offsets)[cells.wall_nodes < 0]]] = 0
    return VisibleSets(tree, clusters, np.vstack([flow(clusters)[0], flow(outermost, from_outside)[0]]))


def _box_round(tree: DynamicBSP) -> Floats:
    """Barely more than the bounds: cells that rose above a level without a roof would see all of it."""
    box: Floats = grown(tree.bounds, _MARGIN) + OUTWARD * 16 * rounding_of(tree.bounds)
    return box


def _inner_box(tree: DynamicBSP) -> Floats:
    """What is surely within the bounds."""
    box: Floats = tree.bounds - OUTWARD * rounding_of(tree.bounds)
    return box


def _are_beyond(tree: DynamicBSP, points: Floats, offsets: Ints) -> Bools:
    """Whether each run of points lies on or beyond one side of the bounds."""
    (low, high), points = _inner_box(tree), points[:, : tree.dimensions]
    sides: Bools = np.logical_and.reduceat(np.hstack([points <= low, points >= high]), offsets[:-1])
    return np.asarray(sides.any(axis=1))


def _holds(box: Floats, point: Floats) -> bool:
    return bool(((box[0] < point) & (point < box[1])).all())


def _opacity(tree: DynamicBSP) -> tuple[Bools, Bools]:
    """Whether each triangle hides what is behind it, and whether it does so only from its front."""
    faces, scene = tree.table.whole.faces, tree.scene
    if tree.dimensions == 2 or not len(faces):
        return np.ones(len(faces), bool), np.zeros(len(faces), bool)
    is_opaque = np.concatenate([_opaque_faces(mesh) for mesh in scene.meshes])[faces]
    return is_opaque, face_values(scene, "single_sided", faces) > 0


def _opaque_faces(mesh: Mesh) -> Bools:
    """A mean colour would miss a small hole in a texture."""
    lowest, texture = np.array(mesh.base_colors), mesh.material.texture
    if mesh.vertex_colors is not None:
        lowest[:, 3] = np.minimum(lowest[:, 3], mesh.vertex_colors[:, 3].min(initial=1))
    if texture is not None and mesh.material.alpha_mode != "opaque":
        lowest[:, 3] *= texture.pixels[..., 3].min() / 255
    return mesh.material.with_alpha_mode(lowest)[:, 3] >= 1


def _clusters(tree: DynamicBSP, links: Indices, is_behind: Bools, wanted: float) -> Indices:
    """Leaves of one small subtree that portals join, or that all lie behind faces."""
    layout = tree.layout
    counts = layout.core.subtree_sums(layout.is_leaf.astype(np.int64))

    def tops(most: float) -> Ints:
        small = np.flatnonzero(counts[layout.parents[1:]] <= most) + 1
        return components(len(counts), np.column_stack([small, layout.parents[small]]))

    most = 1.0
    while True:
        near = tops(most)
        labels = components(len(counts), links[near[links[:, 0]] == near[links[:, 1]]])
        if most > 1:
            labels = np.where(is_behind, len(counts) + tops(most * _COARSER_BEHIND), labels)
        distinct, numbers = np.unique(labels[layout.is_leaf], return_inverse=True)
        if len(distinct) <= wanted or most >= counts[0]:
            break
        most *= 1.5
    clusters = np.full(len(counts), -1, np.int32)
    clusters[layout.is_leaf] = numbers
    return clusters
