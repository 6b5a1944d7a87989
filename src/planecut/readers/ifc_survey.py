"""What an IFC model says of its site, its storeys and its doors."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from ifcopenshell.util.element import get_aggregate, get_type
from ifcopenshell.util.geolocation import get_helmert_transformation_parameters
from ifcopenshell.util.placement import get_local_placement

from planecut.base.arrays import Floats
from planecut.scene.mesh import Mesh

# For each leaf, the side of its hinge as seen along the door's y, toward which it opens.
_HINGES = {"SINGLE_SWING_LEFT": (-1,), "SINGLE_SWING_RIGHT": (1,), "DOUBLE_DOOR_SINGLE_SWING": (-1, 1)}
_JAMB = 0.6  # Of a door's width: a wall's corners within this of its middle are those of the opening.


def place_of(model: Any) -> tuple[float, float] | None:
    for site in model.by_type("IfcSite"):
        if site.RefLatitude and site.RefLongitude:
            return _degrees(site.RefLatitude), _degrees(site.RefLongitude)
    return None


def _degrees(parts: tuple[int, ...]) -> float:
    """From degrees, minutes, seconds and their millionths. Often only one of them has the sign."""
    size = sum(abs(part) / per for part, per in zip(parts, (1, 60, 3600, 3600e6), strict=False))
    return -size if min(parts) < 0 else size


def north_of(model: Any) -> tuple[float, float, float]:
    """True north; or where that is left at y, the north of the map that the model is placed on."""
    contexts = model.by_type("IfcGeometricRepresentationContext", include_subtypes=False)
    ways = [context.TrueNorth.DirectionRatios[:2] for context in contexts if context.TrueNorth]
    if conversion := get_helmert_transformation_parameters(model):
        ways.append((conversion.xao, conversion.xaa))
    x, y = next((way for way in ways if abs(math.atan2(*way)) > 1e-9), (0, 1))
    return x / math.hypot(x, y), y / math.hypot(x, y), 0


def storeys_of(model: Any, factor: float) -> dict[Any, float]:
    """The z of each, from the lowest up. `factor` is the file's unit of length in the scene's."""
    storeys = model.by_type("IfcBuildingStorey")
    levels = np.array([get_local_placement(item.ObjectPlacement)[2, 3] for item in storeys])
    if len(levels) > 1 and not np.ptp(levels):  # Some programs place them all at the building's origin.
        levels += [item.Elevation or 0 for item in storeys]
    return {storeys[number]: float(levels[number] * factor) for number in np.argsort(levels, kind="stable")}


def off_ground(storey: Any) -> float:
    """How far it is from its building's zero. Its elevation may be missing, or be that over the sea."""
    level, zero = (
        get_local_placement(getattr(item, "ObjectPlacement", None))[2, 3]
        for item in (storey, get_aggregate(storey))
    )
    if storey.Elevation is None:
        return float(abs(level - zero))
    return float(min(abs(storey.Elevation), abs(storey.Elevation - zero)))


def swings_of(door: Any, placed: Mapping[int, tuple[Mesh, Floats]], factor: float) -> Floats:
    """See `BuildingSurvey.swings`. It is empty unless the door says how it opens."""
    operations = (getattr(item, "OperationType", None) for item in (door, get_type(door)))
    sides = np.array(next((_HINGES[operation] for operation in operations if operation in _HINGES), ()))
    if not len(sides):
        return np.empty((0, 3, 3))
    matrix = placed[door.id()][1]

    def seen_from_door(item: Any) -> Floats:
        return np.asarray((placed[item.id()][0].vertices - matrix[:3, 3]) @ matrix[:3, :3])

    own = seen_from_door(door)
    low, high = own.min(axis=0), own.max(axis=0)
    middle, width = (low[0] + high[0]) / 2, min(factor * (door.OverallWidth or math.inf), high[0] - low[0])
    voids = (void for fill in door.FillsVoids for void in fill.RelatingOpeningElement.VoidsElements)
    walls = [void.RelatingBuildingElement for void in voids if void.RelatingBuildingElement.id() in placed]
    corners = np.concatenate([np.empty((0, 3)), *map(seen_from_door, walls)])
    faces = corners[np.abs(corners[:, 0] - middle) <= _JAMB * width, 1]
    hinges = np.outer(sides, (width / 2, 0, 0)) + np.array(
        [middle, faces.max() if len(faces) else high[1], low[2]]
    )
    leaf = width / len(sides)
    points = np.stack(
        [hinges, hinges - np.outer(sides, (leaf, 0, 0)), hinges + np.array([0, leaf, 0])], axis=1
    )
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])
