"""Textured faces as images inside exact boundaries.

charts.py divides what is seen into regions over which a texture is continuous. source.py makes the image of
one, when a writer knows the size on paper.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from planecut.base.arrays import groups_of
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector.textures.charts import TexturedFaces, charts_of
from planecut.vector.textures.source import ChartImage, Lookup
from planecut.visibility.kernel import OPAQUE, Rings


def textured_fills(scene: Scene, camera: Camera, rings: Rings, nearest: bool) -> Iterator[tuple[int, Fills]]:
    """Rings of textured faces, unlit: the fills of each layer."""
    faces, numbers = np.unique(rings.faces, return_inverse=True)
    textured = TexturedFaces(scene, camera, faces)
    shared = cache(Lookup)

    def lookup_of(face: int, layer: int) -> Lookup:
        mesh = scene.meshes[textured.meshes[face]]
        material = mesh.material
        if layer == OPAQUE or material.alpha_mode != "mask":
            return shared(material.texture, layer != OPAQUE and material.alpha_mode != "opaque", nearest)
        own_cutoff = material.alpha_cutoff / max(mesh.base_colors[:, 3].max(), 1e-9)
        return shared(material.texture, True, nearest, material.alpha_cutoff, own_cutoff)

    for layer, chosen in groups_of(rings.layers):
        paths, own = rings.paths.take(chosen), numbers[chosen]
        charts = charts_of(textured, paths, own)
        sources = [
            ChartImage(
                lookup_of(own[members[0]], layer), textured.triangles, paths.take(members), own[members]
            )
            for _, members in groups_of(charts)
        ]
        paint = ImagePaint(sources, charts.astype(np.int32), scene.face_colors[faces[own]])
        yield layer, Fills(paths, paint, scene.face_parts[faces[own]], scene.part_names)
