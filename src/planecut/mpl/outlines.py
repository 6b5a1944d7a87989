"""A scene's outline and hidden lines in a depth axes, found anew for each view."""

from typing import Any

import numpy as np
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from planecut.base.arrays import Floats, Indices, normalized, offsets_of, split_runs
from planecut.base.colors import as_color
from planecut.base.pens import Pen
from planecut.errors import InputError
from planecut.mpl import internals
from planecut.mpl.order import ON_TOP
from planecut.options.pens import EDGE_KINDS, pens_for
from planecut.options.settings import Settings, shows_hidden
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector.edges import edges
from planecut.vector.edges.result import Edges

PEN_POINTS = 0.55  # To a pixel of a pen: a panel is smaller than a picture, and thin lines must still print.
_THINNEST = 0.5
_LIFT = 2e-3  # Of the scene's size. Outlines come this far toward the eye, off the faces that they lie on.


def line_style(pen: Pen) -> dict[str, Any]:
    width = max(pen.width * PEN_POINTS, _THINNEST)
    dashes = [dash * PEN_POINTS / width for dash in pen.dashes] * (1 + len(pen.dashes) % 2)
    style = {"colors": [as_color(pen.color)], "linewidths": width, "capstyle": "round", "joinstyle": "round"}
    return style | ({"linestyles": [(0, dashes)]} if dashes else {})


class SceneOutline(Line3DCollection):  # type: ignore[misc]
    """The hidden lines, over all else. For each new view it also sets the visible ones, which have depth."""

    def __init__(self, scene: Scene, settings: Settings) -> None:
        pens, style = pens_for(settings), settings["style"]
        self._shows_hidden = shows_hidden(settings) and "hidden" in pens
        super().__init__([], **line_style(pens.get("hidden", Pen())))
        setattr(self, ON_TOP, True)
        self._scene, self._view = scene, b""
        self._crease = 0 if style == "wireframe" and settings["crease"] is None else settings["crease"]
        self.visible = {
            kind: Line3DCollection([], **line_style(pens[kind])) for kind in EDGE_KINDS if kind in pens
        }

    def do_3d_projection(self) -> Any:
        if self._view != (view := self.axes.M.tobytes()):
            camera = _camera_of(self.axes, self._scene)
            found = edges(self._scene, camera, self._crease).select(self.visible)
            for kind, artist in self.visible.items():
                own = found.select(kind)
                artist.set_segments(_in_space(own, own.visible, own.visible_segments))
            if self._shows_hidden:
                self.set_segments(_in_space(found, found.hidden, found.hidden_segments))
            self._view = view
        return super().do_3d_projection()


def _camera_of(axes: Any, scene: Scene) -> Camera:
    """One with the axes' eye. What hides what depends on nothing else, however the axes stretch the data."""
    if not internals.is_linear(axes):
        raise InputError("a scene's outline needs axes with linear scales")
    centre, radius = scene.bounds.mean(axis=0), float(np.linalg.norm(np.ptp(scene.bounds, axis=0))) / 2
    across, up, _, weight = axes.M
    if weight[:3].any():
        rows = np.array([across, up, weight])
        eye = np.linalg.solve(rows[:, :3], -rows[:, 3])
        sine = min(1.05 * radius / float(np.linalg.norm(eye - centre)), 0.99)
        options: dict[str, Any] = {"fov": 2 * np.degrees(np.arcsin(sine))}
    else:
        eye = centre + 2 * radius * normalized(np.cross(across[:3], up[:3])) * internals.handedness(axes)
        options = {"height": 2.1 * radius}
    return Camera(eye, centre, np.eye(3)[np.abs(eye - centre).argmin()], **options)


def _in_space(found: Edges, polylines: list[Floats], rows: list[Indices]) -> list[Floats]:
    """Each point of the picture goes to where its ray passes the segment that it came from."""
    if not polylines:
        return []
    segments = found.segments.world[np.concatenate([np.append(own, own[-1]) for own in rows])]
    origins, rays = found.camera.rays(np.concatenate(polylines))
    rays, along = normalized(rays), segments[:, 1] - segments[:, 0]
    sideways, wanted = np.cross(rays, along), np.cross(rays, origins - segments[:, 0])
    weights = (wanted * sideways).sum(axis=1) / (sideways**2).sum(axis=1).clip(1e-300)
    depths = ((segments[:, 0] + along * weights.clip(0, 1)[:, None] - origins) * rays).sum(axis=1)
    lift = _LIFT * np.linalg.norm(np.ptp(found.model.scene.bounds, axis=0))
    return split_runs(origins + rays * (depths - lift)[:, None], offsets_of([len(own) for own in polylines]))
