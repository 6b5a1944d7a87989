"""The visible part of every face."""

from functools import cached_property
from typing import Unpack

import numpy as np

from planecut.base.arrays import Floats, Indices, as_whole
from planecut.geometry.paths import Paths
from planecut.options.declaration import takes_options
from planecut.options.settings import VisibilityOptions, settings_of
from planecut.options.viewpoint import CameraOptions, camera_for
from planecut.scene.camera import Camera
from planecut.scene.scene import SceneLike, as_scene
from planecut.visibility.kernel import Visibility
from planecut.visibility.occluders import solid_opacities


class View(Paths):
    """Rings in pixels, in order of face. Ring i is `points[offsets[i]:offsets[i + 1]]`, of face `faces[i]`.

    A ring does not repeat its first point. A face's rings may touch but never cross, and holes run the other
    way round, so the even-odd and the non-zero rule both fill them.

    Attributes:
        points: (n, 2): the corners of all rings, end to end.
        offsets: where each ring starts in `points`, and then their number.
        faces: the face of each ring.
    """

    def __init__(self, rings: Paths, faces: Indices, face_count: int) -> None:
        super().__init__(rings.points, rings.offsets)
        self.faces = faces
        self._face_count = face_count

    @cached_property
    def areas(self) -> Floats:
        """The visible px² of every input face."""
        return np.bincount(self.faces, self.signed_areas(), self._face_count).astype(np.float64)

    def rings_of(self, face: int) -> list[Floats]:
        """One face's rings, as (k, 2) arrays."""
        face = as_whole(face, "face", 0, self._face_count - 1)
        return self.take(np.arange(*np.searchsorted(self.faces, [face, face + 1]))).tolist()

    def __repr__(self) -> str:
        return f"<View: {len(np.unique(self.faces)):,} of {self._face_count:,} faces, {len(self):,} rings>"


class VisibleOptions(CameraOptions, VisibilityOptions, total=False):
    pass


@takes_options
def visible(scene: SceneLike, camera: Camera | str | None = None, **options: Unpack[VisibleOptions]) -> View:
    """What the camera sees of each face, with translucent faces taken as opaque and clear ones left out.

    Where faces are coplanar, the later one wins. The result is the same for any number of threads.

    Args:
        camera: a `Camera`, or the name of one of `scene.cameras`. By default the scene's own, or else one
            that frames it in the iso view. `view`, `size` and `ortho` stand in place of a `Camera`.
    """
    scene, settings = as_scene(scene), settings_of(options)
    camera, opacities = camera_for(scene, camera, options), solid_opacities(scene)
    rings = Visibility(
        scene, camera, opacities=opacities, cull=settings["cull"], threads=settings["threads"]
    ).rings()
    order = np.argsort(rings.faces, kind="stable")
    return View(rings.paths.take(order), rings.faces[order], scene.face_count)
