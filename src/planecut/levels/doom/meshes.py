"""A map's faces as meshes, with their texture coordinates and their light."""

from functools import cached_property

import numpy as np

from planecut.base.arrays import Floats, frozen, offsets_of
from planecut.base.colors import Colors
from planecut.levels.doom.artwork import FLAT_SIDE, GAMMA, Artwork
from planecut.levels.doom.regions import Subdivision
from planecut.levels.doom.surfaces import Face
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh

_DARKEST = 0.12  # Doom brightens what is near, so even a sector without light is not black.


class _Flats(Mesh):
    """Floors or ceilings. Each takes the mean of the whole flat, so that a sector's cells do not show."""

    @cached_property
    def colors(self) -> Floats:
        assert self.material.texture is not None
        mean = self.material.texture.pixels[..., :3].mean(axis=(0, 1)) / 255
        return frozen(self.base_colors * np.append(mean, 1))


def plain_mesh(division: Subdivision, faces: list[Face], name: str, color: Colors | None = None) -> Mesh:
    corners = np.array([corner for face in faces for corner in face.corners])
    keys, numbers = np.unique(corners[:, 0] + 1j * corners[:, 1], return_inverse=True)
    vertices = np.column_stack([division.points[keys.real.astype(np.int64)], keys.imag])
    return Mesh(vertices, numbers, color, name, offsets=offsets_of([len(face.corners) for face in faces]))


def textured_mesh(division: Subdivision, faces: list[Face], artwork: Artwork) -> Mesh:
    """Faces of one part and one texture. A sector's light is in their colours."""
    part, name = faces[0].part, faces[0].texture
    kind = {"walls": "wall", "grates": "grate"}.get(part, "flat")
    texture = artwork.texture(name, kind)
    shape = plain_mesh(division, faces, part)
    positions, sizes = shape.vertices[shape.corners], np.diff(shape.offsets)
    if kind == "flat":
        uv = positions[:, :2] / FLAT_SIDE
    else:
        offsets = positions - np.repeat([face.anchor for face in faces], sizes, axis=0)
        across = (offsets[:, :2] * np.repeat([face.way for face in faces], sizes, axis=0)).sum(axis=1)
        height, width = texture.pixels.shape[:2]
        uv = np.column_stack([across / width, 1 + offsets[:, 2] / height])
    brightness = np.clip(np.array([face.light for face in faces]) / 255, _DARKEST, 1) ** GAMMA
    material = Material(texture, alpha_mode="mask" if kind == "grate" else "opaque")
    colors = brightness[:, None].repeat(3, axis=1)
    return (_Flats if kind == "flat" else Mesh)(
        shape.vertices, shape.corners, colors, part, offsets=shape.offsets, uv=uv, material=material
    )
