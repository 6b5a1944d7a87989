"""Meshes of any fineness for the quadrics, in their own space."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, offsets_of, steps_of
from planecut.geometry.topology import quads_of
from planecut.scene.exact_shapes import Cone, Quadric, Sphere
from planecut.scene.transforms import axes_about

_UV_STEPS = 2**22  # Neighbours get the same bits at a corner, so that a texture is seen to run on.


class Facets(NamedTuple):
    """Polygons, as `Mesh` has them."""

    vertices: Floats
    corners: Ints
    offsets: Ints
    normals: Floats | None
    """For each corner; None on the unit sphere, where they are the vertices."""
    uv: Floats
    faces: Ints
    """The face of the shape's own tessellation that each lies on."""


def lattice(kind: type[Quadric], segments: int, us: Floats, vs: Floats) -> Facets:
    """Cut at these parts of a turn, and a sphere also at these parts of the way up. Both run from 0 to 1."""
    if kind is Sphere:
        radii, heights = np.sin(np.pi * vs) * (vs % 1 > 0), -np.cos(np.pi * vs)
    else:
        radii, heights = np.array([1.0, kind is not Cone]), np.array([-1.0, 1])
    rings = radii[:, None] * np.exp(2j * np.pi * us[:-1])
    vertices = np.stack(np.broadcast_arrays(rings.real, rings.imag, heights[:, None]), axis=-1).reshape(-1, 3)
    numbers = np.arange(rings.size).reshape(rings.shape)
    numbers[radii == 0] = numbers[radii == 0, :1]
    quads = quads_of(np.hstack([numbers, numbers[:, :1]]))
    distinct = quads != np.roll(quads, 1, axis=1)
    caps = [numbers[0, ::-1], numbers[-1]][: max(kind.PARTS)]
    corners = np.concatenate([quads[distinct], *caps])
    offsets = offsets_of([*distinct.sum(axis=1), *map(len, caps)])
    points = kind.corner_points(vertices[corners], offsets, segments)
    normals = None if kind is Sphere else points.normals
    uv = np.rint(points.uv * _UV_STEPS) / _UV_STEPS
    return Facets(vertices, corners, offsets, normals, uv, points.faces[offsets[:-1]])


@lru_cache(maxsize=32)
def even_lattice(kind: type[Quadric], segments: int, count: int) -> Facets:
    """With `count` steps round. If that is a multiple of `segments`, each facet lies within one face."""
    rows = -(-((segments + 1) // 2) * count // segments)
    return lattice(kind, segments, np.linspace(0, 1, count + 1), np.linspace(0, 1, max(rows, 2) + 1))


class Dome(NamedTuple):
    """Rings round a sphere's axis, with fewer vertices toward the poles. One ring is to be its outline."""

    levels: Floats
    """Of each vertex: 0 at the pole that faces the eye, 1 on the outline, and 2 at the far pole."""
    turns: Floats
    corners: Ints
    offsets: Ints


@lru_cache(maxsize=64)
def dome(count: int, halves: int) -> Dome:
    """With `count` vertices on the outline: a flat disc for 0 halves, the near side for 1, or the whole."""
    if halves == 0:
        return Dome(np.ones(count), np.arange(count) / count, np.arange(count), np.array([0, count]))
    rows = -(-count // 4)
    levels = np.arange(halves * rows + 1) / rows
    # Chords would stray alike with the power 1/2, and be equally long with 1.
    sizes = np.ceil(count * np.abs(np.sin(np.pi / 2 * levels)) ** 0.75 - 1e-6).astype(np.int64).clip(1)
    rings, steps = steps_of(sizes)
    starts, turns = offsets_of(sizes), steps / sizes[rings]
    onward, middles = starts[rings] + (steps + 1) % sizes[rings], turns + 0.5 / sizes[rings]
    triangles = []
    for way in (1, -1):
        # Each edge is joined to the vertex of the next ring, and of the last, that is nearest its middle.
        own = np.flatnonzero((sizes[rings] > 1) & (rings + way < len(sizes)))
        other = rings[own] + way
        nearest = np.floor(middles[own] * sizes[other] + 0.5 + way * 1e-9).astype(np.int64) % sizes[other]
        triangles.append(np.column_stack([own, starts[other] + nearest, onward[own]])[:, ::way])
    corners = np.concatenate(triangles).ravel()
    return Dome(levels[rings], turns, corners, np.arange(0, len(corners) + 1, 3))


def dome_points(shape: Dome, eyes: Floats) -> Floats:
    """(k, v, 3): on unit spheres, for (k, 4) homogeneous eyes."""
    distances = np.linalg.norm(eyes[:, :3], axis=1, keepdims=True)
    outlines = np.arccos(eyes[:, 3:] / distances)
    polar = outlines * np.minimum(shape.levels, 1) + (np.pi - outlines) * np.maximum(shape.levels - 1, 0)
    across, around = np.sin(polar), 2 * np.pi * shape.turns
    own = np.stack([across * np.cos(around), across * np.sin(around), np.cos(polar)], axis=-1)
    points: Floats = own @ axes_about(eyes[:, :3] / distances)
    return points
