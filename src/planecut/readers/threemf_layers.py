"""3MF's layered properties: blended where they are colours, and baked into one image where they are not.

Layers are blended in linear light, and only here does the alpha of a colour group or texture count. A baked
image has about four million texels at most.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Bools, Floats, Ints, offsets_of, runs_of
from planecut.base.colors import to_bytes, to_linear, to_srgb
from planecut.scene.textures import Texture

_LEAST_SIDE = 4  # Of a triangle's patch, in texels.
_BATCH = 1 << 16


class PropertyLayer(NamedTuple):
    """One property of some triangles."""

    values: Floats
    """(t, 3, 4) RGBA at their corners; or with a texture, (t, 3, 2) uv."""
    texture: Texture | None = None
    untiled: tuple[bool, bool] = (False, False)
    """For u and v, whether the texture is clear outside 0..1."""
    multiplies: bool = False
    is_material: bool = False

    def at(self, triangles: Ints | slice, weights: Floats) -> Floats:
        """(t, n, 4): RGBA at the points of these triangles that have (n, 3) weights of the corners."""
        values = weights @ self.values[triangles]
        if self.texture is None:
            return values
        rgba = self.texture.sample(values)
        rgba[..., 3] *= ~self.lies_outside(values)
        return rgba

    def lies_outside(self, uv: Floats) -> Bools:
        return np.asarray(((np.abs(uv - 0.5) > 0.5) & self.untiled).any(axis=-1))

    @property
    def covers(self) -> bool:
        """Whether this is a texture through which nothing shows."""
        if self.texture is None or self.multiplies or self.lies_outside(self.values).any():
            return False
        return bool(self.texture.pixels[..., 3].min() == 255)


def blended(layers: Sequence[PropertyLayer], triangles: Ints | slice, weights: Floats) -> Floats:
    """As `PropertyLayer.at`. Layers blend in linear light, those over a material first with each other."""
    if len(layers) == 1:  # Alone, only a material lets light through.
        alone = np.clip(layers[0].at(triangles, weights), 0, 1)
        alone[..., 3] = np.round(alone[..., 3], 9) if layers[0].is_material else 1
        return alone
    colors = [to_linear(layer.at(triangles, weights)) for layer in layers]
    first = int(layers[0].is_material)
    total = colors[first]
    if layers[first].multiplies or not first:
        total[..., 3] = 1
    for layer, color in zip(layers[first + 1 :], colors[first + 1 :], strict=True):
        total = total * color if layer.multiplies else _over(color, total)
    return np.round(to_srgb(_over(total, colors[0]) if first else total), 9)  # Or opaque might not stay so.


def _over(top: Floats, bottom: Floats) -> Floats:
    mixed = bottom + (top - bottom) * top[..., 3:]
    mixed[..., 3] = 1 - (1 - top[..., 3]) * (1 - bottom[..., 3])
    return mixed


def baked(layers: Sequence[PropertyLayer], most_texels: float) -> tuple[Texture, Floats]:
    """An image with a square patch for each triangle, and the (t, 3, 2) uv of their corners in it."""
    sides = _patch_sides(layers, most_texels)
    # With sides that are powers of two, the largest first, patches tile the image along a Z-order curve.
    order = np.argsort(-sides, kind="stable")
    starts = offsets_of(sides[order] ** 2)
    origins = np.empty((len(sides), 2), np.int64)
    bits = np.arange(int(starts[-1]).bit_length() // 2 + 1)
    for axis in range(2):
        origins[order, axis] = ((starts[:-1, None] >> (2 * bits + axis) & 1) << bits).sum(axis=1)
    size = (origins + sides[:, None]).max(axis=0)
    image = np.full((size[1], size[0], 4), 255, np.uint8)
    for start, end in runs_of(sides[order]):
        side = int(sides[order[start]])
        x, y = np.indices((side, side)).reshape(2, -1)
        weights = np.column_stack([side - 1 - x - y, x, y]) / (side - 1)
        for first in range(start, end, step := max(_BATCH // side**2, 1)):
            jobs.report("blending layers", starts[first] / starts[-1])
            chosen = order[first : min(first + step, end)]
            image[origins[chosen, 1:] + y, origins[chosen, :1] + x] = to_bytes(
                blended(layers, chosen, weights)
            )
    corners = origins[:, None] + 0.5 + np.array([[0, 0], [1, 0], [0, 1]]) * (sides[:, None, None] - 1)
    return Texture(image[::-1], "clamp"), corners / size


def _patch_sides(layers: Sequence[PropertyLayer], most_texels: float) -> Ints:
    """As fine as the finest texture on each triangle, as far as the budget goes."""
    lengths = [
        np.linalg.norm(
            (layer.values - layer.values[:, [1, 2, 0]]) * layer.texture.pixels.shape[1::-1], axis=2
        )
        for layer in layers
        if layer.texture is not None
    ]
    wanted = np.clip(2 * np.max(lengths, axis=(0, 2)), _LEAST_SIDE, most_texels**0.5)
    wanted *= min(1, (most_texels / (wanted**2).sum()) ** 0.5)
    sides: Ints = 1 << np.round(np.log2(np.maximum(wanted, _LEAST_SIDE))).astype(np.int64)
    return sides
