"""The image of one chart: the texture's own pixels if an affine map places them, or else samples.

Own pixels are cropped to what shows, and equal crops are stored once. They give way to samples where they
would be over twice as many, for the sharp edge of an enlarged mask, and with the filter "nearest". PDFium
shifts own pixels that are turned by about half a screen pixel.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from planecut._core import resampling
from planecut.base.arrays import Bytes, Floats, Indices, Ints
from planecut.base.jobs import thread_count
from planecut.display_list.images import PlacedImage
from planecut.geometry.paths import Paths
from planecut.scene.mipmaps import BLEND, Lookup, lookup_of
from planecut.scene.scene import Scene
from planecut.vector.textures.triangles import TexturedTriangles

_MOST_TEXELS = 2  # For each sample that they would replace. Viewers alias what is finer still.
_WHOLE = 0.75  # A crop that holds this much of the image takes it all, and so is the same as others.


class GridChart(NamedTuple):
    """See `Chart` in core/raster/resampling.hpp."""

    points: Floats
    offsets: Ints
    faces: Ints
    starts: Ints
    triangles: Floats
    uv_bounds: Floats

    @classmethod
    def of(
        cls, rings: Paths, faces: Ints, triangles: TexturedTriangles, origin: Floats, steps: Floats
    ) -> "GridChart":
        weights = triangles.weights @ np.vstack([np.column_stack([np.diag(steps), origin]), (0, 0, 1)])
        columns = weights, triangles.uv, triangles.tints
        rows = np.hstack([column.reshape(len(weights), -1) for column in columns])
        reach = np.array([triangles.uv.min(axis=(0, 1)), triangles.uv.max(axis=(0, 1))])
        return cls((rings.points - origin) / steps, rings.offsets, faces, triangles.starts, rows, reach)


class Lookups(NamedTuple):
    """Of many faces."""

    distinct: list[Lookup]
    numbers: Ints

    @classmethod
    def of(cls, scene: Scene, faces: Ints | Indices, nearest: bool) -> "Lookups":
        meshes, numbers = np.unique(scene.face_meshes[faces], return_inverse=True)
        shared = cache(Lookup)
        return cls([lookup_of(scene.meshes[mesh], shared, nearest=nearest) for mesh in meshes], numbers)

    def take(self, chosen: Ints) -> "Lookups":
        used, numbers = np.unique(self.numbers[chosen], return_inverse=True)
        return Lookups([self.distinct[number] for number in used], numbers)


@dataclass(frozen=True, eq=False)
class ChartImage:
    """An `ImageSource`. `faces` gives each ring's number among the faces of `triangles`."""

    lookup: Lookup
    triangles: TexturedTriangles
    rings: Paths
    faces: Ints

    @property
    def bounds(self) -> Floats:
        return np.array([self.rings.points.min(axis=0), self.rings.points.max(axis=0)])

    def sampled(self, box: Floats, size: tuple[int, int], margin: float, threads: int | None) -> Bytes:
        faces, numbers = np.unique(self.faces, return_inverse=True)
        own, steps = self.triangles.of_faces(faces), (box[1] - box[0]) / size
        tints = own.tints if self.lookup.keeps_alpha else np.maximum(own.tints, (0, 0, 0, 1))
        image = np.zeros((size[1], size[0], 4), np.uint8)
        chart = GridChart.of(self.rings, numbers, own._replace(tints=tints), box[0], steps)
        resampling.paint(image, chart, self.lookup, math.ceil(margin / steps.min()), thread_count(threads))
        if not self.lookup.keeps_alpha or (tints[..., 3] == tints[0, 0, 3]).all():
            self._even_out(image, tints[0, 0, 3])
        return image

    def _even_out(self, image: Bytes, alpha: float) -> None:
        """Where alpha is the same all over the chart, it is so around it too, and needs no image."""
        lookup = self.lookup
        if not lookup.keeps_alpha or (lookup.cutoff == BLEND and lookup.texture.is_opaque):
            resampling.spread_colors(image)
            image[..., 3] = round(255 * alpha)

    def own_pixels(self, margin: float, samples: float) -> PlacedImage | None:
        lookup, own = self.lookup, self.triangles.of_faces(np.unique(self.faces))
        to_uv, tint = own.affine_map(), own.tints[0, 0]
        # Viewers cannot be made to keep texels square.
        if to_uv is None or lookup.nearest or (own.tints != tint).any():
            return None
        height, width = lookup.texture.pixels.shape[:2]
        to_texels = np.array([[width, 0, 0], [0, -height, height], [0, 0, 1]]) @ to_uv
        reached = self.rings.points @ to_texels[:2, :2].T + to_texels[:2, 2]
        if not np.linalg.cond(to_texels[:2, :2]) < 1e6:  # The face shows a line or a point of the image.
            return None
        # In powers of two, so that faces which show the same texels mostly get the same margin.
        rim = 2 ** math.ceil(math.log2(max(margin * np.abs(to_texels[:2, :2]).sum(axis=1).max(), 4)))
        low, high = np.floor(reached.min(axis=0) + 1e-3), np.ceil(reached.max(axis=0) - 1e-3)
        sides = np.array([width, height])
        if (low >= 0).all() and (high <= sides).all() and (high - low).prod() > _WHOLE * sides.prod():
            low, high = np.zeros(2), sides
        low, high = low - rim, high + rim
        count = (high - low).prod()
        # The edge of a cut-out lies between texels, and is sharp however large they are.
        if count > _MOST_TEXELS * samples or (lookup.cutoff != BLEND and count < samples):
            return None
        pixels = lookup.texture.crop(low, high)
        if (tint != 1).any():
            for channel, factor in enumerate(tint):
                pixels[..., channel] = np.rint(np.arange(256) * factor).astype(np.uint8)[pixels[..., channel]]
        if not lookup.keeps_alpha:
            pixels[..., 3] = 255
        elif lookup.cutoff != BLEND:
            pixels[..., 3] = np.where(pixels[..., 3] >= lookup.cutoff * 255, 255, 0)
        to_texels[:2, 2] -= low
        return PlacedImage(pixels, np.linalg.inv(to_texels)[:2])
