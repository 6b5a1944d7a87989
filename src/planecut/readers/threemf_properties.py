"""The colours and textures of 3MF's triangles.

They come from base materials, colour groups, composites and textures. A triangle takes the mean of its
corners' colours.
"""

import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import SURFACE_COLOR, as_colors
from planecut.errors import ReadError
from planecut.readers.markup import Markup, choice_of, numbers_of, place_of, text_of, whole_of
from planecut.readers.parts import as_indices, finite
from planecut.readers.threemf_layers import PropertyLayer, baked, blended
from planecut.scene.materials import PLAIN, Material
from planecut.scene.textures import Texture

_WRAPS = {"wrap": "repeat", "mirror": "mirror", "clamp": "clamp", "none": "clamp"}
_TILE_STYLES = ("tilestyleu", "tilestylev")
_BAKED_TEXELS = 1 << 22  # For all the triangles of a model.


class Properties:
    """The resources of one model.

    Args:
        open_image: gives the texture at a path in the archive, with these wrap modes.
    """

    def __init__(self, markup: Markup, open_image: Callable[[str, tuple[str, str]], Texture | None]) -> None:
        self._markup, self._open_image = markup, open_image
        self._resources = {whole_of(e, "id"): e for e in markup.root.iterfind("resources/*[@id]")}
        self._tables: dict[Element, Floats] = {}
        self._textures: dict[Element, Texture | None] = {}

    def resource(self, number: float, *tags: str) -> Element:
        source = self._resources.get(int(number)) if number % 1 == 0 else None
        if source is None:
            raise ReadError(f"there is no resource with id {number:.15g}")
        if source.tag not in tags:
            raise ReadError(f"{place_of(source)} is used in place of <{tags[0]}>")
        return source

    def paint(self, group: float, entries: Floats) -> tuple[Any, Any, Material]:
        """The colours, uv and material of triangles with (t, 3) entries of a group."""
        kinds = ("colorgroup", "basematerials", "compositematerials", "texture2dgroup")
        source = self.resource(group, *kinds, "multiproperties")
        if source.tag == "multiproperties":
            groups = [self.resource(number, *kinds) for number in numbers_of(source, "pids")]
            if not groups:
                raise ReadError(f"{place_of(source)} names no layers")
            if source not in self._tables:
                rows = [
                    [*numbers_of(multi, "pindices"), *[0] * len(groups)][: len(groups)] for multi in source
                ]
                self._tables[source] = np.reshape(rows, (-1, len(groups)))
            columns = np.moveaxis(_looked_up(self._tables[source], entries), 2, 0)
            methods = dict(enumerate(source.get("blendmethods", "").lower().split(), 1))
            layers = [
                self._layer(each, columns[index])._replace(multiplies=methods.get(index) == "multiply")
                for index, each in enumerate(groups)
            ]
        else:
            layers = [self._layer(source, entries)]
        top = layers[-1]
        if len(layers) == 1 and top.texture is not None and top.lies_outside(top.values).any():
            layers.insert(0, PropertyLayer(np.broadcast_to(SURFACE_COLOR, (len(entries), 3, 4))))
        if all(layer.texture is None for layer in layers):
            return blended(layers, slice(None), np.full((1, 3), 1 / 3))[:, 0], 0, PLAIN
        if len(layers) == 1 or top.covers:
            return 1, top.values, Material(top.texture, alpha_mode="opaque")
        share = len(entries) / self._markup.row_count("triangle")
        texture, uv = baked(layers, max(_BAKED_TEXELS * share, 16))
        return 1, uv, Material(texture)

    def _layer(self, source: Element, entries: Floats) -> PropertyLayer:
        if source.tag != "texture2dgroup":
            colors = _looked_up(self._palette(source), entries)
            return PropertyLayer(colors, is_material=source.tag != "colorgroup")
        image = self.resource(whole_of(source, "texid"), "texture2d")
        if image not in self._textures:
            across, up = (choice_of(image, key, _WRAPS, "wrap") for key in _TILE_STYLES)
            self._textures[image] = self._open_image(text_of(image, "path"), (across, up))
        if self._textures[image] is None:
            return PropertyLayer(np.broadcast_to((*SURFACE_COLOR[:3], 0), (len(entries), 3, 4)))
        if source not in self._tables:
            self._tables[source] = finite(self._markup.table(source, "tex2coord"))
        no_u, no_v = (image.get(key, "").strip().lower() == "none" for key in _TILE_STYLES)
        return PropertyLayer(_looked_up(self._tables[source], entries), self._textures[image], (no_u, no_v))

    def _palette(self, source: Element) -> Floats:
        if source in self._tables:
            return self._tables[source]
        if source.tag == "compositematerials":
            bases = self._palette(self.resource(whole_of(source, "matid"), "basematerials"))
            bases = _looked_up(bases, numbers_of(source, "matindices"))
            if not len(bases):
                raise ReadError(f"{place_of(source)} names no materials to mix")
            mixes = [np.maximum(numbers_of(mix, "values")[: len(bases)], 0) for mix in source]
            colors = [
                mix @ bases[: len(mix)] / mix.sum() if mix.any() else bases.mean(axis=0) for mix in mixes
            ]
            palette = np.clip(np.reshape(colors, (-1, 4)), 0, 1)
        else:
            words = [(entry.get("color") or entry.get("displaycolor", "")).strip() for entry in source]
            palette = as_colors(
                [re.sub(r"^(?=[0-9A-Fa-f]{6})", "#", w) or SURFACE_COLOR for w in words]
            ).copy()
            if source.tag == "basematerials":  # Nothing is built of a material that cannot be seen.
                palette[palette[:, 3] == 0, 3] = 1
        self._tables[source] = palette
        return palette


def _looked_up(table: Floats, entries: Floats) -> Floats:
    return table[as_indices(entries, len(table), "property index", "a group of {}")]
