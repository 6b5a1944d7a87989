"""A scene in a depth axes: its objects as stock artists, and lines that follow the view."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, Indices, as_points, normalized, offsets_of, split_runs
from planecut.base.colors import as_color
from planecut.base.lengths import PaperScale
from planecut.base.pens import Pen
from planecut.base.units import POINTS_PER
from planecut.errors import InputError
from planecut.mpl import internals
from planecut.mpl.annotations import SceneAnnotations
from planecut.mpl.axes import adopt
from planecut.mpl.bands import STEP, BandPieces, in_color_bands
from planecut.mpl.order import ON_TOP
from planecut.mpl.shown import Shown
from planecut.options.furniture import FURNITURE
from planecut.options.paper_lengths import scene_on, settings_on
from planecut.options.pens import EDGE_KINDS, pens_for
from planecut.options.settings import FILLED_STYLES, Settings
from planecut.picture import Picture
from planecut.scene.camera import Camera, planes_of
from planecut.scene.field_lines import with_field_lines
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.section import cut
from planecut.scene.smoothing import corner_normals
from planecut.vector.edges import edges
from planecut.vector.edges.result import Edges

_POINTS = 0.55  # To a pixel of a pen: a panel is smaller than a picture, and thin lines must still print.
_THINNEST = 0.5
_PAPER = PaperScale(POINTS_PER["px"] / _POINTS)
_LIGHT = normalized(np.array([-0.15, -0.6, 0.8]))  # It is fixed to the data, as Matplotlib's own light is.
_DARKEST = 0.35
_LIFT = 2e-3  # Of the scene's size. Outlines come this far toward the eye, off the faces that they lie on.
_UNDRAWN = (
    "shadows",
    "slices",
    "ambient_occlusion",
    "floor",
    "cull",
    "hatch_spacing",
    "background",
    *FURNITURE,
)


class ShownScene(Shown):
    """What `show` adds to a 3D axes.

    Attributes:
        artists: the collections that it is made of.
    """

    def __init__(self, picture: Picture, axes: Any) -> None:
        scene, settings = scene_on(_PAPER, picture.scene), settings_on(_PAPER, picture.settings)
        refused = [name for name in _UNDRAWN if settings.get(name)]
        refused += ["hatched"] * (settings["style"] == "hatched")
        if refused:
            raise InputError(f"a 3D axes cannot draw {refused[0]}: show the picture in a 2D axes")
        super().__init__(scene.color_scales)
        self.axes, had_data = axes, axes.has_data()
        adopt(axes)
        planes = planes_of(settings["section"], scene, picture.camera)
        scene = with_field_lines(scene, picture.camera, planes)
        scene = cut(scene, planes).capped if planes else scene
        self.artists: list[Artist] = [*_faces(scene, settings), *_lines(scene)]
        if scene.face_count and (
            settings["outline"] or settings["hidden"] or settings["style"] not in FILLED_STYLES
        ):
            outline = _Outline(Scene(scene.meshes), settings)
            self.artists += [outline, *outline.visible.values()]
        for artist in self.artists:
            axes.add_collection(artist, autolim=False)
        for dots in scene.points:
            size = (dots.size * _POINTS) ** 2
            self.artists.append(axes.scatter(*dots.vertices.T, s=size, c=dots.colors, lw=0, depthshade=False))
        if scene.annotations:
            self.artists.append(axes.add_artist(SceneAnnotations(scene, settings, rcParams["font.size"])))
        shown = [scene.bounds] * bool(len(scene.used_vertices)) + [item.reach for item in scene.annotations]
        if shown:
            axes.auto_scale_xyz(*np.vstack(shown).T, had_data)
            if not had_data:
                axes.set_aspect("equal", adjustable="datalim")

    def project(self, points: ArrayLike) -> Floats:
        """(..., 3) points in space as (..., 2) coordinates for `axes.transData`, in the present view."""
        rows = internals.scaled(self.axes, as_points(np.reshape(points, (-1, 3)), "points"))
        weighted = np.column_stack([rows, np.ones(len(rows))]) @ self.axes.get_proj().T
        return np.reshape(weighted[:, :2] / weighted[:, 3:], (*np.shape(points)[:-1], 2))

    def remove(self) -> None:
        for artist in self.artists:
            artist.remove()


def _faces(scene: Scene, settings: Settings) -> Iterator[Artist]:
    """One collection for each mesh. In a line drawing they are white, and only hide things."""
    if not scene.face_count:
        return
    normals = normalized(corner_normals(scene, settings["shading"]))
    shades = 1 - (1 - _DARKEST) * (1 - normals @ _LIGHT) / 2
    starts = offsets_of([len(mesh.corners) for mesh in scene.meshes])
    for mesh, own in zip(scene.meshes, split_runs(shades, starts), strict=True):
        if mesh.face_count:
            if settings["style"] in FILLED_STYLES:
                polygons, colors = _shaded(mesh, own if settings["style"] == "shaded" else np.ones(len(own)))
            else:
                polygons, colors = list(Scene(mesh).triangles), np.ones((1, 4))
            yield Poly3DCollection(polygons, facecolors=colors, edgecolors="none")


def _shaded(mesh: Mesh, shades: Floats) -> tuple[list[Floats], Floats]:
    alone = Scene(mesh)
    triangles, corners, colors = alone.triangles, alone.triangle_corners, mesh.colors[alone.triangle_faces]
    if mesh.corner_colors is not None and mesh.color_scale is None:
        pieces, blends = in_color_bands(triangles, (mesh.corner_colors[:, :3] * shades[:, None])[corners])
        return pieces.polygons(), np.column_stack([blends, colors[pieces.sources, 3]])
    field = None if mesh.color_scale is None else mesh.corner_scalars
    values = np.column_stack([shades / STEP, np.zeros(len(shades)) if field is None else field])
    pieces = BandPieces.of(np.concatenate([triangles, values[corners]], axis=2)).cut(
        0, np.arange(1 / STEP) + 0.5
    )
    if mesh.color_scale is None or field is None:
        colors = colors[pieces.sources]
    else:
        steps = mesh.color_scale.coarsened(2 * STEP)
        pieces = pieces.cut(1, steps.thresholds)
        means = pieces.means()[:, 1]
        colors = np.where(np.isfinite(means)[:, None], steps.colors[steps.at(means)], colors[pieces.sources])
    colors[:, :3] *= (np.rint(pieces.means()[:, :1]) * STEP).clip(0, 1)
    return pieces.polygons(), colors


def _lines(scene: Scene) -> Iterator[Artist]:
    for lines in scene.lines:
        if len(lines.colors):
            yield Line3DCollection(
                lines.polylines,
                **_style_of(Pen("black", lines.width, lines.dashes)) | {"colors": lines.colors},
            )


def _style_of(pen: Pen) -> dict[str, Any]:
    width = max(pen.width * _POINTS, _THINNEST)
    dashes = [dash * _POINTS / width for dash in pen.dashes] * (1 + len(pen.dashes) % 2)
    style = {"colors": [as_color(pen.color)], "linewidths": width, "capstyle": "round", "joinstyle": "round"}
    return style | ({"linestyles": [(0, dashes)]} if dashes else {})


class _Outline(Line3DCollection):  # type: ignore[misc]
    """The hidden lines, over all else. For each new view it also sets the visible ones, which have depth."""

    def __init__(self, scene: Scene, settings: Settings) -> None:
        pens, style = pens_for(settings), settings["style"]
        is_asked = style in ("technical", "wireframe") if settings["hidden"] is None else settings["hidden"]
        self._shows_hidden = is_asked and "hidden" in pens
        super().__init__([], **_style_of(pens.get("hidden", Pen())))
        setattr(self, ON_TOP, True)
        self._scene, self._view = scene, b""
        self._crease = 0 if style == "wireframe" and settings["crease"] is None else settings["crease"]
        self.visible = {
            kind: Line3DCollection([], **_style_of(pens[kind])) for kind in EDGE_KINDS if kind in pens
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
