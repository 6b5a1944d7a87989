"""The things in a scene file, each made from its table: shapes, transforms, materials, lights and cameras."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import Floats, as_floats, as_whole
from planecut.base.colors import colors_for
from planecut.base.files import find_file
from planecut.base.pens import Pen, PenLike, as_pen
from planecut.errors import InputError
from planecut.readers.counts import Counts
from planecut.readers.scene_file_tables import Reader, TomlTable
from planecut.readers.textures import counted
from planecut.scene import exact_shapes, shapes
from planecut.scene.camera import VIEWS, Camera
from planecut.scene.exact_shapes_bezier import BezierPatch
from planecut.scene.fields import all_colored_by
from planecut.scene.lights import Light
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import ALPHA_MODES, Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.scene.sunlight import sun
from planecut.scene.textures import WRAP_MODES, Texture, is_image
from planecut.scene.transforms import as_matrix, rotation, scaling, translation

_NUMBER, _NUMBERS, _LENGTH = TomlTable.number, TomlTable.numbers, TomlTable.length
_CHECKER_TEXELS = 128  # Along a square's side, so that filtering leaves its edges crisp.


class ShapeBuilder(NamedTuple):
    """A builder, and its keyword arguments."""

    build: Callable[..., Geometry]
    readers: dict[str, Reader]
    required: tuple[str, ...] = ()
    faces: Callable[[dict[str, Any]], int] | None = None
    """From the arguments, for a shape whose size they alone set: a few letters may ask for millions."""


def _segments(given: dict[str, Any], key: str = "segments") -> int:
    return as_whole(given[key], key)


def _rows(value: Any) -> int:
    return len(value) if isinstance(value, list) else 0


def _patch_faces(given: dict[str, Any]) -> int:
    points = as_floats(given["control_points"], "control_points")
    return points.size // (4 * 4 * 3) * _segments(given) ** 2


def _set_faces(kind: type[exact_shapes.Quadric], count: int, given: int | None) -> int:
    segments = exact_shapes.set_segments(kind, count, given)
    return count * (segments * ((segments + 1) // 2) if kind is exact_shapes.Sphere else segments + 2)


_ROUND: dict[str, Reader] = {"radius": _NUMBER, "segments": _NUMBER, "tiles": _NUMBERS}
SHAPES = {
    "sphere": ShapeBuilder(
        exact_shapes.Sphere, _ROUND, faces=lambda given: _segments(given) * ((_segments(given) + 1) // 2)
    ),
    "plane": ShapeBuilder(
        exact_shapes.Plane, {"size": _NUMBERS, "infinite": TomlTable.flag, "tiles": _NUMBERS}
    ),
    "box": ShapeBuilder(exact_shapes.Box, {"size": _NUMBERS, "tiles": _NUMBERS}),
    "cylinder": ShapeBuilder(
        exact_shapes.Cylinder, _ROUND | {"height": _NUMBER}, faces=lambda given: _segments(given) + 2
    ),
    "cone": ShapeBuilder(
        exact_shapes.Cone, _ROUND | {"height": _NUMBER}, faces=lambda given: _segments(given) + 1
    ),
    "spheres": ShapeBuilder(
        exact_shapes.spheres,
        {"centres": _NUMBERS, "radii": _NUMBERS, "colors": TomlTable.colors, "segments": _NUMBER},
        ("centres",),
        lambda given: _set_faces(exact_shapes.Sphere, _rows(given["centres"]), given["segments"]),
    ),
    "cylinders": ShapeBuilder(
        exact_shapes.cylinders,
        {
            "starts": _NUMBERS,
            "ends": _NUMBERS,
            "radius": _NUMBERS,
            "colors": TomlTable.colors,
            "segments": _NUMBER,
        },
        ("starts", "ends"),
        lambda given: _set_faces(exact_shapes.Cylinder, _rows(given["starts"]), given["segments"]),
    ),
    "patch": ShapeBuilder(
        BezierPatch,
        {"control_points": _NUMBERS, "segments": _NUMBER, "tiles": _NUMBERS},
        ("control_points",),
        _patch_faces,
    ),
    "torus": ShapeBuilder(
        shapes.torus,
        dict.fromkeys(("radius", "tube_radius", "segments", "tube_segments"), _NUMBER),
        faces=lambda given: _segments(given) * _segments(given, "tube_segments"),
    ),
    "extrude": ShapeBuilder(
        shapes.extrude, {"outline": _NUMBERS, "height": _NUMBER, "holes": _NUMBERS}, ("outline",)
    ),
    "revolve": ShapeBuilder(
        shapes.revolve,
        {"profile": _NUMBERS, "segments": _NUMBER},
        ("profile",),
        lambda given: _rows(given["profile"]) * _segments(given),
    ),
    "tube": ShapeBuilder(
        shapes.tube,
        {"path": _NUMBERS, "radius": _NUMBER, "closed": TomlTable.flag, "segments": _NUMBER},
        ("path",),
        lambda given: _rows(given["path"]) * _segments(given),
    ),
    "mesh": ShapeBuilder(
        Mesh, dict.fromkeys(("vertices", "faces", "uv", "normals"), _NUMBERS), ("vertices", "faces")
    ),
    "lines": ShapeBuilder(
        Lines,
        {"polylines": _NUMBERS, "width": _LENGTH, "dashes": TomlTable.lengths, "hidden": TomlTable.flag},
        ("polylines",),
    ),
    "points": ShapeBuilder(
        Points,
        {"xyz": _NUMBERS, "size": _LENGTH, "symbol": TomlTable.text, "outline": TomlTable.text},
        ("xyz",),
    ),
}
STEPS = ("scale", "rotate", "translate", "matrix")
"""The keys of a transform, in the order in which they apply."""

_MATRICES: dict[str, Callable[[Any], Floats]] = {
    "scale": scaling,
    "translate": translation,
    "matrix": as_matrix,
}
_FINISH: dict[str, Reader] = dict.fromkeys(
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
    "cmap": lambda table, key: (
        table.text(key) if isinstance(table.values[key], str) else _colors_in(table, key)
    ),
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

_LENS: dict[str, Reader] = {"up": TomlTable.direction, "fov": _NUMBER, "size": _NUMBERS}


class ShapeRequest:
    """A shape that is counted first, and built once the whole scene is known to be within the limits."""

    up = unit = None

    def __init__(self, table: TomlTable, *other_keys: str) -> None:
        self._table, self._name = table, table.word("shape", SHAPES)
        shape = SHAPES[self._name]
        table.allow("shape", *shape.readers, *other_keys)
        table.require(*shape.required)
        arguments = table.read(shape.readers)
        if "holes" in arguments:
            table.items("holes")
        self._build = partial(shape.build, **arguments)
        if shape.faces is None:
            self.counts = Counts.of(self.objects)
        else:
            with table.blaming():
                self.counts = Counts(1, faces := shape.faces(_defaults_of(self._name) | arguments), faces)
                self.counts.check()

    @cached_property
    def objects(self) -> list[Geometry]:
        with self._table.blaming():
            return [self._build().named(self._name)]


@cache
def _defaults_of(shape: str) -> dict[str, Any]:
    return {key: each.default for key, each in inspect.signature(SHAPES[shape].build).parameters.items()}


def _colors_in(table: TomlTable, key: str) -> list[Floats]:
    items = table.items(key)
    return [items.color(index) for index in items.values]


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


def explosion_of(table: TomlTable) -> dict[str, Any]:
    """The arguments of `explode`, from an amount or a table."""
    if not isinstance(table.values["explode"], dict):
        return {"amount": table.number("explode")}
    own = table.table("explode")
    readers: dict[str, Reader] = {
        "amount": _NUMBER,
        "along": TomlTable.direction,
        "moves": lambda own, key: {
            pattern: own.table(key).triple(pattern) for pattern in own.table(key).values
        },
        "trails": TomlTable.flag,
    }
    own.allow(*readers)
    return own.read(readers)


def transform_of(table: TomlTable) -> Floats:
    """The table's own steps, and then those in its list `transform`."""
    matrix = np.eye(4)
    for steps in [table, *table.tables("transform")]:
        if steps is not table:
            steps.allow(*STEPS)
        for key in STEPS:
            if key in steps:
                with np.errstate(all="ignore"):  # What overflows is refused when it is applied.
                    matrix = _step(steps, key) @ matrix
    return matrix


def _step(table: TomlTable, key: str) -> Floats:
    if key == "rotate" and isinstance(table.values[key], dict):
        turn = table.table(key)
        turn.allow("angle", "axis")
        turn.require("angle", "axis")
        angle, axis = turn.number("angle"), turn.direction("axis")
        with turn.blaming():
            return rotation(angle, axis)
    given = table.triple(key) if key in ("rotate", "translate") else table.numbers(key)
    with table.blaming(key):
        if key == "rotate":
            x, y, z = map(rotation, given, np.eye(3))
            return z @ y @ x
        return _MATRICES[key](given)


@dataclass(frozen=True)
class MaterialOverride:
    """What a material changes in a mesh. The rest stays: a model that gets a shine keeps its texture."""

    color: Floats | None = None
    opacity: float | None = None
    finish: dict[str, Any] = field(default_factory=dict)
    edges: bool | PenLike = None

    def applied_to(self, item: Geometry) -> Geometry:
        if self.edges is not None and isinstance(item, Mesh):
            item = item.with_edges(self.edges)
        if self.color is None and self.opacity is None and not self.finish:
            return item
        if item.color_scale is not None and self.color is None and "texture" not in self.finish:
            item = item if self.opacity is None else item.colored_by(opacity=self.opacity)
            if not isinstance(item, Mesh):
                return item
            return item.restyled(item.base_colors, None, replace(item.material, **self.finish))
        if not isinstance(item, Mesh):
            return item.recolored(self._colored(item.colors, self.color))
        color, changes = self.color, self.finish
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


def style_of(table: TomlTable, file: Path) -> MaterialOverride:
    table.allow("color", "opacity", "texture", "checker", "wrap", *_FINISH)
    table.exclude("texture", "checker")
    opacity = table.number("opacity") if "opacity" in table else None
    if opacity is not None and not 0 <= opacity <= 1:
        raise table.mistake("opacity", f"must lie in 0..1, not {opacity}")
    finish = table.read(_FINISH)
    if opacity is not None:
        finish.setdefault("alpha_mode", "blend")
    if "texture" in table or "checker" in table:
        wrap = table.word("wrap", WRAP_MODES) if "wrap" in table else "repeat"
        image = _image_of(table, file) if "texture" in table else _checker_of(table)
        finish["texture"] = counted(Texture(image, wrap))
    elif "wrap" in table:
        raise table.mistake("wrap", "needs a texture or a checker")
    with table.blaming():
        Material(**finish)
    return MaterialOverride(table.color("color") if "color" in table else None, opacity, finish)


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


def file_named(table: TomlTable, key: str, name: str, file: Path) -> Path:
    """The file that a key of the scene file `file` means."""
    if found := find_file(file.parent, name):
        return found
    raise table.mistake(
        key, f"names {name!r}, which is missing or empty (in {str(file.parent.absolute())!r})"
    )


def light_of(table: TomlTable) -> Callable[[Scene], Light]:
    """Checks the table now. The real sun needs to know which way is up."""
    readers: dict[str, Reader] = {
        "position": TomlTable.triple,
        "direction": TomlTable.direction,
        "color": TomlTable.color,
        "intensity": _NUMBER,
        "size": _NUMBER,
        "casts_shadow": TomlTable.flag,
        "aim": TomlTable.direction,
        "cone": _NUMBER,
        "focus": _NUMBER,
        "attenuation": TomlTable.triple,
    }
    of_sun: dict[str, Reader] = {
        "time": lambda table, key: table.values[key],
        "latitude": _NUMBER,
        "longitude": _NUMBER,
        "north": TomlTable.direction,
    }
    table.allow(*readers, *of_sun)
    if is_sun := any(key in table for key in of_sun):
        table.require("time", "latitude", "longitude")
        table.exclude("time", "position", "direction")
    arguments = table.read(readers | of_sun)

    def light(scene: Scene) -> Light:
        with table.blaming():
            return sun(**arguments, up=scene.up) if is_sun else Light(**arguments)

    if not is_sun:
        light(Scene())
    return light


def camera_of(table: TomlTable) -> Callable[[Scene], Camera]:
    """Checks the table now. A camera that frames the scene can be made only once there is one."""
    placed: dict[str, Reader] = {"eye": TomlTable.triple, "target": TomlTable.triple, "height": _NUMBER}
    fitted: dict[str, Reader] = {"view": _view_of, "ortho": TomlTable.flag, "margin": _NUMBER}
    table.allow(*placed, *fitted, *_LENS)
    table.exclude("eye", "view", "margin")
    table.exclude("fov", "height")
    if "eye" in table and "ortho" in table:
        raise table.mistake("ortho", "goes with view: with an eye, give height")
    if "target" in table or "height" in table:
        table.require("eye")
    arguments = table.read(placed | fitted | _LENS)

    def camera(scene: Scene) -> Camera:
        with table.blaming():
            if "eye" not in arguments:
                return Camera.fit(scene, **arguments, section=scene.section)
            defaults: dict[str, Any] = {"target": scene.bounds.mean(axis=0), "up": scene.up}
            return Camera(**defaults | arguments)

    return camera


def _view_of(table: TomlTable, key: str) -> Any:
    return table.word(key, VIEWS) if isinstance(table.values[key], str) else table.direction(key)
