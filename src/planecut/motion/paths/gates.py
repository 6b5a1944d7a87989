"""A place in each portal where the body fits, or proof that there is none.

A portal's centre is tried first. If a face is too near, the part that this face certainly blocks is cut away,
and the centres of the remaining parts are tried, and so on. All portals go through each round together.
"""

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Indices, normalized
from planecut.motion.bodies import GAP, GAP_NORMAL, GAP_TRIANGLE, Bodies
from planecut.motion.paths.patches import Patches, heights_over, planes_through

# A part is blocked if a body that is larger by this part of the resolution touches one face from all over it.
_SLACK = 1 / 16
_BATCH = 1 << 14  # Portals that are searched together.


def find_gates(body: Bodies, portals: Patches, resolution: float, rounding: float) -> Floats:
    """(n, d) gates. One is NaN only if a body that is larger by `resolution` fits nowhere in the portal."""
    gates = np.full((len(portals), portals.points.shape[1]), np.nan)
    numbers = np.arange(len(portals))
    for first in range(0, len(portals), _BATCH):
        parts = portals.tagged(numbers).where((numbers >= first) & (numbers < first + _BATCH))
        while len(parts):
            jobs.report("gates", first / len(portals))
            parts = _narrow_down(body, parts, gates, resolution, rounding)
    return gates


def _narrow_down(body: Bodies, parts: Patches, gates: Floats, resolution: float, rounding: float) -> Patches:
    """Enters the gates that centres give, and returns the parts of the other portals that are in doubt."""
    contacts = body.deepest(parts.centres, strict=True)
    triangles = contacts[:, GAP_TRIANGLE].astype(np.int32)
    free = np.flatnonzero(triangles < 0)
    largest_first = free[np.argsort(-parts.sizes[free], kind="stable")]
    portals, indices = np.unique(parts.tags[largest_first], return_index=True)
    gates[portals] = parts.centres[largest_first[indices]]

    waiting = np.isnan(gates[parts.tags, 0]) & (parts.sizes > resolution / 2)
    parts, contacts, triangles = parts.where(waiting), contacts[waiting], triangles[waiting]
    # The distance to a triangle is convex, so over a part it is greatest at a corner.
    gaps = body.gaps(parts.points, triangles[parts.owners])
    doubtful = parts.reduced(np.maximum, gaps) > _SLACK * resolution
    # An opening that the body just fits has no inside, but it is at a corner of what earlier cuts left.
    corners = np.flatnonzero(~doubtful[parts.owners] & (gaps >= -rounding))
    corners = corners[body.fits(parts.points[corners])]
    gates[parts.tags[parts.owners[corners]]] = parts.points[corners]
    parts, contacts, triangles = parts.where(doubtful), contacts[doubtful], triangles[doubtful]

    prisms = _prisms(body, triangles)
    # The centre must be well inside the prism, or cutting that away might leave the part as it is.
    in_prism = heights_over(prisms, parts.centres[:, None]).max(axis=1) < -4 * rounding
    outside = _subtract(parts.where(in_prism), prisms[in_prism], rounding)
    # Beside an edge, what is blocked is round. Beyond its tangent is the best place to look.
    beside, contacts = parts.where(~in_prism), contacts[~in_prism]
    normals = contacts[:, GAP_NORMAL][:, : gates.shape[1]]
    tangents = planes_through(beside.centres - normals * contacts[:, GAP, None], normals)
    beyond, within = beside.split(tangents, rounding, flat=False)
    return Patches.joined([*outside, beyond, within.halved(rounding)])


def _prisms(body: Bodies, triangles: Indices) -> Floats:
    """(n, k, d + 1) outward planes round the places straight over or under each triangle that it blocks."""
    corners = body.tree.triangles[triangles]
    edges = normalized(np.roll(corners, -1, axis=1) - corners)
    if body.tree.dimensions == 2:
        normals, outward = edges[:, :1, ::-1] * np.array([1.0, -1.0]), -edges
    else:
        normals = normalized(np.cross(edges[:, :1], edges[:, 1:2]))
        outward = np.cross(edges, normals)
    sides = np.concatenate([normals, -normals], axis=1)
    lids = planes_through(corners[:, :1] + sides * body.radii[0], sides)
    return np.concatenate([lids, planes_through(corners, outward)], axis=1)


def _subtract(parts: Patches, prisms: Floats, rounding: float) -> list[Patches]:
    inside, outside = parts.tagged(np.arange(len(parts))), []
    for side in range(prisms.shape[1]):
        beyond, inside = inside.split(prisms[inside.tags, side], rounding, flat=False)
        outside.append(beyond.tagged(parts.tags[beyond.tags]))
    return outside
