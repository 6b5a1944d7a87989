"""The shapes that a scene file builds for itself."""

import inspect
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from planecut.base.arrays import as_floats, as_whole
from planecut.readers.counts import Counts
from planecut.readers.scene_file.tables import Reader, TomlTable
from planecut.scene import exact_shapes, shapes
from planecut.scene.exact_shapes_bezier import BezierPatch
from planecut.scene.lines import Lines, Points
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry

_NUMBER, _NUMBERS, _LENGTH = TomlTable.number, TomlTable.numbers, TomlTable.length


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


def _sphere_faces(segments: int) -> int:
    return segments * ((segments + 1) // 2)


def _set_faces(kind: type[exact_shapes.Quadric], count: int, given: int | None) -> int:
    segments = exact_shapes.set_segments(kind, count, given)
    return count * (_sphere_faces(segments) if kind is exact_shapes.Sphere else segments + 2)


_ROUND: dict[str, Reader] = {"radius": _NUMBER, "segments": _NUMBER, "tiles": _NUMBERS}
SHAPES = {
    "sphere": ShapeBuilder(exact_shapes.Sphere, _ROUND, faces=lambda given: _sphere_faces(_segments(given))),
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
