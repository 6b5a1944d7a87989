"""How large a patch of a surface is in a picture: itself, and its shadows on what they fall on."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, owners_of
from planecut.geometry.clipping import clip_polygons, clip_segments, points_along
from planecut.geometry.projection import depths_of, frustum_planes, homogeneous, to_pixels
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.floor import floor_level
from planecut.scene.lights import Light
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of
from planecut.trees.index import Index

MARGIN = 32
"""Pixels outside the picture at which a sample still counts."""

_LONGEST_SHADOW = 10  # On the floor, in diagonals of the scene.
_CLEARANCE = 1e-7  # Of that diagonal: a ray does not meet the face that it starts on.


class ScreenSizes:
    """A scene as one camera sees it, with the shadows that the settings ask for."""

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self._scene, self._camera, self._settings = scene, camera, settings
        lights = lights_of(scene, camera) if settings["shadows"] else ()
        self._lights = [light for light in lights if light.casts_shadow]
        self._walls = frustum_planes(camera)

    def greatest_scales(self, centres: Floats, radii: Floats) -> Floats:
        """Pixels to a unit, at most, for what lies in these balls. Zero if it is out of the picture.

        A shadow lies somewhere along the cone behind its ball. A slanted receiver draws it out further.
        """
        scales = self._scales_along(np.stack([centres] * 2, axis=1), np.ones((len(radii), 2)), radii)
        reach = self._scene.diagonal * (_LONGEST_SHADOW if self._settings["floor"] else 1)
        for light in self._lights:
            ends = np.stack([centres, centres - reach * light.toward(centres)], axis=1)
            growth = np.column_stack([np.ones(len(radii)), _growth(light, centres, reach)])
            scales = np.maximum(scales, self._scales_along(ends, growth, radii))
        return scales

    def _scales_along(self, ends: Floats, growth: Floats, radii: Floats) -> Floats:
        """The same for cones, whose radii at their (n, 2, 3) ends are so many times those given."""
        camera, (low, high) = self._camera, self._scene.bounds
        heights = [ends @ self._walls[:, :3].T + self._walls[:, 3]]
        heights.append((ends @ self._scene.up - floor_level(self._scene))[..., None])
        heights += [] if self._settings["floor"] else [ends - low, high - ends]
        widths = growth * radii[:, None]
        spans = clip_segments(np.concatenate(heights, axis=2) + widths[..., None])
        growth = points_along(growth[..., None], spans)[..., 0]
        scales = growth * camera.focal_length
        if not camera.is_orthographic:
            depths = depths_of(camera, points_along(ends, spans)) - growth * radii[:, None]
            scales /= np.maximum(depths, self._least_depth)
        return np.where(spans[:, 0] <= spans[:, 1], scales.max(axis=1), 0)

    @cached_property
    def _least_depth(self) -> float:
        """Of any face in the picture."""
        points = self._scene.triangles.reshape(-1, 3)
        offsets = np.arange(0, len(points) + 1, 3)
        for wall in self._walls:
            corners, offsets, _ = clip_polygons(offsets, points @ wall[:3] + wall[3])
            points = corners.of(points)
        depths = [depths_of(self._camera, points).min(initial=np.inf)]
        if self._settings["floor"]:
            width, height = self._camera.size
            origins, sights = self._camera.rays([(0, 0), (width, 0), (0, height), (width, height)])
            depths += self._onto_floor(origins, sights)[1].tolist()
        return max(float(min(depths)), _CLEARANCE * self._scene.diagonal)

    def jacobians(self, points: Floats, steps: Floats) -> Iterator[tuple[Ints, Floats]]:
        """Where points show, or their shadows do: which they are, and their (n, 2, 3) steps in pixels."""
        yield self._in_picture(np.arange(len(points)), points, steps)
        for light in self._lights if len(points) else ():
            ways = -light.toward(points)
            for rows, distances, normals in self._receivers(points, ways):
                slopes = dots(ways[rows], normals)
                slides = dots(steps[rows], normals[:, None]) / np.where(slopes, slopes, np.inf)[:, None]
                cast = steps[rows] - ways[rows, None] * slides[..., None]
                cast *= _growth(light, points[rows], distances)[:, None, None]
                yield self._in_picture(rows, points[rows] + ways[rows] * distances[:, None], cast)

    def _receivers(self, points: Floats, ways: Floats) -> Iterator[tuple[Ints, Floats, Floats]]:
        """The rays that meet a surface, how far they go, and its normals. They may meet several."""
        scene = self._scene
        hits = self._index.cast_all(points, ways, near=_CLEARANCE * scene.diagonal)
        rows = owners_of(hits.offsets)
        # A section may take any face away.
        stops = (scene.face_colors[hits.faces, 3] == 1) & (self._settings["section"] is None)
        before = np.cumsum(stops) - stops
        is_lit = before == before[hits.offsets[rows]]
        yield rows[is_lit], hits.t[is_lit], scene.face_normals[hits.faces[is_lit]]
        if self._settings["floor"]:
            rows, distances = self._onto_floor(points, ways)
            yield rows, distances, np.tile(scene.up, (len(rows), 1))

    def _onto_floor(self, origins: Floats, ways: Floats) -> tuple[Ints, Floats]:
        heights, falls = origins @ self._scene.up - floor_level(self._scene), -ways @ self._scene.up
        rows = np.flatnonzero((falls > 0) & (heights >= 0))
        return rows, heights[rows] / falls[rows]

    @cached_property
    def _index(self) -> Index:
        return Index(self._scene, threads=self._settings["threads"])

    def _in_picture(self, rows: Ints, points: Floats, steps: Floats) -> tuple[Ints, Floats]:
        camera = self._camera
        seen = homogeneous(camera, points)
        pixels = to_pixels(camera, seen)
        shows = (seen[:, 2] > 0) & ((pixels > -MARGIN) & (pixels < np.add(camera.size, MARGIN))).all(axis=1)
        seen = seen[shows, None]
        moves = homogeneous(camera, points[shows, None] + steps[shows]) - seen
        return rows[shows], (moves[..., :2] - seen[..., :2] / seen[..., 3:] * moves[..., 3:]) / seen[..., 3:]


def _growth(light: Light, points: Floats, distances: Floats | float) -> Floats:
    """How many times as wide as what casts it a shadow is, so far behind it."""
    if light.position is None:
        return np.ones(len(points))
    growth: Floats = 1 + distances / np.linalg.norm(points - light.position, axis=1).clip(1e-30)
    return growth
