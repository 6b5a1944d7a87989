"""Textures filtered over what a ray's beam covers of them."""

from functools import cache

import numpy as np

from planecut._core import resampling
from planecut.base.arrays import Floats, dots, groups_of, owners_of
from planecut.geometry.planar import area_vectors
from planecut.raytrace.crossings import Intersections
from planecut.scene.mipmaps import Lookup, lookup_of
from planecut.scene.scene import Scene
from planecut.scene.transforms import axes_about

_GRAZING = 1e-6  # The least cosine that the filter reckons with.


class FilteredTextures:
    """Those of a scene. Meshes that read an image in the same way share its levels."""

    def __init__(self, scene: Scene) -> None:
        numbers: dict[Lookup, int] = {}
        made = cache(Lookup)
        by_mesh = [
            numbers.setdefault(lookup_of(mesh, made), len(numbers)) if mesh.material.texture else -1
            for mesh in scene.meshes
        ]
        self._lookups, self._face_lookups = tuple(numbers), np.array(by_mesh, np.int64)[scene.face_meshes]
        self._gradients = _uv_gradients(scene)

    def colors_at(self, found: Intersections, directions: Floats, widths: Floats) -> Floats:
        """(n, 4): where square beams of these unit directions and widths meet textured faces."""
        sides = axes_about(directions)[:, :2] * widths[:, None, None]
        cosines = dots(found.normals, directions)
        cosines = np.copysign(np.maximum(np.abs(cosines), _GRAZING), cosines)
        sides -= directions[:, None] * (dots(sides, found.normals[:, None]) / cosines[:, None])[..., None]
        footprints = np.concatenate([found.uv[:, None], sides @ self._gradients[found.faces]], axis=1)
        colors = np.empty_like(found.colors)
        for number, rows in groups_of(self._face_lookups[found.faces]):
            own, lookup = found.colors.take(rows, axis=0), self._lookups[number]
            covered = footprints.take(rows, axis=0)
            # Interpolation spans a texel already, and a mask's edge is as sharp as any other.
            texels = np.abs(covered[:, 1:] * lookup.levels[0, 1:]).reshape(-1, 4) @ np.ones(4)
            covered[texels < 2, 1:] = 0
            resampling.multiply(own, covered, lookup)
            colors[rows] = own
        return colors


def _uv_gradients(scene: Scene) -> Floats:
    """(m, 3, 2): how uv changes with a step in the world, over each face's largest triangle."""
    normals = area_vectors(scene.triangles)
    squares = dots(normals, normals)
    largest = np.lexsort((-squares, owners_of(scene.triangle_offsets)))[scene.triangle_offsets[:-1]]
    corners, uv = scene.triangles[largest], scene.corner_uv[scene.triangle_corners[largest]]
    # A corner's weight grows across the opposite side.
    opposite = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
    slopes = np.cross(normals[largest, None], opposite) / squares[largest, None, None].clip(1e-300)
    return np.asarray(slopes.transpose(0, 2, 1) @ (uv - uv[:, :1]))
