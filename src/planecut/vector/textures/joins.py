"""Where a surface with cut-outs passes from one layer to another.

Layers are painted one by one, so what lies behind would show along such a line. Where the texture is opaque
or clear, painting it twice does no harm: a strip across the line, painted with the earlier layer, closes it.
"""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, groups_of, normalized, owners_of, successors_of
from planecut.geometry.paths import Paths
from planecut.geometry.scan import labels_at
from planecut.geometry.topology import components
from planecut.vector.textures.charts import GRID, TexturedFaces
from planecut.visibility.kernel import OPAQUE, Rings

_WIDTH = 0.75  # Pixels, on each side of the line.


def joins_of(textured: TexturedFaces, rings: Rings, faces: Ints) -> Iterator[tuple[int, Ints, Paths]]:
    """Each layer that has any, its rings that a later layer continues, and the strips."""
    surfaces = components(len(textured.faces), textured.links)[faces]
    layers = sorted(groups_of(rings.layers), key=lambda group: (group[0] == OPAQUE, group[0]))
    size = textured.camera.size
    step = max(1, max(size) / GRID)
    width, height = int(size[0] / step) + 1, int(size[1] / step) + 1
    meshes = textured.scene.meshes
    is_binary = np.zeros(len(meshes), bool)
    for number in np.unique(textured.meshes[faces[rings.layers != OPAQUE]]):
        material, alphas = meshes[number].material, meshes[number].base_colors[:, 3]
        is_binary[number] = material.alpha_mode == "mask" or (
            alphas.min() == 1 and material.texture.is_stencil
        )

    goes_on = np.zeros(len(textured.faces), bool)
    later: list[Indices] = []  # The surface at each point of a grid, in each layer so far.
    for index, (layer, own) in enumerate(layers):
        continued = own[goes_on[surfaces[own]]]
        goes_on[surfaces[own]] = True
        if layer != OPAQUE:
            continued = continued[is_binary[textured.meshes[faces[continued]]]]
        if len(continued):
            paths = rings.paths.take(continued)
            sides = np.stack([paths.points, paths.points[successors_of(paths.offsets)]], axis=1)
            owners = continued[owners_of(paths.offsets)]
            along = normalized(sides[:, 1] - sides[:, 0])
            outward = along[:, ::-1] * (1, -1)
            cells = ((sides.mean(axis=1) + outward * step) // step).astype(np.int64)
            column, row = cells.clip(0, (width - 1, height - 1)).T
            is_join = np.any([grid[row, column] == surfaces[owners] for grid in later], axis=0)
            # Where two follow each other, the first runs on to cover the corner.
            starts, ends = (sides.round(2) @ (1, 1j)).T
            sides[:, 1] += along * _WIDTH * np.isin(ends, starts[is_join])[:, None]
            if is_join.any():
                yield layer, np.unique(owners[is_join]), _strips(sides[is_join], outward[is_join] * _WIDTH)
        if index + 1 < len(layers):
            paths = rings.paths.take(own)
            later.append(labels_at(Paths(paths.points / step, paths.offsets), surfaces[own], (width, height)))


def _strips(sides: Floats, outward: Floats) -> Paths:
    start, end = sides[:, 0], sides[:, 1]
    return Paths.uniform(np.stack([start + outward, end + outward, end - outward, start - outward], axis=1))
