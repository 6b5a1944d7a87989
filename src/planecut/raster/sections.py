"""Sections in any method: it draws the faces that are left, under exact rims and hatching."""

import numpy as np

from planecut.base.arrays import Indices
from planecut.display_list.items import Item
from planecut.options.settings import Settings
from planecut.raster.edges import scene_with_edges_of
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector import line_art
from planecut.vector.edges.model import EdgeModel
from planecut.visibility.view_meshes import meshed_for_pixels


class CutView:
    """A scene as its section leaves it.

    Attributes:
        scene, settings: what a method is to draw: with the caps as faces, and no section.
    """

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self._view, self._camera, self._asked = meshed_for_pixels(scene, camera, settings), camera, settings
        self._model = EdgeModel.seen_by(camera, self._view.scene if self._view else scene, settings)
        self.scene = scene_with_edges_of(self._model, settings)
        self.settings: Settings = {**settings, "section": None, "caps": None, "hatch_spacing": None}

    def overlay(self) -> list[Item]:
        return line_art.art_of(self._model, self._camera, self._asked).cut_items()

    def original_faces(self, faces: Indices) -> Indices:
        """The caps are numbered after the scene's faces."""
        section = self._model.section
        assert section is not None
        caps = self._model.original.face_count + np.arange(len(section.cap_planes))
        found: Indices = np.concatenate([section.faces, caps, [-1]]).astype(np.int32)[faces]
        return self._view.original_faces(found) if self._view else found
