"""Shadow rays, each tested against every opaque triangle that lies near it as the light sees them."""

from types import SimpleNamespace

import numpy as np
import shapely

from oracles.rays import RayOracle
from oracles.views import faces_at

OWN_FACE = 1e-7  # A triangle whose plane is within this part of the scene's size is the point's own.


def is_lit(scene, light, points, own=0.0):
    """Whether no opaque triangle lies between each point and the light (Möller and Trumbore)."""
    triangles = scene.triangles[scene.face_colors[scene.triangle_faces, 3] >= 1]
    ways = (
        np.broadcast_to(light.direction, points.shape) if light.position is None else light.position - points
    )
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    normals = np.cross(first, second)
    skip = np.minimum(own * np.ptp(scene.bounds, axis=0).max(), 1e-3 * np.ptp(triangles, axis=1).max(1))
    margins = skip * np.linalg.norm(normals, axis=1)
    lit = np.ones(len(points), bool)
    for rays, near in _pairs(triangles, light, points):
        offsets = points[rays] - triangles[near, 0]
        heights, rates = np.sum(offsets * normals[near], 1), -np.sum(ways[rays] * normals[near], 1)
        turns = np.cross(offsets, ways[rays])
        with np.errstate(all="ignore"):
            t = heights / rates
            u, v = np.sum(turns * second[near], 1) / rates, -np.sum(turns * first[near], 1) / rates
            hit = (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (np.abs(heights) > margins[near])
        lit[rays[hit & ((t < 1) | (light.position is None))]] = False
    return lit


def _pairs(triangles, light, points):
    """Batches of (point, triangle) whose boxes overlap in two coordinates that a light ray keeps."""
    if light.position is None:
        across = np.linalg.svd(light.direction[None])[2][1:]
        flat, corners, pad = points @ across.T, triangles @ across.T, 0
    else:
        flat, corners = (
            (p - light.position) / np.linalg.norm(p - light.position, axis=-1, keepdims=True)
            for p in (points, triangles)
        )
        pad = np.linalg.norm(np.ptp(corners, axis=1), axis=1, keepdims=True) ** 2  # The sphere's bulge.
    low, high = corners[..., :2].min(axis=1) - pad, corners[..., :2].max(axis=1) + pad
    pairs = shapely.STRtree(shapely.points(flat[:, :2])).query(shapely.box(*low.T, *high.T))
    for start in range(0, pairs.shape[1], 200_000):
        yield pairs[::-1, start : start + 200_000]


def true_lighting(scene, camera, lights, pixels):
    """The nearest face at each picture point, and (n, lights): whether each shines on the side that shows."""
    hits = RayOracle(scene, camera).all_hits(pixels)
    front = np.diff(hits.rays, prepend=-1) > 0
    rays, corners = hits.rays[front], scene.triangles[hits.triangles[front]]
    origins, directions = camera.rays(pixels[rays])
    points = origins + hits.depths[front, None] * directions
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals *= -np.sign(np.sum(normals * directions, 1, keepdims=True))
    faces, reached = np.full(len(pixels), -1), np.zeros((len(pixels), len(lights)), bool)
    faces[rays] = hits.faces[front]
    for place, light in enumerate(lights):
        facing = np.sum(normals * light.toward(points), 1) > 0
        reached[rays, place] = facing & (
            is_lit(scene, light, points, OWN_FACE) if light.casts_shadow else True
        )
    return faces, reached


def wrongly_lit(lit, scene, camera, lights, pixels, distance=0.02):
    """The points, over `distance` px from any boundary, where an opaque scene's `LitRings` are wrong."""

    def codes(faces, reached):
        return np.where(faces < 0, -1, faces << len(lights) | reached @ (1 << np.arange(len(lights))))

    paths = lit.rings.paths
    view = SimpleNamespace(
        points=paths.points, offsets=paths.offsets, faces=codes(lit.rings.faces, lit.fractions > 0)
    )
    wrong = pixels[faces_at(view, pixels) != codes(*true_lighting(scene, camera, lights, pixels))]
    turns = distance * np.append(0, np.exp(2j * np.pi * (np.arange(12) + 0.3) / 12))
    around = (wrong[:, None] + np.column_stack([turns.real, turns.imag])).reshape(-1, 2)
    nearby = codes(*true_lighting(scene, camera, lights, around)).reshape(-1, len(turns))
    return wrong[(nearby == nearby[:, :1]).all(axis=1)]
