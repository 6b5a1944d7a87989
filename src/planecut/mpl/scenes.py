"""A scene in a depth axes: its objects as stock artists."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_points, normalized, offsets_of, split_runs
from planecut.base.lengths import PaperScale
from planecut.base.pens import Pen
from planecut.base.units import POINTS_PER
from planecut.errors import InputError
from planecut.mpl import internals
from planecut.mpl.annotations import SceneAnnotations
from planecut.mpl.axes import adopt
from planecut.mpl.bands import STEP, BandPieces, in_color_bands
from planecut.mpl.outlines import PEN_POINTS, SceneOutline, line_style
from planecut.mpl.shown import Shown
from planecut.options.furniture import FURNITURE
from planecut.options.paper_lengths import scene_on, settings_on
from planecut.options.settings import FILLED_STYLES, Settings
from planecut.picture import Picture
from planecut.scene.camera import planes_of
from planecut.scene.field_lines import with_field_lines
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.section import cut
from planecut.scene.smoothing import corner_normals

_PAPER = PaperScale(POINTS_PER["px"] / PEN_POINTS)
_LIGHT = normalized(np.array([-0.15, -0.6, 0.8]))  # It is fixed to the data, as Matplotlib's own light is.
_DARKEST = 0.35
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
            outline = SceneOutline(Scene(scene.meshes), settings)
            self.artists += [outline, *outline.visible.values()]
        for artist in self.artists:
            axes.add_collection(artist, autolim=False)
        for dots in scene.points:
            size = (dots.size * PEN_POINTS) ** 2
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
                **line_style(Pen("black", lines.width, lines.dashes)) | {"colors": lines.colors},
            )
