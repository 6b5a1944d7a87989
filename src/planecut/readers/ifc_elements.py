"""The elements of an IFC model as named and coloured meshes."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import ifcopenshell
import ifcopenshell.geom
import numpy as np
from ifcopenshell.util.element import get_aggregate, get_container
from ifcopenshell.util.unit import calculate_unit_scale

from planecut.base.arrays import Floats
from planecut.base.files import warn
from planecut.base.jobs import thread_count
from planecut.base.units import UNITS
from planecut.errors import Error, ReadError
from planecut.readers import ifc_survey
from planecut.readers.counts import Counts
from planecut.scene.building import Building, BuildingSurvey, Room
from planecut.scene.mesh import Mesh
from planecut.scene.objects import distinct_names
from planecut.scene.transforms import scaling

# Voids, which are subtracted from their walls, and what only stands for a region or a drawing.
_UNSEEN = (
    "IfcFeatureElementSubtraction",
    "IfcVirtualElement",
    "IfcAnnotation",
    "IfcGrid",
    "IfcSpatialZone",
    "IfcPort",
    "IfcExternalSpatialElement",
    "IfcStructuralItem",
    "IfcStructuralActivity",
)
_CLEAREST = 0.15  # The least opacity: many programs write glass as wholly clear.
_DEEPEST = 8  # Of assemblies within assemblies. A damaged file may have a circle of them.
_NAMES_SHOWN = 5


def read(files: list[str]) -> Building | Error:
    """What the other process does."""
    sys.unraisablehook = lambda _: None  # A file that did not open fails to close too.
    try:
        return building_of(ifcopenshell.open(files[0]))
    except Error as error:
        return error
    except Exception as error:  # A damaged entity shows only where it is used.
        return ReadError(f"IfcOpenShell could not read it: {' '.join(str(error).split())[:200]}")


def building_of(model: Any) -> Building:
    millimetres = 1000 * calculate_unit_scale(model)
    unit = next((name for name, own in UNITS.items() if math.isclose(own, millimetres, rel_tol=1e-5)), "m")
    products = [item for item in model.by_type("IfcProduct") if _has_body(item)]
    placed = dict(sorted(_meshes(model, products, UNITS["m"] / UNITS[unit])))
    if lost := [
        _own_name(item) for item in products if item.id() not in placed and not item.is_a("IfcSpace")
    ]:
        warn(f"{len(lost):,} element(s) could not be meshed, such as {', '.join(lost[:_NAMES_SHOWN])}")

    storeys = ifc_survey.storeys_of(model, millimetres / UNITS[unit])
    storey_names = dict(zip(storeys, distinct_names([_own_name(item) for item in storeys]), strict=True))
    elements = [item for item in map(model.by_id, placed) if not item.is_a("IfcSpace")]
    names = distinct_names([_path_of(item, storey_names) for item in elements])
    building = Building(
        [placed[item.id()][0].named(name) for item, name in zip(elements, names, strict=True)],
        up=(0, 0, 1),
        unit=unit,
    )
    rooms = [(item, *placed[item.id()]) for item in model.by_type("IfcSpace") if item.id() in placed]
    swings = (
        (name, ifc_survey.swings_of(item, placed, millimetres / UNITS[unit]))
        for item, name in zip(elements, names, strict=True)
        if item.is_a("IfcDoor")
    )
    used = {name.partition("/Ifc")[0] for name in names}
    ground = min(
        storeys, key=lambda item: (storey_names[item] not in used, ifc_survey.off_ground(item)), default=None
    )
    building.survey = BuildingSurvey(
        {storey_names[item]: level for item, level in storeys.items()},
        storey_names.get(ground),
        tuple(Room(item.LongName or item.Name or "", mesh.vertices[mesh.faces]) for item, mesh, _ in rooms),
        {name: leaves for name, leaves in swings if len(leaves)},
        ifc_survey.place_of(model),
        ifc_survey.north_of(model),
    )
    return building


def _has_body(product: Any) -> bool:
    if product.Representation is None or any(map(product.is_a, _UNSEEN)):
        return False
    shapes = product.Representation.Representations
    return any(
        shape.RepresentationIdentifier in ("Body", "Body-FallBack", "Facetation", None) for shape in shapes
    )


def _meshes(model: Any, products: list[Any], metre: float) -> Iterator[tuple[int, tuple[Mesh, Floats]]]:
    """Each product's number, its mesh, and the matrix from its own axes to the world's."""
    if not products:
        return
    settings = ifcopenshell.geom.settings()
    settings.set("mesher-angular-deflection", 0.25)  # Radians. Smooth shading takes such facets for a curve.
    # Meshes are made about their own origins, where their digits tell how precise they are.
    known: dict[str, Mesh] = {}
    counts = Counts()
    for shape in ifcopenshell.geom.iterator(settings, model, thread_count(None), include=products):
        geometry = shape.geometry
        if geometry.id not in known:
            known[geometry.id] = _mesh_of(geometry).transformed(scaling(metre))
        if known[geometry.id].face_count:
            counts = counts.plus(Counts.of([known[geometry.id]]))
            matrix = np.reshape(shape.transformation.matrix, (4, 4)).T.copy()
            matrix[:3, 3] *= metre
            yield shape.id, (known[geometry.id].transformed(matrix), matrix)


def _mesh_of(geometry: Any) -> Mesh:
    palette = [
        (*style.diffuse.components, max(_CLEAREST, 1 - np.nan_to_num(style.transparency)))
        for style in geometry.materials
    ]
    colors = np.nan_to_num([*palette, (0.7, 0.7, 0.7, 1)], nan=0.7).clip(0, 1)[list(geometry.material_ids)]
    vertices, faces = np.reshape(geometry.verts, (-1, 3)), np.array(geometry.faces, np.int64).reshape(-1, 3)
    return Mesh(vertices, faces, colors)


def _own_name(item: Any) -> str:
    return " ".join((item.Name or "").split()) or f"#{item.id()}"


def _path_of(element: Any, storey_names: dict[Any, str]) -> str:
    """Its storey, the classes of what it is a piece of, its own class, and its name."""
    wholes = [element]
    while len(wholes) < _DEEPEST and (whole := get_aggregate(wholes[0])) and whole.is_a("IfcElement"):
        wholes.insert(0, whole)
    home = get_container(element, should_get_direct=True) or get_container(wholes[0], should_get_direct=True)
    for _ in range(_DEEPEST):  # Furniture stands in a room.
        if home is not None and home not in storey_names:
            home = get_aggregate(home)
    classes = [item.is_a().removesuffix("StandardCase").removesuffix("ElementedCase") for item in wholes]
    return "/".join([storey_names.get(home, "Site"), *classes, _own_name(element)])
