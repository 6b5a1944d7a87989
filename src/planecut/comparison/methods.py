"""Every method on one view, each checked against the exact kernel."""

from functools import cached_property
from typing import Any, Unpack

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Bools, Bytes, Indices
from planecut.base.atomic import PathLike, protecting
from planecut.comparison.indexes import IndexFigures, index_figures
from planecut.comparison.report import Trial, sheet_of, text_of
from planecut.display_list.page import check_size
from planecut.errors import LimitError
from planecut.geometry.scan import UNDECIDED, labels_at
from planecut.options.declaration import takes_options
from planecut.options.settings import VisibilityOptions, settings_of
from planecut.options.viewpoint import camera_for
from planecut.picture import render
from planecut.scene.camera import Camera
from planecut.scene.exact_shapes import ExactShape
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.visibility.kernel import Visibility

PANEL_SIZE = (400, 400)
METHODS: dict[str, dict[str, Any]] = {
    "exact": {"method": "exact"},
    "zbuffer": {"method": "zbuffer"},
    "zbuffer, BSP front to back": {"method": "zbuffer", "order": "bsp"},
    "warnock": {"method": "warnock"},
    "ray": {"method": "ray", "shadows": False},
    "painter, BSP order": {"method": "painter"},
    "painter, by nearest": {"method": "painter", "order": "nearest"},
    "painter, by centre": {"method": "painter", "order": "centre"},
    "painter, by farthest": {"method": "painter", "order": "farthest"},
}
"""The options of `render` for each panel. All draw the same picture, so rays cast no shadows."""

BOUNDARY = 0.01
"""Pixels. This close to a face's boundary, either side of it is right."""

_AROUND = [
    (0.5 + BOUNDARY * turn.real, 0.5 + BOUNDARY * turn.imag) for turn in np.exp(np.arange(8) * np.pi / 4 * 1j)
]


class Comparison:
    """What `planecut.compare` finds.

    Attributes:
        trials: by the method's name, its picture `rgba`, its `wrong` pixels as a mask, its `seconds` and its
            `overdraw`.
        refusals: why a method that is not among them could not draw this view.
        indexes: for each kind of `Index`, its build time and memory, the nodes and triangles that a ray
            tests, and rays a second.
    """

    def __init__(self, scene: Scene, camera: Camera, cull: bool, threads: int | None) -> None:
        self.scene, self.camera = scene, camera
        self.trials: dict[str, Trial] = {}
        self.refusals: dict[str, str] = {}
        # The ray method is to draw the same faces as the others.
        objects = [item.tessellation() if isinstance(item, ExactShape) else item for item in scene.objects]
        scene = Scene(objects, up=scene.up, lights=scene.lights)
        truth = ExactFaces(scene, camera, cull, threads)
        one_pixel = Camera(camera.eye, camera.target, size=(1, 1))
        for done, (name, options) in enumerate(METHODS.items()):
            jobs.report("comparing", done / len(METHODS))
            picture = render(Scene(scene), camera, colorbar=False, cull=cull, threads=threads, **options)
            try:
                # Imports are no method's work, and a scene of its own shares nothing that another has cached.
                _ = render(Mesh(np.eye(3), [(0, 1, 2)]), one_pixel, **options).rgba
                stats, wrong = picture.stats, truth.wrong(picture.faces)
            except LimitError as error:
                self.refusals[name] = str(error)
            else:
                self.trials[name] = Trial(name, picture.rgba, wrong, stats["seconds"], stats.get("overdraw"))
        self.indexes: list[IndexFigures] = index_figures(scene, camera, threads)

    @cached_property
    def rgba(self) -> Bytes:
        """The sheet: each picture with its wrong pixels in red, and the table of the index kinds."""
        return sheet_of(self.camera.size, {name: self.trials.get(name) for name in METHODS}, self.indexes)

    def save(self, path: PathLike) -> None:
        """Write the sheet of all pictures and figures to `path`, as an image such as a PNG."""
        from planecut.writers.pixels import write_colors

        with protecting(self.scene.sources):
            write_colors(self.rgba, path)

    def __str__(self) -> str:
        return text_of(self.trials, self.refusals, self.indexes)

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.trials)} methods, {len(self.indexes)} indexes>"

    def _repr_png_(self) -> bytes:
        from planecut.writers.pixels import png_of

        return png_of(self.rgba)


@takes_options
def compare(
    scene: SceneLike, camera: Camera | None = None, **options: Unpack[VisibilityOptions]
) -> Comparison:
    """Draw one view by every method, and measure every kind of index. Print the result, or save its sheet.

    A pixel is wrong if its face differs from the exact view's, and no boundary lies within 0.01 px of its
    centre. Faces whose texture has holes are not judged, and exact shapes are compared as their meshes. Rays
    cast no shadows here, so that all methods are timed on the same picture, each from a cold start.

    Args:
        camera: by default the scene's own, or else one that frames it in 400 x 400 pixels.
    """
    scene, settings = as_scene(scene), settings_of(options)
    camera = camera_for(scene, camera, {}, usual_size=PANEL_SIZE)
    check_size(camera.size)
    return Comparison(scene, camera, settings["cull"], settings["threads"])


class ExactFaces:
    """What the exact view shows at each pixel's centre, with translucent faces taken as opaque."""

    def __init__(self, scene: Scene, camera: Camera, cull: bool = False, threads: int | None = None) -> None:
        drawn = (scene.face_colors[:, 3] > 0).astype(np.float64)
        rings = Visibility(scene, camera, opacities=drawn, cull=cull, threads=threads).rings()
        self.faces = labels_at(rings.paths, rings.faces, camera.size)
        self._judged = self.faces != UNDECIDED
        for offset in _AROUND:
            self._judged &= labels_at(rings.paths, rings.faces, camera.size, offset) == self.faces
        # The exact view knows nothing of the holes in a texture.
        holed = np.array([_has_holes(mesh) for mesh in scene.meshes], bool)[scene.face_meshes]
        self._judged &= ~np.append(holed, [False, False])[self.faces]

    def wrong(self, faces: Indices) -> Bools:
        """Where a face buffer differs, and no boundary is near."""
        differs: Bools = (faces != self.faces) & self._judged
        return differs


def _has_holes(mesh: Mesh) -> bool:
    material = mesh.material
    if material.texture is None or material.alpha_mode == "opaque":
        return False
    return bool(material.texture.pixels[..., 3].min() < (255 if material.alpha_mode == "mask" else 1))
