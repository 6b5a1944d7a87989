"""The materials, edges and fields that a scene file gives an object."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import colors_for
from planecut.base.pens import Pen, PenLike, as_pen
from planecut.errors import InputError
from planecut.readers.scene_file.tables import Reader, TomlTable, file_named
from planecut.readers.textures import counted
from planecut.scene.fields import all_colored_by
from planecut.scene.materials import ALPHA_MODES, Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.textures import WRAP_MODES, Texture, is_image

_NUMBER, _NUMBERS, _LENGTH = TomlTable.number, TomlTable.numbers, TomlTable.length
_CHECKER_TEXELS = 128  # Along a square's side, so that filtering leaves its edges crisp.
_MATERIAL: dict[str, Reader] = dict.fromkeys(
    (
        "alpha_cutoff",
        "ambient",
        "diffuse",
        "specular",
        "shininess",
        "reflectivity",
        "refractive_index",
        "emission",
        "radiance",
        "tint",
    ),
    _NUMBER,
) | {
    "alpha_mode": partial(TomlTable.word, choices=ALPHA_MODES),
    "single_sided": TomlTable.flag,
    "saturates": TomlTable.flag,
    "specular_color": TomlTable.color,
}
FIELD: dict[str, Reader] = {
    "scalars": lambda table, key: (
        table.text(key) if isinstance(table.values[key], str) else table.numbers(key)
    ),
    "face_scalars": _NUMBERS,
    "cmap": lambda table, key: table.text(key) if isinstance(table.values[key], str) else table.colors(key),
    **dict.fromkeys(("clim", "levels", "categories"), _NUMBERS),
    "log_scale": TomlTable.flag,
    "isolines": lambda table, key: (
        table.flag(key) if isinstance(table.values[key], bool) else table.color(key)
    ),
    "isoline_width": _LENGTH,
    **dict.fromkeys(("nan_color", "below_color", "above_color"), TomlTable.color),
    "label": TomlTable.text,
}
"""The keys that colour an object by a field."""


@dataclass(frozen=True)
class MaterialOverride:
    """What a material changes in a mesh. The rest stays: a model that gets a shine keeps its texture."""

    color: Floats | None = None
    opacity: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    edges: bool | PenLike = None

    def applied_to(self, item: Geometry) -> Geometry:
        if self.edges is not None and isinstance(item, Mesh):
            item = item.with_edges(self.edges)
        if self.color is None and self.opacity is None and not self.settings:
            return item
        if item.color_scale is not None and self.color is None and "texture" not in self.settings:
            item = item if self.opacity is None else item.colored_by(opacity=self.opacity)
            if not isinstance(item, Mesh):
                return item
            return item.restyled(item.base_colors, None, replace(item.material, **self.settings))
        if not isinstance(item, Mesh):
            return item.recolored(self._colored(item.colors, self.color))
        color, changes = self.color, self.settings
        if "texture" in changes:
            color = np.ones(4) if color is None else color
        elif color is not None:
            changes = changes | {"texture": None}
        kept = item.vertex_colors if color is None else None
        return item.restyled(
            self._colored(item.base_colors, color),
            None if kept is None else self._colored(kept, None),
            replace(item.material, **changes),
        )

    def _colored(self, old: Floats, color: Floats | None) -> Floats:
        colors = np.array(old if color is None else color)
        if self.opacity is not None:
            colors[..., 3] = self.opacity
        return colors_for(colors, len(old), "items")


def edges_of(table: TomlTable) -> bool | PenLike:
    """True or false, a colour, or a pen as text."""
    given = table.values["edges"]
    if isinstance(given, bool):
        return given
    if not isinstance(given, str):
        return table.color("edges")
    with table.blaming("edges"):
        as_pen(given, Pen())
    return given


def material_of(table: TomlTable, file: Path) -> MaterialOverride:
    table.allow("color", "opacity", "texture", "checker", "wrap", *_MATERIAL)
    table.exclude("texture", "checker")
    opacity = table.number("opacity") if "opacity" in table else None
    if opacity is not None and not 0 <= opacity <= 1:
        raise table.mistake("opacity", f"must lie in 0..1, not {opacity}")
    settings = table.read(_MATERIAL)
    if opacity is not None:
        settings.setdefault("alpha_mode", "blend")
    if "texture" in table or "checker" in table:
        wrap = table.word("wrap", WRAP_MODES) if "wrap" in table else "repeat"
        image = _image_of(table, file) if "texture" in table else _checker_of(table)
        settings["texture"] = counted(Texture(image, wrap))
    elif "wrap" in table:
        raise table.mistake("wrap", "needs a texture or a checker")
    with table.blaming():
        Material(**settings)
    return MaterialOverride(table.color("color") if "color" in table else None, opacity, settings)


def _image_of(table: TomlTable, file: Path) -> Path:
    image = file_named(table, "texture", table.text("texture"), file)
    if not is_image(image):
        raise table.mistake("texture", f"names {str(image)!r}, which is not in a known image format")
    return image


def _checker_of(table: TomlTable) -> bytes:
    from planecut.writers.pixels import png_of

    items = table.items("checker")
    if len(items.values) != 2:
        raise table.mistake("checker", 'must be two colours, such as ["white", "black"]')
    first, second = map(items.color, items.values)
    squares = Texture(np.array([[second, first], [first, second]])).pixels
    # As a file's bytes, which are few until the texture is drawn.
    return png_of(squares.repeat(_CHECKER_TEXELS, 0).repeat(_CHECKER_TEXELS, 1))


def colored(objects: Sequence[Geometry], field: dict[str, Any]) -> Sequence[Geometry]:
    """The objects with what was read of `FIELD`."""
    if not field:
        return objects
    mapping = {key: value for key, value in field.items() if key not in ("scalars", "face_scalars")}
    scalars = field.get("scalars", field.get("face_scalars"))
    if scalars is None or isinstance(scalars, str):
        return all_colored_by(objects, scalars, mapping)
    if len(objects) != 1:
        raise InputError(f"a list of scalars is for one mesh, but the model has {len(objects):,} objects")
    if "face_scalars" in field:
        return [objects[0].colored_by(face_scalars=scalars, **mapping)]
    return [objects[0].colored_by(scalars, **mapping)]
