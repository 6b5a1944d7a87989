"""Textured faces as images inside exact boundaries.

charts.py divides what is seen into regions over which a texture is continuous. source.py makes the image of
one, when a writer knows the size on paper. Light is laid over the images, and stays vectors.
Faces that lie many deep go another way: through burial.py and crowds.py.
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from planecut.base.arrays import Bools, Ints, groups_of
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills
from planecut.display_list.paints import Paint
from planecut.display_list.seams import merged
from planecut.geometry.paths import Paths
from planecut.scene.camera import Camera
from planecut.scene.mipmaps import Lookup, lookup_of
from planecut.scene.scene import Scene
from planecut.vector.textures.charts import TexturedFaces, charts_of
from planecut.vector.textures.joins import joins_of
from planecut.vector.textures.source import ChartImage
from planecut.visibility.kernel import OPAQUE, Rings

Lighting = Callable[[Ints, Paint], Paint]
"""From the numbers of some rings of one layer, and their paint, to that paint under the light."""


class TexturedFills:
    """Those of the kernel's rings that `is_textured` picks.

    Args:
        nearest: whether texels stay square.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        rings: Rings,
        is_textured: Bools,
        lit: Lighting | None,
        nearest: bool,
    ) -> None:
        self._scene, self._every, self._lit, self._nearest = scene, rings, lit, nearest
        self._chosen = np.flatnonzero(is_textured)
        self._rings = rings.take(self._chosen)
        faces, self._faces = np.unique(self._rings.faces, return_inverse=True)
        self._textured = TexturedFaces(scene, camera, faces.astype(np.int64))
        self._shared_lookup = cache(Lookup)
        self._layers = dict(groups_of(self._rings.layers))
        self._paints = {layer: self._paint_of(layer, own) for layer, own in self._layers.items()}

    def fills(self) -> Iterator[tuple[int, Fills]]:
        """Of each layer. They come before its other fills, and run a little under opaque ones."""
        for layer, own in self._layers.items():
            opaque = np.flatnonzero(self._every.layers == OPAQUE) if layer == OPAQUE else own
            outline = None
            if len(opaque) > len(own):
                outline = merged(self._every.paths.take(opaque), np.zeros(len(opaque), np.int32))[2]
            yield layer, self._fills_of(own, self._paints[layer], outline)

    def joins(self) -> Iterator[tuple[int, Fills]]:
        """What closes the seams with later layers. It comes after all of a layer's fills."""
        if len(self._layers) > 1:
            for layer, own, strips in joins_of(self._textured, self._rings, self._faces):
                paint = self._paints[layer].take(np.searchsorted(self._layers[layer], own))
                yield layer, self._fills_of(own, paint, strips)

    def _fills_of(self, own: Ints, paint: ImagePaint, outline: Paths | None) -> Fills:
        rings, paint = self._rings.take(own), paint._replace(outline=outline)
        lit = paint if self._lit is None else self._lit(self._chosen[own], paint)
        return Fills(rings.paths, lit, self._scene.face_parts[rings.faces], self._scene.part_names)

    def _paint_of(self, layer: int, own: Ints) -> ImagePaint:
        paths, faces, textured = self._rings.paths.take(own), self._faces[own], self._textured
        charts = charts_of(textured, paths, faces)
        sources = []
        for _, members in groups_of(charts):
            mesh = self._scene.meshes[textured.meshes[faces[members[0]]]]
            lookup = lookup_of(mesh, self._shared_lookup, keep_alpha=layer != OPAQUE, nearest=self._nearest)
            sources.append(ChartImage(lookup, textured.triangles, paths.take(members), faces[members]))
        return ImagePaint(sources, charts.astype(np.int32), self._scene.face_colors[self._rings.faces[own]])
