"""Which other library an object is from. Only the converter for that one is loaded."""

from typing import Any

from planecut.base.arguments import is_a
from planecut.scene.objects import Geometry


def convert(item: Any) -> tuple[list[Geometry], str | None] | None:
    """The object's geometry and its unit, or None if it is from no library that is known."""
    if is_a(item, "trimesh.parent", "Geometry"):
        from planecut.scene.trimesh_objects import from_trimesh

        return from_trimesh(item)
    if is_a(item, "pyvista", "DataObject"):
        from planecut.scene.pyvista_objects import from_pyvista

        return from_pyvista(item), None
    if is_a(item, "meshio", "Mesh"):
        from planecut.scene.finite_elements import from_meshio

        return from_meshio(item), None
    from planecut.scene.cad import objects

    return objects.convert(item)
