"""Stitching faces together, so that only real boundaries are left.

Topology joins equal positions. What is still open then is often a seam: positions that differ by rounding,
or a vertex in the middle of a neighbour's side. Faces without area have no direction to judge a crease by,
so they are left out, and the slit that they leave is stitched up like any other.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut import limits
from planecut._core import lines
from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    dots,
    offsets_of,
    owners_of,
    run_starts,
    take_runs,
)
from planecut.errors import LimitError
from planecut.geometry.planar import ASKEW
from planecut.geometry.precision import CONTACT
from planecut.geometry.topology import Closure, Topology
from planecut.scene.scene import Scene

_SEAM_OF_EDGE = 1 / 64  # A seam is far narrower than its edges are long.


class Welded(NamedTuple):
    topology: Topology
    sides: Ints
    """For each of the topology's half-edges, the scene's corner that starts the side it lies on."""


class _Rim(NamedTuple):
    """Open sides, as links between loose vertices, and how wide a seam each of those may close."""

    half_edges: Ints
    links: Indices
    vertices: Ints
    points: Floats
    radii: Floats


def closure_of(scene: Scene) -> Closure:
    """Whether the surface is closed, once its seams are stitched."""
    return welded(scene, np.ones(scene.face_count, bool)).topology.closure


def welded(scene: Scene, kept: Bools) -> Welded:
    """The `kept` faces, with the seams closed that the precision of both sides allows."""
    if kept.all():
        surface = Welded(scene.topology, np.arange(len(scene.corners)))
    else:
        sides, offsets = take_runs(scene.offsets, np.flatnonzero(kept))
        surface = Welded(Topology(scene.vertices, scene.corners[sides], offsets), sides)
    for mend in (_with_near_vertices_joined, _with_sides_split):
        topology = surface.topology
        rim = np.flatnonzero(topology.face_counts == 1)
        if not len(rim):
            break
        half_edges = topology.half_edges[topology.edge_offsets[rim]]
        loose, links = _vertices_of(topology, rim)
        links = np.where(topology.forward[half_edges, None], links, links[:, ::-1])
        points = topology.vertices[loose]
        faces = np.searchsorted(scene.offsets, surface.sides[half_edges], side="right") - 1
        lengths = np.linalg.norm(points[links[:, 1]] - points[links[:, 0]], axis=1)
        radii = np.zeros(len(loose))
        widths = np.minimum(scene.face_precision[faces, CONTACT], _SEAM_OF_EDGE * lengths)
        np.maximum.at(radii, links.ravel(), widths.repeat(2))
        surface = mend(surface, _Rim(half_edges, links, loose, points, radii))
    return surface


def leaders_among(points: Floats, radii: Floats) -> Ints:
    """For each point, the one that stands for it: points are one if they lie within both their radii."""
    leaders = np.arange(len(points))
    for radius, reaching in _by_radius(radii):
        chosen = np.flatnonzero(reaching)
        labels, firsts = lines.clusters(points[leaders[chosen]], radius)
        renamed = np.arange(len(points))
        renamed[leaders[chosen]] = leaders[chosen[firsts[labels]]]
        leaders = renamed[leaders]
    return leaders


def _by_radius(radii: Floats) -> Iterator[tuple[float, Bools]]:
    """Ascending powers of four, each with the radii that round up to it or beyond."""
    powers = (np.frexp(radii)[1] + 1) // 2
    for power in sorted(set(powers[radii > 0].tolist())):
        yield 4.0**power, (powers >= power) & (radii > 0)


def _with_near_vertices_joined(surface: Welded, rim: _Rim) -> Welded:
    topology, leaders = surface.topology, leaders_among(rim.points, rim.radii)
    if (leaders == np.arange(len(leaders))).all():
        return surface
    numbers = np.arange(len(topology.vertices), dtype=np.int32)
    numbers[rim.vertices] = rim.vertices[leaders]
    return Welded(Topology(topology.vertices, numbers[topology.corners], topology.offsets), surface.sides)


def _with_sides_split(surface: Welded, rim: _Rim) -> Welded:
    """Each open side gets a corner at every loose vertex that lies on it."""
    topology, found = surface.topology, [np.empty((0, 2), np.int64)]
    try:
        found += [_stops(rim, reaching, radius) for radius, reaching in _by_radius(rim.radii)]
    except LimitError:  # So many sides along one line are no seam.
        return surface
    stops = np.concatenate(found)
    if not len(stops):
        return surface
    starts, ends = rim.points[rim.links[stops[:, 0]].T]
    stops = stops[
        np.lexsort((stops[:, 1], dots(rim.points[stops[:, 1]] - starts, ends - starts), stops[:, 0]))
    ]
    stops = stops[run_starts(*stops.T)]
    after = rim.half_edges[stops[:, 0]]
    added = np.bincount(owners_of(topology.offsets)[after], minlength=len(topology.offsets) - 1)
    corners = np.insert(topology.corners, after + 1, rim.vertices[stops[:, 1]])
    return Welded(
        Topology(topology.vertices, corners, topology.offsets + offsets_of(added)),
        np.insert(surface.sides, after + 1, surface.sides[after]),
    )


def _stops(rim: _Rim, reaching: Bools, radius: float) -> Ints:
    """Pairs of a link and a point within `radius` of it, among the `reaching` points."""
    nodes, chosen = np.flatnonzero(reaching), np.flatnonzero(reaching[rim.links].all(axis=1))
    links = (np.cumsum(reaching, dtype=np.int32) - 1)[rim.links[chosen]]
    points = rim.points[nodes] - rim.points[nodes[0]]
    stops = lines.stops(points @ ASKEW.T, links, radius, limits.MAX_CUT_PIECES + len(links))
    starts, ends = points[links[stops[:, 0]].T]
    misses = np.linalg.norm(np.cross(ends - starts, points[stops[:, 1]] - starts), axis=1)
    stops = stops[misses <= radius * np.linalg.norm(ends - starts, axis=1)]
    return np.column_stack([chosen[stops[:, 0]], nodes[stops[:, 1]]])


def _vertices_of(topology: Topology, edges: Ints) -> tuple[Ints, Indices]:
    """The vertices that these edges use, and the edges over just those."""
    ends = topology.edges[edges]
    used = np.zeros(len(topology.vertices), bool)
    used[ends] = True
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[ends]
