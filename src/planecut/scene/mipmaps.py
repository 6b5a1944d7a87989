"""Textures as the core reads them: every level of every image in one array."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planecut.base.arrays import Bytes, Indices, Ints, joined, offsets_of
from planecut.scene.mesh import Mesh
from planecut.scene.textures import WRAP_MODES, Texture

NO_TEXTURE = (0, 0, 0, 0)
BLEND = -1.0
"""In place of a cutoff."""


class Atlas:
    """Gathers textures, each once.

    Args:
        mipmaps: whether each is followed by ever smaller copies, down to one texel.
    """

    def __init__(self, mipmaps: bool) -> None:
        self._mipmaps = mipmaps
        self._images: list[Bytes] = []
        self._entries: dict[tuple[Texture, bool, float | None], tuple[tuple[int, int, int, int], bool]] = {}

    def add(
        self, texture: Texture, keep_alpha: bool, cutoff: float | None = None
    ) -> tuple[tuple[int, int, int, int], bool]:
        """Its first level, count of levels and two wrap modes; and whether all of it is opaque.

        Args:
            cutoff: with one, the alpha of the smaller copies is the share of texels that reach it.
        """
        if (key := (texture, keep_alpha, cutoff)) not in self._entries:
            pixels, opaque = texture.pixels, texture.is_opaque
            if not opaque and not keep_alpha:
                pixels, opaque = pixels | np.array([0, 0, 0, 255], np.uint8), True
            levels = _halvings(pixels, cutoff) if self._mipmaps else [pixels]
            across, down = (WRAP_MODES.index(mode) for mode in texture.wrap)
            self._entries[key] = (len(self._images), len(levels), across, down), opaque
            self._images += levels
        return self._entries[key]

    def levels(self) -> Ints:
        """(n, 3): each level's first texel, width and height."""
        shapes = np.array([image.shape[1::-1] for image in self._images], np.int64).reshape(-1, 2)
        return np.ascontiguousarray(np.column_stack([offsets_of(shapes.prod(axis=1))[:-1], shapes]))

    def texels(self) -> Bytes:
        rows = (image.reshape(-1, 4) for image in self._images)
        return np.ascontiguousarray(joined(rows, np.empty((0, 4), np.uint8)))


@dataclass(frozen=True, eq=False)
class Lookup:
    """A texture as a material reads it. See core/raster/resampling.hpp.

    Args:
        cutoff: for the product of the texture's alpha and the tint's.
        own_cutoff: the same for the texture's alone, as far as one value serves.
    """

    texture: Texture
    keeps_alpha: bool
    nearest: bool
    cutoff: float = BLEND
    own_cutoff: float | None = None

    @cached_property
    def _mipmaps(self) -> tuple[Indices, Ints, Bytes]:
        atlas = Atlas(mipmaps=True)
        entry, _ = atlas.add(self.texture, self.keeps_alpha, self.own_cutoff)
        return np.array(entry, np.int32), atlas.levels(), atlas.texels()

    entry = property(lambda self: self._mipmaps[0])
    levels = property(lambda self: self._mipmaps[1])
    texels = property(lambda self: self._mipmaps[2])

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Lookup, (self.texture, self.keeps_alpha, self.nearest, self.cutoff, self.own_cutoff)


def own_cutoff_of(mesh: Mesh) -> float | None:
    """What the alpha of a mask's texture must reach under the mesh's most opaque colour."""
    if mesh.material.alpha_mode != "mask":
        return None
    return mesh.material.alpha_cutoff / float(mesh.base_colors[:, 3].max(initial=1e-9))


def lookup_of(
    mesh: Mesh, made: Callable[..., Lookup], *, keep_alpha: bool = True, nearest: bool = False
) -> Lookup:
    """`made` is `Lookup` under a cache, so that meshes share their levels."""
    material = mesh.material
    keep_alpha &= material.alpha_mode != "opaque"
    if keep_alpha and material.alpha_mode == "mask":
        return made(material.texture, True, nearest, material.alpha_cutoff, own_cutoff_of(mesh))
    return made(material.texture, keep_alpha, nearest)


def _halvings(pixels: Bytes, cutoff: float | None) -> list[Bytes]:
    from PIL import Image

    levels, image = [pixels], Image.fromarray(pixels)
    if cutoff is not None:
        image.putalpha(Image.fromarray(pixels[..., 3] >= cutoff * 255))
    while max(image.size) > 1:
        # Pillow weights by alpha, so the colour of a clear texel does not bleed.
        image = image.resize((max(image.width // 2, 1), max(image.height // 2, 1)), Image.Resampling.BOX)
        levels.append(np.asarray(image))
    return levels
