"""COLLADA's common profile, as a colour and a `Material`.

It gives the diffuse colour or texture, emission and transparency. The blank, all-black material that trimesh
writes counts as none.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import LUMINANCE, SURFACE_COLOR, to_linear, to_srgb
from planecut.base.files import within
from planecut.errors import ReadError
from planecut.readers.markup import numbers_in, place_of, text_of
from planecut.readers.textures import open_texture
from planecut.scene.emission import with_emission
from planecut.scene.materials import PLAIN, Material
from planecut.scene.textures import MixedTexture, Texture

_WRAPS = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
_BLANK = (
    *(f"{name}/color" for name in ("emission", "ambient", "diffuse", "specular", "reflective")),
    *(f"{name}/float" for name in ("shininess", "reflectivity")),
)


class ColladaMaterial(NamedTuple):
    """`rgb` is None if the file gives none. `channel` is the effect's name for its texture coordinates."""

    rgb: Floats | None = None
    alpha: float = 1.0
    material: Material = PLAIN
    channel: str | None = None

    def rgba(self, default: tuple[float, ...] = SURFACE_COLOR) -> Floats:
        return np.append(default[:3] if self.rgb is None else self.rgb, self.alpha)


class ColladaMaterials:
    """`named` has the file's elements by tag and id."""

    def __init__(self, named: dict[tuple[str, str | None], Element], path: Path) -> None:
        self._named, self._path = named, path
        self._materials: dict[str, ColladaMaterial] = {}
        self._textures: dict[tuple[Element, tuple[str, str]], Texture | None] = {}

    def get(self, url: str) -> ColladaMaterial:
        if url not in self._materials:
            material = self._named.get(("material", url.removeprefix("#")), Element(""))
            link = material.find("instance_effect[@url]")
            effect = (
                None if link is None else self._named.get(("effect", link.attrib["url"].removeprefix("#")))
            )
            self._materials[url] = ColladaMaterial()
            if effect is not None:
                with within(place_of(effect)):
                    self._materials[url] = self._interpret(effect)
        return self._materials[url]

    def _interpret(self, effect: Element) -> ColladaMaterial:
        def find(path: str) -> Element | None:
            return effect.find(f"profile_COMMON/technique/*/{path}")

        def numbers(path: str) -> Floats | None:
            element = find(path)
            values = np.empty(0) if element is None else np.nan_to_num(numbers_in(element.text))
            if len(values) and path.endswith("color") and len(values) < 3:
                raise ReadError(f"{path} needs 3 or 4 numbers")
            return values if len(values) else None

        def number(name: str, default: float) -> float:
            values = numbers(f"{name}/float")
            return default if values is None else max(float(values[0]), 0)

        def texture(name: str) -> Texture | None:
            element = find(f"{name}/texture")
            return None if element is None else self._texture(effect, text_of(element, "texture"))

        is_constant = effect.find("profile_COMMON/technique/constant") is not None
        base = "emission" if is_constant and find("diffuse") is None else "diffuse"
        color, image = numbers(f"{base}/color"), texture(base)
        # For a mesh without a material, trimesh writes pycollada's blank one, which has all of these at zero.
        blanks = [numbers(path) for path in _BLANK]
        if all(values is not None and not values[:3].any() for values in blanks):
            color = None
        mode = "A_ONE" if (element := find("transparent")) is None else element.get("opaque", "A_ONE")
        clear, alpha = numbers("transparent/color"), 1.0
        if (mask := texture("transparent")) is None:
            amount = 1 if clear is None else clear[:3] @ LUMINANCE if "RGB" in mode else [*clear, 1][3]
            amount *= number("transparency", 1)
            # Old exporters have this backwards, and none means to hide a surface by it.
            alpha = min(max(1 - amount if mode.endswith("ZERO") else amount, 0), 1)
            alpha = alpha if alpha > 1e-3 else 1
        elif image is None or mask.name != image.name:  # A texture's own alpha always counts.
            color = np.array(SURFACE_COLOR) if color is None and image is None else color
            image = MixedTexture(partial(_masked, mode), image, mask)
        shine = numbers("specular/color")
        material = Material(
            image,
            specular=0 if shine is None else float(np.clip(shine[:3].max(), 0, 1)),
            shininess=number("shininess", PLAIN.shininess),
            refractive_index=min(max(number("index_of_refraction", 1), 1), 10) if alpha < 1 else 1,
            emission=float(is_constant),
        )
        rgb = None if color is None else np.clip(color[:3], 0, 1)
        light, glow = numbers("emission/color"), None if is_constant else texture("emission")
        if not is_constant and (glow is not None or (light is not None and light[:3].any())):
            own = to_linear(ColladaMaterial(rgb).rgba(SURFACE_COLOR if image is None else (1, 1, 1)))
            own, material = with_emission(
                own, material, np.ones(3) if light is None else to_linear(light[:3]), glow
            )
            rgb = to_srgb(own[:3])
        uses = effect.iterfind("profile_COMMON/technique/*/*/texture")
        first = next(uses, None) if (link := find(f"{base}/texture")) is None else link
        return ColladaMaterial(rgb, alpha, material, None if first is None else first.get("texcoord"))

    def _texture(self, effect: Element, name: str) -> Texture | None:
        """Follow a sampler, through a surface, to an image. Exporters skip any of these links."""
        parameters = {parameter.get("sid"): parameter for parameter in effect.iter("newparam")}
        sampler = parameters.get(name, Element(""))
        name = sampler.findtext("sampler2D/source", name).strip()
        name = parameters.get(name, Element("")).findtext("surface/init_from", name).strip()
        if (link := sampler.find("sampler2D/instance_image")) is not None:
            name = text_of(link, "url").removeprefix("#")
        if (image := self._named.get(("image", name))) is None:
            return None
        across, up = (_WRAPS.get(sampler.findtext(f"sampler2D/wrap_{axis}", ""), "repeat") for axis in "st")
        if (key := (image, (across, up))) not in self._textures:
            file = unquote(image.findtext("init_from/ref") or image.findtext("init_from", "")).strip()
            self._textures[key] = open_texture(self._path, file.removeprefix("file://"), (across, up))
        return self._textures[key]


def _masked(mode: str, base: Floats, mask: Floats) -> Floats:
    amount = mask[..., :3] @ LUMINANCE if "RGB" in mode else mask[..., 3]
    base[..., 3] *= np.clip(1 - amount if mode.endswith("ZERO") else amount, 0, 1)
    return base
