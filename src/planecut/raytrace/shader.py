"""The colours and materials at points where rays cross a scene."""

import math

import numpy as np

from planecut._core import tracing
from planecut.base.arrays import Bools, Floats, dots, joined, normalized
from planecut.geometry.projection import view_vectors
from planecut.options.settings import Settings
from planecut.raster.sampling import DEFAULT_SAMPLES
from planecut.raytrace.crossings import Intersections
from planecut.raytrace.texturing import FilteredTextures
from planecut.scene.camera import Camera
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

_OVERLAP = 1.25  # Square beams that are turned any way do not tile the picture, so they overlap.


class SurfaceShader:
    """Read-only once it is made, so threads share it.

    Attributes:
        filters: (m, 3): the light that each face lets through, or NaN where that may vary across it.
    """

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self._camera = camera
        self._sample_width = _OVERLAP / math.sqrt(settings["samples"] or DEFAULT_SAMPLES)
        numbers: dict[Material, int] = {}
        by_mesh = [numbers.setdefault(mesh.material, len(numbers)) for mesh in scene.meshes]
        self._materials, self._face_materials = tuple(numbers), np.array(by_mesh, np.intp)[scene.face_meshes]
        self.filters = joined(map(_filters_of, scene.meshes), np.empty((0, 3)))
        self._is_plain = all(each.texture is None and each.alpha_mode == "blend" for each in numbers)
        is_filtered = settings["texture_filter"] != "nearest" and any(each.texture for each in numbers)
        self._textures = FilteredTextures(scene) if is_filtered else None

    def value_at(self, name: str, found: Intersections) -> Floats:
        """(n, ...): one attribute of each crossing's material."""
        values = np.array([getattr(material, name) for material in self._materials], np.float64)
        return values.take(self._face_materials.take(found.faces), axis=0)

    def colors_at(self, found: Intersections, sharp: bool = False) -> Floats:
        """(n, 4): RGBA with textures and alpha modes applied. If `sharp`, at a point, unfiltered."""
        if self._is_plain:
            return found.colors
        # As if the eye saw the point directly, which a mirror's ray comes close enough to.
        directions = normalized(view_vectors(self._camera, found.points))
        return self._colors_in_beams(found, directions, self.pixel_sizes(found.points) * (not sharp))

    def passing_at(self, found: Intersections, origins: Floats, directions: Floats) -> Floats:
        """(n, 3): the light that gets through to the points where these unit rays start."""
        colors = found.colors
        if not self._is_plain:
            colors = self._colors_in_beams(
                found, directions[found.rays], self.pixel_sizes(origins[found.rays])
            )
        is_glass = self.value_at("refractive_index", found) != 1
        return tracing.filters(colors, self.value_at("tint", found) * is_glass)

    def _colors_in_beams(self, found: Intersections, directions: Floats, pixel_sizes: Floats) -> Floats:
        colors, numbers = found.colors.copy(), self._face_materials[found.faces]
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            material, rows = self._materials[number], np.flatnonzero(numbers == number)
            if material.texture is None:
                colors[rows] = material.with_alpha_mode(colors[rows])
            elif self._textures is None:
                colors[rows] = material.with_alpha_mode(
                    colors[rows] * material.texture.sample(found.uv[rows])
                )
            else:
                widths = pixel_sizes[rows] * self._sample_width
                colors[rows] = self._textures.colors_at(found.take(rows), directions[rows], widths)
                if material.alpha_mode == "opaque":
                    colors[rows, 3] = 1
        return colors

    def pixel_sizes(self, points: Floats) -> Floats:
        """How wide a pixel is in the world, as far from the eye as each point is."""
        away = points - self._camera.eye
        distances = np.ones(len(away)) if self._camera.is_orthographic else np.sqrt(dots(away, away))
        return distances / self._camera.focal_length

    def is_hole(self, found: Intersections, colors: Floats) -> Bools:
        """Whether each crossing of this colour lets rays by, and is no glass that shows by bending."""
        is_mask = np.array([each.alpha_mode == "mask" for each in self._materials], bool)
        is_clear = (colors[:, 3] == 0) & (self.value_at("refractive_index", found) == 1)
        return np.where(is_mask[self._face_materials[found.faces]], colors[:, 3] < 1, is_clear)


def _filters_of(mesh: Mesh) -> Floats:
    material, own = mesh.material, mesh.corner_colors
    varies = own is not None and own[:, 3].min() < 1
    if mesh.scalars is not None and mesh.color_scale is not None:
        varies = bool(np.ptp(mesh.color_scale.steps.colors[:, 3]))
    if material.texture is not None:
        varies = varies or material.texture.pixels[..., 3].min() < 255
    tint = material.tint * (material.refractive_index != 1 and material.alpha_mode == "blend")
    colors = material.with_alpha_mode(mesh.base_colors)
    if tint and (material.texture is not None or mesh.scalars is not None):
        varies = varies or colors[:, 3].min(initial=1) < 1
    if varies and material.alpha_mode != "opaque":
        return np.full((mesh.face_count, 3), np.nan)
    return tracing.filters(colors, np.full(mesh.face_count, float(tint)))
