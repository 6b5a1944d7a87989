"""A bar of a round length."""

from planecut.base.units import UNITS
from planecut.errors import InputError
from planecut.figure.blocks import Block, Theme, corners_of, filled
from planecut.figure.ticks import round_below, with_unit
from planecut.figure.typesetting import typeset
from planecut.geometry.projection import divisors_of
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

_SCALE_BAR = "scale bar"
_METRIC = ("km", "m", "mm", "um")


def scale_bar(scene: Scene, camera: Camera, length: float | None, room: float, theme: Theme) -> Block:
    """In perspective it holds at the depth of the scene's centre."""
    depth = float(divisors_of(camera, scene.bounds.mean(axis=0)))
    if depth <= 0:
        raise InputError("a scale bar needs the scene's centre in front of the camera, or ortho=True")
    pixels = camera.focal_length / depth
    length = shown = length or round_below(room / pixels)
    unit = scene.unit
    if unit in _METRIC:
        millimetres = length * UNITS[unit]
        unit = next((name for name in _METRIC if millimetres >= 0.999 * UNITS[name]), _METRIC[-1])
        shown = millimetres / UNITS[unit]
    em, end = theme.font_size, length * pixels
    bar = filled([corners_of([(0, 0), (end, 0.3 * em)])], theme.color, _SCALE_BAR)
    label = typeset(with_unit(shown, unit), theme, _SCALE_BAR).at((end / 2, -0.1 * em), (0.5, 1))
    return Block.of([bar, label])
