"""Wavefront MTL: the materials of an OBJ file.

- `Kd` is the colour, and vertex colours win over it. If it is black and `Ks` is over 0.5, as for a metal,
  `Ks` is the colour.
- `d`, or else `Tr`, gives alpha. `Tr 1` counts as opaque, since some exporters write that.
- `map_Kd`, with `-s`, `-o` and `-clamp`, is the texture, with its alpha. `Kd` multiplies it, unless black.
- `map_d`, with `-imfchan`, multiplies alpha: by the image's own alpha if it has any, or else by its
  brightness.
- `Ke` and `map_Ke` are light that is added to the colour, and set the emission.
- `Ks` and `Ns` give highlights, and with `illum` 3, 5 or 8 reflectivity too.
- `Ni` is the refractive index of a translucent material.

Other maps are not read. All of a material's maps are placed as its first is.
"""

import math
import os
import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats
from planecut.base.colors import LUMINANCE, SURFACE_COLOR, to_linear, to_srgb
from planecut.base.files import find_beside, read_bytes, warn, within
from planecut.errors import ReadError
from planecut.readers.text import Rows, TextFile, decoded
from planecut.readers.textures import open_texture
from planecut.scene.emission import with_emission
from planecut.scene.materials import PLAIN, Material
from planecut.scene.textures import MixedTexture, Texture

_KEYWORDS = ("newmtl", "kd", "ks", "ns", "ni", "d", "tr", "illum", "ke", "map_kd", "map_d", "map_ke")
_NO_MATERIAL = (b"", b"(null)", b"none", b"default")
_MIRRORS = (3, 5, 8)  # The illumination models that reflect without being glass.
_GLOSS = 0.5  # The Ks that Blender gives to plastic, black plastic too.
_MAP_OPTION = re.compile(
    rb"-(?:(o|s|t|mm|bm|boost|texres)((?:\s+[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?(?=\s)){1,3})"
    rb"|(blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(\S+))\s+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class MtlMaterial:
    """What `usemtl` selects. `color` is None if the file gives none."""

    color: tuple[float, ...] | None = None
    alpha: float = 1.0
    material: Material = PLAIN
    uv_scale: tuple[float, ...] = (1.0, 1.0)
    uv_offset: tuple[float, ...] = (0.0, 0.0)

    def rgba(self, default: tuple[float, ...] = SURFACE_COLOR) -> tuple[float, ...]:
        return (*(self.color or default[:3]), self.alpha)

    def mesh_options(self, uv: Floats | None) -> dict[str, Any]:
        """What `Mesh` takes for faces with this material and these texture coordinates."""
        if uv is None:
            return {"material": replace(self.material, texture=None)}
        return {"material": self.material, "uv": uv * np.array(self.uv_scale) + np.array(self.uv_offset)}


class Library:
    """The materials in the files that a model names. Only those that it uses are interpreted."""

    def __init__(self, model: Path, references: list[bytes]) -> None:
        self._model = model
        self._definitions: dict[bytes, _Definition] = {}
        self._materials: dict[bytes, MtlMaterial] = {}
        self._textures: dict[tuple[Path, str, str], Texture | None] = {}
        paths = [path for reference in dict.fromkeys(references) for path in _find(model, reference)]
        for path in dict.fromkeys(paths):
            with within(path.name):
                self._add(path)

    def _add(self, path: Path) -> None:
        text = TextFile(read_bytes(path))
        tables = text.scan(_KEYWORDS)
        text.require_keywords(tables[""], b"d", "not an MTL statement")
        starts = tables["newmtl"].positions
        definitions = [_Definition(path, text) for _ in starts]
        for keyword in _KEYWORDS[1:]:
            rows = tables[keyword]
            for row, owner in enumerate(np.searchsorted(starts, rows.positions).tolist()):
                if owner:
                    definitions[owner - 1].statements[keyword] = rows.between(row, row + 1)
        for start, definition in zip(starts.tolist(), definitions, strict=True):
            self._definitions[_key(text.argument(start))] = definition
            self._definitions.setdefault(_key(text.argument(start)).lower(), definition)

    def get(self, name: bytes) -> MtlMaterial:
        if name not in self._materials:
            keys = (_key(name), _key(name).lower(), _key(name.partition(b"#")[0]))
            found = next((self._definitions[key] for key in keys if key in self._definitions), None)
            if self._definitions and not found and name.lower() not in _NO_MATERIAL:
                warn(f"{self._model}: the material {decoded(name[:200])!r} is not defined, so it is plain")
            with within(found.path.name if found else ""):
                self._materials[name] = self._interpret(found) if found else MtlMaterial()
        return self._materials[name]

    def _interpret(self, definition: "_Definition") -> MtlMaterial:
        color = definition.color("kd")
        # Tr is 1 - d, but some exporters write "Tr 1" for opaque, and none means to hide a surface so.
        alpha = definition.number("d", 1 - definition.number("tr", 0, 1) or 1, 1)
        model = definition.number("illum", 2)
        specular = max(definition.color("ks") or [0]) if model >= 2 else 0
        maps = self._maps(definition)
        texture = maps["map_kd"].texture if "map_kd" in maps else None
        if texture is not None and not any(color or ()):  # Black would erase the texture.
            color = (1.0, 1.0, 1.0)
        elif (
            color and not any(color) and alpha == 1 and max(shine := definition.color("ks") or (0,)) > _GLOSS
        ):
            color = shine  # A metal, all of whose colour is in its reflection.
        # Exporters name the texture again to say that its alpha counts, which it always does.
        if (mask := maps.get("map_d")) and (texture is None or mask.texture.name != texture.name):
            texture = MixedTexture(partial(_masked, mask), texture, mask.texture)
        material = Material(
            texture,
            specular=specular,
            shininess=definition.number("ns", PLAIN.shininess) if specular else PLAIN.shininess,
            reflectivity=specular if model in _MIRRORS else 0,
            refractive_index=max(definition.number("ni", 1, 10), 1) if alpha < 1 else 1,
        )
        light, glow = definition.light(), maps["map_ke"].texture if "map_ke" in maps else None
        if glow is not None or (light is not None and light.any() and "map_ke" not in definition.statements):
            own = to_linear(np.array(MtlMaterial(color).rgba()))
            own, material = with_emission(own, material, np.ones(3) if light is None else light, glow)
            color = tuple(to_srgb(own[:3]).tolist())
        return MtlMaterial(color, alpha, material, *(next(iter(maps.values())).placement if maps else ()))

    def _maps(self, definition: "_Definition") -> dict[str, "_Map"]:
        """The images that can be used, by keyword. All lie on the surface as the first does."""
        maps: dict[str, _Map] = {}
        for keyword in ("map_kd", "map_d", "map_ke"):
            name, options = definition.texture(keyword)
            key = (definition.path, name, "clamp" if options.get(b"clamp") == [b"on"] else "repeat")
            if name and key not in self._textures:
                self._textures[key] = open_texture(*key)
            scale = (*map(float, options.get(b"s", ())), 1.0, 1.0)[:2]
            offset = (*map(float, options.get(b"o", ())), 0.0, 0.0)[:2]
            if max(map(abs, scale + offset)) > limits.MAX_COORDINATE:
                raise ReadError(
                    f"the texture {name[:200]!r} is scaled or moved by over {limits.MAX_COORDINATE:g}"
                )
            if (texture := self._textures.get(key)) is None:
                continue
            if any(other.placement != (scale, offset) for other in maps.values()):
                warn(f"{self._model}: the texture {name[:200]!r} is placed as the material's first is")
            maps[keyword] = _Map(texture, (scale, offset), options.get(b"imfchan", [b""])[0])
        return maps


@dataclass(frozen=True)
class _Map:
    texture: Texture
    placement: tuple[tuple[float, ...], tuple[float, ...]]
    channel: bytes

    @cached_property
    def weights(self) -> Floats:
        """Of R, G, B and A in the map's one value: the channel named, or else alpha if it has any."""
        if self.channel in (b"r", b"g", b"b", b"m"):
            return np.eye(4)[b"rgbm".index(self.channel), :]
        has_alpha = self.channel != b"l" and self.texture.pixels[..., 3].min() < 255
        return np.eye(4)[3, :] if has_alpha else np.append(LUMINANCE, 0)


def _masked(source: _Map, base: Floats, mask: Floats) -> Floats:
    base[..., 3] *= mask @ source.weights
    return base


class _Definition:
    """The statements under one `newmtl`."""

    def __init__(self, path: Path, text: TextFile) -> None:
        self.path, self.text = path, text
        self.statements: dict[str, Rows] = {}

    def _numbers(self, keyword: str) -> list[float]:
        if (row := self.statements.get(keyword)) is None:
            return []
        argument = self.text.argument(int(row.positions[0])).lower()
        if argument.startswith(b"spectral"):
            return []
        needed = np.arange(len(row.values)) >= argument.startswith((b"xyz", b"-halo"))
        self.text.require_numbers(row, needed)
        numbers: list[float] = row.values[needed].tolist()
        return numbers

    def number(self, keyword: str, default: float, highest: float = math.inf) -> float:
        return min(max([*self._numbers(keyword), default][0], 0), highest)

    def color(self, keyword: str) -> tuple[float, ...] | None:
        numbers = self._numbers(keyword)
        if len(numbers) == 2:
            self.text.forbid(self.statements[keyword], "a colour needs 1 or 3 numbers")
        whole_bytes = max(numbers, default=0) >= 2 and all(number % 1 == 0 for number in numbers)
        return tuple(min(max(n / 255 if whole_bytes else n, 0.0), 1.0) for n in (numbers * 3)[:3]) or None

    def light(self) -> Floats | None:
        """Ke in linear light. It may be any amount brighter than white."""
        if not (numbers := (self._numbers("ke") * 3)[:3]):
            return None
        peak = max(*numbers, 1)
        return to_linear(np.array(numbers) / peak) * peak

    def texture(self, keyword: str) -> tuple[str, dict[bytes, list[bytes]]]:
        """The image's name, which may hold spaces, and the options before it."""
        row = self.statements.get(keyword)
        rest = b"" if row is None else self.text.argument(int(row.positions[0]))
        options = {}
        while match := _MAP_OPTION.match(rest):
            options[(match[1] or match[3]).lower()] = (match[2] or match[4]).lower().split()
            rest = rest[match.end() :]
        return os.fsdecode(rest), options


def _key(name: bytes) -> bytes:
    return b" ".join(name.split())


def _find(model: Path, reference: bytes) -> list[Path]:
    """`mtllib` takes several names, but as often it has one with spaces."""
    name = os.fsdecode(reference)
    if whole := find_beside(model, name):
        return [whole]
    found = [path for word in name.split() if (path := find_beside(model, word))]
    if not found and (namesake := find_beside(model, f"{model.stem}.mtl")):  # Both files were renamed.
        return [namesake]
    if not found:
        warn(f"{model}: the material file {name[:200]!r} was not found; using plain colours")
    return found
