"""A floor that shows nothing but the soft shadow on it: black, more or less translucent.

It lies under everything, so it is painted first, and hides nothing.
"""

import math
from itertools import pairwise

import numpy as np

from planecut.base.arrays import Floats, Ints, owners_of
from planecut.base.colors import as_color
from planecut.display_list.grid_levels import levels_on_grid
from planecut.display_list.items import Fills, Item
from planecut.display_list.paints import LevelSets, SolidPaint
from planecut.geometry.paths import Paths, closed
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.floor import floor_level
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of
from planecut.trees.index import Index
from planecut.vector.cutouts import with_holes
from planecut.vector.level_sets import STEP
from planecut.vector.occlusion import BLOCK, batches, directions, frames_about, turns_of

_CELLS, _SHARP_CELLS = 250, 500  # Along the picture's longer side.
_RAYS = 12  # From each cell to each light, and twice as many to the sky.
_WIDE, _NARROW = 0.22, 0.02  # The sine of a light's half angle: the second where faces get sharp shadows.
_FROM_LIGHTS, _FROM_SKY = 0.3, 0.45  # How much darker the floor is for the loss of each, as optical depth.
_SKY_REACH = 0.2  # Of the scene's diagonal.
_FADE = 0.04  # Of the picture: a shadow fades out towards the frame.
_GRID = 0.5  # Pixels.
_LIFT = 1e-4  # Of the reach. Rays start below the floor, so that they meet what lies on it.


def floor_shadow(scene: Scene, camera: Camera, settings: Settings) -> list[Item]:
    """In steps too small to see."""
    scene = with_holes(scene, [camera], settings)
    if settings["section"] is not None:
        from planecut.vector.edges.model import EdgeModel

        cut = EdgeModel.seen_by(camera, scene, settings).scene
        scene = scene.with_objects(cut.objects)
    if not scene.face_count:
        return []
    spacing = max(camera.size) / (_SHARP_CELLS if settings["shadows"] else _CELLS)
    columns, rows = (math.ceil(side / spacing) + 1 for side in camera.size)
    cells = np.indices((rows, columns)).reshape(2, -1).T[:, ::-1]
    origins, sights = camera.rays(cells * spacing)
    heights, falls = origins @ scene.up - floor_level(scene), -sights @ scene.up
    seen = np.flatnonzero((falls > 1e-6) & ((heights > 0) | camera.is_orthographic))
    points = origins[seen] + sights[seen] * (heights[seen] / falls[seen])[:, None]

    depths = np.zeros(len(cells))
    depths[seen] = _optical_depths(scene, camera, settings, points, turns_of(cells[seen]))
    inside = np.minimum(cells * spacing, camera.size - cells * spacing).min(axis=1)
    fade = np.clip(inside / (_FADE * min(camera.size)), 0, 1)
    depths = _blurred(depths.reshape(rows, columns)) * (fade * (2 - fade)).reshape(rows, columns)
    levels = levels_on_grid(depths / STEP, spacing)
    transmittances = np.exp(-STEP * (levels.values - levels.values[0]))
    if settings["background"] is None or (ground := as_color(settings["background"]))[3] < 1:
        return _translucent(levels, 1 - transmittances)
    regions = (levels.rings.take(np.arange(*span)) for span in pairwise(levels.ring_starts[1:]))
    return [
        _fills(rings, np.tile(ground * (share, share, share, 1), (len(rings), 1)))
        for share, rings in zip(transmittances[1:], regions, strict=True)
    ]


def _translucent(levels: LevelSets, opacities: Floats) -> list[Item]:
    """Side by side. Each viewer rounds a faint layer in its own way, and in a stack that adds up."""
    from planecut.geometry.arrangement import Cells, topmost

    if len(opacities) == 1:
        return []
    first = levels.ring_starts[1]
    rings = levels.rings.take(np.arange(first, len(levels.rings)))
    cells = Cells([closed(rings)], _GRID)
    highest = topmost(rings, owners_of(levels.ring_starts)[first:], cells.points)
    bands, owners = cells.rings(np.flatnonzero(highest > 0))
    return [_fills(bands, np.outer(opacities[highest[owners]], (0, 0, 0, 1)))]


def _fills(rings: Paths, colors: Floats) -> Fills:
    return Fills(rings, SolidPaint(colors), np.zeros(len(rings), np.int32), ("floor",))


def _optical_depths(scene: Scene, camera: Camera, settings: Settings, points: Floats, turns: Ints) -> Floats:
    index, opacities = Index(scene, threads=settings["threads"]), np.append(scene.face_colors[:, 3], 0)
    is_solid = opacities[scene.triangle_faces] == 1
    solids = (
        None
        if is_solid.all()
        else Index(scene.mesh_of_triangles(np.flatnonzero(is_solid)), threads=settings["threads"])
    )
    reach = _SKY_REACH * scene.diagonal
    lights = [light for light in lights_of(scene, camera) if light.casts_shadow]
    power = sum(light.intensity for light in lights)
    to_sky = directions(2 * _RAYS) @ frames_about(scene.up[None])[0]
    to_light = directions(_RAYS // 3, _NARROW) if settings["shadows"] else directions(_RAYS, _WIDE)
    starts = points - scene.up * (_LIFT * reach)
    is_near = ((points > scene.bounds[0] - reach) & (points < scene.bounds[1] + reach)).all(axis=1)

    depths = np.zeros(len(points))
    for rows in batches(len(points)):
        near = rows.start + np.flatnonzero(is_near[rows])
        hits = index.cast(starts[near, None], to_sky[turns[near]], far=reach)
        fading = 1 - np.minimum(hits.t / reach, 1)
        depths[near] = _FROM_SKY * (opacities[hits.faces] * fading).mean(axis=1)
        for light in lights:
            ways = to_light[turns[rows]] @ frames_about(light.toward(points[rows]))
            far = (
                np.inf
                if light.position is None
                else np.linalg.norm(light.position - points[rows], axis=1)[:, None]
            )
            lost = opacities[index.cast(starts[rows, None], ways, far=far).faces]
            if solids is not None:  # What lies behind glass casts its full shadow.
                lost[solids.blocked(starts[rows, None], ways, far=far)] = 1
            depths[rows] += _FROM_LIGHTS * light.intensity / power * lost.mean(axis=1)
    return depths


def _blurred(values: Floats) -> Floats:
    """Twice over a block each way, which takes in every direction equally."""
    weights = np.convolve(np.ones(BLOCK), np.ones(BLOCK)) / BLOCK**2
    for _ in range(2):
        padded = np.pad(values, ((0, 0), (BLOCK - 1, BLOCK - 1)), "edge")
        values = (np.lib.stride_tricks.sliding_window_view(padded, len(weights), axis=1) @ weights).T
    return values
