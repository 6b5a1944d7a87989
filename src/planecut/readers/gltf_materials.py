"""glTF's physically based materials, as the nearest `Material`.

- Base colours, base textures and vertex colours become sRGB, also when the model comes as a trimesh object.
  Texture transforms and specular-glossiness materials are read.
- A material without `doubleSided` is single-sided. A mesh with no material, and glass that refracts, keep
  both sides.
- Emission is light that is added to the colour. Under an emissive texture, the sum is shaded unless the base
  is black.
- `KHR_materials_unlit` is an emission of 1, and transmission is an alpha of at least 0.25.
"""

import math
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.files import warn, within
from planecut.errors import ReadError
from planecut.readers.gltf_data import GltfDocument, inline_bytes
from planecut.readers.gltf_schema import WRAPS
from planecut.readers.textures import open_texture
from planecut.scene.emission import with_emission
from planecut.scene.materials import Material
from planecut.scene.textures import Texture

_CLEAREST_GLASS = 0.25  # Alpha. Real glass shows by its reflections, which a vector picture lacks.
_FLIP_V = np.array([[1.0, 0, 0], [0, -1, 1]])  # In glTF, v runs down.


class GltfMaterial(NamedTuple):
    """A material, its linear RGBA, the attribute that holds its uv, and a 2 x 3 matrix for those."""

    material: Material
    color: Floats
    uv_attribute: str = "TEXCOORD_0"
    uv_matrix: Floats = _FLIP_V


class GltfMaterials:
    def __init__(self, document: GltfDocument) -> None:
        self._document = document
        self._materials: dict[int, GltfMaterial] = {}
        self._textures: dict[tuple[int, tuple[str, str]], Texture | None] = {}

    def get(self, number: int) -> GltfMaterial:
        if number not in self._materials:
            material = self._document.item("materials", number)
            with within(f"materials[{number}]"):
                self._materials[number] = self._interpret(material)
        return self._materials[number]

    def _interpret(self, source: dict[str, Any]) -> GltfMaterial:
        extensions = source.get("extensions", {})
        color, reference, smoothness = _base_of(source)
        mode, index = source.get("alphaMode", "OPAQUE").lower(), 1.0
        if mode == "mask" and source.get("alphaCutoff", 0) > 1:  # No alpha reaches it.
            color[3] = 0
        if transmission := extensions.get("KHR_materials_transmission", {}).get("transmissionFactor", 0):
            color[3] = (1 if mode == "opaque" else color[3]) * min(max(1 - transmission, _CLEAREST_GLASS), 1)
            mode = "blend"
            if "KHR_materials_volume" in extensions:  # Without it, the wall is thin and bends nothing.
                index = min(max(extensions.get("KHR_materials_ior", {}).get("ior", 1.5), 1), 10)
        is_unlit = "KHR_materials_unlit" in extensions
        material = Material(
            None if reference is None else self._texture(reference["index"]),
            alpha_mode=mode,
            alpha_cutoff=min(max(source.get("alphaCutoff", 0.5), 0), 1),
            specular=0 if is_unlit else smoothness / 2,
            shininess=2 ** (1 + 8 * smoothness),
            refractive_index=index,
            emission=float(is_unlit),
            # A ray must find its way out of glass.
            single_sided=not source.get("doubleSided") and index == 1,
        )
        surface = GltfMaterial(material, color, *_placement(reference or {}))
        return surface if is_unlit else self._emitting(surface, source)

    def _emitting(self, surface: GltfMaterial, source: dict[str, Any]) -> GltfMaterial:
        strength = source.get("extensions", {}).get("KHR_materials_emissive_strength", {})
        light = np.array(source.get("emissiveFactor", [0] * 3)[:3], float)
        light *= strength.get("emissiveStrength", 1)
        image = None
        if light.any() and (reference := source.get("emissiveTexture")):
            attribute, matrix = _placement(reference)
            if surface.material.texture is None or not surface.color[:3].any():
                surface = surface._replace(uv_attribute=attribute, uv_matrix=matrix)
            if attribute != surface.uv_attribute or not np.array_equal(matrix, surface.uv_matrix):
                warn(f"{self._document.path}: an emissive texture with coordinates of its own is left out")
                return surface
            if (image := self._texture(reference["index"])) is None:
                return surface
        color, material = with_emission(surface.color, surface.material, light, image)
        return surface._replace(color=color, material=material)

    def _texture(self, number: int) -> Texture | None:
        document = self._document
        texture = document.item("textures", number)
        holders = [texture, *texture.get("extensions", {}).values()]
        source = next((holder["source"] for holder in holders if "source" in holder), None)
        if source is None:
            return None
        sampler = document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        wrap = (WRAPS[sampler.get("wrapS", 10497)], WRAPS[sampler.get("wrapT", 10497)])
        if (source, wrap) not in self._textures:
            image = document.item("images", source)
            if "bufferView" in image:
                data: bytes | None = bytes(document.view(image["bufferView"]))
            elif "uri" in image:
                data = inline_bytes(image["uri"])
            else:
                raise ReadError(f"images[{source}] has neither a uri nor a bufferView")
            name = unquote(image["uri"]) if data is None else str(image.get("name", f"images[{source}]"))
            self._textures[source, wrap] = open_texture(document.path, name, wrap, data)
        return self._textures[source, wrap]


def _base_of(source: dict[str, Any]) -> tuple[Floats, dict[str, Any] | None, float]:
    """A material's linear RGBA, its texture, and its smoothness in 0..1."""
    if (model := source.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness")) is None:
        model = source.get("pbrMetallicRoughness", {})
        factor, texture = model.get("baseColorFactor", [1] * 4), model.get("baseColorTexture")
        smoothness = 1 - model.get("roughnessFactor", 1)
    else:
        factor, texture = model.get("diffuseFactor", [1] * 4), model.get("diffuseTexture")
        smoothness = model.get("glossinessFactor", 1)
        # A metal has only its reflection.
        if not any(factor[:3]) and "specularGlossinessTexture" not in model:
            factor = [*model.get("specularFactor", [1] * 3), *factor[3:]]
    return np.clip(np.array([*factor, 1][:4], float), 0, 1), texture, min(max(smoothness, 0), 1)


def _placement(reference: dict[str, Any]) -> tuple[str, Floats]:
    moved = reference.get("extensions", {}).get("KHR_texture_transform", {})
    (x, y), (width, height) = moved.get("offset", (0, 0)), moved.get("scale", (1, 1))
    sine, cosine = math.sin(moved.get("rotation", 0)), math.cos(moved.get("rotation", 0))
    rows = [[cosine * width, sine * height, x], [-sine * width, cosine * height, y], [0, 0, 1]]
    return f"TEXCOORD_{moved.get('texCoord', reference.get('texCoord', 0))}", _FLIP_V @ np.array(rows, float)
