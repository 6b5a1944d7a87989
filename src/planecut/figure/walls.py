"""The three far sides of the axes' box, with their grids. Nothing in the box is behind them."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, offsets_of
from planecut.figure.axis import Axis, in_pen, tick_sets
from planecut.figure.blocks import Block, Theme, filled, stroked
from planecut.figure.fixtures import DrawingContext
from planecut.geometry.clipping import clip_polygons, clip_segments, points_along
from planecut.geometry.paths import Paths
from planecut.geometry.projection import clipped_to_pixels, frustum_heights, homogeneous
from planecut.scene.camera import Camera

_WALLS = "walls"


class BoxWalls(NamedTuple):
    """`walls` as a fixture under a viewport's scene. They may reach `overhang` pixels beyond it."""

    bounds: Floats
    axes: Sequence[Axis]
    overhang: int = 0

    def drawn(self, context: DrawingContext) -> Block:
        seen, (width, height) = context.camera, np.add(context.camera.size, 2 * self.overhang)
        wider, ratio = copy.copy(seen), height / seen.size[1]
        wider.size, wider.height = (width, height), seen.height and seen.height * ratio
        wider.fov = float(np.degrees(2 * np.arctan(ratio * np.tan(np.radians(seen.fov) / 2))))
        return walls(self.bounds, wider, self.axes, context.theme).moved(context.offset - self.overhang)


def far_corner(bounds: Floats, camera: Camera) -> Floats:
    """Where the three walls meet."""
    toward = -camera.axes[2] if camera.is_orthographic else camera.eye - bounds.mean(axis=0)
    return np.asarray(np.where(toward >= 0, bounds[0], bounds[1]))


def walls(bounds: Floats, camera: Camera, given: Sequence[Axis], theme: Theme) -> Block:
    """The far sides of the box with their grids, to be painted before the model."""
    far = far_corner(bounds, camera)
    panes, grids, zeros = list[Block](), list[Block](), list[Block]()
    for number, axis in enumerate(given):
        if axis.wall is not None and len(corners := wall_in_view(bounds, camera, number)):
            ring = Paths.of([clipped_to_pixels(camera, homogeneous(camera, corners))])
            if abs(area := ring.signed_areas()[0]) > 1e-3:
                panes.append(filled(ring.reversed(area < 0), axis.wall, _WALLS))
        if axis.grid:
            ticks = next(tick_sets(axis, bounds[:, number]), np.empty(0))
            grids.append(in_pen(_across_walls(bounds, far, number, ticks, camera), axis.grid, theme, _WALLS))
        if axis.zero and bounds[0, number] <= axis.zero[0] <= bounds[1, number]:
            lines = _across_walls(bounds, far, number, np.array(axis.zero[:1]), camera)
            zeros.append(stroked(lines, axis.zero[1], _WALLS))
    return Block.of([*panes, *grids, *zeros])


def wall_in_view(bounds: Floats, camera: Camera, axis: int) -> Floats:
    """(k, 3): the corners of what the picture shows of the wall that an axis is normal to."""
    ring = np.roll([(0, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1)], axis, axis=1)
    points: Floats = np.where(np.arange(3) == axis, far_corner(bounds, camera), bounds[ring, np.arange(3)])
    for side in range(5):
        if len(points):
            heights = frustum_heights(camera, homogeneous(camera, points))[:, side]
            points = clip_polygons(offsets_of([len(points)]), heights).corners.of(points)
    return points


def _across_walls(bounds: Floats, far: Floats, number: int, ticks: Floats, camera: Camera) -> list[Floats]:
    """In the picture: the lines at these places of one axis, on the two walls that it runs along."""
    segments = np.tile(far, (2, len(ticks), 2, 1))
    segments[..., number] = ticks[:, None]
    for wall, along in enumerate(np.delete(np.arange(3), number)):
        segments[wall, :, :, along] = bounds[:, along]
    ends = homogeneous(camera, segments.reshape(-1, 2, 3))
    inside = clip_segments(frustum_heights(camera, ends))
    return list(clipped_to_pixels(camera, points_along(ends, inside)[inside[:, 0] < inside[:, 1]]))
