"""The painter's algorithm to vectors: every polygon in view, hidden or not, from the back to the front."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Indices, Ints, dots, steps_of, take_runs
from planecut.display_list.items import Item, Polygons
from planecut.drawing import Drawing
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.paths import Paths
from planecut.geometry.planar import area_vectors
from planecut.geometry.projection import clipped_to_pixels, frustum_heights, homogeneous, view_vectors
from planecut.options.settings import Settings
from planecut.raster import ink
from planecut.raster.frames import Frame
from planecut.raster.ordering import faces_by_depth, tree_of
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.shading import shaded_colors
from planecut.scene.sides import turned_away
from planecut.vector.object_lines import all_ink
from planecut.vector.surface_colors import SurfaceColors
from planecut.visibility.kernel import Rings
from planecut.visibility.occluders import Occluders

_LEAST_AREA = 1e-9  # Square pixels. A polygon seen edge-on would still get the stroke that closes its seams.


def draw(scene: Scene, camera: Camera, settings: Settings) -> Drawing:
    rings, faces = _polygons(scene, camera, settings)
    areas = rings.signed_areas()
    # With y down, a face that looks at the eye has a negative area.
    shown = (-areas if settings["cull"] else np.abs(areas)) > _LEAST_AREA
    kept = np.flatnonzero(shown & (scene.face_colors[faces, 3] > 0) & ~turned_away(scene, camera)[faces])
    rings, faces = rings.take(kept), faces[kept]
    colors, varied = scene.face_colors[faces], SurfaceColors(scene, camera, settings["threads"], smooth=False)
    if varied.vary:
        pieces = varied.pieces(Rings(rings, faces, np.zeros_like(faces)))
        (rings, faces, _), colors = pieces.rings, pieces.colors
    if settings["style"] != "unlit":
        colors = shaded_colors(scene, camera, faces, settings["threads"], unlit=colors)
    items = [Polygons(rings, colors, "faces"), *_lines_and_points(scene, camera, settings)]
    return Drawing(camera.size, items, background=settings["background"])


def _polygons(scene: Scene, camera: Camera, settings: Settings) -> tuple[Paths, Indices]:
    """Rings in the picture, in paint order, and the face of each."""
    order = settings["order"] or "bsp"
    if order == "bsp":
        tree = tree_of(scene, settings["threads"]).tree
        fragments = tree.order(camera)
        indices, offsets = take_runs(tree.offsets, fragments)
        corners, faces = tree.points[indices], tree.sources[fragments]
    else:
        faces, indices, offsets = _unfolded(scene, camera, faces_by_depth(scene, camera, order))
        corners = scene.vertices[scene.corners[indices]]
    points = homogeneous(camera, corners)
    for wall in np.flatnonzero((frustum_heights(camera, points) < 0).any(axis=0)):
        blend, offsets, kept = clip_polygons(offsets, frustum_heights(camera, points)[:, wall])
        points, faces = blend.of(points), faces[kept]
    return Paths(clipped_to_pixels(camera, points), offsets), faces


def _unfolded(scene: Scene, camera: Camera, faces: Indices) -> tuple[Indices, Ints, Ints]:
    """Faces, corners and offsets. A face that shows both its sides overflows its outline, so is split."""
    leans = dots(area_vectors(scene.triangles), view_vectors(camera, scene.triangles[:, 0]))
    fronts, backs = (
        np.bincount(scene.triangle_faces, side, scene.face_count) for side in (leans < 0, leans > 0)
    )
    is_folded = fronts * backs > 0
    owners, steps = steps_of(np.where(is_folded, np.diff(scene.triangle_offsets), 1)[faces])
    faces = faces[owners]
    triangles = scene.triangle_offsets[faces] + steps
    corners = np.append(np.arange(len(scene.corners)), scene.triangle_corners)
    bounds = np.append(scene.offsets, len(scene.corners) + 3 * np.arange(1, len(leans) + 1))
    indices, offsets = take_runs(bounds, np.where(is_folded[faces], scene.face_count + triangles, faces))
    return faces, corners[indices], offsets


def _lines_and_points(scene: Scene, camera: Camera, settings: Settings) -> Iterator[Item]:
    """What is visible of them, to go on top: a stroke is wider than the place that it has in the order."""
    if not scene.has_ink:
        return
    opacities = scene.face_colors[:, 3]
    if np.isin(opacities, (0, 1)).all():
        occluders = Occluders.of(scene, camera, opacities, settings["cull"], settings["threads"])
        yield from (item for _, item in all_ink(scene, occluders, settings))
        return
    # On top of translucent faces, they must take on the colour of those that they lie behind.
    frame = Frame(scene, camera, settings)
    for marks in ink.visible_marks(scene, frame):
        yield from marks.items(scene)
