"""The colours and materials at points where rays cross a scene."""

import numpy as np

from planecut._core import tracing
from planecut.base.arrays import Bools, Floats, Ints, dots, joined, normalized
from planecut.geometry.projection import view_vectors
from planecut.raytrace.crossings import Intersections
from planecut.raytrace.texturing import FilteredTexture, uv_densities
from planecut.scene.camera import Camera
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

_GRAZING = 1e-6  # The least cosine that a texture's filter reckons with.


class SurfaceShader:
    """Read-only once it is made, so threads share it.

    Attributes:
        filters: (m, 3): the light that each face lets through, or NaN where that may vary across it.
    """

    def __init__(self, scene: Scene, camera: Camera, texture_filter: str | None) -> None:
        self._camera = camera
        numbers: dict[Material, int] = {}
        by_mesh = [numbers.setdefault(mesh.material, len(numbers)) for mesh in scene.meshes]
        self._materials, self._face_materials = tuple(numbers), np.array(by_mesh, np.intp)[scene.face_meshes]
        self.filters = joined(map(_filters_of, scene.meshes), np.empty((0, 3)))
        self._is_plain = all(each.texture is None and each.alpha_mode == "blend" for each in numbers)
        self._textures: dict[int, FilteredTexture] = {}
        if texture_filter != "nearest" and any(material.texture for material in numbers):
            self._textures = _textures_of(self._materials)
            self._densities = uv_densities(scene)

    def value_at(self, name: str, found: Intersections) -> Floats:
        """(n, ...): one attribute of each crossing's material."""
        values = np.array([getattr(material, name) for material in self._materials], np.float64)
        return values.take(self._face_materials.take(found.faces), axis=0)

    def colors_at(self, found: Intersections, sharp: bool = False) -> Floats:
        """(n, 4): RGBA with textures and alpha modes applied. If `sharp`, at a point and not over a pixel."""
        if self._is_plain:
            return found.colors
        colors, numbers = found.colors.copy(), self._face_materials[found.faces]
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            material = self._materials[number]
            if material.texture is not None or material.alpha_mode != "blend":
                rows = np.flatnonzero(numbers == number)
                colors[rows] = material.with_alpha_mode(
                    colors[rows] * self._texels(number, found, rows, sharp)
                )
        return colors

    def passing_at(self, found: Intersections) -> Floats:
        """(n, 3): the light that gets through."""
        is_glass = self.value_at("refractive_index", found) != 1
        return tracing.filters(self.colors_at(found), self.value_at("tint", found) * is_glass)

    def _texels(self, number: int, found: Intersections, rows: Ints, sharp: bool) -> Floats:
        uv, texture = found.uv.take(rows, axis=0), self._materials[number].texture
        if number not in self._textures:
            return np.ones(4) if texture is None else texture.sample(uv)
        if sharp:
            return self._textures[number].sample(uv, np.zeros(len(uv)))
        # As if the eye saw the point directly, which a mirror's or a shadow's ray comes close enough to.
        points = found.points.take(rows, axis=0)
        directions = normalized(view_vectors(self._camera, points))
        cosines = np.maximum(np.abs(dots(found.normals.take(rows, axis=0), directions)), _GRAZING)
        return self._textures[number].sample(
            uv, self.pixel_sizes(points) ** 2 / cosines * self._densities[found.faces[rows]]
        )

    def pixel_sizes(self, points: Floats) -> Floats:
        """How wide a pixel is in the world, as far from the eye as each point is."""
        away = points - self._camera.eye
        distances = np.ones(len(away)) if self._camera.is_orthographic else np.sqrt(dots(away, away))
        return distances / self._camera.focal_length

    def is_hole(self, found: Intersections, colors: Floats) -> Bools:
        """Whether each crossing of this colour is wholly clear, and no glass that shows by bending."""
        plain = np.array(
            [each.alpha_mode == "mask" or each.refractive_index == 1 for each in self._materials], bool
        )
        holes: Bools = plain[self._face_materials[found.faces]] & (colors[:, 3] == 0)
        return holes


def _textures_of(materials: tuple[Material, ...]) -> dict[int, FilteredTexture]:
    """By the material's number. Materials that share an image share its levels."""
    keys = {
        number: (each.texture, each.alpha_mode != "opaque")
        for number, each in enumerate(materials)
        if each.texture
    }
    made = {key: FilteredTexture(*key) for key in set(keys.values())}
    return {number: made[key] for number, key in keys.items()}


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
