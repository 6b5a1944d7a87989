"""A scene's annotations for drawings that are no figure: edges, plots, sheets and Matplotlib's 3D axes."""

import copy

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.lengths import PaperScale, as_extent
from planecut.display_list.items import Item, inked, placed
from planecut.figure.annotations import Annotations
from planecut.figure.layout import theme_of
from planecut.options.paper_lengths import MILLIMETRES
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

_DRAFTING_FONT = as_extent("3.5mm", "font_size")


def overlay(model: Scene, camera: Camera, settings: Settings, paper: PaperScale, page: Floats) -> list[Item]:
    """In the camera's pixels. The model's faces hide them, and text keeps within the (2, 2) page."""
    notes = Annotations(model, camera, theme_of(settings, camera.size, paper), page)
    return notes.drawn(model, settings["cull"], settings["threads"]).items


def overlay_in_millimetres(
    model: Scene, camera: Camera, settings: Settings, zoom: float, centre: Floats, page: Floats
) -> list[Item]:
    """Their plain sizes are CSS pixels on the paper, as in a picture.

    Args:
        zoom: the millimetres in one of the camera's pixels.
        centre: where the middle of its picture is on the page.
    """
    view = copy.copy(camera)
    width, height = (max(round(side * zoom / MILLIMETRES.pixel), 1) for side in camera.size)
    view.size, scale = (width, height), zoom * camera.size[1] / height
    offset, paper = centre - scale * np.array(view.size) / 2, PaperScale(MILLIMETRES.pixel / scale, True)
    items = overlay(model, view, {**settings, "font_size": _DRAFTING_FONT}, paper, (page - offset) / scale)
    return [placed(inked(item, scale), scale, offset) for item in items]
