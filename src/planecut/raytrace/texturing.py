"""Texture lookups that are filtered by how much of the image a sample covers: Williams's mipmaps."""

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.geometry.planar import areas_of, cross
from planecut.scene.mipmaps import Atlas
from planecut.scene.scene import Scene
from planecut.scene.textures import Texture


class FilteredTexture:
    """A texture, in the levels that the z-buffer reads too."""

    def __init__(self, texture: Texture, keep_alpha: bool) -> None:
        self._texture = texture
        atlas = Atlas(mipmaps=True)
        atlas.add(texture, keep_alpha)
        self._levels, self._texels = atlas.levels(), atlas.texels()

    def sample(self, uv: Floats, areas: Floats) -> Floats:
        """(n, 4): RGBA at (n, 2) places, averaged over about these areas of uv."""
        texels = areas * self._levels[0, 1] * self._levels[0, 2]
        depths = np.minimum(np.log2(np.maximum(texels, 1)) / 2, len(self._levels) - 1)
        levels = depths.astype(np.int64)
        mixed = self._bilinear(uv, levels)
        between = np.flatnonzero(depths > levels)
        coarser = self._bilinear(uv[between], levels[between] + 1)
        mixed[:, between] += (coarser - mixed[:, between]) * (depths - levels)[between]
        mixed[:3] /= np.where(mixed[3] > 0, mixed[3], 1)
        return np.minimum(mixed.T / 255, 1)

    def _bilinear(self, uv: Floats, levels: Ints) -> Floats:
        """(4, n), with the colours weighted by alpha so that a clear texel's does not bleed."""
        first, width, height = self._levels.take(levels, axis=0).T
        left, right, across = _neighbours(uv[:, 0], width, self._texture.wrap[0])
        top, bottom, down = _neighbours(1 - uv[:, 1], height, self._texture.wrap[1])

        def texel(row: Ints, column: Ints) -> Floats:
            rgba = np.array(self._texels.take(first + row * width + column, axis=0).T, np.float64, order="C")
            rgba[:3] *= rgba[3]
            return rgba

        def mix(one: Floats, other: Floats, fraction: Floats) -> Floats:
            return one + (other - one) * fraction

        upper, lower = (mix(texel(row, left), texel(row, right), across) for row in (top, bottom))
        return mix(upper, lower, down)


def _neighbours(coordinates: Floats, sizes: Ints, wrap: str) -> tuple[Ints, Ints, Floats]:
    """The texels on either side of each place along one axis, and the second one's share."""
    if wrap == "repeat":
        coordinates = coordinates - np.floor(coordinates)
    elif wrap == "mirror":
        coordinates = 2 * np.abs(coordinates / 2 - np.round(coordinates / 2))
    texels = np.clip(coordinates, 0, 1) * sizes + 0.5
    after = texels.astype(np.int64)
    if wrap == "repeat":
        return np.where(after == 0, sizes, after) - 1, np.where(after == sizes, 0, after), texels - after
    return np.maximum(after - 1, 0), np.minimum(after, sizes - 1), texels - after


def uv_densities(scene: Scene) -> Floats:
    """(m,): each face's area in uv, for a unit of its area in the world."""
    uv = scene.corner_uv[scene.triangle_corners]
    areas = np.abs(cross(uv[:, 1] - uv[:, 0], uv[:, 2] - uv[:, 0])) / 2, areas_of(scene.triangles)
    in_uv, in_world = (np.bincount(scene.triangle_faces, each, scene.face_count) for each in areas)
    return in_uv / np.where(in_world > 0, in_world, np.inf)
