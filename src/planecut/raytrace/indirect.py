"""Light that has bounced off matt faces. It varies slowly, so it is found at a few points and blended.

That is an irradiance cache (Ward, Rubinstein and Clear 1988). Each point casts its rays once, and every
further bounce only looks up the points nearest to their hits.

Glowing faces alone light a scene without lights if they would give 0.02 when spread over all faces. Their
bounced light then stands in for the ambient light, and a dim room is brightened up to eight times.
"""

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, dots, normalized
from planecut.geometry.planar import areas_of
from planecut.raytrace.lamps import GlowingFaces, on_discs, on_triangles, spread_points
from planecut.raytrace.tone import GAMMA
from planecut.raytrace.world import World
from planecut.scene.scene import Scene
from planecut.trees.points import PointIndex

_POINTS, _RAYS, _DIRECT_RAYS = 4096, 160, 32  # Points on each side of the faces, and the rays of each.
_NEIGHBOURS = 16
_ADAPTED, _MOST_GAIN = 0.8, 8  # The light that a tenth of what is lit should reach, and the limit to that.
_AT_ONCE = 512
_LIFT = 2.0**-10  # Of the points' spacing: how far off its face a ray starts.


class IndirectLight:
    """Read-only once it is made, so threads share it.

    Attributes:
        gain: what brings a dim room up to full light, as an eye adapts to it.
    """

    def __init__(self, scene: Scene, world: World, glowing: GlowingFaces, bounces: int) -> None:
        areas = areas_of(scene.triangles)
        self._spacing = float(np.sqrt(areas.sum() / _POINTS))
        _, points, normals = on_triangles(scene.triangles, areas, spread_points(np.arange(_POINTS)))
        self._normals = normals = np.concatenate([normals, -normals])
        points = np.tile(points, (2, 1)) + normals * (_LIFT * self._spacing)
        self._index = PointIndex(self._keys(points, normals), threads=1)
        direct = glowing.falling_on(world, points, normals, np.arange(len(points)), _DIRECT_RAYS)

        sources, albedos = np.zeros(len(points) * _RAYS, np.int64), np.zeros((len(points) * _RAYS, 3))
        for first in range(0, len(sources), _AT_ONCE * _RAYS):
            jobs.report("bouncing light", first / len(sources))
            rays = np.arange(first, min(first + _AT_ONCE * _RAYS, len(sources)))
            # Malley's method: a disc lifted onto the hemisphere has the density of Lambert's law.
            own = normals[rays // _RAYS]
            aside = on_discs(own, spread_points(rays))
            ways = aside + own * np.sqrt(np.maximum(1 - dots(aside, aside), 0))[:, None]
            found = world.first(world.cast(points[rays // _RAYS], ways, False))
            facing = found.normals * -np.sign(dots(found.normals, ways[found.rays]))[:, None]
            colors = world.shader.colors_at(found)
            sources[rays[found.rays]] = self._index.query(self._keys(found.points, facing))[1]
            albedos[rays[found.rays]] = colors[:, :3] ** GAMMA * colors[:, 3:]
        self._light = np.zeros_like(direct)
        for _ in range(bounces):
            arriving = (direct + self._light).take(sources, axis=0) * albedos
            self._light = np.einsum("nrc->nc", arriving.reshape(-1, _RAYS, 3)) / _RAYS
        peaks = (direct + self._light).max(axis=1)
        self.gain = (
            float(np.clip(_ADAPTED / np.quantile(peaks[peaks > 0], 0.9), 1, _MOST_GAIN))
            if peaks.any()
            else 1.0
        )

    def falling_on(self, points: Floats, normals: Floats) -> Floats:
        """(n, 3): the linear light that a white face would give back."""
        distances, indices = self._index.query(self._keys(points, normals), _NEIGHBOURS)
        # The farthest counts for nothing, so there is no step where the neighbours change.
        weights = (1 - (distances / np.maximum(distances[:, -1:], 1e-300)) ** 2) ** 2
        alike = np.einsum("nkc,nc->nk", self._normals.take(indices, axis=0), normals)
        weights = weights * (np.maximum(alike, 0) ** 2 + 1e-6) + 1e-12
        light: Floats = np.einsum("nk,nkc->nc", weights, self._light.take(indices, axis=0))
        light /= weights.sum(axis=1, keepdims=True)
        return light

    def _keys(self, points: Floats, normals: Floats) -> Floats:
        """Lifted off their faces, so that the two sides of a wall are far apart."""
        return points + normalized(normals) * (1.5 * self._spacing)
