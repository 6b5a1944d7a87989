"""Normals for smooth shading."""

import math

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, normalized, successors_of
from planecut.geometry.topology import Topology
from planecut.scene.scene import Scene

CREASE = 40.0
"""Degrees between two faces from which their edge stays sharp: a chamfer's does, a ten-sided tube's not."""


def corner_normals(scene: Scene, shading: str | None) -> Floats:
    """(c, 3): the unit normal that shades each of the scene's corners.

    Args:
        shading: "flat" gives each face's own. None gives a mesh's normals where it has any, and "smooth"
            also makes them where it has none.
    """
    if shading == "flat":
        return np.repeat(scene.face_normals, np.diff(scene.offsets), axis=0)
    lacking = np.array([mesh.normals is None for mesh in scene.meshes], bool)
    if shading is None or not lacking.any():
        return scene.corner_normals
    made = np.repeat(lacking, [len(mesh.corners) for mesh in scene.meshes])
    return np.where(made[:, None], _averaged(scene), scene.corner_normals)


def _averaged(scene: Scene) -> Floats:
    """Around a vertex, the faces between two creases share one normal, weighted by their angles there."""
    topology = Topology(scene.vertices, scene.corners, scene.offsets, scene.face_parts)
    following = successors_of(scene.offsets)
    normals = scene.face_normals[topology.corner_faces]

    pairs = topology.edge_offsets[:-1][topology.face_counts == 2]
    one, other = topology.half_edges[pairs], topology.half_edges[pairs + 1]
    smooth = dots(normals[one], normals[other]) > math.cos(math.radians(CREASE))
    smooth &= topology.forward[one] != topology.forward[other]
    one, other = one[smooth], other[smooth]
    fans = _fans(len(following), np.concatenate([one, other]), following[np.concatenate([other, one])])

    positions = scene.vertices[scene.corners]
    leaving = normalized(positions[following] - positions)
    arriving = np.empty_like(leaving)
    arriving[following] = leaving
    angles = np.arccos(np.clip(-dots(arriving, leaving), -1, 1))
    sums = np.column_stack([np.bincount(fans, angles * column, len(fans)) for column in normals.T])[fans]
    return np.where(sums.any(axis=1, keepdims=True), normalized(sums.astype(np.float64)), normals)


def _fans(count: int, corners: Ints, neighbours: Ints) -> Ints:
    """One corner to stand for each chain or cycle, in which `neighbours` come after `corners`."""
    ahead, least = np.arange(count), np.arange(count)
    ahead[corners] = neighbours
    ends = ahead == np.arange(count)
    # Pointers double their reach each round: a chain's stop at its end, and a cycle's pass its least corner.
    while True:
        fans = np.where(ends[ahead], ahead, least)
        if (fans[corners] == fans[neighbours]).all():
            return fans
        least, ahead = np.minimum(least, least[ahead]), ahead[ahead]
