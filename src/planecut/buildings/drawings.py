"""Plans, elevations and sections of a building, as pictures."""

import re
from datetime import datetime
from typing import Any, Literal, Unpack, get_args

import numpy as np

from planecut.base.arguments import as_flag, check_type
from planecut.base.arrays import Floats, as_number
from planecut.base.paper import parse_scale
from planecut.base.units import UNITS
from planecut.buildings import symbols
from planecut.errors import InputError, check_choice
from planecut.geometry.planar import area_vectors
from planecut.geometry.precision import CONTACT
from planecut.options.declaration import takes_options
from planecut.options.furniture import FurnitureOptions
from planecut.options.lines import with_section_of
from planecut.options.pens import PART_PREFIX
from planecut.options.settings import FILLED_STYLES, Style, VectorOptions, settings_of
from planecut.options.viewpoint import Viewpoint
from planecut.picture import Picture, picture_of
from planecut.scene.building import BuildingSurvey, sun_over, survey_of
from planecut.scene.camera import view_direction
from planecut.scene.floor import floor_level
from planecut.scene.lights import Light
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.plane import Plane, Planes, check_reach, members_of_section, parsed, uncut_parts
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.scene.section import cut

Side = Literal["south", "east", "north", "west", "front", "right", "back", "left"]
SIDES = get_args(Side)
SCALE, STRUCTURE = "1:100", "structure"

_CUT_HEIGHT = 1200  # Millimetres above the floor: through windows and doors.
_RECESS = 2  # Millimetres. Windows are cut this far behind the walls, whose rims then run all the way round.
_STRUCTURE_PEN = ":0.3mm"
_AXIS = re.compile(r"[\s+-]*[xyz]", re.IGNORECASE)
_CLASS = re.compile(r"/Ifc(\w+)(?=/)")
_STRUCTURAL = {"Wall", "Slab", "Roof", "Column", "Beam", "Footing", "Pile", "Chimney", "Ramp", "RampFlight"}
_GROUNDS = {"Site", "GeographicElement"}


class DrawingOptions(VectorOptions, FurnitureOptions, total=False):
    pass


@takes_options
def plan(
    building: SceneLike,
    storey: str | None = None,
    *,
    height: float | None = None,
    scale: str | float = SCALE,
    labels: bool = True,
    time: datetime | str | None = None,
    place: tuple[float, float] | None = None,
    style: Style = "lines",
    **options: Unpack[DrawingOptions],
) -> Picture:
    """A storey, cut level and seen from above.

    Walls, slabs, roofs, columns, beams, footings and ramps are joined, and where they are cut they make one
    region. All else is thinly outlined. A door is drawn open, with its swing, if the file says how it is
    hinged.

    Args:
        building: what `load` makes of an IFC file, or any scene.
        storey: one of `building.storeys`: by default the ground floor, or a plain scene's lowest point.
        height: of the cut over the floor, in the model's unit: 1.2 m by default.
        labels: whether rooms get their names and areas, and north its arrow.
        time, place: for the shadows of the `sun`. The place is by default the site's.
        scale: on paper and in a DXF, such as "1:50".
    """
    whole = as_scene(building)
    scene, survey, per_millimetre = _without_grounds(whole), survey_of(whole), _per_millimetre(whole)
    if options.get("section") is not None:
        raise InputError("a plan is cut at its height: for another section, use elevation")
    floor = _floor_of(scene, survey, storey)
    level = floor + (_CUT_HEIGHT * per_millimetre if height is None else as_number(height, "height"))
    # A roof's plan may have nothing to cut.
    is_cut = level < (scene.used_vertices @ scene.up).max(initial=-np.inf) or height is not None
    planes = (Plane(level * scene.up, scene.up),) if is_cut else ()
    doors = {
        name: leaves
        for name, leaves in survey.swings.items()
        if name in scene and leaves[0, 0, 2] < level < scene[name].bounds[1, 2]
    }
    scene = scene.with_objects(item for name, item in scene.named_objects() if name not in doors)
    ahead = _facades(scene)[2]
    marks: list[Any] = symbols.swings(doors, level - _RECESS * per_millimetre, options.get("line_width"))
    if as_flag(labels, "labels"):
        shown = [item for item in scene.meshes if not _is_structure(item)] + marks
        structure = Scene([*filter(_is_structure, scene.meshes)])
        marks += symbols.room_labels(
            survey.rooms, shown, structure, level, 1 / per_millimetre, options.get("font_size")
        )
        if survey.north is not None:
            zoom = parse_scale(scale) / per_millimetre
            marks.append(symbols.north_arrow(scene, np.array(survey.north), ahead, level, zoom))
    sun = _sun(whole, time, place)
    drawn = Scene([_joined(scene, planes), marks], up=scene.up, lights=sun or scene.lights, section=planes)
    return _picture(drawn, scene.up, ahead, scale, {**options, "style": style}, time is not None)


@takes_options
def elevation(
    building: SceneLike,
    side: Side | None = None,
    *,
    scale: str | float = SCALE,
    time: datetime | str | None = None,
    place: tuple[float, float] | None = None,
    style: Style = "lines",
    **options: Unpack[DrawingOptions],
) -> Picture:
    """A side of a building, seen square on; or with a `section`, a cut through it.

    Args:
        building: what `load` makes of an IFC file, or any scene.
        side: "south", "east", "north" or "west", for the side that faces most nearly that way; or "front",
            "right", "back" or "left". By default the front, or the one that is cut open.
        time, place: for the shadows of the `sun`. The place is by default the site's.
        scale: on paper and in a DXF, such as "1:50".
    """
    whole = as_scene(building)
    scene, section = _without_grounds(whole), with_section_of(whole, options)["section"]
    options["section"] = None
    toward = view_direction("iso", scene.up) if side is None else _facing(scene, survey_of(whole), side)
    planes = parsed([_square(own, scene, toward) for own in members_of_section(section)], scene)
    if side is None:
        toward = planes[0].normal if planes else _facades(scene)[0]
    sun = _sun(whole, time, place)
    drawn = Scene(_joined(scene, planes), lights=sun or scene.lights, section=planes)
    return _picture(drawn, toward, scene.up, scale, {**options, "style": style}, time is not None)


def _picture(
    scene: Scene, toward: Floats, up: Floats, scale: str | float, options: dict[str, Any], has_sun: bool
) -> Picture:
    style = "shaded" if has_sun and options["style"] == "lines" else options["style"]
    usual: dict[str, Any] = {
        "line_width": symbols.THIN,
        "outline": style in FILLED_STYLES,
        "shadows": has_sun,
    }
    if scene.section:
        usual |= {"section": scene.section, "caps": "solid"}
        if options.get("caps") == "hatched":
            usual["hatch_spacing"] = "0.7mm"
    given = {name: value for name, value in options.items() if value is not None}
    # Only what is cut is heavy; or where nothing is, the structure is a little.
    pens = dict.fromkeys(("silhouette", "boundary", "part"), f":{given.get('line_width', symbols.THIN)}")
    if not scene.section and STRUCTURE in scene and not given.keys() & {"line_width", "pens"}:
        pens[PART_PREFIX + STRUCTURE] = _STRUCTURE_PEN
    given["pens"] = {} if "edges" in given.get("pens", ()) else pens
    given["pens"] |= options.get("pens") or {}
    viewpoint = Viewpoint(toward, up=tuple(up), ortho=True)
    return picture_of(scene, viewpoint, settings_of(usual | given | {"style": style}), scale)


def _sun(scene: Scene, time: datetime | str | None, place: tuple[float, float] | None) -> Light | None:
    if time is None and place is not None:
        raise InputError("place needs time")
    return None if time is None else sun_over(scene, time, place)


def _per_millimetre(scene: Scene) -> float:
    return 1 / UNITS[scene.unit or "m"]


def _classes_of(name: str) -> set[str]:
    return set(_CLASS.findall(name))


def _is_structure(mesh: Mesh) -> bool:
    """Without a class, all but glass is."""
    classes = _classes_of(mesh.name or "")
    return bool(classes & _STRUCTURAL if classes else (mesh.colors[:, 3] == 1).all())


def _without_grounds(scene: Scene) -> Scene:
    """The terrain would dwarf the building. One that states no unit is in metres."""
    kept = [item.named(name) for name, item in scene.named_objects() if not _classes_of(name) & _GROUNDS]
    return Scene(scene.with_objects(kept or scene.objects), unit=scene.unit or "m")


def _floor_of(scene: Scene, survey: BuildingSurvey, storey: str | None) -> float:
    check_type("storey", storey, str | None, "the name of a storey")
    if not survey.storeys:
        if storey is not None:
            raise InputError(f"the model has no storeys, so none is named {storey!r}: give the cut's height")
        return floor_level(scene)
    name = survey.ground_storey if storey is None else storey
    if name not in survey.storeys:
        name = next((own for own in survey.storeys if own.casefold() == str(name).casefold()), name)
    check_choice("storey", name, tuple(survey.storeys))
    return survey.storeys[str(name)]


def _facades(scene: Scene) -> Floats:
    """(4, 3): the ways that the front, right, back and left look, going by most of the walls."""
    frame = np.array([view_direction(name, scene.up) for name in ("right", "back")])
    x, y = frame @ area_vectors(scene.triangles).T
    # Four times the angle is the same for all the walls of a rectangle.
    turns, areas = np.angle((x + 1j * y) ** 4), np.hypot(x, y)
    _, groups = np.unique(turns.round(3), return_inverse=True)
    angle = 0.0
    if areas.any() and (totals := np.bincount(groups, areas)).max() > areas.sum() / 10:  # Or it is round.
        angle = float(turns[np.argmax(areas * (groups == totals.argmax()))]) / 4
    ways = np.exp(1j * angle * (abs(angle) > 1e-6)) * np.array([-1j, 1, 1j, -1])
    return np.asarray(np.column_stack([ways.real, ways.imag]) @ frame)


def _facing(scene: Scene, survey: BuildingSurvey, side: str) -> Floats:
    check_choice("side", side, SIDES)
    facades, number = _facades(scene), SIDES.index(side)
    if number < 4:
        number += int(np.argmin(facades @ (survey.north or view_direction("back", scene.up))))
    return np.asarray(facades[number % 4])


def _square(plane: Plane | str, scene: Scene, toward: Floats) -> Plane:
    """One that is named by a level axis is turned with the walls."""
    (found,) = parsed(plane, scene, toward)
    if not isinstance(plane, str) or not _AXIS.match(plane) or abs(found.normal @ scene.up) > 0.5:
        return found
    facades = _facades(scene)
    return Plane(found.point, facades[np.argmax(facades @ found.normal)], uncut=found.uncut)


def _joined(scene: Scene, planes: Planes) -> Scene:
    """Walls, floors and roofs as one part. All else is cut beforehand, so that it is only thinly outlined."""
    check_reach(scene, planes)
    uncut = uncut_parts(scene, planes)
    kept: list[Geometry] = []
    fittings: list[Geometry] = []
    for name, item in scene.named_objects():
        if name in uncut or not isinstance(item, Mesh):
            kept.append(item)
        elif _is_structure(item):
            kept.append(item.named(STRUCTURE))
        else:
            fittings.append(item)
    rest = Scene(fittings)
    if planes and rest.face_count:
        recess = max(_RECESS * _per_millimetre(scene), 4 * rest.face_precision[:, CONTACT].max())
        behind = tuple(Plane(plane.point - recess * plane.normal, plane.normal) for plane in planes)
        rest = cut(rest, behind).capped
    return scene.with_objects([*kept, *rest.objects])
