"""A scene made ready for a vector picture in which its exact shapes are round."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, dots
from planecut.options.settings import FILLED_STYLES, Settings, has_lines
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.section import Section
from planecut.vector.solid_light import SolidLight, solid_light
from planecut.visibility.solids import Solids
from planecut.visibility.view_meshes import VECTOR_TOLERANCE, meshed_for_view, needs_of

FIT = 1.5
"""How far a fitted curve may stray from a mesh's outline, beside how far that may from the true one."""


class RoundFaces(NamedTuple):
    """What there is to know about each face of a scene that was meshed for the view."""

    tolerances: Floats
    """In pixels: how far curves that are fitted to its edges may stray from them; 0 if none are."""
    solids: Ints
    """The solid whose gradient paints it, or -1."""
    light: SolidLight | None

    def after(self, section: Section | None) -> "RoundFaces":
        """For the faces that a section leaves, and its caps."""
        if section is None:
            return self
        caps = (0, section.capped.face_count - section.body.face_count)
        tolerances = np.pad(self.tolerances[section.faces], caps, constant_values=FIT * VECTOR_TOLERANCE)
        return RoundFaces(tolerances, np.pad(self.solids[section.faces], caps, constant_values=-1), self.light)

    def along(self, faces: Indices, starts: Ints) -> Floats:
        """The tolerance of each run of edges, given the (n, 2) faces that they lie on, or -1."""
        return np.maximum.reduceat(np.append(self.tolerances, 0)[faces].max(axis=1), starts)


def rounded(scene: Scene, camera: Camera, settings: Settings) -> tuple[Scene, RoundFaces | None]:
    """The scene with its exact shapes meshed for this view; or if there is nothing to mesh, itself."""
    if (needs := needs_of(scene, settings)) is None:
        return scene, None
    solids = Solids(scene, camera)
    light = solid_light(solids) if settings["style"] == "shaded" and not needs.whole else None
    outlined = np.full(len(solids), settings["style"] == "unlit") if light is None else light.choices >= 0
    view = meshed_for_view(solids, VECTOR_TOLERANCE, needs, outlined)
    painted = np.full(len(view.solids), -1)
    if light is not None:
        painted = np.where(np.append(light.choices, -1)[view.solids] >= 0, view.solids, -1)
        painted[solids.are_caps(view.solids, view.faces)] = -1
    return view.scene, RoundFaces(FIT * view.tolerances, painted, light)
