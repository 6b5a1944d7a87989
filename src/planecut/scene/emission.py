"""Light that a file's material gives off, as part of its colour. See `Material.emission`."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.base.colors import LUMINANCE, to_linear, to_srgb
from planecut.scene.materials import Material
from planecut.scene.textures import MixedTexture, Texture


def with_emission(
    color: Floats, material: Material, light: ArrayLike, image: Texture | None = None
) -> tuple[Floats, Material]:
    """The colour and material of a surface that also gives off light.

    Args:
        color: RGBA, linear in light, as is the result.
        light: linear RGB. One that is too bright to show keeps its hue.
        image: multiplies the light. It must lie on the surface as the material's texture does.
    """
    given_off = np.maximum(np.asarray(light, np.float64), 0)
    if not given_off.any():
        return color, material
    own, reflected = given_off @ LUMINANCE, color[:3] @ LUMINANCE
    if image is None and given_off.max() > 1:  # What is brighter than white is a lamp.
        material = replace(material, radiance=min(float(given_off.max()), 1e9))
    given_off = given_off / given_off.max(initial=1)
    # An image is black nearly all over as a rule, and what is left there must take shade.
    fraction = 0 if image is not None and reflected else own / (own + reflected)
    material = replace(material, emission=max(material.emission, fraction))
    if image is None and material.texture is None:
        return np.append(np.minimum(color[:3] + given_off, 1), color[3]), material

    texture = MixedTexture(partial(_added, color[:3], given_off), material.texture, image)
    return np.array([1, 1, 1, color[3]]), replace(material, texture=texture)


def _added(color: Floats, light: Floats, base: Floats, image: Floats) -> Floats:
    total = to_linear(base)
    total[..., :3] = total[..., :3] * color + to_linear(image)[..., :3] * light
    return to_srgb(total)
