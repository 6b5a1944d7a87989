"""Inputs for BSP trees, and ways to paint and measure them that take no help from the tree."""

import numpy as np
import shapely

import planecut as pc
from oracles.rays import RayOracle


def painted_faces(tree, camera, points, order=None):
    """The face that is on top at each picture point, once the fragments are painted in order; -1 if none."""
    order = tree.order(camera) if order is None else order
    ranks = np.full(len(tree.sources), -1)
    ranks[order] = np.arange(len(order))
    hits = RayOracle(fragment_scene(tree), camera).all_hits(points)
    top = np.full(len(points), -1)
    np.maximum.at(top, hits.rays, ranks[fans(tree.offsets)[1][hits.faces]])
    return np.append(tree.sources[order], np.int64(-1))[top]


def wrongly_painted(tree, scene, camera, points, distance=0.01):
    """The points, over `distance` px from a boundary, where painting shows another face than a ray meets."""
    oracle = RayOracle(scene, camera)
    wrong = points[painted_faces(tree, camera, points) != oracle.first(points)[0]]
    return wrong[~oracle.near_boundary(wrong, distance)]


def fans(offsets):
    """(t, 3) corners of convex polygons' triangles, and the polygon of each."""
    counts = np.diff(offsets) - 2
    owners = np.repeat(np.arange(len(counts)), counts)
    steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    return offsets[owners, None] + np.column_stack([0 * steps, steps + 1, steps + 2]), owners


def fragment_scene(tree):
    return pc.Scene(pc.Mesh(tree.points, fans(tree.offsets)[0]))


def triangle_areas(triangles):
    a, b, c = np.moveaxis(triangles, 1, 0)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def area_error(pieces, scene):
    """The largest part of a face's area by which its convex pieces (points, offsets, sources) miss it."""
    corners, owners = fans(pieces.offsets)
    found = np.bincount(pieces.sources[owners], triangle_areas(pieces.points[corners]), scene.face_count)
    true = np.bincount(scene.triangle_faces, triangle_areas(scene.triangles), scene.face_count)
    # A face with no area to speak of has only its corners' rounding.
    least = 1e-6 * np.ptp(scene.bounds, axis=0).max() * np.abs(scene.bounds).max()
    return (np.abs(found - true) / np.maximum(true, least)).max(initial=0)


def through_float32(mesh):
    """Tilted, so that no face stays exactly flat, and then rounded."""
    tilted = mesh.rotated(37, (1, 2, 3)).translated((0.3, 0.1, 0.7))
    return pc.Mesh(tilted.vertices.astype(np.float32), mesh.corners, offsets=mesh.offsets)


def disjoint_segments(count, seed):
    """(count, 2, 2) in random directions, each within a disc that reaches halfway to the nearest other."""
    random = np.random.default_rng(seed)
    centres, angles = random.random((count, 2)), random.uniform(0, np.pi, count)
    points = shapely.points(centres)
    _, gaps = shapely.STRtree(points).query_nearest(
        points, exclusive=True, all_matches=False, return_distance=True
    )
    halves = 0.499 * gaps[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.stack([centres - halves, centres + halves], axis=1)


def winding_numbers(triangles, points):
    """By the sum of solid angles (Van Oosterom and Strackee 1983)."""
    numbers = np.empty(len(points))
    for place, point in enumerate(points):
        a, b, c = np.moveaxis(triangles - point, 1, 0)
        la, lb, lc = (np.sqrt(np.einsum("ni,ni->n", v, v)) for v in (a, b, c))
        below = la * lb * lc + np.sum(a * b, 1) * lc + np.sum(b * c, 1) * la + np.sum(c * a, 1) * lb
        numbers[place] = np.arctan2(np.sum(a * np.cross(b, c), 1), below).sum() / (2 * np.pi)
    return np.rint(numbers).astype(int)


def unblocked(segments, eye, points):
    """Every line of sight against every segment."""

    def turn(a, b, c):
        return (b - a)[..., 0] * (c - a)[..., 1] - (b - a)[..., 1] * (c - a)[..., 0]

    a, b, p = segments[:, 0], segments[:, 1], points[:, None]
    return ~((turn(a, b, eye) * turn(a, b, p) < 0) & (turn(eye, p, a) * turn(eye, p, b) < 0)).any(axis=1)
