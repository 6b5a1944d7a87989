"""Telling a solid with a flaw from a sheet.

A shell is a set of faces that hang together, and a hole is a loop of its edges that have one face. A hole is
an opening if it is wide beside the shell, as seen through it:

     ___   ___       |       |
    |         |      |       |
    |_________|      |_______|
      a flaw         an opening

A shell with an opening, such as a bowl, a pipe of no thickness or a terrain, has no inside.

A flaw takes up less than about a quarter of the shell's outline, or a half if it has only three or four
sides.
"""

from typing import NamedTuple

import numpy as np

from planecut._core import lines
from planecut.base.arrays import Bools, Floats, Ints, dots, groups_of, normalized, owners_of
from planecut.geometry.planar import ASKEW, area_vectors
from planecut.geometry.precision import CONTACT
from planecut.geometry.topology import Topology, components
from planecut.scene.scene import Scene
from planecut.scene.stitching import leaders_among, welded

_FLAW = 1 / 4  # The most of a shell's area, seen through a hole, that a flaw takes up: half its width.
_LOST_FACE = 0.55  # The same for a hole of up to four sides: half of a box's side may be missing.
_SLIT = 0.9  # A hole that spans this much of its shell every way is the edge of a rolled sheet.
_CRACK = 1 / 256  # Of a triangle's shortest side: patches that were meshed apart miss each other by this.
_ALIKE = 0.2  # Loops that differ by less, for their size, are the two sides of a gap, as round a lid.


class Flaws(NamedTuple):
    """A row for each triangle that a plane crosses."""

    is_sheet: Bools
    holes: Ints
    """The hole at a side that the plane crosses, or -1."""
    cracks: Floats
    """How wide a gap beside it may be, and be no hole."""


class _Loops(NamedTuple):
    half_edges: Ints
    owners: Ints
    """The loop of each of those."""
    shells: Ints
    areas: Floats
    """(n, 3): vectors square to the loops."""
    centres: Floats
    extents: Floats


def flaws_at(scene: Scene, solids: Ints, crossed: Ints, below: Bools) -> Flaws:
    """What is amiss at the `crossed` triangles.

    Args:
        solids: a number for each face. Only faces of one number can close each other's holes.
        below: (n, 3): which corners of all the scene's triangles lie below the plane.
    """
    flaws = Flaws(np.zeros(len(crossed), bool), np.full(len(crossed), -1), np.zeros(len(crossed)))
    topology, owners = scene.topology, solids[scene.triangle_faces]
    unclosed = np.intersect1d(solids[topology.edge_faces[topology.face_counts == 1, 0]], owners[crossed])
    chosen = np.flatnonzero(np.isin(owners, unclosed))
    if not len(chosen):
        return flaws
    corners, precision = scene.triangles[chosen], scene.triangle_precision[chosen]
    sides = np.roll(corners, -1, axis=1) - corners
    cracks = np.maximum(precision[:, CONTACT], _CRACK * np.sqrt(dots(sides, sides).min(axis=1)))
    precision[:, CONTACT] = cracks
    surface = welded(
        Scene(scene.mesh_of_triangles(chosen).with_precision(precision)), np.ones(len(chosen), bool)
    )
    shells = components(len(chosen), surface.topology.adjacent_faces)
    shells = np.unique(shells, return_inverse=True)[1]
    is_sheet, holes = np.zeros(len(chosen), bool), np.full(len(chosen), -1)
    if (surface.topology.face_counts == 1).any():
        loops = _loops_of(surface.topology, shells)
        pairs = _facing_pairs(loops, owners[chosen[surface.sides[loops.half_edges] // 3]])
        is_sheet = _sheets(corners, shells, loops, pairs)[shells]
        triangles, starts = np.divmod(surface.sides[loops.half_edges], 3)
        crosses = below[chosen[triangles], starts] != below[chosen[triangles], (starts + 1) % 3]
        holes[triangles[crosses]] = components(len(loops.shells), pairs)[loops.owners[crosses]]
    among = np.isin(owners[crossed], unclosed)
    indices = np.searchsorted(chosen, crossed[among])
    for column, values in zip(flaws, (is_sheet, holes, cracks), strict=True):
        column[among] = values[indices]
    return flaws


def bridges(points: Floats, holes: Ints, cracks: Floats) -> Ints:
    """(n, 2): pairs among the loose (k, 2) ends of a cut, to be joined straight across holes and cracks."""
    # A crack is a hole of its own, whose number is negative.
    keys = np.where(holes >= 0, holes, -1 - leaders_among(points, 4 * cracks))
    pairs = [np.empty((0, 2), np.int64)]
    for _, ends in groups_of(keys):
        if len(ends) % 2 == 0:
            # Along the cut, it leaves the surface and returns to it in turn.
            along = points[ends, np.ptp(points[ends], axis=0).argmax()]
            pairs.append(ends[np.argsort(along, kind="stable")].reshape(-1, 2))
    return np.concatenate(pairs)


def _loops_of(topology: Topology, shells: Ints) -> _Loops:
    edges = np.flatnonzero(topology.face_counts == 1)
    links, groups = topology.edges[edges], shells[topology.edge_faces[edges, 0]]
    # Chains give each loop one direction, however its faces are wound.
    steps, offsets = lines.chains(topology.vertices @ ASKEW.T, links, groups.astype(np.int32))
    owners, firsts = owners_of(offsets), offsets[:-1]
    origins = topology.vertices[links.ravel()[steps[firsts]]]
    starts, ends = (topology.vertices[links.ravel()[steps ^ end]] - origins[owners] for end in (0, 1))
    lengths = np.linalg.norm(ends - starts, axis=1, keepdims=True)
    return _Loops(
        topology.half_edges[topology.edge_offsets[edges[steps // 2]]],
        owners,
        groups[steps[firsts] // 2],
        np.add.reduceat(np.cross(starts, ends), firsts) / 2,
        origins + np.add.reduceat((starts + ends) / 2 * lengths, firsts) / np.add.reduceat(lengths, firsts),
        np.maximum.reduceat(ends, firsts) - np.minimum.reduceat(ends, firsts),
    )


def _facing_pairs(loops: _Loops, solids: Ints) -> Ints:
    """(n, 2): loops of different shells that close each other. `solids` is given for each half-edge."""
    sizes = np.linalg.norm(loops.areas, axis=1)
    leaders = leaders_among(loops.centres, _ALIKE / 2 * np.sqrt(sizes))
    solids = solids[np.searchsorted(loops.owners, np.arange(len(sizes)))]
    order = np.lexsort((sizes, leaders, solids))
    first, second = order[:-1], order[1:]
    misfits = [np.linalg.norm(loops.areas[first] + way * loops.areas[second], axis=1) for way in (-1, 1)]
    gaps = np.linalg.norm(loops.centres[first] - loops.centres[second], axis=1)
    alike = (np.minimum(*misfits) < _ALIKE * sizes[second]) & (gaps < _ALIKE / 2 * np.sqrt(sizes[second]))
    apart = (solids[first] == solids[second]) & (loops.shells[first] != loops.shells[second])
    pairs: Ints = np.column_stack([first, second])[alike & apart]
    return pairs


def _sheets(corners: Floats, shells: Ints, loops: _Loops, pairs: Ints) -> Bools:
    """Whether each shell has an opening, or is closed by one that has."""
    count = int(shells.max()) + 1
    areas = area_vectors(corners) / 2
    # n M n sums the areas times their squared cosines to n: roughly both sides of the shell, seen along n.
    moments = np.zeros((count, 3, 3))
    np.add.at(moments, shells, areas[:, :, None] * normalized(areas)[:, None])
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, shells, corners.min(axis=1))
    np.maximum.at(high, shells, corners.max(axis=1))

    sizes, normals = np.linalg.norm(loops.areas, axis=1), normalized(loops.areas)
    seen = (np.einsum("ni,nij,nj->n", normals, moments[loops.shells], normals) + sizes) / 2
    is_slit = (loops.extents >= _SLIT * (high - low)[loops.shells]).all(axis=1)
    is_face = np.bincount(loops.owners) <= 4
    is_opening = np.where(is_face, sizes > _LOST_FACE * seen, is_slit | (sizes > _FLAW * seen))
    is_opening[pairs], sizes[pairs] = False, 0
    is_sieve = np.bincount(loops.shells, sizes, count) > _FLAW * np.trace(moments, axis1=1, axis2=2)
    wholes = components(count, loops.shells[pairs])
    return np.isin(wholes, np.append(wholes[loops.shells[is_opening]], wholes[is_sieve]))
