"""Which meshes have holes to trace.

A blended texture that is translucent only along the edges of its holes counts as a mask.
"""

from functools import lru_cache

import numpy as np

from planecut.scene.mesh import Mesh
from planecut.scene.textures import Texture


class AveragedTexture(Texture):
    """A mask whose holes were too fine for the picture, and are not to be traced again."""


def is_masked(mesh: Mesh) -> bool:
    material = mesh.material
    if material.texture is None or material.alpha_mode == "opaque" or not mesh.face_count:
        return False
    if material.texture.is_opaque or isinstance(material.texture, AveragedTexture):
        return False
    return material.alpha_mode == "mask" or (
        mesh.base_colors[:, 3].min() == 1 and _is_binary(material.texture)
    )


@lru_cache(maxsize=64)
def _is_binary(texture: Texture) -> bool:
    """Whether it is translucent only along the edges of holes."""
    alphas = texture.pixels[..., 3]
    edges = sum(np.count_nonzero(np.diff(alphas > 127, axis=axis)) for axis in (0, 1))
    return bool(alphas.min() < 8 and np.count_nonzero((alphas >= 8) & (alphas < 248)) <= 3 * edges)
