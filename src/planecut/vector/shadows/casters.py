"""What opaque faces keep from a light: by the visibility kernel run from the light, or its shadow volume."""

from typing import Protocol

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, owners_of, successors_of
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.vector.shadows.light_views import CLEAR, GRID_STEP, LightView, views_of
from planecut.vector.shadows.receivers import Receivers
from planecut.visibility.kernel import HIDDEN

METHODS = ("kernel", "volume")

_COARSEST_STEP = 0.005  # In the camera's pixels. With a coarser grid a shadow's edge could be seen to move.


class ShadowCaster(Protocol):
    def edges(self) -> tuple[Floats, Ints]:
        """(n, 2, 3) segments along all boundaries inside triangles that face the light, and those."""

    def passing(self, points: Floats, _triangles: Ints, /) -> Floats | Bools:
        """What the light is multiplied by at points on these triangles, which face it."""


def caster_of(receivers: Receivers, light: Light, method: str | None) -> ShadowCaster:
    if method != "volume":
        points, scales = receivers.extent
        cameras = views_of(points, light, receivers.scene)
        distances = 1 if light.position is None else np.linalg.norm(points - light.position, axis=1)
        step = GRID_STEP / cameras[0].focal_length * float((distances * scales).max())
        if method == "kernel" or step <= _COARSEST_STEP:
            return KernelCaster(receivers, light, cameras)
    return VolumeCaster(receivers, light)


class VolumeCaster:
    """It works in the world's own coordinates, so it suits a scene of any extent."""

    def __init__(self, receivers: Receivers, light: Light) -> None:
        self._facing = receivers.face_light(light)
        self._tolerance = 2 * receivers.unevenness
        self._volume = receivers.tree.shadow_volume(light)

    def edges(self) -> tuple[Floats, Ints]:
        volume = self._volume
        is_cut = np.bincount(volume.triangles, minlength=len(self._facing)) > 1
        polygons = owners_of(volume.offsets)
        starts = np.flatnonzero((volume.lit & (is_cut & self._facing)[volume.triangles])[polygons])
        ends = successors_of(volume.offsets)[starts]
        return volume.points[np.column_stack([starts, ends])], volume.triangles[polygons[starts]]

    def passing(self, points: Floats, _triangles: Ints) -> Bools:
        return self._volume.is_lit(points, tolerance=self._tolerance)


class KernelCaster:
    """What the light sees is lit."""

    def __init__(self, receivers: Receivers, light: Light, cameras: list[Camera]) -> None:
        triangles, alphas = receivers.occluders, receivers.alphas[receivers.occluders]
        opacities, is_opaque = np.where(alphas < 1, CLEAR * (alphas > 0), 1), alphas >= 1
        self._view = self._solids = LightView(receivers, light, cameras, triangles, opacities)
        if (opacities == CLEAR).any():  # Counting the glass before each point would be in vain.
            self._solids = LightView(receivers, light, cameras, triangles, is_opaque.astype(np.float64))

    def edges(self) -> tuple[Floats, Ints]:
        return self._view.edges(peeled=False)

    def passing(self, points: Floats, _triangles: Ints) -> Bools:
        lit: Bools = self._solids.layers_of(points) != HIDDEN
        return lit
