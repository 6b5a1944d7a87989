"""A scene's box: its ranges, its shape in the world, and the camera that looks at it.

A point has three sets of coordinates. Linear ones are its places on the axes. Scaled ones are those over the
extent of the scene's data: Plotly sizes cones and tubes, and joins points, in these. In the world, the box
has its aspect ratio and is centred on the origin.
"""

from collections.abc import Sequence

import numpy as np

from planecut.base.arrays import Floats
from planecut.errors import InputError
from planecut.figure.walls import far_corner, wall_in_view
from planecut.geometry.projection import homogeneous, to_pixels
from planecut.importers.plotly.axis import DataAxis
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.ticks import Ticks, tick_count, ticks_of
from planecut.scene.camera import Camera

PIXEL_RATIO = 2
"""Plotly draws a scene at this multiple of its size, and measures lines in those pixels."""

HAIR = 1 / PIXEL_RATIO
"""Browsers draw contours, error bars and outlines so wide, whatever width is asked for."""

_FOV, _ORTHOGRAPHIC_HEIGHT = 45.0, 2.0
_MOST_UNEVEN = 4  # Between the sides of a box that takes its shape from the data.
_WIDEST_ASPECT = 1e6


def extent_of(points: Floats) -> Floats:
    """(2, 3), of each coordinate's known values. Without any it is infinite, and the wrong way round."""
    flat = points.reshape(-1, 3)
    return np.array([np.fmin.reduce(flat, initial=np.inf), np.fmax.reduce(flat, initial=-np.inf)])


def union_of(extents: Sequence[Floats]) -> Floats:
    boxes = np.array([extent_of(np.empty((0, 3))), *extents])
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def scales_for(extent: Floats) -> Floats:
    """What turns linear coordinates into scaled ones."""
    sizes = extent[1] - extent[0]
    return np.asarray(1 / np.where(sizes > 1e-300, sizes, 1))


class SceneBox:
    """Round data of this (2, 3) `reach` in linear coordinates, in a viewport of this size."""

    def __init__(
        self, scene: Spec, axes: Sequence[DataAxis], scales: Floats, reach: Floats, size: tuple[int, int]
    ) -> None:
        self.axes, self.scales = axes, scales
        self.ranges = np.array([axis.range_for(*ends) for axis, ends in zip(axes, reach.T, strict=True)]).T
        self.aspect = self._aspect_of(scene)
        self.centre = self.ranges.mean(axis=0)
        self.factors = self.aspect / (self.ranges[1] - self.ranges[0])
        """From linear coordinates to the world's. That of a reversed axis is negative."""
        self.bounds = np.outer((-0.5, 0.5), self.aspect)
        self.camera = _camera_of(scene["camera"], size)
        # A hidden axis still has ticks, for contours, but counts them as a flat one does.
        counts = [
            tick_count(length, True) - 1
            if axis.spec.flag("visible", True)
            else tick_count(length, key == "y")
            for key, axis, length in zip("xyz", axes, self._lengths().tolist(), strict=True)
        ]
        self.ticks: list[Ticks] = [
            ticks_of(axis, (start, end), count)
            for axis, start, end, count in zip(axes, *self.ranges.tolist(), counts, strict=True)
        ]

    def world(self, linear: Floats) -> Floats:
        return np.asarray((linear - self.centre) * self.factors)

    def along(self, axis: int, linear: Floats) -> Floats:
        """The world's coordinate of places on one axis."""
        return np.asarray((linear - self.centre[axis]) * self.factors[axis])

    @property
    def far_walls(self) -> Floats:
        """The world's coordinate of the wall that each axis is normal to."""
        return far_corner(self.bounds, self.camera)

    def _aspect_of(self, scene: Spec) -> Floats:
        given = scene.vector("aspectratio", [0, 0, 0])
        is_given = bool((given > 0).all())
        mode = scene.choice("aspectmode", "manual" if is_given else "auto", "auto", "cube", "data", "manual")
        if mode == "manual" and is_given:
            if not 1 / _WIDEST_ASPECT <= given.min() <= given.max() <= _WIDEST_ASPECT:
                scene.refuse("aspectratio", f"numbers from {1 / _WIDEST_ASPECT:g} to {_WIDEST_ASPECT:g}")
            return given
        # Axes of one type keep the proportions of their data, and their product is 1.
        logs, types = -np.log(self.scales), np.array([axis.type for axis in self.axes])
        ratios = np.exp(logs - [logs[types == kind].mean() for kind in types])
        is_even = ratios.max() <= _MOST_UNEVEN * ratios.min()
        return np.asarray(ratios) if mode == "data" or (mode != "cube" and is_even) else np.ones(3)

    def _lengths(self) -> Floats:
        """What Plotly takes for each axis's length when it counts ticks.

        That is the extent of what shows of the walls, in linear coordinates, times the fewest pixels that one
        scaled unit takes up anywhere there. So an axis of small numbers gets few ticks, however long it is.
        """
        camera, units = self.camera, np.abs(self.factors) / self.scales
        seen, rates = [np.empty((0, 3))], np.full(3, 1e9)
        for axis in range(3):
            seen.append(points := wall_in_view(self.bounds, camera, axis))
            ahead, back = (homogeneous(camera, points[:, None] + way * np.diag(units)) for way in (1, -1))
            with np.errstate(invalid="ignore"):
                pixels = np.linalg.norm(to_pixels(camera, ahead) - to_pixels(camera, back), axis=2)
            own = np.fmin.reduce(pixels * PIXEL_RATIO / 2, initial=np.inf)
            rates = np.where(np.arange(3) == axis, rates, np.minimum(rates, own))
        low, high = extent_of(np.concatenate(seen))
        return np.asarray(np.maximum(high - low, 0) / units * rates / self.scales)


def _camera_of(spec: Spec, size: tuple[int, int]) -> Camera:
    eye, centre = spec.vector("eye", [1.25] * 3), spec.vector("center", [0] * 3)
    up = spec.vector("up", [0, 0, 1])
    if (eye == centre).all():
        raise InputError(f"{spec.path}.eye is at the camera's center, so there is no direction to look in")
    is_flat = spec.choice("projection.type", "perspective", "orthographic") == "orthographic"
    if is_flat:  # Nothing is behind such an eye.
        eye = centre + (eye - centre) * max(1, 100 / float(np.linalg.norm(eye - centre)))
    return Camera(
        eye, centre, up if up.any() else (0, 0, 1), _FOV, size, _ORTHOGRAPHIC_HEIGHT if is_flat else None
    )
