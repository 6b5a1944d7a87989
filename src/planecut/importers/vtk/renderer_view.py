"""One renderer as it would be drawn now: its size, camera and lights. Nothing here needs OpenGL."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, normalized
from planecut.geometry.projection import depths_of, pixel_sizes
from planecut.importers.vtk.arrays import Vtk
from planecut.importers.vtk.cameras import camera_like
from planecut.importers.vtk.lights import lights_like
from planecut.importers.vtk.omissions import Omissions

_DISPLAY, _NORMALIZED_DISPLAY, VIEWPORT, _NORMALIZED_VIEWPORT, _VIEW, _POSE, _WORLD = range(7)


class RendererView:
    """What a renderer's props are translated for.

    Args:
        box: left, top, width and height in the window.
        vtk_camera: a `vtkCamera` of its own, ready to draw with.
        line_scale: what a line's width or a point's size of 1 measures in pixels.

    Attributes:
        camera: its frame is larger than the box if the window centre is off the axis.
        window: the part of that frame that is the box.
        is_lit: False if it has no light and makes none. All then shows its plain colour.
        interpolations: for each texture so far, whether it is interpolated.
    """

    def __init__(
        self,
        box: tuple[int, int, int, int],
        page: tuple[int, int],
        dpi: int,
        vtk_camera: Vtk,
        lights: list[Vtk],
        omissions: Omissions,
        line_scale: float = 1.0,
    ) -> None:
        self.corner, self.size, self.page, self.dpi = box[:2], box[2:], page, dpi
        self.vtk_camera, self.omissions, self.line_scale = vtk_camera, omissions, line_scale
        self.camera, self.window = camera_like(vtk_camera, self.size)
        shining = [light for light in lights if light.GetSwitch()]
        self.has_only_headlight = not shining or (
            len(shining) == 1 and bool(shining[0].LightTypeIsHeadlight())
        )
        self.is_lit, self.lights = bool(shining), lights_like(shining, self.camera, vtk_camera.GetDistance())
        self.interpolations: list[bool] = []
        if vtk_camera.GetUseExplicitProjectionTransformMatrix() or vtk_camera.GetUseOffAxisProjection():
            omissions.note("the camera's own projection matrix is not used")
        if (
            vtk_camera.GetViewShear()[:2] != (0, 0)
            or vtk_camera.GetUserTransform()
            or vtk_camera.GetUserViewTransform()
        ):
            omissions.note("the camera's shear and user transforms are not used")

    def project(self, points: ArrayLike) -> Floats:
        """Pixels from the box's top left corner, and depth."""
        return np.asarray(self.camera.project(points) - (*self.window[:2], 0))

    def pixel_sizes(self, points: Floats) -> Floats:
        return pixel_sizes(self.camera, points)

    def toward_eye(self, points: Floats) -> Floats:
        if self.camera.is_orthographic:
            return np.broadcast_to(-self.camera.axes[2], points.shape)
        return normalized(self.camera.eye - points)

    def in_range(self, points: Floats) -> Any:
        near, far = self.vtk_camera.GetClippingRange()
        depths = depths_of(self.camera, points)
        return (depths >= near) & (depths <= far) & (depths > 0)

    def position_of(self, coordinate: Vtk) -> Floats:
        """Of a `vtkCoordinate`, in pixels from the box's top left corner. NaN behind the eye."""
        system, value = coordinate.GetCoordinateSystem(), np.array(coordinate.GetValue())
        reference = coordinate.GetReferenceCoordinate()
        if system == _WORLD:
            position = self.project(value if reference is None else value + reference.GetValue())
            return position[:2] if position[2] > 0 else np.full(2, np.nan)
        if reference is None:
            return np.asarray(self.positions_of(system, value[None])[0])
        steps = self.positions_of(system, np.array([value, (0, 0, 0)]))
        return np.asarray(self.position_of(reference) + steps[0] - steps[1])

    def positions_of(self, system: int, values: Floats) -> Floats:
        """The same for (n, 3) values in one of its systems."""
        if system in (_POSE, _WORLD):
            posed = self.camera.eye + (values * (1, -1, -1)) @ self.camera.axes
            return self.project(values if system == _WORLD else posed)[:, :2]
        flat = (values[:, :2] + 1) / 2 if system == _VIEW else values[:, :2]
        size, corner = (self.page, self.corner) if system < VIEWPORT else (self.size, (0, 0))
        pixels = flat if system in (_DISPLAY, VIEWPORT) else flat * size
        return np.asarray(pixels * (1, -1) + (0, size[1]) - corner)

    def box_of(self, actor: Vtk) -> Floats:
        """(2, 2): the top left and bottom right corner of a 2D actor."""
        corners = [
            self.position_of(actor.GetPositionCoordinate()),
            self.position_of(actor.GetPosition2Coordinate()),
        ]
        return np.sort(np.rint(corners), axis=0)
