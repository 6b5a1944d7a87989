"""Sections in any method: it draws the faces that are left, under exact rims and hatching."""

import numpy as np

from planecut.base.arrays import Indices
from planecut.display_list.items import Item
from planecut.options.settings import Settings
from planecut.raster.edges import scene_with_edges_of
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector import line_art
from planecut.vector.cutouts import cut_outs
from planecut.vector.edges.model import EdgeModel
from planecut.visibility.view_meshes import meshed_for_pixels


class CutView:
    """A scene as its section leaves it.

    Attributes:
        scene, settings: what a method is to draw: with the caps as faces, and no section.
    """

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self._camera, self._asked, self._face_count = camera, settings, scene.face_count
        cut = cut_outs(scene, [camera], settings)
        holed = cut.scene if cut else scene
        view = meshed_for_pixels(holed, camera, settings)
        self._steps = [step for step in (view, cut) if step]
        self._model = EdgeModel.seen_by(camera, view.scene if view else holed, settings)
        self.scene = scene_with_edges_of(self._model, settings)
        self.settings: Settings = {**settings, "section": None, "caps": None, "hatch_spacing": None}

    def overlay(self) -> list[Item]:
        return line_art.art_of(self._model, self._camera, self._asked).cut_items()

    def original_faces(self, faces: Indices) -> Indices:
        """The caps are numbered after the scene's faces."""
        section = self._model.section
        assert section is not None
        body, caps = section.faces, self._face_count + np.arange(len(section.cap_planes))
        for step in self._steps:
            body = step.faces[body]
        return np.concatenate([body, caps, [-1]]).astype(np.int32)[faces]
