"""What a plan shows by convention: the swings of doors, the names of rooms, and north."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import shapely

from planecut.base.arrays import Floats
from planecut.base.colors import INK_COLOR
from planecut.base.lengths import Length
from planecut.base.units import UNITS
from planecut.geometry.isolines import level_segments
from planecut.scene.annotations import Arrow, Label
from planecut.scene.building import Room
from planecut.scene.lines import Lines
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

THIN, _LETTERS = "0.18mm", "7pt"

_QUARTER = np.linspace(0, np.pi / 2, 25)
_ARROW = 5.0  # Half its length, in millimetres on paper.
_LETTER = 0.3  # Of its length: how far the letter reaches past the tip.


class _NorthArrow(Arrow):
    @property
    def reach(self) -> Floats:
        """With its letter, so that the page's border is measured from that."""
        tail, tip = self.vertices
        return np.array([tail, tip + _LETTER * (tip - tail)])


def swings(doors: Mapping[str, Floats], level: float, width: Length | None) -> list[Lines]:
    """Each leaf stands open, with the arc that its edge takes."""
    lines = []
    for hinge, shut, opened in (leaf for leaves in doors.values() for leaf in leaves):
        arc = hinge + np.outer(np.cos(_QUARTER), opened - hinge) + np.outer(np.sin(_QUARTER), shut - hinge)
        lines.append(np.vstack([hinge, arc]))
        lines[-1][:, 2] = level
    return [Lines(lines, INK_COLOR, "doors", width=width or THIN)] if lines else []


def room_labels(
    rooms: Iterable[Room],
    fittings: Iterable[Geometry],
    structure: Scene,
    level: float,
    millimetres: float,
    size: Length | None,
) -> Iterator[Label]:
    """For the rooms that reach this level: their names and areas, where the floor is clearest."""
    unit = "ft" if round(millimetres, 1) in (UNITS["ft"], UNITS["in"]) else "m"
    here = [room for room in rooms if room.triangles[..., 2].min() < level < room.triangles[..., 2].max()]
    if not here:
        return
    floor_level = np.median([room.triangles[..., 2].min() for room in here])
    shapes = [
        own
        for item in fittings
        for own in (
            np.split(item.vertices, item.offsets[1:-1]) if isinstance(item, Lines) else [item.vertices]
        )
        if own[:, 2].max(initial=-np.inf) > floor_level
    ]
    heights = structure.triangles[..., 2] - level
    is_cut = (heights.min(axis=1) < 0) & (heights.max(axis=1) >= 0)
    rims = shapely.linestrings(level_segments(structure.triangles[is_cut], heights[is_cut])[..., :2])
    columns = shapely.buffer(rims, 1 / millimetres, cap_style="square")  # And walls that stand in a room.
    taken = shapely.STRtree([*columns, *(_hull(own[own[:, 2] <= level, :2]) for own in shapes)])
    for name, triangles in here:
        pieces = shapely.polygons(triangles[..., :2])
        floor = shapely.union_all(pieces[shapely.area(pieces) > 1e-9 * shapely.area(pieces).max()])
        if floor.is_empty:
            continue
        clear = floor.difference(shapely.union_all(taken.geometries[taken.query(floor)]))
        clear = clear if clear.area > floor.area / 4 else floor
        widest = shapely.maximum_inscribed_circle(clear)
        is_central = clear.contains(floor.centroid.buffer(0.8 * widest.length))
        x, y = floor.centroid.coords[0] if is_central else widest.coords[0]
        text = f"{name}\n{floor.area * (millimetres / UNITS[unit]) ** 2:.1f} {unit}\u00b2".strip()
        yield Label((x, y, level), text.replace("$", "\\$"), name="rooms", size=size or _LETTERS)


def _hull(points: Floats) -> Any:
    """By way of a line, which is made far faster than so many points."""
    return shapely.convex_hull(shapely.linestrings(points)) if len(points) > 2 else None


def north_arrow(scene: Scene, north: Floats, ahead: Floats, level: float, zoom: float) -> Arrow:
    """Beside the top right corner of a plan in which `ahead` points up, and a unit is `zoom` millimetres."""
    frame = np.array([np.cross(ahead, scene.up), ahead])
    is_shown = scene.used_vertices @ scene.up <= level  # Not the eaves above the cut.
    points = scene.used_vertices[is_shown if is_shown.any() else slice(None)] @ frame.T
    half = _ARROW / zoom
    centre = (points.max(axis=0) + half * np.array([2, -1.7])) @ frame + level * scene.up
    ends = centre - half * north, centre + half * north
    return _NorthArrow(*ends, name="north", text="N", width=THIN, head="2mm", size=_LETTERS)
