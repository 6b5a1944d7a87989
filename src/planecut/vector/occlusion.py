"""Ambient occlusion: the soft shade in corners and pockets, and where things touch.

Rays are cast from a grid over the picture. The cells of each block of four by four share out one even set of
directions (Keller and Heidrich 2001), so a small blur leaves no noise, and level sets stay simple.
"""

import math
from collections.abc import Iterator

import numpy as np

from planecut._core import bilateral
from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, dots, normalized
from planecut.geometry.projection import depths_of
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.smoothing import corner_normals
from planecut.trees.index import Index

BLOCK = 4
"""The side of a block, in cells."""

_CELLS = 400  # Along the picture's longer side.
_RAYS = 16  # From each cell.
_REACH = 0.2  # Of the diagonal of the scene, or of what is in view.
_DARKEST = 0.15  # The light that is left where everything is covered.
_LEAST_WEIGHT = 0.2  # With less from the cells about it, a point casts its own rays.
_LIFT = 0.05  # Rays start so many cells off their surface.
_POINTS_AT_ONCE = 8192


class Occlusion:
    """What the opaque faces near a point keep from it, for one view."""

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self._camera, self._spacing = camera, max(camera.size) / _CELLS
        opaque = np.flatnonzero(scene.face_colors[scene.triangle_faces, 3] == 1)
        solid = scene if len(opaque) == len(scene.triangle_faces) else scene.mesh_of_triangles(opaque)
        self._index = Index(solid, threads=settings["threads"])

        columns, rows = (math.ceil(side / self._spacing) for side in camera.size)
        pixels = np.indices((rows, columns)).reshape(2, -1).T[:, ::-1]
        origins, sights = camera.rays((pixels + 0.5) * self._spacing)
        hits = self._index.cast(origins, sights, cull=settings["cull"])
        found = np.flatnonzero(hits.found)
        points, triangles = hits.points[found], opaque[hits.triangles[found]]
        level = self._index.scene.face_normals[hits.faces[found]]
        level *= np.where(dots(level, sights[found]) > 0, -1, 1)[:, None]
        given = corner_normals(scene, settings["shading"])[scene.triangle_corners[triangles]]
        normals = normalized(np.einsum("nk,nki->ni", hits.barycentric[found], given))
        normals *= np.where(dots(normals, level) < 0, -1, 1)[:, None]

        in_view = np.median(self._cell_sizes(points)) * math.hypot(columns, rows) if len(found) else 0
        self._reach = _REACH * min(scene.diagonal, float(in_view))
        cells = np.zeros((len(pixels), 7))
        covered = self._covered(points, normals, level, turns_of(pixels[found]))
        cells[found] = np.column_stack([points, normals, covered])
        self._cells = cells.reshape(rows, columns, 7)

    def light_at(self, points: Floats, normals: Floats) -> Floats:
        """(n,): what multiplies the light at points of opaque faces, given their normals on the seen side."""
        pixels = self._camera.project(points)[:, :2] / self._spacing - 0.5
        queries = np.column_stack([pixels, points, normals, self._cell_sizes(points)])
        sums, weights = bilateral.sums(self._cells, queries).T
        covered = sums / np.maximum(weights, _LEAST_WEIGHT)
        # What is too thin for the grid, or shows only in a mirror.
        alone = np.flatnonzero(weights < _LEAST_WEIGHT)
        own = normals[alone]
        covered[alone] = self._covered(points[alone], own, own, np.zeros(len(alone), np.int64))
        left: Floats = 1 - (1 - _DARKEST) * covered
        return left

    def _cell_sizes(self, points: Floats) -> Floats:
        camera = self._camera
        depths = np.ones(len(points)) if camera.is_orthographic else np.abs(depths_of(camera, points))
        return depths * (self._spacing / camera.focal_length)

    def _covered(self, points: Floats, normals: Floats, level: Floats, turns: Ints) -> Floats:
        """The part of the sky that is hidden, by the cosine law. What is farther off counts for less."""
        covered, spread = np.zeros(len(points)), directions(_RAYS)
        if not self._reach:
            return covered
        starts = points + level * (_LIFT * self._cell_sizes(points))[:, None]
        for rows in batches(len(points)):
            ways = spread[turns[rows]] @ frames_about(normals[rows])
            distances = self._index.cast(starts[rows, None], ways, far=self._reach).t
            # A smooth normal sends some rays into the face itself.
            is_above = np.einsum("nki,ni->nk", ways, level[rows]) > 0
            covered[rows] = ((1 - np.minimum(distances / self._reach, 1) ** 2) * is_above).mean(axis=1)
        return covered


def directions(count: int, sine: float = 1.0) -> Floats:
    """(turns, count, 3) unit vectors in a cone about z, with this sine of its half angle.

    Seen along z they lie evenly on a disc, as the seeds of a sunflower do. So does each turn's share.
    """
    numbers = np.arange(BLOCK**2 * count)
    # A run of consecutive seeds would be a ring, so each turn takes one from every run.
    runs, turns = np.divmod(numbers, BLOCK**2)
    radii = sine * np.sqrt((numbers + 0.5) / len(numbers))
    angles = 2 * np.pi * (runs * (3 - math.sqrt(5)) / 2 + turns * 7 / BLOCK**2)
    vectors = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), np.sqrt(1 - radii**2)])
    return np.ascontiguousarray(vectors.reshape(count, -1, 3).swapaxes(0, 1))


def turns_of(pixels: Ints) -> Ints:
    """Which share of the directions each of (n, 2) cells takes."""
    return pixels[:, 0] % BLOCK + BLOCK * (pixels[:, 1] % BLOCK)


def frames_about(axes: Floats) -> Floats:
    """(n, 3, 3): two unit vectors across each of these, and then itself."""
    # Any direction serves that few normals have.
    first = normalized(np.cross(axes, (0.36, 0.48, 0.8)))
    first[~first.any(axis=1)] = (0.8, -0.6, 0)
    return np.stack([first, np.cross(axes, first), axes], axis=1)


def batches(count: int) -> Iterator[slice]:
    """Of points, few enough for their rays to stay in the cache."""
    for start in range(0, count, _POINTS_AT_ONCE):
        jobs.report("shading", start / count)
        yield slice(start, start + _POINTS_AT_ONCE)
