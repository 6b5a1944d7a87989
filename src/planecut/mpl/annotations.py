"""A scene's labels, arrows and dimensions in a 3D axes, drawn anew for each view."""

import copy
from typing import Any

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.transforms import Affine2D

from planecut.base.arrays import Floats, normalized
from planecut.base.lengths import PaperScale, as_extent
from planecut.base.units import POINTS_PER
from planecut.errors import InputError
from planecut.figure.annotation_parts import text_of
from planecut.figure.overlays import overlay
from planecut.mpl import internals
from planecut.mpl.order import ON_TOP
from planecut.mpl.painting import RendererBackend
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene


class SceneAnnotations(Artist):
    """They lie over the other artists, and the scene's own faces hide them.

    Args:
        font_size: in points, unless the settings give one.
    """

    def __init__(self, scene: Scene, settings: Settings, font_size: float) -> None:
        super().__init__()
        setattr(self, ON_TOP, True)
        self.set_in_layout(False)
        self.set_clip_on(False)
        notes = [copy.copy(item) for item in scene.annotations]
        for item in notes:  # The axes may stretch the scene, which must not change what they say.
            item.text = text_of(item, scene.unit)
        self._scene = Scene([*scene.meshes, *notes])
        size = settings["font_size"] or as_extent(f"{font_size}pt", "font_size")
        self._settings: Settings = {**settings, "font_size": size}

    def points_per_unit(self) -> float:
        return POINTS_PER["px"]

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, renderer: Any) -> None:
        if not self.get_visible() or internals.only_measures(renderer):
            return
        axes: Any = self.axes
        if not internals.is_linear(axes):
            raise InputError("a scene's annotations need axes with linear scales")
        # In CSS pixels, with y down, round the point that the axes look at.
        box, pixel = axes.figure.bbox, axes.figure.dpi / 72 * POINTS_PER["px"]
        projection = axes.transData.get_affine().get_matrix() @ axes.M[[0, 1, 3]]
        weight = projection[2, :3]
        centre = projection[:2, :3] @ weight / (weight @ weight) if weight.any() else box.get_points().mean(0)
        side = 2 * int(np.abs(box.get_points() - centre).max() / pixel + 1)
        to_display = Affine2D().translate(-side / 2, -side / 2).scale(pixel, -pixel).translate(*centre)
        matrix, camera = _eye_space(to_display.inverted().get_matrix() @ projection, side, axes, self._scene)
        page = np.sort(to_display.inverted().transform(box.get_points()), axis=0)
        items = overlay(self._scene.transformed(matrix), camera, self._settings, PaperScale(1, True), page)
        self.set_transform(to_display)
        backend = RendererBackend(self, renderer, 1, POINTS_PER["px"], {})
        for item in items:
            backend.draw(item)
        self.stale = False


def _eye_space(projection: Floats, side: int, axes: Any, scene: Scene) -> tuple[Floats, Camera]:
    """An affine map, and a camera that sees its result as the 3 x 4 projection sees the data."""
    weight = projection[2]
    across, down = projection[:2] - weight * side / 2
    fov, height = 30.0, None
    if weight[:3].any():
        focal = np.linalg.norm(np.cross(across[:3], weight[:3])) / (weight[:3] @ weight[:3])
        rows, fov = [across / focal, down / focal, weight], 2 * np.degrees(np.arctan(side / 2 / focal))
    else:
        across, down, height = across / weight[3], down / weight[3], side
        ahead = (
            normalized(np.cross(across[:3], down[:3]))
            * np.linalg.norm(across[:3])
            * internals.handedness(axes)
        )
        depths = np.vstack([scene.used_vertices, *(item.reach for item in scene.annotations)]) @ ahead
        rows = [across, down, np.append(ahead, np.ptp(depths) + side - depths.min())]
    camera = Camera((0, 0, 0), (0, 0, 1), (0, -1, 0), fov, (side, side), height)
    return np.array([*rows, (0, 0, 0, 1)]), camera
