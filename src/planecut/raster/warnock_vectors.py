"""Warnock's subdivision as lines, over the exact picture that its squares converge to."""

from planecut.display_list.items import Pen, Strokes
from planecut.drawing import Drawing
from planecut.geometry.paths import Paths
from planecut.options.settings import Settings
from planecut.raster.warnock import ruling
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector import exact


def draw(scene: Scene, camera: Camera, settings: Settings) -> Drawing:
    drawing = exact.draw(scene, camera, {**settings, "method": "exact", "subdivision": False})
    lines, color = ruling(scene, camera, settings)
    if len(lines):
        drawing.items.append(Strokes(Paths.uniform(lines), Pen(color, 0.5), "subdivision"))
    return drawing
