"""A scene made ready for a vector picture in which its exact shapes are round."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints
from planecut.display_list.items import Fills
from planecut.display_list.paints import GradientPaint, SolidPaint
from planecut.display_list.seams import merged
from planecut.geometry.paths import Paths
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.section import Section
from planecut.vector.solid_light import SolidLight, solid_light
from planecut.visibility.kernel import Rings
from planecut.visibility.solids import Solids
from planecut.visibility.view_meshes import FIT, VECTOR_TOLERANCE, meshed_for_view, needs_of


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
        return RoundFaces(
            tolerances, np.pad(self.solids[section.faces], caps, constant_values=-1), self.light
        )

    def fills(
        self,
        scene: Scene,
        rings: Rings,
        reached: Floats | None,
        fills_of: Callable[[Rings, Floats | None], Fills],
    ) -> Fills:
        """Of one layer's rings and their shares of the lights.

        `fills_of` paints those without a gradient, and may cut them.
        """
        solids, tolerances = self.solids[rings.faces], self.tolerances[rings.faces]
        if reached is not None:  # A gradient is for the full light.
            solids[np.isin(solids, solids[(reached < 1).any(axis=1)])] = -1
        graded, others = np.flatnonzero(solids >= 0), np.flatnonzero(solids < 0)
        if self.light is None or not len(graded):
            return fills_of(rings, reached)
        own = rings.take(others)
        rest = Fills(own.paths, SolidPaint(np.empty((0, 4))), own.faces, scene.part_names, np.empty(0))
        if len(others):
            rest = fills_of(own, None if reached is None else reached[others])
        assert isinstance(rest.rings, Paths)
        assert rest.tolerances is not None
        regions, owners, _ = merged(rings.paths.take(graded), solids[graded].astype(np.int32))
        samples = np.empty(len(self.light.choices), np.int64)
        samples[solids[graded]] = graded
        rows = samples[owners]
        charts = np.append(np.full(len(rest.rings), -1), self.light.choices[owners]).astype(np.int32)
        colors = np.concatenate([rest.paint.colors, self.light.colors[owners]])
        paint = GradientPaint(colors, charts, self.light.gradients, rest.paint)
        parts = np.append(rest.parts, scene.face_parts[rings.faces[rows]])
        tolerances = np.append(rest.tolerances, tolerances[rows])
        return Fills(Paths.joined([rest.rings, regions]), paint, parts, scene.part_names, tolerances)

    def along(self, faces: Indices, starts: Ints) -> Floats:
        """The tolerance of each run of edges, given the (n, 2) faces that they lie on, or -1."""
        return np.maximum.reduceat(np.append(self.tolerances, 0)[faces].max(axis=1), starts)


def rounded(scene: Scene, camera: Camera, settings: Settings) -> tuple[Scene, RoundFaces | None]:
    """The scene with its exact shapes meshed for this view; or if there is nothing to mesh, itself."""
    if (needs := needs_of(scene, settings)) is None:
        return scene, None
    solids = Solids(scene, camera)
    shown = ~solids.are_hidden | (settings["section"] is not None)
    is_graded = settings["style"] == "shaded" and not settings["ambient_occlusion"]
    light = solid_light(solids, shown) if is_graded and len(solids) else None
    outlined = np.full(len(solids), settings["style"] == "unlit") if light is None else light.choices >= 0
    view = meshed_for_view(solids, VECTOR_TOLERANCE, needs, outlined)
    painted = np.full(len(view.solids), -1)
    if light is not None:
        painted = np.where(np.append(light.choices, -1)[view.solids] >= 0, view.solids, -1)
        painted[solids.are_caps(painted, view.faces)] = -1
    return view.scene, RoundFaces(FIT * view.tolerances, painted, light)
