"""How much of a light gets through translucent faces: the product of 1 - alpha, as along a shadow ray.

The kernel counts the translucent faces in front of a point, but does not say which they are. So each face's
optical depth, -log(1 - alpha), is written in binary, and the faces that have each bit are counted.

The light that passes is rounded to the shades of an 8-bit colour. So a face behind any number of others has
only so many regions, and the count stops where the light rounds to nothing.
"""

import math

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints
from planecut.scene.lights import Light
from planecut.vector.shadows.light_views import CLEAR, LightView, views_of
from planecut.vector.shadows.receivers import Receivers

_DEPTH_STEP = 1 / 256  # Rounding to this moves the light that passes by under half a step of 8-bit colour.
_DEPTH_BITS = 11  # The greatest depth then lets through under a thousandth.
_KERNEL_DARK = 1024  # The kernel stops where the light is dimmed so many times.


class Glass:
    """The translucent faces of a scene that has some, as one light sees them."""

    def __init__(self, receivers: Receivers, light: Light) -> None:
        self._receivers, self._light = receivers, light
        alphas = receivers.alphas
        self._panes = np.flatnonzero((alphas > 0) & (alphas < 1))
        self._sets, self._depths = _by_bits(-np.log1p(-alphas[self._panes]))
        self._shades = math.ceil(255 * max(light.intensity, 0.1)) if light.is_even else _KERNEL_DARK // 2
        # All that matters is both behind the glass and seen, so the narrower of the two views serves.
        corners = receivers.scene.triangles[self._panes].reshape(-1, 3)
        options = (views_of(points, light, receivers.scene) for points in (corners, receivers.extent[0]))
        self._cameras = max(options, key=lambda cameras: cameras[0].focal_length)

    def edges(self) -> tuple[Floats, Ints]:
        """(n, 2, 3) segments along which the light changes, and the triangle that each lies on.

        The kernel cuts only translucent faces where the count changes, so each receiver gets such a cover.
        """
        receivers = self._receivers
        is_opaque = receivers.alphas >= 1
        opaque = np.flatnonzero(is_opaque)
        covers = np.flatnonzero(is_opaque & receivers.face_light(self._light))
        found, power = [], math.log(_KERNEL_DARK, min(2 * self._shades, _KERNEL_DARK))
        dimming = np.where(is_opaque, 1, np.minimum(1 - (1 - receivers.alphas) ** power, 1 - CLEAR))
        # A set that is counted twice shows its edges also where it meets another without a gap.
        for twice in (self._panes[:0], *(self._panes[own] for own in self._sets if not own.all())):
            triangles = np.concatenate([opaque, self._panes, twice, covers])
            opacities = np.maximum(dimming[triangles], CLEAR)
            opacities[len(opaque) + len(self._panes) :] = CLEAR
            found.append(self._view(triangles, opacities).edges(peeled=True))
        segments, under = zip(*found, strict=True)
        return np.concatenate(segments), np.concatenate(under)

    def passing(self, points: Floats, _triangles: Ints) -> Floats:
        """The part of the light that gets to each point, if nothing opaque is in the way."""
        total = np.zeros(len(points))
        for own, depth in zip(self._sets, self._depths, strict=True):
            view = self._view(self._panes[own], np.full(np.count_nonzero(own), CLEAR))
            total += depth * np.maximum(view.layers_of(points), 0)
        return np.asarray(np.rint(np.exp(-total) * self._shades) / self._shades)

    def _view(self, triangles: Ints, opacities: Floats) -> LightView:
        return LightView(self._receivers, self._light, self._cameras, triangles, opacities)


def _by_bits(depths: Floats) -> tuple[list[Bools], list[float]]:
    """Sets of the panes, and a depth for each set. A pane's depth is the sum over the sets that hold it."""
    steps = np.minimum(np.rint(depths / _DEPTH_STEP), 2**_DEPTH_BITS - 1).astype(np.int64)
    kinds = np.unique(steps)
    if len(kinds) <= _DEPTH_BITS:
        return [steps == kind for kind in kinds], (kinds * _DEPTH_STEP).tolist()
    bits = [1 << place for place in range(_DEPTH_BITS) if (steps >> place & 1).any()]
    return [steps & bit > 0 for bit in bits], [bit * _DEPTH_STEP for bit in bits]
