"""What a scene's faces look like, gathered once into the arrays that the rasteriser shades from."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from planecut._core import polygons
from planecut.base.arrays import Bytes, Floats, Indices, Ints, joined
from planecut.options.settings import Settings
from planecut.raster.color_steps import NO_STEPS, StepTables
from planecut.raster.copies import hidden_copies
from planecut.scene.materials import PLAIN_RESPONSE
from planecut.scene.mesh import Mesh
from planecut.scene.mipmaps import BLEND, NO_TEXTURE, Atlas, own_cutoff_of
from planecut.scene.scene import Scene
from planecut.scene.smoothing import corner_normals

_UNKNOWN = 0.5  # In place of an opacity that varies across a face.


class ShadingInputs(NamedTuple):
    """See core/raster/shader.hpp. What no mesh needs is empty."""

    opacities: Floats
    """Of each triangle."""
    triangle_faces: Indices
    face_colors: Floats
    face_centres: Floats
    face_normals: Floats
    face_finishes: Indices
    finishes: Indices
    """A row for each mesh."""
    triangle_corners: Ints
    corner_colors: Floats
    triangle_normals: NDArray[np.float32]
    """(n, 3, 3), at each triangle's corners."""
    corner_uv: Floats
    levels: Ints
    texels: Bytes
    nearest_texel: bool
    color_steps: Floats
    hidden_copies: Ints
    """Triangles that need not be drawn, unless they move."""


class _MeshShading(NamedTuple):
    """One mesh's share of the shading inputs."""

    face_colors: Floats
    opacities: Floats
    corner_colors: Floats | None
    texture: tuple[int, int, int, int]
    is_smooth: bool
    cutoff: float
    response: tuple[float, float, float]
    gloss: Floats
    shininess: float
    steps: tuple[int, int] = NO_STEPS

    @property
    def varies(self) -> bool:
        return self.corner_colors is not None or self.texture != NO_TEXTURE or self.is_smooth

    @property
    def row(self) -> tuple[int, ...]:
        floats = (
            np.array([self.cutoff, *self.response, *self.gloss, min(self.shininess, 1e30)], np.float32)
            .view(np.int32)
            .tolist()
        )
        return *self.texture, self.corner_colors is not None, self.is_smooth, *self.steps, *floats


_kept: WeakKeyDictionary[Scene, dict[tuple[str | None, bool], ShadingInputs]] = WeakKeyDictionary()


def shading_inputs(scene: Scene, settings: Settings) -> ShadingInputs:
    """Computed once for as long as the scene lives."""
    key = settings["shading"], settings["texture_filter"] == "nearest"
    known = _kept.setdefault(scene, {})
    if key not in known:
        known[key] = _gather(scene, *key)
    return known[key]


def _gather(scene: Scene, shading: str | None, nearest_texel: bool) -> ShadingInputs:
    atlas = Atlas(mipmaps=not nearest_texel)
    steps = StepTables()
    finishes = [_with_field(_shading_of(mesh, shading, atlas), mesh, steps) for mesh in scene.meshes]
    if any(light.position is not None for light in scene.lights):  # Its light varies over a flat face too.
        finishes = [finish._replace(is_smooth=True) for finish in finishes]
    opacities = joined((finish.opacities for finish in finishes), np.empty(0))
    every_face = np.arange(scene.face_count, dtype=np.int32)
    centres, normals = polygons.frames(scene.vertices, scene.corners, scene.offsets, every_face, 1)
    varies = any(finish.varies or finish.response != PLAIN_RESPONSE for finish in finishes)
    smooth = any(finish.is_smooth for finish in finishes)
    textured = any(finish.texture != NO_TEXTURE for finish in finishes)
    return ShadingInputs(
        opacities=opacities[scene.triangle_faces] if opacities.min(initial=1) < 1 else np.empty(0),
        triangle_faces=np.ascontiguousarray(scene.triangle_faces),
        face_colors=np.ascontiguousarray(
            joined((finish.face_colors for finish in finishes), np.empty((0, 4)))
        ),
        face_centres=centres,
        face_normals=normals,
        face_finishes=scene.face_meshes if varies else np.empty(0, np.int32),
        finishes=np.array([finish.row for finish in finishes if varies], np.int32),
        triangle_corners=np.ascontiguousarray(
            scene.triangle_corners if varies else np.empty((0, 3), np.int64)
        ),
        corner_colors=_corner_colors(scene, finishes),
        triangle_normals=_triangle_normals(scene, shading) if smooth else np.empty((0, 3, 3), np.float32),
        corner_uv=np.ascontiguousarray(scene.corner_uv) if textured else np.empty((0, 2)),
        levels=atlas.levels(),
        texels=atlas.texels(),
        nearest_texel=nearest_texel,
        color_steps=steps.rows(),
        hidden_copies=hidden_copies(scene, (opacities == 1)[scene.triangle_faces]),
    )


def _shading_of(mesh: Mesh, shading: str | None, atlas: Atlas) -> _MeshShading:
    material = mesh.material
    is_smooth = shading != "flat"
    texture, is_solid = NO_TEXTURE, True
    if material.texture is not None:
        texture, is_solid = atlas.add(material.texture, material.alpha_mode != "opaque", own_cutoff_of(mesh))
    corner_colors = mesh.corner_colors

    drawn = material.with_alpha_mode(mesh.base_colors)
    opacities = drawn[:, 3]
    if corner_colors is not None:
        alphas, starts = material.with_alpha_mode(corner_colors)[:, 3], mesh.offsets[:-1]
        opacities = np.where(np.minimum.reduceat(alphas, starts) < 1, _UNKNOWN, 1.0)
        opacities *= np.maximum.reduceat(alphas, starts) > 0
    if not is_solid:
        opacities = np.minimum(opacities, _UNKNOWN)
    cutoff = {"blend": BLEND, "opaque": 0.0, "mask": material.alpha_cutoff}[material.alpha_mode]
    # Under a texture the cutoff applies to the product of both alphas, so it is left to the shader.
    face_colors = drawn if texture == NO_TEXTURE else mesh.base_colors
    return _MeshShading(
        face_colors,
        opacities,
        corner_colors,
        texture,
        is_smooth,
        cutoff,
        material.response,
        material.gloss * is_smooth,
        material.shininess,
    )


def _triangle_normals(scene: Scene, shading: str | None) -> NDArray[np.float32]:
    normals = corner_normals(scene, shading).astype(np.float32)
    if len(normals) != 3 * scene.face_count:
        normals = normals.take(scene.triangle_corners, axis=0)
    return normals.reshape(-1, 3, 3)


def _with_field(finish: _MeshShading, mesh: Mesh, tables: StepTables) -> _MeshShading:
    if (values := mesh.corner_scalars) is None or mesh.color_scale is None:
        return finish
    steps, corners = tables.add(mesh.color_scale, values)
    return finish._replace(corner_colors=corners, steps=steps)


def _corner_colors(scene: Scene, finishes: list[_MeshShading]) -> Floats:
    if all(finish.corner_colors is None for finish in finishes):
        return np.empty((0, 4))
    rows = (
        np.zeros((len(mesh.corners), 4)) if finish.corner_colors is None else finish.corner_colors
        for mesh, finish in zip(scene.meshes, finishes, strict=True)
    )
    return np.ascontiguousarray(joined(rows, np.empty((0, 4))))
