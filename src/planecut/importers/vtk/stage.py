"""One renderer as it would be drawn now: its size, camera and lights. Nothing here needs OpenGL."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.vtkRenderingCore import vtkCamera

from planecut.base.arrays import Floats, normalized
from planecut.geometry.projection import depths_of, divisors_of
from planecut.importers.vtk.arrays import Vtk, matrix_of
from planecut.scene.camera import Camera
from planecut.scene.lights import Light

_DISPLAY, _NORMALIZED_DISPLAY, _VIEWPORT, _NORMALIZED_VIEWPORT, _VIEW, _POSE, _WORLD = range(7)


class Omissions:
    """What a figure has and its picture will not, each thing once."""

    def __init__(self) -> None:
        self.things: dict[str, None] = {}
        self.changes: dict[str, None] = {}
        self.count = 0

    def leave_out(self, what: str) -> None:
        """A thing that has no vector form."""
        self.things[what] = None
        self.count += 1

    def note(self, message: str) -> None:
        """A difference in how something looks."""
        self.changes[message] = None


class Stage:
    """What a renderer's props are translated for.

    Args:
        box: left, top, width and height in the window.
        lens: a `vtkCamera` of its own, ready to draw with.
        ink: what a line's width or a point's size of 1 measures in pixels.

    Attributes:
        camera: its frame is larger than the box if the window centre is off the axis.
        window: the part of that frame that is the box.
        is_lit: False if it has no light and makes none. All then shows its plain colour.
    """

    is_lit = True

    def __init__(
        self,
        box: tuple[int, int, int, int],
        page: tuple[int, int],
        dpi: int,
        lens: Vtk,
        lights: list[Vtk],
        omissions: Omissions,
        ink: float = 1.0,
    ) -> None:
        self.corner, self.size, self.page, self.dpi = box[:2], box[2:], page, dpi
        self.lens, self.omissions, self.ink = lens, omissions, ink
        self.camera, self.window = _camera_of(lens, self.size)
        shining = [light for light in lights if light.GetSwitch()]
        self.has_only_headlight = not shining or (
            len(shining) == 1 and bool(shining[0].LightTypeIsHeadlight())
        )
        self.lights = (
            list(self._lights(shining)) if shining else [self._sun(-self.camera.axes[2], (1, 1, 1), 1)]
        )
        if not self.lights:
            self.lights = [self._sun(-self.camera.axes[2], (0, 0, 0), 1)]
        if lens.GetUseExplicitProjectionTransformMatrix() or lens.GetUseOffAxisProjection():
            omissions.note("the camera's own projection matrix is not used")
        if lens.GetViewShear()[:2] != (0, 0) or lens.GetUserTransform() or lens.GetUserViewTransform():
            omissions.note("the camera's shear and user transforms are not used")

    def project(self, points: ArrayLike) -> Floats:
        """Pixels from the box's top left corner, and depth."""
        return np.asarray(self.camera.project(points) - (*self.window[:2], 0))

    def pixel_sizes(self, points: Floats) -> Floats:
        return np.abs(divisors_of(self.camera, points)) / self.camera.focal_length

    def toward_eye(self, points: Floats) -> Floats:
        if self.camera.is_orthographic:
            return np.broadcast_to(-self.camera.axes[2], points.shape)
        return normalized(self.camera.eye - points)

    def in_range(self, points: Floats) -> Any:
        near, far = self.lens.GetClippingRange()
        depths = depths_of(self.camera, points)
        return (depths >= near) & (depths <= far) & (depths > 0)

    def place_of(self, coordinate: Vtk) -> Floats:
        """Of a `vtkCoordinate`, in pixels from the box's top left corner. NaN behind the eye."""
        system, value = coordinate.GetCoordinateSystem(), np.array(coordinate.GetValue())
        reference = coordinate.GetReferenceCoordinate()
        if system == _WORLD:
            place = self.project(value if reference is None else value + reference.GetValue())
            return place[:2] if place[2] > 0 else np.full(2, np.nan)
        if reference is None:
            return np.asarray(self.places_of(system, value[None])[0])
        steps = self.places_of(system, np.array([value, (0, 0, 0)]))
        return np.asarray(self.place_of(reference) + steps[0] - steps[1])

    def places_of(self, system: int, values: Floats) -> Floats:
        """The same for (n, 3) values in one of its systems."""
        if system in (_POSE, _WORLD):
            posed = self.camera.eye + (values * (1, -1, -1)) @ self.camera.axes
            return self.project(values if system == _WORLD else posed)[:, :2]
        flat = (values[:, :2] + 1) / 2 if system == _VIEW else values[:, :2]
        size, corner = (self.page, self.corner) if system < _VIEWPORT else (self.size, (0, 0))
        pixels = flat if system in (_DISPLAY, _VIEWPORT) else flat * size
        return np.asarray(pixels * (1, -1) + (0, size[1]) - corner)

    def box_of(self, actor: Vtk) -> Floats:
        """(2, 2): the top left and bottom right corner of a 2D actor."""
        corners = [
            self.place_of(actor.GetPositionCoordinate()),
            self.place_of(actor.GetPosition2Coordinate()),
        ]
        return np.sort(np.rint(corners), axis=0)

    def _lights(self, lights: list[Vtk]) -> Iterator[Light]:
        camera = self.camera
        for light in lights:
            color, power = np.clip(light.GetDiffuseColor(), 0, 1), light.GetIntensity()
            position, focus = np.array([light.GetTransformedPosition(), light.GetTransformedFocalPoint()])
            if light.LightTypeIsHeadlight():
                position, focus = camera.eye, camera.target
            elif light.LightTypeIsCameraLight():  # There the eye is at z = 1, and looks at the origin.
                own = np.array([light.GetPosition(), light.GetFocalPoint()]) * (1, -1, -1)
                position, focus = camera.target + self.lens.GetDistance() * own @ camera.axes
            if power <= 0 or (position == focus).all():
                continue
            casts = not light.LightTypeIsHeadlight()
            if not light.GetPositional():
                yield self._sun(position - focus, color, power, casts)
                continue
            lamp: dict[str, Any] = {"attenuation": light.GetAttenuationValues(), "casts_shadow": False}
            if (cone := light.GetConeAngle()) < 90:  # Of lamps, only these cast shadows in VTK.
                lamp |= {
                    "aim": focus - position,
                    "cone": max(cone, 0),
                    "focus": light.GetExponent(),
                    "casts_shadow": casts,
                }
            yield Light(position, color=color, intensity=power, **lamp)

    @staticmethod
    def _sun(direction: Floats, color: Any, power: float, casts: bool = False) -> Light:
        return Light(direction=direction, color=color, intensity=power, casts_shadow=casts)


def lens_like(other: Vtk) -> Vtk:
    lens = vtkCamera()
    if other is not None:
        lens.DeepCopy(other)
    return lens


def aim(lens: Vtk, camera: Camera, bounds: Floats) -> None:
    """Make the `vtkCamera` see what ours does."""
    lens.SetPosition(camera.eye)
    lens.SetFocalPoint(camera.target)
    lens.SetViewUp(-camera.axes[1])
    lens.SetWindowCenter(0, 0)
    lens.SetUseHorizontalViewAngle(False)
    lens.SetViewAngle(camera.fov)
    lens.SetParallelProjection(camera.is_orthographic)
    lens.SetParallelScale((camera.height or 2) / 2)
    _reset_range(lens, bounds)


def reset(lens: Vtk, bounds: Floats, size: tuple[int, int]) -> None:
    """As `vtkRenderer::ResetCamera`: frame the ball round the bounds, from the same side."""
    if (bounds[0] > bounds[1]).any():
        return
    lens.SetViewAngle(30)
    lens.SetWindowCenter(0, 0)
    model = matrix_of(lens.GetModelTransformMatrix())
    bounds = np.sort(bounds @ model[:3, :3].T + model[:3, 3], axis=0)
    radius = scale = float(np.linalg.norm(bounds[1] - bounds[0]) or 1) / 2
    aspect, slope = size[0] / size[1], math.tan(math.radians(15))
    if aspect < 1:
        scale /= aspect
    if (aspect >= 1) == bool(lens.GetUseHorizontalViewAngle()):
        slope *= min(aspect, 1 / aspect)
    normal, up = np.array(lens.GetViewPlaneNormal()), np.array(lens.GetViewUp())
    if abs(normal @ up) > 0.999:
        lens.SetViewUp(-up[2], up[0], up[1])
    lens.SetFocalPoint(bounds.mean(axis=0))
    lens.SetPosition(bounds.mean(axis=0) + normal * radius / math.sin(math.atan(slope)))
    lens.SetParallelScale(scale)
    _reset_range(lens, bounds)


def _reset_range(lens: Vtk, bounds: Floats) -> None:
    """Wide enough for all of the bounds."""
    if (bounds[0] <= bounds[1]).all():
        middle = (bounds.mean(axis=0) - lens.GetPosition()) @ lens.GetDirectionOfProjection()
        reach = float(np.linalg.norm(bounds[1] - bounds[0])) + 0.02 * abs(middle)
        lens.SetClippingRange(max(middle - reach, 1e-3 * (middle + reach)), middle + reach)


def _camera_of(lens: Vtk, size: tuple[int, int]) -> tuple[Camera, tuple[int, int, int, int]]:
    half = (
        lens.GetParallelScale()
        if lens.GetParallelProjection()
        else math.tan(math.radians(lens.GetViewAngle()) / 2)
    )
    if lens.GetUseHorizontalViewAngle() and not lens.GetParallelProjection():
        half *= size[1] / size[0]
    eye, target = np.array([lens.GetPosition(), lens.GetFocalPoint()])
    shift = np.multiply(lens.GetWindowCenter(), size) / (2, -2)  # Of the box's centre from the axis.
    if lens.GetParallelProjection():
        camera = Camera(eye, target, lens.GetViewUp(), 30, size, 2 * half)
        # VTK's near plane may lie behind the eye.
        step = np.append(shift / camera.focal_length, min(lens.GetClippingRange()[0], 0)) @ camera.axes
        if step.any():
            camera = Camera(eye + step, target + step, camera.up, 30, size, 2 * half)
            lens.SetClippingRange(np.subtract(lens.GetClippingRange(), min(lens.GetClippingRange()[0], 0)))
        return camera, (0, 0, *size)
    steps = np.rint(shift).astype(int)
    width, height = (size + 2 * np.abs(steps)).tolist()
    fov = 2 * math.degrees(math.atan(half * height / size[1]))
    left, top = (np.abs(steps) + steps).tolist()
    return Camera(eye, target, lens.GetViewUp(), fov, (width, height)), (left, top, *size)
