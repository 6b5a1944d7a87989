"""build123d, CadQuery and OCP objects as planecut geometry. Whoever holds one has imported OCP."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry, distinct_names


class _Part(NamedTuple):
    shape: Any
    name: str | None
    color: tuple[float, ...] | None


def convert(item: Any) -> tuple[list[Geometry], str | None] | None:
    """The object's geometry and its unit, or None if it is no CAD object."""
    if "OCP" not in sys.modules or not (parts := list(_parts_of(item, None, None))):
        return None
    from planecut.scene.cad import meshing
    from planecut.scene.cad.subshapes import box_of, instances_of, size_of, subshapes

    whole = size_of(box_of(face for part in parts for face in subshapes(part.shape, "FACE")))
    names = iter(distinct_names([part.name for part in parts if part.name]))
    objects: list[Geometry] = []
    known: dict[tuple[int, object], tuple[Any, list[Mesh]]] = {}
    for part in parts:
        name = next(names) if part.name else None
        if not whole:
            objects += meshing.lines_of(part.shape, name)
            continue
        for shape, matrix in instances_of(part.shape):
            if (key := (hash(shape), part.color)) not in known or not known[key][0].IsEqual(shape):
                own = meshing.copy_of(shape)
                paints = [] if part.color is None else [(own, part.color)]
                known[key] = shape, meshing.meshes_of(own, name, whole, paints)
            objects += [
                (mesh if matrix is None else mesh.transformed(matrix)).named(name) for mesh in known[key][1]
            ]
    # Both libraries count in millimetres. A bare shape says nothing.
    return objects, None if _is_shape(item) else "mm"


def _is_shape(item: Any) -> bool:
    return isinstance(item, sys.modules["OCP"].TopoDS.TopoDS_Shape)


def _parts_of(item: Any, name: str | None, color: tuple[float, ...] | None) -> Iterator[_Part]:
    """Names and colours are handed down to the members that have none."""
    if _is_shape(item):
        if not item.IsNull():
            yield _Part(item, name, color)
        return
    if not {kind.__module__.partition(".")[0] for kind in type(item).__mro__} & {"build123d", "cadquery"}:
        return
    name = getattr(item, "label", None) or getattr(item, "name", None) or name
    if (own := getattr(item, "color", None)) is not None:
        color = tuple(own.toTuple() if hasattr(own, "toTuple") else own)
    members, location = list(getattr(item, "children", ())), None
    if hasattr(item, "loc"):  # CadQuery's Assembly.
        members, location = [item.obj, *members], item.loc.wrapped
    elif members:  # build123d's.
        location = item.wrapped.Location()
    elif hasattr(item, "finalize") and hasattr(item, "_faces"):  # CadQuery's Sketch.
        members = [item._faces]
    elif hasattr(item, "vals"):  # A Workplane.
        members = item.vals()
    else:  # A shape, or one of build123d's builders.
        members = [getattr(item, key, None) for key in ("wrapped", "part", "sketch", "line")]
        members = [member for member in members if member is not None][:1]
    for member in members:
        for part in _parts_of(member, name, color):
            yield part if location is None else part._replace(shape=part.shape.Moved(location))
