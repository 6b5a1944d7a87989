"""Textures as the core reads them: every level of every image in one array."""

import numpy as np

from planecut.base.arrays import Bytes, Ints, joined, offsets_of
from planecut.scene.textures import WRAP_MODES, Texture

NO_TEXTURE = (0, 0, 0, 0)


class Atlas:
    """Gathers textures, each once.

    Args:
        mipmaps: whether each is followed by ever smaller copies, down to one texel.
    """

    def __init__(self, mipmaps: bool) -> None:
        self._mipmaps = mipmaps
        self._images: list[Bytes] = []
        self._entries: dict[tuple[Texture, bool], tuple[tuple[int, int, int, int], bool]] = {}

    def add(
        self, texture: Texture, keep_alpha: bool, cutoff: float | None = None
    ) -> tuple[tuple[int, int, int, int], bool]:
        """Its first level, count of levels and two wrap modes; and whether all of it is opaque.

        Args:
            cutoff: with one, the alpha of the smaller copies is the share of texels that reach it.
        """
        if (texture, keep_alpha) not in self._entries:
            pixels, opaque = texture.pixels, texture.is_opaque
            if not opaque and not keep_alpha:
                pixels, opaque = pixels | np.array([0, 0, 0, 255], np.uint8), True
            levels = _halvings(pixels, cutoff) if self._mipmaps else [pixels]
            across, down = (WRAP_MODES.index(mode) for mode in texture.wrap)
            self._entries[texture, keep_alpha] = (len(self._images), len(levels), across, down), opaque
            self._images += levels
        return self._entries[texture, keep_alpha]

    def levels(self) -> Ints:
        """(n, 3): each level's first texel, width and height."""
        shapes = np.array([image.shape[1::-1] for image in self._images], np.int64).reshape(-1, 2)
        return np.ascontiguousarray(np.column_stack([offsets_of(shapes.prod(axis=1))[:-1], shapes]))

    def texels(self) -> Bytes:
        rows = (image.reshape(-1, 4) for image in self._images)
        return np.ascontiguousarray(joined(rows, np.empty((0, 4), np.uint8)))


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
