"""Joints: the stretches of edges across which a surface goes on flat, as where two boxes stand flush.

The faces need share no vertex. Every triangle that touches a stretch gives it a wing, or two if the stretch
runs through it. Seen along the edge, the wings are a fan, and a joint's fan has a gap of just half a turn:

    ------o------     the flush faces, with nothing on this side
          ||          the faces by which the solids touch

Flush faces may be 0.1 degrees out of line. Within one part a joint has no line, and between two it is of the
kind `part`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from planecut import limits
from planecut._core import lines
from planecut._core.polygons import SLACK_OF_FACE, UNKNOWN_ERROR
from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, normalized, run_starts, steps_of
from planecut.errors import LimitError
from planecut.geometry.planar import area_vectors
from planecut.geometry.projection import view_vectors
from planecut.geometry.topology import Topology
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.transforms import axes_about
from planecut.vector.edges.curves import KINDS, FeatureLines

# Faces touch an edge within these parts of the length and of the width of its own faces.
_CONTACT_OF_LENGTH, _CONTACT_OF_WIDTH = 2 * UNKNOWN_ERROR, SLACK_OF_FACE
_FLUSH = np.radians(0.1)
_HOLLOW = 1e-9  # A mesh whose volume is less than this part of its terms' has no inside.


class Joints(NamedTuple):
    """In order of edge, and then along it."""

    edges: Ints
    intervals: Floats
    faces: Indices
    """(n, 2): a face of each of the two parts that meet, or -1 within one part."""
    open_sides: Floats
    """(n, 3): for faces without an inside, the side from which they look flush; otherwise zero."""

    def seen_by(self, camera: Camera, ends: Floats) -> "Joints":
        """Those that are flush in this view, given the ends of each one's edge."""
        toward = -view_vectors(camera, ends[:, 0])
        kept = (self.open_sides * toward).sum(axis=1) >= 0
        return Joints._make(column[kept] for column in self)

    def applied(
        self, curves: FeatureLines, edges: Ints, within_part: str | None, between_parts: str | None
    ) -> FeatureLines:
        """The curves, which are these ascending edges, with each joint of the given kind or left out."""
        indices = np.searchsorted(edges, self.edges)
        own = np.flatnonzero(np.append(edges, -1)[indices] == self.edges)
        if not len(own):
            return curves
        rows, (starts, ends), faces = indices[own], self.intervals[own].T, self.faces[own]
        is_first = run_starts(rows)
        is_last = np.roll(is_first, -1)
        untouched = np.delete(np.arange(len(edges)), rows)
        gap_rows = np.concatenate([untouched, rows, rows[is_last]])
        lows = [np.zeros(len(untouched)), np.where(is_first, 0, np.roll(ends, 1)), ends[is_last]]
        highs = [np.ones(len(untouched)), starts, np.ones(np.count_nonzero(is_last))]
        gaps = np.column_stack([np.concatenate(lows), np.concatenate(highs)])
        found = [_parts_of(curves, gap_rows[gaps[:, 0] < gaps[:, 1]], gaps[gaps[:, 0] < gaps[:, 1]])]
        for kind, chosen in ((within_part, faces[:, 0] < 0), (between_parts, faces[:, 0] >= 0)):
            if kind is not None:
                pieces = _parts_of(curves, rows[chosen], self.intervals[own[chosen]])
                pieces.kinds[:] = KINDS.index(kind)
                found.append(pieces._replace(faces=np.where(faces[chosen] < 0, pieces.faces, faces[chosen])))
        return FeatureLines.joining(found)


NO_JOINTS = Joints(np.empty(0, np.int64), np.empty((0, 2)), np.empty((0, 2), np.int32), np.empty((0, 3)))


def _parts_of(curves: FeatureLines, rows: Ints, intervals: Floats) -> FeatureLines:
    whole, fractions = curves.take(rows), intervals[..., None]
    ends, probes = (
        np.where(fractions == 1, some[:, 1:], some[:, :1] + (some[:, 1:] - some[:, :1]) * fractions)
        for some in (whole.ends, whole.probes)
    )
    return whole._replace(ends=ends, probes=probes)


def contacts_of(triangles: Floats) -> Floats:
    """How near a face must be to touch each edge, given the (n, 2, 3, 3) triangles that it belongs to."""
    sides = triangles - np.roll(triangles, 1, axis=2)
    lengths = np.sqrt(dots(sides, sides).max(axis=2, initial=0))
    widths = np.linalg.norm(np.cross(sides[:, :, 0], sides[:, :, 1]), axis=2) / lengths.clip(1e-300)
    contacts: Floats = np.minimum(
        _CONTACT_OF_LENGTH * lengths.max(axis=1), _CONTACT_OF_WIDTH * widths.min(axis=1)
    )
    return contacts


def outward_signs(scene: Scene) -> Floats:
    """For each face: 1 if its normal points out of its mesh, -1 if in, and 0 if the mesh is not closed."""
    meshes, count = scene.face_meshes, len(scene.meshes)
    topology = Topology(scene.vertices, scene.corners, scene.offsets, meshes)
    is_open = np.bincount(meshes[topology.edge_faces[:, 0]], topology.windings != 0, count) > 0
    owners = meshes[scene.triangle_faces]
    a, b, c = (scene.triangles - scene.triangles[np.searchsorted(owners, owners), :1]).transpose(1, 0, 2)
    terms = dots(a, np.cross(b, c))
    volumes, scales = np.bincount(owners, terms, count), np.bincount(owners, np.abs(terms), count)
    signs: Floats = (np.sign(volumes) * (np.abs(volumes) > _HOLLOW * scales) * ~is_open)[meshes]
    return signs


class _Wings(NamedTuple):
    edges: Ints
    reach: Floats
    """(n, 2): from where to where along the edge, in lengths of the world."""
    ways: Floats
    """Unit vectors into the face, square to the edge."""
    normals: Floats
    faces: Indices


def joints_of(
    scene: Scene, ends: Floats, contacts: Floats, body_faces: int, signs: Callable[[], Floats], threads: int
) -> Joints:
    """Of (n, 2, 3) edges among a scene's faces.

    Args:
        body_faces: how many faces come before the caps.
        signs: gives the `outward_signs`.
    """
    steps = ends[:, 1] - ends[:, 0]
    lengths, axes = np.linalg.norm(steps, axis=1), np.roll(axes_about(normalized(steps)), 1, axis=1)
    wings = _wings_of(scene, ends[:, 0], axes, lengths, contacts, threads)
    if not len(wings.edges):
        return NO_JOINTS

    # A stretch runs from one end of a wing to the next, and has a fan of its own.
    marks, owners = wings.reach.ravel(), wings.edges.repeat(2)
    order = np.lexsort((marks, owners))
    is_new = run_starts(owners[order]) | (np.diff(marks[order], prepend=0) > 4 * contacts[owners[order]])
    numbers = np.empty_like(order)
    numbers[order] = np.cumsum(is_new) - 1
    marks, owners, (firsts, lasts) = marks[order][is_new], owners[order][is_new], numbers.reshape(-1, 2).T
    if not 0 < (lasts - firsts).sum() <= limits.MAX_CUT_PIECES:
        return NO_JOINTS
    rows, indices = steps_of(lasts - firsts)
    angles = np.arctan2(*(dots(wings.ways, axes[wings.edges, axis]) for axis in (2, 1)))[rows]
    stretches = firsts[rows] + indices
    order = np.lexsort((angles, stretches))
    rows, angles, stretches = rows[order], angles[order], stretches[order]

    is_first = run_starts(stretches)
    starts, fans = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    gaps = np.where(np.roll(is_first, -1), angles[starts][fans] + 2 * np.pi, np.roll(angles, -1)) - angles
    widest, stretches = np.lexsort((-gaps, fans))[starts], stretches[starts]
    is_flush = np.abs(gaps[widest] - np.pi) < _FLUSH
    if not is_flush.any():
        return NO_JOINTS
    edges, middle = owners[stretches], (angles + gaps / 2)[widest, None]
    outward = np.cos(middle) * axes[edges, 1] + np.sin(middle) * axes[edges, 2]
    faces, ways = wings.faces[rows], wings.ways[rows]
    in_plane = np.abs(dots(ways, outward[fans])) < 2 * _FLUSH
    is_sheet = np.logical_and.reduceat(in_plane, starts)
    # A box on a slab has such a gap too, but it is inside the slab.
    own_signs = signs()[faces]
    is_solid = np.logical_and.reduceat((own_signs != 0) | ~in_plane, starts)
    looks_in = in_plane & (own_signs * dots(wings.normals[rows], outward[fans]) < 0)
    is_flush &= is_sheet | ~is_solid | ~np.logical_or.reduceat(looks_in, starts)

    on_left = dots(ways, ways[widest][fans]) > 0
    pairs = _faces_that_meet(
        scene, faces, (in_plane & on_left, in_plane & ~on_left), starts, fans, body_faces
    )
    reach = np.column_stack([marks[stretches], marks[stretches + 1]])
    reach[reach <= 4 * contacts[edges, None]] = 0
    intervals = np.where(reach >= (lengths - 4 * contacts)[edges, None], 1, reach / lengths[edges, None])
    open_sides = outward * (~is_sheet & ~is_solid)[:, None]
    return Joints._make(column[is_flush] for column in (edges, intervals, pairs, open_sides))


def _faces_that_meet(
    scene: Scene, faces: Indices, sides: tuple[Bools, Bools], starts: Ints, fans: Ints, body_faces: int
) -> Indices:
    """For each fan, a face of two parts if its sides have different ones, or else -1."""
    parts, none = scene.face_parts[faces], len(scene.part_names)
    lows = [np.minimum.reduceat(np.where(side, parts, none), starts) for side in sides]
    highs = [np.maximum.reduceat(np.where(side, parts, -1), starts) for side in sides]
    differ = (lows[0] != lows[1]) | (highs[0] != highs[1])
    found = [
        np.maximum.reduceat(np.where((parts == part[fans]) & (faces < body_faces), faces, -1), starts)
        for part in (np.minimum(*lows), np.maximum(*highs))
    ]
    # A part may be there with its cap alone.
    pairs = np.column_stack([np.where(found[0] < 0, found[1], found[0]), found[1]])
    return np.where(differ[:, None], pairs, -1).astype(np.int32)


def _wings_of(
    scene: Scene, origins: Floats, axes: Floats, lengths: Floats, contacts: Floats, threads: int
) -> _Wings:
    shown = np.flatnonzero(scene.face_colors[scene.triangle_faces, 3] > 0)
    # The search stops short of the many faces at an edge's ends.
    spans = np.column_stack([4 * contacts, lengths - 4 * contacts])
    segments = origins[:, None] + spans[..., None] * axes[:, :1]
    faces = scene.vertices, scene.triangle_vertices[shown], scene.triangle_precision[shown]
    try:
        pairs = lines.touches(*faces, segments, 2 * contacts, limits.MAX_CUT_PIECES, threads)
    except LimitError:  # So many faces along one line are no joint.
        pairs = np.empty((0, 2), np.int32)
    edges, triangles = pairs[:, 0].astype(np.int64), shown[pairs[:, 1]]

    corners = scene.vertices[scene.triangle_vertices[triangles]] - origins[edges, None]
    normals = normalized(area_vectors(corners))
    along, contact = axes[edges, 0], contacts[edges, None]
    ways = normalized(np.cross(normals, along))
    x, y = dots(corners, along[:, None]), dots(corners, ways[:, None])
    y[np.abs(y) <= contact] = 0
    next_x, next_y = np.roll(x, -1, axis=1), np.roll(y, -1, axis=1)
    crosses = y * next_y < 0
    stops = np.where(crosses, x + (next_x - x) * y / np.where(crosses, y - next_y, 1), x)
    meets = crosses | (y == 0)
    reach = np.column_stack(
        [np.where(meets, stops, np.inf).min(axis=1), np.where(meets, stops, -np.inf).max(axis=1)]
    )
    reach = reach.clip(0, lengths[edges, None])
    heights = reach * dots(along, normals)[:, None] - dots(corners[:, 0], normals)[:, None]
    touches = (reach[:, 0] < reach[:, 1]) & (np.abs(heights) <= contact).all(axis=1)
    touches &= np.abs(dots(along, normals)) < _FLUSH
    rows, sides = np.nonzero(np.column_stack([y.max(axis=1) > 0, y.min(axis=1) < 0]) & touches[:, None])
    ways = ways[rows] * (1 - 2 * sides)[:, None]
    return _Wings(edges[rows], reach[rows], ways, normals[rows], scene.triangle_faces[triangles[rows]])
