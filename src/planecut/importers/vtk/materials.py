"""A `vtkProperty` and a `vtkTexture` as a material."""

import math

import numpy as np

from planecut.base.arrays import Bytes, Floats
from planecut.base.colors import to_bytes
from planecut.importers.vtk.arrays import Vtk, input_of, numbers_of
from planecut.importers.vtk.colors import BY_TYPE, MAP_SCALARS, built, texels_through
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.materials import Material
from planecut.scene.textures import Texture

FLAT, PBR = 0, 3
UNLIT = Material(emission=1)

_GAMMA = 2.2
_WRAPS = {0: "clamp", 1: "repeat", 2: "mirror", 3: "clamp"}


def color_of(style: Vtk) -> Floats:
    """The RGB that stands for its ambient and its diffuse colour."""
    ambient, diffuse = style.GetAmbient(), style.GetDiffuse() * 0.7  # As much light as usually falls.
    fraction = ambient / (ambient + diffuse) if ambient and style.GetInterpolation() != PBR else 0
    mixed = fraction * np.array(style.GetAmbientColor()) + (1 - fraction) * np.array(style.GetDiffuseColor())
    return np.asarray(mixed.clip(0, 1))


def unlit_factor(style: Vtk) -> float:
    """What multiplies the colour of a thing that takes no light."""
    return float(style.GetAmbient() + style.GetDiffuse())


def material_of(style: Vtk, view: RendererView, color: Floats) -> Material:
    """For a lit surface whose mean RGB is this."""
    if style.GetInterpolation() == PBR:
        return _physical(style, color)
    # Under a lone headlight, VTK takes the angle to the normal, which is half that to the reflection.
    power = style.GetSpecularPower() / (4 if view.has_only_headlight else 1)
    return Material(
        ambient=style.GetAmbient(),
        diffuse=style.GetDiffuse(),
        specular=style.GetSpecular(),
        shininess=power,
        specular_color=np.clip(style.GetSpecularColor(), 0, 1),
    )


def as_shown(colors: Floats) -> Floats:
    """Physically based rendering takes colours to be linear in light."""
    return np.concatenate([colors[..., :3] ** (1 / _GAMMA), colors[..., 3:]], axis=-1)


def _physical(style: Vtk, color: Floats) -> Material:
    """Phong's model, near to the microfacet one after gamma: a line for the matte part, and the same peak."""
    metallic, alpha = style.GetMetallic(), max(style.GetRoughness(), 0.05) ** 2
    mirrored = 0.04 * (1 - metallic) + color**_GAMMA * metallic
    matte = (0.96 * (1 - metallic) + metallic * (0.05 + 0.5 * alpha)) ** (1 / _GAMMA)
    base = matte * 0.5 * color
    peak = (
        np.minimum((base**_GAMMA + 0.75 * mirrored / (4 * math.pi * alpha**2)) ** (1 / _GAMMA) - base, 0.75)
        / 0.75
    )
    return Material(
        ambient=0.22 * matte,
        diffuse=0.4 * matte,
        specular=float(peak.max()),
        specular_color=peak / (peak.max() or 1),
        shininess=max(0.4 / alpha**2, 1),
    )


def texture_of(texture: Vtk) -> Texture | None:
    image = input_of(texture)
    if (
        image is None
        or (array := image.GetPointData().GetScalars() or image.GetCellData().GetScalars()) is None
    ):
        return None
    sides = [side - (image.GetPointData().GetScalars() is None) for side in image.GetDimensions()]
    width = next((side for side in sides if side > 1), 1)
    mode = texture.GetColorMode()
    if mode == MAP_SCALARS or (mode == BY_TYPE and not array.IsA("vtkUnsignedCharArray")):
        table = built(texture.GetLookupTable())
        if texture.GetLookupTable() is None:
            table.SetRange(array.GetRange(0))
        texels = texels_through(table, array)
    else:
        values = numbers_of(array)
        texels = as_rgba(values if values.dtype == np.uint8 else to_bytes(values.clip(0, 1)))
    return Texture(texels.reshape(-1, width, 4)[::-1].copy(), _WRAPS[texture.GetWrap()])


def as_rgba(texels: Bytes) -> Bytes:
    """(n, 4), from grey or RGB, with or without alpha."""
    rows = texels.reshape(len(texels), -1)[:, :4]
    columns = {1: [0, 0, 0, 1], 2: [0, 0, 0, 1]}.get(rows.shape[1], [0, 1, 2, 3])
    return np.asarray(np.column_stack([rows, np.full(len(rows), 255, np.uint8)])[:, columns])
