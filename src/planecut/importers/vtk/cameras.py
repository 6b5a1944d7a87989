"""A `vtkCamera`: copied, placed as VTK would place it, and as a `Camera`."""

import math

import numpy as np
from vtkmodules.vtkRenderingCore import vtkCamera

from planecut.base.arrays import Floats
from planecut.importers.vtk.arrays import Vtk, matrix_of
from planecut.scene.camera import Camera
from planecut.scene.transforms import transformed_points


def copy_of_camera(other: Vtk) -> Vtk:
    vtk_camera = vtkCamera()
    if other is not None:
        vtk_camera.DeepCopy(other)
    return vtk_camera


def aim(vtk_camera: Vtk, camera: Camera, bounds: Floats) -> None:
    """Make the `vtkCamera` see what ours does."""
    vtk_camera.SetPosition(camera.eye)
    vtk_camera.SetFocalPoint(camera.target)
    vtk_camera.SetViewUp(-camera.axes[1])
    vtk_camera.SetWindowCenter(0, 0)
    vtk_camera.SetUseHorizontalViewAngle(False)
    vtk_camera.SetViewAngle(camera.fov)
    vtk_camera.SetParallelProjection(camera.is_orthographic)
    vtk_camera.SetParallelScale((camera.height or 2) / 2)
    _reset_range(vtk_camera, bounds)


def reset(vtk_camera: Vtk, bounds: Floats, size: tuple[int, int]) -> None:
    """As `vtkRenderer::ResetCamera`: frame the ball round the bounds, from the same side."""
    if (bounds[0] > bounds[1]).any():
        return
    vtk_camera.SetViewAngle(30)
    vtk_camera.SetWindowCenter(0, 0)
    model = matrix_of(vtk_camera.GetModelTransformMatrix())
    bounds = np.sort(transformed_points(bounds, model), axis=0)
    radius = scale = float(np.linalg.norm(bounds[1] - bounds[0]) or 1) / 2
    aspect, slope = size[0] / size[1], math.tan(math.radians(15))
    if aspect < 1:
        scale /= aspect
    if (aspect >= 1) == bool(vtk_camera.GetUseHorizontalViewAngle()):
        slope *= min(aspect, 1 / aspect)
    normal, up = np.array(vtk_camera.GetViewPlaneNormal()), np.array(vtk_camera.GetViewUp())
    if abs(normal @ up) > 0.999:
        vtk_camera.SetViewUp(-up[2], up[0], up[1])
    vtk_camera.SetFocalPoint(bounds.mean(axis=0))
    vtk_camera.SetPosition(bounds.mean(axis=0) + normal * radius / math.sin(math.atan(slope)))
    vtk_camera.SetParallelScale(scale)
    _reset_range(vtk_camera, bounds)


def _reset_range(vtk_camera: Vtk, bounds: Floats) -> None:
    """Wide enough for all of the bounds."""
    if (bounds[0] <= bounds[1]).all():
        middle = (bounds.mean(axis=0) - vtk_camera.GetPosition()) @ vtk_camera.GetDirectionOfProjection()
        reach = float(np.linalg.norm(bounds[1] - bounds[0])) + 0.02 * abs(middle)
        vtk_camera.SetClippingRange(max(middle - reach, 1e-3 * (middle + reach)), middle + reach)


def camera_like(vtk_camera: Vtk, size: tuple[int, int]) -> tuple[Camera, tuple[int, int, int, int]]:
    half = (
        vtk_camera.GetParallelScale()
        if vtk_camera.GetParallelProjection()
        else math.tan(math.radians(vtk_camera.GetViewAngle()) / 2)
    )
    if vtk_camera.GetUseHorizontalViewAngle() and not vtk_camera.GetParallelProjection():
        half *= size[1] / size[0]
    eye, target = np.array([vtk_camera.GetPosition(), vtk_camera.GetFocalPoint()])
    shift = np.multiply(vtk_camera.GetWindowCenter(), size) / (2, -2)  # Of the box's centre from the axis.
    if vtk_camera.GetParallelProjection():
        camera = Camera(eye, target, vtk_camera.GetViewUp(), 30, size, 2 * half)
        # VTK's near plane may lie behind the eye.
        step = np.append(shift / camera.focal_length, min(vtk_camera.GetClippingRange()[0], 0)) @ camera.axes
        if step.any():
            camera = Camera(eye + step, target + step, camera.up, 30, size, 2 * half)
            vtk_camera.SetClippingRange(
                np.subtract(vtk_camera.GetClippingRange(), min(vtk_camera.GetClippingRange()[0], 0))
            )
        return camera, (0, 0, *size)
    steps = np.rint(shift).astype(int)
    width, height = (size + 2 * np.abs(steps)).tolist()
    fov = 2 * math.degrees(math.atan(half * height / size[1]))
    left, top = (np.abs(steps) + steps).tolist()
    return Camera(eye, target, vtk_camera.GetViewUp(), fov, (width, height)), (left, top, *size)
