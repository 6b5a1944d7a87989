"""Ray casts through picture points, by testing each point against every triangle that might hold it.

Of planecut this takes only a scene's triangles and a camera's eye, axes and focal length.
"""

from typing import NamedTuple

import numpy as np

_PAIRS_AT_ONCE = 500_000
_FLOAT32_STEP = 2.0**-23


class Hits(NamedTuple):
    """Flat arrays, by ray and then front to back; of coplanar faces the later comes first."""

    rays: np.ndarray
    faces: np.ndarray
    depths: np.ndarray
    triangles: np.ndarray


class RayOracle:
    """What a camera sees of a scene at any (n, 2) picture points.

    Faces count as coplanar if moving their vertices by `slack` float32 steps could make them so.
    """

    def __init__(self, scene, camera, slack=1.0):
        self.camera = camera
        self.centre = np.array(camera.size) / 2
        self.triangle_faces = np.asarray(scene.triangle_faces)
        world = np.asarray(scene.triangles)
        # Term by term, so that a shared vertex comes out the same in every triangle.
        local = sum((world[..., i, None] - camera.eye[i]) * camera.axes[:, i] for i in range(3))
        sides = np.roll(world, -1, axis=1) - world
        normals = np.cross(sides[:, 0], sides[:, 1])
        areas = np.linalg.norm(normals, axis=1)
        self.normals = normals @ camera.axes.T / np.where(areas > 0, areas, 1)[:, None]
        self.distances = np.einsum("ni,ni->n", self.normals, local[:, 0])

        # A model far from the origin cannot have come through float32, so its size bounds the rounding.
        extent = np.ptp(world.reshape(-1, 3), axis=0).max() if len(world) else 0
        self.play = slack * _FLOAT32_STEP * np.minimum(np.abs(world).max(axis=(1, 2), initial=0), 16 * extent)
        longest = np.linalg.norm(sides, axis=2).max(axis=1, initial=0)
        self.tilt = 2 * self.play * longest / np.where(areas > 0, areas, np.inf)

        # Homogeneous picture coordinates need no clipping: a point is inside where three forms are positive.
        corners = local * (camera.focal_length, camera.focal_length, 1)
        if camera.is_orthographic:
            corners[..., 2] = 1
        self.edges = np.cross(corners, np.roll(corners, -1, axis=1))
        turn = np.sign(self.normals[:, 2] if camera.is_orthographic else self.distances)
        self.edges *= turn[:, None, None]
        self.candidates = np.flatnonzero((turn != 0) & (local[..., 2] > 0).any(axis=1))
        ahead = (corners[..., 2] > 0).all(axis=1)[:, None]
        flat = corners[..., :2] / np.where(ahead, corners[..., 2], 1)[..., None]
        self.low = np.where(ahead, flat.min(axis=1), -np.inf)
        self.high = np.where(ahead, flat.max(axis=1), np.inf)

    def first(self, points):
        """Each point's face (-1 on a miss) and depth along the view axis (inf on a miss)."""
        faces, depths = np.full(len(points), -1), np.full(len(points), np.inf)
        hits = self.all_hits(points)
        front = np.diff(hits.rays, prepend=-1) > 0
        faces[hits.rays[front]], depths[hits.rays[front]] = hits.faces[front], hits.depths[front]
        return faces, depths

    def all_hits(self, points):
        points = np.asarray(points, float).reshape(-1, 2) - self.centre
        found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        found += [self._test(points, rays, triangles) for rays, triangles in self._pairs(points)]
        rays, triangles, depths = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((depths, rays))
        rays, triangles, depths = rays[order], triangles[order], depths[order]

        new_layer = np.diff(rays, prepend=-1) > 0
        behind = np.flatnonzero(~new_layer)
        gaps = depths[behind] - depths[behind - 1]
        new_layer[behind] = ~self._tie(points[rays[behind]], gaps, triangles[behind - 1], triangles[behind])
        order = np.argsort(np.cumsum(new_layer) * len(self.normals) - triangles, kind="stable")
        return Hits(rays, self.triangle_faces[triangles[order]], depths[order], triangles[order])

    def near_boundary(self, points, distance):
        """Whether another face, or none, shows within `distance` pixels of each point."""
        turns = np.exp(2j * np.pi * (np.arange(16) + 0.3) / 16)
        ring = distance * np.concatenate([[0], turns, turns / 2])
        around = np.asarray(points)[:, None] + np.column_stack([ring.real, ring.imag])
        faces = self.first(around.reshape(-1, 2))[0].reshape(-1, len(ring))
        return (faces != faces[:, :1]).any(axis=1)

    def _pairs(self, points):
        """Batches of (point, triangle): the points are cut into rows, and a triangle spans part of each."""
        if not len(points):
            return
        rows = int(np.sqrt(len(points))) + 1
        (left, top), (right, bottom) = points.min(axis=0) - 1, points.max(axis=0) + 1
        step, width = (bottom - top) / rows, right - left
        keys = (points[:, 1] - top) // step * width + points[:, 0] - left
        order = np.argsort(keys)
        keys = keys[order]

        margin = 1e-6
        first = np.clip((self.low[self.candidates, 1] - margin - top) / step, 0, rows).astype(int)
        last = np.clip((self.high[self.candidates, 1] + margin - top) / step + 1, 0, rows).astype(int)
        for owners, row in _ranges(first, last):
            triangles = self.candidates[owners]
            a, b, c = self.edges[triangles].transpose(2, 1, 0)
            with np.errstate(all="ignore"):
                bound = -(b * (top + step * (row + (b > 0))) + c) / a
            start = np.maximum(np.where(a > 0, bound, left).max(axis=0), self.low[triangles, 0]) - margin
            end = np.minimum(np.where(a < 0, bound, right).min(axis=0), self.high[triangles, 0]) + margin
            spans = (np.searchsorted(keys, row * width + np.clip(x - left, 0, width)) for x in (start, end))
            for span, place in _ranges(*spans):
                yield order[place], triangles[span]

    def _test(self, points, rays, triangles):
        for edge in range(3):
            a, b, c = self.edges[triangles, edge].T
            inside = a * points[rays, 0] + b * points[rays, 1] + c >= 0
            rays, triangles = rays[inside], triangles[inside]
        normals, distances = self.normals[triangles], self.distances[triangles]
        across = np.einsum("ni,ni->n", normals[:, :2], points[rays]) / self.camera.focal_length
        with np.errstate(all="ignore"):
            if self.camera.is_orthographic:
                depths = (distances - across) / normals[:, 2]
            else:
                depths = distances / (across + normals[:, 2])
        ahead = (depths > 0) & np.isfinite(depths)
        return rays[ahead], triangles[ahead], depths[ahead]

    def _tie(self, points, gaps, near, far):
        normals = self.normals[near]
        slant = normals[:, 2]
        if not self.camera.is_orthographic:
            slant = slant + np.einsum("ni,ni->n", normals[:, :2], points) / self.camera.focal_length
        tied = gaps * np.abs(slant) <= self.play[near] + self.play[far]
        near, far = near[tied], far[tied]
        sines = np.linalg.norm(np.cross(self.normals[near], self.normals[far]), axis=1)
        tied[tied] = sines <= self.tilt[near] + self.tilt[far]
        return tied


def random_points(camera, count, seed=0):
    return np.random.default_rng(seed).random((count, 2)) * camera.size


def pixel_centres(size):
    """(height * width, 2), row by row."""
    return np.indices(size[::-1])[::-1].reshape(2, -1).T + 0.5


def _ranges(starts, ends):
    """Every number in each [start, end) beside its range's number, in batches of bounded size."""
    counts = np.maximum(ends - starts, 0)
    batches = np.cumsum(counts) // _PAIRS_AT_ONCE
    for chosen in np.split(np.arange(len(counts)), np.flatnonzero(np.diff(batches)) + 1):
        sizes = counts[chosen]
        shifts = starts[chosen] - (np.cumsum(sizes) - sizes)
        yield np.repeat(chosen, sizes), np.arange(sizes.sum()) + np.repeat(shifts, sizes)


def faces_before(scene, camera, points):
    """(points, triangles): whether the triangle lies between the point and the eye (Möller and Trumbore)."""
    origins, _ = camera.rays(camera.project(points)[:, :2])
    a, b, c = scene.triangles.transpose(1, 0, 2)
    ray, offset = (points - origins)[:, None], origins[:, None] - a
    p, q = np.cross(ray, c - a), np.cross(offset, b - a)
    u, v, t = np.array([(offset * p).sum(-1), (ray * q).sum(-1), ((c - a) * q).sum(-1)]) / ((b - a) * p).sum(
        -1
    )
    return (u > 0) & (v > 0) & (u + v < 1) & (t > 0) & (t < 1)
