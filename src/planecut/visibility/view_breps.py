"""The meshes of B-reps, refined for one view where their facets would show."""

from weakref import WeakKeyDictionary

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices
from planecut.geometry.projection import divisors_of, frustum_planes
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

PEN_TOLERANCE = 0.25
"""Of a pen's width: how far facets may be from their surface on paper."""

_TOLERANCE = 1 / 3  # The same in pixels. A whole model in a picture of 1000 meets it as it is.
_MARGIN = 3  # Sags. Facets this near the picture may reach into it, and so may the probes of their lines.
_NEAREST = 0.1  # Of its size. A triangle that comes nearer the eye is divided before it is judged.

Refined = tuple[Scene, Indices]
"""A scene, and for each of its faces the one that it was divided from."""

# A picture's vectors, pixels, face numbers and labels all ask for the same.
_latest: WeakKeyDictionary[Scene, tuple[object, Refined | None]] = WeakKeyDictionary()


def refined_for_view(
    scene: Scene, camera: Camera, settings: Settings, tolerance: float = _TOLERANCE
) -> Refined | None:
    """None if there is nothing to refine, or the picture is meant to show the facets."""
    sag = max((mesh.brep.sag for mesh in scene.meshes if mesh.brep), default=0)
    if not sag or settings["shading"] == "flat":
        return None
    if sag * camera.focal_length <= tolerance * divisors_of(camera, scene.vertices).min():
        return None
    from planecut.visibility.refinement import Candidates, refined

    walls = frustum_planes(camera)

    def demand(candidates: Candidates) -> tuple[Floats, Bools]:
        corners = candidates.points.swapaxes(0, 1)
        heights = np.maximum.reduce([points @ walls[:, :3].T for points in corners]) + walls[:, 3]
        divisors = np.ones(len(heights))
        if not camera.is_orthographic:
            sizes = np.linalg.norm(corners - corners[0], axis=2).max(axis=0)
            divisors = np.maximum(divisors_of(camera, corners).min(axis=0), _NEAREST * sizes)
        is_in_view = (heights >= -_MARGIN * candidates.sags[:, None]).all(axis=1, keepdims=True)
        return tolerance * divisors.clip(1e-300) / camera.focal_length, is_in_view

    key = walls.tobytes(), camera.focal_length, tolerance
    if (kept := _latest.get(scene)) is None or kept[0] != key:
        kept = _latest[scene] = key, refined(scene, demand)
    return kept[1]


def fine_for_view(scene: Scene, camera: Camera, settings: Settings, tolerance: float = _TOLERANCE) -> Scene:
    """The same for a picture that has no face numbers."""
    found = refined_for_view(scene, camera, settings, tolerance)
    return found[0] if found else scene
