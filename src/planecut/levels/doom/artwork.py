"""Wall textures and flats, assembled from a WAD's patches and palette."""

import struct
import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut.errors import LimitError, ReadError
from planecut.levels.doom.directory import Wad
from planecut.scene.textures import Texture

FLAT_SIDE = 64
GAMMA = 0.75
"""The exponent that brightens every colour: the palette was made for a tube in a dark room."""
_CLEAR = 256  # The palette's extra entry.
_END_OF_COLUMN = 255
_LONGEST_SIDE = 4096  # No port takes larger textures.
# A stored texel takes a byte, and a map uses it a few times. Yet a few bytes can declare a huge picture.
_TEXELS_PER_BYTE, _FREE_TEXELS = 8, 1 << 23
_PLAIN_SIZE = (128, 64)

Indexed = NDArray[np.uint16]


class Artwork:
    """The pictures of some WADs. Of several with one name, the earliest WAD's counts.

    Attributes:
        missing: the names asked for that were absent or damaged. Each got a plain colour.
    """

    def __init__(self, wads: list[Wad]) -> None:
        self._wads = wads
        self._patches: dict[str, Indexed | None] = {}
        self._textures: dict[tuple[str, str], Texture] = {}
        self._spare_texels = _FREE_TEXELS + _TEXELS_PER_BYTE * sum(wad.size for wad in wads)
        self.missing: set[str] = set()

    def texture(self, name: str, kind: str) -> Texture:
        """A "flat", a solid "wall", or a "grate", which is clear where no patch covers it."""
        if (name, kind) not in self._textures:
            self._textures[name, kind] = Texture(self._pixels(name, kind), name=name)
        return self._textures[name, kind]

    def has_wall(self, name: str) -> bool:
        return name in self._definitions

    def _pixels(self, name: str, kind: str) -> NDArray[np.uint8]:
        readers = (self._flat, self._wall) if kind == "flat" else (self._wall, self._flat)
        indexed = next((found for read in readers if (found := read(name)) is not None), None)
        if indexed is None or self._palette is None:
            self.missing.add(name)
            return _plain(name, kind)
        pixels = self._palette[indexed]
        if kind != "grate":
            pixels[..., 3] = 255
        return pixels

    def _lump(self, name: str, namespace: str = "") -> bytes:
        return next((data for wad in self._wads if (data := wad.lump(name, namespace))), b"")

    @cached_property
    def _palette(self) -> NDArray[np.uint8] | None:
        if len(data := self._lump("PLAYPAL")) < 3 * _CLEAR:
            return None
        palette = np.zeros((_CLEAR + 1, 4), np.uint8)
        palette[:_CLEAR, :3] = np.round(
            255 * (np.frombuffer(data, np.uint8, 3 * _CLEAR).reshape(-1, 3) / 255) ** GAMMA
        )
        palette[:_CLEAR, 3] = 255
        return palette

    @cached_property
    def _definitions(self) -> Mapping[str, Any]:
        from omg import Lump
        from omg.txdef import Textures

        found: dict[str, Any] = {}
        for number, wad in reversed(list(enumerate(self._wads))):
            names = next((data for other in self._wads[number:] if (data := other.lump("PNAMES"))), b"")
            for table in filter(None, (wad.lump("TEXTURE2"), wad.lump("TEXTURE1"))):
                try:
                    found |= Textures(Lump(table), Lump(names))
                except (struct.error, IndexError):
                    raise ReadError("its table of textures is damaged") from None
        return found

    def _spend(self, texels: int) -> None:
        self._spare_texels -= texels
        if self._spare_texels < 0:
            raise LimitError(f"its textures take over {_TEXELS_PER_BYTE} texels for each byte of the WADs")

    def _patch(self, name: str) -> Indexed | None:
        if name not in self._patches:
            patch = self._patches[name] = _decode_patch(self._lump(name))
            self._spend(0 if patch is None else patch.size)
        return self._patches[name]

    def _flat(self, name: str) -> Indexed | None:
        if len(data := self._lump(name, "flats")) < FLAT_SIDE**2:
            return None
        return np.frombuffer(data, np.uint8, FLAT_SIDE**2).reshape(FLAT_SIDE, -1).astype(np.uint16)

    def _wall(self, name: str) -> Indexed | None:
        plan = self._definitions.get(name)
        if plan is None or not (0 < plan.width <= _LONGEST_SIDE and 0 < plan.height <= _LONGEST_SIDE):
            return None
        self._spend(plan.height * plan.width)
        canvas = np.full((plan.height, plan.width), _CLEAR, np.uint16)
        for place in plan.patches:
            if (patch := self._patch(place.name)) is None:
                return None
            patch = patch[max(-place.y, 0) :, max(-place.x, 0) :]
            target = canvas[max(place.y, 0) :, max(place.x, 0) :][: len(patch), : patch.shape[1]]
            patch = patch[: len(target), : target.shape[1]]
            np.copyto(target, patch, where=patch != _CLEAR)
        return canvas


def _decode_patch(data: bytes) -> Indexed | None:
    """A picture stored as columns of posts, each (top, length, padding, texels, padding). None if damaged."""
    texels = np.frombuffer(data, np.uint8)
    try:
        width, height = struct.unpack_from("<HH", data)
        if max(width, height) > _LONGEST_SIDE:
            return None
        columns = np.full((width, height), _CLEAR, np.uint16)
        for column, at in zip(columns, struct.unpack_from(f"<{width}I", data, 8), strict=True):
            top = -1
            while data[at] != _END_OF_COLUMN and top < height:
                # In a patch taller than 254, a top that does not advance counts from the one before.
                top = data[at] if data[at] > top else top + max(data[at], 1)
                post = column[top : top + data[at + 1]]
                post[:] = texels[at + 3 : at + 3 + len(post)]
                at += data[at + 1] + 4
    except (struct.error, IndexError, ValueError):
        return None
    return columns.T


def _plain(name: str, kind: str) -> NDArray[np.uint8]:
    """A muted colour that the name picks, so that different materials still differ."""
    tint = [140 + byte % 64 for byte in zlib.crc32(name.encode()).to_bytes(4)[:3]]
    return np.full((*_PLAIN_SIZE, 4), (*tint, 0 if kind == "grate" else 255), np.uint8)
