"""Closing the cracks that are left where two faces divide their common edge differently.

That happens round a face which Open CASCADE meshes only at a second try. Each side gets the other's vertices.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, means_by, normalized, run_starts
from planecut.geometry.topology import Topology, components

_MOST_ROUNDS = 6  # A round splits one side of each triangle.
_LARGEST_HOLE = 8  # Its radius, in widths of a crack.
_MOST_OPEN_SIDES = 3000  # More are the rim of a sheet, or faces that were never sewn.


class Triangles(NamedTuple):
    vertices: Floats
    corners: Ints
    """(n, 3)"""
    normals: Floats
    """(n, 3, 3)"""
    patches: Ints
    """The face that each comes from."""

    def extended(self, corners: Ints, normals: Floats, beside: Ints) -> "Triangles":
        """With more triangles, each in the patch of an old one."""
        return Triangles(
            self.vertices,
            np.concatenate([self.corners, corners]),
            np.concatenate([self.normals, normals]),
            np.concatenate([self.patches, self.patches[beside]]),
        )


def with_cracks_closed(mesh: Triangles, width: float) -> Triangles:
    """The triangles must be wound alike."""
    for _ in range(_MOST_ROUNDS):
        if len(sides := _open_sides(mesh)[0]) > _MOST_OPEN_SIDES:
            return mesh
        if not len((stops := _stops(mesh, sides, width))[0]):
            break
        mesh = _split(mesh, *stops)
    return _plugged(mesh, _LARGEST_HOLE * width)


def _open_sides(mesh: Triangles) -> tuple[Ints, Ints]:
    """Each by the corner that it starts at, and the loop that it is in."""
    offsets = 3 * np.arange(len(mesh.corners) + 1)
    topology = Topology(mesh.vertices, mesh.corners.ravel().astype(np.int32), offsets)
    rim = np.flatnonzero(topology.face_counts == 1)
    loops = components(len(topology.vertices), topology.edges[rim])[topology.edges[rim, 0]]
    return topology.half_edges[topology.edge_offsets[rim]], loops.astype(np.int64)


def _plugged(mesh: Triangles, reach: float) -> Triangles:
    """Small holes, as where three faces disagree about their corner, each get a fan round their centre."""
    sides, loops = _open_sides(mesh)
    owners, turned = sides // 3, (sides[:, None] + (1, 0, 0)) % 3
    corners, normals = mesh.corners[owners[:, None], turned], mesh.normals[owners[:, None], turned]
    (distinct, loops), points = np.unique(loops, return_inverse=True), mesh.vertices[corners[:, 0]]
    centres = means_by(loops, points, len(distinct))
    kept = ~np.isin(loops, loops[np.linalg.norm(points - centres[loops], axis=1) > reach])
    corners[:, 2] = len(mesh.vertices) + loops
    mesh = mesh._replace(vertices=np.concatenate([mesh.vertices, centres]))
    return mesh.extended(corners[kept], normals[kept], owners[kept])


def _stops(mesh: Triangles, sides: Ints, width: float) -> tuple[Ints, Ints, Floats]:
    """Open sides, vertices that belong on them, and how far along; in that order, on one side a triangle."""
    firsts, lasts = mesh.corners.ravel()[sides], mesh.corners[sides // 3, (sides + 1) % 3]
    starts, steps = mesh.vertices[firsts], mesh.vertices[lasts] - mesh.vertices[firsts]
    patches, count = mesh.patches[sides // 3], len(sides)
    # The ends of each side, against each side of another face that runs the other way.
    own, others = np.nonzero((patches[:, None] != patches) & (steps @ steps.T < 0))
    lengths = np.linalg.norm(steps, axis=1)
    is_near = np.linalg.norm(starts[own] - starts[others], axis=1) <= lengths[own] + lengths[others] + width
    tips, others = np.append(own[is_near], own[is_near] + count), np.tile(others[is_near], 2)
    vertices = np.append(firsts, lasts)[tips]
    spokes = mesh.vertices[vertices] - starts[others]
    along = (dots(spokes, steps[others]) / lengths[others] ** 2).clip(0, 1)
    misses = np.linalg.norm(spokes - along[:, None] * steps[others], axis=1)
    order = np.lexsort((misses, tips))
    best = order[run_starts(tips[order])]
    best = best[(misses[best] <= width) & (np.abs(along[best] - 0.5) < 0.5 - 1e-9)]
    best = best[np.lexsort((vertices[best], along[best], sides[others[best]]))]
    chosen, along, vertices = sides[others[best]], along[best], vertices[best]
    kept = run_starts(chosen, along) & np.isin(chosen, chosen[run_starts(chosen // 3)])
    return chosen[kept], vertices[kept], along[kept]


def _split(mesh: Triangles, sides: Ints, stops: Ints, along: Floats) -> Triangles:
    """Each triangle with stops becomes a fan from the corner across. Its first piece stays in its place."""
    owners, turned = sides // 3, (sides[:, None] + np.arange(3)) % 3
    corners, normals = mesh.corners[owners[:, None], turned], mesh.normals[owners[:, None], turned]
    between = normalized(normals[:, 0] + along[:, None] * (normals[:, 1] - normals[:, 0]))
    is_first = run_starts(sides)
    shortened = owners[is_first], turned[is_first, 1]
    old_corners, old_normals = mesh.corners.copy(), mesh.normals.copy()
    old_corners[shortened], old_normals[shortened] = stops[is_first], between[is_first]
    corners[:, 0], normals[:, 0] = stops, between
    later = np.flatnonzero(~is_first)
    corners[later - 1, 1], normals[later - 1, 1] = stops[later], between[later]
    return mesh._replace(corners=old_corners, normals=old_normals).extended(corners, normals, owners)
