"""How far smooth things stray from the flat faces and straight segments that stand for them.

A curve computed on a smooth surface weaves in and out of the surface's mesh, and exact hiding would leave a
dotted line. In a hollow the faces lie in front of the true surface; on a hump a coarse curve's chords lie
behind it. Both errors are the sagitta of an arc: its chord times its turn, over 8.
"""

import math
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, normalized, successors_of
from planecut.geometry.topology import Topology, components

_SMOOTH_COSINE = math.cos(math.radians(40))  # Faces that turn more meet in a real crease.
_FLAT_TURN = 2e-5  # Radians. Faces that turn less are one facet.
_FEWEST_FACETS = 5  # A surface with fewer is what it shows, and no sample of something smooth.
_WALL = 4  # A face this many times as wide as its neighbour is a flat wall beside a rounded edge.
_SAFETY = 1.25  # Curvature varies within a face.
_SHARPEST_TURN = 1.0  # The chord of 60 degrees. A polyline that turns more has a real corner.


class Bulges(NamedTuple):
    """Of the smooth surface through a mesh's corners, face by face. They hold for every view."""

    centres: Floats
    normals: Floats
    radii: Floats
    heights: Floats
    """(n, 2): how far it may be behind the face, and before it, along the normal."""

    @classmethod
    def of(cls, corners: Floats, topology: Topology) -> "Bulges":
        """From the position of each of the topology's corners. Winding does not matter."""
        offsets, owners = topology.offsets, topology.corner_faces
        starts, sizes, following = offsets[:-1], np.diff(offsets), successors_of(offsets)
        origins = corners[starts]
        spokes = corners - origins[owners]
        middles = np.add.reduceat(spokes, starts) / sizes[:, None]
        spokes -= middles[owners]
        normals = normalized(np.add.reduceat(np.cross(spokes, spokes[following]), starts))

        sides, turns = _smooth_sides(topology, normals)
        faces = owners[sides]
        outward = normalized(np.cross(spokes[following[sides]] - spokes[sides], normals[faces]))
        # From the side to the far end of the face. A triangle's centre is a third of the way there.
        is_triangle = sizes[faces] == 3
        widths = np.abs(dots(spokes[sides], outward)) * (2 + is_triangle)
        bends = (widths <= _WALL * widths[:, ::-1]) & (widths > 0)
        # The side's share of the sagitta. Other polygons have two sides across each way that they curve.
        sags = dots(turns, outward) * 2 * widths**2 / (widths + widths[:, ::-1] + ~bends)
        sags *= bends / np.where(is_triangle, 8, 16)
        own = np.column_stack(
            [np.bincount(faces.ravel(), (way * sags).clip(0).ravel(), len(sizes)) for way in (-1, 1)]
        ).astype(np.float64)

        # A face at a border sees only half of the turn, so it takes its neighbour's word as well.
        heights = own.copy()
        theirs = own[faces[:, ::-1]]
        is_flipped = topology.forward[sides[:, 0]] == topology.forward[sides[:, 1]]
        theirs[is_flipped] = theirs[is_flipped][..., ::-1]
        shrink = np.minimum(widths / np.maximum(widths[:, ::-1], 1e-300), 1)
        for way in range(2):
            np.maximum.at(heights[:, way], faces.ravel(), (theirs[..., way] * shrink * bends).ravel())
        radii = np.sqrt(np.maximum.reduceat(dots(spokes, spokes), starts))
        warps = np.maximum.reduceat(np.abs(dots(spokes, normals[owners])), starts)
        warps *= np.bincount(faces.ravel(), minlength=len(sizes)) > 0
        heights = _SAFETY * heights + warps[:, None]
        heights[heights < _FLAT_TURN / 16 * radii[:, None]] = 0
        return cls(origins + middles, normals, radii, heights)

    @property
    def are_curved(self) -> Bools:
        return (self.heights[:, 0] > 0) | (self.heights[:, 1] > 0)

    def recesses(self, sight_lines: Floats, most: float = np.inf) -> Floats:
        """How far along each face's line of sight the smooth surface may be, if it strays `most` at most."""
        facing = dots(self.normals, sight_lines)
        gaps = np.minimum(np.where(facing > 0, self.heights[:, 1], self.heights[:, 0]), most)
        # At a grazing angle the line of sight leaves the face before it has crossed the gap.
        return np.minimum(gaps / np.maximum(np.abs(facing), 1e-9), self.radii)


def _smooth_sides(topology: Topology, normals: Floats) -> tuple[Ints, Floats]:
    """(n, 2) half-edges that are twins within a smooth surface, and how the normal changes across each."""
    firsts = topology.edge_offsets[:-1][topology.face_counts == 2]
    sides = topology.half_edges[np.column_stack([firsts, firsts + 1])]
    faces = topology.corner_faces[sides]
    signs = np.where(topology.forward[sides[:, 0]] != topology.forward[sides[:, 1]], 1.0, -1.0)[:, None]
    first, second = normals[faces[:, 0]], normals[faces[:, 1]] * signs
    is_smooth, turns = dots(first, second) > _SMOOTH_COSINE, second - first
    surfaces = components(len(normals), faces[is_smooth])
    facets = components(len(normals), faces[is_smooth & (dots(turns, turns) < _FLAT_TURN**2)])
    counts = np.bincount(surfaces[facets == np.arange(len(facets))], minlength=len(normals))
    kept = is_smooth & (counts[surfaces[faces[:, 0]]] >= _FEWEST_FACETS)
    return sides[kept], np.stack([turns[kept], -(turns * signs)[kept]], axis=1)


def chord_sags(ends: Floats, follows: Bools) -> Floats:
    """How far each of (n, 2, 3) segments may lie from the smooth curve through its polyline's points."""
    steps = ends[:, 1] - ends[:, 0]
    directions = normalized(steps)
    turns = np.zeros(len(ends) + 1)
    turns[1:-1] = np.linalg.norm(np.diff(directions, axis=0), axis=1) * follows[1:]
    turns[turns > _SHARPEST_TURN] = 0
    return np.linalg.norm(steps, axis=1) * np.maximum(turns[:-1], turns[1:]) / 8  # type: ignore[no-any-return]
