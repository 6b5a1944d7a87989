"""Who walks in a scene that does not say, and where they can stand."""

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.units import UNITS
from planecut.levels.level import Player
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.trees.index import Index

_SIZE_IN_METRES = (4, 1000)  # A scene of such a size could be a building or a site.
_PEOPLE_ACROSS = 12  # Any other gets a walker this much smaller than itself.
_PROBES = 41  # Along each side of the scene.
_STEEPEST_FLOOR = 0.7  # The cosine of its slope.
_CLIMB = 4  # How many steps to the side one would rather take than one step up.
_ELBOW_ROOM = 5  # And how many, to stand a step farther from a wall.
_BEARINGS = 48
_GLANCE = 0.4  # The slope of a look toward the bottom of the picture.


def body_for(scene: Scene) -> Player:
    """A person, if the scene has room for one; otherwise someone to its scale."""
    size = float(np.ptp(scene.bounds, axis=0).max()) or 1.0
    per_metre = 1000 / UNITS[scene.unit or "m"]
    least, most = _SIZE_IN_METRES
    if least <= size / per_metre and (scene.unit or size <= most):
        return Player().scaled(per_metre)
    return Player().scaled(size / _PEOPLE_ACROSS / Player().height)


def standing_place(scene: Scene, body: Player, camera: Camera) -> tuple[Floats, Floats] | None:
    """A point of a floor, low down and near what the camera looks at, and a direction to face there."""
    up, right = camera.up, camera.axes[0]
    frame = np.array([right, np.cross(up, right), up])
    local = scene.used_vertices @ frame.T
    low, high = local.min(axis=0), local.max(axis=0)
    wanted = np.array([*np.clip(frame @ camera.target, low, high)[:2], low[2]])
    fractions = (np.indices((_PROBES, _PROBES)).reshape(2, -1).T + 0.5) / _PROBES
    columns = np.vstack([wanted[:2], low[:2] + fractions * (high - low)[:2]])
    origins = np.column_stack([columns, np.full(len(columns), high[2] + body.height)]) @ frame
    index = Index(scene)
    hits = index.cast_all(origins, -up)
    feet = origins[hits.rays] - hits.t[:, None] * up
    rise = scene.face_normals[hits.faces] @ up
    # Balls from the knees to the crown must be clear.
    heights = np.linspace(body.step + body.radius, body.height - body.radius, 4)
    clearance = index.closest((feet[:, None] + heights[:, None] * up).reshape(-1, 3)).distances
    clearance = clearance.reshape(-1, len(heights))
    roomy = (clearance > body.radius).all(axis=1)
    cost = np.linalg.norm((feet @ frame.T - wanted) * np.array([1, 1, _CLIMB]), axis=1)
    cost -= _ELBOW_ROOM * np.minimum(clearance[:, -1], body.height / 2)
    # Under the back of a face is probably inside a solid, such as a block that stands on the ground.
    overhead = index.cast(feet + body.step * up, up).faces
    cost += ((overhead >= 0) & (scene.face_normals[overhead] @ up > 0)) * _CLIMB * (high - low).sum()
    # A face that looks down is the inside of a solid's base, unless the model is wound the other way.
    for is_floor in (rise > _STEEPEST_FLOOR, rise < -_STEEPEST_FLOOR):
        if len(places := np.flatnonzero(is_floor & roomy)):
            place = feet[places[cost[places].argmin()]]
            heading = _best_outlook(index, place + body.eye * up, frame)
            return None if heading is None else (place, heading)
    return None


def _best_outlook(index: Index, eye: Floats, frame: Floats) -> Floats | None:
    """The level direction whose field of view reaches deepest into the scene, and not out of it.

    None on a perch, such as a teapot's lid, from which there is nothing to see.
    """
    angles = np.arange(_BEARINGS) * 2 * np.pi / _BEARINGS
    ways = np.column_stack([np.sin(angles), np.cos(angles)]) @ frame[:2]
    if index.blocked(eye, ways - _GLANCE * frame[2]).mean() < 0.25:
        return None
    depths = np.sqrt(np.nan_to_num(index.cast(eye, ways).t, posinf=0))
    in_view = ways @ ways.T > np.cos(np.pi / 5)
    best: Floats = ways[(in_view @ depths).argmax()]
    return best
